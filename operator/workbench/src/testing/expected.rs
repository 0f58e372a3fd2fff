//! What a test expects of a step's events, checked against that step's fields.

use penstock_model::{
    duration::Duration,
    schema::{Field, FieldType},
    units::Quantity,
};
use penstock_runtime::Reason;
use penstock_sdk::Time;
use serde_json::Value;

use super::{
    part::{Checked, Part},
    shape::{Member, Rule, Shape},
    values,
};
use crate::{manifests::Source, words::advice};

/// Matching in any order holds each expected event against each that came.
pub const MOST_UNORDERED: usize = 2_000;
/// Floats are equal if they share nine digits, or are both this near to zero.
const RELATIVE: f64 = 1e-9;
const NEARLY_ZERO: f64 = 1e-12;

pub struct Expected {
    pub at: Part,
    pub events: Events,
}

pub enum Events {
    InOrder(Vec<Shape>),
    AnyOrder(Vec<Shape>),
    Count(usize),
}

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub start: Time,
    /// For floats that state none.
    pub tolerance: Option<&'a Part>,
    pub all_fields: bool,
}

impl Expected {
    pub fn of_step(step: &Part, part: &Part, fields: &[Field], reading: Reading<'_>) -> Checked<Self> {
        let (at, owner) = (step.clone(), format!("`{}`", step.word()?));
        if !part.is_map() {
            let shapes = listed(part)?.into_iter().map(|event| reading.object(&event, fields, &owner));
            return Ok(Self { at, events: Events::InOrder(shapes.collect::<Checked<_>>()?) });
        }
        let with_help = |mut finding: Box<crate::report::Finding>| {
            finding.help.iter_mut().for_each(|help| help.push_str("; events go in a list, each after a dash"));
            finding
        };
        part.allow("an expectation", &["events", "count", "order", "fields", "tolerance"]).map_err(with_help)?;
        let is_second =
            |key, words: [&str; 2]| part.get(key).map_or(Ok(false), |it| it.one_of(&words).map(|it| it == 1));
        let (any_order, all_fields) = (is_second("order", ["listed", "any"])?, is_second("fields", ["listed", "all"])?);
        let tolerance = part.get("tolerance");
        let reading = Reading { all_fields, tolerance: tolerance.as_ref().or(reading.tolerance), ..reading };
        let events = match (part.get("events"), part.get("count")) {
            (Some(events), None) => {
                let shapes = listed(&events)?.into_iter().map(|event| reading.object(&event, fields, &owner));
                let shapes = shapes.collect::<Checked<_>>()?;
                if any_order { unordered(shapes, step)? } else { Events::InOrder(shapes) }
            }
            (None, Some(count)) => Events::Count(self::count(&count)?),
            _ => return Err(step.error("an expectation needs either `events` or `count`", "")),
        };
        Ok(Self { at, events })
    }

    pub fn of_dead_letters(part: &Part, steps: &[&str], reading: Reading<'_>) -> Checked<Self> {
        let events = match part.get("count") {
            Some(number) => part.allow("a count", &["count"]).and_then(|()| count(&number)).map(Events::Count)?,
            None => {
                let letters = listed(part)?.into_iter().map(|letter| reading.dead_letter(&letter, steps));
                unordered(letters.collect::<Checked<_>>()?, part)?
            }
        };
        Ok(Self { at: part.clone(), events })
    }
}

fn count(part: &Part) -> Checked<usize> {
    part.word()?.parse().map_err(|_| part.error("`count` must be a whole number", ""))
}

fn unordered(shapes: Vec<Shape>, at: &Part) -> Checked<Events> {
    if shapes.len() > MOST_UNORDERED {
        let message = format!("at most {MOST_UNORDERED} events can be expected in any order");
        return Err(at.error(message, "list them in order, or give their `count`"));
    }
    Ok(Events::AnyOrder(shapes))
}

/// The events of a list, or of the file that stands in its place.
fn listed(part: &Part) -> Checked<Vec<Part>> {
    const FORM: &str = "list the events, or write `[]` for none, or name a file of them in JSON or JSON lines";
    match part.scalar() {
        None => Ok(part.items()),
        Some(Value::String(name))
            if [".json", ".jsonl", ".ndjson"].iter().any(|it| name.to_lowercase().ends_with(it)) =>
        {
            let source = Source::read(&part.path()?).map_err(|why| part.error(format!("{why:#}"), ""))?;
            Ok(Part::documents(source)?.iter().flat_map(Part::items).collect())
        }
        Some(_) => Err(part.error("this does not say which events to expect", FORM)),
    }
}

