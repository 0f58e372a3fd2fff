//! Puts an element's description together from what its types imply and its attributes state.

use penstock_model::{
    resources::{self, ElementSpec, Role},
    schema,
};
use serde::Deserialize;
use serde_json::json;

use crate::{Element, Json, Parameter, Requirement, element::Kind, output::Ports};

const CONTRACT_VERSION: u32 = 2;

#[derive(Default)]
pub struct Description {
    /// The keys of `#[element]`.
    pub stated: Json,
    /// It has one memory for the whole stream.
    pub ungrouped: bool,
    pub rules: Vec<Json>,
    inputs: Vec<(Json, Vec<Json>)>,
    parameters: Vec<Json>,
    outputs: Vec<Json>,
}

impl Description {
    pub fn input(&mut self, keys: Json) {
        self.inputs.push((keys, Vec::new()));
    }

    /// It belongs to the latest input.
    pub fn field<T: Requirement>(&mut self, keys: Json) {
        self.latest_fields().push(stated(T::requirement(), keys));
    }

    pub fn parameter<T: Parameter>(&mut self, keys: Json) {
        self.parameters.push(parameter::<T>(keys));
    }

    pub fn output<T: Ports>(&mut self, keys: Json) {
        self.outputs.push(stated(T::describe(), keys));
    }

    fn latest_fields(&mut self) -> &mut Vec<Json> {
        if self.inputs.is_empty() {
            self.input(json!({"name": "in"}));
        }
        let latest = self.inputs.len() - 1;
        &mut self.inputs[latest].1
    }

    /// Lets a step say what picks an event's group, and returns that setting's name.
    fn add_grouping(&mut self) -> &'static str {
        let about = "The fields that pick a group; the stream's key unless stated.";
        if self.inputs.len() > 1 {
            self.parameters.push(json!({"name": "key", "type": "key", "optional": true, "description": about}));
            return "key";
        }
        self.latest_fields().push(json!({"name": "groupBy", "many": true, "optional": true, "description": about}));
        "groupBy"
    }

    pub(crate) fn of<E: Element>() -> Result<ElementSpec, String> {
        let (mut it, kind) = (Self::default(), E::behaviour().kind);
        E::describe(&mut it);
        let refuse = |why: &str| Err(format!("the description of `{}` is not valid: {why}", E::NAME));
        let mut state = it.stated["state"].take();
        match kind {
            _ if !state.is_null() && !state.is_object() => {
                return refuse("write `state(version = 2)`, or leave it out");
            }
            Kind::Stateless if it.inputs.len() > 1 => return refuse("to have several inputs, implement `Stateful`"),
            Kind::Stateless | Kind::Source if it.ungrouped || !state.is_null() => {
                return refuse("to have `state` or be `ungrouped`, implement `Stateful`");
            }
            Kind::Stateful if it.ungrouped => state = stated(json!({}), state),
            Kind::Stateful if state["groupBy"].is_null() => state["groupBy"] = it.add_grouping().into(),
            _ => {}
        }
        let role = match kind {
            Kind::Source => Role::Source,
            _ if it.outputs.is_empty() => Role::Sink,
            _ => Role::Processor,
        };
        if role != Role::Source {
            it.latest_fields();
        }
        let group = state["groupBy"].clone();
        let copies = it.outputs.iter_mut().filter_map(|output| output.pointer_mut("/fields/0/copy"));
        for copy in copies.filter(|copy| copy.is_null()) {
            if group.is_null() || it.inputs.len() > 1 {
                return refuse("a `Summary` needs a `Stateful` element with groups and one input; use `Fixed`");
            }
            *copy = group.clone();
        }
        let inputs = it.inputs.into_iter().map(|(keys, fields)| stated(json!({"fields": fields}), keys));
        it.stated["state"] = state;
        let implied = json!({
            "role": role,
            "image": E::IMAGE,
            "contract": "native",
            "contractVersion": CONTRACT_VERSION,
            "inputs": inputs.collect::<Vec<_>>(),
            "parameters": it.parameters,
            "rules": it.rules,
            "outputs": it.outputs,
            "groundings": {"protocols": ["kafka"], "formats": ["any"]},
        });
        ElementSpec::deserialize(stated(implied, it.stated)).or_else(|why| refuse(&why.to_string()))
    }
}

/// What is stated overrides what is implied, key by key and at every depth.
pub fn stated(implied: Json, keys: Json) -> Json {
    match (implied, keys) {
        (Json::Object(mut implied), Json::Object(keys)) => {
            for (key, value) in keys {
                let place = implied.entry(key).or_insert(Json::Null);
                *place = stated(place.take(), value);
            }
            implied.into()
        }
        (implied, Json::Null) => implied,
        (_, keys) => keys,
    }
}

pub fn parameter<T: Parameter>(keys: Json) -> Json {
    let mut implied = T::describe();
    let has = |key: &str| keys.get(key).is_some();
    if let Some(implied) = implied.as_object_mut() {
        // Each of these says what kind of value it takes.
        if ["oneOf", "anyOf", "instanceOf", "table"].into_iter().any(has) {
            implied.remove("type");
        }
        if has("anyOf") {
            implied.remove("many");
        }
    }
    stated(implied, keys)
}

/// Never run: through it the compiler checks the names of an attribute's nested keys.
pub fn within<N: Nested>(_: &N, _: impl Fn(&N::Keys)) {}

#[diagnostic::on_unimplemented(message = "this key has no keys inside it", label = "write `key = value`")]
pub trait Nested {
    type Keys;
}

impl<T> Nested for Option<T> {
    type Keys = T;
}

macro_rules! nested {
    ($($keys:ty),*) => {$(impl Nested for $keys { type Keys = Self; })*};
}

nested!(resources::StreamQualityBounds, resources::FieldQualityBounds, resources::Groundings, schema::FieldQuality);
