//! Holds what a stream offers against what an input requires.

use std::fmt::Display;

use penstock_model::{
    resources::{Bounds, Input, RequiredType, Requirement},
    schema::{self, Field, FieldType, Range},
    units::{Quantity, Unit, compare},
};

use super::offer::Offer;
use crate::{
    Code, Path,
    checks::latency_as_duration,
    context::{Context, unit_of},
    knowledge::Knowledge,
    wording::{a, kind_of, list, shown, slip},
};

/// One way in which an offer falls short.
pub struct Mismatch {
    pub code: Code,
    pub needed: String,
    /// A clause, with its subject.
    pub offered: String,
    pub help: Option<String>,
    /// The knowledge says nothing about the offered term yet.
    pub waiting: bool,
}

impl Mismatch {
    pub fn new(code: Code, needed: impl Display, offered: impl Display) -> Self {
        Self { code, needed: needed.to_string(), offered: offered.to_string(), help: None, waiting: false }
    }

    pub fn with_help(self, help: impl Display) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    pub fn report(self, who: impl Display, path: &Path, cx: &mut Context<'_>) {
        let message = format!("{who} needs {}, but {}", self.needed, self.offered);
        cx.error(self.code, path, message).with_help(self.help).waiting = self.waiting;
    }
}

/// How a field meets a requirement.
#[derive(Default)]
pub struct Verdict {
    pub mismatches: Vec<Mismatch>,
    /// The fields that have a unit requirement, by full name, each with that unit.
    pub units: Vec<(String, String)>,
}

/// What a requirement asks for, as in "a float that means `geo:lat`".
pub fn describe(it: &Requirement, any_type: bool) -> String {
    let mut text = it.r#type.filter(|_| !any_type).map_or("a field".to_owned(), |r#type| a(type_name(r#type)));
    text.extend(it.unit.iter().map(|unit| format!(" in `{unit}`")));
    text.extend(it.means.iter().map(|means| format!(" that means `{means}`")));
    text
}

fn type_name(r#type: RequiredType) -> String {
    format!("{type:?}").to_lowercase()
}

pub fn serves(offered: FieldType, required: RequiredType) -> bool {
    match required {
        RequiredType::Boolean => offered == FieldType::Boolean,
        RequiredType::Integer => offered == FieldType::Integer,
        RequiredType::Float | RequiredType::Number => offered.is_number(),
        RequiredType::String => offered == FieldType::String,
        RequiredType::Timestamp => offered == FieldType::Timestamp,
        RequiredType::Scalar => !matches!(offered, FieldType::Object | FieldType::List),
        RequiredType::Object => offered == FieldType::Object,
        RequiredType::List => offered == FieldType::List,
    }
}

pub fn field(it: &Requirement, any_type: bool, name: &str, field: &Field, knowledge: &Knowledge) -> Verdict {
    let mut verdict = Verdict::default();
    let required = it.r#type.filter(|_| !any_type);
    verdict.add(it, required, Some(name), &format!("field `{name}`"), field, knowledge);
    verdict
}

/// How all the fields of an event meet a requirement.
#[derive(Default)]
pub struct Candidates {
    pub meeting: Vec<String>,
    /// Why the first field of the right type and meaning falls short.
    pub near_miss: Option<Mismatch>,
    /// A field may meet it once more is known.
    pub waiting: bool,
}

impl Candidates {
    pub fn among(fields: &[Field], it: &Requirement, any_type: bool, knowledge: &Knowledge) -> Self {
        // What follows from other axioms must not make a binding ambiguous that chains of narrower terms settle.
        let stated = Self::by(fields, it, any_type, &knowledge.as_stated());
        if stated.meeting.is_empty() { Self::by(fields, it, any_type, knowledge) } else { stated }
    }

    fn by(fields: &[Field], it: &Requirement, any_type: bool, knowledge: &Knowledge) -> Self {
        let mut found = Self::default();
        for (name, offered) in schema::walk(fields) {
            let mismatches = field(it, any_type, &name, offered, knowledge).mismatches;
            found.waiting |= mismatches.iter().all(|mismatch| mismatch.waiting);
            match mismatches.into_iter().next() {
                None => found.meeting.push(name),
                Some(first) if matches!(first.code, Code::TypeMismatch | Code::MeaningMismatch) => {}
                Some(first) => found.near_miss = found.near_miss.or(Some(first)),
            }
        }
        found
    }
}

