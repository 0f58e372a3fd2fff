//! Walks an expression's tree for one event, within a bound on the work.

use std::borrow::Cow;

use penstock_model::expression::{Function, Loop};
use smallvec::SmallVec;

use super::{Node, Outcome, Unary, compare, functions, numbers, text, time, wrong_type};
use crate::Value;

/// The work that one expression may do for one event. A node, an item of a list and 16 bytes of text each cost one.
const BUDGET: usize = 1_000_000;
const BYTES_PER_STEP: usize = 16;

#[inline]
pub(super) fn evaluate(node: &Node, event: &[Value], budget: &mut Budget) -> Outcome {
    Run { event, items: Vec::new(), budget }.value(node)
}

struct Run<'a> {
    event: &'a [Value],
    /// The item that each running loop is at, the innermost last.
    items: Vec<Value>,
    budget: &'a mut Budget,
}

pub(super) struct Budget(usize);

impl Budget {
    pub const FULL: Self = Self(BUDGET);

    pub fn spent(&self) -> usize {
        BUDGET - self.0
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.0 = self.0.saturating_sub(steps);
        if self.0 == 0 { Err(format!("it takes more than {BUDGET} steps for this event").into()) } else { Ok(()) }
    }

    pub fn spend_bytes(&mut self, bytes: usize) -> Outcome<()> {
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Pays for reading all of a value. Lists share their items, so a small one in memory can be vast when written.
    #[inline]
    fn read(&mut self, value: &Value) -> Outcome<()> {
        match value {
            Value::Text(text) => self.spend_bytes(text.len()),
            Value::List(values) | Value::Object(values) => {
                self.spend(values.len())?;
                values.iter().try_for_each(|value| self.read(value))
            }
            _ => Ok(()),
        }
    }
}

impl<'a> Run<'a> {
    /// Like [`Self::value`], without a call or a copy for the commonest operands.
    #[inline]
    fn operand(&mut self, node: &'a Node) -> Outcome<Cow<'a, Value>> {
        match node {
            Node::Constant(value) => Ok(Cow::Borrowed(value)),
            Node::Field(slot) => Ok(Cow::Borrowed(slot.of(self.event))),
            _ => self.value(node).map(Cow::Owned),
        }
    }

    fn value(&mut self, node: &'a Node) -> Outcome {
        self.budget.spend(1)?;
        match node {
            Node::Constant(value) => Ok(value.clone()),
            Node::Field(slot) => Ok(slot.of(self.event).clone()),
            Node::Item(outwards) => Ok(self.items.iter().rev().nth(*outwards).cloned().unwrap_or_default()),
            Node::List(items) => items.iter().map(|item| self.read(item)).collect::<Outcome<_>>().map(Value::List),
            Node::Compare(comparison, pair) => {
                let (left, right) = (self.operand(&pair[0])?, self.operand(&pair[1])?);
                self.budget.read(&left)?;
                Ok(compare(&left, &right).map(|order| comparison.holds(order)).into())
            }
            Node::Arithmetic(arithmetic, pair) => {
                let (left, right) = (self.operand(&pair[0])?, self.operand(&pair[1])?);
                numbers::arithmetic(*arithmetic, &left, &right)
            }
            Node::Logic(decisive, pair) => decide(*decisive, pair.iter().map(|operand| self.value(operand))),
            Node::Choose(parts) => match self.value(&parts[0])? {
                Value::Boolean(true) => self.value(&parts[1]),
                Value::Boolean(false) => self.value(&parts[2]),
                _ => Ok(Value::Null),
            },
            Node::Coalesce(pair) => match self.value(&pair[0])? {
                Value::Null => self.value(&pair[1]),
                value => Ok(value),
            },
            Node::Loop(kind, pair) => match &*self.operand(&pair[0])? {
                Value::List(items) => self.each(*kind, items, &pair[1]),
                _ => Ok(Value::Null),
            },
            Node::Unary(unary, operand) => {
                let value = self.operand(&operand[0])?;
                self.unary(unary, &value)
            }
            Node::Call(function, operands) => self.call(*function, operands),
        }
    }

    fn read(&mut self, node: &'a Node) -> Outcome {
        let value = self.value(node)?;
        self.budget.read(&value)?;
        Ok(value)
    }

    fn each(&mut self, kind: Loop, items: &[Value], body: &'a Node) -> Outcome {
        // Paid first, so that `all` and `exists`, which go on after a failure, end when the budget does.
        self.budget.spend(items.len())?;
        let results = items.iter().map(|item| {
            self.items.push(item.clone());
            let result = self.read(body);
            self.items.pop();
            result
        });
        match kind {
            Loop::All => decide(false, results),
            Loop::Exists => decide(true, results),
            Loop::Map => results.collect::<Outcome<_>>().map(Value::List),
            Loop::Filter | Loop::ExistsOne => {
                let mut kept = Vec::new();
                for (item, result) in items.iter().zip(results) {
                    if matches!(result?, Value::Boolean(true)) {
                        kept.push(item.clone());
                    }
                }
                Ok(if kind == Loop::Filter { Value::List(kept.into()) } else { (kept.len() == 1).into() })
            }
        }
    }

    fn unary(&mut self, unary: &Unary, value: &Value) -> Outcome {
        if let Value::Text(text) = value {
            self.budget.spend_bytes(text.len())?;
        }
        match (unary, value) {
            (Unary::Present, _) => Ok((!value.is_null()).into()),
            (_, Value::Null) => Ok(Value::Null),
            (Unary::Member(place), Value::Object(values)) => Ok(values.get(*place).cloned().unwrap_or_default()),
            (Unary::Convert(conversion), _) => numbers::finite(conversion.apply(numbers::float(value)?)),
            (Unary::Matches(regex), Value::Text(text)) => Ok(regex.is_match(text).into()),
            (Unary::Extract(regex), Value::Text(text)) => Ok(text::extract(regex, text).into()),
            (Unary::Calendar(part, zone), Value::Timestamp(at)) => Ok(time::part(*part, zone.to_datetime(*at)).into()),
            (Unary::FormatTime(pattern, zone), Value::Timestamp(at)) => {
                let text = time::format(pattern, zone, *at)?;
                self.budget.spend_bytes(text.len())?;
                Ok(text.as_str().into())
            }
            (Unary::Among(texts), Value::Text(text)) => Ok(texts.contains(text).into()),
            (Unary::ParseTime(pattern, zone), Value::Text(text)) => time::parse(pattern, zone, text),
            _ => wrong_type(),
        }
    }

    fn call(&mut self, function: Function, operands: &'a [Node]) -> Outcome {
        let mut values = SmallVec::<[Value; 3]>::new();
        for operand in operands {
            let value = self.value(operand)?;
            // A list's size and its items are at hand without reading it.
            if !matches!((function, &value), (Function::Size | Function::Index, Value::List(_))) {
                self.budget.read(&value)?;
            }
            values.push(value);
        }
        if values.iter().any(Value::is_null) {
            return Ok(Value::Null);
        }
        functions::call(function, &values, self.budget)
    }
}

/// CEL's logic: one decisive operand settles the result, wherever it stands. Else a failure counts, then a null.
#[inline]
fn decide(decisive: bool, operands: impl Iterator<Item = Outcome>) -> Outcome {
    let mut result = Ok(Value::Boolean(!decisive));
    for operand in operands {
        match operand {
            Ok(Value::Boolean(value)) if value == decisive => return operand,
            Ok(Value::Boolean(_)) => {}
            _ if result.is_ok() => result = operand,
            _ => {}
        }
    }
    result
}
