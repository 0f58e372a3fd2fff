//! Declared fields.

use jiff::{Timestamp, fmt::strtime, tz::TimeZone};
use penstock_model::{
    schema::{Field, FieldQuality, FieldType, Range, TimeEncoding},
    units::Unit,
};
use serde_json::Value;

use crate::{
    Code, Path,
    context::Context,
    limits,
    wording::{a, shown},
};

/// How many fields there are, nested ones included; or which limit they are past.
pub fn size(fields: &[Field]) -> Result<usize, String> {
    let mut open: Vec<_> = fields.iter().map(|field| (field, 1)).collect();
    let mut count = 0;
    while let Some((field, depth)) = open.pop() {
        count += 1;
        if count > limits::FIELDS {
            return Err(format!("more than {} fields", limits::FIELDS));
        }
        if depth > limits::FIELD_NESTING {
            return Err(format!("fields that are nested more than {} levels deep", limits::FIELD_NESTING));
        }
        if field.name.len() > limits::FIELD_NAME {
            return Err(format!("a field whose name is longer than {} bytes", limits::FIELD_NAME));
        }
        open.extend(field.fields.iter().chain(field.items.as_deref()).map(|inner| (inner, depth + 1)));
    }
    Ok(count)
}

pub fn fields(fields: &[Field], path: &Path, cx: &mut Context<'_>) {
    let named = fields.iter().enumerate().filter(|(_, field)| !field.name.is_empty());
    cx.distinct("fields", named.map(|(index, field)| (field.name.as_str(), path.join(index).join("name"))));
    for (index, each) in fields.iter().enumerate() {
        if each.name.is_empty() {
            cx.invalid(&path.join(index), format!("`{}` needs a `name`", path.join(index)));
        }
        field(each, &format!("field `{}`", each.name), &path.join(index), cx);
    }
}

/// One that a step declares for its output.
pub fn new_field(it: &Field, path: &Path, cx: &mut Context<'_>) {
    if let Err(excess) = size(std::slice::from_ref(it)) {
        cx.invalid(path, format!("it has {excess}"));
    } else if it.name.is_empty() {
        cx.invalid(path, format!("`{path}` needs a `name`"));
    } else if it.since.is_some() || it.was.is_some() {
        cx.invalid(path, format!("field `{}` is new, so it has no `since` or `was`", it.name));
    } else {
        field(it, &format!("field `{}`", it.name), path, cx);
    }
}