impl Verdict {
    /// Inside a list, a field has no `name`, and cannot be converted.
    fn add(
        &mut self,
        it: &Requirement,
        required: Option<RequiredType>,
        name: Option<&str>,
        subject: &str,
        field: &Field,
        knowledge: &Knowledge,
    ) {
        if let Some(required) = required.filter(|required| !serves(field.r#type, *required)) {
            let offered = format!("{subject} is {}", a(field.r#type));
            return self.mismatches.push(Mismatch::new(Code::TypeMismatch, a(type_name(required)), offered));
        }
        if let Some(required) = &it.means {
            self.mismatches.extend(meaning(required, field.means.as_deref(), subject, knowledge));
        }
        if let Some(required) = it.unit.as_deref().and_then(|unit| Unit::parse(unit).ok()) {
            let can_convert = name.is_some() && field.r#type.is_number() && it.r#type != Some(RequiredType::Integer);
            match unit(&required, field, can_convert, subject) {
                Some(mismatch) => self.mismatches.push(mismatch),
                None => self.units.extend(name.map(|name| (name.to_owned(), required.to_string()))),
            }
        }
        self.mismatches.extend(values(it, field, subject));
        let (bounds, quality) = (&it.quality, &field.quality);
        for (key, bounds, offered) in [
            ("accuracy", &bounds.accuracy, &quality.accuracy),
            ("precision", &bounds.precision, &quality.precision),
            ("resolution", &bounds.resolution, &quality.resolution),
        ] {
            let Some(bounds) = bounds else { continue };
            let unit = it.unit.as_deref().or(field.unit.as_deref());
            self.mismatches.extend(within(key, bounds, unit, offered.as_deref(), subject));
        }
        if let (Some(required), Some(items)) = (&it.items, &field.items) {
            self.add(required, required.r#type, None, &format!("each item of {subject}"), items, knowledge);
        }
        for required in &it.fields {
            match field.fields.iter().find(|inner| inner.name == required.name) {
                Some(inner) => {
                    let name = name.map(|name| format!("{name}.{}", inner.name));
                    let subject = format!("`{}` in {subject}", inner.name);
                    self.add(required, required.r#type, name.as_deref(), &subject, inner, knowledge);
                }
                None if required.optional => {}
                None => {
                    let needed = format!("an object with a field `{}`", required.name);
                    self.mismatches.push(Mismatch::new(Code::TypeMismatch, needed, format!("{subject} has none")));
                }
            }
        }
    }
}

fn meaning(required: &str, offered: Option<&str>, subject: &str, knowledge: &Knowledge) -> Option<Mismatch> {
    let needed = format!("a field that means `{required}`");
    let Some(offered) = offered else {
        let mismatch = Mismatch::new(Code::MeaningMismatch, needed, format!("{subject} declares no meaning"));
        return Some(mismatch.with_help(format!("if that is what it means, declare it with `means: {required}`")));
    };
    let waiting = fails_to_reach(offered, required, knowledge)?;
    let mismatch =
        Mismatch { waiting, ..Mismatch::new(Code::MeaningMismatch, needed, format!("{subject} means `{offered}`")) };
    Some(mismatch.with_help(format!(
        "bind another field or, if it is true, state `{offered} rdfs:subPropertyOf {required}` in a KnowledgeGraph"
    )))
}

/// `None` if the offered term is the required one or below it; else whether knowledge about it may be yet to come.
fn fails_to_reach(offered: &str, required: &str, knowledge: &Knowledge) -> Option<bool> {
    let (Ok(offered), Ok(required)) = (knowledge.term(offered), knowledge.term(required)) else { return Some(true) };
    let is_built_in = || Knowledge::default().compact(&offered).len() < offered.as_str().len();
    let is_known = || knowledge.knows(&offered) || knowledge.is_a(&required, &offered) || is_built_in();
    (!knowledge.is_a(&offered, &required)).then(|| !is_known())
}

fn unit(required: &Unit, field: &Field, can_convert: bool, subject: &str) -> Option<Mismatch> {
    let needed = format!("{} in `{required}`", kind_of(required));
    let mismatch = |offered: String| Mismatch::new(Code::UnitMismatch, &needed, offered);
    match unit_of(field) {
        None => Some(mismatch(format!("{subject} has no unit")).with_help("declare the field's `unit` in its stream")),
        Some(offered) if offered == *required => None,
        Some(offered) if !offered.converts_to(required) => {
            let mismatch = mismatch(format!("{subject} is {} in `{offered}`", kind_of(&offered)));
            Some(Mismatch { help: slip(&offered, required), ..mismatch })
        }
        Some(_) if can_convert => None,
        Some(offered) => Some(
            mismatch(format!("{subject} is in `{offered}`"))
                .with_help("a conversion gives a float, and cannot reach into a list, so it cannot mend this"),
        ),
    }
}

/// Ranges and enumerations: all that the field may hold must be taken.
fn values(it: &Requirement, field: &Field, subject: &str) -> Option<Mismatch> {
    if !it.one_of.is_empty() {
        let needed = format!("only {}", list(it.one_of.iter().map(shown), "or"));
        let is_taken = |value: &&serde_json::Value| {
            it.one_of.iter().any(|taken| taken == *value || taken.is_number() && taken.as_f64() == value.as_f64())
        };
        if field.one_of.is_empty() {
            return Some(Mismatch::new(Code::RangeMismatch, needed, format!("{subject} declares no `oneOf`")));
        } else if let Some(other) = field.one_of.iter().find(|value| !is_taken(value)) {
            return Some(Mismatch::new(Code::RangeMismatch, needed, format!("{subject} may be `{}`", shown(other))));
        }
    }
    let required = it.range?;
    let listed = || field.one_of.iter().filter_map(serde_json::Value::as_f64);
    let declared = field.range.unwrap_or(Range { min: listed().reduce(f64::min), max: listed().reduce(f64::max) });
    let to = it.unit.as_deref().and_then(|unit| Unit::parse(unit).ok());
    let offered = to.as_ref().map_or(Some(declared), |to| converted_range(declared, field, to))?;
    let holds = required.min.is_none_or(|min| offered.min.is_some_and(|offered| compare(offered, min).is_ge()))
        && required.max.is_none_or(|max| offered.max.is_some_and(|offered| compare(offered, max).is_le()));
    let unit = to.map(|unit| format!(" {unit}")).unwrap_or_default();
    let words = |range: Range| match (range.min, range.max) {
        (Some(min), Some(max)) => format!("values from {min} to {max}{unit}"),
        (Some(min), None) => format!("values of at least {min}{unit}"),
        (None, Some(max)) => format!("values of at most {max}{unit}"),
        (None, None) => "any value, as it declares no `range`".to_owned(),
    };
    (!holds)
        .then(|| Mismatch::new(Code::RangeMismatch, words(required), format!("{subject} may have {}", words(offered))))
}

/// A range in a field's unit, in another unit.
pub fn converted_range(range: Range, field: &Field, to: &Unit) -> Option<Range> {
    let conversion = unit_of(field)?.conversion_to(to, field.difference)?;
    let convert = |bound: Option<f64>| bound.map(|bound| conversion.apply(bound)).filter(|bound| bound.is_finite());
    Some(Range { min: convert(range.min), max: convert(range.max) })
}

/// A bound without a unit is in `unit`.
fn within(key: &str, bounds: &Bounds, unit: Option<&str>, offered: Option<&str>, subject: &str) -> Option<Mismatch> {
    let sides = [("at least", &bounds.min), ("at most", &bounds.max)];
    let sides: Vec<_> =
        sides.into_iter().filter_map(|(side, bound)| Some(format!("{side} {}", bound.as_ref()?))).collect();
    let needed =
        if sides.is_empty() { format!("a known {key}") } else { format!("{} of {}", a(key), sides.join(" and ")) };
    let Some(text) = offered else {
        let mismatch = Mismatch::new(Code::QualityMismatch, needed, format!("{subject} has no known {key}"));
        return Some(mismatch.with_help(format!("a stream declares it as `quality: {{{key}: ...}}`")));
    };
    let read = |text: &str| latency_as_duration(key, text).or_else(|| Quantity::parse(text).ok());
    let against = |bound: &str| {
        let (offered, bound) = (read(text)?, read(bound)?);
        let value = match (&offered.unit, bound.unit.or_else(|| Unit::parse(unit?).ok())) {
            (Some(_), Some(unit)) => offered.value_in(&unit, true)?,
            (None, None) => offered.value,
            _ => return None,
        };
        Some(compare(value, bound.value))
    };
    let holds = bounds.min.as_deref().is_none_or(|min| against(min).is_some_and(|order| order.is_ge()))
        && bounds.max.as_deref().is_none_or(|max| against(max).is_some_and(|order| order.is_le()));
    (!holds).then(|| Mismatch::new(Code::QualityMismatch, needed, format!("{subject} has {} of {text}", a(key))))
}

/// The requirements on the stream as a whole. `filter` is the step's own `where`.
pub fn stream(
    input: &Input,
    offer: &Offer,
    filter: Option<&str>,
    source: &str,
    knowledge: &Knowledge,
) -> Vec<Mismatch> {
    let subject = format!("`{source}`");
    let mut mismatches = Vec::new();
    let is_met = |class: &&String| {
        knowledge.term(class).is_ok_and(|class| offer.cases_where(filter, knowledge).imply(&class, knowledge))
    };
    if let Some(required) = input.event_type.as_ref().filter(|class| !is_met(class)) {
        let mismatch =
            |offered| Mismatch::new(Code::EventTypeMismatch, format!("events of type `{required}`"), offered);
        mismatches.extend(match &offer.event_type {
            None => Some(
                mismatch(format!("those of {subject} have no type")).with_help("a stream declares it as `eventType`"),
            ),
            Some(offered) => fails_to_reach(offered, required, knowledge)
                .map(|waiting| Mismatch { waiting, ..mismatch(format!("those of {subject} are of type `{offered}`")) }),
        });
    }
    if let Some(bounds) = &input.quality.frequency {
        mismatches.extend(match (&bounds.min, &offer.frequency) {
            (Some(min), Some(ceiling)) if filter.is_some() || offer.filtered => {
                let offered = format!("behind a filter, {ceiling} is only the most that {subject} may have");
                Some(
                    Mismatch::new(Code::QualityMismatch, format!("a frequency of at least {min}"), offered)
                        .with_help("put this step before the filter"),
                )
            }
            _ => within("frequency", bounds, None, offer.frequency.as_deref(), &subject),
        });
    }
    if let Some(bounds) = &input.quality.latency {
        mismatches.extend(within("latency", bounds, None, offer.latency.as_deref(), &subject));
    }
    mismatches
}
