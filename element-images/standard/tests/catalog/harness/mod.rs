//! Runs examples, makes up events for them, and checks what comes out.

mod events;
mod promise;

use std::{collections::BTreeMap, sync::LazyLock};

pub use events::random_events;
use penstock_planner::{Options, PipelinePlan, Plan, PlannedOutput, SingleProcess, Workspace};
use penstock_runtime::local::{self, Local};
use penstock_sdk::model::invocation::Invocation;
use penstock_standard::{Example, catalog, descriptions};
pub use promise::assert_fits;
use serde_json::{Value, json};

/// The events of each stream.
pub type Input = BTreeMap<String, Vec<Value>>;

static DESCRIPTIONS: LazyLock<Vec<Value>> =
    LazyLock::new(|| descriptions().iter().map(|element| serde_saphyr::from_str(element.manifest).unwrap()).collect());

/// Plans an example for one process, with all that `observed` emit counting as used.
pub fn plan(example: &Example, observed: Vec<String>) -> Plan {
    let options = Options { single_process: Some(SingleProcess { observed, is_live: false }), ..Options::default() };
    let used = serde_json::to_string(&example.manifests()).unwrap();
    let for_contexts = ["follow-schedule", "in-schedule", "in-state", "filter", "compute", "route", "union"];
    let needed = |name: &str| {
        used.contains(name)
            || !example.contexts.is_empty() && for_contexts.contains(&name)
            || ["convert-unit", "cast", "project", "failover"].contains(&name)
    };
    let named = descriptions().iter().zip(DESCRIPTIONS.iter()).filter(|(element, _)| needed(element.name));
    let elements: Vec<_> = named.map(|(_, manifest)| manifest.clone()).collect();
    Workspace::load(&example.manifests(), &elements, &[], "default").plan(&options)
}

/// An example's pipeline, with one `STEP` or `STEP.PORT` to watch.
pub struct Pipeline {
    plan: PipelinePlan,
    tap: String,
    /// What the port promises. A sink has none.
    output: Option<PlannedOutput>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub events: Vec<Value>,
    /// The reason of each.
    pub dead_letters: Vec<String>,
}

impl Outcome {
    pub fn of(local: &mut Local) -> Self {
        let (mut events, mut dead_letters) = (Vec::new(), Vec::new());
        local.drain(&mut events, &mut dead_letters).unwrap();
        let reason = |letter: &Value| letter["reason"].as_str().unwrap().to_owned();
        Self { events: json_lines(&events), dead_letters: json_lines(&dead_letters).iter().map(reason).collect() }
    }
}

impl Pipeline {
    pub fn new(example: &Example, watched: &str) -> Self {
        let mut planned = plan(example, vec![watched.to_owned()]);
        assert!(!planned.has_errors(), "it does not plan: {:#?}", planned.diagnostics);
        let plan = planned.pipelines.remove(0);
        let (step, port) = watched.split_once('.').unwrap_or((watched, "out"));
        let step = plan.steps.iter().find(|each| each.name == step).expect("no such step");
        let is_sink = plan.sinks.iter().any(|sink| sink.step == step.name);
        let tap = if is_sink { &step.name } else { step.flows.get(port).expect("no such port") }.clone();
        let output = step.outputs.get(port).cloned().filter(|_| !is_sink);
        Self { plan, tap, output }
    }

    pub fn invocation(&self) -> &Invocation {
        &self.plan.stages[0].invocation
    }

    /// Replaces some of a step's resolved parameters, which is much quicker than planning anew.
    pub fn set(&mut self, step: &str, with: Value) {
        let step = self.plan.stages[0].invocation.steps.iter_mut().find(|it| it.name == step).unwrap();
        step.with.extend(with.as_object().unwrap().clone());
    }

    pub fn start(&self) -> Local {
        let options = local::Options { taps: vec![self.tap.clone()], ..local::Options::default() };
        Local::new(self.invocation(), &catalog(), options).unwrap()
    }

