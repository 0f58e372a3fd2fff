//! A whole pipeline in one process, fed by its caller: the engine of `penstock run` and of elements' tests.

mod relay;
mod scripted;

use std::{
    collections::{BTreeMap, btree_map::Entry},
    io::{self, Write},
};

use penstock_model::invocation::{self, Invocation, Origin, StepInvocation, StepOutput};
use penstock_sdk::{Element, Event, Failure, Output, Setup, SetupError, Time};

pub use crate::formats::decoder::{Column, Drift};
use crate::{
    Catalog, DeadLetter, Error, Reason,
    connect::Message,
    engine::{Engine, Flow, Place},
    formats::{
        decoder::Raw,
        json::Encoder,
        message::{Condition, Opener},
    },
    kafka::{Access, Publisher},
    time,
    view::{Showing, Viewers},
};

const PASS: &str = "(pass)";

#[derive(Clone, Default)]
pub struct Options {
    /// What [`Local::drain`] writes: flows, or the names of sinks, for what they get.
    pub taps: Vec<String>,
    /// Sinks do their work. Otherwise they contact nothing.
    pub live: bool,
    /// The bootstrap servers to which live sinks publish.
    pub kafka: Option<String>,
    /// Members' results come as a pod emits them, member by member, and not sorted by time.
    pub unsorted: bool,
}

/// What a run has done so far.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// In the order of the invocation's inputs.
    pub inputs: Vec<InputSummary>,
    /// The events that were written for the taps.
    pub events_out: u64,
    /// How many there were for each step and reason, and the first of them.
    pub dead_letters: BTreeMap<(String, Reason), (u64, DeadLetter)>,
    /// How many events went to each step and port that nothing reads.
    pub unread: BTreeMap<(String, String), u64>,
}

#[derive(Clone, Debug, Default)]
pub struct InputSummary {
    pub records: u64,
    pub passed_over: u64,
    pub out_of_range: u64,
    pub drift: Drift,
}

pub struct Local {
    invocation: Invocation,
    catalog: Catalog,
    engine: Engine,
    sorted: bool,
    tapped: Vec<String>,
    taps: Vec<(Flow, Encoder)>,
    publisher: Option<Publisher>,
    relays: Vec<relay::Relay>,
    ended: Vec<bool>,
    /// Each input's `message.where`, which holds for plain events too.
    conditions: Vec<Option<Condition>>,
    /// For the inputs that are given messages.
    openers: BTreeMap<usize, Opener>,
    now: Time,
    is_clock_held: bool,
    /// What a compacted topic would hold, for [`Self::restart`].
    stored: BTreeMap<(String, String), Vec<u8>>,
    lines: Vec<u8>,
    summary: Summary,
    showing: Showing,
}

impl Local {
    /// The invocation graph must hold the whole pipeline as one stage with one task.
    pub fn new(invocation: &Invocation, catalog: &Catalog, options: Options) -> Result<Self, Error> {
        let (invocation, tapped) = with_stand_ins(invocation, &options);
        let catalog = catalog.clone().element::<Pass>(PASS, "");
        let publisher = match &options.kafka {
            _ if !options.live || invocation.outputs.is_empty() => None,
            Some(kafka) => Some(Publisher::new(&Access::load(kafka, &invocation.kafka_security)?)?),
            None => return Err(Error::Invocation("its sinks publish to Kafka, but no Kafka was named".to_owned())),
        };
        let conditions = invocation.inputs.iter().map(|input| Condition::new(input).map_err(Error::setup(&input.step)));
        let mut local = Self {
            conditions: conditions.collect::<Result<_, _>>()?,
            openers: BTreeMap::new(),
            engine: Engine::new(&invocation, &catalog, 0)?,
            ended: vec![false; invocation.inputs.len()],
            invocation,
            catalog,
            sorted: !options.unsorted,
            tapped,
            taps: Vec::new(),
            publisher,
            relays: Vec::new(),
            now: time::now(),
            is_clock_held: false,
            stored: BTreeMap::new(),
            lines: Vec::new(),
            summary: Summary::default(),
            showing: Showing::default(),
        };
        local.connect()?;
        Ok(local)
    }

