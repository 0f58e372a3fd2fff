//! One connection at a time. A failure ends it, with all that was under way on it, and the next call makes a new one.

use std::time::Duration;

use penstock_runtime::connect::Unavailable;

use super::peer::Peer;
use crate::io::within;

/// For connecting, and for one call. Both together stay below the minute that the runtime allows.
pub const LONGEST_CALL: Duration = Duration::from_secs(25);
const CLOSE_WITHIN: Duration = Duration::from_secs(2);

pub trait Connection: Sized + 'static {
    /// Takes its leave, as far as the broker still listens.
    async fn close(self) {}
}

pub struct Line<C: Connection> {
    pub peer: Peer,
    connection: Option<C>,
}

impl<C: Connection> Line<C> {
    pub fn new(peer: Peer) -> Self {
        Self { peer, connection: None }
    }

    pub fn open(&mut self, connect: impl AsyncFnOnce(&Peer) -> Result<C, Unavailable>) -> Result<(), Unavailable> {
        if self.connection.is_none() {
            self.connection = Some(within(LONGEST_CALL, &self.peer.name, connect(&self.peer))?);
        }
        Ok(())
    }

    /// Does nothing without a connection.
    pub fn call(
        &mut self,
        work: impl AsyncFnOnce(&mut C, &Peer) -> Result<(), Unavailable>,
    ) -> Result<(), Unavailable> {
        let Some(connection) = &mut self.connection else { return Ok(()) };
        within(LONGEST_CALL, &self.peer.name, work(connection, &self.peer)).inspect_err(|_| self.hang_up())
    }

    /// Some clients may only be dropped where they can spawn a task.
    fn hang_up(&mut self) {
        let Some(connection) = self.connection.take() else { return };
        let _ = within(CLOSE_WITHIN, &self.peer.name, async {
            connection.close().await;
            Ok(())
        });
    }
}

impl<C: Connection> Drop for Line<C> {
    fn drop(&mut self) {
        self.hang_up();
    }
}
