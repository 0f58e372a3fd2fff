//! One task of a stage: its inputs, steps and state, with no idea of where records come from or go.

mod batched;
mod calling;
mod group;
mod guard;
mod input;
mod position;
mod replay;
mod roster;
mod shown;
mod sieve;
mod stateful;
mod stateless;
mod step;
mod twin;
mod until;
mod watch;

use std::collections::HashMap;

use penstock_model::invocation::{self, Invocation, StepInvocation};
use penstock_sdk::{Batch, Port, Setup, Stamp, Time};

pub(crate) use self::{
    batched::BatchedStep,
    calling::{LookupStep, SinkStep},
    guard::Guard,
    input::{Input, Place},
    replay::Replay,
    shown::{Cursor, ShownStep},
    sieve::{Sieve, Thinning},
    stateful::StatefulStep,
    stateless::{SourceStep, StatelessStep},
    step::{Operator, Step},
};
use crate::{
    Catalog, DeadLetter, Error,
    connect::{Flushed, Position, Waiter},
    state::{Log, Taker},
    time::Progress,
};

/// What an input or a step has put out since the engine was last cleared.
#[derive(Default)]
pub struct Outlet {
    pub ports: Vec<Port>,
    pub progress: Vec<Progress>,
    /// Something reads the progress of each member, which costs to pass on.
    pub members_wanted: bool,
    /// If only a sink reads it: where each event is in its topic. An event's rank is then its place in this list.
    positions: Option<Vec<Position>>,
}

impl Outlet {
    /// The stamp with which an event of this record enters. `index` is its place in a device's message, which does not
    /// depend on what becomes of the others.
    #[inline]
    fn number(&mut self, stamp: Stamp, Place { partition, offset, arrival }: Place, index: Option<u32>) -> Stamp {
        let Some(positions) = &mut self.positions else { return stamp };
        let sibling = positions.last().filter(|last| (last.partition, last.offset) == (partition, offset));
        let index = index.or(sibling.map(|last| last.index + 1)).unwrap_or(0);
        positions.push(Position { partition, offset, index, stored_at: arrival });
        Stamp { rank: positions.len() as u64 - 1, ..stamp }
    }
}

/// Where a flow's events are, and where its progress is: steps that ignore time leave that where it was announced.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    outlet: usize,
    port: usize,
    clock: usize,
}

impl Flow {
    fn read(self, outlets: &[Outlet]) -> (&Batch, &[Progress]) {
        (&outlets[self.outlet].ports[self.port].batch, &outlets[self.clock].progress)
    }
}

pub struct Engine {
    pub inputs: Vec<Input>,
    pub steps: Vec<Step>,
    /// One for each input, then one for each step.
    outlets: Vec<Outlet>,
    flows: HashMap<String, Flow>,
    pub dead_letters: Vec<DeadLetter>,
    pub guard: Guard,
    pub waiter: Waiter,
    /// The steps have more results for what entered last.
    is_midway: bool,
}

impl Engine {
    pub fn new(invocation: &Invocation, catalog: &Catalog, task: u32) -> Result<Self, Error> {
        let (inputs, steps, outlets, flows, dead_letters, guard, waiter) = Default::default();
        let mut engine = Self { inputs, steps, outlets, flows, dead_letters, guard, waiter, is_midway: false };
        for (outlet, stream) in invocation.inputs.iter().enumerate() {
            engine.inputs.push(Input::new(invocation, stream, task).map_err(Error::setup(&stream.step))?);
            engine.outlets.push(Outlet { ports: vec![Port::entry(stream.fields.len())], ..Outlet::default() });
            engine.flows.insert(stream.name.clone(), Flow { outlet, port: 0, clock: outlet });
        }
        for step in &invocation.steps {
            engine.add(invocation, step, catalog, task)?;
        }
        if engine.calls_out() && matches!(invocation.steps.as_slice(), [step] if step.sink) {
            engine.outlets.iter_mut().for_each(|outlet| outlet.positions = Some(Vec::new()));
        }
        Ok(engine)
    }

    fn add(&mut self, stage: &Invocation, step: &StepInvocation, catalog: &Catalog, task: u32) -> Result<(), Error> {
        let first = step.same_as.as_ref().and_then(|first| self.steps.iter().position(|it| it.name == *first));
        let operator = if first.is_some() { Box::new(twin::Idle) } else { catalog.operator(stage, step, task)? };
        let flows = step.inputs.iter().map(|input| self.subscribe(&input.from, !input.member.is_empty()));
        let flows = flows.collect::<Result<Vec<_>, _>>()?;

        let outlet = first.map_or(self.outlets.len(), |first| self.inputs.len() + first);
        let clock = flows.first().filter(|_| step.state.is_none()).map_or(outlet, |flow| flow.clock);
        for (port, output) in step.outputs.iter().enumerate() {
            self.flows.insert(invocation::flow(&step.name, &output.name), Flow { outlet, port, clock });
        }
        let setup = Setup { step };
        let ports = step.outputs.iter().map(|output| Port::new(&setup, output)).collect::<Result<_, _>>();
        self.outlets.push(Outlet { ports: ports.map_err(Error::setup(&step.name))?, ..Outlet::default() });
        let mut new = Step::new(stage, &setup, operator, flows, task).map_err(Error::setup(&step.name))?;
        if let Some(first) = first {
            let twin = self.steps.len();
            self.steps[first].adopt(twin, &mut new);
        }
        self.steps.push(new);
        Ok(())
    }

