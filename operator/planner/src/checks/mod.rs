//! What must hold of a resource on its own.

mod description;
mod element;
mod fields;
mod pipeline;
mod placement;
mod stream;
pub mod transport;

pub use element::element;
pub use fields::size;
pub use pipeline::{Settings, pipeline, state_limit};
pub use placement::{amount, exceeds};
pub use stream::{latency_as_duration, stream, time_rules};
pub use transport::broker;
