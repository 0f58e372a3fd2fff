//! What it takes to get from the version that runs to a new one.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use penstock_model::resources::OnStateChange;

use super::{
    Applied, AppliedInput, AppliedStage, quoted,
    readers::{inputs, moved_topics},
};

/// A topic between two old stages, which should be read to its end before its reader stops.
#[derive(Debug, PartialEq)]
pub struct Drain<'a> {
    pub reader: &'a AppliedStage,
    pub input: &'a AppliedInput,
    pub writer: Option<&'a AppliedStage>,
}

#[derive(Debug)]
pub struct Change<'a> {
    pub old: &'a Applied,
    pub new: &'a Applied,
    pub policy: OnStateChange,
    now: Timestamp,
    /// The old stages whose pods must be gone before the new version starts.
    pub stop: Vec<&'a AppliedStage>,
    pub drains: Vec<Drain<'a>>,
    /// Topics that the new version needs empty.
    pub wipe: BTreeSet<&'a str>,
    /// Steps that stay, but cannot keep their state.
    pub reset: Vec<&'a str>,
    /// Steps that go, and their state with them.
    pub removed: Vec<&'a str>,
    /// Stream steps that could not go on from where they are.
    pub reread: BTreeSet<&'a str>,
    /// Stream steps that leave their topic for another.
    pub redirected: BTreeSet<&'a str>,
}

impl<'a> Change<'a> {
    pub fn between(old: &'a Applied, new: &'a Applied, policy: OnStateChange) -> Self {
        let (now, (stop, drains, wipe, reset, removed, reread, redirected)) = (Timestamp::MAX, Default::default());
        let mut change = Self { old, new, policy, now, stop, drains, wipe, reset, removed, reread, redirected };
        if old.run != new.run {
            return change.starting_over();
        }
        let digests: HashMap<_, _> = new.stages.iter().map(|stage| (&stage.deployment, &stage.digest)).collect();
        change.compare_state(old, new);
        change.compare_inputs(old, new);
        let must_stop = |stage: &&AppliedStage| {
            digests.get(&stage.deployment) != Some(&&stage.digest)
                || change.drains.iter().any(|drain| drain.writer.is_some_and(|writer| writer.name == stage.name))
                || topics_of(stage).any(|topic| change.wipe.contains(topic))
        };
        let stop = old.stages.iter().filter(must_stop).collect();
        Self { stop, ..change }
    }

    /// When it is made. Unless this is said, the old version's `until` counts as past.
    pub fn at(self, now: Timestamp) -> Self {
        Self { now, ..self }
    }

    fn starting_over(self) -> Self {
        let stages = &self.old.stages;
        Self { stop: stages.iter().collect(), wipe: stages.iter().flat_map(topics_of).collect(), ..self }
    }