    fn connect(&mut self) -> Result<(), Error> {
        let mut fields = BTreeMap::new();
        fields.extend(self.invocation.inputs.iter().map(|input| (input.name.clone(), &input.fields)));
        for step in &self.invocation.steps {
            fields.extend(step.outputs.iter().map(|port| (invocation::flow(&step.name, &port.name), &port.fields)));
        }
        let tap = |name: &String| {
            let encoder = Encoder::new(fields.get(name).map_or(&[], |fields| fields));
            Ok((self.engine.subscribe(name, false)?, encoder))
        };
        self.taps = self.tapped.iter().map(tap).collect::<Result<_, Error>>()?;
        if let Some(publisher) = &mut self.publisher {
            publisher.connect(&self.invocation, &mut self.engine)?;
        }
        self.relays.iter_mut().try_for_each(|relay| relay.connect(&mut self.engine))?;
        self.engine.steps.iter_mut().for_each(|step| step.sorted = self.sorted);
        for (input, ended) in self.engine.inputs.iter_mut().zip(&self.ended) {
            if !input.is_native() {
                input.clocks.spread(1, 0, 1);
            }
            input.watch.own(0..1);
            if *ended {
                input.clocks.end(0);
            }
        }
        Ok(())
    }

    pub fn columns(&self, input: usize) -> &[Column] {
        self.engine.inputs.get(input).map_or(&[], |input| input.decoder.columns())
    }

    pub fn push_json(&mut self, input: usize, json: &[u8], line: u64) {
        self.push(input, Ok(Raw::Json(json)), json, line);
    }

    /// Takes a cell, where the row has one, for each of the input's [columns](Self::columns).
    pub fn push_cells(&mut self, input: usize, cells: &[Option<&str>], original: &[u8], line: u64) {
        self.push(input, Ok(Raw::Cells(cells)), original, line);
    }

    pub fn push_undecodable(&mut self, input: usize, message: impl Into<String>, original: &[u8], line: u64) {
        self.push(input, Err((Reason::Undecodable, message.into())), original, line);
    }

