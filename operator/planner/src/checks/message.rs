//! An EventStream's `message`, and the formats that list measurements.

use penstock_model::{
    invocation::MessageRules,
    resources::{EventStreamSpec, FieldSource, MessageSpec, SENML, SPARKPLUG, lists_measurements},
    schema::{self, Field, FieldType},
};

use super::{
    time_rules,
    transport::{JSON, KAFKA},
    wildcards,
};
use crate::{
    Code, Path,
    context::Context,
    expression::{self, Compiled, Problem, Wanted},
    limits,
    wording::{a, list},
};

/// Each is looked for in every message.
const MOST_SOURCES: usize = 256;
/// Their payload can be something other than an object.
const SHAPELESS: [&str; 3] = [JSON, "cbor", "msgpack"];
const CSV: &str = "csv";
/// Their payload can be several events too, with no list around them.
const SERIAL: [&str; 3] = [CSV, "jsonld", "turtle"];

/// What the runtime needs to know of a checked stream, if that is unpacked.
pub fn message_rules(spec: &EventStreamSpec) -> Option<MessageRules> {
    let message = spec.is_unpacked().then(|| spec.message.clone().unwrap_or_default())?;
    let compiled = message.r#where.as_ref().and_then(|source| compile(source, &spec.fields).ok());
    Some(MessageRules {
        events: message.events,
        sources: message.fields,
        condition: compiled.map(|compiled| compiled.expression),
        separator: wildcards::separator(protocol(spec).unwrap_or_default()),
    })
}

/// Another kind of message may lack any field.
fn compile(source: &str, fields: &[Field]) -> Result<Compiled, Vec<Problem>> {
    expression::compile(source, &schema::all_optional(fields), Wanted::CONDITION)
}

fn protocol(spec: &EventStreamSpec) -> Option<&str> {
    spec.grounding.as_ref().map(|grounding| grounding.protocol.as_deref().unwrap_or(KAFKA))
}

/// `are_fields_sound` says that nothing is wrong with the stream's fields.
pub fn message(spec: &EventStreamSpec, are_fields_sound: bool, cx: &mut Context<'_>) {
    let (path, nothing) = (Path::spec().join("message"), MessageSpec::default());
    let message = spec.message.as_ref().unwrap_or(&nothing);
    if spec.message.is_some() && spec.export.is_some() {
        cx.invalid(&path, "an export has no `message`");
        return;
    }
    if message.fields.len() > MOST_SOURCES {
        cx.invalid(&path.join("fields"), format!("its `message` names more than {MOST_SOURCES} fields"));
        return;
    }
    let events = message.events.as_ref().and_then(|text| events(text, spec.format(), &path.join("events"), cx));
    for (name, text) in &message.fields {
        let path = path.join("fields").join(name);
        let Some(field) = spec.fields.iter().find(|field| field.name == *name) else {
            match schema::find(&spec.fields, name) {
                Some(_) => nested(name, &path, cx),
                None => cx.unknown_field(name, &spec.fields, "it", &path),
            }
            continue;
        };
        if let Some(source) = source(text, &path, cx) {
            Placed { spec, field, text, path }.check(&source, events.as_deref(), cx);
        }
    }
    if let Some(events) = events.or(message.events.is_none().then(Vec::new)) {
        bare_value(spec, message, &events, &path, cx);
    }
    if let Some(source) = message.r#where.as_ref().filter(|_| are_fields_sound) {
        cx.compiled(compile(source, &spec.fields), &path.join("where"));
    }
    if lists_measurements(spec.format()) {
        measurements(spec, message, cx);
    }
}

fn nested(name: &str, path: &Path, cx: &mut Context<'_>) {
    cx.invalid(path, format!("`{name}` is inside an object, and a message fills only the fields at the top"))
        .advise("declare it outside the object");
}

fn source(text: &str, path: &Path, cx: &mut Context<'_>) -> Option<FieldSource> {
    match text.parse() {
        Ok(FieldSource::Payload(names)) if names.len() > limits::FIELD_NESTING => {
            cx.invalid(path, format!("a path has more than {} names", limits::FIELD_NESTING));
            None
        }
        Ok(source) => Some(source),
        Err(advice) => {
            cx.invalid(path, format!("`{text}` is no part of a message")).advise(advice);
            None
        }
    }
}

