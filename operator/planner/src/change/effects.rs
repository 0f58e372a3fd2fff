//! A change, in words.

use penstock_model::resources::OnStateChange;
use serde::Serialize;

use super::{AppliedStage, Change, quoted};

/// From the gravest to the slightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum EffectKind {
    /// The edit would wait, and the running version go on.
    Held,
    NewRun,
    RunEnds,
    PositionLost,
    StateLost,
    StateRebuilt,
    Restart,
    Stop,
    Start,
    Drain,
    Live,
    Scale,
    Topics,
}

impl EffectKind {
    /// It loses something, or does not take effect.
    pub fn is_harmful(self) -> bool {
        self <= Self::StateLost
    }

    /// It is harmful, or ends pods.
    pub fn is_disruptive(self) -> bool {
        self <= Self::Stop
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Effect {
    pub kind: EffectKind,
    /// The steps, stages or topics that it is about.
    pub names: Vec<String>,
    pub message: String,
}

#[derive(Default)]
struct Effects(Vec<Effect>);

impl Effects {
    /// Nothing, if there are no names. `message` gets them quoted.
    fn of<T: ToString>(
        &mut self,
        kind: EffectKind,
        names: impl IntoIterator<Item = T>,
        message: impl FnOnce(String) -> String,
    ) {
        let mut names: Vec<_> = names.into_iter().map(|name| name.to_string()).collect();
        names.dedup();
        if !names.is_empty() {
            self.0.push(Effect { kind, message: message(quoted(&names)), names });
        }
    }

    fn note(&mut self, kind: EffectKind, message: String) {
        self.0.push(Effect { kind, names: Vec::new(), message });
    }
}

impl Change<'_> {
    /// All that it does, the gravest first. An edit that would wait does nothing else.
    pub fn effects(&self) -> Vec<Effect> {
        let mut effects = Effects::default();
        if let Some(objection) = self.objection() {
            let names = self.reread.iter().chain(&self.reset).chain(&self.removed).map(ToString::to_string).collect();
            let message = format!("the edit will wait: {objection}");
            effects.0.push(Effect { kind: EffectKind::Held, names, message });
        } else {
            self.on_state(&mut effects);
            self.on_stages(&mut effects);
            self.on_topics(&mut effects);
        }
        effects.0
    }

    fn on_state(&self, effects: &mut Effects) {
        if self.old.run != self.new.run && !self.old.stages.is_empty() {
            let message = format!("run {} starts again from `startFrom`, with empty state", self.new.run);
            effects.note(EffectKind::NewRun, message);
        }
        if let Some(until) = self.final_end() {
            let message = format!("the run ends at {until}, which cannot be undone; to go on then takes a new `run`");
            effects.note(EffectKind::RunEnds, message);
        }
        effects.of(EffectKind::PositionLost, &self.redirected, |steps| {
            format!("another topic is read for {steps}, from `startFrom`; what is unread in the old one stays so")
        });
        effects.of(EffectKind::StateLost, &self.removed, |steps| format!("the state of {steps} is dropped"));
        let is_partly_rebuilt = |step: &&str| self.policy == OnStateChange::Rebuild && self.has_gaps_in_history(step);
        let (partly, others): (Vec<_>, Vec<_>) = self.reset.iter().copied().partition(is_partly_rebuilt);
        effects.of(EffectKind::StateLost, partly, |steps| {
            format!(
                "the state of {steps} is rebuilt only in part, since its topic lacks events or fields that were not \
                 needed before"
            )
        });
        let (kind, fate) = match self.policy {
            OnStateChange::Rebuild => (
                EffectKind::StateRebuilt,
                "is rebuilt from its inputs; only results that are due after the edit are emitted",
            ),
            _ => (EffectKind::StateLost, "starts empty"),
        };
        effects.of(kind, others, |steps| format!("the state of {steps} {fate}"));
    }

    fn on_stages(&self, effects: &mut Effects) {
        let (restarted, others): (Vec<&AppliedStage>, Vec<_>) =
            self.stop.iter().copied().partition(|stage| self.new.stage(&stage.name).is_some());
        let (ingests, restarted): (Vec<_>, Vec<_>) = restarted.into_iter().partition(|stage| stage.ingest);
        effects.of(EffectKind::Restart, names(ingests), |stages| {
            format!("the pod of {stages} restarts, and misses what its server does not keep meanwhile")
        });
        effects.of(EffectKind::Restart, names(restarted), |stages| format!("the pods of {stages} restart"));
        let (renamed, gone): (Vec<_>, Vec<_>) = others.into_iter().partition(|old| self.heirs(old).next().is_some());
        for old in &renamed {
            let keeps = |step: &str| !self.reset.contains(&step) && !self.removed.contains(&step);
            let kept = old.state.iter().map(|state| &state.step).filter(|step| keeps(step));
            let kept: Vec<_> = kept.filter(|_| self.old.run == self.new.run).collect();
            let note = if kept.is_empty() { String::new() } else { format!("; the state of {} is kept", quoted(kept)) };
            let heirs = quoted(names(self.heirs(old)));
            effects
                .of(EffectKind::Restart, [&old.name], |stage| format!("the stage {stage} restarts as {heirs}{note}"));
        }
        effects.of(EffectKind::Stop, names(gone), |stages| format!("the pods of {stages} end"));
        let is_heir = |new: &AppliedStage| renamed.iter().any(|old| shares_a_step(old, new));
        let started = self.added().filter(|new| !is_heir(new));
        effects.of(EffectKind::Start, names(started), |stages| format!("pods start for {stages}"));
        let drained = self.drains.iter().map(|drain| &drain.input.topic);
        effects.of(EffectKind::Drain, drained, |topics| format!("the events in {topics} are finished first"));
        let live = self.live().map(|stage| &stage.name);
        effects.of(EffectKind::Live, live, |stages| format!("the pods of {stages} take the change in as they run"));

        let range = |stage: &AppliedStage| (stage.min_replicas, stage.max_replicas);
        for new in
            self.new.stages.iter().filter(|new| self.old.stage(&new.name).is_some_and(|it| range(it) != range(new)))
        {
            let (min, max) = range(new);
            let count = if min < max { format!("between {min} and {max}") } else { min.to_string() };
            effects.of(EffectKind::Scale, [&new.name], |stage| format!("the replicas of {stage} become {count}"));
        }
    }

    /// The new stages that take over steps of an old one. A stage goes by its first step, so one that is put in front
    /// renames it.
    fn heirs<'s>(&'s self, old: &'s AppliedStage) -> impl Iterator<Item = &'s AppliedStage> {
        self.new.stages.iter().filter(move |new| shares_a_step(old, new))
    }

    fn on_topics(&self, effects: &mut Effects) {
        if self.old.retention != self.new.retention {
            let time = self.new.retention.map_or("as long as the broker's default".into(), |it| format!("for {it}"));
            effects.note(EffectKind::Topics, format!("its topics keep their records {time}"));
        }
        if self.old.replication != self.new.replication && !self.old.stages.is_empty() {
            effects.note(EffectKind::Topics, "`replication` holds only for topics that are created from now on".into());
        }
    }
}

fn shares_a_step(old: &AppliedStage, new: &AppliedStage) -> bool {
    old.steps.iter().any(|step| new.steps.contains(step))
}

fn names<'s>(stages: impl IntoIterator<Item = &'s AppliedStage>) -> impl Iterator<Item = &'s String> {
    stages.into_iter().map(|stage| &stage.name)
}
