//! What goes into one step of a draft, and what comes out. It contacts nothing, and runs only this program's elements.

mod excerpt;
mod trial;

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use anyhow::Result;
use penstock_model::schema::Field;
use penstock_planner::draft::{Draft, Library};
use penstock_runtime::DeadLetter;
use serde::Serialize;

use self::excerpt::Excerpt;
use super::Sample;

/// Where a stream's events are looked for, in this order; its simulator comes last.
pub struct Samples<'a> {
    pub given: &'a HashMap<String, Sample>,
    pub file: &'a dyn Fn(&str) -> Option<PathBuf>,
}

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

#[derive(Clone, Debug, Serialize)]
pub struct Flow {
    pub side: Side,
    /// The step that an input reads, or the output's port.
    pub name: String,
    pub fields: Arc<[Field]>,
    /// The first of them, as JSON.
    pub events: Vec<String>,
    pub count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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

/// Where the step itself cannot run, it still shows what would reach it.
pub fn preview(library: &Library, draft: &Draft<'_>, step: &str, samples: &Samples<'_>) -> Result<Preview> {
    let steps = draft.leading_to(step).map_err(anyhow::Error::msg)?;
    let catalog = penstock_connectors::catalog();
    let (excerpt, note) = match Excerpt::with_step(library, draft, &steps, &catalog) {
        Ok(excerpt) => (excerpt, None),
        Err(why) => match Excerpt::before_step(library, draft, &steps, &catalog) {
            Ok(excerpt) => (excerpt, Some(why)),
            Err(why) => return Ok(Preview { note: Some(why), ..Preview::default() }),
        },
    };
    let mut preview = trial::run(library, &excerpt, samples, &catalog)?;
    preview.note = preview.note.or(note);
    Ok(preview)
}