/// The path to a message's events.
fn events(text: &str, format: &str, path: &Path, cx: &mut Context<'_>) -> Option<Vec<String>> {
    let (problem, advice) = match text.parse().ok().and_then(FieldSource::path) {
        _ if lists_measurements(format) => {
            (format!("`{format}` says by itself what a message's events are"), "leave `events` out")
        }
        None => (
            format!("`{text}` is no list in the payload"),
            "write a path such as `payload.readings`, or `payload` if that is itself the list",
        ),
        Some(names) if format == CSV && !names.is_empty() => {
            ("CSV has no paths".to_owned(), "for several rows in one message, write `events: payload`")
        }
        Some(names) if names.is_empty() && !SERIAL.contains(&format) && !SHAPELESS.contains(&format) => {
            (format!("a payload in `{format}` is never a list"), "name the list in it, as in `payload.readings`")
        }
        Some(_) => return source(text, path, cx)?.path(),
    };
    cx.invalid(path, problem).advise(advice);
    None
}

/// A field that `message.fields` names.
struct Placed<'a> {
    spec: &'a EventStreamSpec,
    field: &'a Field,
    text: &'a str,
    path: Path,
}

impl Placed<'_> {
    fn check(&self, source: &FieldSource, events: Option<&[String]>, cx: &mut Context<'_>) {
        let Self { spec, field, text, path } = self;
        let (format, protocol) = (spec.format(), protocol(spec));
        let (needed, is_flag) = match source {
            FieldSource::BaseName => (SENML, false),
            FieldSource::Online | FieldSource::Historical => (SPARKPLUG, true),
            _ => (format, false),
        };
        match source {
            _ if needed != format => {
                cx.invalid(path, format!("`{text}` needs the format `{needed}`, but the stream's is `{format}`"));
            }
            _ if is_flag && field.r#type != FieldType::Boolean => {
                let message = format!("`{text}` is a boolean, but `{}` is {}", field.name, a(field.r#type));
                cx.error(Code::TypeMismatch, path, message);
            }
            FieldSource::Topic(_) if protocol == Some(KAFKA) => {
                cx.invalid(path, "all records of a stream on Kafka have the same topic")
                    .advise("if a record's key holds the device's topic, write `key` or `key.LEVEL`");
            }
            FieldSource::Key(_) if protocol.is_some_and(|protocol| protocol != KAFKA) => {
                cx.invalid(path, "only Kafka's records have a key").advise("write `topic` or `topic.LEVEL`");
            }
            FieldSource::Topic(Some(level)) => self.check_level(*level, cx),
            FieldSource::Payload(names) if format == CSV => {
                let own = if names.is_empty() { "use the format `json` for a bare value" } else { "leave it out here" };
                cx.invalid(path, "a row of CSV has a cell for each field that `message.fields` does not name")
                    .advise(own);
            }
            FieldSource::Payload(names) if names.is_empty() && !SHAPELESS.contains(&format) => {
                cx.invalid(path, format!("a payload in `{format}` is never a bare value"))
                    .advise("name what is in it, as in `payload.temperature`");
            }
            FieldSource::Payload(names)
                if events.is_some_and(|all| all.len() > names.len() && all.starts_with(names)) =>
            {
                cx.invalid(path, format!("`{text}` holds all the message's events"))
                    .advise("name a value beside them, or one inside each");
            }
            _ => {}
        }
    }

    fn check_level(&self, level: i16, cx: &mut Context<'_>) {
        let Some((grounding, protocol)) = self.spec.grounding.as_ref().zip(protocol(self.spec)) else { return };
        if let Some((levels, false)) = wildcards::levels(&grounding.topic, protocol)
            && levels.len() < usize::from(level.unsigned_abs())
        {
            let (topic, count) = (&grounding.topic, levels.len());
            cx.invalid(&self.path, format!("the topic `{topic}` has no level {level}"))
                .with_help(format!("its levels count from 1 to {count}"));
        }
    }
}

