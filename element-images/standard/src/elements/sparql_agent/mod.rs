mod matcher;
mod window;

use std::{
    cell::{Cell, LazyCell},
    rc::Rc,
};

use indexmap::IndexSet;
use penstock_sdk::{
    Event, Failure, Group, Output, Setup, SetupError, Stateful, Value,
    model::sparql::{Background, Query},
    timestamp_of,
};
use serde::Deserialize;

use self::{
    matcher::{Fire, Matcher},
    window::{Held, Memory},
};
use crate::sparql::{Budget, Graph, Lifter, Node, Outlet, Prepared, Row, Scene, fingerprint};

pub struct SparqlAgent {
    filter: Option<Prepared>,
    matcher: Option<Matcher>,
    deriver: Option<Prepared>,
    outlets: Vec<Outlet>,
    lifter: Lifter,
    facts: Graph,
    max_work: usize,
    /// The triples of all the windows that are kept indexed.
    indexed: Rc<Cell<usize>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    filter: Option<Query>,
    matcher: Option<Query>,
    deriver: Option<Query>,
    fire: Fire,
    #[serde(default)]
    outputs: Vec<Outlet>,
    max_work: usize,
    background: Background,
}

/// Each with its port.
type Derived = Vec<(usize, Vec<Value>)>;

impl Stateful for SparqlAgent {
    type State = Memory;
    type Item = Held;

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { filter, matcher, deriver, fire, outputs, max_work, background } = setup.parameters()?;
        let knowledge = fingerprint(background.facts.bytes().chain(background.hierarchy.bytes()));
        let (lifter, facts) = Lifter::new(setup, background)?;
        let [filter, matcher, deriver] = [filter, matcher, deriver].map(|query| query.map(Prepared::new).transpose());
        let matcher = matcher?.map(|query| Matcher::new(setup, query, fire, &lifter, knowledge)).transpose()?;
        let (filter, deriver) = (filter?, deriver?);
        Ok(Self { filter, matcher, deriver, outlets: outputs, lifter, facts, max_work, indexed: Rc::default() })
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let derived = self.take(event, group);
        if group.queue.is_empty() {
            group.forget();
        }
        derived?.iter().try_for_each(|(port, computed)| out.emit(*port, event.values, computed))
    }
}

impl SparqlAgent {
    fn take(&self, event: Event<'_>, group: &mut Group<'_, Self>) -> Result<Derived, Failure> {
        let triples = self.lifter.lift(event.input, event.time, group.state.taken, event.values)?;
        let (now, budget) = (LazyCell::new(|| Node::time(timestamp_of(event.time))), Budget::new(self.max_work));
        let alone: Graph = triples.iter().cloned().collect();
        let scene = Scene { facts: &self.facts, events: &alone, now: &|| Node::clone(&now), budget: &budget };
        let passes = match &self.filter {
            Some(filter) => scene.solve(filter, &filter.unbound())?,
            None => vec![Row::from_iter([])],
        };
        match &self.matcher {
            _ if passes.is_empty() => Ok(Vec::new()),
            None => self.derive(self.filter.as_ref(), passes, scene),
            Some(matcher) => self.with_window(event, triples, matcher.extent, group, |events, oldest, before| {
                let scene = Scene { events, ..scene };
                let (firing, holding) = matcher.run(scene, &alone, oldest, before)?;
                Ok((self.derive(Some(&matcher.query), firing, scene)?, holding))
            }),
        }
    }

    /// `matches` are solutions of `source`, if there is one.
    fn derive(&self, source: Option<&Prepared>, matches: Vec<Row>, scene: Scene<'_>) -> Result<Derived, Failure> {
        let mut derived = Vec::new();
        match (&self.deriver, source) {
            _ if self.outlets.is_empty() => derived.extend(matches.first().map(|_| (0, Vec::new()))),
            (Some(deriver), _) => {
                let seeds = matches.iter().map(|row| {
                    let given = |name: &String| row[source?.place(name)?].clone();
                    deriver.query.variables.iter().map(given).collect::<Row>()
                });
                // An event passes a filter once, in however many ways that the deriver cannot tell apart.
                let seeds: Vec<_> = match self.matcher {
                    Some(_) => seeds.collect(),
                    None => seeds.collect::<IndexSet<_>>().into_iter().collect(),
                };
                for seed in &seeds {
                    let rows = scene.solve(deriver, seed)?;
                    derived.extend(Outlet::of_graph(&self.outlets, deriver, &rows, &self.lifter, scene)?);
                }
            }
            (None, Some(source)) => {
                for row in &matches {
                    for (port, outlet) in self.outlets.iter().enumerate() {
                        derived.push((port, outlet.of_solution(source, row, scene)?));
                    }
                }
            }
            (None, None) => {}
        }
        Ok(derived)
    }
}
