//! Expressions in EPL. Where Penstock fails on an event, a term is null, and a condition tells that from other nulls.

use FieldType::{Boolean, Float, Integer, Timestamp};
use penstock_model::{
    expression::{Arithmetic, Comparison, Expression, Operation},
    resolved::{Amount, Convert},
    schema::FieldType,
};

use super::{
    Exact, functions,
    row::{Cell, Row},
    syntax,
};

/// Of one term. Conditions repeat their operands, so nested ones grow quickly.
const LONGEST: usize = 50_000;
pub const NANOS_PER_MILLI: i64 = 1_000_000;

#[derive(Clone, Default)]
pub struct Term {
    pub text: String,
    /// `None` for the constant null.
    pub kind: Option<FieldType>,
    /// It has failed if one of these holds. They are never null.
    pub failures: Vec<String>,
    /// It can fail by more than an overflow.
    pub is_risky: bool,
    pub constant: Option<Operation>,
    /// Of a list that is written out.
    pub items: Vec<Term>,
}

/// Whether a result can be null though no operand is.
#[derive(Clone, Copy, PartialEq)]
pub enum Fails {
    Never,
    ByOverflow,
    Otherwise,
}

impl Term {
    pub fn new(text: String, kind: FieldType) -> Self {
        Self { text, kind: Some(kind), ..Self::default() }
    }

    pub fn compile(expression: &Expression, row: &Row<'_>) -> Exact<Self> {
        let mut stack: Vec<Self> = Vec::new();
        for operation in &expression.program {
            let operands = stack.split_off(stack.len().saturating_sub(operation.operands()));
            let term = Self::of(operation, operands, row).and_then(|term| {
                let length = term.text.len() + term.failures.iter().map(String::len).sum::<usize>();
                if length > LONGEST { Err("it would be too long in EPL; split it".into()) } else { Ok(term) }
            });
            stack.push(term.map_err(|why| format!("in `{}`, {why}", crate::words::shortened(&expression.source)))?);
        }
        let result = stack.pop().filter(|term| !term.text.is_empty());
        result.ok_or_else(|| format!("`{}` makes a list", expression.source))
    }

    pub fn field(name: &str, row: &Row<'_>) -> Exact<Self> {
        Ok(match row.field(name)?.clone() {
            Cell::Value(text, kind) => Self { text, kind, ..Self::default() },
            Cell::Object(None, _) => Self::new("true".into(), FieldType::Object),
            Cell::Object(Some(presence), _) => {
                Self::new(format!("(case when {presence} then true end)"), FieldType::Object)
            }
        })
    }

    pub fn amount(amount: &Amount, row: &Row<'_>) -> Exact<Self> {
        match amount {
            Amount::Fixed(number) => {
                let float = || Operation::Float(number.as_f64().unwrap_or_default());
                Self::of(&number.as_i64().map_or_else(float, Operation::Integer), Vec::new(), row)
            }
            Amount::Field { field, convert: None } => Self::field(field, row),
            Amount::Field { field, convert: Some(Convert { from, to, difference }) } => {
                Self::field(field, row)?.converted(from, to, *difference)
            }
            Amount::Relative { .. } => Err("it has a limit in percent".into()),
        }
    }