impl Reading<'_> {
    fn object(self, part: &Part, fields: &[Field], owner: &str) -> Checked<Shape> {
        let mut members = Vec::new();
        for (key, value) in part.entries("fields, each with its value")? {
            let (keys, field) = values::field_of(&key, fields, owner)?;
            members.push(Member { keys, shape: self.value(&value, field)? });
        }
        if self.all_fields {
            add_unlisted(&mut members, fields, &[]);
        }
        Ok(Shape { written: String::new(), rule: Rule::Object(members) })
    }

    fn value(self, part: &Part, field: &Field) -> Checked<Shape> {
        let wrong = |what: &str| part.error(format!("the field `{}` holds {what}, which this is not", field.name), "");
        let rule = match (field.r#type, &field.items) {
            _ if part.is_null() => return Ok(Shape::equal(Value::Null)),
            (FieldType::Object, _) => return self.object(part, &field.fields, &format!("`{}`", field.name)),
            (FieldType::List, Some(items)) if part.is_list() => {
                let items = Field { name: field.name.clone(), ..(**items).clone() };
                let shapes = part.items().into_iter().map(|item| self.value(&item, &items));
                return Ok(Shape { written: String::new(), rule: Rule::List(shapes.collect::<Checked<_>>()?) });
            }
            (FieldType::List, _) => return Err(wrong("a list")),
            (FieldType::String, _) => return Ok(Shape::equal(part.word()?.into())),
            (FieldType::Boolean, _) if part.scalar().is_some_and(Value::is_boolean) => Rule::Equal(part.json()),
            (FieldType::Boolean, _) => return Err(wrong("true or false")),
            (FieldType::Timestamp, _) => {
                let (word, margin) = split(part.word()?);
                let time = values::time(word, field, self.start).ok_or_else(|| wrong("a time"))?;
                let margin = margin.map_or(Ok(Duration::ZERO), str::parse);
                let within = margin.map_err(|why| part.error(format!("{why}"), ""))?.nanos();
                Rule::Time { time, within, field: Box::new(field.clone()), start: self.start }
            }
            (FieldType::Integer | FieldType::Float, _) => self.number(part, field)?,
        };
        Ok(Shape { written: part.word()?.to_owned(), rule })
    }

    fn number(self, part: &Part, field: &Field) -> Checked<Rule> {
        let (word, margin) = split(part.word()?);
        if let (FieldType::Integer, Ok(whole), None) = (field.r#type, word.parse::<i64>(), margin) {
            return Ok(Rule::Equal(whole.into()));
        }
        let help = |word: &str| if word.starts_with(['<', '>', '~']) { "for a range, write 80 ± 5" } else { "" };
        let quantity =
            |word: &str, at: &Part| Quantity::parse(word).map_err(|why| at.error(why.to_string(), help(word)));
        let stated = quantity(word, part)?;
        let value = values::in_unit(&stated, field, field.difference, part)?;
        let share = |margin: &str, at| Ok::<_, Box<_>>(quantity(margin, at)?.value * value / 100.0);
        let within = match (margin, self.tolerance.filter(|_| field.r#type == FieldType::Float)) {
            // Of a field in percent, a margin in percent is a number of points.
            (Some(margin), _) if margin.ends_with('%') && !values::unit_of(field).is_some_and(|it| it.is_ratio()) => {
                share(margin, part)?
            }
            (Some(margin), _) => {
                let Quantity { value, unit } = quantity(margin, part)?;
                values::in_unit(&Quantity { value, unit: unit.or(stated.unit) }, field, true, part)?
            }
            (None, Some(general)) => match general.word()? {
                margin if margin.ends_with('%') => share(margin, general)?,
                // One in kelvin is about the temperatures, and leaves the other fields exact.
                margin => values::in_unit(&quantity(margin, general)?, field, true, general).unwrap_or(0.0),
            },
            (None, None) => 0.0,
        };
        let within = within.abs() + (value.abs() * RELATIVE).max(NEARLY_ZERO);
        Ok(Rule::Near { value, within, unit: field.unit.as_deref().map(penstock_planner::draft::symbol) })
    }

    fn dead_letter(self, part: &Part, steps: &[&str]) -> Checked<Shape> {
        use Reason::{Failed, Future, Late, OutOfRange, Refused, Undecodable};
        part.allow("a dead letter", &["reason", "step", "message", "eventTime", "original"])?;
        let mut members = Vec::new();
        for (key, value) in part.entries("")? {
            let shape = match key.word()? {
                "reason" => {
                    let reasons = [Undecodable, OutOfRange, Late, Future, Failed, Refused].map(Reason::as_str);
                    Shape::equal(reasons[value.one_of(&reasons)?].into())
                }
                "step" if !steps.contains(&value.word()?) => {
                    let (name, steps) = (value.word()?, steps.iter().copied());
                    return Err(value.error(format!("the pipeline has no step `{name}`"), advice(name, steps)));
                }
                "step" => Shape::equal(value.word()?.into()),
                "message" => {
                    let text = value.word()?.to_owned();
                    Shape { written: format!("a text with {}", Value::from(text.as_str())), rule: Rule::Contains(text) }
                }
                "eventTime" => self.value(&value, &Field::new("eventTime", FieldType::Timestamp))?,
                _ => Shape::like(value.json()),
            };
            members.push(Member { keys: vec![key.word()?.to_owned()], shape });
        }
        Ok(Shape { written: String::new(), rule: Rule::Object(members) })
    }
}

/// A value, and the margin after its `±`.
fn split(word: &str) -> (&str, Option<&str>) {
    let parts = ["±", "+/-", "+-"].into_iter().find_map(|sign| word.split_once(sign));
    parts.map_or((word, None), |(value, margin)| (value.trim(), Some(margin.trim())))
}

fn add_unlisted(members: &mut Vec<Member>, fields: &[Field], above: &[String]) {
    for field in fields {
        let keys = [above, std::slice::from_ref(&field.name)].concat();
        if !members.iter().any(|member| member.keys.starts_with(&keys)) {
            members.push(Member { keys, shape: Shape { written: "no such field".into(), rule: Rule::Never } });
        } else if members.iter().all(|member| member.keys != keys) {
            add_unlisted(members, &field.fields, &keys);
        }
    }
}
