//! Expressions: logic, comparison and arithmetic.

use std::cmp::Ordering;

use jiff::Timestamp;
use penstock_sdk::model::sparql::{Expression, Filter, Operator};
use spareval::ExpressionTerm;

use super::{Node, Row, Solver, Stop, node::Kind, quantities::Operands};

pub(super) type Valued<T = Node> = Result<T, Stop>;

/// SPARQL's `||` (by true) and `&&` (by false): one deciding operand outweighs the errors of the others.
pub(super) fn decided_by(deciding: bool, operands: impl Iterator<Item = Valued<bool>>) -> Valued<bool> {
    let mut result = Ok(!deciding);
    for operand in operands {
        match operand {
            Ok(truth) if truth == deciding => return Ok(deciding),
            Err(limit @ Stop::Limit(_)) => return Err(limit),
            Err(stop) if !matches!(result, Err(Stop::Misread(_))) => result = Err(stop),
            _ => {}
        }
    }
    result
}

/// Whether an expression, or one inside it, is such.
pub(super) fn has(expression: &Expression, is_such: &impl Fn(&Expression) -> bool) -> bool {
    is_such(expression) || matches!(expression, Expression::Call(_, all) if all.iter().any(|it| has(it, is_such)))
}

/// Both as times, if one is a time or a date, and the other reads as either.
fn times(left: &Node, right: &Node) -> Option<(Timestamp, Timestamp)> {
    let is_dated =
        |it: &Node| matches!(it.term(), Some(ExpressionTerm::DateTimeLiteral(_) | ExpressionTerm::DateLiteral(_)));
    if is_dated(left) || is_dated(right) { left.as_time().zip(right.as_time()) } else { None }
}