    pub fn of(operation: &Operation, operands: Vec<Self>, row: &Row<'_>) -> Exact<Self> {
        let constant = |text, kind| Self { constant: Some(operation.clone()), ..Self::new(text, kind) };
        Ok(match (operation, &operands[..]) {
            (Operation::Null, _) => Self { text: "null".into(), ..Self::default() },
            (Operation::Boolean(value), _) => constant(value.to_string(), Boolean),
            (Operation::Integer(value), _) => constant(syntax::integer(*value), Integer),
            (Operation::Float(value), _) => constant(syntax::float(*value), Float),
            (Operation::Text(value), _) => constant(syntax::text(value), FieldType::String),
            (Operation::Timestamp(time), _) => constant(millis(penstock_sdk::time_of(*time))?, Timestamp),
            (Operation::Field(name), _) => Self::field(name, row)?,
            (Operation::List(_), _) => Self { items: operands, ..Self::new(String::new(), FieldType::List) },
            (Operation::Present, [it]) if !it.text.is_empty() => {
                Self::over(it.unless_failed(format!("({} is not null)", it.text)), Boolean, &operands, Fails::Never)
            }
            (Operation::Call(function, _), _) => functions::call(*function, &operands)?,
            _ if operands.iter().any(Self::is_compound) => return Err(functions::COMPOUND.into()),
            (Operation::And | Operation::Or, [left, right]) => {
                let word = if *operation == Operation::And { "and" } else { "or" };
                let text = format!("({} {word} {})", left.typed(Boolean), right.typed(Boolean));
                let mut both = Self::over(text, Boolean, &operands, Fails::Never);
                // An operand that decides the result hides the other's failure.
                both.failures =
                    both.failure().map(|it| format!("({} is null and {it})", both.text)).into_iter().collect();
                both
            }
            (Operation::Choose, [condition, first, second]) => {
                let (kind, test) = (common(first, second), condition.typed(Boolean));
                let text = format!(
                    "case {test} when true then {} when false then {} end",
                    first.typed(kind),
                    second.typed(kind)
                );
                let taken = |term: &Self, value| Some(format!("(({test}) is {value} and {})", term.failure()?));
                let failures = condition.failure().into_iter().chain(taken(first, true)).chain(taken(second, false));
                Self { failures: failures.collect(), ..Self::over(format!("({text})"), kind, &operands, Fails::Never) }
            }
            (Operation::Coalesce, [first, second]) => {
                let kind = common(first, second);
                let text = first.unless_failed(format!("coalesce({}, {})", first.typed(kind), second.typed(kind)));
                let of_second = second.failure().map(|it| format!("({} is null and {it})", first.typed(kind)));
                let failures = first.failure().into_iter().chain(of_second).collect();
                Self { failures, ..Self::over(text, kind, &operands, Fails::Never) }
            }
            _ if operands.iter().any(|operand| operand.kind.is_none()) => Self::null_after(&operands),
            (Operation::Compare(comparison), [left, right]) => left.compared(*comparison, right),
            (Operation::Arithmetic(operator), [left, right]) => arithmetic(*operator, left, right)?,
            (Operation::Convert { from, to, difference }, [it]) => it.converted(from, to, *difference)?,
            (Operation::Matches(pattern), [it]) => {
                let text = format!("Penstock.matches({}, {})", it.text, syntax::regex(pattern)?);
                Self::over(text, Boolean, &operands, Fails::Never)
            }
            (Operation::Calendar { part, zone }, [it]) => functions::calendar(it, *part, zone),
            (Operation::FormatTime { .. } | Operation::ParseTime { .. }, _) => {
                return Err("it has a pattern for times".into());
            }
            (Operation::Extract(_), _) => return Err("it extracts a part of a text".into()),
            _ => return Err(functions::COMPOUND.into()),
        })
    }

    /// A result that is null if one of the operands is, and fails if one does.
    pub fn over(text: String, kind: FieldType, operands: &[Self], fails: Fails) -> Self {
        let mut failures: Vec<_> = operands.iter().flat_map(|operand| operand.failures.clone()).collect();
        if fails != Fails::Never {
            let known =
                operands.iter().filter(|it| it.constant.is_none()).map(|it| format!(" and {} is not null", it.text));
            failures.push(format!("({text} is null{})", known.collect::<String>()));
        }
        let is_risky = fails == Fails::Otherwise || operands.iter().any(|operand| operand.is_risky);
        Self { failures, is_risky, ..Self::new(text, kind) }
    }

    pub fn null_after(operands: &[Self]) -> Self {
        Self { kind: None, ..Self::over("null".into(), Boolean, operands, Fails::Never) }
    }

    pub fn is_compound(&self) -> bool {
        matches!(self.kind, Some(FieldType::List | FieldType::Object))
    }

    pub fn typed(&self, kind: FieldType) -> String {
        if self.kind == Some(kind) {
            self.text.clone()
        } else {
            format!("cast({}, {})", self.text, syntax::type_name(kind))
        }
    }

    pub fn failure(&self) -> Option<String> {
        match &self.failures[..] {
            [] | [_] => self.failures.first().cloned(),
            several => Some(format!("({})", several.join(" or "))),
        }
    }

    fn unless_failed(&self, text: String) -> String {
        self.failure().map_or(text.clone(), |failure| format!("(case when not {failure} then {text} end)"))
    }

    /// As a condition that it has not failed.
    pub fn succeeds(&self) -> Option<String> {
        self.failure().map(|failure| format!("not {failure}"))
    }

    /// As a condition that it is false or null, and has not failed.
    pub fn is_unmet(&self) -> String {
        let unmet = format!("not coalesce({}, false)", self.typed(Boolean));
        syntax::all([unmet].into_iter().chain(self.succeeds())).unwrap_or_default()
    }

