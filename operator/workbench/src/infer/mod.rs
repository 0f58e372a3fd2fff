//! Guesses an EventStream from sample events. Each guess is marked as one in a `description`.

mod clock;
mod fields;
mod messages;
mod names;
mod sample;

use anyhow::{Result, ensure};
use penstock_model::{
    resources::{EventStreamSpec, Grounding},
    schema::Field,
};
use serde_json::{Map, Value};

pub use self::sample::{Limit, Sample};
use crate::words::counted;

/// Where a sample came from.
#[derive(Clone, Copy)]
pub enum Found<'a> {
    OnTopic(&'a str),
    /// In a file, so the topic is guessed to have the name of this stream.
    ForStream(&'a str),
}

impl Sample {
    /// What was left out.
    pub fn notes(&self) -> Vec<String> {
        let unreadable = format!("passed over {} that could not be read", counted(self.unreadable, "event"));
        let totals = "passed over the last row, which looks like a row of totals".to_owned();
        (self.unreadable > 0).then_some(unreadable).into_iter().chain(self.had_totals.then_some(totals)).collect()
    }

    /// `source` is what a message calls the sample.
    pub fn stream(&self, source: &str, found: Found<'_>) -> Result<EventStreamSpec> {
        let mut spec = EventStreamSpec { fields: fields::of_events(self)?, ..Default::default() };
        ensure!(!spec.fields.is_empty(), "{source} holds no event with any field");
        let mut remarks = vec![format!("Inferred from {}.", counted(self.events.len(), "event"))];
        remarks.extend(clock::describe(&mut spec, self));
        let (topic, mut format) = match found {
            Found::OnTopic(topic) => (topic, if self.is_table { "csv" } else { "json" }),
            Found::ForStream(name) => {
                remarks.push("Guessed: the grounding.".into());
                (name, "json")
            }
        };
        if let Some(packing) = self.packing.clone() {
            (format, spec.message) = (packing.format, packing.message);
            let is_new = |new: &Field| self.events.iter().all(|event| !event.contains_key(&new.name));
            spec.fields.splice(..0, packing.fields.into_iter().filter(is_new));
        }
        spec.grounding = Some(Grounding {
            protocol: Some("kafka".into()),
            format: Some(format.into()),
            topic: topic.into(),
            ..Default::default()
        });
        spec.description = Some(remarks.join(" "));
        Ok(spec)
    }
}

/// The value of a field, which may be nested.
pub fn value_of<'a>(event: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    let inside = |(at, _): (usize, &str)| value_of(event.get(&name[..at])?.as_object()?, &name[at + 1..]);
    event.get(name).or_else(|| name.match_indices('.').find_map(inside))
}

/// The nearest name that Kubernetes takes.
pub fn resource_name(text: &str) -> String {
    let lower: String = text.to_lowercase().chars().take(63).collect();
    let words: Vec<_> = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "events".into() } else { words.join("-") }
}