    /// Takes a message as a device sent it, and returns about how many events it held.
    pub fn push_message(&mut self, index: usize, message: Message<'_>, line: u64) -> Result<usize, Error> {
        let Some((input, outlet, dead_letters)) = self.engine.entry(index) else { return Ok(0) };
        let opener = match self.openers.entry(index) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new
                .insert(Opener::new(&input.stream, input.decoder.columns()).map_err(Error::setup(&input.stream.step))?),
        };
        if !self.is_clock_held {
            self.now = time::now();
        }
        let at = Place { partition: 0, offset: line as i64, arrival: self.now };
        let taken = input.take_message(opener, message, at, self.now, outlet, dead_letters);
        taken.map_err(|outage| Error::Unavailable { step: input.stream.step.clone(), why: outage.to_string() })
    }

    fn push(&mut self, index: usize, mut raw: Result<Raw<'_>, (Reason, String)>, original: &[u8], line: u64) {
        let Some((input, outlet, dead_letters)) = self.engine.entry(index) else { return };
        if outlet.ports[0].batch.is_empty() && !self.is_clock_held {
            self.now = time::now();
        }
        let at = Place { partition: 0, offset: line as i64, arrival: self.now };
        input.counts.records += 1;
        if let (Some(condition), Ok(event)) = (&self.conditions[index], &raw) {
            match condition.admits(*event, self.now) {
                Ok(true) => {}
                Ok(false) => return input.counts.passed_over += 1,
                Err(why) => raw = Err((Reason::Undecodable, why)),
            }
        }
        if let Err(cause) = raw.and_then(|raw| input.take_bare(raw, at, None, self.now, outlet)) {
            dead_letters.push(input.dead_letter(cause, original, at));
        }
    }

    /// The input has no more events, so its time runs out.
    pub fn end(&mut self, input: usize) {
        if let Some((input, ended)) = self.engine.inputs.get_mut(input).zip(self.ended.get_mut(input)) {
            input.clocks.end(0);
            *ended = true;
        }
        self.end_native(input);
    }

    /// The input that holds time back. Reading that one next keeps the fewest events waiting.
    pub fn slowest_input(&self) -> Option<usize> {
        self.slowest_of_first(usize::MAX)
    }

    /// The same, among the first `count` inputs.
    pub fn slowest_of_first(&self, count: usize) -> Option<usize> {
        let open = self.engine.inputs.iter().take(count).enumerate().filter(|(index, _)| !self.ended[*index]);
        open.min_by_key(|(_, input)| input.reached(0).first().map(|(_, time)| *time)).map(|(index, _)| index)
    }

    /// Says that the inputs had nothing more at this time of the wall clock, which is how silence shows.
    pub fn listen(&mut self, now: Time) {
        self.engine.inputs.iter_mut().for_each(|input| input.caught_up(&[(0, now)].into()));
    }

    /// Processes what was pushed, and asks the sources for what has happened up to `now`.
    pub fn process(&mut self, now: Time) -> Result<(), Error> {
        self.process_while(now, |_| true).map(drop)
    }

    /// The same, but gives up, and returns false, if `may_go_on` says no after a round. Unless results are sorted, a
    /// round ends when a step has emitted some hundred events.
    pub fn process_while(&mut self, now: Time, mut may_go_on: impl FnMut(&mut Self) -> bool) -> Result<bool, Error> {
        self.engine.announce(now);
        let mut more = true;
        while more {
            more = self.engine.process(now);
            self.engine.waiter.check()?;
            self.pass_on()?;
            if !may_go_on(self) {
                return Ok(false);
            }
        }
        self.engine.flush(self.ended.iter().all(|ended| *ended))?;
        Ok(true)
    }

    /// The memory that all steps' state takes.
    pub fn state_bytes(&self) -> usize {
        self.engine.steps.iter().map(|step| step.usage().bytes).sum()
    }

    fn pass_on(&mut self) -> Result<(), Error> {
        for (flow, encoder) in &self.taps {
            for (_, values) in self.engine.read(*flow).0.iter() {
                encoder.encode(values, &mut self.lines);
                self.lines.push(b'\n');
                self.summary.events_out += 1;
            }
        }
        if let Some(publisher) = &mut self.publisher {
            publisher.publish(&mut self.engine)?;
        }
        self.relays.iter_mut().try_for_each(|relay| relay.write(&mut self.engine))?;
        self.count_unread();
        self.engine.clear();
        Ok(())
    }

    fn count_unread(&mut self) {
        let steps = self.engine.steps_with_ports().zip(&self.invocation.steps);
        for ((_, ports), step) in steps.filter(|(_, step)| step.element != PASS && !step.sink && step.same_as.is_none())
        {
            for (port, output) in ports.iter_mut().zip(&step.outputs).filter(|(port, _)| !port.read && port.emitted > 0)
            {
                let count = self.summary.unread.entry((step.name.clone(), output.name.clone())).or_default();
                *count += std::mem::take(&mut port.emitted);
            }
        }
    }

    /// Processes what was pushed, and writes the tapped events and the dead letters as JSON lines.
    /// Call it every thousand events or so, and after the last input's end.
    pub fn drain(&mut self, events: &mut impl Write, dead_letters: &mut impl Write) -> Result<(), Error> {
        self.process(if self.engine.inputs.is_empty() { Time::MIN } else { self.now })?;
        events.write_all(&self.lines)?;
        self.lines.clear();
        for mut letter in self.engine.dead_letters.drain(..) {
            let source = &mut letter.source;
            (source.line, source.topic, source.partition) = (source.offset.take(), None, None);
            serde_json::to_writer(&mut *dead_letters, &letter).map_err(io::Error::from)?;
            dead_letters.write_all(b"\n")?;
            self.summary.dead_letters.entry((letter.step.clone(), letter.reason)).or_insert((0, letter)).0 += 1;
        }
        Ok(())
    }

    /// Commits as a task would, and returns the bytes of state that it wrote.
    pub fn checkpoint(&mut self) -> Result<usize, Error> {
        self.process(if self.engine.inputs.is_empty() { Time::MIN } else { self.now })?;
        let mut written = 0;
        self.engine.checkpoint(&mut |topic, key, value| {
            written += value.map_or(0, <[u8]>::len);
            let key = (topic.to_owned(), key.to_owned());
            match value {
                Some(value) => self.stored.insert(key, value.to_vec()),
                None => self.stored.remove(&key),
            };
            Ok(())
        })?;
        Ok(written)
    }

    /// What the state's topics hold after compaction, by topic and key.
    pub fn stored(&mut self) -> &mut BTreeMap<(String, String), Vec<u8>> {
        &mut self.stored
    }

    /// Commits, forgets everything, and restores it from what was stored.
    pub fn restart(&mut self) -> Result<(), Error> {
        self.checkpoint()?;
        self.restore()
    }

    /// Forgets all that was not committed, as a crash would.
    pub fn restore(&mut self) -> Result<(), Error> {
        let before = std::mem::replace(&mut self.engine, Engine::new(&self.invocation, &self.catalog, 0)?);
        for log in self.engine.logs() {
            let topic = log.topic().to_owned();
            let mut records = self.stored.iter().filter(|((other, _), _)| *other == topic);
            records.try_for_each(|((_, key), value)| log.read(key, Some(value)))?;
        }
        self.engine.restore()?;
        self.showing = Showing::default();
        self.engine.dead_letters = before.dead_letters;
        self.engine.inputs.iter_mut().zip(before.inputs).for_each(|(input, before)| input.counts = before.counts);
        self.connect()
    }

    /// Tells those who look at a sink what has changed in it. Only live sinks remember anything.
    pub fn show(&mut self, viewers: &Viewers) {
        self.showing.prepare(viewers, &self.engine);
        self.showing.publish();
    }

    pub fn summary(&self) -> Summary {
        let inputs = self.engine.inputs.iter().map(|input| input.counts.clone()).map(|counts| InputSummary {
            records: counts.records,
            passed_over: counts.passed_over,
            out_of_range: counts.out_of_range,
            drift: counts.drift,
        });
        Summary { inputs: inputs.collect(), ..self.summary.clone() }
    }
}

