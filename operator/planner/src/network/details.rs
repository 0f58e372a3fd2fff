//! The words on a node. What is a window or a condition follows from the types of an element's parameters.

use penstock_model::{
    duration::Duration,
    resources::{AgentKind, ElementSpec, EventStreamSpec, Export, Parameter, ParameterType, Step, With},
};
use serde_json::Value;

use super::{Detail, Node, Standing};
use crate::{
    Resource, ResourceId,
    checks::transport::KAFKA,
    passes::{
        node::{self, Work, grouped_by},
        steps::Builder,
    },
};

type Details = Vec<(Detail, String)>;

pub fn written(step: &Step, is_faulty: bool, builder: &Builder<'_, '_>) -> Node {
    let (resources, namespace) = (builder.resolver.resources, &builder.cx.resource.namespace);
    let element = step.element.as_ref().and_then(|name| resources.element(namespace, name)?.element());
    let mut details = settings(&step.with, element.unwrap_or(&ElementSpec::default()));
    if let Some(stream) = &step.stream {
        let own = Some(ResourceId::of_stream(namespace, stream)).filter(|id| id.namespace == *namespace);
        details.extend(own.and_then(|id| resources.get(&id)).and_then(Resource::stream).and_then(origin));
    }
    details.extend(step.r#where.iter().map(|condition| (Detail::Condition, condition.clone())));
    for variant in &step.by_context {
        let entries: Vec<_> = variant.with.iter().map(|(key, value)| entry(key, value)).collect();
        details.push((Detail::Context, format!("in {}: {}", variant.context.join(" or "), entries.join(", "))));
    }
    details.sort_by_key(|(sort, _)| *sort);
    let kind = step.stream.as_ref().map(|_| AgentKind::Input).or(step.kind).or(element.map(ElementSpec::kind));
    Node {
        kind: kind.or(Some(AgentKind::Translate)),
        standing: match step.sketched() {
            Some(_) => Standing::Sketched,
            None if is_faulty => Standing::Faulty,
            None => Standing::Written,
        },
        title: step.label.as_ref().unwrap_or(&step.name).clone(),
        subtitle: step.stream.as_ref().or(step.element.as_ref()).cloned().unwrap_or_default(),
        details,
    }
}

pub fn inserted(node: &node::Node<'_>) -> Node {
    let (kind, title, details) = match &node.work {
        Work::Stream(reading) => (AgentKind::Input, reading.reference.clone(), Vec::from_iter(origin(reading.spec))),
        Work::Element(running) => {
            (running.spec.kind(), running.element.to_owned(), settings(&running.with, running.spec))
        }
    };
    let subtitle = if node.reading().is_some() { "standby" } else { "" }.to_owned();
    Node { kind: Some(kind), standing: Standing::Inserted, title, subtitle, details }
}

pub fn exported(export: &Export) -> Node {
    let readers = (!export.readers.is_empty()).then(|| (Detail::Setting, format!("for {}", export.readers.join(", "))));
    let (title, subtitle) = (export.r#as.clone(), "exported stream".to_owned());
    Node { kind: Some(AgentKind::Output), title, subtitle, details: Vec::from_iter(readers), ..Node::default() }
}

/// Where a stream's events come from.
fn origin(stream: &EventStreamSpec) -> Option<(Detail, String)> {
    let text = match (&stream.export, &stream.adapter, &stream.grounding) {
        (Some(export), ..) => format!("from the pipeline {}", export.pipeline),
        (_, Some(adapter), _) => format!("adapter: {}", adapter.element),
        (.., Some(it)) => format!("{}: {}", it.protocol.as_deref().unwrap_or(KAFKA), it.topic),
        _ => return None,
    };
    Some((Detail::Setting, text))
}

fn settings(with: &With, spec: &ElementSpec) -> Details {
    let parameter = |key: &str| spec.parameters.iter().find(|it| it.name == key);
    // A filter without a memory that must be told an operator compares a field with a value.
    let has_operator = spec.parameters.iter().any(|it| !it.one_of.is_empty() && it.default.is_none() && !it.optional);
    if has_operator && spec.kind() == AgentKind::Filter && spec.state.is_none() {
        let requirements = spec.inputs.iter().flat_map(|input| &input.fields).map(|it| &it.name);
        let keys = requirements.chain(spec.parameters.iter().map(|it| &it.name));
        let words: Vec<_> = keys.filter_map(|key| with.get(key)).map(brief).collect();
        return Vec::from_iter((!words.is_empty()).then(|| (Detail::Condition, words.join(" "))));
    }
    let is_condition = |it: &Parameter| it.gives.as_deref() == Some("boolean");
    // A sketched step has no description to go by.
    let is_window =
        |value: &Value| value.as_str().is_some_and(|it| it.parse::<Duration>().is_ok() || it.ends_with(" events"));
    let mut details = Details::new();
    for (key, value) in with.iter().filter(|(_, value)| !brief(value).is_empty()) {
        match parameter(key).map(|it| (it, it.r#type)) {
            _ if grouped_by(spec) == Some(key) => details.push((Detail::Setting, format!("per {}", brief(value)))),
            Some((_, Some(ParameterType::Secret))) => {}
            Some((_, Some(ParameterType::Duration | ParameterType::Window))) => {
                details.push((Detail::Window, format!("{key} {}", brief(value))));
            }
            Some((_, Some(ParameterType::Pattern))) => {
                let shape = pattern(value, true, &mut details);
                details.push((Detail::Pattern, shape));
            }
            None if is_window(value) => details.push((Detail::Window, format!("{key} {}", brief(value)))),
            Some((_, Some(ParameterType::GraphPattern))) => details.push((Detail::Condition, entry(key, value))),
            Some((it, _)) if is_condition(it) => details.push((Detail::Condition, brief(value))),
            Some((it, Some(ParameterType::Record))) if it.many => {
                let sort = if it.members.iter().any(is_condition) { Detail::Condition } else { Detail::Setting };
                details.extend(items(value).iter().map(|record| (sort, brief(record))));
            }
            _ => details.push((Detail::Setting, entry(key, value))),
        }
    }
    details
}

/// As in "accident → not problem → jam ×1–3". The conditions of its parts go to `details`.
fn pattern(written: &Value, is_whole: bool, details: &mut Details) -> String {
    let joints = [("sequence", " → "), ("allOf", " and "), ("anyOf", " or ")];
    if let Some((parts, joint)) = joints.into_iter().find_map(|(key, joint)| Some((written.get(key)?, joint))) {
        let parts: Vec<_> = items(parts).iter().map(|part| pattern(part, false, details)).collect();
        let is_bare = is_whole && written.get("times").is_none();
        return if is_bare { parts.join(joint) } else { format!("({}){}", parts.join(joint), repeats(written)) };
    } else if let Some(absent) = written.get("not") {
        return format!("not {}", pattern(absent, false, details));
    }
    let name = brief(["as", "is", "event"].iter().find_map(|key| written.get(key)).unwrap_or(written));
    let class = written.get("as").and(written.get("is")).map(|class| format!("{name} is {}", brief(class)));
    let condition = written.get("where").map(|condition| format!("{name}: {}", brief(condition)));
    details.extend(class.into_iter().chain(condition).map(|text| (Detail::Condition, text)));
    details.extend(written["times"].get("trend").map(|trend| (Detail::Condition, format!("{name}: {}", brief(trend)))));
    format!("{name}{}", repeats(written))
}

fn repeats(written: &Value) -> String {
    match written.get("times") {
        None => String::new(),
        Some(times @ Value::Object(_)) => {
            let most = times.get("max").map_or("+".to_owned(), |max| format!("–{}", brief(max)));
            format!(" ×{}{most}", times.get("min").map_or("1".to_owned(), brief))
        }
        Some(times) => format!(" ×{}", brief(times)),
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

pub fn entry(key: &str, value: &Value) -> String {
    format!("{key}: {}", brief(value))
}

/// A value on one line. A record goes by its `name`.
fn brief(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
        Value::Array(items) => items.iter().map(brief).collect::<Vec<_>>().join(", "),
        Value::Object(entries) => {
            let others: Vec<_> = entries.iter().filter(|(key, _)| *key != "name").collect();
            let all =
                || others.iter().map(|(key, value)| format!("{key} {}", brief(value))).collect::<Vec<_>>().join(", ");
            match (entries.get("name").map(brief), others.as_slice()) {
                (Some(name), []) => name,
                (Some(name), [(_, only)]) => format!("{name}: {}", brief(only)),
                (Some(name), _) => format!("{name}: {}", all()),
                (None, _) => all(),
            }
        }
        other => other.to_string(),
    }
}