    /// After each event, `restart` says whether to take a checkpoint, forget everything and restore.
    pub fn run(&self, input: &Input, mut restart: impl FnMut() -> bool) -> Outcome {
        let streams = self.invocation().inputs.iter().map(|each| input.get(each.stream.as_ref()?));
        let mut streams: Vec<_> = streams.map(|events| events.into_iter().flatten().zip(1..)).collect();
        let mut local = self.start();
        while let Some(index) = local.slowest_input() {
            match streams[index].next() {
                Some((event, line)) => local.push_json(index, event.to_string().as_bytes(), line),
                None => local.end(index),
            }
            if restart() {
                local.restart().unwrap();
            }
        }
        Outcome::of(&mut local)
    }

    /// Runs it undisturbed. Asserts that the events fit their schema, and that restarts change not one bit of them.
    pub fn run_checked(&self, input: &Input, restart: impl FnMut() -> bool) -> Outcome {
        let calm = self.run(input, || false);
        self.output.iter().for_each(|output| assert_fits(&calm.events, &output.fields));
        let [got, wanted] = [self.run(input, restart), calm.clone()].map(|outcome| self.in_promised_order(outcome));
        assert_same(&got.events, &wanted.events, "with restarts", |got, wanted| got == wanted);
        assert_eq!(got.dead_letters, wanted.dead_letters, "dead letters with restarts");
        calm
    }

    /// Takes out what may depend on batching: the order of dead letters, and that of members with their own clocks.
    fn in_promised_order(&self, mut outcome: Outcome) -> Outcome {
        let key = self.output.as_ref().map_or(&[][..], |output| &output.key);
        let member = |event: &Value| {
            let part = |name: &String| event.get(name).or(event.pointer(&format!("/{}", name.replace('.', "/"))));
            if key.is_empty() { event.to_string() } else { json!(key.iter().map(part).collect::<Vec<_>>()).to_string() }
        };
        if self.invocation().inputs.iter().any(|input| !input.time.member.is_empty()) {
            outcome.events.sort_by_cached_key(member);
        }
        // Late events overtake those that wait in a union.
        if self.invocation().steps.iter().any(|step| step.element == "union") {
            outcome.events.sort_by_cached_key(Value::to_string);
        }
        outcome.dead_letters.sort();
        outcome
    }
}

/// For [`Pipeline::run_checked`]: restarts at seeded random points.
pub fn now_and_then() -> impl FnMut() -> bool {
    let mut random = fastrand::Rng::with_seed(1);
    move || random.u8(..5) == 0
}

fn json_lines(bytes: &[u8]) -> Vec<Value> {
    serde_json::Deserializer::from_slice(bytes).into_iter().map(Result::unwrap).collect()
}

/// Asserts that events are equal, but for the rounding of floats.
#[track_caller]
pub fn assert_alike(got: &[Value], wanted: &[Value], context: &str) {
    assert_same(got, wanted, context, alike);
}

#[track_caller]
fn assert_same(got: &[Value], wanted: &[Value], context: &str, same: fn(&Value, &Value) -> bool) {
    for (number, (got, wanted)) in (1..).zip(got.iter().zip(wanted)) {
        assert!(same(got, wanted), "{context}: event {number}\n      is {got}\nexpected {wanted}");
    }
    let first_odd = got.get(wanted.len()).or(wanted.get(got.len()));
    assert!(
        first_odd.is_none(),
        "{context}: {} events, expected {}; see {}",
        got.len(),
        wanted.len(),
        first_odd.unwrap()
    );
}

fn alike(got: &Value, wanted: &Value) -> bool {
    match (got, wanted) {
        (Value::Number(got), Value::Number(wanted)) if got.is_f64() => {
            let (got, wanted) = (got.as_f64().unwrap(), wanted.as_f64().unwrap());
            (got - wanted).abs() <= 1e-9 * wanted.abs().max(1.0)
        }
        (Value::Array(got), Value::Array(wanted)) => {
            got.len() == wanted.len() && got.iter().zip(wanted).all(|(got, wanted)| alike(got, wanted))
        }
        (Value::Object(got), Value::Object(wanted)) => {
            got.len() == wanted.len() && got.iter().all(|(name, got)| wanted.get(name).is_some_and(|it| alike(got, it)))
        }
        _ => got == wanted,
    }
}
