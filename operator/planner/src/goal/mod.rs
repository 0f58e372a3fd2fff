//! From what is wanted to pipelines that give it.
//!
//! The [`search`] goes backward: each of the [`moves`] trades a [`need`] for what an element's inputs need, until
//! streams meet that. On the way back, each step is [filled in](fill) and put through the planner's own passes, so a
//! description is never trusted further than a plan would trust it.

mod fill;
mod gift;
mod guess;
mod moves;
mod nearest;
mod need;
mod phrase;
mod proposal;
mod search;
mod table;

use penstock_model::resources::{ElementSpec, Input, Kind, Requirement, Role, StreamQualityBounds};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::{need::Need, search::Search};
use crate::{ResourceId, checks, context::Context, draft::Library, passes::resolve::Element, suggest::unknown};

/// Fields in one goal.
pub const MOST_FIELDS: usize = 12;
/// Pipelines in one answer.
pub const MOST_PROPOSALS: usize = 20;

/// What events are wanted, written like an element's input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Goal {
    pub event_type: Option<String>,
    pub quality: StreamQualityBounds,
    /// One without `means` is found by its `name`, which may also be the name or label of what it means.
    pub fields: Vec<Requirement>,
    /// The element that is to get the events, so that its requirements count too.
    pub sink: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Findings {
    /// Best first.
    pub pipelines: Vec<Proposal>,
    /// Only if there are no pipelines.
    pub nearest: Vec<Shortfall>,
    /// The search ended before its limit on work.
    pub complete: bool,
}

/// A pipeline that has been planned without errors.
#[derive(Clone, Debug, Serialize)]
pub struct Proposal {
    pub name: String,
    /// Its streams and elements, as in "weather → dew-point → log".
    pub summary: String,
    /// For each of the goal's fields, which one it is in the end.
    pub gives: Vec<Given>,
    pub choices: Vec<Choice>,
    pub manifest: Value,
}

#[derive(Clone, Debug, Serialize)]
pub struct Given {
    pub wanted: String,
    pub field: String,
    /// The other fields that would do.
    pub alternatives: Vec<String>,
}

/// A value that does not follow from the goal. It is there only so that the pipeline can be planned.
#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    pub step: String,
    /// In the step's `with`.
    pub key: String,
    pub note: String,
}

/// Streams and steps that come near, and why they do not do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Shortfall {
    pub summary: String,
    pub reasons: Vec<String>,
}

impl Library {
    /// At most `limit` pipelines for a goal. Where it names no sink, they end in `plain_sink`.
    pub fn reach(&self, goal: &Goal, plain_sink: &str, limit: usize) -> Result<Findings, String> {
        let id = ResourceId::new(Kind::Pipeline, &self.options.namespace, "goal");
        goal.check(&mut Context::new(&id, self.resources.knowledge(&id.namespace)))?;
        let mut search = Search::new(self, &id);
        let goal = search.as_meant(goal);
        let mut ends = vec![search.reader(goal.sink.as_deref().unwrap_or(plain_sink))?];
        if ends.iter().all(|end| end.spec.role != Role::Sink) {
            ends.push(search.reader(plain_sink)?);
        }
        Ok(search.findings(&goal, &ends, limit.clamp(1, MOST_PROPOSALS)))
    }
}

impl Goal {
    fn check(&self, cx: &mut Context<'_>) -> Result<(), String> {
        if *self == Self::default() {
            return Err("the goal is empty; name a meaning, a unit, an event type or a sink".to_owned());
        } else if self.fields.len() > MOST_FIELDS {
            return Err(format!("the goal has {} fields, and the most is {MOST_FIELDS}", self.fields.len()));
        }
        let numbered = |(at, it): (usize, &Requirement)| Requirement { name: format!("field{}", at + 1), ..it.clone() };
        let fields = self.fields.iter().enumerate().map(numbered).collect();
        let inputs = vec![Input { name: "in".to_owned(), fields, ..self.events() }];
        checks::element(&ElementSpec { role: Role::Sink, image: "goal".into(), inputs, ..ElementSpec::default() }, cx);
        let Some(error) = cx.diagnostics.iter().find(|it| it.is_error()) else { return Ok(()) };
        Err(format!("in the goal: {}", search::bare(error)))
    }

    fn events(&self) -> Input {
        Input { event_type: self.event_type.clone(), quality: self.quality.clone(), ..Input::default() }
    }

    fn wants(&self) -> Vec<Requirement> {
        let want = |it: &Requirement| match it.means {
            Some(_) => need::want(it),
            None => Requirement { name: it.name.clone(), ..need::want(it) },
        };
        self.fields.iter().filter(|it| !it.optional).map(want).collect()
    }
}

impl<'a> Search<'a> {
    fn reader(&self, name: &str) -> Result<Element<'a>, String> {
        let readers = self.elements.iter().filter(|it| !it.spec.inputs.is_empty());
        let names: Vec<_> = readers.clone().map(|it| it.name.to_owned()).collect();
        let namespace = &self.library.options.namespace;
        readers.copied().find(|it| it.name == name).ok_or_else(|| {
            match self.library.resources.element(namespace, name) {
                Some(_) => format!("`{name}` reads no events, or has errors that `penstock check` shows"),
                None => unknown("element", name, names.iter()),
            }
        })
    }

    /// A bare word or term that no field answers to may be the name of an element, or a class of events.
    fn as_meant(&mut self, goal: &Goal) -> Goal {
        let mut meant = Goal { fields: Vec::new(), ..goal.clone() };
        for field in &goal.fields {
            let bare = Requirement { name: field.name.clone(), means: field.means.clone(), ..Requirement::default() };
            let class = Need::of_events(Input { event_type: field.means.clone(), ..Input::default() });
            if *field != bare || self.can_meet(&Need::of_field(bare)) {
                meant.fields.push(field.clone());
            } else if meant.sink.is_none() && self.reader(&field.name).is_ok_and(|it| it.spec.role == Role::Sink) {
                meant.sink = Some(field.name.clone());
            } else if meant.event_type.is_none() && field.means.is_some() && self.can_meet(&class) {
                meant.event_type.clone_from(&field.means);
            } else {
                meant.fields.push(field.clone());
            }
        }
        meant
    }
}
