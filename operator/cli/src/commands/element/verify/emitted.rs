//! Reads what an element writes to one output, and notes the first thing of each kind that is wrong with it.

use std::collections::BTreeMap;

use anyhow::Result;
use penstock_model::{
    invocation::{Invocation, NATIVE_FORMAT, OutputStream},
    schema::{Field, FieldType},
};
use penstock_runtime::formats::{
    Reader,
    decoder::{Decoder, Drift, Raw, Reading},
    json::Encoder,
    native::{self, Entry, Header, Mark},
};
use penstock_sdk::{Slot, Stamp, Time, Value, timestamp_of};

use crate::words::{listed, shortened};

/// An element that emits without end must not fill the memory.
const MOST_EVENTS: usize = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    Fields,
    Order,
    Partition,
}

pub struct Emitted {
    pub output: OutputStream,
    /// A bare event has no time of its own.
    pub events: Vec<(Option<Time>, Vec<Value>)>,
    pub flaws: BTreeMap<Flaw, String>,
    run: u64,
    /// For bare events.
    reader: Option<Reader>,
    decoder: Decoder,
    /// For each partition: how many origins it expects, and the mark of each.
    marks: Vec<(u32, BTreeMap<u32, Mark>)>,
}

impl Emitted {
    pub fn new(stage: &Invocation, output: &OutputStream) -> Result<Self> {
        let is_bare = output.grounding.format != NATIVE_FORMAT;
        Ok(Self {
            output: output.clone(),
            events: Vec::new(),
            flaws: BTreeMap::new(),
            run: stage.run,
            reader: is_bare.then(|| Reader::new(&output.grounding, &output.fields)).transpose()?,
            decoder: Decoder::new(&output.fields, &[], None)?,
            marks: vec![Default::default(); stage.tasks as usize],
        })
    }

    pub fn port(&self) -> &str {
        self.output.from.split_once('.').unwrap_or_default().1
    }

    pub fn json(&self, values: &[Value]) -> String {
        let mut json = Vec::new();
        Encoder::new(&self.output.fields).encode(values, &mut json);
        String::from_utf8_lossy(&json).chars().take(400).collect()
    }

    /// How far its slowest partition has come. Bare events hold no time back.
    pub fn reached(&self) -> Time {
        let partitions = (0..self.marks.len()).filter(|_| self.reader.is_none());
        partitions.map(|partition| self.reached_in(partition)).min().unwrap_or(Time::MAX)
    }

    fn reached_in(&self, partition: usize) -> Time {
        let heard = self.marks.get(partition).filter(|(peers, marks)| marks.len() >= *peers as usize);
        heard.and_then(|(_, marks)| marks.values().filter_map(|mark| mark.active()).min()).unwrap_or(Time::MIN)
    }

    pub fn take(&mut self, partition: u32, record: &[u8]) {
        let taken = match self.reader {
            _ if self.events.len() >= MOST_EVENTS => Err(format!("it is one of more than {MOST_EVENTS} events")),
            Some(_) => self.take_bare(record),
            None => self.take_native(partition, record),
        };
        taken.unwrap_or_else(|why| self.note(Flaw::Fields, format!("a record is not as promised: {why}")));
    }

    fn note(&mut self, flaw: Flaw, message: String) {
        let message = format!("on `{}`, {message}", self.port());
        self.flaws.entry(flaw).or_insert(message);
    }

    fn take_bare(&mut self, record: &[u8]) -> Result<(), String> {
        let mut json = Vec::new();
        self.reader.iter_mut().try_for_each(|it| it.to_json(record, &mut json)).map_err(|why| why.to_string())?;
        let values = self.decode(&json)?;
        self.events.push((None, values));
        Ok(())
    }

