//! Sparkplug B. A message is read by itself: the ingest pod has given its metrics the names and types of their birth.

pub mod wire;

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use penstock_model::{invocation::InputStream, resources::FieldSource, schema::FieldType};
use penstock_sdk::{Time, timestamp_of};
use prost::Message as _;

use self::wire::{Kind, Metric, Payload, Topic, datatype};
use super::{
    events::Events,
    measurements::{Fields, Gathering},
    target::Target,
    unpacker::Placed,
};
use crate::connect::Message;

const DEVICE_LEVEL: Option<i16> = Some(5);
/// The values of a metric's `Quality` with which it is not bad or stale.
const GOOD: std::ops::RangeInclusive<u32> = 192..=255;

pub(super) struct Sparkplug {
    fields: Fields,
    /// An edge node's own messages are not this stream's.
    is_of_devices: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    Current,
    Historical,
    Unreadable,
}

impl Sparkplug {
    pub fn new(placed: Vec<Placed>, envelope: &[Placed], input: &InputStream) -> Self {
        let is_of_devices = envelope.iter().any(|(target, source)| {
            let is_device = matches!(source, Some(FieldSource::Topic(DEVICE_LEVEL) | FieldSource::Key(DEVICE_LEVEL)));
            is_device && !target.field.optional
        });
        Self { fields: Fields::new(placed, input), is_of_devices }
    }

    pub fn read(&self, message: Message<'_>, arrival: Time, events: &mut Events) -> Result<(), String> {
        let key = message.key.unwrap_or_default();
        let topic = Topic::parse(key);
        let is_ours = match topic {
            Some(topic) => topic.device.is_some() || !self.is_of_devices,
            // A Kafka key need not be the topic.
            None => !key.starts_with(wire::NAMESPACE.as_bytes()) && !key.starts_with(b"STATE/"),
        };
        if !is_ours {
            return events.pass_over();
        }
        let mut payload = Payload::decode(message.payload).map_err(|why| format!("it is not Sparkplug B: {why}"))?;
        if payload.uuid.as_deref() == Some("SPBV1.0_COMPRESSED") {
            return Err("it is compressed; switch that off at the edge node".to_owned());
        }
        let (kind, arrival) = (topic.map_or(Kind::Data, |topic| topic.kind), timestamp_of(arrival));
        // A node's death is its will, which it wrote when it connected.
        let is_will = kind == Kind::Death && topic.is_some_and(|topic| topic.device.is_none());
        let sent = payload.timestamp.filter(|_| !is_will).map_or(Ok(arrival), time)?;
        let mut gathering = Gathering::new();
        if kind != Kind::Data {
            gathering.group(sent, Sort::Current, "")?.matters = self.fields.sourced(FieldSource::Online).count() > 0;
            payload.metrics.retain(|_| kind == Kind::Birth);
        }
        for metric in &payload.metrics {
            match identify(metric, kind, sent) {
                Ok((metric, name, time)) => {
                    let sort = if metric.is_historical { Sort::Historical } else { Sort::Current };
                    let group = gathering.group(time, sort, &name)?;
                    for target in self.fields.named(&name) {
                        let written = write(&metric, target, &mut group.members);
                        written.unwrap_or_else(|why| group.spoil(target, format!("`{}` {why}", target.field.name)));
                    }
                }
                Err(why) => gathering.group(sent, Sort::Unreadable, &why)?.flaw = Some(why.clone()),
            }
        }
        gathering.finish(&self.fields, events, |sort, out| {
            let flags =
                [(FieldSource::Online, kind != Kind::Death), (FieldSource::Historical, sort == Sort::Historical)];
            for (source, flag) in flags {
                self.fields.sourced(source).for_each(|target| target.value(&flag.into(), out));
            }
        })
    }
}

/// A metric with its name and time. A birth says how things stand, however long ago they last changed.
fn identify(bytes: &[u8], kind: Kind, sent: Timestamp) -> Result<(Metric, String, Timestamp), String> {
    let mut metric = Metric::decode(bytes).map_err(|why| format!("a metric cannot be read: {why}"))?;
    let name = metric.name.take().filter(|name| !name.is_empty()).ok_or_else(|| match metric.alias {
        Some(alias) => format!("a metric has only the alias {alias}, and no birth was seen that says what that is"),
        None => "a metric has no name".to_owned(),
    })?;
    let stated = metric.timestamp.filter(|_| kind == Kind::Data || metric.is_historical);
    Ok((metric, name, stated.map_or(Ok(sent), time)?))
}

fn time(millis: u64) -> Result<Timestamp, String> {
    let time = millis.try_into().ok().and_then(|millis| Timestamp::from_millisecond(millis).ok());
    time.ok_or_else(|| format!("the time {millis} is no date; Sparkplug counts in milliseconds"))
}

/// The error follows the field's name.
fn write(metric: &Metric, target: &Target, out: &mut Vec<u8>) -> Result<(), String> {
    let mut properties = metric.properties.iter().flat_map(|all| all.keys.iter().zip(&all.values));
    let quality = properties.find(|(key, _)| *key == "Quality").and_then(|(_, value)| value.int_value);
    // By way of its shortest text, a float of 32 bits stays 21.1, and does not become 21.100000381469727.
    let float = metric.float_value.map(crate::formats::widened).or(metric.double_value);
    if metric.is_null || quality.is_some_and(|quality| !GOOD.contains(&quality)) {
        target.json("null", out);
    } else if let Some(bits) = metric.bits() {
        let is_time = metric.datatype == Some(datatype::DATE_TIME) && target.field.r#type == FieldType::Timestamp;
        match is_time {
            true => target.value(&time(bits).map_err(|_| "is no date")?.into(), out),
            false => target.json(itoa::Buffer::new().format(whole(metric, bits)?), out),
        }
    } else if let Some(float) = float {
        target.value(&Some(float).filter(|float| float.is_finite()).ok_or("is not a finite number")?.into(), out);
    } else if let Some(truth) = metric.boolean_value {
        target.value(&truth.into(), out);
    } else if let Some(text) = &metric.string_value {
        target.text(text, out);
    } else if let Some(bytes) = metric.bytes_value.as_ref().filter(|_| metric.datatype == Some(datatype::BYTES)) {
        target.text(&BASE64_STANDARD.encode(bytes), out);
    } else {
        return Err("has no single value; arrays, data sets, files and templates are not read".to_owned());
    }
    Ok(())
}

/// Signed numbers travel in unsigned fields, and libraries differ in how many of the upper bits they fill.
fn whole(metric: &Metric, bits: u64) -> Result<i128, &'static str> {
    let has_top_bit = metric.int_value.map_or(bits >> 63, |_| bits >> 31) == 1;
    Ok(match metric.datatype {
        Some(datatype::INT8) => (bits as i8).into(),
        Some(datatype::INT16) => (bits as i16).into(),
        Some(datatype::INT32) => (bits as i32).into(),
        Some(datatype::INT64) => metric.int_value.map_or(bits as i64, |_| (bits as i32).into()).into(),
        None | Some(0) if has_top_bit => {
            return Err("may be negative or very large, and no birth was seen that gives its type");
        }
        _ => bits.into(),
    })
}
