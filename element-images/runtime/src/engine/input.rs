//! Where records enter a task: they are decoded, stamped with their time, and counted as read.

use std::collections::BTreeMap;

use penstock_model::{
    gateway,
    invocation::{InputStream, Invocation, NATIVE_FORMAT},
    schema::Field,
};
use penstock_sdk::{Picked, SetupError, Slot, Stamp, Time, Value, pick, time_of, timestamp_of};

use super::{Outlet, position::Position, roster, watch::Watch};
use crate::{
    DeadLetter, Error, Provenance, Reason,
    connect::{Message, Unavailable},
    formats::{
        decoder::{Decoder, Drift, Raw, Reading},
        json,
        message::{Found, Opener, Part},
        native::{self, Entry, Header},
        promise,
    },
    state::{Log, Table, Taker},
    time::{Clocks, Mark},
};

/// Members' keys travel with the progress of time, hundreds to a record.
const LONGEST_MEMBER: usize = 2000;
/// Of a record's key, a dead letter shows no more.
const LONGEST_KEY: usize = 512;

/// Where a record is, and when it got there.
#[derive(Clone, Copy)]
pub struct Place {
    pub partition: u32,
    pub offset: i64,
    pub arrival: Time,
}

#[derive(Clone, Default)]
pub struct Counts {
    pub records: u64,
    /// Messages and events that are of another kind than the stream's.
    pub passed_over: u64,
    pub out_of_range: u64,
    pub last_out_of_range: Option<String>,
    pub drift: Drift,
    /// How many of the undeclared names the log has mentioned.
    pub drift_logged: usize,
}

/// The marks of the origins that one partition carries in Penstock's own format, each with its sender.
#[derive(Default)]
struct Senders {
    peers: u32,
    marks: BTreeMap<u32, (u32, Mark)>,
}

pub struct Input {
    pub stream: InputStream,
    pub decoder: Decoder,
    /// Present if `decoder` also reads an unused key, for the roster. It decides about what that one cannot read.
    keyless: Option<Decoder>,
    /// Reads the unused fields too.
    whole: Decoder,
    pub clocks: Clocks,
    pub log: Log,
    pub counts: Counts,
    pub watch: Watch,
    /// Tells the dead letters that were resent for this run from those for others.
    pub addressee: String,
    positions: Table<u32, Position>,
    time: Option<Slot>,
    member: Vec<Slot>,
    values: Vec<Value>,
    /// The run whose records count, on a topic between two stages.
    run: Option<u64>,
    task: (u32, u32),
    layout: String,
    senders: BTreeMap<u32, Senders>,
}

impl Input {
    pub fn new(stage: &Invocation, stream: &InputStream, task: u32) -> Result<Self, SetupError> {
        let slot =
            |name: &String| Slot::find(&stream.fields, name).ok_or_else(|| SetupError::UnknownField(name.clone()));
        let decoder = |fields: &[Field], unused: &[String]| Decoder::new(fields, unused, stream.time.field.as_deref());
        let used = decoder(&stream.fields, &stream.unused)?;
        let (first, keyless) = match roster::with_key(stream) {
            Some((fields, unused)) => (decoder(&fields, &unused)?, Some(used)),
            None => (used, None),
        };
        Ok(Self {
            decoder: first,
            keyless,
            whole: decoder(&stream.fields, &[])?,
            clocks: Clocks::new(&stream.time),
            // Offsets and clocks mean nothing on another topic.
            log: Log::new(&stream.position_topic, stage.run, &stream.grounding.topic),
            counts: Counts::default(),
            watch: Watch::new(stage, stream)?,
            addressee: gateway::addressee(&stage.namespace, &stage.pipeline, stage.run_started),
            positions: Table::default(),
            time: stream.time.field.as_ref().map(slot).transpose()?,
            member: stream.time.member.iter().map(slot).collect::<Result<_, _>>()?,
            values: Vec::new(),
            run: stream.stream.is_none().then_some(stage.run),
            task: (task, stage.tasks),
            layout: native::layout(&stream.fields),
            senders: BTreeMap::new(),
            stream: stream.clone(),
        })
    }

    pub fn is_native(&self) -> bool {
        self.stream.grounding.format == NATIVE_FORMAT
    }

    /// Says how many partitions the topic has, and returns those that this task reads.
    pub fn spread(&mut self, partitions: u32) -> impl Iterator<Item = u32> + use<> {
        let (task, tasks) = self.task;
        if !self.is_native() {
            self.clocks.spread(partitions, task, tasks);
        }
        let owned = (task..partitions).step_by(tasks.max(1) as usize);
        self.watch.own(owned.clone());
        owned
    }

    /// Says for some partitions that all which they held at a time, by the wall clock, has been read.
    pub fn caught_up(&mut self, times: &BTreeMap<u32, Time>) {
        self.clocks.caught_up(times);
        self.watch.caught_up(times);
    }

    pub fn position(&self, partition: u32) -> Option<&Position> {
        self.positions.get(self.positions.find(&partition)?).map(|(_, position)| position)
    }

