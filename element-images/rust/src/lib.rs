//! Write a Penstock element in Rust. `docs/sdk-rust.md` has a tutorial and the reference.
//!
//! An element is a struct that derives [`Element`](macro@Element) and implements [`Stateless`], [`Stateful`] or
//! [`Source`]. Its members are the [fields](Field) that it reads, its [parameters](Parameter) and its
//! [outputs](Port). Their types, attributes and doc comments are its description.

mod description;
mod element;
mod error;
mod event;
mod field;
mod group;
mod output;
mod parameter;
mod program;
mod step;
pub mod testing;

pub use element::{Element, Elements, Source, Stateful, Stateless, main};
pub use error::{Error, Result};
pub use event::{Event, Input, Kept, Timer};
pub use field::{Field, Read, Requirement};
pub use group::Group;
pub use jiff::{self, Timestamp};
pub use output::{Append, Computed, Copied, Custom, Each, Fields, Fixed, Keep, Port, Summary, Transform};
pub use parameter::{Amount, Choice, Expression, Parameter, Relative, Secret};
pub use penstock_element_macros::{Choice, Element, Fields, Record};
pub use penstock_model::{
    area::Area,
    resolved::{Measure, Window},
};
pub use penstock_runtime::{self as runtime, Catalog};
pub use penstock_sdk::{self as sdk, Queue, Value};
pub use program::Program;
pub use serde_json::{Value as Json, json};

/// All that most elements need.
pub mod prelude {
    pub use std::{process::ExitCode, time::Duration};

    pub use crate::{
        Amount, Append, Area, Choice, Copied, Custom, Each, Element, Error, Event, Expression, Field, Fields, Fixed,
        Group, Input, Json, Keep, Kept, Measure, Record, Relative, Result, Secret, Source, Stateful, Stateless,
        Summary, Timer, Timestamp, Transform, Value, Window, json,
    };
}

/// What the macros' code needs.
#[doc(hidden)]
pub mod derived {
    pub use penstock_model::resources as keys;
    pub use penstock_sdk::{Picked as Values, SetupError};

    pub use crate::{
        description::{Description, parameter, stated, within},
        element::{Behaves, Behaviour},
        output::object,
        step::{Place, Step},
    };
}
