//! What the intakes of all protocols share.

use std::time::Duration;

use penstock_runtime::connect::{Inbox, Intake, Unavailable, Writing};
use penstock_sdk::{Setup, SetupError};
use tokio::{
    task::coop::unconstrained,
    time::{Instant, timeout_at},
};

use super::{
    line::{Connection, Line},
    peer::Peer,
};

/// A connection that receives. It keeps what it has yet to acknowledge, so that this ends with it.
pub trait Inlet: Connection {
    /// What outlasts a connection, but not the process.
    type Lasting: Default;

    async fn open(peer: &Peer, inbox: &mut Inbox) -> Result<Self, Unavailable>;

    /// As [`Intake::receive`]. It succeeds only once the subscription stands.
    async fn receive(
        &mut self,
        peer: &Peer,
        lasting: &mut Self::Lasting,
        inbox: &mut Inbox,
        wait: Duration,
    ) -> Result<(), Unavailable>;

    async fn acknowledge(&mut self, _: &Peer) -> Result<(), Unavailable> {
        Ok(())
    }
}

pub struct Subscriber<I: Inlet> {
    line: Line<I>,
    lasting: I::Lasting,
}

impl<I: Inlet> Intake for Subscriber<I> {
    fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError> {
        Ok(Self { line: Line::new(Peer::new(setup, writing)?), lasting: I::Lasting::default() })
    }

    fn receive(&mut self, inbox: &mut Inbox, wait: Duration) -> Result<(), Unavailable> {
        self.line.open(async |peer| I::open(peer, inbox).await)?;
        let lasting = &mut self.lasting;
        // Tokio would otherwise cut a batch short, for the sake of other tasks that this thread does not have.
        self.line.call(async |inlet, peer| unconstrained(inlet.receive(peer, lasting, inbox, wait)).await)
    }

    fn acknowledge(&mut self) -> Result<(), Unavailable> {
        self.line.call(async |inlet, peer| inlet.acknowledge(peer).await)
    }
}

/// Waits for a first message, and after that takes only those that have come.
pub struct Gathering(Instant);

impl Gathering {
    pub fn new(wait: Duration) -> Self {
        Self(Instant::now() + wait)
    }

    pub async fn next<T>(&mut self, inbox: &Inbox, message: impl Future<Output = T>) -> Option<T> {
        if inbox.is_full() {
            return None;
        }
        let message = timeout_at(self.0, message).await.ok()?;
        self.0 = self.0.min(Instant::now());
        Some(message)
    }
}