    /// The position, which will be saved with the next commit.
    pub fn position_mut(&mut self, partition: u32) -> Option<&mut Position> {
        let id = self.positions.find_or_insert(&partition, Position::default);
        self.positions.change(id).map(|(_, position)| position)
    }

    /// How far each sender to a partition has come, if it holds time back. One that is not known yet has no number.
    pub fn reached(&self, partition: u32) -> Vec<(Option<u32>, Time)> {
        let at_limit = |position: &Position| position.limit.as_ref().is_some_and(|limit| position.next >= limit.next);
        if self.watch.has_ended() || self.position(partition).is_some_and(at_limit) {
            return Vec::new();
        }
        let active = |sender: u32, mark: Mark| Some((Some(sender), mark.active()?));
        if let Some(mark) = self.clocks.mark(partition) {
            return active(0, mark).into_iter().collect();
        }
        let senders = self.senders.get(&partition);
        let unknown = senders.is_none_or(|senders| senders.marks.len() < senders.peers as usize);
        let known = senders.into_iter().flat_map(|senders| senders.marks.values());
        known.filter_map(|(sender, mark)| active(*sender, *mark)).chain(unknown.then_some((None, Time::MIN))).collect()
    }

    /// Takes the events of one record, and returns how many it had, or 1 for none. If it fails, it has taken nothing.
    #[inline]
    pub fn take_message(
        &mut self,
        opener: &mut Opener,
        message: Message<'_>,
        at: Place,
        now: Time,
        out: &mut Outlet,
        dead_letters: &mut Vec<DeadLetter>,
    ) -> Result<usize, Unavailable> {
        let mut taken = 0;
        let passed_over = opener.open(message, at.arrival.min(now), |Found { event, original, part }| {
            taken += 1;
            let event = event.map_err(|why| (Reason::Undecodable, why));
            if let Err(cause) = event.and_then(|raw| self.take_bare(raw, at, part, now, out)) {
                dead_letters.push(self.letter_about(cause, original, at, part, message.key));
            }
        })?;
        self.counts.records += 1;
        self.counts.passed_over += passed_over;
        Ok(taken + passed_over as usize)
    }

    #[cold]
    fn letter_about(
        &self,
        cause: (Reason, String),
        original: &[u8],
        at: Place,
        part: Option<Part>,
        key: Option<&[u8]>,
    ) -> DeadLetter {
        let mut letter = self.dead_letter(cause, original, at);
        // Of a message that has landed, the key is the topic, and so tells which device it is from.
        let is_telling = self.stream.message.is_some() || self.stream.grounding.topic.starts_with("penstock.");
        let key = key.filter(|key| is_telling && !key.is_empty());
        letter.source.key = key.map(|key| String::from_utf8_lossy(&key[..key.len().min(LONGEST_KEY)]).into_owned());
        (letter.source.event, letter.source.events) = part.map(|part| (part.index, part.of)).unzip();
        letter
    }

    /// Takes one bare event, or says why not.
    pub fn take_bare(
        &mut self,
        raw: Raw<'_>,
        at: Place,
        part: Option<Part>,
        now: Time,
        out: &mut Outlet,
    ) -> Result<(), (Reason, String)> {
        self.watch.arrival = Some(at.arrival);
        let newest = self.clocks.newest(at.partition);
        // Time by arrival only moves forward, whatever the clocks of the producers say.
        let arrival = at.arrival.min(now).max(newest.unwrap_or(Time::MIN));
        let mut reading = Reading {
            newest: newest.map(timestamp_of),
            drift: &mut self.counts.drift,
            out_of_range: None,
            time: self.time.is_none().then(|| timestamp_of(arrival)),
        };
        if let Err(why) = self.decoder.decode(raw, &mut reading, &mut self.values) {
            let again = self.keyless.as_ref().map_or(Err(why), |it| it.decode(raw, &mut reading, &mut self.values));
            again.map_err(|why| (Reason::Undecodable, why))?;
        }
        let Reading { newest, time: stated, out_of_range, .. } = reading;
        if let Some(why) = out_of_range {
            self.counts.out_of_range += 1;
            why.clone_into(self.counts.last_out_of_range.get_or_insert_default());
            if self.stream.reject_out_of_range {
                return Err((Reason::OutOfRange, why));
            }
        }
        let timeless = || (Reason::Undecodable, "it has no value in the field that holds its time".to_owned());
        let time = match &self.time {
            Some(slot) => time_of(slot.of(&self.values).as_timestamp().ok_or_else(timeless)?),
            None => arrival,
        };
        let mut room = Picked::new();
        let member = pick(&self.member, &self.values, &mut room);
        if member.iter().map(length).sum::<usize>() > LONGEST_MEMBER {
            return Err((
                Reason::Refused,
                format!("the fields of its stream's `key` are longer than {LONGEST_MEMBER} bytes"),
            ));
        }
        let marks = self.clocks.observe(at.partition, member, time, now);
        if marks != 0 && !self.stream.unused.is_empty() {
            // It may well become a dead letter, which should hold the whole event.
            let (mut whole, drift) = (Vec::new(), &mut Drift::default());
            if self
                .whole
                .decode(raw, &mut Reading { newest, drift, out_of_range: None, time: stated }, &mut whole)
                .is_ok()
            {
                self.values = whole;
            }
        }
        let offset = part.map_or(at.offset, |part| part.at(at.offset));
        let stamp = Stamp { time, rank: offset.unsigned_abs(), marks, partition: at.partition, offset };
        let stamp = out.number(stamp, at, part.map(|part| part.index));
        out.ports[0].batch.push_with(stamp, |row| row.append(&mut self.values));
        Ok(())
    }

