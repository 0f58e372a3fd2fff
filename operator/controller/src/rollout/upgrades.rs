//! Lets an upgrade of Penstock restart only a few pipelines at a time.
//!
//! A pipeline keeps its turn until it is ready again, however long that takes: a release that breaks pipelines then
//! breaks only the first few.

use std::{collections::BTreeSet, sync::Mutex};

use penstock_planner::change::{Applied, Change};

use super::Workloads;
use crate::{
    context::Context,
    object::{Key, Kind},
    report::Report,
    status::{RUNNING, Reason, Status},
    wakeups::lock,
};

/// Empty until some pipeline needs a turn.
#[derive(Default)]
pub struct Upgrades(Mutex<Option<Turns>>);

#[derive(Default)]
struct Turns {
    limit: usize,
    holders: BTreeSet<Key>,
    waiting: BTreeSet<Key>,
}

/// An edit does not wait, and nor does a pipeline that is down anyway. One that does is woken when it is its turn.
pub fn has_to_wait(report: &mut Report<'_>, live: &Workloads, Change { old, new, .. }: &Change<'_>) -> bool {
    let is_upgrade = old.installation != new.installation && old.generation == new.generation;
    if !is_upgrade || old.upgrading || is_down(&report.status, old, live) {
        return false;
    }
    let context = report.context;
    let mut turns = lock(&context.upgrades.0);
    let turns = turns.get_or_insert_with(|| Turns::recalled(context));
    turns.holders.retain(|key| context.caches.get(key).is_some());
    let has_turn = turns.take(&report.key);
    report.status.applied.iter_mut().for_each(|applied| applied.upgrading = has_turn);
    !has_turn
}

pub fn leave_if_settled(report: &mut Report<'_>, live: &Workloads) {
    if report.status.applied.as_ref().is_none_or(|applied| !applied.upgrading || has_settled(applied, live)) {
        leave(report);
    }
}

/// Gives up its turn, or its place in the queue.
pub fn leave(report: &mut Report<'_>) {
    report.status.applied.iter_mut().for_each(|applied| applied.upgrading = false);
    let next = lock(&report.context.upgrades.0).as_mut().map(|turns| turns.leave(&report.key));
    next.iter().flatten().for_each(|key| report.context.wakeups.wake(key));
}

/// Pods that are merely not ready don't count: none is when the same upgrade has restarted the broker.
fn is_down(status: &Status, version: &Applied, live: &Workloads) -> bool {
    let has = |reason: Reason| status.condition(RUNNING).is_some_and(|it| it.reason == reason.name());
    has(Reason::StageFailing) || has(Reason::StateFull) || !version.stages.iter().all(|stage| live.is_up(stage))
}

fn has_settled(version: &Applied, live: &Workloads) -> bool {
    // One that waits for a Broker to come back says nothing about the release.
    version.stages.iter().all(|stage| live.has_settled(stage) || !stage.after.is_empty() && !live.is_up(stage))
}

impl Turns {
    /// With those that an earlier leader gave out.
    fn recalled(context: &Context) -> Self {
        let mut holders = BTreeSet::new();
        for kind in [Kind::Pipeline, Kind::EventStream] {
            let mut objects = context.caches.of(kind).state();
            objects.retain(|object| object.status::<Status>().applied.is_some_and(|applied| applied.upgrading));
            holders.extend(objects.iter().map(|object| Key::of(kind, object)));
        }
        Self { limit: context.settings.upgrade_concurrency.into(), holders, waiting: BTreeSet::new() }
    }

    fn take(&mut self, key: &Key) -> bool {
        let has_turn = self.holders.contains(key) || self.holders.len() < self.limit;
        self.waiting.remove(key);
        let place = if has_turn { &mut self.holders } else { &mut self.waiting };
        place.insert(key.clone());
        has_turn
    }

    /// Returns those whose turn it is now.
    fn leave(&mut self, key: &Key) -> Vec<Key> {
        self.holders.remove(key);
        self.waiting.remove(key);
        let free = self.limit.saturating_sub(self.holders.len());
        let next: Vec<_> = std::iter::from_fn(|| self.waiting.pop_first()).take(free).collect();
        self.holders.extend(next.iter().cloned());
        next
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_passes_to_one_that_still_waits() {
        let [a, b, c, d, e] = ["a", "b", "c", "d", "e"].map(|name| Key::new(Kind::Pipeline, "plant", name));
        let mut turns = Turns { limit: 2, ..Turns::default() };
        assert_eq!([&a, &b, &c, &d, &a].map(|key| turns.take(key)), [true, true, false, false, true]);

        assert_eq!(turns.leave(&c), []);
        assert_eq!(turns.leave(&a), std::slice::from_ref(&d));
        assert!(!turns.take(&e) && turns.take(&d));
    }
}
