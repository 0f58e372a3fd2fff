//! Takes the parts' conditions apart, so that each piece is tested as early, and so as seldom, as it can be.

use std::collections::{BTreeMap, BTreeSet};

use penstock_sdk::{
    Evaluator, Failure, Setup, SetupError, Value,
    model::{
        expression::{Arithmetic, Comparison, Expression, Function, Operation},
        pattern::{MAX_PARTS, Part, Pattern},
        schema::Field,
    },
};

use super::{
    parts::{Parts, each, has, only, set_of},
    search::MAX_STEPS,
};

/// Each costs an index of the part's held events.
const LINKS_PER_PART: usize = 2;

#[derive(Default)]
pub struct Conditions {
    /// Over the event alone, so they are tested once, when it comes.
    pub own: Vec<Evaluator>,
    /// Over the match so far.
    pub across: Vec<Across>,
    pub trend: Option<Across>,
    pub links: Vec<Link>,
}

pub struct Across {
    pub test: Evaluator,
    /// The other parts that it reads.
    pub reads: Parts,
    /// Those of which it reads more than `PART[0]`.
    pub reads_whole: Parts,
}

/// A comparison for which an index by `key` tells which held events are worth a look.
pub struct Link {
    /// Over the held event.
    pub key: Evaluator,
    pub is_equality: bool,
    /// Over the match so far: what the key must equal. Or else the whole comparison, which holds for no event unless
    /// it does for the one with the least key or the one with the greatest.
    pub probe: Evaluator,
    /// It is a condition of this later part, and serves only a search that starts from that part's event.
    pub from: Option<usize>,
}

impl Conditions {
    /// Those of each part. Only a part in `closing` can have the event that completes a match.
    pub fn of(pattern: &Pattern, closing: Parts, setup: &Setup<'_>) -> Result<Vec<Self>, SetupError> {
        let inputs: Vec<_> = setup.step.inputs.iter().map(|input| input.fields.as_slice()).collect();
        let mut all: Vec<Self> = pattern.parts.iter().map(|_| Self::default()).collect();
        let mut equalities = Equalities::default();
        for (own, part) in pattern.parts.iter().enumerate() {
            let seen = pattern.seen_by(own, &inputs);
            let splitter = |source| Splitter { pattern, own, seen: &seen, setup, source };
            for condition in &part.conditions {
                let splitter = splitter(&condition.source);
                for term in terms(&condition.program) {
                    if let Some(local) = splitter.local(term, own) {
                        all[own].own.push(local?);
                        continue;
                    }
                    all[own].across.push(splitter.across(term)?);
                    for term in [term.to_vec()].into_iter().chain(equalities.implied(term, part)) {
                        for (part, link) in splitter.links(&term, closing & only(own) != 0)? {
                            all[part].links.push(link);
                        }
                    }
                }
            }
            let trend = part.times.as_ref().and_then(|times| times.trend.as_ref());
            all[own].trend = trend.map(|trend| splitter(&trend.source).across(&trend.program)).transpose()?;
        }
        for Self { links, .. } in &mut all {
            links.sort_by_key(|link| !link.is_equality);
            links.truncate(LINKS_PER_PART);
        }
        Ok(all)
    }

    /// The other parts that they read.
    pub fn reads(&self) -> Parts {
        self.across.iter().chain(&self.trend).fold(0, |all, it| all | it.reads)
    }
}

/// As with `&&`, one that does not hold settles it, even if another cannot be worked out.
pub fn all_hold<'e>(
    tests: impl IntoIterator<Item = &'e Evaluator>,
    row: &[Value],
    steps: &mut usize,
) -> Result<bool, Failure> {
    let mut outcome = Ok(true);
    for test in tests {
        if *steps > MAX_STEPS {
            return Err(Failure::Refused(format!("the pattern's conditions take more than {MAX_STEPS} steps for it")));
        }
        match test.evaluate_counting(row, steps) {
            Ok(Value::Boolean(true)) => {}
            Ok(_) => return Ok(false),
            Err(failure) => outcome = outcome.and(Err(failure)),
        }
    }
    outcome
}

struct Splitter<'a> {
    pattern: &'a Pattern,
    own: usize,
    seen: &'a [Field],
    setup: &'a Setup<'a>,
    source: &'a str,
}

