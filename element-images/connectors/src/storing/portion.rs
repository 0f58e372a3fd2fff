//! Finding the event to blame, where a server refuses a whole request for one.

use penstock_runtime::connect::{Numbered, Receipt, Setback, Unavailable};

const MOST_EVENTS: usize = 4096;
/// A request takes no further event once it has this many bytes.
const MOST_BYTES: usize = 1024 * 1024;

/// How many events go into the next request.
pub struct Portion(usize);

impl Default for Portion {
    fn default() -> Self {
        Self(MOST_EVENTS)
    }
}

impl Portion {
    /// Gives `attempt` the first events, and half as many each time that it is refused. One that is refused alone
    /// becomes a dead letter. What `attempt` gets through, it settles itself.
    ///
    /// An outage halves the next request too, since this one may have been too much for the time-out.
    pub fn send(
        &mut self,
        events: &[Numbered<'_>],
        receipt: &mut Receipt,
        mut attempt: impl FnMut(&[Numbered<'_>], &mut Receipt) -> Result<(), Setback>,
    ) -> Result<(), Unavailable> {
        loop {
            let offered = &events[..events.len().min(self.0)];
            match attempt(offered, receipt) {
                Ok(()) => {
                    self.0 = MOST_EVENTS.min(self.0 * 2);
                    return Ok(());
                }
                Err(Setback::Final(_)) if offered.len() > 1 => self.0 = offered.len() / 2,
                failed => {
                    self.0 = (offered.len() / 2).max(1);
                    return receipt.settle(0, failed);
                }
            }
        }
    }

    pub fn is_full(bytes: usize) -> bool {
        bytes >= MOST_BYTES
    }
}
