//! What a condition shows of the classes of the events that meet it.

use cel::{
    IdedExpr,
    common::ast::{Expr, LiteralValue, operators},
};

use crate::{
    expression::{checked, syntax},
    knowledge::{Cases, Knowledge},
};

pub fn picked_classes(condition: &str, knowledge: &Knowledge) -> Cases {
    if !condition.contains("isA") || syntax::check_length(condition).is_err() {
        return Cases::default();
    }
    checked(&[], None, |_| Some(cases(&syntax::parse(condition).ok()?, true, knowledge))).unwrap_or_default()
}

/// Of the events for which a condition is true, or for which it is false.
fn cases(condition: &IdedExpr, holds: bool, knowledge: &Knowledge) -> Cases {
    let Expr::Call(call) = &condition.expr else { return Cases::default() };
    match (call.func_name.as_str(), call.args.as_slice()) {
        (operators::LOGICAL_NOT, [inner]) => cases(inner, !holds, knowledge),
        (name @ (operators::LOGICAL_AND | operators::LOGICAL_OR), [left, right]) => {
            let (left, right) = (cases(left, holds, knowledge), cases(right, holds, knowledge));
            if (name == operators::LOGICAL_AND) == holds { left.and(right) } else { left.or(right) }
        }
        ("isA", [IdedExpr { expr: Expr::Literal(LiteralValue::String(class)), .. }]) if call.target.is_none() => {
            knowledge.term(class).map(|class| Cases::of(class, holds)).unwrap_or_default()
        }
        _ => Cases::default(),
    }
}
