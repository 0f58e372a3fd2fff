//! Holds an element against its description, by what the stages behind it have found in its events.

use std::collections::BTreeSet;

use super::{
    reading::Reading,
    sample::{MAX_NAMES, Metric},
};
use crate::report::quoted;

/// What was wrong with the events of a step since the last round, as their reader saw it.
pub fn breach(reading: &Reading<'_>, step: &str) -> Option<String> {
    let what = if reading.points(Metric::DeadLetters, step).any(|it| it.rise > 0.0 && it.label == "undecodable") {
        "events that do not fit its output, and are set aside; `penstock dead-letters` says why".to_owned()
    } else if reading.rise(Metric::OutOfRange, step) > 0.0 {
        let example = reading.findings(step).find_map(|it| it.out_of_range.as_ref());
        format!("values that it rules out{}", example.map(|text| format!(", such as: {text}")).unwrap_or_default())
    } else if reading.rise(Metric::Drift, step) > 0.0 {
        let names: BTreeSet<_> = reading.findings(step).flat_map(|it| &it.undeclared).take(MAX_NAMES).collect();
        format!("other fields {}", quoted(names)).trim_end().to_owned()
    } else {
        return None;
    };
    Some(format!("it emits what its description does not promise: {what}"))
}
