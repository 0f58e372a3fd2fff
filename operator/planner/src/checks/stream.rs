//! EventStreams.

use penstock_model::{
    duration::Duration,
    invocation::{NATIVE_FORMAT, TimeRules},
    resources::{Clock, EventStreamSpec, Grounding},
    schema::{self, FieldType},
    units::{Quantity, Unit},
};

use super::{
    fields, message,
    transport::{self, KAFKA},
    wildcards,
};
use crate::{
    Code, Path,
    context::Context,
    limits, names,
    wording::{a, list},
};

const NEVER: &str = "never";

/// All but its adapter and its broker, which are other resources.
pub fn stream(spec: &EventStreamSpec, cx: &mut Context<'_>) {
    let (path, errors) = (Path::spec(), cx.errors);
    match fields::size(&spec.fields) {
        Err(excess) => {
            cx.invalid(&path.join("fields"), format!("it has {excess}"));
            return;
        }
        Ok(0) if spec.event_type.is_some() => {
            return spec.event_type.iter().for_each(|class| without_fields(class, &path.join("eventType"), cx));
        }
        Ok(0) => {
            cx.invalid(&path.join("fields"), "it has no fields");
        }
        Ok(_) => fields::fields(&spec.fields, &path.join("fields"), cx),
    }
    message::message(spec, cx.errors == errors, cx);
    for (key, term) in [("eventType", &spec.event_type), ("observes", &spec.observes)] {
        cx.check_terms(term, &path.join(key));
    }
    cx.distinct("parts of its key", spec.key.iter().enumerate().map(|(at, name)| (&**name, path.join("key").join(at))));
    for (index, name) in spec.key.iter().enumerate().take(limits::FIELDS) {
        if schema::find(&spec.fields, name).is_none() {
            cx.unknown_field(name, &spec.fields, "it", &path.join("key").join(index));
        }
    }
    spec.site.iter().for_each(|site| super::placement::site(site, &path.join("site"), cx));
    readers(&spec.readers, &path.join("readers"), cx);
    for (key, text, unit) in [("frequency", &spec.quality.frequency, "Hz"), ("latency", &spec.quality.latency, "s")] {
        let path = path.join("quality").join(key);
        text.iter().for_each(|text| stream_quality(key, text, unit, &path, cx));
    }
    time(spec, &path.join("time"), cx);
    super::formats::stream(spec, cx);
    match (&spec.grounding, &spec.adapter) {
        (Some(it), None) => grounding(spec, it, &path.join("grounding"), cx),
        (None, Some(adapter)) if spec.export.is_none() => {
            let path = path.join("adapter").join("format");
            adapter.format.iter().for_each(|format| transport::format(format, &path, Code::InvalidManifest, cx));
        }
        (None, None) if spec.lifecycle.is_some() => {}
        (None, _) => {
            cx.invalid(&path, "it needs a `grounding` or an `adapter`")
                .advise("such as `grounding: {topic: plant.pump}`");
        }
        (Some(_), Some(_)) => {
            cx.invalid(&path.join("adapter"), "it has both a `grounding` and an `adapter`");
        }
    }
}

/// The rest of the stream can be checked once its class gives it fields.
fn without_fields(class: &str, path: &Path, cx: &mut Context<'_>) {
    let Some(term) = cx.term(class, path, Code::InvalidManifest) else { return };
    let help = cx.knowledge.similar_class(&term).filter(|_| !cx.knowledge.knows(&term));
    let help = help.map_or("list `fields`, or make the class the `rdfs:domain` of properties".to_owned(), |near| {
        format!("did you mean `{near}`?")
    });
    let message = format!("it takes its fields from `{class}`, but the knowledge has no properties of that class");
    cx.error(Code::UnknownClass, path, message).with_help(help);
}

pub fn readers(readers: &[String], path: &Path, cx: &mut Context<'_>) {
    for (index, reader) in readers.iter().enumerate().filter(|(_, reader)| !names::is_namespace(reader)) {
        cx.invalid(&path.join(index), format!("`{reader}` is not a valid namespace"));
    }
}

