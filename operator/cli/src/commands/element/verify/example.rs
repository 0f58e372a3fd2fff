//! Makes up streams that meet an element's requirements, and a pipeline that uses it on them.

use penstock_model::resources::{
    API_VERSION, Bounds, ElementSpec, Input, Parameter, ParameterType, RequiredType, Requirement, Role,
};
use serde_json::{Map, Value, json};

const NAME: &str = "penstock-verify";

pub fn manifests(element: &str, spec: &ElementSpec) -> Vec<Value> {
    let mut with: Map<_, _> = spec.parameters.iter().filter_map(parameter).collect();
    if spec.role == Role::Source {
        return vec![fed_stream(element, spec, with)];
    }
    let group_by = spec.state.as_ref().and_then(|state| state.group_by.as_ref());
    let (mut manifests, mut steps, mut from) = (Vec::new(), Vec::new(), Vec::new());
    for (number, input) in spec.inputs.iter().enumerate() {
        // One that is left out is unbound, or the stream's key.
        let is_left_out = |it: &Requirement| it.optional || it.defaults_to_key || Some(&it.name) == group_by && it.many;
        let bound: Vec<_> = input.fields.iter().filter(|it| !is_left_out(it)).collect();
        with.extend(bound.iter().map(|it| (it.name.clone(), json!(it.name))));
        let (stream, step) = (format!("{NAME}-{number}"), format!("samples-{number}"));
        manifests.push(manifest("EventStream", &stream, stream_for(input, &bound, &stream)));
        steps.push(json!({"name": step, "stream": stream}));
        from.push(step);
    }
    // The element's ports may depend on its parameters, so the sink that a pipeline needs reads a stream.
    steps.push(json!({"name": "sink", "element": "log"}));
    steps.push(json!({"name": "tested", "element": element, "from": from, "with": with}));
    manifests.push(manifest("Pipeline", NAME, json!({"steps": steps})));
    manifests
}

fn manifest(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": without_nulls(spec)})
}

/// Besides what is required, it has fields that the element knows nothing of, and may have to keep.
fn stream_for(input: &Input, bound: &[&Requirement], topic: &str) -> Value {
    let others = [
        json!({"name": "sample_time", "type": "timestamp"}),
        json!({"name": "sample_key", "type": "string"}),
        json!({"name": "sample_number", "type": "integer", "range": {"min": 0, "max": 1e9}}),
        json!({"name": "sample_note", "type": "string", "optional": true}),
    ];
    json!({
        "eventType": input.event_type,
        "key": ["sample_key"],
        "fields": others.into_iter().chain(bound.iter().map(|it| field(it))).collect::<Vec<_>>(),
        "quality": {"frequency": within(&input.quality.frequency), "latency": within(&input.quality.latency)},
        "time": {"field": "sample_time"},
        "grounding": {"protocol": "kafka", "format": "json", "topic": topic},
    })
}

fn fed_stream(element: &str, spec: &ElementSpec, with: Map<String, Value>) -> Value {
    let described = spec.outputs.iter().take(1).flat_map(|output| &output.fields).map(|it| {
        json!({"name": it.name, "type": it.r#type, "unit": it.unit, "optional": it.optional, "encoding": it.encoding})
    });
    let mut fields: Vec<_> = described.collect();
    if fields.is_empty() {
        fields = vec![json!({"name": "time", "type": "timestamp"}), json!({"name": "value", "type": "float"})];
    }
    manifest("EventStream", NAME, json!({"fields": fields, "adapter": {"element": element, "with": with}}))
}

fn field(required: &Requirement) -> Value {
    let by_example = required.one_of.first().map(|first| match first {
        Value::String(_) => RequiredType::String,
        Value::Bool(_) => RequiredType::Boolean,
        _ if required.one_of.iter().all(Value::is_i64) => RequiredType::Integer,
        _ => RequiredType::Float,
    });
    let kind = match required.r#type.filter(|it| !matches!(it, RequiredType::Number | RequiredType::Scalar)) {
        None if required.items.is_some() => RequiredType::List,
        None if !required.fields.is_empty() => RequiredType::Object,
        stated => stated.or(by_example).unwrap_or(RequiredType::Float),
    };
    let anything = Requirement { name: "value".to_owned(), ..Requirement::default() };
    let inside = if required.fields.is_empty() { std::slice::from_ref(&anything) } else { &required.fields };
    let quality = &required.quality;
    json!({
        "name": Some(&required.name).filter(|name| !name.is_empty()),
        "type": kind,
        "means": required.means,
        "unit": required.unit,
        "range": required.range,
        "oneOf": Some(&required.one_of).filter(|values| !values.is_empty()),
        "quality": {
            "accuracy": within(&quality.accuracy),
            "precision": within(&quality.precision),
            "resolution": within(&quality.resolution),
        },
        "items": (kind == RequiredType::List).then(|| field(&required.items.clone().unwrap_or_default())),
        "fields": (kind == RequiredType::Object).then(|| inside.iter().map(field).collect::<Vec<_>>()),
    })
}

fn within(bounds: &Option<Bounds>) -> Option<&String> {
    bounds.as_ref().and_then(|bounds| bounds.max.as_ref().or(bounds.min.as_ref()))
}

/// Where no value suggests itself, the planner asks for one.
fn parameter(it: &Parameter) -> Option<(String, Value)> {
    if it.optional || it.default.is_some() {
        return None;
    }
    let or_bound = |value: Value| it.min.clone().or(it.max.clone()).unwrap_or(value);
    let value = match it.r#type {
        None => it.one_of.first().or(it.any_of.first())?.clone(),
        Some(ParameterType::String) if it.schemes.is_empty() => json!("sample"),
        Some(ParameterType::Boolean) => json!(true),
        // A limit that some of the events are on either side of.
        Some(ParameterType::Integer | ParameterType::Float) if it.unit_of.is_some() && it.max.is_none() => json!(20),
        Some(ParameterType::Integer | ParameterType::Float) if it.positive => it.max.clone().unwrap_or(json!(1)),
        Some(ParameterType::Integer | ParameterType::Float) => or_bound(json!(3)),
        Some(ParameterType::Duration | ParameterType::Window) => or_bound(json!("30s")),
        Some(ParameterType::Record) => Value::Object(it.members.iter().filter_map(parameter).collect()),
        Some(_) => return None,
    };
    Some((it.name.clone(), value))
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(entries) => {
            entries.into_iter().filter(|(_, it)| !it.is_null()).map(|(key, it)| (key, without_nulls(it))).collect()
        }
        other => other,
    }
}
