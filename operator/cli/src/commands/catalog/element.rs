//! An element's description, put into words.

use penstock_model::resources::{Bounds, ElementSpec, Input, Output, Parameter, ParameterType, Requirement, Strategy};
use penstock_standard::Example;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    manifests::{to_flow, to_yaml},
    sheet::{Block, Sheet},
    words::listed,
};

pub fn sheet(name: &str, spec: &ElementSpec, example: Option<&Example>) -> Sheet {
    let state = match spec.state.as_ref().map(|state| &state.group_by) {
        Some(Some(group_by)) => format!("keeps state for each value of `{group_by}`"),
        Some(None) if spec.inputs.is_empty() => "remembers how far it has got".into(),
        Some(None) => "keeps one state for the whole stream".into(),
        None => "keeps no state".into(),
    };
    let home = spec.remote.as_ref().map_or(format!("in the image `{}`", spec.image), |it| format!("at `{}`", it.url));
    let facts = format!("It is a {} {home}, and {state}.", word(&spec.role));
    let others =
        spec.runtimes.iter().map(|it| format!("With `runtime: {}`, a step runs it in `{}`.", it.name, it.image));
    let facts = others.fold(facts, |facts, other| format!("{facts} {other}"));
    let mut blocks: Vec<_> = spec.description.iter().cloned().chain([facts]).map(Block::Paragraph).collect();
    let needs = spec.inputs.iter().flat_map(|input| &input.fields).map(requirement_row);
    let asks = spec.parameters.iter().flat_map(|parameter| parameter_rows("", parameter));
    let sections: [(&str, &[&str], Vec<_>); 3] = [
        ("Inputs", &["Port", "Takes", "Meaning"], spec.inputs.iter().map(input_row).collect()),
        ("With", &["Key", "Takes", "Meaning"], needs.chain(asks).collect()),
        (
            "Outputs",
            &["Port", "Fields", "Meaning"],
            spec.outputs.iter().map(|output| output_row(output, &spec.inputs)).collect(),
        ),
    ];
    for (heading, titles, rows) in sections.into_iter().filter(|(.., rows)| !rows.is_empty()) {
        blocks.extend([Block::Heading(heading.into()), Block::Table(titles, rows)]);
    }
    blocks.extend(example.into_iter().flat_map(example_blocks));
    Sheet { title: name.into(), blocks }
}

/// A value as a manifest writes it.
pub fn word(value: &impl Serialize) -> String {
    match json!(value) {
        Value::String(text) => text,
        other => to_flow(&other),
    }
}

fn row(name: &str, phrases: impl IntoIterator<Item = Option<String>>, description: &Option<String>) -> Vec<String> {
    let phrases: Vec<_> = phrases.into_iter().flatten().collect();
    vec![format!("`{name}`"), phrases.join(", "), description.clone().unwrap_or_default()]
}

fn input_row(input: &Input) -> Vec<String> {
    let phrases = [
        Some(match (input.many, input.separate) {
            (true, true) => "any number of steps, each an input of its own".into(),
            (true, false) => "any number of steps with the same fields".into(),
            (false, _) => "one step".into(),
        }),
        input.event_type.as_ref().map(|class| format!("with events of the class `{class}`")),
        bounds("frequency", &input.quality.frequency),
        bounds("latency", &input.quality.latency),
    ];
    row(&input.name, phrases, &input.description)
}

fn requirement_row(needed: &Requirement) -> Vec<String> {
    let r#type = needed.r#type.map(|r#type| format!(" of type {}", word(&r#type))).unwrap_or_default();
    let phrases = [
        Some(format!("{}{type}", if needed.many { "fields" } else { "a field" })),
        needed.means.as_ref().map(|term| format!("meaning `{term}`")),
        needed.unit.as_ref().map(|unit| format!("in `{unit}`")),
        needed.range.map(|range| format!("within `{}`", word(&range))),
        (!needed.one_of.is_empty()).then(|| format!("with values among {}", choices(&needed.one_of))),
        bounds("accuracy", &needed.quality.accuracy),
        bounds("precision", &needed.quality.precision),
        bounds("resolution", &needed.quality.resolution),
        needed.optional.then(|| "optional".into()),
    ];
    row(&needed.name, phrases, &needed.description)
}