/// A frequency or a latency, which must convert to `unit`.
pub fn stream_quality(key: &str, text: &str, unit: &str, path: &Path, cx: &mut Context<'_>) {
    if latency_as_duration(key, text).is_some() {
        return;
    }
    let (Some(quantity), Ok(unit)) = (cx.quantity(text, path), Unit::parse(unit)) else {
        return;
    };
    if !quantity.unit.as_ref().is_some_and(|stated| stated.converts_to(&unit)) {
        cx.error(Code::UnitMismatch, path, format!("`{text}` is not {}", a(key)))
            .with_help(format!("write a number and a unit that converts to `{unit}`"));
    } else if quantity.value < 0.0 {
        cx.invalid(path, format!("{} of {text} is negative", a(key)));
    }
}

/// A latency may be written as a duration, in which `5m` is no length.
pub fn latency_as_duration(key: &str, text: &str) -> Option<Quantity> {
    let duration = text.parse::<Duration>().ok().filter(|_| key == "latency")?;
    Some(Quantity { value: std::time::Duration::from(duration).as_secs_f64(), unit: Unit::parse("s").ok() })
}

fn time(spec: &EventStreamSpec, path: &Path, cx: &mut Context<'_>) {
    match spec.time.field.as_ref().map(|name| (name, schema::find(&spec.fields, name))) {
        Some((name, None)) => cx.unknown_field(name, &spec.fields, "it", &path.join("field")),
        Some((name, Some((_, field)))) if field.r#type != FieldType::Timestamp => {
            let message = format!("its time field `{name}` is {}, not a timestamp", a(field.r#type));
            cx.error(Code::TypeMismatch, &path.join("field"), message)
                .advise("a number that counts from 1970 is a timestamp with an `encoding`, such as `epochMillis`");
        }
        None if spec.export.is_none() && timestamps(spec).len() > 1 => {
            let message = format!("any of {} could be its events' time", list(timestamps(spec), "and"));
            cx.error(Code::AmbiguousField, path, message).advise("name one as `time: {field: NAME}`");
        }
        _ => {}
    }
    if let Some(Err(error)) =
        spec.time.idle_after.as_ref().filter(|text| *text != NEVER).map(|it| it.parse::<Duration>())
    {
        cx.invalid(&path.join("idleAfter"), error).advise("or write `never`");
    }
}

fn timestamps(spec: &EventStreamSpec) -> Vec<String> {
    let all = schema::walk(&spec.fields).into_iter();
    all.filter(|(_, field)| field.r#type == FieldType::Timestamp).map(|(name, _)| name).collect()
}

/// What a checked stream says about time, with the defaults filled in.
pub fn time_rules(spec: &EventStreamSpec) -> TimeRules {
    let time = &spec.time;
    TimeRules {
        field: time.field.clone().or_else(|| timestamps(spec).into_iter().next()),
        member: match (&spec.export, time.per) {
            (Some(export), _) => export.member.clone(),
            (None, Clock::Key) => spec.key.clone(),
            (None, Clock::Partition) => Vec::new(),
        },
        max_delay: time.max_delay.unwrap_or(Duration::from_secs(1)),
        max_skew: time.max_skew.unwrap_or(Duration::ZERO),
        max_ahead: time.max_ahead.unwrap_or(Duration::from_secs(3_600)),
        idle_after: time.idle_after.as_ref().map_or(Some(Duration::from_secs(10)), |text| text.parse().ok()),
    }
}

fn grounding(spec: &EventStreamSpec, it: &Grounding, path: &Path, cx: &mut Context<'_>) {
    let protocol = it.protocol.as_deref().unwrap_or(KAFKA);
    if let Some(export) = &spec.export {
        let is_as_written = it.topic == names::export_topic(&cx.resource.namespace, &cx.resource.name)
            && (protocol, it.format.as_deref(), &it.broker) == (KAFKA, Some(NATIVE_FORMAT), &None)
            && (1..=limits::TASKS).contains(&export.partitions);
        if !is_as_written {
            cx.invalid(&Path::spec().join("export"), "only the operator writes `export`")
                .advise("list the step under its pipeline's `exports`");
        }
        return;
    }
    transport::protocol(protocol, &path.join("protocol"), Code::InvalidManifest, cx);
    if wildcards::check(&it.topic, protocol, &path.join("topic"), cx) {
        transport::topic(&it.topic, protocol, &path.join("topic"), Code::InvalidManifest, cx);
    }
    it.format.iter().for_each(|format| transport::format(format, &path.join("format"), Code::InvalidManifest, cx));
    if it.partitioned_by_key && spec.key.is_empty() {
        cx.invalid(&path.join("partitionedByKey"), "it is `partitionedByKey`, but has no `key`");
    }
}
