//! What a version of a pipeline takes over from the one that ran before it, in the same run.

use std::collections::HashMap;

use jiff::Timestamp;
use penstock_model::{
    invocation::{StartFrom, StepInput, StepInvocation},
    schema::Field,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{PipelinePlan, TopicRole, names, optimiser::Optimised};

const DIGITS: usize = 32;

/// What the next version must know of this one, to go on from it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lineage {
    /// The steps that read standbys.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub standbys: Vec<StandbyStart>,
    /// The steps that keep state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<StateForm>,
    /// What the optimiser has done. A run that began before there was one has none, and goes on without.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub optimised: Option<Optimised>,
}

impl Lineage {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Where a standby is first read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StandbyStart {
    /// The step that reads it.
    pub step: String,
    /// When it was added, unless it was there when the run began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub since: Option<Timestamp>,
}

/// What a step's state holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StateForm {
    /// The step's name.
    pub step: String,
    /// The digest under which the state is stored.
    pub shape: String,
    /// For each input, the most fields that a stored event may have.
    pub widths: Vec<u32>,
    /// A digest of those fields, and of all else that gives the state its meaning.
    pub digest: String,
    /// That "all else", which is known only of a fresh plan.
    #[serde(skip)]
    basis: Basis,
}

/// Besides its inputs' fields, all that gives a step's state its meaning, and puts each group in its task.
/// It is not stored, so it takes no part in comparisons.
#[derive(Clone, Debug, Default)]
pub(crate) struct Basis {
    /// That of the element's state.
    pub version: Option<u32>,
    pub tasks: u32,
    /// How the events of each input are spread over the tasks.
    pub spreads: Vec<Value>,
    /// The parameters that the state depends on.
    pub with: Value,
    /// It does not depend on the inputs' fields after all, nor on whose clocks they go by.
    pub any_fields: bool,
}

impl PartialEq for Basis {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl StateForm {
    pub(crate) fn new(step: &StepInvocation, basis: Basis) -> Self {
        let width = |input: &StepInput| if basis.any_fields { 0 } else { input.fields.len() as u32 };
        let widths: Vec<_> = step.inputs.iter().map(width).collect();
        let digest = digest(&basis, step, &widths);
        Self { step: step.name.clone(), shape: digest.clone(), widths, digest, basis }
    }

    /// Stored events are rows. One that ends early reads as null in the rest, so fields may be added at the end.
    fn succeed(&mut self, before: &Self, step: &StepInvocation) {
        if digest(&self.basis, step, &before.widths) == before.digest {
            self.shape.clone_from(&before.shape);
        } else if self.shape == before.shape {
            // Added fields are gone again, but stored rows still have them, so no others may take their places.
            (self.widths, self.digest) = (before.widths.clone(), before.digest.clone());
        }
    }
}

/// State is stored under this digest, so neither its parts nor their order may ever change.
fn digest(basis: &Basis, step: &StepInvocation, widths: &[u32]) -> String {
    let Basis { version, tasks, spreads, with, any_fields } = basis;
    let inputs = step.inputs.iter().zip(widths).zip(spreads).map(|((input, width), spread)| {
        let member = if *any_fields { &[] } else { input.member.as_slice() };
        json!([outline(input.fields.iter().take(*width as usize)), input.group_by, member, spread])
    });
    let parts = json!([step.element, version, tasks, inputs.collect::<Value>(), with]);
    names::digest_of(&[&parts.to_string()], DIGITS)
}

/// What decides how stored values are read.
pub(crate) fn outline<'a>(fields: impl IntoIterator<Item = &'a Field>) -> Value {
    let one = |it: &Field| {
        let (inside, items) = (outline(it.fields.as_slice()), it.items.as_deref().map(|items| outline([items])));
        json!([it.name, it.r#type, it.unit, it.difference, inside, items])
    };
    fields.into_iter().map(one).collect()
}

impl PipelinePlan {
    /// Makes a fresh plan go on from the version of the same run that left `before`.
    ///
    /// A step keeps its state if its inputs have only gained fields at their ends. A new standby is read from `now`,
    /// since its history would stand in for time that the pipeline has already counted.
    pub fn succeed(&mut self, before: &Lineage, now: Timestamp) {
        if let Some((optimised, before)) = self.lineage.optimised.as_mut().zip(before.optimised.as_ref()) {
            let channels = self.topics.iter().filter(|topic| topic.role == TopicRole::Channel);
            optimised.succeed(before, channels.map(|topic| &topic.name));
        }
        let starts: HashMap<_, _> = before.standbys.iter().map(|it| (&it.step, it.since)).collect();
        for standby in &mut self.lineage.standbys {
            standby.since = starts.get(&standby.step).copied().unwrap_or(Some(now));
        }
        let starts: HashMap<_, _> = self.lineage.standbys.iter().map(|it| (&it.step, it.since)).collect();
        let earlier: HashMap<_, _> = before.states.iter().map(|it| (&it.step, it)).collect();
        let mut forms: HashMap<_, _> = self.lineage.states.iter_mut().map(|it| (it.step.clone(), it)).collect();
        for invocation in self.stages.iter_mut().map(|stage| &mut stage.invocation) {
            for input in invocation.inputs.iter_mut().filter(|input| input.stream.is_some()) {
                input.start_from = match (input.start_from, starts.get(&input.step).copied().flatten()) {
                    (start, None) => start,
                    (StartFrom::Earliest, Some(since)) => StartFrom::Time(since),
                    (StartFrom::Time(start), Some(since)) => StartFrom::Time(start.max(since)),
                };
            }
            for step in &mut invocation.steps {
                if let Some((form, before)) = forms.get_mut(&step.name).zip(earlier.get(&step.name)) {
                    form.succeed(before, step);
                    step.state.iter_mut().for_each(|state| state.shape.clone_from(&form.shape));
                }
            }
        }
    }
}