impl Splitter<'_> {
    fn evaluator(&self, program: Vec<Operation>, fields: &[Field]) -> Result<Evaluator, SetupError> {
        Evaluator::new(&Expression { source: self.source.to_owned(), program }, fields)
    }

    fn reads(&self, program: &[Operation]) -> Parts {
        let parts = || self.seen.iter().take(self.pattern.parts.len());
        set_of(program.iter().filter_map(|operation| match operation {
            Operation::Field(name) => parts().position(|part| name.split('.').next() == Some(&part.name)),
            _ => None,
        }))
    }

    fn across(&self, program: &[Operation]) -> Result<Across, SetupError> {
        let takes_first =
            |at: &usize| program[at + 1..].starts_with(&[Operation::Integer(0), Operation::Call(Function::Index, 2)]);
        let whole = (0..program.len()).filter(|at| !takes_first(at));
        Ok(Across {
            test: self.evaluator(program.to_vec(), self.seen)?,
            reads: self.reads(program) & !only(self.own),
            reads_whole: whole.fold(0, |all, at| all | self.reads(&program[at..=at])),
        })
    }

    /// The same over an event of `part`, if it reads nothing else.
    fn local(&self, program: &[Operation], part: usize) -> Option<Result<Evaluator, SetupError>> {
        let part = &self.pattern.parts[part];
        let stripped = program.iter().map(|operation| match operation {
            Operation::Field(name) => Some(Operation::Field(name.strip_prefix(&part.name)?.strip_prefix('.')?.into())),
            other => Some(other.clone()),
        });
        Some(self.evaluator(stripped.collect::<Option<_>>()?, self.setup.fields(part.input)))
    }

    /// For a comparison, a link for each part that is on one side of it only.
    fn links(&self, term: &[Operation], is_closing: bool) -> Result<Vec<(usize, Link)>, SetupError> {
        let Some((Operation::Compare(comparison), operands)) = term.split_last() else { return Ok(Vec::new()) };
        let ((left, right), is_equality) = (split(operands), *comparison == Comparison::Equal);
        let is_single = |part: usize| self.pattern.parts[part].times.is_none();
        let mut links = Vec::new();
        for (side, comparison, other) in [(left, *comparison, right), (right, mirrored(*comparison), left)] {
            for part in each(self.reads(side) & !self.reads(other)) {
                let from = (part != self.own).then_some(self.own);
                let serves = from.is_none_or(|own| {
                    is_closing && is_single(own) && is_single(part) && self.reads(term) == only(own) | only(part)
                });
                let (key, probe) =
                    if is_equality { (Some(side), other) } else { (self.steady(side, comparison, part), term) };
                if let Some(key) = key.filter(|_| serves).and_then(|key| self.local(key, part)) {
                    links.push((part, Link { key: key?, is_equality, probe: self.across(probe)?.test, from }));
                }
            }
        }
        Ok(links)
    }

    /// The piece of a comparison's side that reads only `part`, if the side is at its extremes where that piece is.
    fn steady<'p>(&self, mut side: &'p [Operation], comparison: Comparison, part: usize) -> Option<&'p [Operation]> {
        let mut is_outermost = true;
        while self.reads(side) != only(part) {
            let wants_more = is_outermost && matches!(comparison, Comparison::Greater | Comparison::AtLeast);
            side = match side.split_last()? {
                (Operation::Call(Function::Abs, 1), inner) if wants_more => inner,
                (Operation::Convert { .. } | Operation::Call(Function::Negate | Function::ToFloat, 1), inner) => inner,
                (Operation::Arithmetic(operator), operands) if *operator != Arithmetic::Remainder => {
                    match split(operands) {
                        (left, right) if !has(self.reads(right), part) => left,
                        (left, right) if !has(self.reads(left), part) && *operator != Arithmetic::Divide => right,
                        _ => return None,
                    }
                }
                _ => return None,
            };
            is_outermost = false;
        }
        Some(side)
    }
}

/// For a field of a part, the fields of earlier parts that it must equal.
#[derive(Default)]
struct Equalities(BTreeMap<String, BTreeSet<String>>);

impl Equalities {
    /// With `b.id == a.id` noted, `c.id == b.id` implies `c.id == a.id`, which leads from `c` straight to its `a`.
    fn implied(&mut self, term: &[Operation], part: &Part) -> Vec<Vec<Operation>> {
        const EQUAL: Operation = Operation::Compare(Comparison::Equal);
        let [Operation::Field(left), Operation::Field(right), Operation::Compare(Comparison::Equal)] = term else {
            return Vec::new();
        };
        let is_own = |name: &str| name.split('.').next() == Some(&part.name);
        let (own, other) = if is_own(left) { (left, right) } else { (right, left) };
        if !is_own(own) || part.negated {
            return Vec::new();
        }
        let earlier = self.0.get(other).cloned().unwrap_or_default();
        self.0.entry(own.clone()).or_default().extend(earlier.iter().chain([other]).take(MAX_PARTS).cloned());
        earlier
            .into_iter()
            .take(MAX_PARTS)
            .map(|name| vec![Operation::Field(own.clone()), Operation::Field(name), EQUAL])
            .collect()
    }
}

/// The operands of the outermost `&&`s.
fn terms(program: &[Operation]) -> Vec<&[Operation]> {
    let (mut terms, mut open) = (Vec::new(), vec![program]);
    while let Some(program) = open.pop() {
        match program.split_last() {
            Some((Operation::And, operands)) => {
                let (left, right) = split(operands);
                open.extend([right, left]);
            }
            _ => terms.push(program),
        }
    }
    terms
}

/// Parts the programs of two operands.
fn split(operands: &[Operation]) -> (&[Operation], &[Operation]) {
    let mut missing = 1;
    let start = operands.iter().rposition(|operation| {
        missing = missing + operation.operands() - 1;
        missing == 0
    });
    operands.split_at(start.unwrap_or_default())
}

fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::AtMost => Comparison::AtLeast,
        Comparison::AtLeast => Comparison::AtMost,
        Comparison::Greater => Comparison::Less,
        same => same,
    }
}