    pub fn cell(&self) -> Cell {
        Cell::Value(self.text.clone(), self.kind)
    }

    pub fn converted(&self, from: &str, to: &str, difference: bool) -> Exact<Self> {
        let conversion = penstock_sdk::conversion(from, to, difference).map_err(|why| why.to_string())?;
        let text = format!("Penstock.convert({}, {})", self.text, conversion.terms().map(syntax::float).join(", "));
        Ok(Self::over(text, Float, std::slice::from_ref(self), Fails::ByOverflow))
    }

    pub fn compared(&self, comparison: Comparison, other: &Self) -> Self {
        let sign = match comparison {
            Comparison::Less => "<",
            Comparison::AtMost => "<=",
            Comparison::Equal => "=",
            Comparison::Unequal => "!=",
            Comparison::AtLeast => ">=",
            Comparison::Greater => ">",
        };
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::Unequal);
        let is_small = |term: &Self| match term.constant {
            Some(Operation::Integer(value)) => value.unsigned_abs() < 1 << f64::MANTISSA_DIGITS,
            Some(Operation::Float(value)) => value.abs() < (1_u64 << f64::MANTISSA_DIGITS) as f64,
            _ => false,
        };
        // Esper tells 0.0 from -0.0, rounds a long that meets a double, and orders texts by UTF-16.
        let is_alike = match [self.kind, other.kind] {
            [Some(Float), _] | [_, Some(Float)] => {
                !is_equality && (self.kind == other.kind || is_small(self) || is_small(other))
            }
            [Some(FieldType::String | Boolean), _] => is_equality,
            _ => true,
        };
        let (left, right) = (&self.text, &other.text);
        let text = if is_alike {
            format!("({left} {sign} {right})")
        } else {
            format!("(Penstock.compare({left}, {right}) {sign} 0)")
        };
        Self::over(text, Boolean, &[self.clone(), other.clone()], Fails::Never)
    }
}

pub fn common(first: &Term, second: &Term) -> FieldType {
    if second.kind == Some(Float) { Float } else { first.kind.or(second.kind).unwrap_or(Boolean) }
}

fn millis(nanos: i64) -> Exact<String> {
    let too_fine = || "it has a time finer than Esper's milliseconds".to_owned();
    (nanos % NANOS_PER_MILLI == 0).then(|| syntax::integer(nanos / NANOS_PER_MILLI)).ok_or_else(too_fine)
}

pub fn arithmetic(operator: Arithmetic, left: &Term, right: &Term) -> Exact<Term> {
    let is_safe = |divisor: &Operation| !matches!(divisor, Operation::Integer(0) | Operation::Float(0.0));
    let dividing = if right.constant.as_ref().is_some_and(is_safe) { Fails::ByOverflow } else { Fails::Otherwise };
    let (sign, fails) = match operator {
        Arithmetic::Add => ('+', Fails::ByOverflow),
        Arithmetic::Subtract => ('-', Fails::ByOverflow),
        Arithmetic::Multiply => ('*', Fails::ByOverflow),
        Arithmetic::Divide => ('/', dividing),
        Arithmetic::Remainder => ('%', dividing),
    };
    let (a, b) = (&left.text, &right.text);
    let (text, kind, fails) = match (left.kind, right.kind, left.constant.as_ref().or(right.constant.as_ref())) {
        (Some(Timestamp), Some(Timestamp), _) => {
            (format!("Penstock.whole({a} - {b}, '*', {NANOS_PER_MILLI}L)"), Integer, fails)
        }
        (Some(Timestamp), _, Some(Operation::Integer(nanos))) => {
            (format!("({a} {sign} {})", millis(*nanos)?), Timestamp, Fails::Never)
        }
        (_, Some(Timestamp), Some(Operation::Integer(nanos))) => {
            (format!("({} + {b})", millis(*nanos)?), Timestamp, Fails::Never)
        }
        (Some(Timestamp), ..) | (_, Some(Timestamp), _) => {
            return Err("it moves a time by a duration that may be finer than Esper's milliseconds".into());
        }
        (Some(Integer), Some(Integer), _) => (format!("Penstock.whole({a}, '{sign}', {b})"), Integer, fails),
        _ => (format!("Penstock.finite({a} {sign} {b})"), Float, fails),
    };
    Ok(Term::over(text, kind, &[left.clone(), right.clone()], fails))
}
