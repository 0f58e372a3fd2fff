//! Event time: the clocks at a stream's entry, the progress that they announce, and the ordering that goes by it.

mod agenda;
mod clocks;
mod lane;
mod order;
mod progress;
mod reach;
mod turns;
mod waiting;

pub use clocks::Clocks;
pub use lane::{Due, Scheduled};
pub use order::Order;
pub use progress::{Mark, Progress};

pub const SECOND: penstock_sdk::Time = 1_000_000_000;

pub fn now() -> penstock_sdk::Time {
    penstock_sdk::time_of(jiff::Timestamp::now())
}