    pub fn flow(&self, name: &str) -> Result<Flow, Error> {
        self.flows.get(name).copied().ok_or_else(|| Error::Invocation(format!("nothing emits `{name}`")))
    }

    /// Says whether a flow's events are built or only counted, and returns what held before.
    pub fn set_built(&mut self, flow: Flow, built: bool) -> bool {
        std::mem::replace(&mut self.outlets[flow.outlet].ports[flow.port].read, built)
    }

    /// Finds a flow, and sees to it that its events are built.
    pub fn subscribe(&mut self, name: &str, with_members: bool) -> Result<Flow, Error> {
        let flow = self.flow(name)?;
        self.set_built(flow, true);
        self.outlets[flow.clock].members_wanted |= with_members;
        Ok(flow)
    }

    /// An input, with the outlet that takes its events and the list that takes its dead letters.
    pub fn entry(&mut self, input: usize) -> Option<(&mut Input, &mut Outlet, &mut Vec<DeadLetter>)> {
        Some((self.inputs.get_mut(input)?, self.outlets.get_mut(input)?, &mut self.dead_letters))
    }

    /// Lets time move as far as the events so far allow, at the next [`Self::process`].
    pub fn announce(&mut self, now: Time) {
        for (input, outlet) in self.inputs.iter_mut().zip(&mut self.outlets) {
            input.clocks.announce(now, &mut outlet.progress);
        }
    }

    /// Takes what has entered through all steps. The results stay until [`Self::clear`].
    /// Returns whether it must be called again after that.
    pub fn process(&mut self, now: Time) -> bool {
        if !self.is_midway {
            for (input, outlet) in self.inputs.iter_mut().zip(&mut self.outlets) {
                input.watch.look(outlet, now);
            }
        }
        let mut more = false;
        for index in 0..self.steps.len() {
            more |= self.with_twins(index, |Self { inputs, steps, outlets, dead_letters, guard, waiter, .. }| {
                let (earlier, rest) = outlets.split_at_mut(inputs.len() + index);
                steps[index].run(earlier, &mut rest[0], dead_letters, guard, waiter, now)
            });
        }
        self.guard.leave();
        self.is_midway = more;
        more
    }

    /// Whether a step calls a server, and so may take long over a round.
    pub fn calls_out(&self) -> bool {
        self.steps.iter().any(Step::calls_out)
    }

    /// Has the sinks make safe what they were given. Nothing may be committed unless they all have.
    pub fn flush(&mut self, closing: bool) -> Result<Flushed, Error> {
        let holding = self.steps.iter_mut().map(|step| step.flush(closing, &mut self.waiter));
        let holding = holding.filter(|flushed| *flushed == Flushed::NotYet).count();
        self.waiter.check().map(|()| if holding == 0 { Flushed::All } else { Flushed::NotYet })
    }

    pub fn read(&self, flow: Flow) -> (&Batch, &[Progress]) {
        flow.read(&self.outlets)
    }

    pub fn clear(&mut self) {
        for outlet in &mut self.outlets {
            outlet.ports.iter_mut().for_each(|port| port.batch.clear());
            outlet.progress.clear();
            outlet.positions.iter_mut().for_each(Vec::clear);
        }
    }

    /// Each step with its ports, which count what was emitted.
    pub fn steps_with_ports(&mut self) -> impl Iterator<Item = (&mut Step, &mut [Port])> {
        let outlets = self.outlets.iter_mut().skip(self.inputs.len());
        self.steps.iter_mut().zip(outlets.map(|outlet| outlet.ports.as_mut_slice()))
    }

    /// Each is to read its topic's records before [`Self::restore`].
    pub fn logs(&mut self) -> impl Iterator<Item = &mut Log> {
        let of_steps = self.steps.iter_mut().filter_map(|step| step.log.as_mut());
        self.inputs.iter_mut().map(|input| &mut input.log).chain(of_steps)
    }

    pub fn restore(&mut self) -> Result<(), Error> {
        self.inputs.iter_mut().try_for_each(Input::restore)?;
        self.steps.iter_mut().try_for_each(Step::restore)
    }

    /// Gives what changed since the last checkpoint. All that entered must have been announced and processed.
    pub fn checkpoint(&mut self, take: &mut Taker<'_>) -> Result<(), Error> {
        self.inputs.iter_mut().try_for_each(|input| input.save(take))?;
        self.steps.iter_mut().try_for_each(|step| step.save(take))
    }
}
