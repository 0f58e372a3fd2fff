//! Holds what came out of a trial against the description, and against another trial.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use penstock_model::{invocation::Origin, resources::Emits};
use penstock_runtime::{DeadLetter, Reason};
use penstock_sdk::{Slot, Time, Value};

use super::{
    emitted::{Emitted, Flaw},
    trial::{Bench, Trial},
    verdicts::Skipped,
};
use crate::words::{counted, shortened};

const NO_EVENTS: Skipped = Skipped("it emitted no event; try other parameters with --with, or another --seed");

pub fn is_without(flaw: Flaw, trial: &Trial<'_>) -> Result<()> {
    if let Some(message) = trial.emitted.iter().find_map(|it| it.flaws.get(&flaw)) {
        bail!("{message}");
    }
    ensure!(!trial.emitted.is_empty(), Skipped("it has no output"));
    ensure!(trial.emitted.iter().any(|it| !it.events.is_empty()), NO_EVENTS);
    Ok(())
}

pub fn dead_letters(trial: &Trial<'_>) -> Result<Vec<DeadLetter>> {
    let read = |letter: &Vec<u8>| {
        let shown = || format!("the dead letter {} is malformed", shortened(&String::from_utf8_lossy(letter)));
        serde_json::from_slice(letter).with_context(shown)
    };
    trial.dead_letters.iter().map(read).collect()
}

/// An element may fail on some made-up events, but must be able to read them all.
pub fn accepts(trial: &Trial<'_>) -> Result<()> {
    let letters = dead_letters(trial)?;
    let is_unread = |it: &&DeadLetter| matches!(it.reason, Reason::Undecodable | Reason::Late | Reason::Future);
    let all_failed = letters.first().filter(|_| letters.len() >= trial.bench.samples.len());
    match letters.iter().find(is_unread).or(all_failed) {
        Some(DeadLetter { reason, message, .. }) => {
            let count = counted(letters.len() as u64, "sound event");
            bail!("it set aside {count}, one as `{}`: {}", reason.as_str(), shortened(message))
        }
        None => Ok(()),
    }
}

/// The fields that an output copies must together be those of one event that went in.
pub fn copies(trial: &Trial<'_>) -> Result<()> {
    let Bench { subject, samples, .. } = trial.bench;
    let mut has_compared = false;
    for (emitted, port) in trial.emitted.iter().zip(&subject.step.outputs) {
        for (input, described) in subject.step.inputs.iter().enumerate() {
            // For each copy, its place in the output and its slot in the input; none for the whole event.
            let copy = |(place, origin): (usize, &Origin)| match origin {
                Origin::Field { input: on, name } if *on == input => Some((place, Slot::find(&described.fields, name))),
                Origin::Event { input: on } if *on == input => Some((place, None)),
                _ => None,
            };
            let copies: Vec<_> = port.origins.iter().enumerate().filter_map(copy).collect();
            let of_sample = |values: &[Value]| -> Vec<_> {
                let whole = || Value::Object(values.into());
                copies.iter().map(|(_, slot)| slot.as_ref().map_or_else(whole, |it| it.of(values).clone())).collect()
            };
            let is_merging = subject.spec.inputs.iter().any(|it| it.many && !it.separate);
            let sent = samples.iter().filter(|it| is_merging || it.input == input);
            let sent: HashSet<_> = sent.map(|it| of_sample(&it.values)).collect();
            for (_, values) in emitted.events.iter().filter(|_| !copies.is_empty()) {
                let copied: Vec<_> = copies.iter().filter_map(|(place, _)| values.get(*place).cloned()).collect();
                ensure!(
                    sent.contains(&copied) || copied.iter().all(Value::is_null),
                    "on `{}`, the fields that go on unchanged are those of no event that went in: {}",
                    emitted.port(),
                    emitted.json(values)
                );
                has_compared = true;
            }
        }
    }
    ensure!(has_compared, Skipped("no event that it emitted has fields of an input"));
    Ok(())
}

pub fn emits(trial: &Trial<'_>) -> Result<()> {
    let (read, mut has_counted) = (trial.bench.samples.len(), false);
    for emitted in &trial.emitted {
        let (port, count) = (emitted.port(), emitted.events.len());
        let described = trial.bench.subject.spec.outputs.iter().find(|output| output.name == port);
        let (least, promise) = match described.map(|output| output.emits) {
            Some(Emits::One) => (read.saturating_sub(trial.dead_letters.len()), "one"),
            Some(Emits::AtMostOne) => (0, "atMostOne"),
            _ => continue,
        };
        ensure!((least..=read).contains(&count), "`{port}` says `emits: {promise}`, and emitted {count} for {read}");
        has_counted = true;
    }
    ensure!(has_counted, Skipped("no output says how many it `emits`"));
    Ok(())
}

/// A result's output, time and values. A plain element need not compute the same twice, so there only copies count.
type Identity = (usize, Option<Time>, Vec<Value>);

/// How often each result came, and how it is shown.
pub struct Results(BTreeMap<Identity, (usize, String)>);

impl Results {
    pub fn of(trial: &Trial<'_>) -> Self {
        let Bench { subject, horizon, .. } = trial.bench;
        let mut results = BTreeMap::new();
        for (output, (emitted, port)) in trial.emitted.iter().zip(&subject.step.outputs).enumerate() {
            let counts = |origin: &Origin| subject.is_native() || is_copied(origin);
            for (time, values) in emitted.events.iter().filter(|(time, _)| time.is_none_or(|time| time < *horizon)) {
                let known_by = values.iter().zip(&port.origins).filter(|(_, it)| counts(it)).map(|(it, _)| it.clone());
                let entry = results.entry((output, *time, known_by.collect()));
                entry.or_insert_with(|| (0, shown(emitted, values))).0 += 1;
            }
        }
        Self(results)
    }

    pub fn check_is_telling(&self) -> Result<()> {
        ensure!(!self.0.is_empty(), Skipped("it emitted no event, so no loss would show"));
        Ok(())
    }

    /// How many it has that the other has not, and one of them.
    pub fn beyond(&self, other: &Self) -> Option<(usize, &str)> {
        let surplus = self.0.iter().filter_map(|(result, (count, shown))| {
            let surplus = count.checked_sub(other.0.get(result).map_or(0, |(count, _)| *count))?;
            (surplus > 0).then_some((surplus, shown.as_str()))
        });
        surplus.reduce(|(total, first), (more, _)| (total + more, first))
    }
}

fn is_copied(origin: &Origin) -> bool {
    match origin {
        Origin::Computed(_) => false,
        Origin::Object(inner) | Origin::Within { fields: inner, .. } => inner.iter().all(is_copied),
        Origin::Field { .. } | Origin::Event { .. } | Origin::Group(_) => true,
    }
}

fn shown(emitted: &Emitted, values: &[Value]) -> String {
    format!("{} on `{}`", emitted.json(values), emitted.port())
}
