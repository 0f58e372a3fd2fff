//! Makes up patterns over [`Reading`](super::Reading)s, and writes them as a user would.

use fastrand::Rng;
use penstock_sdk::model::expression::Comparison;
use serde_json::{Value, json};

/// It defines [`CLASSES`] by the property that `n` means.
pub const MODEL: &str = "x:One owl:equivalentClass [owl:onProperty x:n ; owl:hasValue 1] ; rdfs:subClassOf x:Odd .
    x:Three owl:equivalentClass [owl:onProperty x:n ; owl:hasValue 3] ; rdfs:subClassOf x:Odd .
    x:High owl:equivalentClass [owl:onProperty x:n ;
        owl:someValuesFrom [owl:onDatatype xsd:integer ; owl:withRestrictions ([xsd:minInclusive 2])]] .
    x:Low owl:complementOf x:High . x:Some owl:unionOf (x:One x:High) . x:Top owl:intersectionOf (x:Odd x:High) .";
/// Each with the values of `n` of its events.
pub const CLASSES: [(&str, &[i64]); 5] =
    [("x:Odd", &[1, 3]), ("x:High", &[2, 3]), ("x:Low", &[0, 1]), ("x:Some", &[1, 2, 3]), ("x:Top", &[3])];

pub enum Node {
    Part(usize),
    Sequence(Vec<Node>),
    AllOf(Vec<Node>),
    AnyOf(Vec<Node>),
    /// A sequence that may be left out.
    Maybe(Vec<Node>),
}

#[derive(Default)]
pub struct Part {
    pub input: usize,
    pub negated: bool,
    /// A place in [`CLASSES`].
    pub class: Option<usize>,
    pub tests: Vec<Test>,
    pub repeats: bool,
    pub min: usize,
    pub max: usize,
    pub consecutive: bool,
    /// Its trend is that `n` does not fall.
    pub rising: bool,
}

/// A condition on an event's `n`.
pub enum Test {
    Constant(Comparison, i64),
    /// Against that of another part.
    Other(Comparison, usize),
    /// Against that of the first event of another part's run.
    First(Comparison, usize),
    /// With that of another part, it is even.
    Sum(usize),
    /// How far it is above that of another part, against 1; with `true`, above or below.
    Gap(Comparison, usize, bool),
    /// It is at most the length of another part's run.
    Size(usize),
}

pub struct Case {
    pub inputs: usize,
    pub parts: Vec<Part>,
    pub shape: Node,
    pub within: i64,
    /// A part that must have events, but not exactly two.
    pub having: Option<usize>,
}

impl Case {
    pub fn random(random: &mut Rng) -> Self {
        loop {
            let (inputs, within) = (random.usize(1..=3), random.i64(2..9));
            let mut case = Self { inputs, parts: vec![], shape: Node::Part(0), within, having: None };
            case.shape = case.group(0, random);
            let matched: Vec<_> = (0..case.parts.len()).filter(|part| !case.parts[*part].negated).collect();
            let runs = case.parts.iter().filter(|part| part.repeats).count();
            if case.may_be_empty(&case.shape) || matched.len() > 4 || runs > 2 {
                continue;
            }
            for own in 0..case.parts.len() {
                let seen = matched.iter().copied().filter(|other| *other < own || case.parts[own].negated);
                let seen: Vec<_> = seen.collect();
                let count = random.choice([0, 0, 1, 1, 2]).unwrap();
                case.parts[own].tests = (0..count).map(|_| case.test(&seen, random)).collect();
            }
            case.having = random.choice(matched).filter(|_| random.u8(..6) == 0);
            return case;
        }
    }

    /// Gives about half of the parts an `is`.
    pub fn ask_for_classes(&mut self, random: &mut Rng) {
        self.parts.iter_mut().for_each(|part| part.class = random.bool().then(|| random.usize(..CLASSES.len())));
    }

    fn group(&mut self, depth: u8, random: &mut Rng) -> Node {
        let kind = random.u8(..5);
        let item = |_| match random.u8(..10) {
            0 | 1 if depth < 2 => self.group(depth + 1, random),
            2..5 if kind != 0 => self.part(true, random),
            5 if depth < 2 && random.bool() => {
                let first = self.part(false, random);
                self.parts.last_mut().into_iter().for_each(|part| part.min = part.min.max(1));
                Node::Maybe(vec![first, self.part(random.bool(), random)])
            }
            _ => self.part(false, random),
        };
        let nodes = (0..[2, 3, 2, 3, 4][usize::from(kind)] - depth.min(kind / 3)).map(item).collect();
        match kind {
            0 => Node::AnyOf(nodes),
            1 => Node::AllOf(nodes),
            _ => Node::Sequence(nodes),
        }
    }

