//! Runs an element on the real planner and engine, with no cluster and no Kafka.

use std::collections::BTreeMap;

use penstock_model::invocation::Invocation;
use penstock_planner::{Options, PipelinePlan, SingleProcess, Workspace};
use penstock_runtime::local::{self, Local};
use penstock_sdk::{Time, time_of};
use penstock_standard::Example;
use serde_json::json;

use crate::{Catalog, Element, Elements, Json, Timestamp};

const STEP: &str = "tested";
/// A long input is cut by about so many restarts; a shorter one has one after each event.
const RESTARTS: usize = 200;

/// YAML text, or a [`json!`] value.
pub trait Written {
    fn read(self) -> Result<Json, String>;
}

impl Written for Json {
    fn read(self) -> Result<Json, String> {
        Ok(self)
    }
}

impl Written for &str {
    fn read(self) -> Result<Json, String> {
        serde_saphyr::from_str(self).map_err(|why| why.to_string())
    }
}

/// One step of an element, with its streams and their events.
#[must_use]
pub struct Trial {
    catalog: Catalog,
    element: Option<String>,
    streams: Vec<(Json, Json)>,
    with: Json,
    knowledge: Option<Json>,
    polls: Vec<Time>,
    /// The first thing that could not be read.
    fault: Option<String>,
}

/// What a step has emitted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The events of its first port; for a sink, those that it got.
    pub events: Vec<Json>,
    pub ports: BTreeMap<String, Vec<Json>>,
    /// Each has a `reason`, a `message` and the `original`.
    pub dead_letters: Vec<Json>,
}

impl Trial {
    pub fn new<E: Element>() -> Self {
        match Elements::default().and::<E>().catalog() {
            Ok(catalog) => Self::of(catalog),
            Err(fault) => Self { fault: Some(fault), ..Self::of(Catalog::default()) },
        }
    }

    /// Of a catalog's first element, unless [`Self::element`] names another.
    pub fn of(catalog: Catalog) -> Self {
        Self {
            catalog,
            element: None,
            streams: Vec::new(),
            with: json!({}),
            knowledge: None,
            polls: Vec::new(),
            fault: None,
        }
    }

    pub fn element(self, name: &str) -> Self {
        Self { element: Some(name.to_owned()), ..self }
    }

    /// Feeds the next input: the spec of an EventStream, which needs no grounding, and a list of its events.
    pub fn stream(mut self, spec: impl Written, events: impl Written) -> Self {
        let stream = (self.read(spec), self.read(events));
        self.streams.push(stream);
        self
    }

    /// The step's `with`.
    pub fn with(mut self, with: impl Written) -> Self {
        self.with = self.read(with);
        self
    }

    /// The spec of a KnowledgeGraph.
    pub fn knowledge(mut self, spec: impl Written) -> Self {
        self.knowledge = Some(self.read(spec));
        self
    }

    /// For a source: the times at which it is asked.
    pub fn polled_at(self, times: impl IntoIterator<Item = Timestamp>) -> Self {
        Self { polls: times.into_iter().map(time_of).collect(), ..self }
    }

    fn read(&mut self, written: impl Written) -> Json {
        written.read().map_err(|fault| _ = self.fault.get_or_insert(fault)).unwrap_or_default()
    }

    /// Like [`Self::try_run`], and fails the test if that fails.
    #[track_caller]
    pub fn run(self) -> Outcome {
        or_fail(self.try_run())
    }

