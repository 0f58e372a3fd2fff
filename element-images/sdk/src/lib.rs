//! What the author of a Penstock element sees.
//!
//! An element is a description, which the planner reads, and a type that implements [`Element`], [`Stateful`] or
//! [`Source`]. By the time that type is built, the planner has bound fields, converted quantities and filled in
//! defaults; and the runtime takes care of formats, event time, grouping, checkpoints and dead letters.

mod element;
mod event;
mod expression;
mod operand;
mod output;
#[doc(hidden)]
pub mod rows;
mod setup;
mod state;
mod value;
pub mod wording;

pub use element::{Batched, Element, Failure, Shown, Source, Stateful};
pub use event::{Batch, Event, Picked, Slot, Stamp, Time, pick, time_of, timestamp_of};
pub use expression::{Evaluator, compare, readable, regex};
pub use operand::{Operand, conversion};
pub use output::{Output, Port};
pub use penstock_model as model;
pub use setup::{Setup, SetupError};
pub use state::{GivenUp, Group, Queue, Timers};
pub use value::{Key, Value};
