//! The sinks that people look at, seen as a viewer sees them.

mod dashboard;
mod notification;

use std::sync::Arc;

use penstock_runtime::{
    local::{Local, Options},
    view::{Viewer, Viewers},
};
use penstock_sdk::model::invocation::Invocation;
use penstock_standard::{Example, catalog};
use serde_json::{Value, json};

use crate::harness::{self, Outcome, Pipeline};

const SINK: &str = "sink";

/// A stream with the time `at`, in milliseconds, and these further fields, and a sink that reads it.
fn example(element: &str, with: Value, key: &[&str], fields: Value) -> Example {
    let mut fields = fields.as_array().unwrap().clone();
    fields.push(json!({"name": "at", "type": "timestamp", "encoding": "epochMillis"}));
    let steps = json!([{"name": "in", "stream": "in"}, {"name": SINK, "element": element, "with": with}]);
    serde_json::from_value(json!({"about": "", "streams": {"in": {"key": key, "fields": fields}}, "steps": steps}))
        .unwrap()
}

fn pumps(element: &str, with: Value, unit: &str) -> Example {
    let fields = json!([{"name": "pump", "type": "string"}, {"name": "heat", "type": "float", "unit": unit}]);
    example(element, with, &["pump"], fields)
}

fn refusals(example: &Example) -> String {
    harness::plan(example, Vec::new()).diagnostics.iter().map(|it| it.message.clone() + "\n").collect()
}

struct Running {
    invocation: Invocation,
    local: Local,
    viewers: Viewers,
}

impl Running {
    fn new(example: &Example) -> Self {
        let invocation = Pipeline::new(example, SINK).invocation().clone();
        let local = Local::new(&invocation, &catalog(), Options { live: true, ..Options::default() }).unwrap();
        Self { invocation, local, viewers: Viewers::default() }
    }

    /// The version that takes over after an edit. The planner must have kept the state's shape.
    fn edited(mut self, example: &Example) -> Self {
        let mut next = Self::new(example);
        assert_eq!(next.invocation.steps[0].state, self.invocation.steps[0].state);
        self.local.checkpoint().unwrap();
        *next.local.stored() = self.local.stored().clone();
        next.local.restore().unwrap();
        next
    }

    /// Returns the reasons of the dead letters.
    fn send(&mut self, events: impl IntoIterator<Item = Value>) -> Vec<String> {
        events.into_iter().for_each(|event| self.local.push_json(0, event.to_string().as_bytes(), 0));
        Outcome::of(&mut self.local).dead_letters
    }

    fn join(&self) -> Arc<Viewer> {
        self.viewers.join(SINK, u64::MAX).unwrap()
    }

    /// All that this viewer has not been told yet.
    fn news(&mut self, viewer: &Viewer) -> Vec<Value> {
        let mut lines = Vec::new();
        loop {
            self.local.show(&self.viewers);
            match viewer.take() {
                text if text.is_empty() => return lines,
                text => {
                    lines.extend(serde_json::Deserializer::from_slice(&text).into_iter::<Value>().map(Result::unwrap))
                }
            }
        }
    }

    /// What a new viewer is told.
    fn look(&mut self) -> Vec<Value> {
        self.news(&self.join())
    }

    /// The step's stored records, in hexadecimal.
    fn stored(&mut self) -> String {
        self.local.checkpoint().unwrap();
        let topic = &self.invocation.steps[0].state.as_ref().unwrap().topic;
        let records = self.local.stored().iter().filter(|((other, _), _)| other == topic);
        records.flat_map(|(_, bytes)| bytes).map(|byte| format!("{byte:02x}")).collect()
    }
}

fn reading(pump: &str, at: i64, heat: f64) -> Value {
    json!({"pump": pump, "at": at, "heat": heat})
}

fn items(lines: &[Value]) -> Vec<&Value> {
    lines.iter().filter_map(|line| line["items"].as_array()).flatten().collect()
}
