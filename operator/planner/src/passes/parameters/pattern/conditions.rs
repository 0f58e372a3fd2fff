//! Compiles the `is`, `where` and `trend` of a pattern's parts.

use penstock_model::{
    expression::{Expression, Operation},
    pattern::{PREVIOUS, Pattern},
    schema::{self, Field, FieldType},
};

use super::{part::Written, rounds::suffix};
use crate::{
    Code, Path,
    context::Context,
    expression::{self, Events, Problem, Wanted},
    passes::binding::Incoming,
};

/// All that can be said of a pattern whose parts or inputs are broken.
pub fn check_syntax(written: &[Written<'_>], cx: &mut Context<'_>) {
    for it in written {
        for (source, path) in [(it.condition, it.path.join("where")), (it.trend, trend_path(it))] {
            cx.compiled(Err(source.map(expression::syntax_errors).unwrap_or_default()), &path);
        }
    }
}

/// Gives each part its conditions, and returns the fields of each input that the pattern uses.
pub fn compile(
    pattern: &mut Pattern,
    written: &[Written<'_>],
    incoming: &[Incoming],
    cx: &mut Context<'_>,
) -> Vec<Vec<String>> {
    let mut uses = vec![Vec::new(); incoming.len()];
    for (own, it) in written.iter().enumerate() {
        let compiler = Compiler { pattern, written, own, incoming };
        let class = it.class.and_then(|class| compiler.class(class, &it.path.join("is"), cx));
        let condition = it.condition.and_then(|source| compiler.condition(source, false, &it.path.join("where"), cx));
        let trend = it.trend.and_then(|source| compiler.condition(source, true, &trend_path(it), cx));
        let part = &mut pattern.parts[own];
        part.conditions = class.into_iter().chain(condition).collect();
        if let Some(times) = &mut part.times {
            times.trend = trend;
        }

        // A match keeps its events whole. Of one that only prevents a match, no more counts than is looked at.
        let read = part.conditions.iter().flat_map(|it| &it.program).filter_map(|operation| match operation {
            Operation::Field(name) => name.strip_prefix(&part.name),
            _ => None,
        });
        let read: Vec<_> = read.collect();
        uses[part.input].extend(match part.negated && !read.contains(&"") {
            true => read.iter().filter_map(|rest| rest.strip_prefix('.')).map(str::to_owned).collect::<Vec<_>>(),
            false => incoming[part.input].offer.fields.iter().map(|field| field.name.clone()).collect(),
        });
    }
    uses
}

fn trend_path(it: &Written<'_>) -> Path {
    it.path.join("times").join("trend")
}

struct Compiler<'a> {
    pattern: &'a Pattern,
    written: &'a [Written<'a>],
    own: usize,
    incoming: &'a [Incoming],
}

