//! Binds an element's field requirements to fields of its inputs.

use std::collections::HashSet;

use indexmap::IndexMap;
use penstock_model::{
    resources::{ElementSpec, Requirement},
    schema,
    units::Unit,
};
use serde_json::Value;

use super::{
    matching::{self, Candidates, describe},
    node::keeps_state,
    offer::{Key, Offer},
    parameters::Given,
};
use crate::{
    Code, Path,
    context::{Context, unit_of},
    wording::{list, shown},
};

/// One input of a step, as messages name it.
#[derive(Clone)]
pub struct Incoming {
    /// The input port.
    pub port: String,
    /// The step that it reads, with the port unless that is `out`.
    pub source: String,
    pub offer: Offer,
}

/// A field that must be in a certain unit.
pub struct WantedUnit {
    pub unit: String,
    pub by: String,
    pub path: Path,
}

#[derive(Default)]
pub struct Bindings<'e> {
    /// Each requirement that is not left unbound, with its input and its fields; `None` where there was an error.
    pub fields: Vec<(&'e Requirement, usize, Option<Vec<String>>)>,
    /// For each input, by field.
    pub units: Vec<IndexMap<String, WantedUnit>>,
}

/// Without `incoming`, the step is behind a broken one, and only the form of what is given can be checked.
pub fn bind<'e>(
    spec: &'e ElementSpec,
    given: &Given,
    incoming: Option<&[Incoming]>,
    cx: &mut Context<'_>,
) -> Bindings<'e> {
    let mut bindings = Bindings::default();
    for (index, input) in spec.inputs.iter().enumerate() {
        let mut units = IndexMap::new();
        for requirement in &input.fields {
            let any_type = given.takes_any_type(spec, requirement);
            let path = given.path.join(&requirement.name);
            let incoming = incoming.and_then(|incoming| incoming.get(index));
            let mut binder = Binder { requirement, any_type, path, units: &mut units, cx };
            let is_group = spec.state.as_ref().is_some_and(|state| state.group_by.as_ref() == Some(&requirement.name));
            let fields = match given.values.get(&requirement.name) {
                _ if given.broken.contains(&requirement.name) => None,
                Some(value) => binder.named(value).zip(incoming).and_then(|(names, from)| binder.check(names, from)),
                None if requirement.defaults_to_key || is_group && requirement.many => incoming.and_then(|from| {
                    let key = binder.stream_key(from, keeps_state(spec))?;
                    binder.check(key, from)
                }),
                None if requirement.optional => continue,
                None => incoming
                    .and_then(|from| binder.only_candidate(from).and_then(|name| binder.check(vec![name], from))),
            };
            bindings.fields.push((requirement, index, fields));
        }
        bindings.units.push(units);
    }
    bindings
}

struct Binder<'b, 'c> {
    requirement: &'b Requirement,
    any_type: bool,
    path: Path,
    units: &'b mut IndexMap<String, WantedUnit>,
    cx: &'b mut Context<'c>,
}

impl Binder<'_, '_> {
    /// The names in a value of `with`, each once.
    fn named(&mut self, value: &Value) -> Option<Vec<String>> {
        let Requirement { name, many, optional, .. } = self.requirement;
        let items = value.as_array().filter(|_| *many).map_or(std::slice::from_ref(value), Vec::as_slice);
        if let Some((index, other)) = items.iter().enumerate().find(|(_, item)| !item.is_string()) {
            let wanted = if *many { "names of fields" } else { "the name of one field" };
            let message = format!("`{name}` takes {wanted}, not `{}`", shown(other));
            let path = if *many { self.path.join(index) } else { self.path.clone() };
            self.cx.error(Code::InvalidParameter, &path, message);
            return None;
        }
        if items.is_empty() && !optional {
            self.cx.error(Code::InvalidParameter, &self.path, format!("`{name}` needs at least one field"));
            return None;
        }
        let mut seen = HashSet::new();
        Some(items.iter().filter_map(Value::as_str).filter(|name| seen.insert(*name)).map(str::to_owned).collect())
    }

