//! MQTT 5 and 3.1.1.
//!
//! rumqttc reads and writes the packets, but its event loop is not used. That cannot pass over a message that is too
//! large, nor ping without reading on, and it hands each acknowledgement to another thread by itself.

mod inlet;
mod link;
mod outlet;
mod packets;
mod retained;

pub use self::{inlet::MqttInlet, outlet::MqttOutlet};
