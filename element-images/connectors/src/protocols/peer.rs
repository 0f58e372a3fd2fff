//! The broker that a step speaks to, and how to reach it.

use std::{
    fmt::{Debug, Display},
    io,
    net::Shutdown,
    os::fd::AsFd,
    sync::Arc,
    time::Duration,
};

use penstock_model::{
    invocation::Transport,
    resources::{BrokerSpec, Endpoint},
};
use penstock_runtime::connect::{Unavailable, Writing, secrets, tls};
use penstock_sdk::{Setup, SetupError};
use rustls::{ClientConfig, pki_types::ServerName};
use sha2::{Digest, Sha256};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    time::timeout,
};
use tokio_rustls::TlsConnector;

use crate::io::PATIENCE;

/// For each of a Broker's addresses.
pub const DIAL_WITHIN: Duration = Duration::from_secs(5);
pub const PING_EVERY: Duration = Duration::from_secs(5);
/// A broker that has answered no ping for this long is taken for gone.
pub const DEAD_AFTER: Duration = Duration::from_secs(20);
const LONGEST_CLIENT: usize = 120;

pub struct Peer {
    pub grounding: Transport,
    pub broker: BrokerSpec,
    pub endpoints: Vec<Endpoint>,
    /// What the step calls itself there. Brokers keep its session under this, so its form never changes.
    pub client: String,
    /// What messages call the broker.
    pub name: String,
}

pub trait Socket: AsyncRead + AsyncWrite + Debug + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Debug + Send + Unpin> Socket for S {}

/// Dropping it cuts the connection, which ends all tasks that work on it.
pub struct Cutter(std::net::TcpStream);

impl Drop for Cutter {
    fn drop(&mut self) {
        let _ = self.0.shutdown(Shutdown::Both);
    }
}

impl Peer {
    pub fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError> {
        let stated = setup.step.grounding.as_ref().and_then(|it| Some((it.clone(), *it.broker.clone()?)));
        let (grounding, broker) = stated.ok_or_else(|| SetupError::Invalid("it names no Broker".to_owned()))?;
        let endpoints =
            broker.endpoints().map_err(|why| SetupError::Invalid(format!("its Broker cannot be used: {why}")))?;
        let addresses: Vec<String> = endpoints.iter().map(Endpoint::to_string).collect();
        let name = format!("the {} server at {}", broker.protocol, addresses.join(", "));
        let client = client_name(broker.client_name.as_deref().unwrap_or("penstock"), writing);
        Ok(Self { grounding, broker, endpoints, client, name })
    }

    pub fn topic(&self) -> &str {
        &self.grounding.topic
    }

    /// `what` goes on from the broker's name.
    pub fn outage(&self, what: impl Display) -> Unavailable {
        Unavailable::new(format!("{} {what}", self.name))
    }

    pub fn lost(&self, why: impl Display) -> Unavailable {
        Unavailable::new(format!("the connection to {} is lost: {why}", self.name))
    }

    pub fn silent(&self) -> Unavailable {
        self.outage("has stopped answering")
    }

    /// Waits for something that the broker should do at once.
    pub async fn awaited<T>(&self, answer: impl Future<Output = T>) -> Result<T, Unavailable> {
        timeout(PATIENCE, answer).await.map_err(|_| self.outage(format!("does not answer within {PATIENCE:?}")))
    }

    /// The user's name and the password.
    pub fn login(&self) -> Result<Option<(String, String)>, Unavailable> {
        let Some(stated) = &self.broker.credentials else { return Ok(None) };
        Ok(Some((secrets::read_public(&stated.username)?, secrets::read(&stated.password)?)))
    }

    pub fn token(&self) -> Result<Option<String>, Unavailable> {
        self.broker.token.as_ref().map(secrets::read).transpose()
    }

    pub fn is_encrypted(&self) -> bool {
        self.endpoints.iter().any(|endpoint| endpoint.is_encrypted)
    }

    pub fn tls(&self) -> Result<ClientConfig, Unavailable> {
        tls::config(&self.broker.tls.clone().unwrap_or_default())
    }

    /// Connects to the first address that answers.
    pub async fn dial(&self) -> Result<(Box<dyn Socket>, Cutter, &Endpoint), Unavailable> {
        let tls = self.is_encrypted().then(|| self.tls().map(Arc::new)).transpose()?;
        let mut why = io::Error::from(io::ErrorKind::AddrNotAvailable);
        for endpoint in &self.endpoints {
            match timeout(DIAL_WITHIN, dial(endpoint, tls.clone())).await {
                Ok(Ok((socket, cutter))) => return Ok((socket, cutter, endpoint)),
                Ok(Err(failure)) => why = failure,
                Err(_) => why = io::ErrorKind::TimedOut.into(),
            }
        }
        Err(self.outage(format!("cannot be reached: {why}")))
    }
}

async fn dial(endpoint: &Endpoint, tls: Option<Arc<ClientConfig>>) -> io::Result<(Box<dyn Socket>, Cutter)> {
    let host = endpoint.host.trim_matches(['[', ']']);
    let socket = TcpStream::connect((host, endpoint.port)).await?;
    socket.set_nodelay(true)?;
    let cutter = Cutter(socket.as_fd().try_clone_to_owned()?.into());
    let Some(tls) = tls else { return Ok((Box::new(socket), cutter)) };
    let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
    let secured = TlsConnector::from(tls).connect(name, socket).await;
    Ok((Box::new(secured.map_err(|why| io::Error::other(format!("TLS fails: {why}")))?), cutter))
}

/// No Kubernetes name has `_`, and NATS allows no `.`.
fn client_name(start: &str, Writing { namespace, pipeline, step, .. }: &Writing) -> String {
    let name = format!("{start}_{namespace}_{pipeline}_{step}").replace('.', "_");
    if name.len() <= LONGEST_CLIENT {
        return name;
    }
    format!("{}_{}", &name[..name.floor_char_boundary(LONGEST_CLIENT - 17)], digest(name.as_bytes()))
}

/// Sixteen hexadecimal digits, which are stored.
pub fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", Sha256::digest(bytes).iter().take(8).fold(0u64, |all, byte| all << 8 | u64::from(*byte)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_of_a_session_never_changes() {
        let name = |pipeline: String| {
            let (namespace, step) = ("plant".into(), "ingest".into());
            client_name("penstock", &Writing { namespace, pipeline, step, ..Writing::default() })
        };
        assert_eq!(name("pump.a".into()), "penstock_plant_pump_a_ingest");
        assert_eq!(name("x".repeat(253)).len(), LONGEST_CLIENT);
        assert_ne!(name("x".repeat(253)), name("x".repeat(252)));
        assert_eq!(digest(b"abc"), "ba7816bf8f01cfea");
    }
}
