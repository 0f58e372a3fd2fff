//! Evaluates what the planner compiled from CEL.

mod functions;
mod numbers;
mod readable;
mod run;
mod text;
mod time;

use std::collections::HashSet;

use jiff::tz::TimeZone;
pub use numbers::compare;
use penstock_model::{
    expression::{Arithmetic, CalendarPart, Comparison, Expression, Function, Loop, Operation, time_zone},
    schema::Field,
    units::Conversion,
};
pub use readable::readable;
use regex::Regex;
use smol_str::SmolStr;
pub use text::regex;

use self::run::Budget;
use crate::{Failure, SetupError, Slot, Value};

/// Deeper than any tree that the planner writes, and shallow enough for the stack.
const MAX_DEPTH: usize = 400;

/// An expression that is ready to run: its names are slots, and what depends on no field is worked out.
pub struct Evaluator {
    source: String,
    root: Node,
}

/// An [`Operation`] with its operands.
enum Node {
    Constant(Value),
    Field(Slot),
    Item(usize),
    List(Box<[Node]>),
    Compare(Comparison, Box<[Node; 2]>),
    Arithmetic(Arithmetic, Box<[Node; 2]>),
    /// `&&` or `||`, by the value of an operand that decides it.
    Logic(bool, Box<[Node; 2]>),
    Choose(Box<[Node; 3]>),
    Coalesce(Box<[Node; 2]>),
    Loop(Loop, Box<[Node; 2]>),
    Unary(Unary, Box<[Node; 1]>),
    Call(Function, Box<[Node]>),
}

/// The operations on one value that are prepared when the step starts.
enum Unary {
    Present,
    Member(usize),
    /// `in` a list of texts that is written out, which may hold the names of all known things of a class.
    Among(HashSet<SmolStr>),
    Convert(Conversion),
    Matches(Regex),
    Extract(Regex),
    Calendar(CalendarPart, TimeZone),
    FormatTime(String, TimeZone),
    ParseTime(String, TimeZone),
}

/// Why a value cannot be worked out, in words that follow "cannot be worked out:".
type Outcome<T = Value> = Result<T, Box<str>>;

impl Evaluator {
    pub fn new(expression: &Expression, fields: &[Field]) -> Result<Self, SetupError> {
        let mut built: Vec<(Node, usize)> = Vec::new();
        // One budget for all constants, or many of them could fill the memory.
        let mut budget = Budget::FULL;
        for operation in &expression.program {
            let first = built.len().checked_sub(operation.operands()).ok_or_else(malformed)?;
            let (operands, depths): (Vec<_>, Vec<_>) = built.drain(first..).unzip();
            let depth = depths.into_iter().max().map_or(0, |deepest| deepest + 1);
            if depth > MAX_DEPTH {
                return Err(malformed());
            }
            let constant = depth > 0 && operands.iter().all(|operand| matches!(operand, Node::Constant(_)));
            let node = Node::new(operation, operands, fields)?;
            let value = constant.then(|| run::evaluate(&node, &[], &mut budget).ok()).flatten();
            built.push((value.map_or(node, Node::Constant), depth));
        }
        let [(root, _)] = built.try_into().map_err(|_| malformed())?;
        Ok(Self { source: expression.source.clone(), root })
    }

    #[inline]
    pub fn evaluate(&self, event: &[Value]) -> Result<Value, Failure> {
        self.evaluate_counting(event, &mut 0)
    }

    /// Adds the work that it takes to `steps`, for a caller that bounds the work of many evaluations.
    #[inline]
    pub fn evaluate_counting(&self, event: &[Value], steps: &mut usize) -> Result<Value, Failure> {
        let mut budget = Budget::FULL;
        let value = run::evaluate(&self.root, event, &mut budget);
        *steps += budget.spent();
        value.map_err(|why| Failure::Failed(format!("`{}` cannot be worked out: {why}", self.source)))
    }

