//! What is known of a value when the pipeline is planned.

use std::fmt;

use penstock_model::{
    expression::{Function, Operation},
    schema::{Field, FieldType},
    units::Unit,
};

use super::{Checked, Problem, measures::parse_unit};
use crate::wording::kind_of;

/// A checked part of an expression.
#[derive(Clone, Debug)]
pub struct Typed {
    pub program: Vec<Operation>,
    pub r#type: Type,
    /// It may be null.
    pub optional: bool,
    /// `limit - quantity("9 °F")` is a difference of two levels, unless it meets a level: then it is this.
    pub as_level: Option<Box<Typed>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Of `null`, and of the items of `[]`: it goes with every other type.
    Null,
    Boolean,
    Number(Number),
    Text,
    Timestamp,
    Duration,
    List {
        item: Box<Type>,
        optional_items: bool,
    },
    Map {
        key: Box<Type>,
        value: Box<Type>,
        optional_values: bool,
    },
    Object(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    pub integer: bool,
    pub unit: Option<Unit>,
    pub reading: Reading,
    /// It is written in the expression, so it adapts to the unit of what it meets.
    pub literal: bool,
    /// The product of the bare numbers that it was multiplied by, which gives away a conversion made by hand.
    pub scale: f64,
}

/// Whether a number converts with its unit's offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Level,
    Difference,
    /// A literal, which is read like what it meets.
    Either,
}

