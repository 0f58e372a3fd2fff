//! Invocation graphs as JSON-LD: the plain JSON that a pod reads, with a fixed context and a few more keys.

use penstock_model::invocation::{Invocation, StepInvocation};
use serde_json::{Value, json};

use super::{
    export::{entries, extend},
    links::{each, escaped, id, step_id},
    mapping::DATATYPES,
};

/// Longer lists, like records and tables, are only in `with`: twice would crowd the ConfigMap that holds the graph.
const LONGEST_STATED_LIST: usize = 32;

/// One stage's graph. It still reads as an [`Invocation`].
pub fn invocation_json_ld(invocation: &Invocation) -> Value {
    let mut document = json!({"@context": context()});
    extend(&mut document, node(invocation));
    document
}

/// The graphs of several stages in one document.
pub fn invocations_json_ld(invocations: &[&Invocation]) -> Value {
    json!({"@context": context(), "@graph": invocations.iter().copied().map(node).collect::<Value>()})
}

/// A key that is not listed is `epa:KEY`.
pub(super) fn context() -> Value {
    let mut context = super::prefix_context();
    extend(
        &mut context,
        json!({
            "@version": 1.1,
            "@vocab": super::NAMESPACE,
            "inputs": "epa:hasInputStream",
            "outputs": "epa:hasOutputStream",
            "steps": "epa:hasStep",
            "grounding": "epa:hasGrounding",
            "protocol": "epa:hasTransportProtocol",
            "format": "epa:hasTransportFormat",
            "fields": {"@id": "epa:hasEventProperty", "@context": {"name": "epa:runtimeName"}},
            "type": {"@id": "epa:runtimeType", "@type": "@vocab"},
            "means": {"@id": "epa:domainProperty", "@type": "@id"},
            "description": "dc:description",
            "range": "epa:valueSpecification",
            "min": "so:minValue",
            "max": "so:maxValue",
        }),
    );
    for key in ["with", "origins", "program", "sources"] {
        context[key] = json!({"@type": "@json"});
    }
    for key in ["key", "groupBy", "member", "oneOf"] {
        context[key] = json!({"@container": "@list"});
    }
    for (name, datatype) in DATATYPES {
        context[name] = datatype.into();
    }
    context
}

pub(super) fn node(invocation: &Invocation) -> Value {
    let pipeline = id("invocation", Some(&invocation.namespace), &invocation.pipeline);
    let stage = format!("{pipeline}:{}", escaped(&invocation.stage));
    let mut node = json!({"@id": stage, "@type": "epa:StageInvocation"});
    extend(&mut node, json!(invocation));
    for (node, step) in each(&mut node, "/steps").zip(&invocation.steps) {
        let stated = entries(step.with.iter().filter(|(_, value)| is_simple(value)));
        extend(
            node,
            json!({"@id": step_id(&stage, &step.name), "@type": class(step), "epa:hasStaticProperty": stated}),
        );
    }
    for side in ["/inputs", "/outputs"] {
        for grounding in each(&mut node, side).filter_map(|stream| stream.get_mut("grounding")) {
            extend(grounding, json!({"@type": "epa:StreamGrounding"}));
        }
    }
    node
}

fn class(step: &StepInvocation) -> &'static str {
    match (step.sink, step.inputs.is_empty()) {
        (true, _) => "epa:ConsumerInvocation",
        (false, true) => "epa:ProducerInvocation",
        (false, false) => "epa:AgentInvocation",
    }
}

fn is_simple(value: &Value) -> bool {
    match value {
        Value::Array(items) => {
            items.len() <= LONGEST_STATED_LIST && items.iter().all(|item| !item.is_array() && is_simple(item))
        }
        other => !other.is_object(),
    }
}