    /// Only a step with state would go wrong without the key, by mixing members.
    fn stream_key(&mut self, from: &Incoming, is_needed: bool) -> Option<Vec<String>> {
        if is_needed {
            stream_key(&self.requirement.name, from, &self.path, self.cx)
        } else {
            Some(from.offer.key.fields().to_vec())
        }
    }

    fn only_candidate(&mut self, from: &Incoming) -> Option<String> {
        let Requirement { name, means, .. } = self.requirement;
        let found = Candidates::among(&from.offer.fields, self.requirement, self.any_type, self.cx.knowledge);
        let needed = describe(self.requirement, self.any_type);
        match found.meeting.as_slice() {
            [field] => {
                if means.is_none() {
                    let message = format!("`{name}` is bound to `{field}` only because no other field would do");
                    let help = format!("write `{name}: {field}`, so that an edit to the stream cannot change that");
                    self.cx.warning(Code::BoundByType, &self.path, message).with_help(help);
                }
                return Some(field.clone());
            }
            [] => {
                let help = found.near_miss.map_or_else(
                    || {
                        format!(
                            "its fields are {}",
                            list(schema::walk(&from.offer.fields).iter().map(|it| &it.0), "and")
                        )
                    },
                    |near| format!("it needs {}, but {}", near.needed, near.offered),
                );
                let message = format!("`{name}` needs {needed}, but `{}` has none", from.source);
                self.cx.error(Code::MissingField, &self.path, message).with_help(help).waiting = found.waiting;
            }
            [first, ..] => {
                let candidates = list(&found.meeting, "or");
                let message = format!("`{name}` needs {needed}, and could be {candidates}");
                let help = format!("choose one in `with`, as in `{name}: {first}`");
                self.cx.error(Code::AmbiguousField, &self.path, message).with_help(help);
            }
        }
        None
    }

    fn check(&mut self, names: Vec<String>, from: &Incoming) -> Option<Vec<String>> {
        let errors = self.cx.errors;
        for (index, name) in names.iter().enumerate() {
            let path = if self.requirement.many { self.path.join(index) } else { self.path.clone() };
            let Some((_, field)) = schema::find(&from.offer.fields, name) else {
                self.cx.unknown_field(name, &from.offer.fields, &format!("`{}`", from.source), &path);
                continue;
            };
            let verdict = matching::field(self.requirement, self.any_type, name, field, self.cx.knowledge);
            for mismatch in verdict.mismatches {
                mismatch.report(format_args!("`{}`", self.requirement.name), &path, self.cx);
            }
            for (field, unit) in verdict.units {
                self.want(field, WantedUnit { unit, by: self.requirement.name.clone(), path: path.clone() });
            }
        }
        (self.cx.errors == errors).then_some(names)
    }

    fn want(&mut self, field: String, wanted: WantedUnit) {
        match self.units.get(&field) {
            None => {
                self.units.insert(field, wanted);
            }
            Some(other) if Unit::parse(&other.unit).ok() == Unit::parse(&wanted.unit).ok() => {}
            Some(other) => {
                let WantedUnit { unit, by, path } = &wanted;
                let message = format!(
                    "`{by}` needs field `{field}` in `{unit}`, but `{}` needs it in `{}`",
                    other.by, other.unit
                );
                self.cx.error(Code::UnitMismatch, path, message).advise("bind one of them to a copy of the field");
            }
        }
    }
}

/// The key of an input's stream, for a `groupBy` or `key` that is left out.
pub fn stream_key(name: &str, from: &Incoming, path: &Path, cx: &mut Context<'_>) -> Option<Vec<String>> {
    match &from.offer.key {
        Key::Fields(fields) => Some(fields.clone()),
        Key::Lost(fields) => {
            let lost = list(fields, "and");
            let message =
                format!("`{name}` is left out, so it is the stream's key, but `{}` no longer has {lost}", from.source);
            cx.error(Code::MissingField, path, message)
                .with_help(format!("keep {lost} in the steps above, or write `{name}: []` to mix all members"));
            None
        }
    }
}

impl WantedUnit {
    /// Whether a field of this offer is in another unit.
    pub fn differs(&self, offer: &Offer, field: &str) -> bool {
        schema::find(&offer.fields, field).and_then(|(_, field)| unit_of(field)) != Unit::parse(&self.unit).ok()
    }
}
