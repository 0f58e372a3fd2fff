//! The search itself: depth first, with what is found for each need kept, and the depth raised one step at a time.

use std::{collections::HashMap, rc::Rc};

use indexmap::IndexMap;
use penstock_model::resources::{AgentKind, Role, Step, Strategy};

use super::{
    moves::{Move, moves},
    need::Need,
};
use crate::{
    Diagnostic, Path, ResourceId,
    context::Context,
    draft::Library,
    knowledge::Knowledge,
    passes::{node::PortId, offer::Offer, resolve::Element, steps::Builder},
};

/// The most steps between a stream and the goal.
pub const DEPTH: usize = 8;
/// The work of one search, in comparisons of a field with a want.
pub const EFFORT: usize = 3_000_000;
/// What it costs to plan one step, in that unit.
pub const TRIAL: usize = 500;
/// How many ways with steps are kept for each need.
const KEPT: usize = 12;
/// How many ways are tried for each of several inputs.
const PAIRED: usize = 4;

/// A step that the planner has taken, with all that leads to it.
pub struct Way {
    pub step: Step,
    pub from: Vec<Rc<Way>>,
    pub port: PortId,
    /// The keys of `with` that are guesses, each with a note.
    pub choices: Vec<(String, String)>,
    /// The lower, the better.
    pub cost: usize,
    /// Its streams and elements, sorted. Ways with the same are mere rearrangements.
    pub parts: Vec<String>,
    pub observes: Option<String>,
}

pub type Ways = Rc<[Rc<Way>]>;

pub struct Search<'a> {
    pub library: &'a Library,
    pub knowledge: &'a Knowledge,
    /// Its graph holds every step that was tried.
    pub builder: Builder<'a, 'a>,
    pub elements: Vec<Element<'a>>,
    pub streams: Vec<Rc<Way>>,
    pub effort: usize,
    /// Why the planner first refused a step of each element.
    pub refusals: IndexMap<&'a str, String>,
    pub tried: HashMap<String, Option<Rc<Way>>>,
    known: HashMap<(String, usize), Ways>,
}

impl<'a> Search<'a> {
    pub fn new(library: &'a Library, id: &'a ResourceId) -> Self {
        let Library { resources, options } = library;
        let knowledge = resources.knowledge(&id.namespace);
        let mut builder = Builder::new(Context::new(id, knowledge), resources, options);
        let sound = |name| builder.resolver.element(name, &Path::spec(), &mut builder.cx);
        let elements = resources.elements(&id.namespace).map(|it| it.id.name.as_str()).filter_map(sound).collect();
        let read = |name: String| {
            let step = Step { name: name.clone(), stream: Some(name.clone()), ..Step::default() };
            let node = builder.stream_step(&step, &name, &Path::spec())?;
            let observes = builder.graph.nodes[node].reading()?.spec.observes.clone();
            let (from, choices, port) = (Vec::new(), Vec::new(), PortId { node, port: 0 });
            Some(Rc::new(Way { step, from, port, choices, cost: 1, parts: vec![name], observes }))
        };
        let streams = library.streams().into_iter().map(|it| it.name).filter_map(read).collect();
        let (refusals, tried, known) = Default::default();
        Self { library, knowledge, builder, elements, streams, effort: EFFORT, refusals, tried, known }
    }

    pub fn offer(&self, way: &Way) -> &Offer {
        self.builder.graph.offer(way.port)
    }

    /// Whether there was that much left.
    pub fn spend(&mut self, effort: usize) -> bool {
        self.effort = if self.builder.has_room() { self.effort.saturating_sub(effort) } else { 0 };
        self.effort > 0
    }

    pub fn can_meet(&mut self, need: &Need) -> bool {
        !self.best(need, 1).is_empty()
    }

    /// Goes no deeper than it takes to find `enough` ways.
    pub fn best(&mut self, need: &Need, enough: usize) -> Vec<Rc<Way>> {
        let mut found = Vec::new();
        for depth in 0..=DEPTH {
            found.extend(self.ways(need, depth).iter().cloned());
            rank(&mut found);
            if found.len() >= enough {
                break;
            }
        }
        found
    }

    /// The ways to meet a need with no more than `depth` steps behind any stream, best first.
    fn ways(&mut self, need: &Need, depth: usize) -> Ways {
        let key = (serde_json::to_string(need).unwrap_or_default(), depth);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let found: Ways = match depth {
            0 => self.streams.clone().into_iter().filter(|stream| self.meets(stream, need)).collect(),
            _ => self.ways(need, 0).iter().cloned().chain(self.with_steps(need, depth)).collect(),
        };
        if self.effort > 0 {
            self.known.insert(key, found.clone());
        }
        found
    }

    pub fn meets(&mut self, way: &Way, need: &Need) -> bool {
        self.spend(1 + self.offer(way).fields.len() * need.wants().count())
            && need.is_met_by(self.offer(way), self.knowledge)
    }