/// Gives each sink a stand-in that passes on what the sink gets, and drops the sinks themselves unless they are live.
/// Returns the flow of each tap with it.
fn with_stand_ins(invocation: &Invocation, options: &Options) -> (Invocation, Vec<String>) {
    let stand_in = |sink: &StepInvocation, input: &invocation::StepInput| {
        let origins = input.fields.iter().map(|field| Origin::Field { input: 0, name: field.name.clone() }).collect();
        StepInvocation {
            name: sink.name.clone(),
            element: PASS.to_owned(),
            inputs: vec![input.clone()],
            outputs: vec![StepOutput { name: format!("({})", input.name), fields: input.fields.clone(), origins }],
            ..StepInvocation::default()
        }
    };
    let sinks = invocation.steps.iter().filter(|step| step.sink);
    let stand_ins: Vec<_> = sinks.flat_map(|sink| sink.inputs.iter().map(|input| stand_in(sink, input))).collect();
    let flows = options.taps.iter().flat_map(|tap| {
        let ports = stand_ins.iter().filter(|step| step.name == *tap).flat_map(|step| &step.outputs);
        let flows: Vec<_> = ports.map(|port| invocation::flow(tap, &port.name)).collect();
        if flows.is_empty() { vec![tap.clone()] } else { flows }
    });
    let flows = flows.collect();
    let mut invocation = invocation.clone();
    invocation.steps.retain(|step| options.live || !step.sink);
    invocation.steps.extend(stand_ins);
    // Nobody asks a local run for its health.
    invocation.inputs.iter_mut().for_each(|input| input.watch = None);
    invocation.outputs.retain(|output| output.grounding.format != invocation::NATIVE_FORMAT);
    (invocation, flows)
}

struct Pass;

impl Element for Pass {
    fn new(_: &Setup<'_>) -> Result<Self, SetupError> {
        Ok(Self)
    }

    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
        out.emit(0, event.values, &[])
    }
}