    /// As strictly as it can be read.
    fn decode(&self, json: &[u8]) -> Result<Vec<Value>, String> {
        let (mut drift, mut values) = (Drift::default(), Vec::new());
        let mut reading = Reading { newest: None, drift: &mut drift, out_of_range: None, time: None };
        let fault = self.decoder.decode(Raw::Json(json), &mut reading, &mut values).err().or(reading.out_of_range);
        let undeclared = (drift.count > 0).then(|| format!("the description does not have {}", listed(&drift.names)));
        let shown = String::from_utf8_lossy(json).chars().take(400).collect::<String>();
        fault.or(undeclared).map_or(Ok(values), |why| Err(format!("{why}, in {shown}")))
    }

    fn take_native(&mut self, partition: u32, mut record: &[u8]) -> Result<(), String> {
        let header = Header::take(&mut record)?;
        let layout = serde_json::from_str::<Vec<Field>>(header.layout).map(|fields| native::layout(&fields));
        if header.run != self.run {
            return Err(format!("its header has the run {}, not {}", header.run, self.run));
        } else if layout.ok() != Some(native::layout(&self.output.fields)) {
            return Err(format!("its header names other fields than the output's: {}", shortened(header.layout)));
        }
        while !record.is_empty() {
            let mut values = Vec::new();
            match Entry::take(&mut record, &mut values)? {
                Entry::Event(stamp) => self.take_event(partition, stamp, values)?,
                Entry::Progress(progress) => {
                    let Some((peers, marks)) = self.marks.get_mut(partition as usize) else { continue };
                    *peers = progress.peers;
                    marks.insert(progress.origin, progress.mark);
                }
            }
        }
        Ok(())
    }

    fn take_event(&mut self, partition: u32, stamp: Stamp, values: Vec<Value>) -> Result<(), String> {
        let passed = self.reached_in(partition as usize);
        if stamp.time < passed && stamp.marks & (Stamp::LATE_FOR_PARTITION | Stamp::FUTURE) == 0 {
            let (time, passed) = (timestamp_of(stamp.time), timestamp_of(passed));
            self.note(Flaw::Order, format!("an event of {time} follows progress to {passed}, and is not marked late"));
        }
        let slots = self.output.key.iter().filter_map(|name| Slot::find(&self.output.fields, name));
        let key: Vec<_> = slots.map(|slot| slot.of(&values).clone()).collect();
        let proper = native::partition_of(&key, self.output.partitions);
        if !key.is_empty() && partition != proper {
            let event = self.json(&values);
            self.note(Flaw::Partition, format!("{event} is in partition {partition}, but its key picks {proper}"));
        }
        let mut json = Vec::new();
        Encoder::new(&self.output.fields).encode(&values, &mut json);
        let fit = all_fit(&self.output.fields, &values).and_then(|()| self.decode(&json));
        self.events.push((Some(stamp.time), values));
        fit.map(drop)
    }
}

fn all_fit(fields: &[Field], values: &[Value]) -> Result<(), String> {
    if fields.len() != values.len() {
        return Err(format!("an event or object has {} values for {} fields", values.len(), fields.len()));
    }
    fields.iter().zip(values).try_for_each(|(field, value)| fits(&field.name, field, value))
}

/// A native value carries its type, and no reader converts it.
fn fits(name: &str, field: &Field, value: &Value) -> Result<(), String> {
    match (field.r#type, value) {
        (_, Value::Null)
        | (FieldType::Boolean, Value::Boolean(_))
        | (FieldType::Integer, Value::Integer(_))
        | (FieldType::String, Value::Text(_))
        | (FieldType::Timestamp, Value::Timestamp(_)) => Ok(()),
        (FieldType::Float, Value::Float(number)) if number.is_finite() => Ok(()),
        (FieldType::Object, Value::Object(values)) => all_fit(&field.fields, values),
        (FieldType::List, Value::List(values)) => {
            field.items.iter().try_for_each(|items| values.iter().try_for_each(|value| fits(name, items, value)))
        }
        (promised, _) => {
            Err(format!("`{name}` must be of type {promised}, and is {}", shortened(&format!("{value:?}"))))
        }
    }
}
