//! Checks that the steps form a graph without cycles, and puts them in order.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
};

use penstock_model::resources::{ElementSpec, Step};

use super::node::OUT;
use crate::{
    Code, Path,
    context::Context,
    wording::{counted, list},
};

/// A port as a `from` or an export names it.
pub struct Source<'a> {
    pub step: usize,
    pub port: &'a str,
    pub path: Path,
}

/// The steps of a pipeline, by name.
pub struct Steps<'a> {
    steps: &'a [Step],
    numbers: HashMap<&'a str, usize>,
}

pub fn step_path(index: usize) -> Path {
    Path::spec().join("steps").join(index)
}

impl<'a> Steps<'a> {
    pub fn new(steps: &'a [Step], cx: &mut Context<'_>) -> Self {
        let mut numbers = HashMap::new();
        for (index, step) in steps.iter().enumerate() {
            if *numbers.entry(step.name.as_str()).or_insert(index) != index {
                cx.step = Some(step.name.clone());
                cx.error(Code::DuplicateName, &step_path(index).join("name"), "an earlier step has the same name")
                    .advise(match step.sketched() {
                        Some(_) => "give one a `name` of its own; without, a sketched step goes by its label",
                        None => "rename one",
                    });
            }
        }
        cx.step = None;
        Self { steps, numbers }
    }

    /// Reads `STEP` or `STEP.PORT`.
    pub fn find<'r>(&self, reference: &'r str) -> Option<(usize, &'r str)> {
        let whole = self.numbers.get(reference).map(|step| (*step, OUT));
        whole.or_else(|| reference.split_once('.').and_then(|(step, port)| Some((*self.numbers.get(step)?, port))))
    }

    pub fn source(&self, reference: &'a str, path: Path, cx: &mut Context<'_>) -> Option<Source<'a>> {
        let Some((step, port)) = self.find(reference) else {
            let name = reference.split('.').next().unwrap_or_default();
            let help = cx.suggest(name, self.steps.iter().map(|step| &step.name), "the steps are");
            cx.error(Code::UnknownStep, &path, format!("there is no step `{name}`")).with_help(help);
            return None;
        };
        Some(Source { step, port, path })
    }

    /// What a step reads: `None` for each source that is unknown, and a last `None` if there are too many or too few.
    pub fn sources(
        &self,
        index: usize,
        element: Option<&ElementSpec>,
        cx: &mut Context<'_>,
    ) -> Vec<Option<Source<'a>>> {
        let (step, path) = (&self.steps[index], step_path(index));
        let from = path.join("from");
        let named = step.from.iter().enumerate().map(|(at, reference)| self.source(reference, from.join(at), cx));
        let mut sources: Vec<_> = named.collect();
        let Some(ElementSpec { inputs, .. }) = element else { return sources };
        if sources.is_empty() && !inputs.is_empty() && index > 0 {
            sources.push(Some(Source { step: index - 1, port: OUT, path: path.join("element") }));
        }
        let takes_many = inputs.iter().any(|input| input.many);
        if sources.len() != inputs.len() && (sources.is_empty() || !takes_many) {
            let reads = if sources.is_empty() { "nothing".to_owned() } else { counted(sources.len(), "step") };
            let element = step.element.as_deref().unwrap_or_default();
            let help = match inputs.len() {
                0 => "leave `from` out".to_owned(),
                _ => format!("under `from`, list a step for {}", list(inputs.iter().map(|it| &it.name), "and one for")),
            };
            let message = format!("`{element}` has {}, but the step reads {reads}", counted(inputs.len(), "input"));
            cx.error(Code::InputCount, &from, message).with_help(help);
            sources.push(None);
        }
        sources
    }

    /// The order in which to look at the steps. Those in or behind a cycle come last.
    pub fn order(&self, sources: &[Vec<Option<Source<'_>>>], cx: &mut Context<'_>) -> Vec<usize> {
        let reads: Vec<Vec<usize>> =
            sources.iter().map(|all| all.iter().flatten().map(|it| it.step).collect()).collect();
        let Order { mut sorted, stuck } = sort(&reads);
        for cycle in cycles(&reads, &stuck) {
            let Some((first, others)) = cycle.split_first() else { continue };
            cx.step = Some(self.steps[*first].name.clone());
            let way = list(others.iter().map(|step| &self.steps[*step].name), "and");
            let way = if others.is_empty() { String::new() } else { format!(", by way of {way}") };
            cx.error(Code::Cycle, &step_path(*first).join("from"), format!("it reads its own events{way}"))
                .advise("change a `from`; a step without one reads the step above it");
        }
        sorted.extend(stuck);
        sorted
    }
}

pub struct Order {
    /// Each after those that it reads, and otherwise as they were.
    pub sorted: Vec<usize>,
    /// Those in or behind a cycle.
    pub stuck: Vec<usize>,
}

/// Sorts a graph in which `reads[i]` are the nodes that node `i` reads.
pub fn sort(reads: &[Vec<usize>]) -> Order {
    let mut readers = vec![Vec::new(); reads.len()];
    for (reader, sources) in reads.iter().enumerate() {
        sources.iter().for_each(|source| readers[*source].push(reader));
    }
    let mut waiting: Vec<usize> = reads.iter().map(Vec::len).collect();
    let mut ready: BinaryHeap<_> = (0..reads.len()).filter(|node| waiting[*node] == 0).map(Reverse).collect();
    let mut sorted = Vec::with_capacity(reads.len());
    while let Some(Reverse(node)) = ready.pop() {
        sorted.push(node);
        for &reader in &readers[node] {
            waiting[reader] -= 1;
            if waiting[reader] == 0 {
                ready.push(Reverse(reader));
            }
        }
    }
    Order { sorted, stuck: (0..reads.len()).filter(|node| waiting[*node] > 0).collect() }
}

/// Cycles that share no node. Every stuck node reads another, so a walk upstream must meet a node that was seen.
fn cycles(reads: &[Vec<usize>], stuck: &[usize]) -> Vec<Vec<usize>> {
    let mut seen = vec![false; reads.len()];
    let mut found = Vec::new();
    for &start in stuck {
        let mut walk = Vec::new();
        let mut next = Some(start);
        while let Some(node) = next.filter(|node| !seen[*node]) {
            seen[node] = true;
            walk.push(node);
            next = reads[node].iter().copied().find(|source| stuck.binary_search(source).is_ok());
        }
        found.extend(walk.iter().position(|node| Some(*node) == next).map(|first| walk.split_off(first)));
    }
    found
}