    fn part(&mut self, negated: bool, random: &mut Rng) -> Node {
        let mut part = Part { input: random.usize(..self.inputs), negated, min: 1, max: 1, ..Part::default() };
        if !negated && random.u8(..3) == 0 {
            (part.min, part.max) = random.choice([(0, 1), (0, 99), (1, 1), (1, 3), (1, 99), (2, 2), (2, 99)]).unwrap();
            (part.repeats, part.consecutive, part.rising) = (true, random.u8(..4) == 0, random.u8(..4) == 0);
        }
        self.parts.push(part);
        Node::Part(self.parts.len() - 1)
    }

    fn test(&self, seen: &[usize], random: &mut Rng) -> Test {
        use Comparison::*;
        let comparison = random.choice([Equal, Equal, Equal, Equal, Unequal, Less, AtMost, AtLeast, Greater]).unwrap();
        match random.choice(seen).filter(|_| random.u8(..3) > 0) {
            Some(other) if self.parts[*other].repeats && random.bool() => Test::Size(*other),
            Some(other) if self.parts[*other].repeats => Test::First(comparison, *other),
            Some(other) if random.u8(..4) == 0 => Test::Sum(*other),
            Some(other) if random.u8(..3) == 0 => Test::Gap(comparison, *other, random.bool()),
            Some(other) => Test::Other(comparison, *other),
            None => Test::Constant(comparison, random.i64(1..3)),
        }
    }

    fn may_be_empty(&self, node: &Node) -> bool {
        match node {
            Node::Part(part) => self.parts[*part].negated || self.parts[*part].min == 0,
            Node::Maybe(_) => true,
            Node::AnyOf(nodes) => nodes.iter().any(|node| self.may_be_empty(node)),
            Node::Sequence(nodes) | Node::AllOf(nodes) => nodes.iter().all(|node| self.may_be_empty(node)),
        }
    }

    pub fn having(&self) -> Option<String> {
        self.having.map(|part| match self.parts[part].repeats {
            true => format!("size(p{part}) > 0 && size(p{part}) != 2"),
            false => format!("has(p{part}.t)"),
        })
    }

    pub fn written(&self, node: &Node) -> Value {
        let all = |nodes: &[Node]| nodes.iter().map(|node| self.written(node)).collect::<Value>();
        let (number, part) = match node {
            Node::Sequence(nodes) => return json!({"sequence": all(nodes)}),
            Node::AllOf(nodes) => return json!({"allOf": all(nodes)}),
            Node::AnyOf(nodes) => return json!({"anyOf": all(nodes)}),
            Node::Maybe(nodes) => return json!({"sequence": all(nodes), "times": {"min": 0, "max": 1}}),
            Node::Part(number) => (number, &self.parts[*number]),
        };
        let sign = |comparison| json!(comparison).as_str().unwrap().to_owned();
        let tests = part.tests.iter().map(|test| match test {
            Test::Constant(comparison, value) => format!("n {} {value}", sign(comparison)),
            Test::Other(comparison, other) => format!("p{number}.n {} p{other}.n", sign(comparison)),
            Test::First(comparison, other) => format!("size(p{other}) > 0 && n {} p{other}[0].n", sign(comparison)),
            Test::Sum(other) => format!("(n + p{other}.n) % 2 == 0"),
            Test::Gap(comparison, other, false) => format!("1 {} n - p{other}.n", sign(comparison)),
            Test::Gap(comparison, other, true) => format!("1 {} abs(n - p{other}.n)", sign(comparison)),
            Test::Size(other) => format!("n <= size(p{other})"),
        });
        let written = json!({
            "event": format!("s{}", part.input),
            "as": format!("p{number}"),
            "is": part.class.map(|class| CLASSES[class].0),
            "where": tests.reduce(|all, test| format!("{all} && {test}")),
            "times": part.repeats.then(|| json!({
                "min": part.min,
                "max": (part.max < 99).then_some(part.max),
                "consecutive": part.consecutive,
                "trend": part.rising.then_some("n >= previous.n"),
            })),
        });
        if part.negated { json!({"not": written}) } else { written }
    }
}
