//! Brings values that meet, as in a comparison or a list, to one type and unit.

use penstock_model::{
    expression::{Function, Loop, Operation},
    schema::Field,
    units::Unit,
};

use super::{
    Checked, Problem,
    check::Checker,
    times,
    types::{Number, Reading, Type, Typed},
};
use crate::{Code, wording::slip};

/// Whether integers that meet floats become floats. A comparison needs no such thing, and is exact without.
#[derive(Clone, Copy, PartialEq)]
pub enum Integers {
    Keep,
    Widen,
}

impl Checker<'_> {
    /// The values in their common type, and that type.
    pub fn align(&mut self, mut values: Vec<Typed>, integers: Integers) -> Checked<(Vec<Typed>, Type)> {
        if values.iter().any(|value| matches!(&value.r#type, Type::Number(number) if number.reading == Reading::Level))
        {
            values = values.into_iter().map(|mut value| value.as_level.take().map_or(value, |level| *level)).collect();
        }
        // Starting from a field lets each literal meet that field, whichever comes first in the text.
        let from_events = |value: &&Typed| matches!(&value.r#type, Type::Number(number) if !number.literal);
        let start = values.iter().find(from_events).map_or(Type::Null, |value| value.r#type.clone());
        let common = values.iter().try_fold(start, |common, value| self.common(&common, &value.r#type))?;
        let values = values.into_iter().map(|value| self.coerce(value, &common, integers));
        Ok((values.collect::<Checked<_>>()?, common))
    }

    pub fn common(&mut self, left: &Type, right: &Type) -> Checked<Type> {
        Ok(match (left, right) {
            (Type::Null, other) | (other, Type::Null) => other.clone(),
            (Type::Number(left), Type::Number(right)) => Type::Number(self.common_number(left, right)?),
            (Type::Number(number), Type::Duration) | (Type::Duration, Type::Number(number)) => {
                Type::Number(self.common_number(number, &times::seconds()?)?)
            }
            (Type::List { item: left, optional_items: a }, Type::List { item: right, optional_items: b }) => {
                Type::list(self.common(left, right)?, *a || *b)
            }
            (Type::Object(fields), Type::Object(others)) if same_layout(fields, others) => left.clone(),
            _ if left == right => left.clone(),
            _ => {
                let help = match (left, right) {
                    (Type::Timestamp, _) | (_, Type::Timestamp) => {
                        Some("write a time as timestamp(\"2024-03-01T08:00:00Z\")")
                    }
                    (Type::Duration, _) | (_, Type::Duration) => Some("write a length of time as duration(\"5m\")"),
                    (Type::Text, Type::Number(_)) | (Type::Number(_), Type::Text) => {
                        Some("convert one with `string(…)` or `double(…)`; a number with a unit is quantity(\"15 m\")")
                    }
                    _ => None,
                };
                let problem = Problem::types(format!("{left} does not go with {right}"));
                return Err(Problem { help: help.map(str::to_owned), ..problem });
            }
        })
    }

    fn common_number(&mut self, left: &Number, right: &Number) -> Checked<Number> {
        let (lead, other) = self.meet(left, right)?;
        let converts = matches!((&lead.unit, &other.unit), (Some(to), Some(from)) if to != from);
        let reading = match (lead.reading, other.reading) {
            (Reading::Either, reading) | (reading, Reading::Either) => reading,
            (ours, theirs) if ours != theirs && converts && (lead.has_offset() || other.has_offset()) => {
                let message = format!("{left} does not go with {right}: one is a level, the other a difference");
                return Err(Problem::units(message).help("mark a field that holds a difference `difference: true`"));
            }
            (ours, _) => ours,
        };
        let integer = lead.integer && other.integer && !converts;
        let scale = if lead.scale == 0.0 { other.scale } else { lead.scale };
        Ok(Number { integer, reading, scale, literal: lead.literal && other.literal, ..lead.clone() })
    }

    /// Checks that two numbers measure the same. The first that it returns is the one whose unit they should take.
    pub fn meet<'n>(&mut self, left: &'n Number, right: &'n Number) -> Checked<(&'n Number, &'n Number)> {
        let rank = |number: &Number| (number.unit.is_some(), !number.literal);
        let (lead, other) = if rank(right) > rank(left) { (right, left) } else { (left, right) };
        match (&lead.unit, &other.unit) {
            (Some(to), Some(from)) if !from.converts_to(to) => {
                let problem = Problem::units(format!("{left} does not go with {right}"));
                return Err(Problem { help: slip(from, to), ..problem });
            }
            (Some(unit), None) if *unit != Unit::one() && !other.literal => {
                let help = format!("declare the field's unit, or give the number one with quantity(…, \"{unit}\")");
                return Err(Problem::units(format!("{lead} does not go with {other} that has no unit")).help(help));
            }
            // Zero is zero in every unit that starts there.
            (Some(unit), None) if *unit != Unit::one() && (other.scale != 0.0 || unit.has_offset()) => {
                let help = format!("write quantity(\"… {unit}\"), which stays right if a field's unit changes");
                self.warn(
                    Problem::new(Code::BareNumber, format!("a number without a unit is taken to be in {unit}"))
                        .help(help),
                );
            }
            _ => {}
        }
        Ok((lead, other))
    }

    /// Converts a value to a type that [`Self::common`] found for it.
    pub fn coerce(&mut self, value: Typed, to: &Type, integers: Integers) -> Checked {
        match (&value.r#type, to) {
            (Type::Number(_) | Type::Duration, Type::Number(to)) => {
                let value = self.convert(times::as_number(value), to.unit.as_ref(), to.reading)?;
                Ok(if integers == Integers::Widen && !to.integer { widen(value) } else { value })
            }
            (Type::List { item, .. }, Type::List { item: wanted, .. }) => {
                let body = self.coerce(Typed::leaf(Operation::Item(0), (**item).clone()), wanted, integers)?;
                let unchanged = body.program == [Operation::Item(0)];
                Ok(if unchanged { value } else { Typed::apply(Operation::Loop(Loop::Map), [value, body], to.clone()) })
            }
            _ => Ok(value),
        }
    }
}

pub fn widen(value: Typed) -> Typed {
    let Type::Number(number @ Number { integer: true, .. }) = &value.r#type else { return value };
    let r#type = Type::Number(Number { integer: false, ..number.clone() });
    match value.as_float() {
        Some(float) => Typed::leaf(Operation::Float(float), r#type),
        None => Typed::call(Function::ToFloat, [value], r#type),
    }
}

fn same_layout(left: &[Field], right: &[Field]) -> bool {
    let same = |(left, right): (&Field, &Field)| {
        (&left.name, left.r#type, &left.unit, left.optional, &left.items)
            == (&right.name, right.r#type, &right.unit, right.optional, &right.items)
            && same_layout(&left.fields, &right.fields)
    };
    left.len() == right.len() && left.iter().zip(right).all(same)
}
