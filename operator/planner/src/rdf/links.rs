//! The names of resources, and the statements that follow from their manifests. An import passes over those.

use std::{collections::BTreeMap, fmt::Write};

use penstock_model::{resources::Kind, units::Unit};
use serde_json::{Value, json};

/// The manifests, each with its node, by IRI.
type Described<'a> = BTreeMap<String, (&'a Value, Value)>;

/// What a transform's field may state, and what that changes.
const CHANGES: [(&str, &str); 5] =
    [("name", "name"), ("type", "type"), ("means", "meaning"), ("unit", "unit"), ("per", "unit")];

/// `urn:penstock:stream:NAMESPACE:NAME`.
pub(super) fn id(word: &str, namespace: Option<&str>, name: &str) -> String {
    let parts = namespace.into_iter().chain([name]).map(escaped);
    format!("urn:penstock:{word}:{}", parts.collect::<Vec<_>>().join(":"))
}

pub(super) fn step_id(owner: &str, step: &str) -> String {
    format!("{owner}#{}", escaped(step))
}

pub(super) fn escaped(name: &str) -> String {
    name.bytes().fold(String::new(), |mut text, byte| {
        let is_plain = byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        let _ = if is_plain { text.write_char(byte.into()) } else { write!(text, "%{byte:02X}") };
        text
    })
}

pub(super) fn namespace(document: &Value) -> Option<&str> {
    let namespaced = document["kind"] != Kind::ClusterPipelineElement.name();
    namespaced.then(|| document["metadata"]["namespace"].as_str().unwrap_or("default"))
}

pub(super) fn add_unit_term(node: &mut Value) {
    let unit = node["epa:unit"].as_str().and_then(|unit| Unit::parse(unit).ok());
    if let Some(name) = unit.and_then(|unit| unit.qudt_name()) {
        node["qudt:hasUnit"] = json!({"@id": format!("http://qudt.org/vocab/unit/{name}")});
    }
}

/// The nodes with their links, and a producer for each stream that no pipeline exports.
pub(super) fn linked(described: Described) -> Vec<Value> {
    let specs = described.iter().map(|(id, (document, _))| (id.clone(), &document["spec"])).collect();
    let mut nodes = Vec::new();
    for (id, (document, mut node)) in described {
        let (links, spec) = (Links { specs: &specs, id: &id, namespace: namespace(document) }, &document["spec"]);
        if document["kind"] == Kind::Pipeline.name() {
            links.pipeline(&mut node, spec);
        } else if document["kind"] != Kind::EventStream.name() {
            links.element(&mut node, spec);
        } else if spec["export"].is_null() {
            nodes.push(links.producer(spec));
        }
        nodes.push(node);
    }
    nodes
}

struct Links<'a> {
    specs: &'a BTreeMap<String, &'a Value>,
    id: &'a str,
    namespace: Option<&'a str>,
}

