//! What is written when a dead letter is resent.
//!
//! A resent record has a key of its own, and no headers. So where a stream's messages are unpacked, it is the gateway
//! that unpacks the original, by today's description, and each event goes out by itself with all its fields.

use base64::{Engine, prelude::BASE64_STANDARD};
use penstock_model::invocation::InputStream;

use super::{
    Recorder,
    addressee::SENT,
    broker::Stored,
    entry::{Entry, Judged},
    protocol::{Letter, Outcome},
};
use crate::{
    connect::{Message, Setback},
    formats::{decoder::Raw, message::Part},
    time,
};

/// Whether the letter is not enough, and [`pack`] is to be given its record.
pub fn needs_record(input: &InputStream, letter: &Letter, mended: Option<&str>) -> bool {
    match mended {
        Some(text) => input.message.is_some() && !is_event(input, letter, text),
        None => input.message.is_some() || held(letter).is_none(),
    }
}

/// The events of a letter, of which at least one is good. `stored` is what the stream's topic has at its place.
pub fn pack(
    entry: &mut Entry<'_>,
    letter: &Letter,
    mended: Option<&str>,
    stored: Option<&Stored>,
) -> Result<Vec<Judged>, Outcome> {
    let gone = || impossible("its record is no longer on the stream's topic");
    let (input, index) = (entry.input, event_of(letter));
    let events = if needs_record(input, letter, mended) {
        let Stored { key, headers, payload, arrival } = stored.ok_or_else(gone)?;
        let message = Message { key: key.as_deref(), headers, payload: mended.map_or(payload, str::as_bytes) };
        let events = entry.open(message, *arrival, index).map_err(impossible)?;
        // The stream may have got another topic since, or its topic was made anew.
        let is_another = |event: &Judged| {
            let found = event.verdict.clone().ok().flatten().filter(|_| mended.is_none());
            found.zip(letter.event_time).is_some_and(|(found, wanted)| found != wanted)
        };
        let count = events.first().map(|event| event.part.map_or(1, |part| part.of));
        let was_one_of_many = letter.source.events.filter(|_| events.iter().any(|event| event.verdict.is_ok()));
        if count.zip(was_one_of_many).is_some_and(|(now, then)| now != then) {
            return Err(impossible("the stream now finds other events in its message; start a new `run`"));
        } else if events.iter().any(is_another) {
            return Err(gone());
        }
        events
    } else {
        let payload = match mended {
            Some(text) if input.message.is_none() && is_event(input, letter, text) => encode(input, text)?,
            Some(text) => text.into(),
            None => held(letter).unwrap_or_default(),
        };
        let message = Message { key: Some(SENT.as_bytes()), headers: &[], payload: &payload };
        let events = entry.open(message, time::now(), None).map_err(impossible)?;
        let part = index.map(|index| Part { index, of: 1 });
        events.into_iter().map(|event| Judged { part, ..event }).collect()
    };
    match events.iter().find(|event| event.verdict.is_ok()).or(events.first()).map(|event| &event.verdict) {
        Some(Ok(_)) => Ok(events),
        Some(Err(why)) => Err(Outcome::StillBad(why.clone())),
        None => Err(impossible("the stream now passes over it, as of another kind")),
    }
}

/// Which of its message's events it is about. An image of an older SDK leaves that in the offset.
pub fn event_of(letter: &Letter) -> Option<u32> {
    letter.source.event.or_else(|| Part::split(letter.source.offset?).1)
}

/// Whether a mended `original` is one event in JSON, and not a payload in the stream's format.
fn is_event(input: &InputStream, letter: &Letter, text: &str) -> bool {
    let held_an_event = letter.source.topic.is_none() || letter.source.event.is_some();
    let is_object = || serde_json::from_str::<serde_json::Map<_, _>>(text).is_ok();
    input.message.is_some() && held_an_event || !["json", "jsonld"].contains(&&*input.grounding.format) && is_object()
}

