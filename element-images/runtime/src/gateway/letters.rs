//! Lists a pipeline's dead letters, and resends their records.
//!
//! A record goes back to its stream's topic, marked for this pipeline alone. The same transaction puts a receipt on
//! a compacted topic, which is how it is never resent twice.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    io,
};

use jiff::Timestamp;
use penstock_model::{
    gateway::{PipelineScope, receipt_topic},
    invocation::InputStream,
};
use rdkafka::Message;
use serde::{Deserialize, Serialize};

use super::{
    addressee,
    broker::{Broker, Outgoing},
    entry::{Entry, Judged},
    parcel::{self, impossible},
    protocol::{Letter, Outcome, Page, Resend, Start, State},
};
use crate::{DeadLetter, Error, Provenance, Reason, formats::message::Part, kafka::LARGEST_RECORD};

const PAGE_BYTES: usize = 1 << 20;

/// The record that a letter is about. Several stages that read one stream each write a letter about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Place {
    topic: String,
    partition: i32,
    offset: i64,
    /// Which of the record's events.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    event: Option<u32>,
}

/// The receipts of the present run, as far as their topic has been read. Each has a [`Place`] as its key, and the
/// addressee as its value.
#[derive(Default)]
pub struct Letters {
    resent: HashSet<Place>,
    read_to: i64,
}

/// A letter that nothing speaks against, so far.
struct Candidate<'a> {
    input: &'a InputStream,
    place: Place,
}

struct Record {
    topic: String,
    partition: i32,
    key: Option<Vec<u8>>,
    payload: Vec<u8>,
}

impl Candidate<'_> {
    /// Adds its good events, a new letter for each that is still bad, and its receipt.
    fn write(&self, scope: &PipelineScope, events: Vec<Judged>, records: &mut Vec<Record>) -> serde_json::Result<()> {
        let (Self { input, place }, letters) = (self, &scope.dead_letter_topic);
        for Judged { part, record, verdict } in events {
            let (event, events) = part.map(|part| (part.index, part.of)).unzip();
            let Err(why) = verdict else {
                let key = Some(addressee::key(&scope.addressee, place.offset, event).into_bytes());
                records.push(Record { topic: place.topic.clone(), partition: place.partition, key, payload: record });
                continue;
            };
            let (streams, topic) = (input.stream.iter().cloned().collect(), Some(place.topic.clone()));
            let (partition, offset) = (place.partition.try_into().ok(), Some(place.offset));
            let source = Provenance { streams, topic, partition, offset, event, events, ..Provenance::default() };
            let mut letter = DeadLetter::of_record(Reason::Undecodable, &input.step, why, &record, source);
            let payload = letter.json_within(LARGEST_RECORD)?;
            records.push(Record { topic: letters.clone(), partition: 0, key: None, payload });
        }
        let (key, payload) = (Some(serde_json::to_vec(place)?), scope.addressee.clone().into_bytes());
        records.push(Record { topic: receipt_topic(letters), partition: 0, key, payload });
        Ok(())
    }
}

impl Letters {
    fn read_receipts(&mut self, scope: &PipelineScope, broker: &mut Broker<'_>) -> Result<(), Error> {
        let scanned = broker.scan((&receipt_topic(&scope.dead_letter_topic), 0), self.read_to, |record| {
            let key = record.key().filter(|_| record.payload() == Some(scope.addressee.as_bytes()));
            self.resent.extend(key.and_then(|json| serde_json::from_slice::<Place>(json).ok()));
            true
        })?;
        self.read_to = scanned.next;
        Ok(())
    }

    pub fn list(&mut self, scope: &PipelineScope, broker: &mut Broker<'_>, start: &Start) -> Result<Page, Error> {
        self.read_receipts(scope, broker)?;
        let from = match *start {
            Start::Id(id) => id,
            Start::Time(time) => broker.first_since(&scope.dead_letter_topic, time)?,
        };
        let (mut letters, mut bytes) = (Vec::new(), 0);
        let scanned = broker.scan((&scope.dead_letter_topic, 0), from, |record| {
            if let Ok(mut letter) = serde_json::from_slice::<Letter>(record.payload().unwrap_or_default()) {
                let millis = record.timestamp().to_millis().unwrap_or_default();
                (letter.id, letter.time) = (record.offset(), Timestamp::from_millisecond(millis).unwrap_or_default());
                letter.state = self.state(scope, &letter);
                letters.push(letter);
            }
            bytes += record.payload_len();
            bytes < PAGE_BYTES
        })?;
        Ok(Page { letters, next: (!scanned.is_done).then_some(scanned.next), end: scanned.end })
    }

