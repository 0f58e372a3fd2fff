//! What follows from a pattern's shape, worked out once: the order among its parts, and the ways through it.

use penstock_sdk::{
    Setup, SetupError,
    model::pattern::{MAX_ALTERNATIVES, MAX_PARTS, Part, Pattern, Shape},
};

use super::{
    conditions::Conditions,
    parts::{Parts, each, has, last, only, set_of},
};

#[derive(Default)]
pub struct Layout {
    pub parts: Vec<Part>,
    pub conditions: Vec<Conditions>,
    /// For each part, the parts whose events come before its own, and after. A `not` is in neither.
    pub before: Vec<Parts>,
    pub after: Vec<Parts>,
    /// For each part, those that have an event before it in every match.
    pub follows: Vec<Parts>,
    pub ways: Vec<Way>,
    pub guards: Vec<Guard>,
    /// The parts that are no `not`.
    pub matched: Parts,
    /// Those of them that take at least one event.
    pub required: Parts,
    /// Those that need no event before them. For a `not`, this means that it looks back.
    pub opening: Parts,
    /// Those that can have the first event of a match that waits for the end of its window.
    pub waiting: Parts,
    /// Those whose events may be wanted after the moment at which they come.
    pub held: Parts,
    /// The `not`s whose conditions are about their own event alone.
    pub plain_nots: Parts,
    /// Those that a condition of another part reads.
    pub read: Parts,
}

/// The pattern with one choice made at each `anyOf`.
pub struct Way {
    pub matched: Parts,
    /// Each `not`, and the part by whose events all is known that its test needs.
    pub nots: Vec<(usize, usize)>,
    /// Whether a match may, and whether it must, have a `not` with no event after it.
    pub may_wait: bool,
    pub must_wait: bool,
}

/// A plain `not` that stands right behind the part `of`, and right before the part `next` or the pattern's end.
pub struct Guard {
    pub of: usize,
    pub not: usize,
    pub next: Option<usize>,
}

impl Layout {
    pub fn new(pattern: &Pattern, setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Pattern { parts, shape } = pattern;
        let is_sound = parts.len() <= MAX_PARTS
            && shape.alternatives() <= MAX_ALTERNATIVES
            && numbers(shape).into_iter().eq(0..parts.len())
            && parts.iter().all(|part| part.input < setup.step.inputs.len());
        if !is_sound {
            return Err(SetupError::Invalid("its pattern is not as the planner writes them".to_owned()));
        }
        let none = vec![0; parts.len()];
        let mut it = Self { parts: parts.clone(), before: none.clone(), after: none, ..Self::default() };
        it.matched = it.those(|part| !parts[part].negated);
        it.required = it.matched & it.those(|part| parts[part].min() > 0);
        it.order(shape);

        let ways = choices(shape);
        let through = |part| ways.iter().copied().filter(move |way| has(*way, part));
        let is_first = |it: &Self, part: usize, way| it.before[part] & way & it.required == 0;
        let closing = it.those(|part| through(part).any(|way| it.after[part] & way & it.required == 0));
        it.conditions = Conditions::of(pattern, closing & it.matched, setup)?;
        it.follows =
            (0..parts.len()).map(|part| through(part).fold(it.before[part] & it.required, |a, b| a & b)).collect();
        it.opening = it.those(|part| through(part).any(|way| is_first(&it, part, way)));
        it.waiting =
            it.matched & it.those(|part| through(part).any(|way| it.may_wait(way) && is_first(&it, part, way)));
        it.held = it.those(|part| {
            let can_go_on = |way| it.may_wait(way) || way & it.matched & !it.before[part] != only(part);
            parts[part].max() > 1 || through(part).any(can_go_on)
        });
        it.plain_nots = !it.matched & it.those(|part| it.conditions[part].across.is_empty());
        it.read = it.conditions.iter().fold(0, |all, conditions| all | conditions.reads());
        it.ways = ways.iter().map(|way| it.way(*way)).collect();
        it.find_guards(shape, true);
        Ok(it)
    }

    pub fn those(&self, test: impl Fn(usize) -> bool) -> Parts {
        set_of((0..self.parts.len()).filter(|part| test(*part)))
    }

    fn order(&mut self, shape: &Shape) {
        if let Shape::Sequence(shapes) = shape {
            let (all, mut earlier) = (set_of(numbers(shape)), 0);
            for own in shapes.iter().map(|shape| set_of(numbers(shape))) {
                for part in each(own) {
                    self.before[part] |= earlier & self.matched;
                    self.after[part] |= all & !earlier & !own & self.matched;
                }
                earlier |= own;
            }
        }
        inner(shape).iter().for_each(|shape| self.order(shape));
    }

    fn may_wait(&self, way: Parts) -> bool {
        each(way & !self.matched).any(|not| self.after[not] & way & self.required == 0)
    }

    fn way(&self, way: Parts) -> Way {
        let (matched, required) = (way & self.matched, way & self.required);
        let ready = |not: usize| {
            let (before, after) = (self.before[not] & way, self.after[not] & way);
            let is_between = before & required != 0 && after & required != 0 && before | after == matched;
            let next = set_of(each(after).filter(|part| self.before[*part] & after & required == 0));
            last(if is_between { next | self.conditions[not].reads() & way } else { matched }).unwrap_or_default()
        };
        Way {
            matched,
            nots: each(way & !matched).map(|not| (not, ready(not))).collect(),
            may_wait: self.may_wait(way),
            must_wait: each(way & !matched).any(|not| self.after[not] & way == 0),
        }
    }

    /// None is inside an `allOf`, where the event that would block a match could be a part of it.
    fn find_guards(&mut self, shape: &Shape, is_last: bool) {
        let shapes = inner(shape);
        for (index, it) in shapes.iter().enumerate() {
            match (shape, it) {
                (Shape::Sequence(_), Shape::Part(of)) if has(self.required, *of) => {
                    let is_not = |it: &&Shape| matches!(it, Shape::Part(part) if !has(self.matched, *part));
                    let nots: Vec<_> = shapes[index + 1..].iter().take_while(is_not).flat_map(numbers).collect();
                    let next = match shapes.get(index + 1 + nots.len()) {
                        Some(Shape::Part(next)) if has(self.required, *next) => Some(*next),
                        None if is_last => None,
                        _ => continue,
                    };
                    self.guards.extend(each(set_of(nots) & self.plain_nots).map(|not| Guard { of: *of, not, next }));
                }
                (Shape::Sequence(_), _) => self.find_guards(it, is_last && index + 1 == shapes.len()),
                (Shape::AnyOf(_), _) => self.find_guards(it, is_last),
                _ => {}
            }
        }
    }
}

fn inner(shape: &Shape) -> &[Shape] {
    match shape {
        Shape::Part(_) => &[],
        Shape::Sequence(shapes) | Shape::AllOf(shapes) | Shape::AnyOf(shapes) => shapes,
    }
}

fn numbers(shape: &Shape) -> Vec<usize> {
    if let Shape::Part(part) = shape { vec![*part] } else { inner(shape).iter().flat_map(numbers).collect() }
}

/// The parts of each way through it, those with the earlier choices first.
fn choices(shape: &Shape) -> Vec<Parts> {
    match shape {
        Shape::Part(part) => vec![only(*part)],
        Shape::AnyOf(shapes) => shapes.iter().flat_map(choices).collect(),
        Shape::Sequence(shapes) | Shape::AllOf(shapes) => shapes.iter().map(choices).fold(vec![0], |ways, more| {
            ways.iter().flat_map(|way| more.iter().map(move |parts| way | parts)).collect()
        }),
    }
}