/// An event that is one bare value has nothing else in it.
fn bare_value(spec: &EventStreamSpec, message: &MessageSpec, events: &[String], path: &Path, cx: &mut Context<'_>) {
    let is_whole = |text: &String| text.parse().ok().and_then(FieldSource::path).is_some_and(|it| it == events);
    let is_bare = |field: &&Field| {
        !matches!(field.r#type, FieldType::Object) && message.fields.get(&field.name).is_some_and(is_whole)
    };
    let Some(bare) = spec.fields.iter().find(is_bare).filter(|_| SHAPELESS.contains(&spec.format())) else { return };
    let others: Vec<_> = spec.fields.iter().map(|it| &it.name).filter(|it| !message.fields.contains_key(*it)).collect();
    if !others.is_empty() {
        let (name, others) = (&bare.name, list(others, "and"));
        cx.invalid(&path.join("fields"), format!("an event is the bare value of `{name}`, so nothing holds {others}"))
            .advise("say here where each is, such as `topic.2`; without a timestamp, an event's time is its arrival");
    }
}

fn measurements(spec: &EventStreamSpec, message: &MessageSpec, cx: &mut Context<'_>) {
    let (format, time) = (spec.format(), time_rules(spec).field);
    if let Some(time) = time.as_ref().filter(|time| spec.fields.iter().all(|field| field.name != **time)) {
        if schema::find(&spec.fields, time).is_some() {
            nested(time, &Path::spec().join("time"), cx);
        }
        return;
    }
    let is_measured = |field: &Field| match message.fields.get(&field.name) {
        Some(source) => source.starts_with("payload."),
        None => Some(&field.name) != time.as_ref(),
    };
    let measured: Vec<_> = spec.fields.iter().enumerate().filter(|(_, field)| is_measured(field)).collect();
    let tells_life = message.fields.values().any(|source| source.parse() == Ok(FieldSource::Online));
    if measured.is_empty() && !tells_life {
        cx.invalid(&Path::spec().join("fields"), "it has no field for a measurement");
    }
    for &(index, field) in &measured {
        let (name, path) = (&field.name, Path::spec().join("fields").join(index));
        if matches!(field.r#type, FieldType::Object | FieldType::List) {
            let message = format!("`{name}` is {}, but `{format}` gives single values", a(field.r#type));
            cx.error(Code::TypeMismatch, &path.join("type"), message);
        } else if format == SENML && field.was.as_ref().is_some_and(|was| was.unit.is_some()) {
            cx.invalid(&path.join("was"), format!("`{name}` has a former unit, but SenML states each value's own"));
        } else if format == SPARKPLUG && !field.optional && (measured.len() > 1 || tells_life) {
            cx.invalid(&path, format!("`{name}` is missing from each message in which it has not changed"))
                .advise("add `optional: true`");
        }
    }
    if format == SPARKPLUG {
        sparkplug_topic(spec, cx);
    }
}

/// Data cannot be read without the births, which name the metrics and give their types.
fn sparkplug_topic(spec: &EventStreamSpec, cx: &mut Context<'_>) {
    let Some((grounding, protocol)) = spec.grounding.as_ref().zip(protocol(spec)) else { return };
    let path = Path::spec().join("grounding");
    let fits = |(levels, is_open): (Vec<&str>, bool)| {
        levels.first().is_none_or(|first| ["spBv1.0", "+"].contains(first))
            && levels.get(2).is_none_or(|kind| *kind == "+")
            && (is_open || levels.len() >= 4)
            && levels.len() <= 5
    };
    if ![KAFKA, "mqtt"].contains(&protocol) {
        cx.invalid(&path.join("format"), format!("`sparkplug` is read over mqtt or kafka, and not over {protocol}"));
    } else if !wildcards::levels(&grounding.topic, protocol).is_none_or(fits) {
        cx.invalid(&path.join("topic"), format!("`{}` does not take in Sparkplug's births and data", grounding.topic))
            .advise("write `spBv1.0/GROUP/#`, or `spBv1.0/GROUP/+/NODE/#` for one edge node");
    }
}