    /// Fails the test if the planner finds fault with the description itself, whatever knowledge there may be.
    #[track_caller]
    pub fn assert_well_described(self) {
        let plan = Workspace::load(&or_fail(self.manifests()), &[], &[], "default").plan(&Options::default());
        let faults = plan.diagnostics.iter().filter(|it| it.is_error() && !it.waiting);
        let faults: Vec<_> = faults.map(ToString::to_string).collect();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    /// Plans the step and runs it to the end of its events, so that every timer runs out. It runs it again with
    /// restarts from its stored state, and fails if that changes the results.
    pub fn try_run(self) -> Result<Outcome, String> {
        let plan = self.plan(Vec::new())?;
        let ports: Vec<_> = plan.steps.iter().filter(|it| it.name == STEP).flat_map(|it| it.outputs.keys()).collect();
        let plan = self.plan(ports.iter().map(|port| format!("{STEP}.{port}")).collect())?;
        let invocation = &plan.stages.first().ok_or("the plan has no stage")?.invocation;
        let step = invocation.steps.iter().find(|it| it.name == STEP).ok_or("the plan lacks the step")?;

        let mut outcome = Outcome::default();
        if step.sink {
            (outcome.events, outcome.dead_letters) = self.feed(invocation, STEP, usize::MAX)?;
        }
        let count: usize = self.streams.iter().filter_map(|(_, events)| events.as_array()).map(Vec::len).sum();
        for (index, port) in step.outputs.iter().enumerate() {
            let tap = penstock_model::invocation::flow(STEP, &port.name);
            let (events, dead_letters) = self.feed(invocation, &tap, usize::MAX)?;
            if step.state.is_some() {
                let (again, _) = self.feed(invocation, &tap, count.div_ceil(RESTARTS).max(1))?;
                same_after_restarts(&events, &again)?;
            }
            if index == 0 {
                (outcome.events, outcome.dead_letters) = (events.clone(), dead_letters);
            }
            outcome.ports.insert(port.name.clone(), events);
        }
        Ok(outcome)
    }

    fn manifests(&self) -> Result<Vec<Json>, String> {
        self.fault.clone().map_or(Ok(()), Err)?;
        serde_saphyr::from_multiple(&self.catalog.descriptions()).map_err(|why| why.to_string())
    }

    fn plan(&self, observed: Vec<String>) -> Result<PipelinePlan, String> {
        let mut documents = self.manifests()?;
        let is_meant = |it: &&Json| self.element.as_deref().is_none_or(|name| it["metadata"]["name"] == name);
        let manifest = documents.iter().find(is_meant).ok_or("the catalog has no such element")?;
        let (element, spec) = (&manifest["metadata"]["name"], &manifest["spec"]);
        let mut example = Example { knowledge: self.knowledge.clone(), ..Example::default() };
        for (number, (spec, _)) in (1..).zip(&self.streams) {
            let name = format!("input-{number}");
            let spec = spec.as_object().ok_or("a stream is written like `{fields: [{name: x, type: float}]}`")?;
            example.steps.push(json!({"name": name, "stream": name}));
            example.streams.insert(name, spec.clone());
        }
        let from: Vec<_> = example.steps.iter().map(|step| step["name"].clone()).collect();
        example.steps.push(json!({"name": STEP, "element": element, "from": from, "with": self.with}));
        // A pipeline needs a sink.
        if let Some(port) = spec["outputs"][0]["name"].as_str() {
            let from = from.first().cloned().unwrap_or_else(|| format!("{STEP}.{port}").into());
            example.steps.push(json!({"name": "unused", "element": "log", "from": [from]}));
        }
        documents.extend(example.manifests());

        let standard = penstock_standard::descriptions().iter().filter(|it| ["convert-unit", "log"].contains(&it.name));
        let standard = standard.map(|it| it.manifest.read()).collect::<Result<Vec<_>, _>>()?;
        let options =
            Options { single_process: Some(SingleProcess { observed, is_live: false }), ..Options::default() };
        let mut plan = Workspace::load(&documents, &standard, &[], "default").plan(&options);
        let errors: Vec<_> = plan.diagnostics.iter().filter(|it| it.is_error()).map(ToString::to_string).collect();
        plan.pipelines.pop().filter(|_| errors.is_empty()).ok_or_else(|| errors.join("\n"))
    }

    /// The tapped events and the dead letters.
    fn feed(&self, invocation: &Invocation, tap: &str, restart_every: usize) -> Result<(Vec<Json>, Vec<Json>), String> {
        let events_of = |name: &str| {
            let (_, events) = self.streams.get(name.strip_prefix("input-")?.parse::<usize>().ok()? - 1)?;
            Some(events.as_array()?.iter().zip(1..))
        };
        let inputs: Option<Vec<_>> = invocation.inputs.iter().map(|input| events_of(&input.step)).collect();
        let mut inputs = inputs.ok_or("a stream's events are written as a list, like `[{x: 1}, {x: 2}]`")?;
        let catalog = penstock_standard::catalog().merged(self.catalog.clone());
        let options = local::Options { taps: vec![tap.to_owned()], live: tap == STEP, ..local::Options::default() };
        let (mut events, mut dead_letters) = (Vec::new(), Vec::new());
        let run = || {
            let (mut local, mut fed) = (Local::new(invocation, &catalog, options)?, 0);
            while let Some(input) = local.slowest_input() {
                match inputs[input].next() {
                    Some((event, line)) => local.push_json(input, event.to_string().as_bytes(), line),
                    None => local.end(input),
                }
                fed += 1;
                if fed % restart_every == 0 {
                    local.restart()?;
                }
            }
            self.polls.iter().try_for_each(|now| local.process(*now))?;
            local.drain(&mut events, &mut dead_letters)
        };
        run().map_err(|why| why.to_string())?;
        Ok((lines(&events)?, lines(&dead_letters)?))
    }
}

impl Outcome {
    /// Fails the test unless the first port has emitted just these events, and there is no dead letter.
    #[track_caller]
    pub fn assert_emits(&self, expected: impl Written) {
        assert!(self.dead_letters.is_empty(), "there are dead letters:{}", listed(&self.dead_letters));
        assert_events(&self.events, expected);
    }
}

/// Fails the test unless the events are these, but for the rounding of floats.
#[track_caller]
pub fn assert_events(events: &[Json], expected: impl Written) {
    let expected = or_fail(expected.read());
    let listing = listed(expected.as_array().map_or(std::slice::from_ref(&expected), Vec::as_slice));
    assert!(alike(&events.into(), &expected), "it emitted:{}\nbut expected were:{listing}", listed(events));
}

fn alike(got: &Json, expected: &Json) -> bool {
    match (got, expected) {
        (Json::Number(number), _) if number.is_f64() => {
            got.as_f64().zip(expected.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 1e-9 * a.abs().max(b.abs()))
        }
        (Json::Array(got), Json::Array(expected)) => {
            got.len() == expected.len() && got.iter().zip(expected).all(|(got, expected)| alike(got, expected))
        }
        (Json::Object(got), Json::Object(expected)) => {
            got.len() == expected.len()
                && got.iter().all(|(key, got)| expected.get(key).is_some_and(|it| alike(got, it)))
        }
        _ => got == expected,
    }
}

/// The order of different members' events depends on batching, so order does not count.
fn same_after_restarts(calm: &[Json], disturbed: &[Json]) -> Result<(), String> {
    let mut surplus = BTreeMap::<_, i64>::new();
    calm.iter().for_each(|event| *surplus.entry(event.to_string()).or_default() += 1);
    disturbed.iter().for_each(|event| *surplus.entry(event.to_string()).or_default() -= 1);
    let Some((event, surplus)) = surplus.iter().find(|(_, surplus)| **surplus != 0) else { return Ok(()) };
    let change = if *surplus > 0 { "no longer emits" } else { "also emits" };
    Err(format!("with restarts it {change} {event}; all that it remembers must be stored in its group"))
}

fn lines(bytes: &[u8]) -> Result<Vec<Json>, String> {
    serde_json::Deserializer::from_slice(bytes).into_iter().collect::<Result<_, _>>().map_err(|why| why.to_string())
}

fn listed(events: &[Json]) -> String {
    if events.is_empty() { " nothing".into() } else { events.iter().map(|event| format!("\n  {event}")).collect() }
}

#[track_caller]
#[expect(clippy::panic, reason = "it is how a test fails")]
fn or_fail<T>(result: Result<T, String>) -> T {
    match result {
        Ok(value) => value,
        Err(fault) => panic!("{fault}"),
    }
}
