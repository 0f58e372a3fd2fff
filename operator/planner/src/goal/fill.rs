//! Makes a step of a move, once its sources are known, and has the planner take it.

use std::rc::Rc;

use penstock_model::{
    resources::{ParameterType, Step, Strategy, With},
    schema::{self, Field, FieldType},
};
use serde_json::{Value, json};

use super::{
    guess::Guesser,
    moves::Move,
    need::{assign, is_a, is_same_word},
    search::{Search, TRIAL, Way, bare},
};
use crate::{
    Path,
    context::Context,
    passes::{
        mediators::CONVERT_UNIT,
        node::{PortId, grouped_by},
    },
    wording::list,
};

/// What makes one way worse than another.
const STEP: usize = 10;
const CONVERSION: usize = 2;
const GUESS: usize = 2;
const STRANGERS: usize = 12;

/// A step's `with`, and which of its keys are guesses.
#[derive(Default)]
pub struct Settings {
    pub with: With,
    pub choices: Vec<(String, String)>,
}

impl Settings {
    pub fn guess(&mut self, key: &str, value: Value, note: String) {
        self.with.insert(key.to_owned(), value);
        self.choices.push((key.to_owned(), note));
    }
}

impl<'a> Search<'a> {
    /// `None` if the planner refuses the step. Where several fields would do, the `favoured` come first.
    pub fn take(&mut self, by: &Move<'a>, from: &[Rc<Way>], favoured: &[String]) -> Option<Rc<Way>> {
        let ports: Vec<_> = from.iter().map(|way| way.port).collect();
        let key = format!("{} {ports:?} {}", by.element.name, serde_json::to_string(by).ok()?);
        if let Some(way) = self.tried.get(&key) {
            return way.clone();
        }
        self.spend(TRIAL).then_some(())?;
        let planned = self.settings(by, from, favoured).and_then(|settings| self.plan(by, from, settings));
        let way = planned.map_err(|reason| _ = self.refusals.entry(by.element.name).or_insert(reason)).ok();
        self.tried.insert(key, way.clone());
        way
    }

