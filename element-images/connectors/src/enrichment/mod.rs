//! What the lookups share: the fields that they add, a cache, and the port for events about which nothing is known.

mod cache;

use std::{sync::Arc, time::Instant};

use penstock_model::{duration::Duration, schema::Field};
use penstock_runtime::{
    connect::{Lookup, Setback, Unavailable, secrets},
    formats::decoder::{Decoder, Drift, Raw, Reading},
};
use penstock_sdk::{Event, Failure, Key, Output, Setup, SetupError, Value};
use serde::Deserialize;

use self::cache::{Answer, Cache};

const OUT: usize = 0;
const REJECTED: usize = 1;

/// A value as text for each entry of `add`, or `None` for a null.
pub type Row = Vec<Option<String>>;

/// A server that knows facts about things.
pub trait Directory: Sized + 'static {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError>;

    /// All of an event that the answer depends on. An event with a null in it is rejected without asking.
    fn question(&self, event: Event<'_>) -> Result<Key, Failure>;

    /// `None` if the server does not know the thing.
    fn ask(&mut self, question: &[Value]) -> Result<Option<Row>, Setback>;

    /// See [`Lookup::check`].
    fn check(&mut self) -> Result<(), Unavailable>;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    add: Vec<serde::de::IgnoredAny>,
    cache_for: Duration,
    cache_size: usize,
}

pub struct Enrich<D> {
    directory: D,
    /// Whether each added field may be null.
    optional: Vec<bool>,
    decoder: Decoder,
    cache: Cache,
}

impl<D: Directory> Lookup for Enrich<D> {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { add, cache_for, cache_size } = setup.parameters()?;
        let emitted = setup.step.outputs.get(OUT).map_or(&[][..], |output| &output.fields);
        let added = &emitted[emitted.len().saturating_sub(add.len())..];
        // Whatever the pipeline's own encoding is, the server's timestamps are text.
        let read = |field: &Field| Field { optional: true, ..Field::new(&field.name, field.r#type) };
        Ok(Self {
            directory: D::new(setup)?,
            optional: added.iter().map(|field| field.optional).collect(),
            decoder: Decoder::new(&added.iter().map(read).collect::<Vec<_>>(), &[], None)?,
            cache: Cache::new(cache_for.into(), cache_size),
        })
    }

    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Setback> {
        let question = self.directory.question(event)?;
        let answer = match self.cache.get(&question, Instant::now()) {
            Some(answer) => answer,
            None if question.iter().any(Value::is_null) => None,
            None => {
                let answer = self.ask(&question)?;
                self.cache.put(question, answer.clone(), Instant::now());
                answer
            }
        };
        Ok(match answer {
            Some(facts) => out.emit(OUT, event.values, &facts),
            None => out.emit(REJECTED, event.values, &[]),
        }?)
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        self.directory.check()
    }
}

impl<D: Directory> Enrich<D> {
    fn ask(&mut self, question: &[Value]) -> Result<Answer, Setback> {
        let Some(row) = self.directory.ask(question)? else { return Ok(None) };
        let cells: Vec<_> = row.iter().map(Option::as_deref).collect();
        let mut reading = Reading { newest: None, drift: &mut Drift::default(), out_of_range: None, time: None };
        let mut facts = Vec::new();
        let read = self.decoder.decode(Raw::Cells(&cells), &mut reading, &mut facts);
        read.map_err(|why| Failure::Failed(secrets::scrub(format!("the answer does not fit `add`: {why}"))))?;
        let is_whole = facts.iter().zip(&self.optional).all(|(fact, optional)| *optional || !fact.is_null());
        Ok(is_whole.then(|| Arc::from(facts)))
    }
}
