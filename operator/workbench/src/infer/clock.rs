//! The time field, key, frequency and disorder of sample events.

use std::collections::{BTreeMap, HashSet};

use penstock_model::{
    duration::Duration,
    resources::EventStreamSpec,
    schema::{self, Field, FieldType},
};
use penstock_runtime::formats::timestamp::Reader;
use serde_json::{Map, Value};

use super::{names, sample::Sample, value_of};

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

/// Fills in the spec, and gives a sentence for each guess.
pub fn describe(spec: &mut EventStreamSpec, sample: &Sample) -> Vec<String> {
    let fields = schema::walk(&spec.fields);
    let candidates = fields.iter().filter(|(_, field)| field.r#type == FieldType::Timestamp);
    let candidates: Vec<_> = candidates.map(|(name, field)| (name, field, times(sample, name, field))).collect();
    // Events are sent when they happen, so their time is the timestamp that is most in order.
    let disorder = |times: &[Option<i128>]| times.windows(2).filter(|pair| pair[1] < pair[0]).count();
    let best = candidates.iter().min_by_key(|(_, field, times)| (field.optional, are_dates(times), disorder(times)));
    let Some((name, _, times)) = best else { return Vec::new() };
    let mut guesses = Vec::new();
    spec.time.field = Some((*name).clone());
    if are_dates(times) {
        guesses.push(format!(
            "Guessed: the time field, but `{name}` holds only dates, so every event is at midnight. \
             If the time of day is in another column, join the two into one."
        ));
    } else if candidates.len() > 1 {
        guesses.push("Guessed: the time field, as the one that is most in order.".into());
    }
    let key = fields.iter().find(|(name, field)| is_key(sample, name, field)).map(|(name, _)| name);
    if let Some(key) = key {
        spec.key = vec![key.clone()];
        guesses.push("Guessed: the key.".into());
    }
    let mut members: BTreeMap<Option<String>, Vec<i128>> = BTreeMap::new();
    for (event, time) in sample.events.iter().zip(times) {
        members.entry(key.and_then(|key| text(event, key))).or_default().extend(time);
    }
    let delay = members.values().map(|times| greatest_delay(times)).max().unwrap_or(0);
    if delay > SECOND {
        let whole_seconds = (delay + SECOND - 1) / SECOND * SECOND;
        spec.time.max_delay = whole_seconds.try_into().ok().and_then(Duration::from_nanos);
    }
    spec.quality.frequency = usual_gap(members.into_values()).map(frequency);
    guesses
}

fn times(sample: &Sample, name: &str, field: &Field) -> Vec<Option<i128>> {
    let reader = Reader::new(field).ok();
    let time = |event| Some(reader.as_ref()?.read(&text(event, name)?, None).ok()?.as_nanosecond());
    sample.events.iter().map(time).collect()
}

fn are_dates(times: &[Option<i128>]) -> bool {
    times.iter().flatten().all(|time| time % DAY == 0)
}

fn text(event: &Map<String, Value>, name: &str) -> Option<String> {
    value_of(event, name).map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into))
}

/// It is named like the identifier of a device, and has several values that each come again.
fn is_key(sample: &Sample, name: &str, field: &Field) -> bool {
    let members = || sample.events.iter().map(|event| text(event, name)).collect::<HashSet<_>>().len();
    matches!(field.r#type, FieldType::String | FieldType::Integer)
        && !field.optional
        && names::is_identifier(name)
        && (2..=sample.events.len() / 2).contains(&members())
}

fn greatest_delay(times: &[i128]) -> i128 {
    let newest = times.iter().scan(i128::MIN, |newest, &time| {
        *newest = time.max(*newest);
        Some(*newest)
    });
    newest.zip(times).map(|(newest, time)| newest - time).max().unwrap_or(0)
}

/// The median of the nanoseconds between one member's events. Those of one time share the gap to the next.
fn usual_gap(members: impl Iterator<Item = Vec<i128>>) -> Option<f64> {
    let mut gaps = Vec::new();
    for mut times in members {
        times.sort_unstable();
        let bursts: Vec<_> = times.chunk_by(PartialEq::eq).collect();
        gaps.extend(bursts.windows(2).map(|pair| (pair[1][0] - pair[0][0]) as f64 / pair[0].len() as f64));
    }
    gaps.sort_by(f64::total_cmp);
    gaps.get(gaps.len() / 2).copied()
}

/// In the first unit that makes it one or more, to three digits.
fn frequency(gap: f64) -> String {
    let hertz = SECOND as f64 / gap;
    let rates = [(hertz, "Hz"), (hertz * 60.0, "/min"), (hertz * 3_600.0, "/h")];
    let (rate, unit) = rates.into_iter().find(|&(rate, _)| rate >= 0.9995).unwrap_or((hertz * 86_400.0, "/d"));
    format!("{} {unit}", format!("{rate:.2e}").parse().unwrap_or(rate))
}