    /// Whether an event meets a condition. One that is null is not met.
    #[inline]
    pub fn holds(&self, event: &[Value]) -> Result<bool, Failure> {
        Ok(matches!(self.evaluate(event)?, Value::Boolean(true)))
    }
}

impl Node {
    fn new(operation: &Operation, operands: Vec<Node>, fields: &[Field]) -> Result<Self, SetupError> {
        let zone = |name: &str| time_zone(name).map_err(|error| SetupError::Invalid(error.to_string()));
        let unary = |unary, operands| exactly(operands).map(|operand| Self::Unary(unary, operand));
        Ok(match operation {
            Operation::Null => Self::Constant(Value::Null),
            Operation::Boolean(value) => Self::Constant((*value).into()),
            Operation::Integer(value) => Self::Constant((*value).into()),
            Operation::Float(value) => Self::Constant((*value).into()),
            Operation::Text(value) => Self::Constant(value.as_str().into()),
            Operation::Timestamp(value) => Self::Constant((*value).into()),
            Operation::Field(name) => {
                Self::Field(Slot::find(fields, name).ok_or_else(|| SetupError::UnknownField(name.clone()))?)
            }
            Operation::Item(outwards) => Self::Item(*outwards),
            Operation::List(_) => Self::List(operands.into()),
            Operation::Compare(comparison) => Self::Compare(*comparison, exactly(operands)?),
            Operation::Arithmetic(arithmetic) => Self::Arithmetic(*arithmetic, exactly(operands)?),
            Operation::And => Self::Logic(false, exactly(operands)?),
            Operation::Or => Self::Logic(true, exactly(operands)?),
            Operation::Choose => Self::Choose(exactly(operands)?),
            Operation::Coalesce => Self::Coalesce(exactly(operands)?),
            Operation::Loop(kind) => Self::Loop(*kind, exactly(operands)?),
            Operation::Call(Function::In, 2) => match operands.last().and_then(Self::texts) {
                Some(texts) => unary(Unary::Among(texts), operands.into_iter().take(1).collect())?,
                None => Self::Call(Function::In, operands.into()),
            },
            Operation::Call(function, _) => Self::Call(*function, operands.into()),
            Operation::Present => unary(Unary::Present, operands)?,
            Operation::Member(place) => unary(Unary::Member(*place), operands)?,
            Operation::Convert { from, to, difference } => {
                unary(Unary::Convert(crate::conversion(from, to, *difference)?), operands)?
            }
            Operation::Matches(pattern) => unary(Unary::Matches(regex(pattern)?), operands)?,
            Operation::Extract(pattern) => unary(Unary::Extract(regex(pattern)?), operands)?,
            Operation::Calendar { part, zone: name } => unary(Unary::Calendar(*part, zone(name)?), operands)?,
            Operation::FormatTime { pattern, zone: name } => {
                unary(Unary::FormatTime(pattern.clone(), zone(name)?), operands)?
            }
            Operation::ParseTime { pattern, zone: name } => {
                unary(Unary::ParseTime(pattern.clone(), zone(name)?), operands)?
            }
        })
    }

    /// The items of a constant list that has some, all of them texts.
    fn texts(&self) -> Option<HashSet<SmolStr>> {
        let Self::Constant(Value::List(items)) = self else { return None };
        let text = |item: &Value| if let Value::Text(text) = item { Some(text.clone()) } else { None };
        items.iter().map(text).collect::<Option<HashSet<_>>>().filter(|texts| !texts.is_empty())
    }
}

fn exactly<const N: usize>(operands: Vec<Node>) -> Result<Box<[Node; N]>, SetupError> {
    operands.try_into().map_err(|_| malformed())
}

fn malformed() -> SetupError {
    SetupError::Invalid("one of its expressions is not as the planner writes them".to_owned())
}

/// The planner's type checks rule this out, unless the events do not fit their schema.
fn wrong_type<T>() -> Outcome<T> {
    Err("a value is not of the type that its field declares".into())
}
