//! NATS: JetStream where a stream covers the subject, and core NATS elsewhere.

mod inlet;
mod link;
mod outlet;
mod unreadable;

pub use self::{inlet::NatsInlet, outlet::NatsOutlet};
