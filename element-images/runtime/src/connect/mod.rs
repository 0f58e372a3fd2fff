//! What a connector is: an element that speaks to a server other than the installation's Kafka.
//!
//! An [`Intake`] brings messages in, a [`Sink`] takes events out, and a [`Lookup`] asks about each event. Each is built
//! without contacting anything, connects when it is first called, and says [`Unavailable`] when that fails. The runtime
//! does the rest: backing off, health, dead letters and commits. Every call must return within a minute.

pub mod http;
mod intake;
pub mod mounts;
pub mod secrets;
mod sink;
pub mod tls;
mod waiter;

use std::{fmt, time::Duration};

use penstock_sdk::{Event, Failure, Output, Setup, SetupError};

pub use self::{
    intake::{Inbox, Intake, Memory, Message},
    sink::{Flushed, Numbered, Position, Receipt, Sink, Writing},
};
pub(crate) use self::{sink::Outcome, waiter::Waiter};

/// Whatever a server asks for.
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(600);
/// In bytes. A server's words end up in a resource's status.
const LONGEST_REASON: usize = 1000;
pub use crate::kafka::headers_of;

/// A processor that needs a server's answer for each event.
pub trait Lookup: Sized + 'static {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError>;

    /// After [`Setback::Unavailable`] it is called again with the same event, so it must not have emitted by then.
    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Setback>;

    /// Finds out whether the server would answer. Called at the start, and every few seconds without events.
    fn check(&mut self) -> Result<(), Unavailable> {
        Ok(())
    }
}

/// The server cannot be used now. The step backs off and tries again, and no event is given up.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{why}")]
pub struct Unavailable {
    why: String,
    retry_after: Duration,
    blames_event: bool,
}

impl Unavailable {
    /// `why` names the server and the cause. It is shown in the status, without any secret that it may quote.
    pub fn new(why: impl fmt::Display) -> Self {
        let mut why = secrets::scrub(why.to_string());
        why.truncate(why.floor_char_boundary(LONGEST_REASON));
        Self { why, retry_after: Duration::ZERO, blames_event: false }
    }

    /// The server has asked to be left alone for this long.
    pub fn retry_after(self, retry_after: Duration) -> Self {
        Self { retry_after: retry_after.min(LONGEST_ASKED_WAIT), ..self }
    }

    /// The server answers, and the fault may be the event's, as with HTTP's 500. An event that meets this again and
    /// again becomes a dead letter, so that it does not hold up the others for ever.
    pub fn blaming_event(self) -> Self {
        Self { blames_event: true, ..self }
    }

    pub fn asked_wait(&self) -> Duration {
        self.retry_after
    }

    pub(crate) fn is_blaming(&self) -> bool {
        self.blames_event
    }
}

/// Why one event did not get through.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Setback {
    /// It never will, and becomes a dead letter.
    #[error(transparent)]
    Final(#[from] Failure),
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
}

impl Setback {
    pub fn refused(why: impl fmt::Display) -> Self {
        Self::Final(Failure::Refused(secrets::scrub(why.to_string())))
    }
}
