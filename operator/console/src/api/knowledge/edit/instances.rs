//! Finds and changes facts in a graph's `instances`.

use oxigraph::model::Term as Node;
use serde_json::{Value as Json, json};

use super::Draft;
use crate::api::knowledge::{
    value::{Form, Value},
    words::{self, LABEL, TYPE},
};

impl Draft {
    /// The places of the entries for a subject.
    pub(super) fn entries(&self, subject: &Node) -> Vec<usize> {
        let entries = self.spec["instances"].as_array().into_iter().flatten().enumerate();
        entries.filter(|(_, entry)| self.names(entry["id"].as_str(), subject)).map(|(place, _)| place).collect()
    }

    /// Replaces the first statement of a fact, or removes it if `to` is absent or cannot stand there.
    pub(super) fn change_entry(&mut self, subject: &Node, property: &Node, from: &Value, to: Option<&Value>) -> bool {
        let places = self.entries(subject);
        let Some(mut path) = places.into_iter().find_map(|place| self.find(place, property, from)) else {
            return false;
        };
        match to.and_then(|to| if path.len() == 3 { self.shorthand(property, to) } else { to.entry(&self.prefixes) }) {
            Some(value) => self.set(path, Some(value)),
            None => loop {
                self.set(path.clone(), None);
                path.pop();
                let left = self.get(&path);
                if *left != json!([]) && *left != json!({}) {
                    break;
                }
            },
        }
        true
    }

    /// False if the value cannot be stated there.
    pub(super) fn add_to_entry(&mut self, subject: &Node, property: &Node, value: &Value) -> bool {
        let (shorthand, entry) = (self.shorthand(property, value), value.entry(&self.prefixes));
        let Some(json) = entry.as_ref().or(shorthand.as_ref()) else { return false };
        let place = self.entries(subject).first().copied().unwrap_or_else(|| {
            let place = self.spec["instances"].as_array().map_or(0, Vec::len);
            self.set(vec![json!("instances"), json!(place)], Some(json!({"id": self.id(subject)})));
            place
        });
        let at = |keys: &[Json]| [&[json!("instances"), json!(place)], keys].concat();
        if let Some(key) = key_of(property).filter(|key| shorthand.is_some() && self.get(&at(&[json!(key)])).is_null())
        {
            self.set(at(&[json!(key)]), shorthand);
            return true;
        }
        if entry.is_none() {
            return false;
        }
        let key = self.keys(place, property).into_iter().next().unwrap_or_else(|| self.id(property));
        let path = at(&[json!("properties"), json!(key)]);
        match self.get(&path).clone() {
            Json::Null => self.set(path, Some(json.clone())),
            Json::Array(others) => self.set([path, vec![json!(others.len())]].concat(), Some(json.clone())),
            other => self.set(path, Some(json!([other, json]))),
        }
        true
    }

    /// The path to a value in an entry.
    fn find(&self, place: usize, property: &Node, value: &Value) -> Option<Vec<Json>> {
        let entry = &self.spec["instances"][place];
        let start = vec![json!("instances"), json!(place)];
        if let Some(key) = key_of(property) {
            let stated = match key {
                "label" => Value::of_plain(&entry[key]),
                _ => Value::of_entry(&entry[key], &self.prefixes),
            };
            if stated == *value {
                return Some([start, vec![json!(key)]].concat());
            }
        }
        let is_it = |json: &Json| Value::of_entry(json, &self.prefixes).is_like(value);
        self.keys(place, property).into_iter().find_map(|key| {
            let path = [start.clone(), vec![json!("properties"), json!(key)]].concat();
            match &entry["properties"][&key] {
                Json::Array(values) => Some([path, vec![json!(values.iter().position(is_it)?)]].concat()),
                single => is_it(single).then_some(path),
            }
        })
    }

    /// A value as an entry's `type` or `label`.
    fn shorthand(&self, property: &Node, value: &Value) -> Option<Json> {
        let json = Json::from(value.text.as_str());
        let fits = match key_of(property)? {
            "label" => Value::of_plain(&json) == *value,
            _ => value.form == Form::Link,
        };
        fits.then_some(json)
    }

    /// How an entry spells a property.
    fn keys(&self, place: usize, property: &Node) -> Vec<String> {
        let keys = self.spec["instances"][place]["properties"].as_object().into_iter().flat_map(|it| it.keys());
        keys.filter(|key| self.names(Some(key), property)).cloned().collect()
    }

    fn names(&self, text: Option<&str>, node: &Node) -> bool {
        text.and_then(|text| self.prefixes.term(text).ok()).is_some_and(|term| Some(term.as_str()) == words::iri(node))
    }

    fn id(&self, node: &Node) -> String {
        words::id(words::iri(node).unwrap_or_default(), &self.prefixes)
    }
}

fn key_of(property: &Node) -> Option<&'static str> {
    [(&*TYPE, "type"), (&*LABEL, "label")].into_iter().find(|(node, _)| *node == property).map(|(_, key)| key)
}
