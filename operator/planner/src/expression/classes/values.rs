//! Restrictions on an event's properties, and what they ask of each value.

use penstock_model::{
    expression::{Arithmetic, Comparison, Function, Loop, Operation, parse_timestamp},
    schema::FieldType,
};
use serde_json::Value;

use super::{
    Tester,
    places::{Place, Subject},
    tester::STEPS_OF_A_TEST,
    truth::{Truth, among, balanced},
};
use crate::{
    expression::{
        Checked, Problem, measures,
        types::{Reading, Type, Typed},
    },
    knowledge::{ANYTHING, Form, Id, Node, Restriction},
};

/// An `xsd:date` and an `xsd:time` without a zone, which sort as texts do.
const SORTED_SHAPES: [&str; 2] = ["0000-00-00", "00:00:00"];

impl Tester<'_, '_> {
    pub(super) fn restriction(&mut self, subject: &Subject<'_>, form: &Form) -> Checked<Truth> {
        let Some(Restriction { role, of }) = form.restriction() else { return Ok(Truth::unknown()) };
        let (places, unit) = (self.places(subject, role)?, self.knowledge.unit_of_property(&role.property));
        if places.is_empty() {
            return Ok(Truth::unknown());
        }
        let is_closed = self.is_demand || *of == ANYTHING;
        let further =
            if matches!(form, Form::AtLeast(_, 1)) { self.knowledge.leading_to(role, *of) } else { Vec::new() };
        let mut test = |place: &Place<'_>| match self.value(place, *of, unit.as_deref())? {
            near if further.is_empty() || !can_name(place) => Ok(near),
            near => Ok(Truth::any(vec![near, self.names_one_of(place, further.clone())?])),
        };
        let (comparison, limit) = match *form {
            Form::AtLeast(_, 1) => {
                let each = places.iter().map(|it| it.each(Loop::Exists, is_closed.then_some(false), &mut test));
                return Ok(Truth::any(each.collect::<Checked<_>>()?));
            }
            Form::AtLeast(_, least) => (Comparison::AtLeast, least),
            Form::AtMost(_, most) => (Comparison::AtMost, most),
            _ => {
                let each = places.iter().map(|it| it.each(Loop::All, is_closed.then_some(true), &mut test));
                return Ok(Truth::all(each.collect::<Checked<_>>()?));
            }
        };
        let (has_list, fields) = (places.iter().any(|place| place.field.items.is_some()), places.len() as u64);
        if !has_list && (fields < limit || fields == limit && comparison == Comparison::AtMost) {
            return Ok(Truth::constant(comparison == Comparison::AtMost));
        }
        let counts: Option<Vec<_>> = places.iter().map(|it| it.count(&mut test)).collect::<Checked<_>>()?;
        let Some(sum) = counts.and_then(|counts| balanced(counts, &Operation::Arithmetic(Arithmetic::Add))) else {
            return Ok(Truth::unknown());
        };
        let operands = [sum, Typed::integer(limit.try_into().unwrap_or(i64::MAX))];
        Ok(Truth::when(Typed::apply(Operation::Compare(comparison), operands, Type::Boolean)))
    }

    /// Whether a value that is there lies in a data range, or is or names a thing of a class. A bare number of the
    /// model is in `unit`.
    pub(super) fn value(&mut self, place: &Place<'_>, id: Id, unit: Option<&str>) -> Checked<Truth> {
        if id == ANYTHING {
            return Ok(Truth::constant(true));
        } else if place.field.r#type == FieldType::Object {
            return self.form(&place.as_subject(), id);
        }
        self.deeper(|this| this.scalar(place, id, unit))
    }

    fn scalar(&mut self, place: &Place<'_>, id: Id, unit: Option<&str>) -> Checked<Truth> {
        let (ontology, value) = (self.ontology, &place.value);
        let stated =
            |part: &Id| if let Form::Datatype(_, unit) = &ontology.forms[*part] { unit.as_deref() } else { None };
        let mut each = |parts: &[Id]| -> Checked<Vec<_>> {
            let unit = parts.iter().find_map(stated).or(unit);
            parts.iter().map(|part| self.value(place, *part, unit)).collect()
        };
        Ok(match &ontology.forms[id] {
            Form::Not(inner) => Truth::all(each(&[*inner])?).negated(),
            Form::AllOf(parts) => Truth::all(each(parts)?),
            Form::AnyOf(parts) => Truth::any(each(parts)?),
            Form::Named(_) if ontology.is_data(id) => Truth::all(each(ontology.definitions(id))?),
            Form::Datatype(r#type, _) => match (r#type, place.field.r#type) {
                (FieldType::Integer, FieldType::Float) => {
                    let whole = Typed::call(Function::Trunc, [value.clone()], value.r#type.clone());
                    Truth::when(self.checker.compare(Comparison::Equal, whole, value.clone())?)
                }
                (FieldType::Float, FieldType::Integer) | (FieldType::String, FieldType::Timestamp) => {
                    Truth::constant(true)
                }
                (wanted, offered) => Truth::constant(*wanted == offered),
            },
            Form::Values(values) if value.r#type == Type::Text => {
                among(value, values.iter().map(|it| Typed::text(&text_of(it))).collect())
            }
            Form::Values(values) => {
                let equal = values.iter().map(|it| self.against(value, Comparison::Equal, it, unit));
                Truth::any(equal.collect::<Checked<_>>()?)
            }
            Form::Bound(side, bound) => self.against(value, side.comparison(), bound, unit)?,
            // A field whose unit the model does not settle is held against it as it is.
            Form::Capacity(side, end) if self.is_demand && matches!(value.r#type, Type::Number(_)) => {
                let (comparison, operands) = (side.comparison(), [value.clone(), Typed::integer(*end)]);
                let converted = unit.and_then(|_| self.against(value, comparison, &Value::from(*end), unit).ok());
                converted.unwrap_or_else(|| {
                    Truth::when(Typed::apply(Operation::Compare(comparison), operands, Type::Boolean))
                })
            }
            Form::Capacity(..) => Truth::constant(true),
            Form::Length(side, length) => {
                let size = Typed::call(Function::Size, [value.clone().of_type(&Type::Text)?], Type::INTEGER);
                self.against(&size, side.comparison(), &Value::from(*length), None)?
            }
            Form::Pattern(pattern) => {
                let arguments = vec![value.clone(), Typed::text(&format!("^(?:{pattern})$"))];
                Truth::when(self.checker.function("matches", arguments)?)
            }
            Form::Things(things) => self.names_one_of(place, things.iter().collect())?,
            Form::Named(class) => self.names_one_of(place, self.knowledge.things_of(class))?,
            Form::AtLeast(..) => self.names_one_of(place, self.knowledge.things().members(id).collect())?,
            _ => Truth::unknown(),
        })
    }

    fn against(&mut self, value: &Typed, comparison: Comparison, bound: &Value, unit: Option<&str>) -> Checked<Truth> {
        let quantity = |text: &str| measures::literal(&Typed::text(text), Reading::Either);
        let literal = match (bound, &value.r#type, unit) {
            (Value::Number(number), Type::Number(_), Some(unit)) => quantity(&format!("{number} {unit}"))?,
            (Value::Number(number), ..) => {
                number.as_i64().map_or_else(|| Typed::float(number.as_f64().unwrap_or_default()), Typed::integer)
            }
            (Value::Bool(holds), ..) => Truth::constant(*holds).value,
            (Value::String(text), Type::Timestamp, _) => {
                let time = parse_timestamp(text).ok_or_else(|| Problem::types(format!("`{text}` is not a time")))?;
                Typed::leaf(Operation::Timestamp(time), Type::Timestamp)
            }
            (Value::String(text), Type::Text, _) if SORTED_SHAPES.contains(&shape(text).as_str()) => {
                let pattern = format!("^{}", shape(text).replace('0', "[0-9]"));
                let is_alike = self.checker.function("matches", vec![value.clone(), Typed::text(&pattern)])?;
                let holds = self.checker.compare(comparison, value.clone(), Typed::text(text))?;
                return Ok(Truth::all(vec![Truth::when(is_alike), Truth::when(holds)]));
            }
            (other, ..) => match (text_of(other).parse::<serde_json::Number>(), unit) {
                (Ok(number), Some(unit)) => quantity(&format!("{number} {unit}"))?,
                _ => quantity(&text_of(other))?,
            },
        };
        let said = |problem: Problem| {
            let subject = value.as_field().map_or("an item".to_owned(), |name| format!("field `{name}`"));
            let message = format!("{subject} is held against `{}`, but {}", text_of(bound), problem.message);
            Problem::new(problem.code, message).help("correct the field's `type` or `unit`, or the value in the model")
        };
        self.checker.compare(comparison, value.clone(), literal).map(Truth::when).map_err(said)
    }

    /// Where the model knows no such thing, it does not list them, and so a value is not held to name one.
    pub(super) fn names_one_of(&mut self, place: &Place<'_>, things: Vec<&Node>) -> Checked<Truth> {
        if things.is_empty() && self.is_demand {
            return Ok(Truth::unknown());
        }
        self.spend(STEPS_OF_A_TEST * 10 + things.len())?;
        let mut names = self.knowledge.names_of(things);
        if !place.field.one_of.is_empty() {
            names.retain(|name| place.field.one_of.iter().any(|value| text_of(value) == *name));
        }
        Ok(match place.field.r#type {
            FieldType::String => among(&place.value, names.iter().map(|name| Typed::text(name)).collect()),
            FieldType::Integer => {
                let numbers = names.iter().filter(|name| name.parse::<i64>().is_ok()).map(|name| Typed::text(name));
                among(&Typed::call(Function::ToText, [place.value.clone()], Type::Text), numbers.collect())
            }
            _ => Truth::unknown(),
        })
    }
}

pub(super) fn can_name(place: &Place<'_>) -> bool {
    matches!(place.field.items.as_deref().unwrap_or(place.field).r#type, FieldType::String | FieldType::Integer)
}

fn shape(text: &str) -> String {
    text.chars().map(|it| if it.is_ascii_digit() { '0' } else { it }).collect()
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
