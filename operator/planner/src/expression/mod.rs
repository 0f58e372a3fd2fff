//! Compiles CEL: checks its types and units against an event's fields, and settles every conversion.

mod align;
mod arithmetic;
mod check;
mod classes;
mod collections;
mod functions;
mod listed;
mod measures;
mod syntax;
mod templates;
#[cfg(test)]
mod tests;
mod times;
mod types;

use std::{collections::BTreeSet, thread};

use penstock_model::{
    expression::{Expression, Operation},
    schema::{self, Field, FieldType},
};

use self::{
    check::Checker,
    types::{Reading, Type, Typed},
};
pub use self::{
    classes::{Events, class_test, class_tests, compile_for, constraints, picked_classes},
    syntax::MAX_BYTES,
    templates::{compile_template, compile_template_for},
};
use crate::Code;

/// The parser takes some hundred kilobytes for each level of nesting, more than a caller's thread may have to spare.
const STACK_BYTES: usize = 64 << 20;

/// What an expression must give.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted<'a> {
    pub r#type: Option<FieldType>,
    /// The result is converted to this unit; one that has no unit is taken to be in it.
    pub unit: Option<&'a str>,
    /// The result is a difference, whatever it was worked out from.
    pub difference: bool,
}

impl Wanted<'_> {
    pub const CONDITION: Self = Self { r#type: Some(FieldType::Boolean), unit: None, difference: false };
}

#[derive(Clone, Debug)]
pub struct Compiled {
    pub expression: Expression,
    /// What it gives, as a field without a name.
    pub result: Field,
    /// The full names of the fields that it reads.
    pub uses: Vec<String>,
    pub warnings: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub code: Code,
    pub message: String,
    pub help: Option<String>,
}

type Checked<T = Typed> = Result<T, Problem>;

/// Compiles an expression over these fields, or gives all its independent errors.
pub fn compile(source: &str, fields: &[Field], wanted: Wanted<'_>) -> Result<Compiled, Vec<Problem>> {
    compile_with(source, fields, None, |checker| checker.whole(source, wanted))
}

/// What is wrong with an expression, whatever fields it is over.
pub fn syntax_errors(source: &str) -> Vec<Problem> {
    let parse = |checker: &mut Checker<'_>| checker.within(|| source.to_owned(), |_| syntax::parse(source)).and(None);
    compile_with(source, &[], None, parse).err().unwrap_or_default()
}

fn compile_with<'a>(
    source: &str,
    fields: &'a [Field],
    events: Option<Events<'a>>,
    check: impl FnOnce(&mut Checker<'a>) -> Option<(Typed, Field)> + Send,
) -> Result<Compiled, Vec<Problem>> {
    syntax::check_length(source).map_err(|problem| vec![problem])?;
    checked(fields, events, |checker| {
        let (value, result) = check(checker)?;
        Some(finished(source, value, result, std::mem::take(&mut checker.warnings)))
    })
}

fn checked<'a, T: Send>(
    fields: &'a [Field],
    events: Option<Events<'a>>,
    check: impl FnOnce(&mut Checker<'a>) -> Option<T> + Send,
) -> Result<T, Vec<Problem>> {
    let compile = || {
        let mut checker = Checker::new(fields);
        checker.events = events;
        check(&mut checker).ok_or(checker.errors)
    };
    let compiled = thread::scope(|scope| {
        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, compile).ok()?.join().ok()
    });
    compiled.unwrap_or_else(|| Err(vec![Problem::invalid("the expression could not be read")]))
}

fn finished(source: &str, Typed { program, .. }: Typed, result: Field, warnings: Vec<Problem>) -> Compiled {
    let uses: BTreeSet<_> = program.iter().filter_map(field_name).map(str::to_owned).collect();
    let expression = Expression { source: source.to_owned(), program };
    Compiled { expression, result, uses: uses.into_iter().collect(), warnings }
}

fn field_name(operation: &Operation) -> Option<&str> {
    match operation {
        Operation::Field(name) => Some(name),
        _ => None,
    }
}

impl Checker<'_> {
    fn whole(&mut self, source: &str, wanted: Wanted<'_>) -> Option<(Typed, Field)> {
        let value = self.source(source)?;
        self.within(|| source.to_owned(), |checker| checker.deliver(value, wanted))
    }

    /// Brings a whole expression's value to the unit and type that are wanted of it.
    fn deliver(&mut self, value: Typed, wanted: Wanted<'_>) -> Checked<(Typed, Field)> {
        let mut value = times::as_number(value);
        if let (Type::Number(number), true) = (&mut value.r#type, wanted.difference) {
            number.reading = Reading::Difference;
        }
        if let Some(unit) = wanted.unit {
            value = self.in_unit(value, &measures::parse_unit(unit)?)?;
        }
        match (&value.r#type, wanted.r#type) {
            (Type::Number(_), Some(FieldType::Float)) => value = align::widen(value),
            (Type::Null, Some(r#type)) => value.r#type = Type::of(&Field::new("", r#type))?,
            _ => {}
        }
        let field = self.describe(&value, wanted)?;
        match wanted.r#type {
            Some(r#type) if r#type != field.r#type => {
                let help = match r#type {
                    FieldType::Boolean => Some("compare it with something, as in `level > 0`"),
                    FieldType::Integer => Some("`int(…)` drops a fraction, and `int(round(…))` rounds"),
                    FieldType::Float => Some("`double(…)` makes a float"),
                    FieldType::String => Some("`string(…)` makes a text"),
                    _ => None,
                };
                let message = format!("it gives {}, but must give the type `{}`", value.r#type, r#type);
                Err(Problem { help: help.map(str::to_owned), ..Problem::types(message) })
            }
            _ => Ok((value, field)),
        }
    }

    /// A field that goes through unchanged keeps its meaning, range and quality.
    fn describe(&self, value: &Typed, wanted: Wanted<'_>) -> Checked<Field> {
        let field = value.r#type.to_field(value.optional)?;
        let unchanged = value.as_field().and_then(|name| schema::find(self.fields, name));
        let Some((_, origin)) = unchanged else { return Ok(field) };
        let Field { means, range, one_of, quality, encoding, items, .. } = origin.clone();
        let unit = wanted.unit.map(str::to_owned).or_else(|| origin.unit.clone());
        Ok(Field { means, range, one_of, quality, encoding, items, unit, ..field })
    }
}

impl Problem {
    fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), help: None }
    }

    fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidParameter, message)
    }

    fn types(message: impl Into<String>) -> Self {
        Self::new(Code::TypeMismatch, message)
    }

    fn units(message: impl Into<String>) -> Self {
        Self::new(Code::UnitMismatch, message)
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