    fn plan(&mut self, by: &Move<'a>, from: &[Rc<Way>], settings: Settings) -> Result<Rc<Way>, String> {
        let (Settings { with, choices }, name) = (settings, by.element.name.to_owned());
        let r#where = by.condition.clone();
        let step = Step { name: name.clone(), element: Some(name.clone()), with, r#where, ..Step::default() };
        self.builder.cx = Context::new(self.builder.cx.resource, self.knowledge);
        let ports = from.iter().map(|way| way.port).collect();
        let node = self.builder.element_step(&step, by.element, Some(ports), &Path::spec());
        let error = self.builder.cx.diagnostics.iter().find(|it| it.is_error());
        let node = node.filter(|_| error.is_none()).ok_or_else(|| error.map(bare).unwrap_or_default())?;
        let port = self.builder.graph.nodes[node].ports.iter().position(|it| Some(it.name.as_str()) == by.port);

        let mut parts: Vec<_> = from.iter().flat_map(|way| way.parts.clone()).collect();
        parts.push(if by.is_generic { by.element.spec.kind().to_string() } else { name });
        parts.sort();
        let own = if by.element.name == CONVERT_UNIT { CONVERSION } else { STEP + GUESS * choices.len() };
        // Of two steps that work on any field, the one that lets the whole event through is less of a surprise.
        let own = own + usize::from(by.element.spec.outputs.iter().any(|it| it.strategy == Strategy::Custom));
        let cost = own + self.strangeness(from) + from.iter().map(|way| way.cost).sum::<usize>();
        let observes = from.iter().find_map(|way| way.observes.clone());
        let port = PortId { node, port: port.unwrap_or(0) };
        Ok(Rc::new(Way { step, from: from.to_vec(), port, choices, cost, parts, observes }))
    }

    /// What it costs to bring together events that are about different things, or that have no key in common.
    pub fn strangeness(&self, from: &[Rc<Way>]) -> usize {
        let things: Vec<_> = from.iter().filter_map(|way| way.observes.as_ref()).collect();
        let are_fleets = from.len() > 1 && from.iter().all(|way| !self.offer(way).key.fields().is_empty());
        let differ = things.iter().any(|it| *it != things[0]) || are_fleets && self.common_key(from).is_none();
        if differ { STRANGERS } else { 0 }
    }

    fn settings(&self, by: &Move<'a>, from: &[Rc<Way>], favoured: &[String]) -> Result<Settings, String> {
        let (spec, mut settings) = (by.element.spec, Settings::default());
        let table = spec.parameters.iter().find_map(|it| it.table.as_ref()).filter(|_| !by.facts.is_empty());
        if let Some((table, source)) = table.zip(from.first()) {
            self.look_up(table, &by.facts, source, &mut settings)?;
        }
        let mut bound = Vec::new();
        for (input, source) in spec.inputs.iter().zip(from) {
            let is_open = |name: &String| !settings.with.contains_key(name) && !by.with.contains_key(name);
            let open = by.bindings(input).into_iter().filter(|(it, _)| is_open(&it.name));
            let (requirements, wants): (Vec<_>, Vec<_>) = open.unzip();
            let is_preferred = |at: usize, name: &str| {
                favoured.iter().any(|it| it == name)
                    || name.to_lowercase().contains(&requirements[at].name.to_lowercase())
            };
            let offer = self.offer(source);
            for (requirement, fields) in requirements.iter().zip(assign(&wants, offer, self.knowledge, is_preferred)) {
                let (name, (field, others)) = (&requirement.name, fields.split_first().ok_or("a field is missing")?);
                let found = schema::find(&offer.fields, field).map(|(_, field)| field);
                if grouped_by(spec) == Some(name) && found.is_some_and(is_measured) {
                    return Err(format!("each value of `{field}` would be a group of its own"));
                }
                match requirement.many {
                    true => settings
                        .with
                        .entry(name)
                        .or_insert(json!([]))
                        .as_array_mut()
                        .into_iter()
                        .for_each(|all| all.push(json!(field))),
                    false => _ = settings.with.insert(name.clone(), json!(field)),
                }
                if !others.is_empty() && !favoured.contains(field) {
                    settings.choices.push((name.clone(), format!("It could also be {}.", list(others, "or"))));
                }
                bound.extend(found.map(|field| (name.as_str(), field)));
            }
        }
        settings.with.extend(by.with.clone());
        if let Some(key) = spec.parameters.iter().find(|it| it.r#type == Some(ParameterType::Key)) {
            self.pair_up(by, &key.name, from, &mut settings);
        }
        let fields = from.first().map_or(&[][..], |way| &self.offer(way).fields);
        Guesser { spec, bound, fields, cx: &self.builder.cx }.complete(&mut settings)?;
        Ok(settings)
    }

    /// For each field of some source's key, the field of that meaning or name in every source.
    fn common_key(&self, from: &[Rc<Way>]) -> Option<Vec<Vec<String>>> {
        let in_all = |source: &Rc<Way>, name: &String| {
            let (_, part) = schema::find(&self.offer(source).fields, name)?;
            let twin = |way: &Rc<Way>| {
                let mut fields = schema::walk(&self.offer(way).fields);
                fields.retain(|(_, it)| it.r#type == part.r#type);
                let is_twin = |it: &Field| match (&it.means, &part.means) {
                    (Some(one), Some(other)) => is_a(one, other, self.knowledge) || is_a(other, one, self.knowledge),
                    _ => is_same_word(&it.name, &part.name),
                };
                fields.into_iter().find(|(_, it)| is_twin(it)).map(|(name, _)| name)
            };
            from.iter().map(twin).collect::<Option<_>>()
        };
        let mut keyed = from.iter().map(|way| (way, self.offer(way).key.fields())).filter(|(_, key)| !key.is_empty());
        keyed.find_map(|(source, key)| key.iter().map(|name| in_all(source, name)).collect())
    }

    /// States the key by which the sources' events meet, unless their own keys agree.
    fn pair_up(&self, by: &Move<'a>, name: &str, from: &[Rc<Way>], settings: &mut Settings) {
        let keys: Vec<_> = from.iter().map(|way| &self.offer(way).key).collect();
        if keys.iter().all(|key| *key == keys[0]) {
            return;
        }
        let Some(parts) = self.common_key(from) else {
            let note = "The streams have no key in common, so any event of one meets any of the other.";
            return settings.guess(name, json!([]), note.to_owned());
        };
        let by_port = |fields: Vec<String>| {
            by.element
                .spec
                .inputs
                .iter()
                .zip(fields)
                .map(|(input, field)| (input.name.clone(), field))
                .collect::<Value>()
        };
        let note = "Events meet where these fields agree, which were paired by meaning or name.";
        settings.guess(name, parts.into_iter().map(by_port).collect(), note.to_owned());
    }
}

/// Whether it is a reading or a time, and so names no thing.
fn is_measured(field: &Field) -> bool {
    field.unit.is_some() || matches!(field.r#type, FieldType::Float | FieldType::Timestamp)
}
