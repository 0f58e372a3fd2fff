//! Works out the state that new or changed steps would have had, had they been there from the start of the run.
//!
//! A second engine, with only those steps and what feeds them, takes the task's inputs again up to where the task is.
//! Nothing that it emits is used, so the task goes on with the first result that is due after the edit.

use std::collections::{BTreeMap, BTreeSet};

use penstock_model::invocation::{self, Invocation};
use penstock_sdk::Time;

use super::{Engine, Input, Outlet, Step};
use crate::{
    Catalog, Error,
    state::Taker,
    time::{Progress, SECOND},
};

/// A partition of bare events: how many origins it is one of, and whether it is back where the task is.
#[derive(Default)]
struct Origin {
    total: u32,
    peers: u32,
    is_back: bool,
}

pub struct Replay {
    pub engine: Engine,
    /// The steps whose state is wanted.
    pub steps: Vec<String>,
    /// The flows that lead to them.
    flows: BTreeSet<String>,
    origins: Vec<BTreeMap<u32, Origin>>,
    /// What their state's topics would hold after compaction, by topic and key.
    stored: BTreeMap<(String, String), Vec<u8>>,
}

impl Replay {
    /// `None` unless the restored `task` has read something, and has steps without any stored state.
    pub fn new(stage: &Invocation, catalog: &Catalog, number: u32, task: &Engine) -> Result<Option<Self>, Error> {
        let is_empty = |step: &Step| step.log.as_ref().is_some_and(|log| log.is_empty());
        let wanted = stage.steps.iter().zip(&task.steps).filter(|(invoked, step)| !invoked.sink && is_empty(step));
        let steps: Vec<_> = wanted.map(|(step, _)| step.name.clone()).collect();
        if !stage.rebuild || steps.is_empty() || task.inputs.iter().all(|input| input.log.is_empty()) {
            return Ok(None);
        }
        let (mut needed, mut flows) = (Vec::new(), BTreeSet::new());
        for step in stage.steps.iter().rev() {
            let feeds = step.outputs.iter().any(|port| flows.contains(&invocation::flow(&step.name, &port.name)));
            if feeds || steps.contains(step.same_as.as_ref().unwrap_or(&step.name)) {
                flows.extend(step.inputs.iter().map(|input| input.from.clone()));
                needed.insert(0, step.clone());
            }
        }
        let mut engine = Engine::new(&Invocation { steps: needed, ..stage.clone() }, catalog, number)?;
        for input in &mut engine.inputs {
            input.watch.replaying = true;
            // It meets the originals of resent dead letters again, so it passes over the copies, as a new run does.
            input.addressee.clear();
        }
        let origins = engine.inputs.iter().map(|_| BTreeMap::new()).collect();
        Ok(Some(Self { engine, steps, flows, origins, stored: BTreeMap::new() }))
    }

    /// To be called once the partitions have their first positions, and before any record is taken.
    pub fn stop_where(&mut self, task: &Engine) {
        for (input, original) in self.engine.inputs.iter_mut().zip(&task.inputs) {
            let is_needed = self.flows.contains(&input.stream.name);
            for number in input.watch.partitions().collect::<Vec<_>>() {
                let limit = original.position(number).filter(|_| is_needed).cloned().unwrap_or_default();
                if let Some(position) = input.position_mut(number) {
                    position.limit = Some(Box::new(limit));
                }
            }
        }
    }

    /// Processes what was taken. Returns whether all inputs are back where the task is.
    pub fn round(&mut self, task: &Engine, announce: bool, now: Time) -> bool {
        let is_done = |input: &Input| input.watch.partitions().all(|number| is_back(input, number));
        let all_done = self.engine.inputs.iter().all(is_done);
        let Engine { inputs, outlets, .. } = &mut self.engine;
        for (index, (input, original)) in inputs.iter_mut().zip(&task.inputs).enumerate() {
            if (announce || all_done) && !input.is_native() {
                announce_as_then(input, original, &mut self.origins[index], &mut outlets[index]);
            }
        }
        self.process(now);
        if all_done {
            self.engine.inputs.iter_mut().zip(&task.inputs).for_each(|(input, of)| input.watch.follow(&of.watch));
            self.process(now);
        }
        all_done
    }

    fn process(&mut self, now: Time) {
        while self.engine.process(now) {
            self.engine.clear();
        }
        self.engine.clear();
        self.engine.dead_letters.clear();
    }

    /// Also brings the estimates of memory up to date.
    pub fn checkpoint(&mut self) -> Result<(), Error> {
        let wanted = self.engine.steps.iter().filter(|step| self.steps.contains(&step.name));
        let mut topics: Vec<_> =
            wanted.clone().filter_map(|step| Some(step.log.as_ref()?.topic().to_owned())).collect();
        topics.extend(wanted.flat_map(|step| step.copies.clone()));
        self.engine.checkpoint(&mut |topic, key, value| {
            let place = (topic.to_owned(), key.to_owned());
            match value.filter(|_| topics.contains(&place.0)) {
                Some(value) => self.stored.insert(place, value.to_vec()),
                None => self.stored.remove(&place),
            };
            Ok(())
        })
    }

    /// Gives the task's steps their state, and `take` the records that store it.
    pub fn finish(mut self, task: &mut Engine, take: &mut Taker<'_>) -> Result<(), Error> {
        self.checkpoint()?;
        drop(self.engine);
        for step in task.steps.iter_mut().filter(|step| self.steps.contains(&step.name)) {
            let Some(log) = &mut step.log else { continue };
            let topic = log.topic().to_owned();
            let mut records = self.stored.iter().filter(|((other, _), _)| *other == topic);
            records.try_for_each(|((_, key), value)| log.read(key, Some(value)))?;
            step.restore()?;
        }
        self.stored.iter().try_for_each(|((topic, key), value)| take(topic, key, Some(value)))
    }
}

fn is_back(input: &Input, partition: u32) -> bool {
    let position = input.position(partition);
    position.is_none_or(|position| position.limit.as_ref().is_none_or(|limit| position.first_needed() >= limit.next))
}

/// Bare events don't tell of the silence after them, in which the former version went on closing windows. So a
/// partition that is back takes the task's own marks, as of the moment at which that version stopped.
fn announce_as_then(input: &mut Input, original: &Input, origins: &mut BTreeMap<u32, Origin>, outlet: &mut Outlet) {
    let listened = original.watch.listened();
    // Earlier, so that the silent partitions count as having listened since the active ones reported.
    let reported = listened.saturating_sub(SECOND);
    input.clocks.announce(reported, &mut outlet.progress);
    outlet.progress.retain(|progress| {
        let origin = origins.entry(progress.origin).or_default();
        (origin.total, origin.peers) = (progress.total, progress.peers);
        !origin.is_back
    });
    for number in input.watch.partitions().filter(|number| is_back(input, *number)) {
        let Some(Origin { total, peers, is_back: is_back @ false }) = origins.get_mut(&number) else { continue };
        *is_back = true;
        let (mark, members) = original.clocks.recall(number);
        let (total, peers) = (*total, *peers);
        outlet.progress.push(Progress { origin: number, total, peers, mark, listened, reported, members });
    }
}
