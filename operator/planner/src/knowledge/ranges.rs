//! Data ranges, and what restrictions on one property say about each other.

use std::{cmp::Ordering, collections::BTreeSet};

use indexmap::IndexSet;
use penstock_model::{
    expression::parse_timestamp,
    schema::FieldType,
    units::{Quantity, compare},
};
use serde_json::Value;

use super::{
    Knowledge,
    forms::{ANYTHING, Form, MAX_NESTING, Restriction, Side},
    limits::{COMPARED_RESTRICTIONS, EFFORT},
    logic::{Clause, Effort, Id},
    ontology::{Ontology, clause},
};

/// The axioms by which something holds, if it can be shown.
type Proof = Option<BTreeSet<usize>>;

impl Ontology {
    /// All that a form asks for together: itself, the parts of its intersections and the definitions of its datatypes.
    pub fn conjuncts(&self, ids: impl IntoIterator<Item = Id>) -> IndexSet<Id> {
        let (mut found, mut visited) = (IndexSet::from_iter(ids), 0);
        while let Some(&id) = found.get_index(visited) {
            match &self.forms[id] {
                Form::AllOf(parts) => found.extend(parts),
                Form::Named(_) if self.is_data(id) => found.extend(self.definitions(id)),
                _ => {}
            }
            visited += 1;
        }
        found
    }

    /// Whether a value lies in a data range, if that can be told.
    pub fn admits(&self, range: Id, value: &Value, effort: &Effort) -> Option<bool> {
        self.admits_within(range, value, effort, 2 * MAX_NESTING)
    }

    fn admits_within(&self, range: Id, value: &Value, effort: &Effort, depth: usize) -> Option<bool> {
        let depth = effort.spend(1).and(depth.checked_sub(1))?;
        let each = |parts: &[Id], decisive| {
            let verdicts: Vec<_> = parts.iter().map(|part| self.admits_within(*part, value, effort, depth)).collect();
            decide(&verdicts, decisive)
        };
        match &self.forms[range] {
            Form::Anything => Some(true),
            Form::Named(_) if self.is_data(range) => each(self.definitions(range), false),
            Form::Not(inner) => self.admits_within(*inner, value, effort, depth).map(|holds| !holds),
            Form::AllOf(parts) => each(parts, false),
            Form::AnyOf(parts) => each(parts, true),
            Form::Values(values) => decide(&values.iter().map(|it| equal(it, value)).collect::<Vec<_>>(), true),
            Form::Bound(side, bound) => Some(side.comparison().holds(order(value, bound)?)),
            Form::Length(side, length) => {
                Some(side.comparison().holds((value.as_str()?.chars().count() as u64).cmp(length)))
            }
            Form::Datatype(FieldType::Float, _) => Some(quantity(value).is_some()),
            Form::Datatype(FieldType::Integer, _) => Some(quantity(value).is_some_and(|it| it.value.fract() == 0.0)),
            Form::Datatype(FieldType::Boolean, _) => Some(value.is_boolean()),
            Form::Datatype(FieldType::Timestamp, _) => Some(value.as_str().and_then(parse_timestamp).is_some()),
            // A tag that YAML took for a number still reads as text.
            Form::Datatype(..) => value.is_string().then_some(true),
            _ => None,
        }
    }

    fn bounds(&self, parts: &IndexSet<Id>) -> Vec<(Side, &Value)> {
        let bound = |id: &Id| if let Form::Bound(side, value) = &self.forms[*id] { Some((*side, value)) } else { None };
        parts.iter().filter_map(bound).collect()
    }

    /// Whether one of these lists values, of which none gets this verdict or an open one from a range.
    fn lists_none(&self, parts: &IndexSet<Id>, ranges: &[Id], verdict: bool, effort: &Effort) -> bool {
        let is_ruled_out = |value| ranges.iter().any(|range| self.admits(*range, value, effort) == Some(!verdict));
        parts.iter().any(|part| matches!(&self.forms[*part], Form::Values(values) if values.iter().all(is_ruled_out)))
    }

    /// That nothing is of both.
    fn apart(&self, one: Id, other: Id, effort: &Effort) -> Proof {
        if !self.is_data(one) && !self.is_data(other) {
            return self.logic.refute(&[(one, true), (other, true)], effort);
        }
        let parts = self.conjuncts([one, other]);
        let bounds = self.bounds(&parts);
        effort.spend(parts.len() + bounds.len().pow(2))?;
        let is_empty = bounds.iter().any(|low| low.0.is_lower && bounds.iter().any(|high| excludes(*low, *high)));
        (is_empty || self.lists_none(&parts, &[one, other], true, effort)).then(BTreeSet::new)
    }

