//! What must hold of a resource on its own.

mod broker;
mod description;
mod element;
mod fields;
pub mod formats;
mod message;
mod pipeline;
mod placement;
mod remote;
mod runtime;
mod stream;
pub mod transport;
pub mod wildcards;

pub use broker::{broker, published_topic};
pub use element::element;
pub use fields::{new_field, size};
pub use message::message_rules;
pub use pipeline::{Settings, pipeline, state_limit};
pub use placement::{amount, exceeds};
pub use stream::{latency_as_duration, stream, time_rules};
