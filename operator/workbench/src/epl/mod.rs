//! Writes a planned pipeline as a module of Esper's Event Processing Language that gives the same events.
//!
//! Each flow becomes an inner stream, whose events carry their time in microseconds as `_time`. A window's result is
//! dated a microsecond before its end, which stands for Penstock's nanosecond.

mod aggregates;
mod edges;
mod functions;
mod pairs;
mod pattern;
mod row;
mod stateless;
mod syntax;
mod term;
mod turns;

use std::collections::HashMap;

use penstock_model::{
    duration::Duration,
    invocation::{self, Invocation, StepInvocation},
    schema::{Field, FieldType},
};
use serde::de::DeserializeOwned;

use self::{
    row::{Parts, Row},
    term::{NANOS_PER_MILLI, Term},
};
use crate::{project::Project, run};

/// An error says why Esper cannot do exactly the same.
type Exact<T> = Result<T, String>;

/// The elements of the steps that the planner inserts for a step's contexts.
const CONTEXT_TESTS: [&str; 4] = ["in-schedule", "follow-schedule", "in-place", "in-state"];

#[derive(PartialEq)]
pub struct Refusal {
    pub step: String,
    /// Its element, its stream or a context.
    pub subject: String,
    pub why: String,
}

/// The invocation must hold the whole pipeline. `exports` are the flows that leave it without a sink, by name.
pub fn module(project: &Project, invocation: &Invocation, exports: &[(&str, &str)]) -> Result<String, Vec<Refusal>> {
    let (elements, standard) = (project.elements(&invocation.namespace), run::offline_catalog());
    let mut module = Module { until: invocation.until.map(|time| time.as_microsecond()), ..Module::default() };
    let mut refusals = Vec::new();
    let mut note = |step: &str, subject: String, outcome: Exact<()>| {
        refusals.extend(outcome.err().map(|why| Refusal { step: step.to_owned(), subject, why }));
    };
    for input in &invocation.inputs {
        let stream = input.stream.as_deref().unwrap_or_default();
        let stream = stream.strip_prefix(&format!("{}/", invocation.namespace)).unwrap_or(stream);
        note(&input.step, format!("the stream `{stream}`"), module.source(stream, input));
    }
    for step in &invocation.steps {
        let element = elements.get(step.element.as_str());
        let is_standard = element.is_some_and(|it| run::obstacle(&step.element, it, &standard).is_none());
        match step.name.split_once(':').filter(|_| CONTEXT_TESTS.contains(&step.element.as_str())) {
            Some((served, _)) => note(served, "a context".into(), module.step(step, is_standard)),
            None => note(&step.name, format!("the element `{}`", step.element), module.step(step, is_standard)),
        }
    }
    for (name, flow) in exports {
        note(name, "its export".into(), module.flow(flow).and_then(|flow| module.output(name, &flow)));
    }
    refusals.dedup();
    if refusals.is_empty() { Ok(module.finish(invocation)) } else { Err(refusals) }
}

/// An inner stream.
#[derive(Clone)]
struct Flow<'a> {
    name: String,
    fields: &'a [Field],
    /// Its events pass at most so many statements, one after the other, from the start of a turn.
    depth: usize,
    /// Its times may be the last instants of windows, which no number of milliseconds is.
    has_window_times: bool,
}

#[derive(Default)]
struct Module<'a> {
    text: String,
    flows: HashMap<String, Flow<'a>>,
    /// The event type of each stream.
    types: HashMap<String, &'a str>,
    names: usize,
    /// The last phase that a turn needs.
    phases: Option<usize>,
    until: Option<i64>,
}

/// A step, with its inputs behind their `where`.
struct Step<'a> {
    it: &'a StepInvocation,
    inputs: Vec<Flow<'a>>,
}

impl Step<'_> {
    fn parameters<T: DeserializeOwned>(&self) -> Exact<T> {
        serde_json::from_value(self.it.with.clone().into()).map_err(|why| format!("its parameters are unusual: {why}"))
    }

    fn row(&self) -> Row<'_> {
        Row::plain(self.inputs[0].fields)
    }

    fn keys(&self, input: usize) -> Exact<Vec<(String, FieldType)>> {
        let row = Row::plain(self.inputs[input].fields);
        self.it.inputs[input].group_by.iter().map(|name| row.key(name)).collect()
    }

    /// For a step that writes the times of its events.
    fn check_times(&self) -> Exact<()> {
        match self.inputs.iter().any(|input| input.has_window_times) {
            true => Err("it would write the last instant of a window, which is finer than Esper's milliseconds".into()),
            false => Ok(()),
        }
    }
}

fn micros(duration: Duration) -> Exact<i64> {
    let too_fine = || format!("{duration} is finer than Esper's milliseconds");
    (duration.nanos() % NANOS_PER_MILLI == 0).then_some(duration.nanos() / 1000).ok_or_else(too_fine)
}

