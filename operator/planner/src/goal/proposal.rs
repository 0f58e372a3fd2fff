//! Leads the ways that were found into the goal's units and its sink, and writes them as pipelines.

use std::{collections::HashSet, rc::Rc};

use penstock_model::{
    resources::{API_VERSION, Kind, RequiredType, Requirement, Step},
    schema,
    units::Unit,
};
use serde_json::{Value, json};

use super::{
    Choice, Findings, Given, Goal, Proposal, Shortfall,
    moves::Move,
    need::{Need, assign},
    phrase,
    search::{EFFORT, Search, Way, bare, combinations, rank},
};
use crate::{
    Resource,
    context::unit_of,
    expression::Wanted,
    passes::{mediators::CONVERT_UNIT, node::OUT, resolve::Element},
};

/// How many ways are led to their end, since conversions and guesses may still change their order.
const FINISHED: usize = 64;
const LONGEST_NAME: usize = 50;

impl<'a> Search<'a> {
    /// `ends` are the elements that the wanted events then go through, the last of them a sink.
    pub fn findings(&mut self, goal: &Goal, ends: &[Element<'a>], limit: usize) -> Findings {
        let wants = goal.wants();
        let carried = (0, Need::default().and([goal.events()], [wants.iter().map(before_conversion).collect()]));
        let mut ends: Vec<_> = ends.iter().map(|end| Move { carried: carried.clone(), ..Move::plain(*end) }).collect();
        let needs = ends.first().map(Move::needs).unwrap_or_default();
        let mut inputs: Vec<_> = needs.iter().map(|need| self.best(need, limit)).collect();
        if let (Some(class), Some(main), Some(end)) = (&goal.event_type, inputs.first_mut(), ends.first_mut())
            && main.is_empty()
        {
            *main = self.picked(class, end, limit);
        }
        let complete = self.effort > 0;

        self.effort = EFFORT;
        let finished = combinations(&inputs).into_iter().take(FINISHED).filter_map(|it| self.finish(it, &wants, &ends));
        let (mut ways, gives): (Vec<_>, Vec<_>) = finished.map(|(way, gives)| (way.clone(), (way.port, gives))).unzip();
        rank(&mut ways);
        let (namespace, resources) = (&self.library.options.namespace, &self.library.resources);
        let mut names = resources.of_kind(Kind::Pipeline, namespace).map(|it| it.id.name.clone()).collect();
        let mut refused = Vec::new();
        let proposals = ways.iter().filter_map(|way| {
            let gives = gives.iter().find(|(port, _)| *port == way.port)?.1.clone();
            self.proposal(way, gives, &mut names).map_err(|shortfall| refused.push(shortfall)).ok()
        });
        let pipelines: Vec<_> = proposals.take(limit).collect();
        let nearest = match pipelines.is_empty() {
            true if refused.is_empty() => ends.first().map(|end| self.nearest(end)).unwrap_or_default(),
            true => refused,
            false => Vec::new(),
        };
        Findings { pipelines, nearest, complete }
    }

    /// The ways to events of which only some are of a class, as their data tell. `end` then picks those out.
    fn picked(&mut self, class: &str, end: &mut Move<'a>, limit: usize) -> Vec<Rc<Way>> {
        let mut loose = Move { condition: Some(format!("isA({})", json!(class))), ..end.clone() };
        loose.carried.1.events.iter_mut().for_each(|events| events.event_type = None);
        let mut ways = loose.needs().first().map(|need| self.best(need, limit)).unwrap_or_default();
        ways.retain(|way| {
            let test = self.offer(way).compile(
                loose.condition.as_deref().unwrap_or_default(),
                Wanted::CONDITION,
                &self.builder.cx,
            );
            test.is_ok_and(|test| !test.uses.is_empty())
        });
        if !ways.is_empty() {
            *end = loose;
        }
        ways
    }

    fn finish(
        &mut self,
        mut from: Vec<Rc<Way>>,
        wants: &[Requirement],
        ends: &[Move<'a>],
    ) -> Option<(Rc<Way>, Vec<Given>)> {
        let main = from.first_mut()?;
        let (mut fields, mut gives) = (Vec::new(), Vec::new());
        let offer = self.offer(main).clone();
        let found = |name: &str| schema::find(&offer.fields, name).map(|(_, field)| field);
        let is_as_wanted = |want: &Requirement, name: &str| {
            want.unit.as_ref().is_none_or(|unit| found(name).and_then(unit_of) == Unit::parse(unit).ok())
        };
        let sought: Vec<_> = wants.iter().map(before_conversion).collect();
        let assigned = assign(&sought, &offer, self.knowledge, |at, name| is_as_wanted(&wants[at], name));
        for (want, candidates) in wants.iter().zip(assigned) {
            let (field, others) = candidates.split_first()?;
            if !is_as_wanted(want, field) {
                let element = *self.elements.iter().find(|it| it.name == CONVERT_UNIT)?;
                let with = [("field", Some(field)), ("to", want.unit.as_ref())];
                let with = with.into_iter().map(|(key, value)| (key.to_owned(), json!(value))).collect();
                *main = self.take(&Move { with, ..Move::plain(element) }, std::slice::from_ref(main), &[])?;
            }
            if want.r#type != before_conversion(want).r#type {
                *main = self.retyped(main, field, want)?;
            }
            fields.push(field.clone());
            gives.push(Given { wanted: phrase::of_field(want), field: field.clone(), alternatives: others.to_vec() });
        }
        for end in ends {
            from = vec![self.take(end, &from, &fields)?];
        }
        Some((from.pop()?, gives))
    }

    /// The way, with a step that gives the field the wanted type if it lacks that.
    fn retyped(&mut self, way: &Rc<Way>, field: &str, want: &Requirement) -> Option<Rc<Way>> {
        let (name, unit) = (field.to_owned(), want.unit.clone());
        let need = Need::of_field(Requirement { name, unit, r#type: want.r#type, ..Requirement::default() });
        if self.meets(way, &need) {
            return Some(way.clone());
        }
        let generic = self.moves(&need).into_iter().filter(|by| by.is_generic && by.needs().len() == 1);
        let mut taken = generic.filter_map(|by| {
            self.take(&by, std::slice::from_ref(way), &[field.to_owned()]).filter(|way| self.meets(way, &need))
        });
        taken.next()
    }

    fn proposal(&self, way: &Rc<Way>, gives: Vec<Given>, names: &mut HashSet<String>) -> Result<Proposal, Shortfall> {
        let mut writer = Writer { search: self, written: Vec::new(), names: HashSet::new(), choices: Vec::new() };
        writer.write(way);
        let Writer { written, choices, .. } = writer;
        let steps: Vec<_> = written.into_iter().map(|(_, step)| step).collect();
        let mut telling = steps.iter().rev().skip(1).filter(|it| it.element.as_deref() != Some(CONVERT_UNIT));
        let last = telling.next().filter(|it| it.element.is_some());
        let words: Vec<_> = steps.first().into_iter().chain(last).chain(steps.last()).map(|it| &*it.name).collect();
        let name = free_name(&words.join("-").to_lowercase().replace('_', "-"), names);
        let mut metadata = json!({"name": name});
        if self.library.options.namespace != crate::Options::default().namespace {
            metadata["namespace"] = self.library.options.namespace.as_str().into();
        }
        let manifest: Value =
            json!({"apiVersion": API_VERSION, "kind": Kind::Pipeline, "metadata": metadata, "spec": {"steps": steps}});

        let (summary, options) = (way.summary(), &self.library.options);
        let outcome =
            Resource::parse(&manifest, &options.namespace).map(|it| self.library.resources.plan(&it, options));
        let outcome = outcome.unwrap_or_default();
        match outcome.plan {
            Some(_) => Ok(Proposal { name, summary, gives, choices, manifest }),
            None => Err(Shortfall { summary, reasons: outcome.diagnostics.iter().map(bare).collect() }),
        }
    }
}

/// A conversion gives floats, so a whole number in some unit can be made only after it.
fn before_conversion(want: &Requirement) -> Requirement {
    let is_whole = want.unit.is_some() && want.r#type == Some(RequiredType::Integer);
    Requirement { r#type: if is_whole { Some(RequiredType::Number) } else { want.r#type }, ..want.clone() }
}

impl Way {
    /// As in "(inlet + outlet) → compose → log".
    pub fn summary(&self) -> String {
        let is_bare = |way: &Way| self.from.len() == 1 || way.from.is_empty();
        let source = |way: &Rc<Way>| if is_bare(way) { way.summary() } else { format!("({})", way.summary()) };
        let sources: Vec<_> = self.from.iter().map(source).collect();
        match sources.as_slice() {
            [] => self.step.name.clone(),
            [only] => format!("{only} → {}", self.step.name),
            several => format!("({}) → {}", several.join(" + "), self.step.name),
        }
    }
}

struct Writer<'w, 'a> {
    search: &'w Search<'a>,
    /// Each with its node.
    written: Vec<(usize, Step)>,
    names: HashSet<String>,
    choices: Vec<Choice>,
}

impl Writer<'_, '_> {
    /// Writes a step once, below its sources. Returns what `from` calls its port.
    fn write(&mut self, way: &Way) -> String {
        let known = self.written.iter().find(|(node, _)| *node == way.port.node).map(|(_, step)| step.name.clone());
        let name = known.unwrap_or_else(|| {
            let mut from: Vec<_> = way.from.iter().map(|source| self.write(source)).collect();
            if self.written.last().is_some_and(|(_, above)| from == [above.name.as_str()]) {
                from.clear();
            }
            let name = free_name(&way.step.name.replace(['/', '.'], "-"), &mut self.names);
            let choice =
                |(key, note): &(String, String)| Choice { step: name.clone(), key: key.clone(), note: note.clone() };
            self.choices.extend(way.choices.iter().map(choice));
            self.written.push((way.port.node, Step { name: name.clone(), from, ..way.step.clone() }));
            name
        });
        let port = self.search.builder.graph.nodes[way.port.node].ports.get(way.port.port);
        port.filter(|port| port.name != OUT).map_or(name.clone(), |port| format!("{name}.{}", port.name))
    }
}

fn free_name(wanted: &str, taken: &mut HashSet<String>) -> String {
    let wanted: String = wanted.chars().take(LONGEST_NAME).collect();
    let wanted = wanted.trim_end_matches('-');
    let mut names = [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{wanted}-{number}")));
    names.find(|name| taken.insert(name.clone())).unwrap_or_default()
}