impl Typed {
    pub fn leaf(operation: Operation, r#type: Type) -> Self {
        Self::apply(operation, [], r#type)
    }

    pub fn text(text: &str) -> Self {
        Self::leaf(Operation::Text(text.to_owned()), Type::Text)
    }

    pub fn integer(value: i64) -> Self {
        Self::leaf(Operation::Integer(value), Type::Number(Number::bare(true, value as f64)))
    }

    pub fn float(value: f64) -> Self {
        Self::leaf(Operation::Float(value), Type::Number(Number::bare(false, value)))
    }

    /// An operation on these operands, which is null if one of them is.
    pub fn apply(operation: Operation, operands: impl IntoIterator<Item = Self>, r#type: Type) -> Self {
        let mut result = Self { program: Vec::new(), optional: r#type == Type::Null, r#type, as_level: None };
        for operand in operands {
            result.program.extend(operand.program);
            result.optional |= operand.optional;
        }
        result.program.push(operation);
        result
    }

    pub fn call(function: Function, operands: impl Into<Vec<Self>>, r#type: Type) -> Self {
        let operands = operands.into();
        Self::apply(Operation::Call(function, operands.len()), operands, r#type)
    }

    pub fn required(self) -> Self {
        Self { optional: false, ..self }
    }

    pub fn optional_if(self, optional: bool) -> Self {
        Self { optional: self.optional || optional, ..self }
    }

    pub fn retyped(self, r#type: Type) -> Self {
        Self { r#type, as_level: None, ..self }
    }

    pub fn as_field(&self) -> Option<&str> {
        match self.program.as_slice() {
            [Operation::Field(name)] => Some(name),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self.program.as_slice() {
            [Operation::Text(text)] => Some(text),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match *self.program.as_slice() {
            [Operation::Integer(value)] => Some(value as f64),
            [Operation::Float(value)] => Some(value),
            _ => None,
        }
    }

    /// The text that it is, for an argument that must be known when the pipeline is planned.
    pub fn quoted(&self, what: &str) -> Checked<&str> {
        self.as_text().ok_or_else(|| Problem::invalid(format!("{what} must be written out in quotes")))
    }

    pub fn number(&self) -> Checked<Number> {
        match &self.r#type {
            Type::Number(number) => Ok(number.clone()),
            other => Err(Problem::types(format!("a number is needed, not {other}"))),
        }
    }

    pub fn of_type(self, needed: &Type) -> Checked {
        match &self.r#type {
            found if found == needed => Ok(self),
            found => Err(Problem::types(format!("{needed} is needed, not {found}"))),
        }
    }
}

impl Type {
    pub const INTEGER: Self = Self::Number(Number::plain(true));
    pub const FLOAT: Self = Self::Number(Number::plain(false));

    pub fn list(item: Self, optional_items: bool) -> Self {
        Self::List { item: Box::new(item), optional_items }
    }

    pub fn of(field: &Field) -> Checked<Self> {
        Ok(match field.r#type {
            FieldType::Boolean => Self::Boolean,
            FieldType::String => Self::Text,
            FieldType::Timestamp => Self::Timestamp,
            FieldType::Object => Self::Object(field.fields.clone()),
            FieldType::List => match &field.items {
                Some(items) => Self::list(Self::of(items)?, items.optional),
                None => Self::list(Self::Null, true),
            },
            FieldType::Integer | FieldType::Float => Self::Number(Number {
                unit: field.unit.as_deref().map(parse_unit).transpose()?,
                reading: if field.difference { Reading::Difference } else { Reading::Level },
                ..Number::plain(field.r#type == FieldType::Integer)
            }),
        })
    }

    pub fn to_field(&self, optional: bool) -> Checked<Field> {
        let field = |r#type| Field { optional, ..Field::new("", r#type) };
        Ok(match self {
            Self::Boolean => field(FieldType::Boolean),
            Self::Text => field(FieldType::String),
            Self::Timestamp => field(FieldType::Timestamp),
            Self::Object(fields) => Field { fields: fields.clone(), ..field(FieldType::Object) },
            Self::List { item, optional_items } => {
                Field { items: Some(Box::new(item.to_field(*optional_items)?)), ..field(FieldType::List) }
            }
            Self::Number(number) => Field {
                unit: number.real_unit().map(Unit::to_string),
                difference: number.real_unit().is_some() && number.reading == Reading::Difference,
                ..field(if number.integer { FieldType::Integer } else { FieldType::Float })
            },
            Self::Null => return Err(Problem::types("nothing in it tells the type of its result")),
            Self::Duration | Self::Map { .. } => return Err(Problem::types(format!("no field can hold {self}"))),
        })
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::List { .. } | Self::Map { .. } | Self::Object(_))
    }

    /// How many lists and maps are inside one another.
    pub fn depth(&self) -> usize {
        match self {
            Self::List { item: inner, .. } | Self::Map { value: inner, .. } => 1 + inner.depth(),
            _ => 0,
        }
    }
}

impl Number {
    /// One that comes from events and has no unit.
    pub const fn plain(integer: bool) -> Self {
        Self { integer, unit: None, reading: Reading::Level, literal: false, scale: 1.0 }
    }

    fn bare(integer: bool, value: f64) -> Self {
        Self { integer, unit: None, reading: Reading::Either, literal: true, scale: value }
    }

    /// Its unit, unless that is the 1 which is left of a length over a length.
    pub fn real_unit(&self) -> Option<&Unit> {
        self.unit.as_ref().filter(|unit| **unit != Unit::one())
    }

    pub fn has_offset(&self) -> bool {
        self.unit.as_ref().is_some_and(Unit::has_offset)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Boolean => f.write_str("a boolean"),
            Self::Number(number) => number.fmt(f),
            Self::Text => f.write_str("a string"),
            Self::Timestamp => f.write_str("a timestamp"),
            Self::Duration => f.write_str("a duration"),
            Self::List { item, .. } => write!(f, "a list whose items are each {item}"),
            Self::Map { .. } => f.write_str("a map"),
            Self::Object(_) => f.write_str("an object"),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.real_unit() {
            Some(unit) if self.reading == Reading::Difference && unit.has_offset() => {
                write!(f, "a difference in {unit}")
            }
            Some(unit) => write!(f, "{} in {unit}", kind_of(unit)),
            None => f.write_str(if self.integer { "an integer" } else { "a float" }),
        }
    }
}