/// A data window of the events that are at most this much older than the newest. Esper takes `_time` for milliseconds,
/// so the length is stated as if it were. With `#expr` there would be no such trick, but a statement cannot have two.
fn span(micros: i64) -> String {
    format!("#ext_timed(_time, {}L msec)", micros + 1)
}

impl<'a> Module<'a> {
    fn step(&mut self, it: &'a StepInvocation, is_standard: bool) -> Exact<()> {
        self.text += &format!("\n// {}: {}\n", syntax::text(&it.name), syntax::text(&it.element)).replace('\'', "");
        // First, so that the steps behind one that is refused are judged too.
        for port in &it.outputs {
            let name = self.name(&format!("{}_{}", it.name, port.name));
            let flow = Flow { name, fields: &port.fields, depth: 0, has_window_times: false };
            self.flows.insert(invocation::flow(&it.name, &port.name), flow);
        }
        let mut inputs = Vec::new();
        for input in &it.inputs {
            let flow = self.flow(&input.from)?;
            let condition =
                input.condition.as_ref().map(|it| Term::compile(it, &Row::plain(flow.fields))).transpose()?;
            inputs.push(condition.map_or(flow.clone(), |condition| self.narrowed(&it.name, flow, &condition)));
        }
        let step = &Step { it, inputs };
        match (it.element.as_str(), step.inputs.len()) {
            _ if it.sink => step.inputs.iter().try_for_each(|input| self.output(&it.name, input)),
            _ if !is_standard => Err("it is not a standard element".into()),
            ("bridge" | "project" | "rename", 1) => self.copy(step, 0, Vec::new(), None),
            ("filter" | "numeric-filter" | "text-filter", 1) => self.filter(step),
            ("compute" | "convert-unit", 1) => self.compute(step),
            ("route", 1) => self.route(step),
            ("moving-aggregate", 1) => self.moving_aggregate(step),
            ("window-aggregate", 1) => self.window_aggregate(step),
            ("batch-aggregate" | "session-aggregate", 1) => self.batch_aggregate(step),
            ("union", 1..) => self.union(step),
            ("compose", 2) => self.compose(step),
            ("join", 2) => self.join(step),
            ("sequence", 2) => self.sequence(step),
            ("absence", 2) => self.absence(step),
            ("pattern", 1..) => self.pattern(step),
            _ => Err("it has no form in EPL".into()),
        }
    }

    fn narrowed(&mut self, step: &str, flow: Flow<'a>, condition: &Term) -> Flow<'a> {
        let name = self.name(&format!("{step}_in"));
        self.write(format!(
            "insert into {name}\nselect *\nfrom {}\nwhere {}",
            flow.name,
            condition.typed(FieldType::Boolean)
        ));
        Flow { name, depth: flow.depth + 1, ..flow }
    }

    fn flow(&self, name: &str) -> Exact<Flow<'a>> {
        self.flows.get(name).cloned().ok_or_else(|| format!("nothing emits `{name}`"))
    }

    /// A name that nothing else has, and that is no keyword.
    fn name(&mut self, hint: &str) -> String {
        self.names += 1;
        format!("_{}_{}", self.names, syntax::plain(hint))
    }

    fn write(&mut self, statement: String) {
        self.text += &(statement.replace('\n', "\n  ") + ";\n");
    }

    /// Writes the statement that feeds a port. `rest` starts with its `from`, which reads events that are like `source`.
    fn emit(
        &mut self,
        step: &Step<'_>,
        port: usize,
        parts: &Parts<'_>,
        (time, rest): (&str, &str),
        source: &Flow<'_>,
    ) -> Exact<()> {
        let output = step.it.outputs.get(port).ok_or("it lacks a port")?;
        let flow = self.flows.get_mut(&invocation::flow(&step.it.name, &output.name)).ok_or("it lacks a port")?;
        (flow.depth, flow.has_window_times) = (source.depth + 1, source.has_window_times);
        let columns = [vec![format!("{time} as _time")], parts.select(output)?].concat().join(", ");
        let statement = format!("insert into {}\nselect {columns}\n{rest}", flow.name);
        self.write(statement);
        Ok(())
    }

    fn finish(self, invocation: &Invocation) -> String {
        let statements = self.phases.map(turns::statements).unwrap_or_default() + &self.text;
        format!(
            "// The pipeline {}, from `penstock export --epl`. Send each stream's events in the order of their times, and\n\
             // before each, advance Esper's clock to its time. Times are in milliseconds since 1970.\n\
             // Only `_time` is in microseconds, and so are the lengths of `#ext_timed`.\n\n{}{statements}",
            invocation.pipeline,
            syntax::class_for(&statements).unwrap_or_default()
        )
    }
}

/// A clause with these conditions, if there are any.
fn clause(word: &str, conditions: impl IntoIterator<Item = String>) -> String {
    syntax::all(conditions).map(|all| format!("\n{word} {all}")).unwrap_or_default()
}
