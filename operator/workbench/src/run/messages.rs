//! Sample messages, as `mosquitto_sub -F %j` and `kcat -J` print them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use base64::{Engine, prelude::BASE64_STANDARD};
use penstock_connectors::reading::Record;
use penstock_model::resources::EventStreamSpec;
use penstock_planner::covers;
use penstock_runtime::{connect::Message, local::Local};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const FORM: &str = r#"write {"topic": ..., "payload": ...}; for plain events, use --input"#;

/// What a stream asks of a broker whose topics have levels.
#[derive(Clone, Serialize, Deserialize)]
pub struct Subscription {
    pub protocol: String,
    pub topic: String,
}

impl Subscription {
    pub fn of(stream: &EventStreamSpec) -> Option<Self> {
        let grounding = stream.grounding.as_ref()?;
        let protocol = grounding.protocol.clone().filter(|protocol| ["mqtt", "nats"].contains(&protocol.as_str()))?;
        Some(Self { protocol, topic: grounding.topic.clone() })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sample {
    key: Option<String>,
    topic: Option<String>,
    headers: Option<Headers>,
    #[serde(default, deserialize_with = "stated")]
    payload: Option<Value>,
    payload_base64: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Headers {
    Named(BTreeMap<String, Option<String>>),
    /// Names and values in turn.
    Listed(Vec<Option<String>>),
}

impl Sample {
    fn payload(&self, line: u64) -> Result<Vec<u8>> {
        Ok(match (&self.payload_base64, &self.payload) {
            (Some(text), _) => {
                BASE64_STANDARD.decode(text).with_context(|| format!("line {line} has no valid base64"))?
            }
            (None, Some(Value::String(text))) => text.clone().into_bytes(),
            (None, Some(Value::Null)) => Vec::new(),
            (None, json) => json.as_ref().with_context(|| no_message(line))?.to_string().into_bytes(),
        })
    }
}

fn no_message(line: u64) -> String {
    format!("line {line} is no message; {FORM}")
}

/// Those of a text with a message on each line.
pub fn payloads(text: &str) -> impl Iterator<Item = Result<Vec<u8>>> {
    let payload = |(line, text)| serde_json::from_str::<Sample>(text).with_context(|| no_message(line))?.payload(line);
    (1..).zip(text.lines()).map(payload)
}

/// Null is how both tools print an empty payload.
fn stated<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// Gives a message to each of the inputs, and returns about how many events it held; `None` if its topic is not one
/// that the stream subscribes to.
pub fn push(
    local: &mut Local,
    inputs: &[usize],
    subscription: Option<&Subscription>,
    record: &Record<'_>,
) -> Result<Option<usize>> {
    let (bytes, line) = match record {
        Record::Json { bytes, line } => (bytes, *line),
        Record::Cells { line, .. } | Record::Undecodable { line, .. } => bail!("line {line} is too long"),
    };
    let sample: Sample = serde_json::from_slice(bytes).with_context(|| no_message(line))?;
    if subscription.zip(sample.topic.as_ref()).is_some_and(|(it, topic)| !covers(&it.topic, topic, &it.protocol)) {
        return Ok(None);
    }
    let payload = sample.payload(line)?;
    let headers: Vec<_> = match sample.headers {
        Some(Headers::Named(all)) => all.into_iter().filter_map(|(name, value)| Some((name, value?.into()))).collect(),
        Some(Headers::Listed(all)) => {
            all.as_chunks().0.iter().filter_map(|[name, value]| Some((name.clone()?, value.clone()?.into()))).collect()
        }
        None => Vec::new(),
    };
    let key = sample.key.or(sample.topic);
    let message = Message { key: key.as_deref().map(str::as_bytes), headers: &headers, payload: &payload };
    inputs.iter().map(|&input| Ok(local.push_message(input, message, line)?)).sum::<Result<_>>().map(Some)
}
