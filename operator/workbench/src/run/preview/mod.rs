//! What goes into one step of a draft, and what comes out. It contacts nothing, and runs only this program's elements.

mod events;
mod excerpt;
mod trial;

use std::sync::Arc;

use penstock_model::schema::Field;
use penstock_runtime::DeadLetter;
use serde::{Deserialize, Serialize};

pub use self::{events::Samples, trial::Trial};

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    pub flows: Vec<Flow>,
    /// The first of them.
    pub dead_letters: Vec<DeadLetter>,
    pub dead_letter_count: usize,
    pub sources: Vec<Source>,
    /// Why there is no output, or not all of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Flow {
    pub side: Side,
    /// The step that an input reads, or the output's port.
    pub name: String,
    /// Each unit is its everyday symbol.
    pub fields: Arc<[Field]>,
    /// The first of them, as JSON.
    pub events: Vec<String>,
    pub count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Side {
    Input,
    Output,
}

#[derive(Debug, Default, Serialize)]
pub struct Source {
    pub stream: String,
    /// A file's name, or "the simulator"; `None` if there are no events to be had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    pub events: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl Preview {
    pub fn of_nothing(why: String) -> Self {
        Self { note: Some(why), ..Self::default() }
    }
}