    /// Takes a record in Penstock's own format, unless it was taken before or its sender is paused.
    pub fn take_native(&mut self, record: &[u8], at: Place, out: &mut Outlet, dead_letters: &mut Vec<DeadLetter>) {
        let mut rest = record;
        let header = Header::take(&mut rest);
        let sender = header.as_ref().map_or(0, |header| header.sender);
        if !self.position_mut(at.partition).is_some_and(|position| position.admit(at.offset, sender)) {
            return;
        }
        self.counts.records += 1;
        self.watch.arrival = Some(at.arrival);
        if let Err(why) = header.and_then(|header| self.take_entries(&header, rest, at, out, dead_letters)) {
            dead_letters.push(self.dead_letter((Reason::Undecodable, why), record, at));
        }
    }

    fn take_entries(
        &mut self,
        header: &Header<'_>,
        mut rest: &[u8],
        at: Place,
        out: &mut Outlet,
        dead_letters: &mut Vec<DeadLetter>,
    ) -> Result<(), String> {
        if self.run.is_some_and(|run| run != header.run) {
            return Ok(());
        }
        let written = (header.layout != self.layout).then(|| serde_json::from_str::<Vec<Field>>(header.layout));
        let written = written.transpose().map_err(|why| format!("its fields cannot be read: {why}"))?;
        while !rest.is_empty() {
            match Entry::take(&mut rest, &mut self.values)? {
                Entry::Event(stamp) => {
                    let stamp = out.number(stamp, at, None);
                    match self.admit(written.as_deref()) {
                        Ok(()) => out.ports[0].batch.push_with(stamp, |row| row.append(&mut self.values)),
                        Err(why) => {
                            let mut json = Vec::new();
                            let fields = written.as_ref().unwrap_or(&self.stream.fields);
                            json::Encoder::new(fields).encode(&self.values, &mut json);
                            dead_letters.push(self.dead_letter((Reason::Undecodable, why), &json, at));
                        }
                    }
                }
                Entry::Progress(mut progress) => {
                    let senders = self.senders.entry(at.partition).or_default();
                    senders.peers = progress.peers;
                    senders.marks.insert(progress.origin, (header.sender, progress.mark));
                    if self.task.1 == 1 {
                        progress.peers = progress.total;
                    }
                    out.progress.push(progress);
                }
            }
        }
        Ok(())
    }

    /// Brings the values that were just read into the form of the input's fields, or leaves them and says why not.
    #[inline]
    fn admit(&mut self, written: Option<&[Field]>) -> Result<(), String> {
        let fields = &self.stream.fields;
        let mut adapted = written.map(|written| native::adapt(&self.values, written, fields)).transpose()?;
        if self.stream.verify {
            let mut stray = None;
            promise::check(adapted.as_mut().unwrap_or(&mut self.values), fields, &mut stray)?;
            if stray.is_some() {
                self.counts.out_of_range += 1;
                self.counts.last_out_of_range = stray;
            }
        }
        if let Some(adapted) = adapted {
            self.values = adapted;
        }
        Ok(())
    }

    pub fn dead_letter(&self, (reason, message): (Reason, String), record: &[u8], at: Place) -> DeadLetter {
        let source = Provenance {
            streams: self.stream.stream.iter().cloned().collect(),
            topic: Some(self.stream.grounding.topic.clone()),
            partition: Some(at.partition),
            offset: Some(at.offset),
            ..Provenance::default()
        };
        DeadLetter::of_record(reason, &self.stream.step, message, record, source)
    }

    pub fn restore(&mut self) -> Result<(), Error> {
        self.log.annex().restore(&mut self.watch.tables())?;
        let [clocks, members] = self.clocks.tables();
        self.log.restore(&mut [&mut self.positions, clocks, members])
    }

    pub fn save(&mut self, take: &mut Taker<'_>) -> Result<(), Error> {
        self.log.annex().save(&mut self.watch.tables(), take)?;
        let [clocks, members] = self.clocks.tables();
        self.log.save(&mut [&mut self.positions, clocks, members], take)
    }
}

fn length(value: &Value) -> usize {
    match value {
        Value::Text(text) => text.len(),
        Value::Object(values) | Value::List(values) => values.iter().map(|value| 1 + length(value)).sum(),
        _ => size_of::<Time>(),
    }
}