impl Solver<'_> {
    /// A filter with `EXISTS` searches the graph, so it does so once for all the rows that look alike to it.
    pub(super) fn meets(&self, filter: &Filter, row: &Row) -> Valued<bool> {
        if !has(&filter.condition, &|it| matches!(it, Expression::Exists(_))) {
            return self.holds(&filter.condition, row);
        }
        self.spend_on_rows(1)?;
        let question = (std::ptr::from_ref(filter), row.values_of(&filter.mentions));
        if let Some(known) = self.verdicts.borrow().get(&question) {
            return Ok(*known);
        }
        let verdict = self.holds(&filter.condition, row)?;
        self.verdicts.borrow_mut().insert(question, verdict);
        Ok(verdict)
    }

    fn holds(&self, expression: &Expression, row: &Row) -> Valued<bool> {
        let node = self.value(expression, row)?;
        match node.kind() {
            Kind::Term(ExpressionTerm::BooleanLiteral(truth)) => Ok((*truth).into()),
            Kind::Term(ExpressionTerm::StringLiteral(text)) => Ok(!text.is_empty()),
            Kind::Quantity(quantity) => Ok(quantity.value != 0.0),
            _ => node.as_number().map(|number| number != 0.0 && !number.is_nan()).ok_or(Stop::Error),
        }
    }

    pub(super) fn value(&self, expression: &Expression, row: &Row) -> Valued {
        self.spend(1)?;
        match expression {
            Expression::Term(term) => self.prepared.node(*term, row).ok_or(Stop::Error)?.readable().cloned(),
            Expression::Bound(variable) => Ok(row[*variable].is_some().into()),
            Expression::Exists(steps) => Ok((!self.run(steps, row)?.is_empty()).into()),
            Expression::Call(operator, arguments) => self.call(operator, arguments, row),
        }
    }

    fn call(&self, operator: &Operator, arguments: &[Expression], row: &Row) -> Valued {
        let (value, holds) = (|it| self.value(it, row), |it| self.holds(it, row));
        let truth = match (operator, arguments) {
            (Operator::Or, _) => decided_by(true, arguments.iter().map(holds))?,
            (Operator::And, _) => decided_by(false, arguments.iter().map(holds))?,
            (Operator::Not, [inner]) => !holds(inner)?,
            (Operator::If, [condition, then, otherwise]) => {
                return value(if holds(condition)? { then } else { otherwise });
            }
            (Operator::Coalesce, _) => {
                return arguments
                    .iter()
                    .map(value)
                    .find(|it| !matches!(it, Err(Stop::Error)))
                    .unwrap_or(Err(Stop::Error));
            }
            (Operator::In, [item, list @ ..]) => {
                let item = value(item)?;
                decided_by(true, list.iter().map(|other| self.compare(&Operator::Equal, &item, &value(other)?)))?
            }
            (Operator::SameTerm, [left, right]) => value(left)? == value(right)?,
            (
                Operator::Equal | Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual,
                [left, right],
            ) => self.compare(operator, &value(left)?, &value(right)?)?,
            (Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide, [left, right]) => {
                return self.calculate(operator, &value(left)?, &value(right)?);
            }
            _ => return self.function(operator, &arguments.iter().map(value).collect::<Valued<Vec<_>>>()?),
        };
        Ok(truth.into())
    }

    fn compare(&self, operator: &Operator, left: &Node, right: &Node) -> Valued<bool> {
        use ExpressionTerm::{DateTimeLiteral, DoubleLiteral, IntegerLiteral, StringLiteral};
        let is_equality = *operator == Operator::Equal;
        let order = match (left.term(), right.term()) {
            (Some(IntegerLiteral(left)), Some(IntegerLiteral(right))) => left.partial_cmp(right),
            (Some(DoubleLiteral(_)), _) | (_, Some(DoubleLiteral(_)))
                if let Some((left, right)) = left.as_number().zip(right.as_number()) =>
            {
                left.partial_cmp(&right)
            }
            (Some(DateTimeLiteral(left)), Some(DateTimeLiteral(right)))
                if let Some(order) = left.partial_cmp(right) =>
            {
                Some(order)
            }
            _ if let Some((left, right)) = times(left, right) => Some(left.cmp(&right)),
            _ if is_equality && left.is_resource() && right.is_resource() => return Ok(left == right),
            // A field's text is no quantity here: seat `1L` is not seat `1l`.
            _ if is_equality
                && let (Some(StringLiteral(one)), Some(StringLiteral(other))) =
                    (left.as_written().term(), right.as_written().term())
                && (left.is_of_field() || right.is_of_field() || left.reading().is_none()) =>
            {
                return Ok(one == other);
            }
            _ => match self.operands(left, right)? {
                Operands::Plain => return Ok(self.standard(operator, &[left.clone(), right.clone()])? == true.into()),
                measured => Some(measured.order()?),
            },
        };
        Ok(order.is_some_and(match operator {
            Operator::Less => Ordering::is_lt,
            Operator::LessOrEqual => Ordering::is_le,
            Operator::Greater => Ordering::is_gt,
            Operator::GreaterOrEqual => Ordering::is_ge,
            _ => Ordering::is_eq,
        }))
    }

    pub(super) fn calculate(&self, operator: &Operator, left: &Node, right: &Node) -> Valued {
        if let Some((left, right)) = times(left, right) {
            return self.standard(operator, &[Node::time(left), Node::time(right)]);
        }
        if let Some(length) = right.stated_quantity() {
            let is_exact = matches!(left.term(), Some(ExpressionTerm::DateTimeLiteral(_)));
            if let Some(time) = if is_exact { Some(left.clone()) } else { left.as_time().map(Node::time) } {
                return self.standard(operator, &[time, length.as_duration()?]);
            }
        }
        match self.operands(left, right)? {
            Operands::Plain => self.standard(operator, &[left.clone(), right.clone()]),
            measured => measured.calculate(operator),
        }
    }
}

impl Node {
    pub(super) fn readable(&self) -> Valued<&Self> {
        if let Kind::Misread(why) = self.kind() { Err(Stop::Misread(why.clone())) } else { Ok(self) }
    }
}
