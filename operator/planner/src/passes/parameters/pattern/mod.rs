//! Reads a `pattern` parameter: first how it is put together, then its parts' conditions.

mod conditions;
pub mod key;
mod part;
mod rounds;

use std::collections::HashSet;

use penstock_model::pattern::{MAX_ALTERNATIVES, MAX_PARTS, Part, Pattern, Shape};
use serde_json::{Value, json};

use self::{part::Written, rounds::Round};
use super::{Arg, Resolver, Site};
use crate::{Code, Path, checks, wording::shown};

const GROUPS: [&str; 3] = ["sequence", "allOf", "anyOf"];
const NOT: &str = "not";
const WITHIN: &str = "`within` goes beside the whole pattern; for a part of it, compare times in a `where`";

struct Reader<'p, 's, 'r, 'c> {
    resolver: &'s mut Resolver<'r, 'c>,
    /// Unknown behind a broken step.
    inputs: Option<Vec<&'r str>>,
    parts: Vec<Written<'p>>,
    /// Those that are being read, the outermost first.
    rounds: Vec<Round>,
    optional_rounds: u32,
}

impl Resolver<'_, '_> {
    pub(super) fn pattern(&mut self, value: &Value, site: &Site) -> Option<Arg> {
        let start = self.cx.diagnostics.len();
        let arg = self.read_pattern(value, site);
        // Each round of a group has the same mistakes.
        let (found, mut seen) = (self.cx.diagnostics.split_off(start), HashSet::new());
        self.cx.diagnostics.extend(found.into_iter().filter(|it| seen.insert(it.clone())));
        arg
    }

    fn read_pattern(&mut self, value: &Value, site: &Site) -> Option<Arg> {
        let (errors, inputs) = (self.cx.errors, self.ports());
        let mut reader = Reader { inputs, resolver: self, parts: Vec::new(), rounds: Vec::new(), optional_rounds: 0 };
        let shape = reader.whole(value, &site.path);
        reader.name_parts();
        let written = reader.parts;
        let sound = shape.zip(self.incoming).filter(|_| self.cx.errors == errors);
        let Some((shape, incoming)) = sound else {
            conditions::check_syntax(&written, self.cx);
            return None;
        };
        let mut pattern = Pattern { parts: written.iter().map(|it| it.part.clone()).collect(), shape };
        let inputs: Vec<_> = incoming.iter().map(|from| &*from.offer.fields).collect();
        let fields = pattern.fields(&inputs);
        if let Err(excess) = checks::size(&fields) {
            self.invalid(site, format!("would make an event with {excess}")).advise("`project` its inputs first");
            return None;
        }
        let uses = conditions::compile(&mut pattern, &written, incoming, self.cx);
        for (index, from) in incoming.iter().enumerate() {
            if pattern.parts.iter().all(|part| part.input != index) {
                let message = format!("no part of {} is an event of `{}`", site.subject, from.port);
                self.cx.warning(Code::InvalidParameter, &site.path, message).advise("take that step out of `from`");
            }
        }
        let single = pattern.parts.iter().filter(|part| !part.negated && part.times.is_none());
        let classes = single.map(|it| (it.name.clone(), incoming[it.input].offer.class().map(str::to_owned))).collect();
        (self.cx.errors == errors).then(|| Arg::Yields { json: json!(pattern), uses, fields, classes })
    }
}