fn field(it: &Field, subject: &str, path: &Path, cx: &mut Context<'_>) {
    let is = |r#type| it.r#type == r#type;
    let is_text_time = is(FieldType::Timestamp) && it.encoding == TimeEncoding::Text;
    let is_measured = it.r#type.is_number() || is(FieldType::List);
    for (key, stated, allowed, owner) in [
        ("unit", it.unit.is_some(), is_measured, "a number"),
        ("difference", it.difference, is_measured, "a number"),
        ("range", it.range.is_some(), it.r#type.is_number(), "a number"),
        ("encoding", it.encoding != TimeEncoding::Text, is(FieldType::Timestamp), "a timestamp"),
        ("timezone", it.timezone.is_some(), is_text_time, "a timestamp in text"),
        ("pattern", it.pattern.is_some(), is_text_time, "a timestamp in text"),
        ("fields", !it.fields.is_empty(), is(FieldType::Object), "an object"),
        ("items", it.items.is_some(), is(FieldType::List), "a list"),
    ] {
        if stated && !allowed {
            cx.invalid(&path.join(key), format!("{subject} has `{key}`, which only {owner} can have")).at_key = true;
        }
    }
    if is(FieldType::Object) && it.fields.is_empty() {
        cx.invalid(path, format!("{subject} is an object, so it needs `fields`"));
    }
    if is(FieldType::List) && it.items.is_none() {
        cx.invalid(path, format!("{subject} is a list, so it needs `items`")).advise("such as `items: {type: float}`");
    }
    if let Some(wire_type) = it.wire_type.filter(|wire_type| !wire_type.fits(it)) {
        let message = format!("{subject} is {}, so it cannot be sent as `{}`", a(it.r#type), wire_type.name());
        cx.invalid(&path.join("wireType"), message).advise(
            "an `enum` needs `oneOf`, a timestamp in a number needs an `encoding`, and a list's `items` state theirs",
        );
    }
    cx.check_terms(&it.means, &path.join("means"));
    let unit = it.unit.as_ref().and_then(|unit| cx.unit(unit, &path.join("unit")));
    quality(&it.quality, unit.as_ref(), &path.join("quality"), cx);
    range(it.range, &path.join("range"), cx);
    for (index, value) in it.one_of.iter().enumerate().filter(|(_, value)| !holds(it.r#type, value)) {
        let message = format!("{subject} is {}, so it cannot be `{}`", a(it.r#type), shown(value));
        cx.invalid(&path.join("oneOf").join(index), message);
    }
    time_format(it, path, cx);
    former(it, unit.as_ref(), subject, path, cx);
    fields(&it.fields, &path.join("fields"), cx);
    if let Some(items) = &it.items {
        field(items, &format!("an item of {subject}"), &path.join("items"), cx);
    }
}

fn holds(r#type: FieldType, value: &Value) -> bool {
    match r#type {
        FieldType::Boolean => value.is_boolean(),
        FieldType::Integer => value.is_i64(),
        FieldType::Float => value.is_number(),
        FieldType::String => value.is_string(),
        FieldType::Timestamp | FieldType::Object | FieldType::List => false,
    }
}

pub fn range(range: Option<Range>, path: &Path, cx: &mut Context<'_>) {
    if let Some(Range { min: Some(min), max: Some(max) }) = range
        && min > max
    {
        cx.invalid(path, format!("the range's `min` of {min} is above its `max` of {max}"));
    }
}

pub fn quality(quality: &FieldQuality, unit: Option<&Unit>, path: &Path, cx: &mut Context<'_>) {
    let stated =
        [("accuracy", &quality.accuracy), ("precision", &quality.precision), ("resolution", &quality.resolution)];
    for (key, text) in stated {
        let path = path.join(key);
        let Some(quantity) = text.as_ref().and_then(|text| cx.quantity(text, &path)) else {
            continue;
        };
        if quantity.value < 0.0 {
            cx.invalid(&path, format!("{} of {quantity} is negative", a(key)));
        }
        // A position in degrees is accurate to so many metres, and any reading to so many percent.
        let is_angle = |unit: &Unit| Unit::parse("rad").is_ok_and(|angle| unit.converts_to(&angle));
        if let (Some(stated), Some(unit)) = (&quantity.unit, unit)
            && !(stated.converts_to(unit) || stated.is_ratio() || is_angle(unit))
        {
            let message = format!("{} of {quantity} does not fit a field in `{unit}`", a(key));
            cx.error(Code::UnitMismatch, &path, message).with_help(format!("state it as {}", unit.measures()));
        }
    }
}

fn time_format(field: &Field, path: &Path, cx: &mut Context<'_>) {
    if let Some(zone) = field.timezone.as_ref().filter(|zone| TimeZone::get(zone).is_err()) {
        cx.invalid(&path.join("timezone"), format!("there is no time zone `{zone}`"))
            .advise("use a name of the IANA database, such as `Europe/Berlin`");
    }
    if let Some(pattern) = &field.pattern
        && let Err(error) = strtime::format(pattern, &Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC))
    {
        cx.invalid(&path.join("pattern"), format!("`{pattern}` is not a strftime pattern: {error}"));
    } else if let Some(pattern) = field.pattern.as_ref().filter(|pattern| !pattern.contains('%')) {
        cx.invalid(&path.join("pattern"), format!("`{pattern}` is not a strftime pattern"))
            .advise("write it like `%d.%m.%Y %H:%M`");
    }
}

fn former(field: &Field, unit: Option<&Unit>, subject: &str, path: &Path, cx: &mut Context<'_>) {
    if field.since.is_some() != field.was.is_some() {
        cx.invalid(path, format!("{subject} needs `since` and `was` together"))
            .advise("`was` says how events older than `since` are read");
    }
    let path = path.join("was").join("unit");
    let Some(former) = field.was.as_ref().and_then(|was| cx.unit(was.unit.as_ref()?, &path)) else { return };
    match unit {
        Some(unit) if !former.converts_to(unit) => {
            cx.error(
                Code::UnitMismatch,
                &path,
                format!("{subject} was in `{former}`, which does not convert to `{unit}`"),
            );
        }
        None if field.unit.is_none() => {
            cx.error(
                Code::UnitMismatch,
                &path,
                format!("{subject} was in `{former}`, but has no unit to convert that to"),
            );
        }
        _ => {}
    }
}