fn bounds(quality: &str, bounds: &Option<Bounds>) -> Option<String> {
    let Bounds { min, max } = bounds.as_ref()?;
    let sides = [min.as_ref().map(|min| format!("at least {min}")), max.as_ref().map(|max| format!("at most {max}"))];
    Some(format!("{quality} {}", sides.into_iter().flatten().collect::<Vec<_>>().join(" and ")))
}

/// The parameter and the members of its records, but nothing that the planner fills in.
fn parameter_rows(prefix: &str, parameter: &Parameter) -> Vec<Vec<String>> {
    if parameter.is_filled_in() {
        return Vec::new();
    }
    let facts = parameter.properties.iter().chain(parameter.members.iter().flat_map(|member| &member.property));
    let phrases = [
        Some(takes(parameter)),
        parameter.many.then(|| "or a list of them".into()),
        Some(listed(facts)).filter(|facts| !facts.is_empty()).map(|facts| format!("with {facts}")),
        parameter.unit.as_ref().map(|unit| format!("in `{unit}`")),
        parameter.unit_of.as_ref().map(|field| format!("convertible to the unit of `{field}`")),
        parameter.difference.then(|| "a difference".into()),
        parameter.positive.then(|| "above zero".into()),
        parameter.min.as_ref().map(|min| format!("at least {}", word(min))),
        parameter.max.as_ref().map(|max| format!("at most {}", word(max))),
        parameter.step.map(|step| format!("in steps of {step}")),
        parameter.default.as_ref().map(|default| format!("`{}` unless stated", word(default))),
        (parameter.optional && parameter.default.is_none()).then(|| "optional".into()),
    ];
    let name = format!("{prefix}{}", parameter.name);
    let members = parameter.members.iter().filter(|_| parameter.r#type == Some(ParameterType::Record));
    let members = members.flat_map(|member| parameter_rows(&format!("{name}."), member));
    std::iter::once(row(&name, phrases, &parameter.description)).chain(members).collect()
}

fn takes(parameter: &Parameter) -> String {
    match (&parameter.instance_of, parameter.r#type) {
        _ if !parameter.one_of.is_empty() => format!("one of {}", choices(&parameter.one_of)),
        _ if !parameter.any_of.is_empty() => format!("any of {}", choices(&parameter.any_of)),
        (Some(class), _) => format!("an instance of `{class}`"),
        _ if !parameter.schemes.is_empty() => format!("a URL ({})", listed(&parameter.schemes)),
        (None, r#type) => word(&r#type),
    }
}

fn choices(values: &[Value]) -> String {
    values.iter().map(|value| format!("`{}`", word(value))).collect::<Vec<_>>().join(" ")
}

fn output_row(output: &Output, inputs: &[Input]) -> Vec<String> {
    let own = listed(output.fields.iter().filter_map(|field| {
        field.name.clone().or_else(|| {
            Some(format!("{{{}}}", field.copy.as_ref().or(field.replaces.as_ref()).or(field.fields_of.as_ref())?))
        })
    }));
    let kept = match (&output.input, inputs) {
        (Some(input), _) => format!("those of `{input}`"),
        (None, [] | [_]) => "those of its input".into(),
        (None, _) => {
            format!("those of each input, under its port's name ({})", listed(inputs.iter().map(|input| &input.name)))
        }
    };
    let fields = match output.strategy {
        Strategy::Keep => kept,
        Strategy::Append => format!("{kept}, and {own}"),
        Strategy::Transform => format!("{kept}, changed to {own}"),
        Strategy::Fixed | Strategy::Custom => own,
    };
    row(&output.name, [Some(fields)], &output.description)
}

fn example_blocks(example: &Example) -> Vec<Block> {
    let manifests = example.manifests().iter().map(to_yaml).collect::<Vec<_>>().join("---\n");
    let mut blocks =
        vec![Block::Heading("Example".into()), Block::Paragraph(example.about.clone()), Block::Code("yaml", manifests)];
    let inputs = example.input.iter().map(|(stream, events)| (format!("Events of the stream `{stream}`:"), events));
    let outputs = example.output.iter().map(|(step, events)| (format!("What `--print {step}` shows:"), events));
    for (caption, events) in inputs.chain(outputs) {
        let lines = events.iter().map(|event| format!("{event}\n")).collect();
        blocks.extend([Block::Paragraph(caption), Block::Code("json", lines)]);
    }
    if !example.dead_letters.is_empty() {
        blocks.push(Block::Paragraph(format!("Dead letters, by reason: {}.", listed(&example.dead_letters))));
    }
    blocks
}
