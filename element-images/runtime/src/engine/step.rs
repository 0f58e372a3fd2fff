//! What all steps have in common: `where`, counting, dead letters and the log of their state.

use penstock_model::invocation::Invocation;
use penstock_sdk::{Batch, Evaluator, Failure, Setup, SetupError, Stamp, Time, Value, time_of};

use super::{Cursor, Flow, Guard, Outlet, Sieve};
use crate::{
    DeadLetter, Error, Reason,
    connect::{Flushed, Position, Waiter},
    dead_letter,
    formats::json::Encoder,
    state::{Log, Stored, Taker},
    time::Progress,
};

/// When time moves for a whole fleet, a step stops after about this many results, which then stay in the
/// processor's cache on their way out.
const RESULTS_AT_ONCE: usize = 512;
const DEADLY: &str = "the process died each time that the element was given this event";

/// An element, as the engine drives it.
pub trait Operator {
    fn take(&mut self, input: usize, batch: &Batch, progress: &[Progress], work: &mut Work<'_>);

    /// Called once all inputs were taken.
    fn advance(&mut self, _work: &mut Work<'_>) {}

    fn calls_out(&self) -> bool {
        false
    }

    fn flush(&mut self, _step: &str, _closing: bool, _waiter: &mut Waiter) -> Flushed {
        Flushed::All
    }

    fn tables(&mut self) -> Vec<&mut dyn Stored> {
        Vec::new()
    }

    fn restored(&mut self) {}

    fn usage(&self) -> Usage {
        Usage::default()
    }

    /// Writes lines that tell a viewer what has changed. `task` is this task's number, and how many there are.
    fn show(&self, _task: (u32, u32), _cursor: &mut Cursor, _out: &mut Vec<u8>) {}
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub bytes: usize,
    pub waiting_events: usize,
}

struct Inlet {
    flow: Flow,
    sieve: Sieve,
    condition: Option<Evaluator>,
    encoder: Encoder,
    streams: Vec<String>,
}

pub struct Step {
    pub name: String,
    operator: Box<dyn Operator>,
    inlets: Vec<Inlet>,
    /// This task's number, and how many there are.
    task: (u32, u32),
    until: Option<Time>,
    pub log: Option<Log>,
    pub limit_bytes: Option<u64>,
    pub events_in: u64,
    /// Members' results come member by member. With this they are sorted by time, for people to read.
    pub sorted: bool,
    /// Time is moved on by a test, which stands for a silence: it drops no group.
    pub is_waiting: bool,
    /// The steps that take its results, by their places.
    pub twins: Vec<usize>,
    /// The topics of their state, which get all that its own does.
    pub copies: Vec<String>,
}

/// All that an operator works with during one round.
pub struct Work<'a> {
    pub outlet: &'a mut Outlet,
    pub task: (u32, u32),
    pub now: Time,
    /// Nothing that is due at or after this time happens.
    pub until: Option<Time>,
    pub sorted: bool,
    pub is_waiting: bool,
    pub step: &'a str,
    pub waiter: &'a mut Waiter,
    earlier: &'a [Outlet],
    inlets: &'a [Inlet],
    dead_letters: &'a mut Vec<DeadLetter>,
    guard: &'a mut Guard,
}

impl Step {
    pub fn new(
        stage: &Invocation,
        setup: &Setup<'_>,
        operator: Box<dyn Operator>,
        flows: Vec<Flow>,
        task: u32,
    ) -> Result<Self, SetupError> {
        let step = setup.step;
        let inlets = step.inputs.iter().zip(flows).enumerate().map(|(index, (input, flow))| {
            let condition = input.condition.as_ref().map(|condition| setup.evaluator(index, condition)).transpose()?;
            let (sieve, encoder) = (Sieve::new(&input.sieve, &input.fields)?, Encoder::new(&input.fields));
            Ok(Inlet { flow, sieve, condition, encoder, streams: input.streams.clone() })
        });
        Ok(Self {
            name: step.name.clone(),
            operator,
            inlets: inlets.collect::<Result<_, SetupError>>()?,
            task: (task, stage.tasks),
            until: stage.until.map(time_of),
            log: step.state.as_ref().map(|state| Log::new(&state.topic, stage.run, &state.shape)),
            limit_bytes: step.state.as_ref().map(|state| state.limit_bytes),
            events_in: 0,
            sorted: false,
            is_waiting: false,
            twins: Vec::new(),
            copies: Vec::new(),
        })
    }

    /// From now on it computes and stores for a twin too.
    pub fn adopt(&mut self, place: usize, twin: &mut Self) {
        self.twins.push(place);
        self.copies.extend(twin.log.take().map(|log| log.topic().to_owned()));
    }

