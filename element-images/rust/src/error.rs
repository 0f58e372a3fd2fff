//! Why an event could not be processed.

use std::{any::Any, fmt};

use penstock_sdk::Failure;

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// It makes a dead letter of the event, and the next one is processed. `?` turns any other error into it.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(pub(crate) Failure);

impl Error {
    pub fn new(why: impl fmt::Display) -> Self {
        Self(Failure::Failed(why.to_string()))
    }

    /// The result that the event belongs in was already emitted.
    pub fn late(why: impl fmt::Display) -> Self {
        Self(Failure::Late(why.to_string()))
    }
}

impl<E: std::error::Error + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        (&error as &dyn Any).downcast_ref().cloned().map_or_else(|| Self::new(&error), Self)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
