mod events;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use penstock_model::resources::{
    API_VERSION, BrokerSpec, ElementSpec, EventStreamSpec, Kind, KnowledgeGraphSpec, Parameter, PipelineSpec,
};
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::{output::print_json, project::Sources};

/// Where a type holds more of its own kind. A CRD cannot say so, but an editor's schema can.
const RECURSIONS: [(&str, &str); 8] = [
    ("Field", "fields/items"),
    ("Field", "items"),
    ("Requirement", "fields/items"),
    ("Requirement", "items"),
    ("Parameter", "members/items"),
    ("OutputField", "fields/items"),
    ("OutputField", "items"),
    ("OutputField", "cases/items"),
];

/// Print a JSON Schema of the manifests for editors, or the schema of a stream's or a step's events in any format
#[derive(Debug, clap::Args)]
pub struct Schema {
    #[command(flatten)]
    sources: Sources,
    /// Describe only this kind
    #[arg(long, value_parser = kinds())]
    kind: Option<Kind>,
    /// The form of the output
    #[arg(short, long, value_name = "FORM", value_parser = ["json"], default_value = "json")]
    output: String,
    #[command(flatten)]
    events: events::Events,
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(|name| serde_json::from_value(name.into()))
}

impl Schema {
    pub fn run(self) -> Result<()> {
        if self.events.is_wanted() {
            return self.events.run(&self.sources);
        }
        let project = self.sources.load()?.readable()?;
        let mut generator = SchemaSettings::draft07().into_generator();
        let kinds: Vec<_> = Kind::ALL.into_iter().filter(|&kind| self.kind.is_none_or(|only| only == kind)).collect();
        let mut spec_of = |kind: &Kind| match kind {
            Kind::KnowledgeGraph => generator.subschema_for::<KnowledgeGraphSpec>(),
            Kind::Broker => generator.subschema_for::<BrokerSpec>(),
            Kind::ClusterPipelineElement | Kind::PipelineElement => generator.subschema_for::<ElementSpec>(),
            Kind::EventStream => generator.subschema_for::<EventStreamSpec>(),
            Kind::Pipeline => generator.subschema_for::<PipelineSpec>(),
        };
        let specs: Vec<_> =
            kinds.iter().map(|kind| when("kind", kind.name(), json!({"spec": spec_of(kind)}))).collect();
        let mut definitions = Value::from(generator.take_definitions(true));
        for (name, place) in RECURSIONS {
            if let Some(inner) = definitions.pointer_mut(&format!("/{name}/properties/{place}")) {
                *inner = json!({"$ref": format!("#/definitions/{name}")});
            }
        }
        if let Some(step) = definitions.get_mut("Step") {
            let elements = project.elements(&project.namespace);
            step["properties"]["element"]["examples"] = elements.keys().copied().collect();
            step["allOf"] = elements.iter().map(|(name, spec)| when("element", name, with(spec))).collect();
        }
        // A file may hold other kinds too, about which this schema says nothing.
        print_json(&json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": "Penstock manifests",
            "properties": {"apiVersion": {"examples": [API_VERSION]}, "kind": {"examples": kinds}},
            "if": {"properties": {"apiVersion": {"const": API_VERSION}}, "required": ["apiVersion"]},
            "then": {
                "required": ["kind", "metadata", "spec"],
                "properties": {
                    "kind": {"enum": Kind::ALL},
                    "metadata": {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}},
                },
                "allOf": specs,
            },
            "definitions": definitions,
        }))
    }
}

/// Where `key` is `value`, these properties hold.
fn when(key: &str, value: &str, properties: Value) -> Value {
    json!({"if": {"properties": {key: {"const": value}}, "required": [key]}, "then": {"properties": properties}})
}

/// Values are only proposed, since `{knowledge: ...}` can stand for any of them.
fn with(element: &ElementSpec) -> Value {
    let key = |name: &String, description: &Option<String>, examples: Vec<&Value>| {
        (name.clone(), json!({"description": description.as_deref().unwrap_or_default(), "examples": examples}))
    };
    let parameter =
        |each: &Parameter| key(&each.name, &each.description, each.one_of.iter().chain(&each.any_of).collect());
    let fields = element.inputs.iter().flat_map(|input| &input.fields);
    let parameters = element.parameters.iter().filter(|each| !each.is_filled_in()).map(parameter);
    let keys: Map<_, _> = fields.map(|each| key(&each.name, &each.description, Vec::new())).chain(parameters).collect();
    json!({"with": {"properties": keys, "additionalProperties": false}})
}
