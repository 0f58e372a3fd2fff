//! Each stateful element against a slow and obvious implementation, on seeded random readings.

mod aggregates;
mod calendar;
mod contexts;
mod detectors;
mod filters;
mod functions;
mod joins;
mod monitors;
mod pattern_groups;
mod pattern_limits;
mod patterns;
mod random_patterns;
mod rankings;
mod silence;
mod standbys;

use fastrand::Rng;
use penstock_standard::Example;
use serde::Serialize;
use serde_json::{Value, json};

use crate::harness::{Outcome, Pipeline, assert_alike, now_and_then};

/// An event of the streams that a [`Trial`] reads.
#[derive(Clone, Debug, Serialize)]
pub struct Reading {
    pub id: &'static str,
    /// In milliseconds since the epoch.
    pub t: i64,
    pub v: Option<f64>,
    pub n: Option<i64>,
}

impl Reading {
    /// The reading as an event, with more fields.
    pub fn with(&self, more: Value) -> Value {
        merged(json!(self), more)
    }
}

pub fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

/// Calls `trial` with each of a few seeds.
pub fn for_each_seed(trial: impl Fn(&mut Rng)) {
    for seed in 0..12 {
        println!("seed {seed}");
        trial(&mut Rng::with_seed(seed));
    }
}

/// Readings of three members in the order of time, from before the epoch to after it. Times and values are often
/// equal, there are nulls and long pauses, and the floats are quarters, whose sums are exact.
pub fn readings(random: &mut Rng) -> Vec<Reading> {
    let mut t = -100;
    let reading = |_| {
        t += random.choice([0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 5, 40]).unwrap();
        let (v, n) = (f64::from(random.i32(-20..=40)) / 4.0, random.i64(-3..10));
        let id = random.choice(["a", "a", "b", "c"]).unwrap();
        Reading { id, t, v: (random.u8(..6) > 0).then_some(v), n: (random.u8(..6) > 0).then_some(n) }
    };
    (0..150).map(reading).collect()
}

/// The readings of each member, in the order of their ids.
pub fn by_member(readings: &[Reading]) -> impl Iterator<Item = Vec<Reading>> {
    ["a", "b", "c"].into_iter().map(|id| readings.iter().filter(|reading| reading.id == id).cloned().collect())
}

/// The readings in the sliding window of each reading, itself last.
pub fn sliding(readings: &[Reading], window: Window) -> impl Iterator<Item = &[Reading]> {
    (1..=readings.len()).map(move |seen| match window {
        Window::Events(count) => &readings[seen.saturating_sub(count)..seen],
        Window::Millis(length) => {
            &readings[readings.iter().position(|each| each.t > readings[seen - 1].t - length).unwrap()..seen]
        }
    })
}

#[derive(Clone, Copy)]
pub enum Window {
    Millis(i64),
    Events(usize),
}

impl Window {
    pub fn random(random: &mut Rng) -> Self {
        if random.bool() { Self::Millis(random.i64(1..60)) } else { Self::Events(random.usize(1..12)) }
    }

    pub fn text(self) -> String {
        match self {
            Self::Millis(length) => millis(length),
            Self::Events(count) => format!("{count} events"),
        }
    }
}

pub fn millis(duration: i64) -> String {
    format!("{duration}ms")
}

/// One step, named `x`, that reads a stream of [`Reading`]s on each of its inputs. The streams' key is `id`.
pub struct Trial {
    pub example: Example,
}

impl Trial {
    pub fn new(element: &str, with: Value, inputs: &[&[Reading]]) -> Self {
        let stream = json!({"key": ["id"], "time": {"maxDelay": "0s"}, "fields": [
            {"name": "id", "type": "string"},
            {"name": "t", "type": "timestamp", "encoding": "epochMillis"},
            {"name": "v", "type": "float", "optional": true},
            {"name": "n", "type": "integer", "optional": true},
        ]});
        let mut example = Example::default();
        let names: Vec<_> = (0..inputs.len()).map(|number| format!("s{number}")).collect();
        for (name, readings) in names.iter().zip(inputs) {
            example.streams.insert(name.clone(), stream.as_object().unwrap().clone());
            example.input.insert(name.clone(), readings.iter().map(|reading| json!(reading)).collect());
            example.steps.push(json!({"name": name, "stream": name}));
        }
        example.steps.push(json!({"name": "x", "element": element, "from": names, "with": with}));
        example.steps.push(json!({"name": "end", "element": "log"}));
        Self { example }
    }

    /// What the step emits. Asserts that it fits the step's schema, and that restarts make no difference.
    pub fn run(&self) -> Outcome {
        Pipeline::new(&self.example, "x").run_checked(&self.example.input, now_and_then())
    }

    /// Asserts that it emits these events, in this order, and no dead letter.
    #[track_caller]
    pub fn gives(&self, expected: &[Value]) {
        self.gives_sorted_by(expected, |_| None);
    }

    /// Like [`Self::gives`], for the events of one member after those of another. `id` points to the member's id.
    #[track_caller]
    pub fn gives_by_member(&self, id: &str, expected: &[Value]) {
        self.gives_sorted_by(expected, |event| Some(event.pointer(id)?.to_string()));
    }

    #[track_caller]
    fn gives_sorted_by(&self, expected: &[Value], key: impl Fn(&Value) -> Option<String>) {
        let Outcome { mut events, dead_letters } = self.run();
        events.sort_by_cached_key(key);
        assert_alike(&events, expected, &json!(self.example.steps).to_string());
        assert!(dead_letters.is_empty(), "dead letters: {dead_letters:?}");
    }
}
