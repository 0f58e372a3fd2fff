//! Turns a flow into the records of a topic.

use std::time::{Duration, Instant};

use penstock_model::{
    invocation::{Invocation, NATIVE_FORMAT, OutputStream},
    schema,
};
use penstock_sdk::{Batch, Slot, Value};

use super::{
    bulk::{self, Span},
    ends::unusable,
    refusals::Refused,
    shuffle::Shuffle,
    writer::{LARGEST_RECORD, Writer},
};
use crate::{
    DeadLetter, Error, Provenance, Reason,
    connect::Waiter,
    engine::{Engine, Flow},
    formats::{
        self,
        json::{self, ValueEncoder},
    },
};

/// Records are handed over in lots of this size, which stay in the processor's cache.
const SEND_AT: usize = 64 * 1024;
/// How long a partition that was added to a topic may get no keys.
const RECOUNT_AFTER: Duration = Duration::from_secs(60);

pub struct Outgoing {
    flow: Flow,
    step: String,
    topic: String,
    pub transactional: bool,
    form: Form,
    json: json::Encoder,
}

enum Form {
    Bare(Bare),
    Native(Shuffle),
}

/// One event to a record.
struct Bare {
    format: formats::Writer,
    key: Vec<(Slot, ValueEncoder)>,
    task: u32,
    /// How many the topic has, and when it was asked.
    partitions: (u32, Instant),
    refused: Option<Refused>,
    bytes: Vec<u8>,
    records: Vec<Span>,
}

impl Outgoing {
    pub fn new(
        stage: &Invocation,
        output: &OutputStream,
        task: u32,
        engine: &mut Engine,
        writer: &Writer,
    ) -> Result<Self, Error> {
        let topic = output.grounding.topic.clone();
        let key = output.key.iter().map(|name| {
            let found = Slot::find(&output.fields, name).zip(schema::find(&output.fields, name));
            let (slot, (_, field)) = found.ok_or_else(|| unusable(&topic, format!("its key `{name}` is no field")))?;
            Ok((slot, ValueEncoder::new(field)))
        });
        let key = key.collect::<Result<Vec<_>, Error>>()?;
        let form = match output.grounding.format.as_str() {
            NATIVE_FORMAT => {
                let key = key.into_iter().map(|(slot, _)| slot).collect();
                Form::Native(Shuffle::new(stage, output, task, key, writer)?)
            }
            _ => Form::Bare(Bare {
                format: formats::Writer::new(&output.grounding, &output.fields)
                    .map_err(|why| unusable(&topic, why.to_string()))?,
                key,
                task,
                partitions: (writer.partitions(&topic)?, Instant::now()),
                refused: writer.refused_by(&topic),
                bytes: Vec::new(),
                records: Vec::new(),
            }),
        };
        Ok(Self {
            flow: engine.subscribe(&output.from, matches!(form, Form::Native(_)))?,
            step: output.from.split('.').next().unwrap_or_default().to_owned(),
            topic,
            transactional: output.transactional,
            form,
            json: json::Encoder::new(&output.fields),
        })
    }

    /// Writes what the engine has just put out. Some may be kept until [`Self::flush`].
    pub fn write(&mut self, engine: &mut Engine, writer: &mut Writer) -> Result<(), Error> {
        if let Form::Bare(bare) = &mut self.form {
            bare.prepare(&self.step, &mut engine.waiter)?;
        }
        let (batch, progress) = engine.read(self.flow);
        let refused = match &mut self.form {
            Form::Bare(bare) => bare.write(&self.topic, batch, writer)?,
            Form::Native(shuffle) => {
                shuffle.write(batch, progress, writer)?.into_iter().map(|values| (values, None)).collect()
            }
        };
        let refused: Vec<_> = refused.into_iter().map(|(values, why)| self.refusal(values, why)).collect();
        engine.dead_letters.extend(refused);
        Ok(())
    }

    pub fn flush(&mut self, writer: &mut Writer) -> Result<(), Error> {
        match &mut self.form {
            Form::Bare(_) => Ok(()),
            Form::Native(shuffle) => shuffle.flush(writer),
        }
    }

    fn refusal(&self, values: &[Value], why: Option<String>) -> DeadLetter {
        let mut json = Vec::new();
        self.json.encode(values, &mut json);
        let too_large =
            || format!("at {} bytes it is too large for topic {}; project fields away", json.len(), self.topic);
        DeadLetter::of_record(Reason::Refused, &self.step, why.unwrap_or_else(too_large), &json, Provenance::default())
    }
}

/// An event that is not sent, and why, unless it is too large for any topic.
type Refusal<'a> = (&'a [Value], Option<String>);

impl Bare {
    /// Waits for the format's schema registry.
    fn prepare(&mut self, step: &str, waiter: &mut Waiter) -> Result<(), Error> {
        let mut has_waited = false;
        while let Err(outage) = self.format.prepare() {
            has_waited = waiter.wait(step, &outage).is_ok();
            waiter.check()?;
        }
        if has_waited {
            waiter.succeeded(step);
        }
        Ok(())
    }

    fn write<'a>(&mut self, topic: &str, batch: &'a Batch, writer: &mut Writer) -> Result<Vec<Refusal<'a>>, Error> {
        if !batch.is_empty() && self.partitions.1.elapsed() > RECOUNT_AFTER && !self.key.is_empty() {
            self.partitions = (writer.partitions(topic)?, Instant::now());
        }
        let (own, mut refused) = (self.task % self.partitions.0, Vec::new());
        for (_, values) in batch.iter() {
            let (start, bytes) = (self.bytes.len(), &mut self.bytes);
            match self.key.as_slice() {
                [] => {}
                [(slot, encoder)] => encoder.encode_bare(slot.of(values), bytes),
                parts => json::write_between(b"[]", parts.iter(), bytes, |(slot, encoder), key| {
                    encoder.encode(slot.of(values), key);
                }),
            }
            let middle = bytes.len();
            if let Err(why) = self.format.write(values, bytes) {
                bytes.truncate(start);
                refused.push((values, Some(why.to_string())));
                continue;
            }
            let key = (!self.key.is_empty()).then_some(start..middle);
            let ask = |known: &Refused| known.why(topic, key.clone().map(|key| &bytes[key]), &bytes[middle..]);
            let why = self.refused.as_ref().and_then(ask);
            if why.is_some() || bytes.len() - start > LARGEST_RECORD {
                bytes.truncate(start);
                refused.push((values, why));
                continue;
            }
            let partition = key.clone().map_or(own, |key| bulk::partition_for(&bytes[key], self.partitions.0));
            self.records.push(Span { partition, key, payload: middle..bytes.len() });
            if bytes.len() >= SEND_AT {
                self.send(topic, writer)?;
            }
        }
        self.send(topic, writer).map(|()| refused)
    }

    fn send(&mut self, topic: &str, writer: &mut Writer) -> Result<(), Error> {
        let sent = writer.send_all(topic, &self.bytes, &mut self.records);
        self.bytes.clear();
        self.records.clear();
        sent
    }
}