impl Links<'_> {
    fn producer(&self, stream: &Value) -> Value {
        let mut node = json!({"@id": format!("{}#producer", self.id), "@type": "epa:SemanticEventProducer"});
        add(&mut node, "epa:produces", json!({"@id": self.id}));
        if let Some(element) = stream["adapter"]["element"].as_str() {
            add(&mut node, "epa:usesElement", json!({"@id": self.element_id(element)}));
        }
        node
    }

    fn element(&self, node: &mut Value, spec: &Value) {
        let mut mappings = Vec::new();
        for (index, input) in each(node, "/epa:requiresStream").enumerate() {
            for (place, field) in each(input, "/epa:hasSchema/epa:hasEventProperty").enumerate() {
                field["@id"] = format!("{}#input{index}.field{place}", self.id).into();
                let class =
                    if field["epa:many"] == true { "epa:MappingPropertyNary" } else { "epa:MappingPropertyUnary" };
                mappings.push(
                    json!({"@type": class, "epa:name": field["epa:name"], "epa:mapsFrom": {"@id": field["@id"]}}),
                );
            }
        }
        mappings.into_iter().for_each(|mapping| add(node, "epa:hasStaticProperty", mapping));

        let outputs = each(node, "/epa:hasOutputStrategy").zip(items(&spec["outputs"]));
        for (node, output) in outputs.filter(|(_, output)| output["strategy"] == "transform") {
            let stated = |key: &str| items(&output["fields"]).any(|field| !field[key].is_null());
            CHANGES.iter().filter(|(key, _)| stated(key)).for_each(|(_, what)| add(node, "epa:changes", json!(what)));
        }
        if let Some(grounding) = node.get_mut("epa:supportedGrounding") {
            for (key, predicate) in [("protocols", "epa:hasTransportProtocol"), ("formats", "epa:hasTransportFormat")] {
                texts(&spec["groundings"][key]).for_each(|name| add(grounding, predicate, name.into()));
            }
        }
    }

    fn pipeline(&self, node: &mut Value, spec: &Value) {
        let mut above = None;
        for (node, step) in each(node, "/epa:hasStep").zip(items(&spec["steps"])) {
            self.step(node, step, above);
            above = step["name"].as_str();
        }
        let queried = spec["query"].as_str().map(crate::query::streams).unwrap_or_default();
        let states = items(&spec["contexts"]).filter_map(|context| context["state"]["stream"].as_str());
        for stream in
            items(&spec["steps"]).flat_map(streams_of).chain(states).chain(queried.read.iter().map(String::as_str))
        {
            add(node, "epa:readsStream", self.stream(stream));
        }
        for stream in items(&spec["exports"])
            .filter_map(|export| export["as"].as_str())
            .chain(queried.exported.iter().map(String::as_str))
        {
            add(node, "epa:produces", self.stream(stream));
        }
    }

    fn step(&self, node: &mut Value, step: &Value, above: Option<&str>) {
        if let Some(name) = step["name"].as_str() {
            node["@id"] = step_id(self.id, name).into();
        }
        for stream in streams_of(step) {
            add(node, "epa:readsStream", self.stream(stream));
        }
        let Some(element) = step["element"].as_str().map(|name| self.element_id(name)) else { return };
        let named: Vec<_> = texts(&step["from"]).filter_map(|source| source.split('.').next()).collect();
        for source in if named.is_empty() { above.as_slice() } else { &named } {
            add(node, "epa:readsFrom", json!({"@id": step_id(self.id, source)}));
        }
        let inputs = self.specs.get(&element).into_iter().flat_map(|spec| items(&spec["inputs"]));
        let requirements: Vec<_> =
            inputs.flat_map(|input| items(&input["fields"])).map(|field| &field["name"]).collect();
        for entry in each(node, "/epa:hasStaticProperty").filter(|entry| requirements.contains(&&entry["epa:name"])) {
            let bound = &step["with"][entry["epa:name"].as_str().unwrap_or_default()];
            texts(bound).for_each(|field| add(entry, "epa:mapsTo", field.into()));
        }
        add(node, "epa:usesElement", json!({"@id": element}));
    }

    fn stream(&self, name: &str) -> Value {
        let (namespace, name) =
            name.split_once('/').map_or((self.namespace, name), |(other, name)| (Some(other), name));
        json!({"@id": id("stream", namespace, name)})
    }

    /// The namespace's own element wins over the cluster's.
    fn element_id(&self, name: &str) -> String {
        let own = id("element", self.namespace, name);
        if self.specs.contains_key(&own) { own } else { id("element", None, name) }
    }
}

/// The streams that a step names: its own, and the standbys that it lists.
fn streams_of(step: &Value) -> impl Iterator<Item = &str> {
    [&step["stream"]].into_iter().chain(items(&step["standby"])).filter_map(Value::as_str)
}

fn add(node: &mut Value, predicate: &str, object: Value) {
    match &mut node[predicate] {
        Value::Array(objects) => objects.push(object),
        absent => *absent = json!([object]),
    }
}

pub(super) fn each<'a>(node: &'a mut Value, pointer: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    node.pointer_mut(pointer).and_then(Value::as_array_mut).into_iter().flatten()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The texts in a list; a single one stands for a list of one.
fn texts(value: &Value) -> impl Iterator<Item = &str> {
    items(value).chain([value]).filter_map(Value::as_str)
}
