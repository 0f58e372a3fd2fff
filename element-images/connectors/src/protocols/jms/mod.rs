//! JMS, as brokers offer it over AMQP 1.0.

mod content;
mod inlet;
mod outlet;

use fe2o3_amqp::{
    Session, connection::ConnectionHandle, sasl_profile::SaslProfile, session::SessionHandle, types::primitives::Symbol,
};
use penstock_runtime::connect::Unavailable;

pub use self::{inlet::JmsInlet, outlet::JmsOutlet};
use super::peer::{Cutter, DEAD_AFTER, Peer};

const TOPIC: &str = "topic://";
const QUEUE: &str = "queue://";

/// A connection with its one session. Its fields are dropped in this order.
struct Conversation {
    _cutter: Cutter,
    session: SessionHandle<()>,
    connection: ConnectionHandle<()>,
}

impl Conversation {
    async fn open(peer: &Peer) -> Result<Self, Unavailable> {
        let login = peer.login()?;
        let profile =
            login.map_or(SaslProfile::Anonymous, |(username, password)| SaslProfile::Plain { username, password });
        let (socket, _cutter, endpoint) = peer.dial().await?;
        let builder = fe2o3_amqp::Connection::builder().container_id(&peer.client).hostname(endpoint.host.as_str());
        let builder = builder.sasl_profile(profile).idle_time_out(DEAD_AFTER.as_millis() as u32);
        let opened = peer.awaited(builder.open_with_stream(socket)).await?;
        let mut connection = opened.map_err(|why| peer.outage(format!("refuses the connection: {why}")))?;
        let begun = peer.awaited(Session::begin(&mut connection)).await?;
        let session = begun.map_err(|why| peer.outage(format!("refuses a session: {why}")))?;
        Ok(Self { _cutter, session, connection })
    }

    async fn close(&mut self) {
        let _ = self.session.end().await;
        let _ = self.connection.close().await;
    }
}

/// Some brokers tell a queue from a topic by this, and others by the address.
fn kind_of(destination: &str) -> Vec<Symbol> {
    vec![Symbol::from(if destination.starts_with(TOPIC) { "topic" } else { "queue" })]
}
