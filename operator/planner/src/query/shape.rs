//! Makes events that have a SELECT's columns, in its order and under its names, and nothing else.

use std::collections::HashSet;

use penstock_model::schema::{self, Field, FieldType};
use serde_json::json;

use super::{
    compiler::{Compiler, columns, fresh, has_field},
    mistake::{Checked, Span, invalid, mistake},
    operators::null_of,
    scope::Relation,
    term::{Form, Term},
};
use crate::Code;

/// A column of a result.
pub struct Output {
    pub name: String,
    pub term: Term,
    /// If it is one of the [`Relation::times`].
    pub lag: Option<i64>,
}

impl Output {
    /// Takes the name of the column above it in a union, and its type too if it is a bare NULL.
    pub fn follow(&mut self, above: &Field) {
        self.name.clone_from(&above.name);
        if let Form::Null = self.term.form {
            self.term = null_of(above.r#type, above.unit.as_deref(), &self.term.span);
        }
    }
}

impl Compiler<'_, '_, '_, '_> {
    /// The last step gets the name `scope`.
    pub fn shape(&mut self, scope: &str, input: Relation, outputs: &[Output], span: &Span) -> Checked<Relation> {
        if outputs.is_empty() || outputs.iter().any(|it| it.name.is_empty()) {
            return invalid(span, "a SELECT needs columns, and each needs a name").fail();
        }
        let mut seen = HashSet::new();
        if let Some(output) = outputs.iter().find(|it| !seen.insert(&it.name)) {
            return mistake(Code::NameClash, &output.term.span, format!("two columns are named `{}`", output.name))
                .help("give one another name with AS, or leave it out with * EXCEPT (name)")
                .fail();
        }
        let stays = |it: &&Output| {
            it.term.as_field() == Some(&it.name) && input.offer.fields.iter().any(|field| field.name == it.name)
        };
        let mut used: Vec<&str> = outputs.iter().filter(stays).map(|it| &*it.name).collect();
        let (mut held, mut computed, mut moved) = (Vec::<String>::new(), Vec::new(), Vec::new());
        for output in outputs {
            if stays(&output) {
                held.push(output.name.clone());
                continue;
            }
            // A column whose name is still in use has another until the fields that are not wanted are gone.
            let is_taken = |name: &str| {
                has_field(&input, name)
                    || held.iter().any(|it| it == name)
                    || name != output.name && outputs.iter().any(|it| it.name == name)
            };
            let name = fresh(&output.name, "_", is_taken);
            match output
                .term
                .as_field()
                .filter(|it| is_tracked(&input, it) && !used.iter().any(|other| overlap(it, other)))
            {
                Some(field) => {
                    used.push(field);
                    moved.push((field, name.clone()));
                }
                None => computed.push((name.clone(), output.term.clone())),
            }
            held.push(name);
        }

        let mut steps: Vec<_> =
            moved.iter().map(|(field, to)| ("rename", to, json!({"field": field, "to": to}))).collect();
        let columns_step = "columns".to_owned();
        steps.push(("project", &columns_step, json!({"fields": held})));
        let misnamed = held.iter().zip(outputs).filter(|(held, output)| **held != output.name);
        steps.extend(misnamed.map(|(held, it)| ("rename", &it.name, json!({"field": held, "to": it.name}))));

        let (mut relation, last) =
            (self.compute(&format!("{scope}-select"), input.clone(), &computed)?, steps.len() - 1);
        for (index, (element, role, with)) in steps.into_iter().enumerate() {
            let role = if element == "rename" { format!("as-{role}") } else { role.clone() };
            let name = if index == last { scope.to_owned() } else { self.name(&format!("{scope}-{role}")) };
            relation = self.step(name, element, &[&relation], with, span)?;
        }
        relation.columns = columns(&relation.offer.fields);
        let inside = |it: &Output, (field, lag): &(String, i64)| {
            Some((format!("{}.{}", it.name, field.strip_prefix(it.term.as_field()?)?.strip_prefix('.')?), *lag))
        };
        let nested = outputs.iter().flat_map(|it| input.times.iter().filter_map(|time| inside(it, time)));
        relation.times = outputs.iter().filter_map(|it| Some((it.name.clone(), it.lag?))).chain(nested).collect();
        Ok(relation)
    }
}

/// Whether a copy would lose what `rename` keeps: that a field is the key or the time, or how a timestamp is written.
fn is_tracked(input: &Relation, name: &str) -> bool {
    let is_timestamp = schema::find(&input.offer.fields, name).is_some_and(|(_, it)| it.r#type == FieldType::Timestamp);
    let mut tracked = input.offer.key.fields().iter().chain(&input.offer.time.member).chain(&input.offer.time.field);
    is_timestamp || tracked.any(|field| overlap(field, name))
}

fn overlap(one: &str, other: &str) -> bool {
    let holds = |outer: &str, inner: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'));
    one == other || holds(one, other) || holds(other, one)
}