    fn with_steps(&mut self, need: &Need, depth: usize) -> Vec<Rc<Way>> {
        // A part that cannot be had by itself rules out the whole, and that is far cheaper to learn.
        let parts = need.parts();
        if !self.spend(TRIAL) || parts.len() > 1 && parts.iter().any(|part| self.ways(part, depth).is_empty()) {
            return Vec::new();
        }
        let mut found = self.joined(need, depth);
        for by in self.moves(need) {
            let inputs: Vec<_> = by.needs().iter().map(|need| self.ways(need, depth - 1)).collect();
            let enough = found.len() + KEPT;
            for from in combinations(&inputs) {
                let is_of_use = found.len() < enough && !from.iter().any(|way| self.meets(way, need));
                let way = is_of_use.then(|| self.take(&by, &from, &[])).flatten();
                found.extend(way.filter(|way| self.meets(way, need)));
            }
        }
        rank(&mut found);
        found.truncate(KEPT);
        found
    }

    pub fn moves(&mut self, need: &Need) -> Vec<Move<'a>> {
        let processors = self.elements.iter().filter(|it| it.spec.role == Role::Processor);
        let found: Vec<_> = processors.flat_map(|element| moves(*element, need, self.knowledge)).collect();
        if self.spend(self.elements.len() * need.wants().count() + found.len()) { found } else { Vec::new() }
    }

    /// The ways that bring some of the fields from one side, and the rest from another.
    fn joined(&mut self, need: &Need, depth: usize) -> Vec<Rc<Way>> {
        let mut found = Vec::new();
        let first = need.wants().next().filter(|_| need.events.is_empty() && need.wants().count() > 1);
        let Some(first) = first.cloned().map(Need::of_field) else { return found };
        let joiners = self.joiners();
        for left in self.ways(&first, depth - 1).iter().take(KEPT) {
            let rest = need.beyond(self.offer(left), self.knowledge);
            if rest == Need::default() {
                continue;
            }
            let mut rights = self.ways(&rest, depth - 1).to_vec();
            rights.retain(|right| right.port != left.port && !self.meets(right, need));
            rights.sort_by_cached_key(|right| right.cost + self.strangeness(&[left.clone(), right.clone()]));
            for right in rights.into_iter().take(PAIRED) {
                let way = joiners.iter().find_map(|by| self.take(by, &[left.clone(), right.clone()], &[]));
                found.extend(way.filter(|way| self.meets(way, need)));
            }
        }
        found
    }

    /// The elements that put any two events side by side, those that ask for least first.
    fn joiners(&self) -> Vec<Move<'a>> {
        let joins = |it: &&Element<'a>| {
            let keeps_both =
                it.spec.outputs.first().is_some_and(|it| it.strategy == Strategy::Keep && it.input.is_none());
            keeps_both && it.spec.inputs.len() == 2 && it.spec.kind() == AgentKind::Compose
        };
        let mut found: Vec<_> =
            self.elements.iter().filter(joins).map(|it| Move { is_generic: true, ..Move::plain(*it) }).collect();
        found.retain(|by| by.needs().iter().all(|need| *need == Need::default()));
        found.sort_by_key(|by| by.element.spec.parameters.iter().filter(|it| !it.optional).count());
        found
    }
}

/// A way for each input. Two inputs never read the same port.
pub fn combinations<W: AsRef<[Rc<Way>]>>(inputs: &[W]) -> Vec<Vec<Rc<Way>>> {
    let (each, most) = if inputs.len() == 1 { (usize::MAX, usize::MAX) } else { (PAIRED, PAIRED.pow(3)) };
    inputs.iter().fold(vec![Vec::new()], |begun, ways| {
        let longer = begun.iter().flat_map(|begun: &Vec<Rc<Way>>| {
            let others = ways.as_ref().iter().filter(|way| begun.iter().all(|it| it.port != way.port)).take(each);
            others.map(|way| begun.iter().chain([way]).cloned().collect())
        });
        longer.take(most).collect()
    })
}

/// Best first, and without those that only rearrange a better one or add to it.
pub fn rank(ways: &mut Vec<Rc<Way>>) {
    ways.sort_by(|a, b| (a.cost, &a.parts).cmp(&(b.cost, &b.parts)));
    for way in std::mem::take(ways) {
        let is_within = |better: &Rc<Way>| {
            let mut own = way.parts.iter();
            better.parts.iter().all(|part| own.any(|it| it == part))
        };
        if !ways.iter().any(is_within) {
            ways.push(way);
        }
    }
}

/// A diagnostic without the name of its step or resource.
pub fn bare(error: &Diagnostic) -> String {
    let message = error.message.split_once(": ").unwrap_or_default().1;
    error.help.iter().fold(message.to_owned(), |message, help| format!("{message}; {help}"))
}
