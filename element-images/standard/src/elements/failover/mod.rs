//! Passes on one input at a time. Only events decide, never the clock, so a replay makes the same moves.

use penstock_sdk::{
    Event, Failure, Group, Output, Setup, SetupError, Slot, Stateful, Time, Value,
    model::{duration::Duration, schema::Field},
};
use serde::{Deserialize, Serialize};

use crate::ports::OUT;

const PRIMARY: usize = 1;
const STANDBY: usize = 2;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    after: Duration,
    standby_after: Option<Duration>,
    back_after: Duration,
    #[serde(default)]
    check: Vec<String>,
}

pub struct Failover {
    inputs: Vec<Input>,
    back_after: Time,
}

struct Input {
    after: Time,
    checks: Vec<(Slot, Field)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Choice {
    in_use: usize,
    /// The newest time that was passed on. Another input takes over only after it.
    passed: Option<Time>,
    inputs: Vec<Record>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Record {
    /// The time of its latest sound event; until it has one, of the group's first event.
    sound: Time,
    /// Since when all its events have been sound and in time.
    steady: Option<Time>,
}

impl Stateful for Failover {
    type State = Choice;
    type Item = ();

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { after, standby_after, back_after, check } = setup.parameters()?;
        let input = |index| {
            let checks = check.iter().map(|name| Ok((setup.slot(index, name)?, setup.field(index, name)?.clone())));
            let after = standby_after.filter(|_| index > 0).unwrap_or(after).nanos();
            Ok(Input { after, checks: checks.collect::<Result<_, SetupError>>()? })
        };
        let inputs = (0..setup.step.inputs.len()).map(input).collect::<Result<_, SetupError>>()?;
        Ok(Self { inputs, back_after: back_after.nanos() })
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let (Choice { in_use, passed, inputs }, time) = (&mut *group.state, event.time);
        inputs.resize(self.inputs.len(), Record { sound: time, steady: None });
        let has_failed = |input: usize| time.saturating_sub(inputs[input].sound) > self.inputs[input].after;
        let (was_interrupted, is_needed) = (has_failed(event.input), has_failed(*in_use));

        let record = &mut inputs[event.input];
        if self.inputs[event.input].checks.iter().all(|(slot, field)| admits(field, event.get(slot))) {
            let steady = record.steady.filter(|_| !was_interrupted).unwrap_or(time);
            *record = Record { sound: record.sound.max(time), steady: Some(steady) };
            let is_better = event.input < *in_use && time.saturating_sub(steady) >= self.back_after;
            if (is_needed || is_better) && Some(time) > *passed {
                *in_use = event.input;
            }
        } else {
            record.steady = None;
        }
        if event.input != *in_use {
            return Ok(());
        }
        *passed = (*passed).max(Some(time));
        out.emit(OUT, event.values, &[])?;
        out.emit(if event.input == 0 { PRIMARY } else { STANDBY }, event.values, &[])
    }
}

/// A null is no value, so it is not out of range.
fn admits(field: &Field, value: &Value) -> bool {
    let in_range = field.range.zip(value.as_f64()).is_none_or(|(range, number)| {
        range.min.is_none_or(|min| min <= number) && range.max.is_none_or(|max| number <= max)
    });
    let is_value = |choice: &serde_json::Value| match value {
        Value::Boolean(flag) => choice == flag,
        Value::Integer(number) => choice == number || choice.is_f64() && choice.as_f64() == value.as_f64(),
        Value::Float(_) => choice.as_f64() == value.as_f64(),
        Value::Text(text) => choice == text.as_str(),
        _ => true,
    };
    in_range && (field.one_of.is_empty() || field.one_of.iter().any(is_value))
}
