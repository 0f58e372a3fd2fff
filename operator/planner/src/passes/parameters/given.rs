//! A step's `with`, once facts stand in place of `{knowledge: ...}`.

use std::collections::BTreeSet;

use penstock_model::resources::{ElementSpec, Requirement, With};
use serde_json::Value;

use super::facts::{known_instance, one_or_all};
use crate::{Code, Lookup, Path, context::Context, knowledge::Knowledge, passes::resolve::Element, wording::shown};

pub struct Given {
    pub values: With,
    /// Keys about which an error was reported already: a fact is missing, or a misspelt key is meant for them.
    pub broken: BTreeSet<String>,
    /// Of the `with`.
    pub path: Path,
}

impl Given {
    pub fn read(with: &With, element: Element<'_>, path: Path, cx: &mut Context<'_>) -> Self {
        let spec = element.spec;
        let requirements = spec.inputs.iter().flat_map(|input| &input.fields).map(|it| &it.name);
        let keys = requirements.chain(spec.parameters.iter().filter(|it| !it.is_filled_in()).map(|it| &it.name));
        let known: BTreeSet<_> = keys.clone().collect();
        let (mut values, mut broken) = (With::new(), BTreeSet::new());
        for (key, value) in with.iter().filter(|(_, value)| !value.is_null()) {
            if !known.contains(key) {
                let help = cx.suggest(key, keys.clone(), "it takes");
                let message = format!("`{}` has no parameter `{key}`", element.name);
                cx.error(Code::UnknownParameter, &path.join(key), message).with_help(help).at_key = true;
                broken.extend(cx.nearest(key, keys.clone()).filter(|meant| !with.contains_key(*meant)).cloned());
            } else if let Some(value) = with_facts(value, &path.join(key), cx) {
                values.insert(key.clone(), value);
            } else {
                broken.insert(key.clone());
            }
        }
        Self { values, broken, path }
    }

    pub fn takes_any_type(&self, spec: &ElementSpec, Requirement { any_type_when, .. }: &Requirement) -> bool {
        !any_type_when.is_empty() && any_type_when.iter().all(|(name, values)| self.is_among(spec, name, values))
    }

    /// Whether all that is chosen for a parameter is among `values`.
    fn is_among(&self, spec: &ElementSpec, name: &str, values: &[Value]) -> bool {
        let Some(parameter) = spec.parameters.iter().find(|parameter| parameter.name == name) else { return false };
        self.values
            .get(name)
            .or(parameter.default.as_ref())
            .is_some_and(|chosen| as_list(chosen).iter().all(|chosen| values.contains(chosen)))
    }
}

/// Where a list is wanted, a single value stands for a list of one.
pub fn as_list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn with_facts(value: &Value, path: &Path, cx: &mut Context<'_>) -> Option<Value> {
    match value {
        Value::Array(items) => {
            let items: Vec<_> =
                items.iter().enumerate().map(|(at, item)| with_facts(item, &path.join(at), cx)).collect();
            items.into_iter().collect()
        }
        Value::Object(entries) => {
            let stated = entries.iter().filter(|(_, entry)| !entry.is_null());
            let entries: Vec<_> =
                stated.map(|(key, it)| Some((key.clone(), with_facts(it, &path.join(key), cx)?))).collect();
            let entries: With = entries.into_iter().collect::<Option<_>>()?;
            match entries.get("knowledge").filter(|_| entries.len() == 1) {
                Some(query) => fact(query, &path.join("knowledge"), cx),
                None => Some(entries.into()),
            }
        }
        other => Some(other.clone()),
    }
}

/// The fact that a `knowledge` entry asks for; a list if there are several.
fn fact(query: &Value, path: &Path, cx: &mut Context<'_>) -> Option<Value> {
    let all = query["all"].as_bool();
    let keys = query.as_object().map(|keys| keys.len() - usize::from(all.is_some()));
    let (Some(instance), Some(property), Some(2)) = (query["instance"].as_str(), query["property"].as_str(), keys)
    else {
        cx.error(Code::InvalidParameter, path, format!("`knowledge` cannot be `{}`", shown(query)))
            .advise("write `{knowledge: {instance: TERM, property: TERM}}`");
        return None;
    };
    let subject = known_instance(instance, &path.join("instance"), cx);
    let predicate = cx.term(property, &path.join("property"), Code::InvalidParameter)?;
    let read = if all == Some(true) { Knowledge::all_facts } else { Knowledge::facts };
    let facts = read(cx.knowledge, subject.as_ref()?, &predicate);
    cx.note(Lookup::Fact { instance: subject?, property: predicate });
    if facts.is_empty() {
        let message = format!("the knowledge has no `{property}` of `{instance}`");
        cx.error(Code::InvalidParameter, &path.join("property"), message).waiting = true;
    }
    one_or_all(facts)
}
