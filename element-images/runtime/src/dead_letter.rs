//! An event that could not be processed, and why.

use base64::{Engine, prelude::BASE64_STANDARD};
use penstock_sdk::{Failure, Stamp, Value, timestamp_of};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::formats::{json::Encoder, message::Part};

const VERSION: u32 = 1;
/// Escaped for JSON, this much still fits in a record of Kafka's default size.
const LONGEST_ORIGINAL: usize = 128 * 1024;
const LONGEST_MESSAGE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Undecodable,
    OutOfRange,
    Late,
    Future,
    Failed,
    Refused,
}

impl Reason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Undecodable => "undecodable",
            Self::OutOfRange => "out-of-range",
            Self::Late => "late",
            Self::Future => "future",
            Self::Failed => "failed",
            Self::Refused => "refused",
        }
    }
}

impl Serialize for Reason {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeadLetter {
    pub version: u32,
    pub reason: Reason,
    pub step: String,
    pub message: String,
    /// The record as text, if it could not enter; otherwise the event as the step got it.
    pub original: Option<Box<RawValue>>,
    /// The record's bytes, where they are not text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original_base64: Option<String>,
    /// The original is only the start of a larger one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event_time: Option<jiff::Timestamp>,
    #[serde(default)]
    pub source: Provenance,
}

/// Where a dead letter's event came from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// The stream; behind a step with several inputs, those that it can be from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub streams: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<i64>,
    /// The record's key, which for a message that has landed is its topic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Which of a message's events it is, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<u32>,
    /// How many events that message has, if this one could not enter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events: Option<u32>,
    /// In a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<i64>,
}

impl DeadLetter {
    /// For a record as it was read or written.
    pub(crate) fn of_record(
        reason: Reason,
        step: &str,
        mut message: String,
        record: &[u8],
        source: Provenance,
    ) -> Self {
        message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
        let kept = &record[..record.len().min(LONGEST_ORIGINAL)];
        Self {
            version: VERSION,
            reason,
            step: step.to_owned(),
            message,
            original: serde_json::value::to_raw_value(&String::from_utf8_lossy(kept)).ok(),
            original_base64: str::from_utf8(kept).is_err().then(|| BASE64_STANDARD.encode(kept)),
            truncated: kept.len() < record.len(),
            event_time: None,
            source,
        }
    }

    /// Cuts the original for as long as the letter is too large, and there is something to cut.
    pub(crate) fn json_within(&mut self, bytes: usize) -> serde_json::Result<Vec<u8>> {
        loop {
            let json = serde_json::to_vec(self)?;
            let Some(original) = self.original.take_if(|_| json.len() > bytes) else { return Ok(json) };
            let text = serde_json::from_str(original.get()).unwrap_or_else(|_| original.get().to_owned());
            let half = &text[..text.floor_char_boundary(text.len() / 2)];
            self.original = (!half.is_empty()).then(|| serde_json::value::to_raw_value(half)).transpose()?;
            (self.original_base64, self.truncated) = (None, true);
        }
    }

    pub(crate) fn of_event(
        (reason, message): (Reason, String),
        step: &str,
        streams: &[String],
        encoder: &Encoder,
        (stamp, values): (Stamp, &[Value]),
    ) -> Self {
        let mut json = Vec::new();
        // A null may only mean that the pipeline does not use the field.
        encoder.encode_where(|value| !value.is_null(), values, &mut json);
        let recorded = stamp.marks & Stamp::FROM_ALARM == 0;
        let (offset, event) = Part::split(stamp.offset);
        let ((partition, offset), event) =
            (recorded.then_some((stamp.partition, offset)).unzip(), event.filter(|_| recorded));
        let source = Provenance { streams: streams.to_vec(), partition, offset, event, ..Provenance::default() };
        let mut letter = Self::of_record(reason, step, message, &json, source);
        if !letter.truncated {
            letter.original = serde_json::from_slice(&json).ok();
        }
        Self { event_time: Some(timestamp_of(stamp.time)), ..letter }
    }
}

pub(crate) fn cause(failure: Failure) -> (Reason, String) {
    match failure {
        Failure::Failed(message) => (Reason::Failed, message),
        Failure::Late(message) => (Reason::Late, message),
        Failure::Refused(message) => (Reason::Refused, message),
    }
}