    /// That all of the one is of the other.
    fn within(&self, inner: Id, outer: Id, effort: &Effort) -> Proof {
        if outer == ANYTHING || inner == outer {
            return Some(BTreeSet::new());
        } else if !self.is_data(inner) && !self.is_data(outer) {
            return self.logic.refute(&[(inner, true), (outer, false)], effort);
        }
        let (parts, asked) = (self.conjuncts([inner]), self.conjuncts([outer]));
        let bounds = self.bounds(&parts);
        effort.spend(parts.len() * asked.len())?;
        let is_met = |asked: &Id| match &self.forms[*asked] {
            _ if parts.contains(asked) => true,
            Form::AllOf(_) => true,
            Form::Named(_) => self.is_data(*asked),
            Form::Datatype(FieldType::Float, _) => {
                parts.iter().any(|part| matches!(self.forms[*part], Form::Datatype(it, _) if it.is_number()))
            }
            Form::Bound(side, value) => {
                let beyond = (Side { is_lower: !side.is_lower, is_inclusive: !side.is_inclusive }, value);
                bounds.iter().any(|bound| excludes(*bound, beyond) || excludes(beyond, *bound))
            }
            _ => false,
        };
        (asked.iter().all(is_met) || self.lists_none(&parts, &[outer], false, effort)).then(BTreeSet::new)
    }

    /// What follows between the restrictions on a property, and on those above it.
    pub(super) fn between_restrictions(&self, knowledge: &Knowledge) -> Vec<Clause> {
        let (by_role, effort, mut clauses) = (self.restrictions(), Effort::new(EFFORT), Vec::new());
        for (role, own) in &by_role {
            let above = knowledge.roles_above((*role).clone());
            let others = above.iter().filter_map(|role| by_role.get(role)).flatten().copied();
            // Those that hold of everything come first, so that a limit cuts off only the pairs among equals.
            let (mut others, rest): (Vec<_>, Vec<_>) = others.partition(|id| {
                matches!(&self.forms[*id], Form::Only(_))
                    || self.forms[*id].restriction().is_some_and(|it| it.of == ANYTHING)
            });
            others.extend(rest);
            others.truncate(COMPARED_RESTRICTIONS);
            let single = |role| self.forms.get_index_of(&Form::AtMost(Restriction { role, of: ANYTHING }, 1));
            for &id in own {
                let Form::AtLeast(Restriction { of, .. }, least) = self.forms[id] else { continue };
                let mut add = |claims: &[(Id, bool)], proof: Proof| {
                    let claims = [(id, false)].into_iter().chain(claims.iter().copied());
                    clauses.extend(proof.map(|axioms| clause(claims, &Vec::from_iter(axioms))));
                };
                add(&[], self.apart(of, of, &effort));
                for &other in others.iter().filter(|other| **other != id && !effort.is_spent()) {
                    match &self.forms[other] {
                        Form::AtLeast(it, count) => {
                            add(&[(other, true)], self.within(of, it.of, &effort).filter(|_| *count <= least));
                            if let Some(single) = single(it.role.clone()) {
                                add(&[(other, false), (single, false)], self.apart(of, it.of, &effort));
                            }
                        }
                        Form::AtMost(it, most) if *most < least => {
                            add(&[(other, false)], self.within(of, it.of, &effort))
                        }
                        Form::Only(it) => add(&[(other, false)], self.apart(of, it.of, &effort)),
                        _ => {}
                    }
                }
            }
        }
        clauses
    }
}

/// One decisive verdict settles it; else an open one leaves it open.
fn decide(verdicts: &[Option<bool>], decisive: bool) -> Option<bool> {
    if verdicts.contains(&Some(decisive)) { Some(decisive) } else { (!verdicts.contains(&None)).then_some(!decisive) }
}

/// Whether no value is above a lower bound and below an upper one.
fn excludes((low, from): (Side, &Value), (high, to): (Side, &Value)) -> bool {
    let is_empty = |order: Ordering| order.is_gt() || order.is_eq() && !(low.is_inclusive && high.is_inclusive);
    low.is_lower && !high.is_lower && order(from, to).is_some_and(is_empty)
}

pub(super) fn quantity(value: &Value) -> Option<Quantity> {
    value.as_f64().map(|value| Quantity { value, unit: None }).or_else(|| Quantity::parse(value.as_str()?).ok())
}

/// A bare number has no order to one with a unit.
fn order(one: &Value, other: &Value) -> Option<Ordering> {
    let Some((one, other)) = quantity(one).zip(quantity(other)) else {
        return Some(parse_timestamp(one.as_str()?)?.cmp(&parse_timestamp(other.as_str()?)?));
    };
    match (&one.unit, &other.unit) {
        (None, None) => Some(compare(one.value, other.value)),
        (Some(_), Some(unit)) => Some(compare(one.value_in(unit, false)?, other.value)),
        _ => None,
    }
}

pub(super) fn equal(one: &Value, other: &Value) -> Option<bool> {
    match order(one, other) {
        _ if one == other => Some(true),
        Some(order) => Some(order.is_eq()),
        None => quantity(one).and(quantity(other)).is_none().then_some(false),
    }
}
