//! Conditions in three values, worked out as far as they can be when the pipeline is planned.

use penstock_model::expression::{Function, Loop, Operation};

use crate::expression::{
    functions::present,
    types::{Type, Typed},
};

/// A condition, which is null where the event does not tell.
#[derive(Clone)]
pub struct Truth {
    pub value: Typed,
    pub may_hold: bool,
    pub may_fail: bool,
}

impl Truth {
    pub fn constant(holds: bool) -> Self {
        Self { value: Typed::leaf(Operation::Boolean(holds), Type::Boolean), may_hold: holds, may_fail: !holds }
    }

    pub fn unknown() -> Self {
        Self { value: Typed::leaf(Operation::Null, Type::Boolean).optional_if(true), may_hold: false, may_fail: false }
    }

    pub fn when(value: Typed) -> Self {
        Self { value, may_hold: true, may_fail: true }
    }

    fn new(value: Typed, may_hold: bool, may_fail: bool) -> Self {
        if may_hold || may_fail { Self { value, may_hold, may_fail } } else { Self::unknown() }
    }

    pub fn is(&self, holds: bool) -> bool {
        self.value.program == [Operation::Boolean(holds)]
    }

    pub fn negated(self) -> Self {
        match self.value.program[..] {
            [Operation::Boolean(holds)] => Self::constant(!holds),
            _ => Self::new(Typed::call(Function::Not, [self.value], Type::Boolean), self.may_fail, self.may_hold),
        }
    }

    pub fn all(parts: Vec<Self>) -> Self {
        Self::joined(parts, Operation::And, false)
    }

    pub fn any(parts: Vec<Self>) -> Self {
        Self::joined(parts, Operation::Or, true)
    }

    fn joined(mut parts: Vec<Self>, operation: Operation, decisive: bool) -> Self {
        if parts.iter().any(|part| part.is(decisive)) {
            return Self::constant(decisive);
        }
        parts.retain(|part| !part.is(!decisive));
        let may = |holds: bool| {
            let mut each = parts.iter().map(|part| if holds { part.may_hold } else { part.may_fail });
            if holds == decisive { each.any(|may| may) } else { each.all(|may| may) }
        };
        let (may_hold, may_fail) = (may(true), may(false));
        let value = balanced(parts.into_iter().map(|part| part.value).collect(), &operation);
        value.map_or_else(|| Self::constant(!decisive), |value| Self::new(value, may_hold, may_fail))
    }

    /// This where a value is there, and else `absent`.
    pub fn given(self, value: &Typed, absent: Option<bool>) -> Self {
        let is_there = Self::when(present(value.clone()));
        match absent {
            _ if !value.optional || !self.may_hold && !self.may_fail => self,
            Some(false) => Self::all(vec![is_there, self]),
            Some(true) => Self::any(vec![is_there.negated(), self]),
            None => {
                let operands = [is_there.value, self.value, Self::unknown().value];
                Self { value: Typed::apply(Operation::Choose, operands, Type::Boolean), ..self }
            }
        }
    }

    /// Whether this, which is about an item, holds of some or of all items of a list.
    pub fn over(self, list: Typed, kind: Loop) -> Self {
        match self.may_hold || self.may_fail {
            true => Self::when(Typed::apply(Operation::Loop(kind), [list, self.value], Type::Boolean)),
            false => self,
        }
    }

    /// `then` where this holds, and `otherwise` where it fails or is not known.
    pub fn choose(self, then: Typed, otherwise: Typed) -> Typed {
        let r#type = then.r#type.clone();
        Typed::apply(Operation::Choose, [self.certain(), then, otherwise], r#type)
    }

    /// False where it is not known.
    pub fn certain(self) -> Typed {
        match self.value.optional {
            true => {
                Typed::apply(Operation::Coalesce, [self.value, Self::constant(false).value], Type::Boolean).required()
            }
            false => self.value,
        }
    }
}

/// Paired up level by level, so that many values make no deep tree.
pub fn balanced(mut values: Vec<Typed>, operation: &Operation) -> Option<Typed> {
    while values.len() > 1 {
        let mut rest = std::mem::take(&mut values).into_iter();
        while let Some(left) = rest.next() {
            let r#type = left.r#type.clone();
            values.push(match rest.next() {
                Some(right) => Typed::apply(operation.clone(), [left, right], r#type),
                None => left,
            });
        }
    }
    values.pop()
}

/// Whether a value is one of these constants.
pub fn among(value: &Typed, constants: Vec<Typed>) -> Truth {
    if constants.is_empty() {
        return Truth::constant(false);
    }
    let list = Typed::apply(Operation::List(constants.len()), constants, Type::list(value.r#type.clone(), false));
    Truth::when(Typed::call(Function::In, [value.clone(), list], Type::Boolean))
}
