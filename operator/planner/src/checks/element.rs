//! An element's role, inputs, state and groundings.

use penstock_model::{
    gateway,
    invocation::HTTP_PORT,
    resources::{Bounds, ElementSpec, Input, Listens, RequiredType, Requirement, Role},
};

use super::{
    description::{self, Description},
    fields, remote, runtime, stream,
};
use crate::{CONNECTORS_IMAGE, Path, context::Context, limits, names, passes, wording::counted};

pub fn element(spec: &ElementSpec, cx: &mut Context<'_>) {
    let path = Path::spec();
    let requirements: usize = spec.inputs.iter().map(|input| input.fields.len()).sum();
    if [requirements, spec.inputs.len(), spec.parameters.len(), spec.outputs.len(), spec.rules.len()]
        .into_iter()
        .any(|count| count > limits::PORTS_AND_PARAMETERS)
    {
        let limit = limits::PORTS_AND_PARAMETERS;
        cx.invalid(&path, format!("it has more than {limit} ports, requirements, parameters or rules"));
        return;
    }
    runtime::image(spec, &path, cx);
    spec.remote.iter().for_each(|it| remote::remote(spec, it, cx));
    let is_free = |port| (1024..=65_535).contains(&port) && ![HTTP_PORT, gateway::PORT].map(u32::from).contains(&port);
    if let Some(Listens { port, .. }) = spec.listens.filter(|listens| !is_free(listens.port)) {
        cx.invalid(&path.join("listens").join("port"), format!("it cannot listen on port {port}"))
            .advise("choose one from 1024 to 65535; 8080 and 8081 are taken");
    }
    role(spec, &path, cx);
    let (inputs, parameters) = (path.join("inputs"), path.join("parameters"));
    let input_names = spec.inputs.iter().enumerate().map(|(at, input)| (&*input.name, inputs.join(at).join("name")));
    named("inputs", input_names.collect(), cx);
    let mut keys: Vec<_> = Vec::new();
    let description = Description::new(spec);
    for (index, each) in spec.inputs.iter().enumerate() {
        let path = inputs.join(index);
        keys.extend(
            each.fields.iter().enumerate().map(|(at, it)| (&*it.name, path.join("fields").join(at).join("name"))),
        );
        if each.many && spec.inputs.len() > 1 {
            cx.invalid(&path.join("many"), "only an element's only input can be `many`");
        }
        if each.separate && (!each.many || !each.fields.is_empty()) {
            cx.invalid(&path.join("separate"), "a `separate` input must be `many`, and can require no `fields`");
        }
        input(each, &description, &path, cx);
    }
    keys.extend(spec.parameters.iter().enumerate().map(|(at, it)| (&*it.name, parameters.join(at).join("name"))));
    named("requirements or parameters", keys, cx);
    description::check(&description, cx);
    if cx.errors == 0 {
        passes::check_defaults(spec, cx);
    }
    runtime::others(spec, &description, cx);
}

/// Names that must be valid, and differ.
pub fn named(what: &str, names: Vec<(&str, Path)>, cx: &mut Context<'_>) {
    for (name, path) in names.iter().filter(|(name, _)| !names::is_step_name(name)) {
        cx.invalid(path, format!("`{name}` is not a valid name")).advise(names::STEP_NAME_RULE);
    }
    cx.distinct(what, names);
}

fn role(spec: &ElementSpec, path: &Path, cx: &mut Context<'_>) {
    let (role, reads, emits) = match spec.role {
        Role::Source => ("source", false, true),
        Role::Processor => ("processor", true, true),
        Role::Sink => ("sink", true, false),
    };
    for (key, noun, count, needed) in
        [("inputs", "input", spec.inputs.len(), reads), ("outputs", "output", spec.outputs.len(), emits)]
    {
        if needed != (count > 0) {
            let rule = if needed { "needs at least one" } else { "has none" };
            cx.invalid(&path.join(key), format!("it has {}, but a {role} {rule}", counted(count, noun)));
        }
    }
    if spec.publishes.is_some() && (spec.role != Role::Sink || spec.inputs.len() > 1) {
        cx.invalid(&path.join("publishes"), "only a sink with one input `publishes`");
    }
    if spec.state.as_ref().is_some_and(|state| state.any_fields) && spec.role != Role::Sink {
        cx.invalid(&path.join("state").join("anyFields"), "only a sink can have `anyFields`");
    }
    if spec.state.is_some() && spec.role == Role::Source && spec.image != CONNECTORS_IMAGE {
        cx.invalid(&path.join("state"), "a source cannot have `state`");
    }
}

fn input(input: &Input, description: &Description<'_>, path: &Path, cx: &mut Context<'_>) {
    cx.check_terms(&input.event_type, &path.join("eventType"));
    for (key, bounds, unit) in [("frequency", &input.quality.frequency, "Hz"), ("latency", &input.quality.latency, "s")]
    {
        for (side, text) in sides(bounds) {
            stream::stream_quality(key, text, unit, &path.join("quality").join(key).join(side), cx);
        }
    }
    for (index, each) in input.fields.iter().enumerate() {
        let path = path.join("fields").join(index);
        description.condition(&each.any_type_when, &path.join("anyTypeWhen"), cx);
        if each.defaults_to_key && !each.many {
            cx.invalid(&path.join("defaultsToKey"), "a key may have several fields, so `defaultsToKey` needs `many`");
        }
        requirement(each, &path, cx);
    }
}

fn requirement(it: &Requirement, path: &Path, cx: &mut Context<'_>) {
    cx.check_terms(&it.means, &path.join("means"));
    cx.check_units(&it.unit, &path.join("unit"));
    fields::range(it.range, &path.join("range"), cx);
    let quality = &it.quality;
    for (key, bounds) in
        [("accuracy", &quality.accuracy), ("precision", &quality.precision), ("resolution", &quality.resolution)]
    {
        for (side, text) in sides(bounds) {
            cx.quantity(text, &path.join("quality").join(key).join(side));
        }
    }
    for (key, stated, r#type, name) in [
        ("items", it.items.is_some(), RequiredType::List, "list"),
        ("fields", !it.fields.is_empty(), RequiredType::Object, "object"),
    ] {
        if stated && it.r#type != Some(r#type) {
            cx.invalid(&path.join(key), format!("a requirement with `{key}` needs `type: {name}`"));
        }
    }
    it.items.iter().for_each(|items| requirement(items, &path.join("items"), cx));
    it.fields.iter().enumerate().for_each(|(index, inner)| requirement(inner, &path.join("fields").join(index), cx));
}

fn sides(bounds: &Option<Bounds>) -> impl Iterator<Item = (&str, &str)> {
    let sides = bounds.iter().flat_map(|bounds| [("min", &bounds.min), ("max", &bounds.max)]);
    sides.filter_map(|(side, text)| Some((side, text.as_deref()?)))
}
