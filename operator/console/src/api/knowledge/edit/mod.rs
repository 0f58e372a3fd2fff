//! Turns changes to the facts of one term into the smallest edits of a KnowledgeGraph. The page applies them to the
//! manifest's text, so nothing is stored here.

mod instances;
mod outline;
mod splice;
mod turtle;

use oxigraph::model::Term as Node;
use penstock_model::resources::KnowledgeGraphSpec;
use penstock_planner::knowledge::{self, Graph, Knowledge, Prefixes};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use self::turtle::Turtle;
use super::{glossary::TermKind, value::Value, words};
use crate::error::{Answer, Problem};

const MAX_CHANGES: usize = 100;
const MAX_REPEATS: usize = 4;
/// Each change reads the graph anew, so this limits their number times its size.
const MAX_WORK_BYTES: usize = 16 << 20;

#[derive(Deserialize)]
pub struct Request {
    /// The KnowledgeGraph.
    pub yaml: String,
    pub subject: String,
    pub kind: TermKind,
    #[serde(default)]
    pub changes: Vec<Change>,
    /// Removes all that the graph says about the subject.
    #[serde(default)]
    pub forget: bool,
}

/// Without `from` it adds a fact, and without `to` it removes one.
#[derive(Deserialize)]
pub struct Change {
    pub property: String,
    pub from: Option<Value>,
    pub to: Option<Value>,
}

/// They are applied in order. One without a value deletes.
#[derive(Debug, PartialEq, Serialize)]
pub struct Edit {
    /// Within the `spec`.
    pub path: Vec<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Json>,
}

/// A spec that is being edited.
pub struct Draft {
    pub spec: Json,
    pub edits: Vec<Edit>,
    prefixes: Prefixes,
}

impl Draft {
    /// `prefixes` are the namespace's.
    pub fn of(spec: Json, prefixes: &Prefixes, request: Request) -> Answer<Self> {
        let spec = if spec.is_null() { json!({}) } else { spec };
        let mut draft = Self { prefixes: prefixes.within(&typed(&spec)?), spec, edits: Vec::new() };
        let most = MAX_CHANGES.min(MAX_WORK_BYTES / request.yaml.len().max(1));
        if request.changes.len() > most {
            let message = format!("at most {most} facts of this graph can be changed at once");
            return Err(Problem::invalid(message).with_help("save some of them first"));
        }
        let subject = words::node(&request.subject, &draft.prefixes)?;
        draft.knowledge()?;
        if request.forget {
            draft.forget(&subject)?;
        }
        let mut checked = Vec::new();
        for Change { property, from, to } in request.changes {
            let to = to.map(|to| to.checked(&draft.prefixes)).transpose()?;
            checked.push((words::node(&property, &draft.prefixes)?, from, to));
        }
        checked.retain(|(_, from, to)| !from.as_ref().zip(to.as_ref()).is_some_and(|(from, to)| from.is_like(to)));
        // A new fact joins the others of its subject. A new instance is listed; classes and properties go in Turtle.
        let is_new_instance = request.kind == TermKind::Instance && !draft.turtle()?.describes(&subject);
        let is_listed = is_new_instance || !draft.entries(&subject).is_empty();
        for (property, from, to) in &checked {
            if let Some(from) = from {
                draft.change(&subject, property, from, to.as_ref())?;
            }
            if let Some(to) = to
                && !draft.states(&subject, property, to)?
            {
                draft.add(&subject, property, to, is_listed)?;
            }
        }
        draft.knowledge()?;
        Ok(draft)
    }

    /// The same fact may be stated more than once.
    fn change(&mut self, subject: &Node, property: &Node, from: &Value, to: Option<&Value>) -> Answer<()> {
        for time in 0..=MAX_REPEATS {
            if time > 0 && !self.states(subject, property, from)? {
                return Ok(());
            }
            if self.change_entry(subject, property, from, to) {
                continue;
            }
            match self.turtle()?.change(subject, property, from, to)? {
                Some(text) => self.set_text(text),
                None => break,
            }
        }
        let message = format!("the graph does not state `{}` in a way that a form can change", from.text);
        Err(Problem::invalid(message).with_help("if somebody else changed it, open the form again; else edit the YAML"))
    }