    /// The new stages whose pods go on, and take in another invocation graph.
    pub fn live(&self) -> impl Iterator<Item = &'a AppliedStage> {
        self.new.stages.iter().filter(|new| {
            let is_revised = self.old.stage(&new.name).is_some_and(|old| old.revision != new.revision);
            is_revised && !self.stop.iter().any(|old| old.name == new.name)
        })
    }

    /// The new stages that the old version has not.
    pub fn added(&self) -> impl Iterator<Item = &'a AppliedStage> {
        self.new.stages.iter().filter(|new| self.old.stage(&new.name).is_none())
    }

    /// Whether any stage would do something else than before.
    pub fn touches_stages(&self) -> bool {
        !self.stop.is_empty() || self.live().chain(self.added()).next().is_some()
    }

    fn compare_state(&mut self, old: &'a Applied, new: &Applied) {
        let kept =
            new.stages.iter().flat_map(|stage| stage.state.iter().map(|state| (&state.step, (state, stage.tasks))));
        let kept: HashMap<_, _> = kept.collect();
        for stage in &old.stages {
            for state in &stage.state {
                match kept.get(&state.step) {
                    None => self.removed.push(&state.step),
                    Some(next) if *next == (state, stage.tasks) => {}
                    Some(_) => {
                        self.reset.push(&state.step);
                        self.wipe.insert(&state.topic);
                    }
                }
            }
        }
    }

    fn compare_inputs(&mut self, old: &'a Applied, new: &Applied) {
        let after: HashMap<_, _> = inputs(new).map(|(stage, it)| (&it.position_topic, (it, stage.tasks))).collect();
        let moved = moved_topics(old, new, &self.reset);
        let mut continued = BTreeSet::new();
        for (reader, input) in inputs(old) {
            let next = after.get(&input.position_topic);
            let is_same = |(next, tasks): &(&AppliedInput, u32)| {
                (&next.topic, &next.layout, *tasks) == (&input.topic, &input.layout, reader.tasks)
            };
            if next.is_some_and(is_same) && !moved.contains(&input.topic) {
                continued.insert(input.topic.as_str());
            } else if input.layout.is_some() {
                let writer = old.stages.iter().find(|stage| stage.outputs.contains(&input.topic));
                self.drains.push(Drain { reader, input, writer });
                self.wipe.extend([input.topic.as_str(), input.position_topic.as_str()]);
            } else if next.is_some_and(|(next, _)| next.topic != input.topic) {
                // The step reads another topic now, where the old offsets mean nothing.
                self.wipe.insert(&input.position_topic);
                self.redirected.insert(&input.step);
            } else if next.is_some() || moved.contains(&input.topic) {
                self.reread.insert(&input.step);
            }
        }
        self.wipe.retain(|topic| !continued.contains(topic));
    }

    /// Why the edit has to wait, if it has to.
    pub fn objection(&self) -> Option<String> {
        const NEW_RUN: &str = "give `run` a new number to start again from `startFrom`";
        let without_history: Vec<_> = self.reset.iter().filter(|step| !self.has_history(step)).collect();
        let problem = match self.policy {
            _ if self.puts_off_the_end() => {
                "the running version may have passed over events after its `until`, and would not read them again; \
                 undo the edit"
                    .to_owned()
            }
            _ if !self.reread.is_empty() => format!(
                "the new version could not go on reading {} where the running one is, because a step is renamed, or \
                 its tasks or stages are cut differently; undo the edit",
                quoted(&self.reread)
            ),
            OnStateChange::Refuse if !self.reset.is_empty() => format!(
                "the state of {} cannot be kept, because parameters, input fields or partitions have changed{}; set \
                 `onStateChange` to `rebuild` to compute it again or to `reset` to go on with empty state",
                quoted(&self.reset),
                if self.resets_foreign_state() { ", or its runtime, or its element's `state.version`" } else { "" }
            ),
            OnStateChange::Refuse | OnStateChange::Rebuild if self.drops_state_unasked() => format!(
                "the state of {} would be dropped with the events that wait in it, because a stream or an element has \
                 changed; to allow that, make any edit to this spec",
                quoted(&self.removed)
            ),
            OnStateChange::Rebuild if !without_history.is_empty() => format!(
                "the state of {} cannot be rebuilt, because the topic that feeds its stage changes too; set \
                 `onStateChange: reset` to go on with empty state",
                quoted(without_history)
            ),
            _ => return None,
        };
        Some(format!("{problem}, or {NEW_RUN}"))
    }

    fn resets_foreign_state(&self) -> bool {
        let foreign = self.old.stages.iter().chain(&self.new.stages).filter(|stage| !stage.elements.is_empty());
        foreign.flat_map(|stage| &stage.steps).any(|step| self.reset.contains(&step.as_str()))
    }

    /// As when the last stream that `standby: any` found is deleted.
    fn drops_state_unasked(&self) -> bool {
        !self.removed.is_empty() && self.old.generation == self.new.generation
    }

    /// A new end for a run that has begun, if it is too near to be put off again.
    pub(super) fn final_end(&self) -> Option<Timestamp> {
        let is_new = self.old.run == self.new.run && self.old.end.map(|it| it.until) != self.new.end.map(|it| it.until);
        self.new
            .end
            .filter(|end| is_new && !self.old.stages.is_empty() && self.now >= end.final_from)
            .map(|it| it.until)
    }

    fn puts_off_the_end(&self) -> bool {
        let is_later = |until| self.new.end.is_none_or(|new| new.until > until);
        self.old.run == self.new.run
            && self.old.end.is_some_and(|old| is_later(old.until) && self.now >= old.final_from)
    }

    /// Whether the topics that a step's new stage reads still hold what went into its state.
    fn has_history(&self, step: &str) -> bool {
        let is_kept = |input: &AppliedInput| {
            let is_same =
                |old: &AppliedInput| (&old.topic, &old.position_topic) == (&input.topic, &input.position_topic);
            !self.wipe.contains(input.topic.as_str()) && inputs(self.old).any(|(_, old)| is_same(old))
        };
        self.channels_to(step).all(is_kept)
    }

    /// Whether those topics lack events or fields that no step needed when they were written.
    pub(super) fn has_gaps_in_history(&self, step: &str) -> bool {
        self.channels_to(step).any(|input| self.new.lineage.has_gap(&input.topic))
    }

    /// The topics between stages that the new stage of a step with state reads.
    fn channels_to(&self, step: &str) -> impl Iterator<Item = &'a AppliedInput> {
        let stages = self.new.stages.iter().filter(move |stage| stage.state.iter().any(|state| state.step == step));
        stages.flat_map(|stage| &stage.inputs).filter(|input| input.layout.is_some())
    }
}

/// The topics that matter to one run of a stage only: its state, its positions, and what it reads from other stages.
fn topics_of(stage: &AppliedStage) -> impl Iterator<Item = &str> {
    let channels = stage.inputs.iter().filter(|input| input.layout.is_some()).map(|input| &input.topic);
    let positions = stage.inputs.iter().map(|input| &input.position_topic);
    stage.state.iter().map(|state| &state.topic).chain(positions).chain(channels).map(String::as_str)
}