impl<'p> Reader<'p, '_, '_, '_> {
    fn refuse<T>(&mut self, path: &Path, problem: impl std::fmt::Display, help: &str) -> Option<T> {
        self.resolver.cx.error(Code::InvalidParameter, path, problem).advise(help);
        None
    }

    fn whole(&mut self, value: &'p Value, path: &Path) -> Option<Shape> {
        let shape = self.shape(value, path, false)?;
        if shape.alternatives() > MAX_ALTERNATIVES {
            let problem = format!("the pattern's `anyOf`s combine in more than {MAX_ALTERNATIVES} ways");
            return self.refuse(path, problem, "put choices among the events of one input in one part's `where`");
        }
        if self.may_be_empty(&shape) {
            let help = "give it a part that is no `not` and takes at least one event; \
                to notice that a stream has stopped, use the element `silence`";
            return self.refuse(path, "the pattern would match without any event", help);
        }
        Some(shape)
    }

    fn may_be_empty(&self, shape: &Shape) -> bool {
        match shape {
            Shape::Part(index) => self.parts.get(*index).is_some_and(|it| it.part.negated || it.part.min() == 0),
            Shape::AnyOf(shapes) => shapes.iter().any(|shape| self.may_be_empty(shape)),
            Shape::Sequence(shapes) | Shape::AllOf(shapes) => shapes.iter().all(|shape| self.may_be_empty(shape)),
        }
    }

    /// It recurses no deeper than a document may nest.
    fn shape(&mut self, value: &'p Value, path: &Path, optional: bool) -> Option<Shape> {
        let entries = value.as_object().into_iter().flatten();
        let Some((key, inner)) = entries.clone().find(|(key, _)| *key == NOT || GROUPS.contains(&key.as_str())) else {
            return self.leaf(value, path, Part { optional, ..Part::default() });
        };
        if let Some((other, _)) = entries.clone().find(|(other, _)| *other != key && (*other != "times" || key == NOT))
        {
            let help = match other.as_str() {
                "within" => WITHIN,
                _ if key == NOT => "put it inside, as in `{not: {event: STEP, where: CONDITION}}`",
                "where" => "put the condition on one of its events, or under `having`",
                _ => "make it an item of the list",
            };
            return self.refuse(&path.join(other), format!("`{key}` cannot have `{other}` beside it"), help);
        }
        match key.as_str() {
            NOT => self.not(inner, &path.join(key), optional),
            kind if value.get("times").is_some() => self.repeated(kind, value, path, optional),
            kind => self.group(kind, inner, &path.join(key), optional),
        }
    }

    /// That of an `anyOf` is a `not` for each of its items.
    fn not(&mut self, value: &'p Value, path: &Path, optional: bool) -> Option<Shape> {
        let choices = value.get("anyOf").filter(|_| value.as_object().is_some_and(|it| it.len() == 1));
        if let Some(items) = choices.and_then(Value::as_array).filter(|items| !items.is_empty()) {
            let not = |(index, item): (usize, &'p Value)| self.not(item, &path.join("anyOf").join(index), optional);
            return items.iter().enumerate().map(not).collect::<Option<_>>().map(Shape::AllOf);
        }
        if value.is_array() || GROUPS.into_iter().chain([NOT]).any(|key| value.get(key).is_some()) {
            let help = "for several, write `not: {anyOf: [STEP, STEP]}`; for a `sequence` or an `allOf`, \
                let another `pattern` step find it, and name that step here";
            return self.refuse(path, "`not` takes a single event, or an `anyOf` of them", help);
        }
        self.leaf(value, path, Part { optional, negated: true, ..Part::default() })
    }

    fn group(&mut self, kind: &str, value: &'p Value, path: &Path, optional: bool) -> Option<Shape> {
        let Some(items) = value.as_array().filter(|items| !items.is_empty()) else {
            let problem = format!("`{kind}` must be a list of patterns, not `{}`", shown(value));
            return self.refuse(path, problem, "write it like `[{event: STEP}, {event: STEP}]`");
        };
        let is_choice = kind == "anyOf";
        let optional = optional || is_choice && items.len() > 1;
        let mut shapes = Vec::new();
        for (index, item) in items.iter().enumerate() {
            if self.parts.len() > MAX_PARTS {
                return None;
            }
            shapes.push(match is_choice && item.get(NOT).is_some() {
                true => self.refuse(
                    &path.join(index),
                    "a `not` cannot be a choice by itself",
                    "put it in a `sequence` or an `allOf`, with an event",
                ),
                false => self.shape(item, &path.join(index), optional),
            });
        }
        // Right between their neighbours, the element can tell sooner what the `not`s rule out.
        let spliced = |(shape, item): (Shape, &Value)| match shape {
            Shape::AllOf(nots) if item.get(NOT).is_some() => nots,
            shape => vec![shape],
        };
        let shapes: Vec<_> = shapes.into_iter().collect::<Option<_>>()?;
        let shapes = shapes.into_iter().zip(items).flat_map(spliced).collect();
        Some(match kind {
            "sequence" => Shape::Sequence(shapes),
            "allOf" => Shape::AllOf(shapes),
            _ => Shape::AnyOf(shapes),
        })
    }

    fn leaf(&mut self, value: &'p Value, path: &Path, start: Part) -> Option<Shape> {
        let written = self.part(value, path, start)?;
        self.parts.push(written);
        if self.parts.len() > MAX_PARTS {
            let help = "repeat a single part with `times`, not a group, or let one pattern step read another";
            return self.refuse(path, format!("the pattern has more than {MAX_PARTS} parts"), help);
        }
        Some(Shape::Part(self.parts.len() - 1))
    }
}
