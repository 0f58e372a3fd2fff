//! What the command line asks of a gateway, and what it gets.

use std::{borrow::Cow, io};

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use penstock_model::schema::Field;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Takes a [`Start`], and gives a [`Page`].
pub const LIST: &str = "/v1/letters";
/// Takes a [`Resend`], and gives an [`Outcome`] for each of its letters. It writes all that it can, or nothing.
pub const RESEND: &str = "/v1/resend";
/// Takes [`Events`], and gives their number. It writes all of them, or none.
pub const SEND: &str = "/v1/events";
/// Takes a [`Recent`], and gives a text with a line of JSON for each record, oldest first: its `key`, `headers`, and
/// `payload` or `payloadBase64`.
pub const RECENT: &str = "/v1/recent";
pub const RECENT_RECORDS: usize = 2_000;
pub const RECENT_BYTES: usize = 1 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct Recent {
    pub most: usize,
    /// The fields of a stream in Penstock's own format. Each line is then a plain event.
    pub native: Option<Vec<Field>>,
}

pub type Events = Vec<Event>;

/// A record for a stream's topic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub key: Option<String>,
    #[serde(flatten)]
    pub value: Payload,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Payload {
    #[serde(rename = "value")]
    Text(String),
    #[serde(rename = "valueBase64")]
    Base64(String),
}

impl Payload {
    pub(super) fn new(bytes: &[u8], is_text: bool) -> Self {
        if is_text {
            Self::Text(String::from_utf8_lossy(bytes).into_owned())
        } else {
            Self::Base64(BASE64_STANDARD.encode(bytes))
        }
    }

    pub fn as_written(&self) -> &str {
        let (Self::Text(text) | Self::Base64(text)) = self;
        text
    }

    pub(super) fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        match self {
            Self::Text(text) => Ok(text.as_bytes().into()),
            Self::Base64(text) => BASE64_STANDARD.decode(text).map(Cow::from).map_err(io::Error::other),
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Start {
    Id(i64),
    Time(Timestamp),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Page {
    pub letters: Vec<Letter>,
    /// Where the next page starts, if there is one.
    pub next: Option<i64>,
    /// No letter has had this id or a higher one so far.
    pub end: i64,
}

/// A [`crate::DeadLetter`] as it is read back, with what its topic tells of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Letter {
    /// Its offset.
    #[serde(default)]
    pub id: i64,
    /// When it was written.
    #[serde(default)]
    pub time: Timestamp,
    #[serde(default)]
    pub state: State,
    pub reason: String,
    pub step: String,
    pub message: String,
    #[serde(default)]
    pub original: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub original_base64: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event_time: Option<Timestamp>,
    #[serde(default)]
    pub source: Source,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    #[default]
    Open,
    Resent,
    EarlierRun,
}

/// A [`crate::Provenance`] on a topic. Only a record that could not enter the pipeline names the topic.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Source {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub streams: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resend {
    /// Each with the record to send in place of its own, if it was mended.
    pub letters: Vec<(Letter, Option<String>)>,
    /// Also those that some step has seen already.
    pub allow_repeats: bool,
    pub dry_run: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Resent,
    /// By this letter, or by another about the same record.
    AlreadyResent,
    /// Some step would see the event twice.
    WouldRepeat,
    /// It would only become a dead letter again, for this reason.
    StillBad(String),
    Impossible(String),
}
