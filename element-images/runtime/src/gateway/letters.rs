//! Lists a pipeline's dead letters, and resends their records.
//!
//! A record goes back to its stream's topic, marked for this pipeline alone. The same transaction puts a receipt on
//! a compacted topic, which is how it is never resent twice.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    io,
};

use base64::{Engine, prelude::BASE64_STANDARD};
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
    entry,
    protocol::{Letter, Outcome, Page, Resend, Start, State},
};
use crate::{Error, Reason};

const PAGE_BYTES: usize = 1 << 20;

/// The record that a letter is about. Several stages that read one stream each write a letter about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Place {
    topic: String,
    partition: i32,
    offset: i64,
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
            if let (Ok(Candidate { place, .. }), None, None) = (candidate, mended, held(letter)) {
                offsets.entry((place.topic.as_str(), place.partition)).or_default().insert(place.offset);
            }
        }
        let mut stored = BTreeMap::new();
        for (from, offsets) in offsets {
            stored.insert(from, broker.fetch(from, &offsets)?);
        }

        let (mut outcomes, mut chosen, mut parcels) = (Vec::new(), HashSet::new(), Vec::new());
        for ((letter, mended), candidate) in request.letters.iter().zip(&candidates) {
            let parcel = candidate.as_ref().map_err(Outcome::clone).and_then(|Candidate { input, place }| {
                let record = stored.get(&(place.topic.as_str(), place.partition)).and_then(|it| it.get(&place.offset));
                if chosen.contains(place) {
                    return Err(Outcome::AlreadyResent);
                }
                Ok((place, payload(input, letter, mended.as_deref(), record)?))
            });
            outcomes.push(parcel.as_ref().map_or_else(Outcome::clone, |_| Outcome::Resent));
            if let Ok((place, payload)) = parcel {
                let receipt = serde_json::to_vec(place).map_err(io::Error::from)?;
                parcels.push((place, addressee::key(&scope.addressee, place.offset), payload, receipt));
                chosen.insert(place.clone());
            }
        }
        if !request.dry_run && !parcels.is_empty() {
            let receipts = receipt_topic(&scope.dead_letter_topic);
            broker.write(parcels.iter().flat_map(|(place, key, payload, receipt)| {
                let (topic, key) = (place.topic.as_str(), Some(key.as_bytes()));
                let record = Outgoing { topic, partition: Some(place.partition), key, payload };
                let (key, payload) = (Some(receipt.as_slice()), scope.addressee.as_bytes());
                [record, Outgoing { topic: &receipts, partition: Some(0), key, payload }]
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
    Some(Place { topic: topic.clone(), partition: letter.source.partition?, offset: letter.source.offset? })
}

/// What to send for a letter. `stored` is what the stream's topic has at the letter's place.
fn payload(
    input: &InputStream,
    letter: &Letter,
    mended: Option<&str>,
    stored: Option<&Vec<u8>>,
) -> Result<Vec<u8>, Outcome> {
    if let Some(record) = mended.map(Vec::from).or_else(|| held(letter)) {
        return entry::check(input, &record).map(|_| record).map_err(Outcome::StillBad);
    }
    let gone = || impossible("its record is no longer on the stream's topic");
    let record = stored.ok_or_else(gone)?;
    let time = entry::check(input, record).map_err(Outcome::StillBad)?;
    // The stream may have got another topic since, or its topic was made anew.
    let is_another = time.zip(letter.event_time).is_some_and(|(found, wanted)| found != wanted);
    if is_another { Err(gone()) } else { Ok(record.clone()) }
}

/// A letter holds its record only if that could not enter, and is not long.
fn held(letter: &Letter) -> Option<Vec<u8>> {
    match &letter.original_base64 {
        _ if letter.truncated || letter.source.topic.is_none() => None,
        Some(bytes) => BASE64_STANDARD.decode(bytes).ok(),
        None => letter.original.as_str().map(Vec::from),
    }
}

fn impossible(why: &str) -> Outcome {
    Outcome::Impossible(why.to_owned())
}

#[cfg(test)]
mod tests {
    use penstock_model::invocation::TimeRules;
    use serde_json::json;

    use super::*;

    #[test]
    fn another_event_at_a_letters_offset_is_not_resent() {
        let fields = serde_json::from_value(json!([{"name": "at", "type": "timestamp", "encoding": "epochSeconds"}]));
        let time = TimeRules { field: Some("at".into()), ..TimeRules::default() };
        let input = InputStream { fields: fields.unwrap(), time, ..InputStream::default() };
        let letter = json!({"reason": "late", "step": "s", "message": "", "eventTime": "1970-01-01T00:00:07Z"});
        let letter = serde_json::from_value(letter).unwrap();
        let is_resent = |record: &str| payload(&input, &letter, None, Some(&record.into())).is_ok();
        assert_eq!([r#"{"at": 7}"#, r#"{"at": 8}"#].map(is_resent), [true, false]);
    }
}