fn encode(input: &InputStream, json: &str) -> Result<Vec<u8>, Outcome> {
    match Recorder::of_input(input).map_err(impossible)?.record(Raw::Json(json.as_bytes())) {
        Ok(recorded) => recorded.event.value.bytes().map(Vec::from).map_err(impossible),
        Err(Setback::Final(why)) => Err(Outcome::StillBad(why.to_string())),
        Err(Setback::Unavailable(outage)) => Err(impossible(outage)),
    }
}

/// A letter holds its record only if that could not enter, and is not long.
fn held(letter: &Letter) -> Option<Vec<u8>> {
    match &letter.original_base64 {
        _ if letter.truncated || letter.source.topic.is_none() => None,
        Some(bytes) => BASE64_STANDARD.decode(bytes).ok(),
        None => letter.original.as_str().map(Vec::from),
    }
}

pub fn impossible(why: impl ToString) -> Outcome {
    Outcome::Impossible(why.to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The records that would be resent, of a stream with these rules, for a letter about a record with this payload.
    fn resent(rules: Value, more: Value, mended: Option<&str>, payload: &str) -> Result<Vec<String>, Outcome> {
        let mut fields = vec![json!({"name": "at", "type": "timestamp", "encoding": "epochSeconds"})];
        fields.extend((!rules.is_null()).then(|| json!({"name": "id", "type": "string"})));
        let mut input = InputStream::default();
        (input.fields, input.message) = serde_json::from_value(json!([fields, rules])).unwrap();
        (input.time.field, input.grounding.format) = (Some("at".into()), "json".into());
        let mut letter = json!({"reason": "late", "step": "s", "message": ""});
        letter.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let stored = Stored { key: Some(b"plant/p7".into()), payload: payload.into(), ..Stored::default() };
        let events =
            pack(&mut Entry::new(&input).unwrap(), &serde_json::from_value(letter).unwrap(), mended, Some(&stored))?;
        Ok(events.into_iter().filter(|it| it.verdict.is_ok()).map(|it| String::from_utf8(it.record).unwrap()).collect())
    }

    #[test]
    fn another_event_at_a_letters_offset_is_not_resent() {
        let is_resent =
            |record| resent(Value::Null, json!({"eventTime": "1970-01-01T00:00:07Z"}), None, record).is_ok();
        assert_eq!([r#"{"at": 7}"#, r#"{"at": 8}"#].map(is_resent), [true, false]);
    }

    #[test]
    fn one_event_of_a_message_is_resent_alone_and_with_the_fields_of_its_topic() {
        let rules = json!({"events": "payload", "sources": {"id": "topic.2"}, "separator": "/"});
        let payload = r#"[{"at": 1}, {"at": 2}, {"at": "x"}]"#;
        let resent =
            |source: Value, mended: Option<&str>| resent(rules.clone(), json!({"source": source}), mended, payload);
        let event = |at: i32| format!(r#"{{"at":{at},"id":"p7"}}"#);
        assert_eq!(resent(json!({"event": 1}), None), Ok(vec![event(2)]));
        assert_eq!(resent(json!({"offset": Part { index: 1, of: 3 }.at(9)}), None), Ok(vec![event(2)]));
        assert_eq!(resent(json!({"topic": "t"}), None), Ok(vec![event(1), event(2)]));
        assert_eq!(resent(json!({"topic": "t"}), Some(r#"{"at": 5}"#)), Ok(vec![event(5)]));
        let bad = json!({"topic": "t", "event": 2, "events": 3});
        assert!(matches!(resent(bad.clone(), None), Err(Outcome::StillBad(_))));
        assert_eq!(resent(bad, Some(&event(3))), Ok(vec![event(3)]));
        assert!(matches!(resent(json!({"topic": "t", "event": 0, "events": 2}), None), Err(Outcome::Impossible(_))));
    }
}
