//! A Kafka other than the installation's own. Its client blocks, which is fine on the step's thread.

mod inlet;
mod outlet;

use std::sync::{Mutex, PoisonError};

use penstock_model::resources::Endpoint;
use penstock_runtime::connect::{Unavailable, secrets};
use rdkafka::{
    ClientConfig, ClientContext,
    client::Client,
    error::{KafkaError, RDKafkaErrorCode},
};

pub use self::{inlet::KafkaInlet, outlet::KafkaOutlet};
use super::peer::{DIAL_WITHIN, Peer};

fn config(peer: &Peer) -> Result<ClientConfig, Unavailable> {
    let mut config = ClientConfig::new();
    config.set("bootstrap.servers", peer.endpoints.iter().map(Endpoint::to_string).collect::<Vec<_>>().join(","));
    config.set("client.id", &peer.client).set("enable.metrics.push", "false");
    config.set("reconnect.backoff.max.ms", "1000").set("socket.keepalive.enable", "true");
    let login = peer.login()?;
    let protocol = match (peer.is_encrypted(), login.is_some()) {
        (false, false) => "plaintext",
        (true, false) => "ssl",
        (false, true) => "sasl_plaintext",
        (true, true) => "sasl_ssl",
    };
    config.set("security.protocol", protocol);
    if let Some((username, password)) = login {
        config.set("sasl.mechanism", peer.broker.sasl_mechanism.unwrap_or_default().name());
        config.set("sasl.username", username).set("sasl.password", password);
    }
    let tls = peer.broker.tls.clone().unwrap_or_default();
    match &tls.ca {
        Some(authority) => config.set("ssl.ca.pem", secrets::read_public(authority)?),
        None => config.set("ssl.ca.location", "probe"),
    };
    if let Some((certificate, key)) = tls.certificate.zip(tls.key) {
        config.set("ssl.certificate.pem", secrets::read_public(&certificate)?).set("ssl.key.pem", secrets::read(&key)?);
    }
    Ok(config)
}

/// The client's last word on why a connection failed. A request that fails for it only says that it timed out.
#[derive(Default)]
struct Cause(Mutex<Option<String>>);

impl Cause {
    fn note(&self, error: &KafkaError, reason: &str) {
        if error.rdkafka_error_code() != Some(RDKafkaErrorCode::AllBrokersDown) {
            *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(reason.to_owned());
        }
    }

    fn unreachable(&self, peer: &Peer, why: &KafkaError) -> Unavailable {
        let cause = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        peer.outage(format!("cannot be reached: {}", cause.unwrap_or_else(|| why.to_string())))
    }
}

/// How many the topic has. The outer failure is the cluster's, the inner the topic's.
fn partitions<C: ClientContext>(peer: &Peer, client: &Client<C>) -> Result<Result<i32, Unavailable>, KafkaError> {
    let metadata = client.fetch_metadata(Some(peer.topic()), DIAL_WITHIN)?;
    let topic = metadata.topics().first();
    Ok(match (topic.and_then(|it| it.error()), topic.map_or(0, |it| it.partitions().len())) {
        (None, count @ 1..) => Ok(count as i32),
        (error, _) => {
            let code = error.map_or(RDKafkaErrorCode::UnknownTopicOrPartition, RDKafkaErrorCode::from);
            Err(peer.outage(format!("does not offer the topic `{}`: {code}", peer.topic())))
        }
    })
}

fn unusable(peer: &Peer, why: &KafkaError) -> Unavailable {
    match why {
        // That error would quote the value.
        KafkaError::ClientConfig(_, what, ..) => peer.outage(format!("cannot be used as its Broker says: {what}")),
        why => peer.outage(format!("cannot be used as its Broker says: {why}")),
    }
}