    fn add(&mut self, subject: &Node, property: &Node, value: &Value, is_listed: bool) -> Answer<()> {
        if !(is_listed && self.add_to_entry(subject, property, value)) {
            let text = self.turtle()?.add(subject, property, value)?;
            self.set_text(text);
        }
        Ok(())
    }

    fn forget(&mut self, subject: &Node) -> Answer<()> {
        for place in self.entries(subject).into_iter().rev() {
            self.set(vec![json!("instances"), json!(place)], None);
            if self.spec["instances"] == json!([]) {
                self.set(vec![json!("instances")], None);
            }
        }
        let text = self.turtle()?.forget(subject);
        self.set_text(text);
        Ok(())
    }

    fn states(&self, subject: &Node, property: &Node, value: &Value) -> Answer<bool> {
        let knowledge = self.knowledge()?;
        let objects = words::objects(&knowledge, subject, std::slice::from_ref(property));
        Ok(objects.into_iter().any(|object| Value::of(object, &knowledge).is_like(value)))
    }

    /// What the manifest itself states.
    fn knowledge(&self) -> Answer<Knowledge> {
        let spec = KnowledgeGraphSpec { documents: Vec::new(), ..typed(&self.spec)? };
        let graph = Graph::build("", &spec, &self.prefixes, &[]).map_err(unreadable)?;
        Ok(Knowledge::new(self.prefixes.clone(), vec![graph]))
    }

    fn text(&self) -> &str {
        self.spec["turtle"].as_str().unwrap_or_default()
    }

    fn turtle(&self) -> Answer<Turtle<'_>> {
        Turtle::read(self.text(), &self.prefixes)
    }

    fn set_text(&mut self, text: String) {
        if text != self.text() {
            let path = vec![json!("turtle")];
            self.edits.retain(|edit| edit.path != path);
            self.set(path, (!text.trim().is_empty()).then(|| text.into()));
        }
    }

    fn get(&self, path: &[Json]) -> &Json {
        path.iter().fold(&self.spec, |outer, key| match key.as_u64() {
            Some(place) => &outer[place as usize],
            None => &outer[key.as_str().unwrap_or_default()],
        })
    }

    /// Makes what is missing on the way. A place after a list's end appends.
    fn set(&mut self, path: Vec<Json>, value: Option<Json>) {
        fn put(outer: &mut Json, path: &[Json], value: Option<Json>) {
            let Some((key, rest)) = path.split_first() else { return *outer = value.unwrap_or_default() };
            let deletes = rest.is_empty() && value.is_none();
            if outer.is_null() {
                *outer = if key.is_number() { json!([]) } else { json!({}) };
            }
            match (outer, key.as_u64().map(|place| place as usize), key.as_str()) {
                (Json::Array(items), Some(place), _) if place < items.len() && deletes => drop(items.remove(place)),
                (Json::Array(items), Some(place), _) => {
                    items.resize(items.len().max(place + 1), Json::Null);
                    put(&mut items[place], rest, value);
                }
                (Json::Object(entries), _, Some(key)) if deletes => drop(entries.shift_remove(key)),
                (Json::Object(entries), _, Some(key)) => put(entries.entry(key).or_insert(Json::Null), rest, value),
                _ => {}
            }
        }
        put(&mut self.spec, &path, value.clone());
        self.edits.push(Edit { path, value });
    }
}

fn typed(spec: &Json) -> Answer<KnowledgeGraphSpec> {
    KnowledgeGraphSpec::deserialize(spec).map_err(|error| {
        Problem::invalid(format!("the graph cannot be read: {error}")).with_help("mend its YAML first")
    })
}

fn unreadable(problems: Vec<knowledge::Problem>) -> Problem {
    let cause = problems.first().map(ToString::to_string).unwrap_or_default();
    Problem::invalid(format!("the graph cannot be read: {cause}")).with_help("mend its YAML first")
}
