//! The runtime gives the step to the sink of its protocol.

pub use penstock_standard::Relay as JmsPublisher;