    /// Returns whether it may have more to emit, with no more input.
    pub fn run(
        &mut self,
        earlier: &[Outlet],
        outlet: &mut Outlet,
        dead_letters: &mut Vec<DeadLetter>,
        guard: &mut Guard,
        waiter: &mut Waiter,
        now: Time,
    ) -> bool {
        let (task, sorted, step, inlets) = (self.task, self.sorted, self.name.as_str(), self.inlets.as_slice());
        let (until, is_waiting) = (self.until, self.is_waiting);
        let mut work =
            Work { outlet, task, now, until, sorted, is_waiting, step, waiter, earlier, inlets, dead_letters, guard };
        for (input, inlet) in inlets.iter().enumerate() {
            let (batch, progress) = inlet.flow.read(earlier);
            self.events_in += batch.len() as u64;
            self.operator.take(input, batch, progress, &mut work);
        }
        self.operator.advance(&mut work);
        self.log.is_some() && work.is_full()
    }

    pub fn calls_out(&self) -> bool {
        self.operator.calls_out()
    }

    pub fn flush(&mut self, closing: bool, waiter: &mut Waiter) -> Flushed {
        self.operator.flush(&self.name, closing, waiter)
    }

    pub fn usage(&self) -> Usage {
        self.operator.usage()
    }

    pub fn show(&self, cursor: &mut Cursor, out: &mut Vec<u8>) {
        self.operator.show(self.task, cursor, out);
    }

    pub fn is_full(&self) -> bool {
        self.limit_bytes.is_some_and(|limit| self.usage().bytes as u64 >= limit)
    }

    pub fn restore(&mut self) -> Result<(), Error> {
        if let Some(log) = &mut self.log {
            log.restore(&mut self.operator.tables())?;
            self.operator.restored();
        }
        Ok(())
    }

    pub fn save(&mut self, take: &mut Taker<'_>) -> Result<(), Error> {
        let Some(log) = &mut self.log else { return Ok(()) };
        log.save(&mut self.operator.tables(), &mut |topic, key, value| {
            self.copies.iter().map(String::as_str).chain([topic]).try_for_each(|topic| take(topic, key, value))
        })
    }
}

impl Work<'_> {
    /// Whether to stop for now. Results that are to be sorted must come all at once.
    #[inline]
    pub fn is_full(&self) -> bool {
        !self.sorted && self.outlet.ports.iter().any(|port| port.batch.len() >= RESULTS_AT_ONCE)
    }

    /// Whether the event meets the step's `where`, and no later step is sure to drop it.
    #[inline]
    pub fn admits(&mut self, input: usize, event: (Stamp, &[Value])) -> bool {
        if self.inlets[input].sieve.drops(event) {
            return false;
        }
        let Some(condition) = &self.inlets[input].condition else { return true };
        let met = condition.holds(event.1);
        met.unwrap_or_else(|failure| {
            self.set_aside(input, event, dead_letter::cause(failure));
            false
        })
    }

    /// Where an event is in its topic, if it comes straight from one.
    pub fn position_of(&self, input: usize, stamp: Stamp) -> Option<Position> {
        let positions = self.earlier[self.inlets[input].flow.outlet].positions.as_ref()?;
        positions.get(usize::try_from(stamp.rank).ok()?).copied()
    }

    /// Whether the process died lately, so that [`Self::guarded`] looks for the cause.
    pub fn is_careful(&self) -> bool {
        self.guard.is_careful()
    }

    /// Calls the element, unless this very call has killed the process before.
    #[inline]
    pub fn guarded(
        &mut self,
        event: (Stamp, &[Value]),
        call: impl FnOnce(&mut Outlet) -> Result<(), Failure>,
    ) -> Result<(), (Reason, String)> {
        if !self.guard.enter(self.step, event) {
            return Err((Reason::Failed, DEADLY.to_owned()));
        }
        call(self.outlet).map_err(dead_letter::cause)
    }

    /// Like [`Self::guarded`], for a call to a server. A death in the wait that may follow is not the event's doing.
    pub fn guarded_call<T>(
        &mut self,
        event: (Stamp, &[Value]),
        call: impl FnOnce(&mut Outlet) -> T,
    ) -> Result<T, Failure> {
        let outcome = self.guard.enter(self.step, event).then(|| call(self.outlet));
        self.guard.leave();
        outcome.ok_or_else(|| Failure::Failed(DEADLY.to_owned()))
    }

    pub fn set_aside(&mut self, input: usize, event: (Stamp, &[Value]), cause: (Reason, String)) {
        self.set_aside_as(&self.inlets[input].encoder, input, event, cause);
    }

    /// For what is not an event of the input, such as a group whose alarm failed.
    pub fn set_aside_as(&mut self, encoder: &Encoder, input: usize, what: (Stamp, &[Value]), cause: (Reason, String)) {
        let streams = self.inlets.get(input).map_or(&[][..], |inlet| &inlet.streams);
        self.dead_letters.push(DeadLetter::of_event(cause, self.step, streams, encoder, what));
    }
}