impl Compiler<'_> {
    fn name(&self) -> &str {
        &self.pattern.parts[self.own].name
    }

    /// A part's name without the numbers of its rounds.
    fn plain_name(&self, part: usize) -> &str {
        let name = &self.pattern.parts[part].name;
        name.strip_suffix(&suffix(&self.written[part].rounds)).unwrap_or(name)
    }

    /// What the conditions call a part: the rounds that they share with it need no number.
    fn called(&self, part: usize) -> String {
        let rounds = &self.written[part].rounds;
        let shared = rounds.iter().zip(&self.written[self.own].rounds).take_while(|(a, b)| a == b).count();
        format!("{}{}", self.plain_name(part), suffix(&rounds[shared..]))
    }

    fn class_of(&self, part: usize) -> Option<&str> {
        self.incoming[self.pattern.parts[part].input].offer.class()
    }

    fn seen(&self) -> Vec<Field> {
        let inputs: Vec<_> = self.incoming.iter().map(|from| &*from.offer.fields).collect();
        self.pattern.seen_by(self.own, &inputs)
    }

    fn class(&self, class: &str, path: &Path, cx: &mut Context<'_>) -> Option<Expression> {
        let term = cx.term(class, path, Code::InvalidParameter)?;
        let (fields, classes) = (&self.seen()[self.own..=self.own], &[(self.name(), self.class_of(self.own))]);
        let test = expression::class_test(&term, self.name(), Events { fields, knowledge: cx.knowledge, classes });
        let test = cx.compiled(test, path)?.expression;
        if test.program == [Operation::Boolean(false)] {
            let source = &self.incoming[self.pattern.parts[self.own].input].port;
            cx.error(Code::EventTypeMismatch, path, format!("no event of `{source}` can be a `{class}`"))
                .advise("name another class, or another step as the `event`");
        }
        Some(test)
    }

    fn condition(&self, source: &str, is_trend: bool, path: &Path, cx: &mut Context<'_>) -> Option<Expression> {
        let mut parts = self.seen();
        let visible: Vec<_> = (0..self.pattern.parts.len()).filter(|part| !parts[*part].name.is_empty()).collect();
        visible.iter().for_each(|part| parts[*part].name = self.called(*part));
        let single = parts.iter().enumerate().filter(|(_, field)| field.r#type == FieldType::Object);
        let single: Vec<_> = single.map(|(part, field)| (field.name.clone(), part)).collect();
        let class_of = |part| self.class_of(if part < self.pattern.parts.len() { part } else { self.own });
        let classes = single.iter().map(|(name, part)| (name.as_str(), class_of(*part)));
        let classes: Vec<_> = classes.chain([("", self.class_of(self.own))]).collect();

        // The part's own fields need no prefix, unless that would hide something of a part with the same name.
        let mut fields = parts[self.own].fields.clone();
        parts.retain(|part| !part.name.is_empty() && (is_trend || part.name != PREVIOUS));
        let hides = |own: &Field, part: &Field| {
            own.name == part.name && (own.r#type == FieldType::Object || part.optional || part.items.is_some())
        };
        fields.retain(|own| !parts.iter().any(|part| hides(own, part)));
        let bare = fields.len();
        fields.extend(parts);

        let events = Events { fields: &fields, knowledge: cx.knowledge, classes: &classes };
        let compiled = expression::compile_for(source, events, Wanted::CONDITION);
        let compiled = compiled.map_err(|problems| problems.into_iter().map(|it| self.explain(it)).collect());
        let mut expression = cx.compiled(compiled, path)?.expression;
        for operation in &mut expression.program {
            let Operation::Field(name) = operation else { continue };
            let Some(top) = schema::find(&fields, name).and_then(|(path, _)| path.first().copied()) else { continue };
            if top < bare {
                *name = format!("{}.{name}", self.name());
            } else if let Some(part) = visible.iter().find(|part| self.called(**part) == fields[top].name) {
                *name = name.replacen(&fields[top].name, &self.pattern.parts[*part].name, 1);
            }
        }
        Some(expression)
    }

    /// Says why a name that the pattern has is unknown here.
    fn explain(&self, problem: Problem) -> Problem {
        let unknown = problem.message.rsplit('`').nth(1).filter(|_| problem.code == Code::UnknownField);
        let name = unknown.and_then(|name| name.split('.').next()).unwrap_or_default();
        let numbered = (0..self.pattern.parts.len()).find(|part| self.plain_name(*part) == name);
        let help = match self.pattern.parts.iter().enumerate().find(|(part, _)| self.called(*part) == name) {
            Some((part, _)) if part == self.own => return problem,
            Some((_, part)) if part.negated => format!("`{name}` is a `not`, so a match has no such event"),
            Some((part, _)) if part > self.own && !self.pattern.parts[self.own].negated => {
                format!("a part sees only those written before it; move the condition to `{name}`")
            }
            Some((_, part)) if part.times.is_some() => {
                format!("`{name}` is a list; write `{name}[0].FIELD`, or `{name}.all(it, it.FIELD > 0)`")
            }
            None if name == PREVIOUS => format!("`{PREVIOUS}` is known only in the `trend` of `times`"),
            None => match numbered.map(|part| self.called(part)) {
                Some(first) => format!("`{name}` is in a group with `times`; name its round, as in `{first}`"),
                None => return problem,
            },
            _ => return problem,
        };
        Problem { help: Some(help), ..problem }
    }
}
