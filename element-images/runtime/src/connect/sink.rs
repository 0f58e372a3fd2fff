//! Taking events out to a server.

use penstock_model::invocation::Invocation;
use penstock_sdk::{Event, Failure, Setup, SetupError, Time};

use super::{Setback, Unavailable, secrets};
use crate::wire;

/// Its input's position is committed only once it has settled every event before it, and flushed.
pub trait Sink: Sized + 'static {
    /// The most events that it is offered at once.
    const AT_ONCE: usize = usize::MAX;

    fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError>;

    /// Settles at least one event, or fails. Those that are not settled are offered again, in their order: at once, or
    /// after a wait if it failed. So it may take only as many as suit one request.
    fn send(&mut self, events: &[Numbered<'_>], receipt: &mut Receipt) -> Result<(), Unavailable>;

    /// Called before each commit, with or without new events. A sink that gathers what it accepts makes it safe here,
    /// or puts the commit off, which it may not do when `closing`.
    fn flush(&mut self, _closing: bool) -> Result<Flushed, Unavailable> {
        Ok(Flushed::All)
    }

    /// Finds out whether the server would take events. Called at the start, and every few seconds without events.
    fn check(&mut self) -> Result<(), Unavailable> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flushed {
    All,
    NotYet,
}

/// Who is writing.
#[derive(Clone, Debug, Default)]
pub struct Writing {
    pub namespace: String,
    pub pipeline: String,
    pub step: String,
    /// Each task has a sink of its own, and partitions of its own.
    pub task: u32,
    pub tasks: u32,
    /// Sixteen hexadecimal digits that tell this step's positions from those of any other step, run or topic.
    pub origin: String,
}

impl Writing {
    pub(crate) fn new(stage: &Invocation, step: &str, task: u32) -> Self {
        let topics: Vec<&str> = stage.inputs.iter().map(|input| input.grounding.topic.as_str()).collect();
        let run = (stage.run, stage.run_started.as_nanosecond());
        let origin = format!("{:016x}", wire::stable_hash(&(&stage.namespace, &stage.pipeline, step, run, topics)));
        let (namespace, pipeline) = (stage.namespace.clone(), stage.pipeline.clone());
        Self { namespace, pipeline, step: step.to_owned(), task, tasks: stage.tasks, origin }
    }
}

/// Where an event is in the sink's topic. It is the same each time that the event is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub partition: u32,
    /// With `index`, it rises from each event of a partition to the next, unless the topic is deleted and made anew.
    pub offset: i64,
    /// Among the events of one record.
    pub index: u32,
    /// The record's timestamp, which tells a record of a topic that was made anew from the one that had its offset.
    pub stored_at: Time,
}

#[derive(Clone, Copy, Debug)]
pub struct Numbered<'a> {
    pub event: Event<'a>,
    pub position: Position,
    pub origin: &'a str,
}

impl Numbered<'_> {
    /// The same for a retry, and different for any other event. Receivers store it, so its form never changes.
    pub fn id(&self) -> String {
        let Position { partition, offset, index, stored_at } = self.position;
        format!("{}-{partition}-{offset}-{index}-{:x}", self.origin, stored_at / 1_000_000)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Outcome {
    #[default]
    Open,
    Accepted,
    Failed(Failure),
}

/// What became of the events that a sink was offered, by their places in the offer.
#[derive(Debug)]
pub struct Receipt(pub(crate) Vec<Outcome>);

impl Receipt {
    pub fn new(events: usize) -> Self {
        Self(vec![Outcome::Open; events])
    }

    /// The target has it, or the sink keeps it until [`Sink::flush`].
    pub fn accept(&mut self, event: usize) {
        self.set(event, Outcome::Accepted);
    }

    /// It becomes a dead letter.
    pub fn refuse(&mut self, event: usize, why: impl std::fmt::Display) {
        self.set(event, Outcome::Failed(Failure::Refused(secrets::scrub(why.to_string()))));
    }

    /// Accepts or refuses the event, or leaves it open and hands the outage on.
    pub fn settle(&mut self, event: usize, outcome: Result<(), Setback>) -> Result<(), Unavailable> {
        match outcome {
            Ok(()) => self.accept(event),
            Err(Setback::Final(failure)) => self.set(event, Outcome::Failed(failure)),
            Err(Setback::Unavailable(outage)) => return Err(outage),
        }
        Ok(())
    }

    fn set(&mut self, event: usize, outcome: Outcome) {
        self.0.get_mut(event).into_iter().for_each(|place| place.clone_from(&outcome));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_form_of_an_id_never_changes() {
        let stage = Invocation { namespace: "plant".into(), pipeline: "hot".into(), run: 1, ..Invocation::default() };
        let origin = Writing::new(&stage, "store", 0).origin;
        let position = Position { partition: 2, offset: 41, index: 7, stored_at: 1_700_000_000_000_000_000 };
        let id = Numbered { event: Event { input: 0, time: 0, values: &[] }, position, origin: &origin }.id();
        assert_eq!(id, "6829d9bc14f338bc-2-41-7-18bcfe56800");
    }
}