    fn state(&self, scope: &PipelineScope, letter: &Letter) -> State {
        if letter.time < scope.run_started {
            State::EarlierRun
        } else if place(scope, letter).is_some_and(|place| self.resent.contains(&place)) {
            State::Resent
        } else {
            State::Open
        }
    }

    pub fn resend(
        &mut self,
        scope: &PipelineScope,
        broker: &mut Broker<'_>,
        request: &Resend,
    ) -> Result<Vec<Outcome>, Error> {
        // Only then are the receipts of an earlier gateway final.
        broker.producer()?;
        self.read_receipts(scope, broker)?;
        let candidates: Vec<_> =
            request.letters.iter().map(|(letter, _)| self.judge(scope, letter, request.allow_repeats)).collect();
        let mut offsets: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for ((letter, mended), candidate) in request.letters.iter().zip(&candidates) {
            if let Ok(Candidate { input, place }) = candidate
                && parcel::needs_record(input, letter, mended.as_deref())
            {
                offsets.entry((place.topic.as_str(), place.partition)).or_default().insert(place.offset);
            }
        }
        let mut stored = BTreeMap::new();
        for (from, offsets) in offsets {
            stored.insert(from, broker.fetch(from, &offsets)?);
        }

        let entries = scope.inputs.iter().flatten().map(|input| (&input.step, Entry::new(input).map_err(impossible)));
        let mut entries: BTreeMap<_, _> = entries.collect();
        let (mut outcomes, mut chosen, mut records) = (Vec::new(), HashSet::new(), Vec::new());
        for ((letter, mended), candidate) in request.letters.iter().zip(&candidates) {
            let parcel =
                candidate.as_ref().map_err(Outcome::clone).and_then(|candidate @ Candidate { input, place }| {
                    let record =
                        stored.get(&(place.topic.as_str(), place.partition)).and_then(|it| it.get(&place.offset));
                    let entry = entries.get_mut(&input.step).filter(|_| !chosen.contains(place));
                    let entry = entry.ok_or(Outcome::AlreadyResent)?.as_mut().map_err(|why| why.clone())?;
                    Ok((candidate, parcel::pack(entry, letter, mended.as_deref(), record)?))
                });
            outcomes.push(parcel.as_ref().map_or_else(Outcome::clone, |_| Outcome::Resent));
            if let Ok((candidate, events)) = parcel {
                candidate.write(scope, events, &mut records).map_err(io::Error::from)?;
                chosen.insert(candidate.place.clone());
            }
        }
        if !request.dry_run && !records.is_empty() {
            broker.write(records.iter().map(|Record { topic, partition, key, payload }| Outgoing {
                topic,
                partition: *partition,
                key: key.as_deref(),
                payload,
            }))?;
            self.resent.extend(chosen);
        }
        Ok(outcomes)
    }

    fn judge<'a>(&self, scope: &'a PipelineScope, letter: &Letter, may_repeat: bool) -> Result<Candidate<'a>, Outcome> {
        match self.state(scope, letter) {
            State::EarlierRun => return Err(impossible("it is of an earlier run")),
            State::Resent => return Err(Outcome::AlreadyResent),
            State::Open => {}
        }
        if scope.is_completed {
            return Err(impossible("the run is completed, and reads no more; start a new `run`"));
        }
        let inputs = scope.inputs.as_ref().ok_or_else(|| impossible("the pipeline has errors; mend those first"))?;
        let has_entered = letter.source.topic.is_none();
        if !has_entered && letter.reason == Reason::Failed.as_str() {
            return Err(impossible("it tells of records that are lost"));
        }
        let place = place(scope, letter);
        let mut readers = inputs.iter().filter(|it| place.as_ref().is_some_and(|at| at.topic == it.grounding.topic));
        let (first, second) = (readers.next(), readers.next());
        let (input, place) = first.zip(place).ok_or_else(|| {
            impossible("it does not lead back to one record of a stream of this namespace, other than an export")
        })?;
        if (has_entered || second.is_some()) && !may_repeat {
            return Err(Outcome::WouldRepeat);
        }
        Ok(Candidate { input, place })
    }
}

fn place(scope: &PipelineScope, letter: &Letter) -> Option<Place> {
    let topic = match (&letter.source.topic, letter.source.streams.as_slice()) {
        (Some(topic), _) => topic,
        (None, [stream]) => {
            &scope.inputs.as_ref()?.iter().find(|it| it.stream.as_ref() == Some(stream))?.grounding.topic
        }
        (None, _) => return None,
    };
    let (offset, event) = (Part::split(letter.source.offset?).0, parcel::event_of(letter));
    Some(Place { topic: topic.clone(), partition: letter.source.partition?, offset, event })
}
