//! From SQL's expressions to terms, which keep SQL's rules for nulls.

use sqlparser::ast::{
    AccessExpr, Array, BinaryOperator, CaseWhen, CastKind, DataType, Expr, InTarget, Subscript, TypedString,
    UnaryOperator,
};

use super::{
    mistake::{Checked, Span, all, both, invalid, unsupported},
    operators::{among, as_timestamp, binary, cast, choose, comparable, compare, like, literal, minus},
    parse::too_deep,
    scope::Scope,
    source::bytes,
    term::{Form, Term},
};
use crate::{expression, limits};

impl Scope<'_> {
    pub fn term(&self, expr: &Expr) -> Checked<Term> {
        let depth = self.depth.replace(self.depth.get() + 1);
        let span = bytes(expr);
        let term = if depth < limits::QUERY_NESTING { self.translate(expr, &span) } else { too_deep(&span).fail() };
        self.depth.set(depth);
        term.and_then(within_limit)
    }

    /// For an expression that sees one event, where its columns come before what a window gives.
    pub fn term_of_event(&self, expr: &Expr) -> Checked<Term> {
        let before = self.sees_event.replace(true);
        let term = self.term(expr);
        self.sees_event.set(before);
        term
    }

    pub fn terms<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Checked<Vec<Term>> {
        all(exprs.into_iter().map(|expr| self.term(expr)))
    }

    fn translate(&self, expr: &Expr, span: &Span) -> Checked<Term> {
        let test = |template, expr| Ok(Term::made(span, template, [self.term(expr)?]).nullable(false));
        let negate = |term, negated: &bool| if *negated { Term::made(span, "!#0", [term]) } else { term };
        match expr {
            Expr::Identifier(name) => self.name(std::slice::from_ref(name)),
            Expr::CompoundIdentifier(parts) => self.name(parts),
            Expr::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain, span),
            Expr::Nested(inner) => self.term(inner),
            Expr::Value(value) => literal(&value.value, span),
            Expr::TypedString(TypedString { data_type, value, uses_odbc_syntax: _ }) => match data_type {
                DataType::Date => Ok(as_timestamp(literal(&value.value, span)?)),
                _ => cast(literal(&value.value, span)?, data_type, span),
            },
            Expr::Array(Array { elem, named: _ }) => Ok(Term::made(span, "[$*]", self.terms(elem)?).nullable(false)),
            Expr::IsNull(x) | Expr::IsUnknown(x) => test("#0 == null", x),
            Expr::IsNotNull(x) | Expr::IsNotUnknown(x) => test("#0 != null", x),
            Expr::IsTrue(x) => test("coalesce($0, false)", x),
            Expr::IsNotTrue(x) => test("!coalesce($0, false)", x),
            Expr::IsFalse(x) => test("!coalesce($0, true)", x),
            Expr::IsNotFalse(x) => test("coalesce($0, true)", x),
            Expr::IsDistinctFrom(left, right) | Expr::IsNotDistinctFrom(left, right) => {
                let operands = comparable(self.terms([&**left, right])?);
                let same = Term::made(span, "coalesce(#0 == #1, #0 == null && #1 == null)", operands).nullable(false);
                Ok(negate(same, &matches!(expr, Expr::IsDistinctFrom(..))))
            }
            Expr::UnaryOp { op, expr } => match (op, &**expr) {
                (UnaryOperator::Plus, _) => self.term(expr),
                (UnaryOperator::Minus, _) => Ok(minus(self.term(expr)?, span)),
                (UnaryOperator::Not, _) => Ok(negate(self.term(expr)?, &true)),
                _ => unsupported(span, format!("the operator `{op}`")).fail(),
            },
            Expr::BinaryOp { op: op @ (BinaryOperator::And | BinaryOperator::Or), .. } => {
                let operator = if *op == BinaryOperator::And { "&&" } else { "||" };
                Ok(Term::infix(span, operator, self.terms(chain(expr, op))?))
            }
            Expr::BinaryOp { left, op, right } => {
                let (left, right) = both(self.term(left), self.term(right))?;
                binary(left, op, right, span)
            }
            Expr::Between { expr, negated, low, high } => {
                let (value, (low, high)) = both(self.term(expr), both(self.term(low), self.term(high)))?;
                let bounds = [compare(value.clone(), ">=", low, span)?, compare(value, "<=", high, span)?];
                Ok(negate(Term::infix(span, "&&", bounds), negated))
            }
            Expr::In { expr, target: InTarget::List(items), negated, global: false } => {
                let (value, items) = both(self.term(expr), self.terms(items))?;
                Ok(negate(among(value, items, span)?, negated))
            }
            Expr::Like { negated, any: false, expr: text, pattern, escape_char }
            | Expr::ILike { negated, any: false, expr: text, pattern, escape_char } => {
                let escape = escape_char.as_deref().map(|it| self.term(it)).transpose()?;
                let regex = like(&self.term(pattern)?, escape.as_ref(), matches!(expr, Expr::ILike { .. }))?;
                let form = Form::Made { template: "#0.matches($1)", usage: Some("text LIKE 'pattern'") };
                Ok(negate(Term::new(span, form, [self.term(text)?, regex].into()), negated))
            }
            Expr::RLike { negated, expr, pattern, regexp: _ } => {
                let (text, regex) = both(self.term(expr), self.term(pattern))?;
                Ok(negate(Term::made(&(text.span.start..regex.span.end), "#0.matches($1)", [text, regex]), negated))
            }
            Expr::Case { operand, conditions, else_result, case_token: _, end_token: _ } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref(), span)
            }
            Expr::Cast { kind: CastKind::Cast | CastKind::DoubleColon, expr, data_type, format: None } => {
                cast(self.term(expr)?, data_type, span)
            }
            other => self.call(other, span),
        }
    }

    /// `list[1]`, counted from 1, and `list[1].name`.
    fn access(&self, root: &Expr, chain: &[AccessExpr], span: &Span) -> Checked<Term> {
        let member = |access: &AccessExpr| match access {
            AccessExpr::Dot(Expr::Identifier(name)) => Some(name.clone()),
            _ => None,
        };
        let (mut term, rest) = match root {
            Expr::Identifier(first) => {
                let parts: Vec<_> = [first.clone()].into_iter().chain(chain.iter().map_while(member)).collect();
                (self.name(&parts)?, &chain[parts.len() - 1..])
            }
            other => (self.term(other)?, chain),
        };
        for access in rest {
            term = match (access, member(access)) {
                (_, Some(name)) => Term::made(span, "#0[$1]", [term, Term::text(span, &name.value)]),
                (AccessExpr::Subscript(Subscript::Index { index }), _) => {
                    Term::made(span, "#1 >= 1 && #1 <= size($0) ? #0[#1 - 1] : null", [term, self.term(index)?])
                }
                _ => return unsupported(span, format!("`{access}`")).help("write list[1] or object.name").fail(),
            };
            term = within_limit(term.nullable(true))?;
        }
        Ok(term)
    }

    fn case(&self, of: Option<&Expr>, cases: &[CaseWhen], otherwise: Option<&Expr>, span: &Span) -> Checked<Term> {
        if cases.len() > limits::QUERY_NESTING {
            return invalid(span, format!("a CASE has at most {} WHENs", limits::QUERY_NESTING)).fail();
        }
        let of = of.map(|it| self.term(it)).transpose()?;
        let case = |CaseWhen { condition, result }: &CaseWhen| {
            let (condition, result) = both(self.term(condition), self.term(result))?;
            let at = condition.span.clone();
            Ok((of.clone().map_or(Ok(condition.clone()), |of| compare(of, "==", condition, &at))?, result))
        };
        let otherwise = otherwise.map_or(Ok(Term::null(span)), |it| self.term(it));
        let (cases, otherwise) = both(all(cases.iter().map(case)), otherwise)?;
        let add = |no, (condition, yes)| within_limit(choose(condition, yes, no, span));
        cases.into_iter().rev().try_fold(otherwise, add)
    }
}

fn within_limit(term: Term) -> Checked<Term> {
    if term.cel.len() <= expression::MAX_BYTES {
        return Ok(term);
    }
    invalid(&term.span, format!("this expression compiles to more than the limit of {} bytes", expression::MAX_BYTES))
        .help("work it out in parts, each in a WITH")
        .fail()
}

/// The operands of `a AND b AND c`, without recursion.
pub fn chain<'e>(mut expr: &'e Expr, operator: &BinaryOperator) -> Vec<&'e Expr> {
    let mut operands = Vec::new();
    while let Expr::BinaryOp { left, op, right } = expr
        && op == operator
    {
        operands.push(&**right);
        expr = left;
    }
    operands.push(expr);
    operands.reverse();
    operands
}
