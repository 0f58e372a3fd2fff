//! Data ranges, and what restrictions on one property say about each other.

use std::{cmp::Ordering, collections::BTreeSet};

use indexmap::IndexSet;
use penstock_model::{
    expression::parse_timestamp,
    schema::FieldType,
    units::{Quantity, Unit, compare},
};
use serde_json::Value;

use super::{
    Knowledge, Role,
    forms::{ANYTHING, Form, MAX_NESTING, Restriction, Side},
    limits::{COMPARED_RESTRICTIONS, EFFORT},
    logic::{Clause, Effort, Id},
    ontology::{Ontology, clause},
};

/// The axioms by which something holds, if it can be shown.
type Proof = Option<BTreeSet<usize>>;

/// Compares the values of one property, and ranges of them.
pub(super) struct Ranges<'r> {
    ontology: &'r Ontology,
    /// Of its bare numbers.
    unit: Option<Unit>,
    pub effort: &'r Effort,
}

impl<'r> Ranges<'r> {
    pub fn new(ontology: &'r Ontology, knowledge: &Knowledge, role: &Role, effort: &'r Effort) -> Self {
        let unit = knowledge.unit_of_property(&role.property).and_then(|unit| Unit::parse(&unit).ok());
        Self { ontology, unit, effort }
    }

    /// Whether a value lies in a data range, if that can be told.
    pub fn admits(&self, range: Id, value: &Value) -> Option<bool> {
        self.admits_within(range, value, 2 * MAX_NESTING)
    }

    fn admits_within(&self, range: Id, value: &Value, depth: usize) -> Option<bool> {
        let depth = self.effort.spend(1).and(depth.checked_sub(1))?;
        let each = |parts: &[Id], decisive| {
            let verdicts: Vec<_> = parts.iter().map(|part| self.admits_within(*part, value, depth)).collect();
            decide(&verdicts, decisive)
        };
        match &self.ontology.forms[range] {
            Form::Anything => Some(true),
            Form::Named(_) if self.ontology.is_data(range) => each(self.ontology.definitions(range), false),
            Form::Not(inner) => self.admits_within(*inner, value, depth).map(|holds| !holds),
            Form::AllOf(parts) => each(parts, false),
            Form::AnyOf(parts) => each(parts, true),
            Form::Values(values) => decide(&values.iter().map(|it| self.equal(it, value)).collect::<Vec<_>>(), true),
            Form::Bound(side, bound) => Some(side.comparison().holds(self.order(value, bound)?)),
            Form::Capacity(side, end) => {
                Some(value.as_f64().is_none_or(|it| side.comparison().holds(it.total_cmp(&(*end as f64)))))
            }
            Form::Length(side, length) => {
                Some(side.comparison().holds((value.as_str()?.chars().count() as u64).cmp(length)))
            }
            Form::Datatype(FieldType::Float, _) => {
                Some(quantity(value).is_some() || matches!(value.as_str(), Some("INF" | "+INF" | "-INF" | "NaN")))
            }
            Form::Datatype(FieldType::Integer, _) => Some(quantity(value).is_some_and(|it| it.value.fract() == 0.0)),
            Form::Datatype(FieldType::Boolean, _) => Some(value.is_boolean()),
            Form::Datatype(FieldType::Timestamp, _) => Some(value.as_str().and_then(parse_timestamp).is_some()),
            // A tag that YAML took for a number still reads as text.
            Form::Datatype(..) => value.is_string().then_some(true),
            _ => None,
        }
    }

    fn bounds(&self, parts: &IndexSet<Id>) -> Vec<(Side, &Value)> {
        let bound = |id: &Id| {
            if let Form::Bound(side, value) = &self.ontology.forms[*id] { Some((*side, value)) } else { None }
        };
        parts.iter().filter_map(bound).collect()
    }

    /// Whether one of these lists values, of which none gets this verdict or an open one from a range.
    fn lists_none(&self, parts: &IndexSet<Id>, ranges: &[Id], verdict: bool) -> bool {
        let is_ruled_out = |value| ranges.iter().any(|range| self.admits(*range, value) == Some(!verdict));
        parts
            .iter()
            .any(|part| matches!(&self.ontology.forms[*part], Form::Values(values) if values.iter().all(is_ruled_out)))
    }

    /// That nothing is of both.
    fn apart(&self, one: Id, other: Id) -> Proof {
        if !self.ontology.is_data(one) && !self.ontology.is_data(other) {
            return self.ontology.logic.refute(&[(one, true), (other, true)], self.effort);
        }
        let parts = self.ontology.conjuncts([one, other]);
        let bounds = self.bounds(&parts);
        self.effort.spend(parts.len() + bounds.len().pow(2))?;
        let is_empty = bounds.iter().any(|low| low.0.is_lower && bounds.iter().any(|high| self.excludes(*low, *high)));
        // Dates and other datatypes of XML Schema are read as texts, so a time may be one too.
        let sorts = parts.iter().filter_map(|part| match self.ontology.forms[*part] {
            Form::Datatype(it, _) => Some((it.is_number(), it == FieldType::Boolean)),
            _ => None,
        });
        let is_mixed = sorts.collect::<BTreeSet<_>>().len() > 1;
        (is_empty || is_mixed || self.lists_none(&parts, &[one, other], true)).then(BTreeSet::new)
    }

    /// That all of the one is of the other.
    fn within(&self, inner: Id, outer: Id) -> Proof {
        if outer == ANYTHING || inner == outer {
            return Some(BTreeSet::new());
        } else if !self.ontology.is_data(inner) && !self.ontology.is_data(outer) {
            return self.ontology.logic.refute(&[(inner, true), (outer, false)], self.effort);
        }
        let (parts, asked) = (self.ontology.conjuncts([inner]), self.ontology.conjuncts([outer]));
        let bounds = self.bounds(&parts);
        self.effort.spend(parts.len() * asked.len())?;
        let is_met = |asked: &Id| match &self.ontology.forms[*asked] {
            _ if parts.contains(asked) => true,
            Form::AllOf(_) | Form::Capacity(..) => true,
            Form::Named(_) => self.ontology.is_data(*asked),
            Form::Datatype(FieldType::Float, _) => {
                parts.iter().any(|part| matches!(self.ontology.forms[*part], Form::Datatype(it, _) if it.is_number()))
            }
            Form::Bound(side, value) => {
                let beyond = (Side { is_lower: !side.is_lower, is_inclusive: !side.is_inclusive }, value);
                bounds.iter().any(|bound| self.excludes(*bound, beyond) || self.excludes(beyond, *bound))
            }
            _ => false,
        };
        (asked.iter().all(is_met) || self.lists_none(&parts, &[outer], false)).then(BTreeSet::new)
    }

    /// Whether no value is above a lower bound and below an upper one.
    fn excludes(&self, (low, from): (Side, &Value), (high, to): (Side, &Value)) -> bool {
        let is_empty = |order: Ordering| order.is_gt() || order.is_eq() && !(low.is_inclusive && high.is_inclusive);
        low.is_lower && !high.is_lower && self.order(from, to).is_some_and(is_empty)
    }

    /// A number that has no unit has no order to one that has.
    fn order(&self, one: &Value, other: &Value) -> Option<Ordering> {
        let measured = |value| quantity(value).map(|it| Quantity { unit: it.unit.or_else(|| self.unit.clone()), ..it });
        let Some((one, other)) = measured(one).zip(measured(other)) else {
            return Some(parse_timestamp(one.as_str()?)?.cmp(&parse_timestamp(other.as_str()?)?));
        };
        match (&one.unit, &other.unit) {
            (None, None) => Some(compare(one.value, other.value)),
            (Some(_), Some(unit)) => Some(compare(one.value_in(unit, false)?, other.value)),
            _ => None,
        }
    }

    pub fn equal(&self, one: &Value, other: &Value) -> Option<bool> {
        match self.order(one, other) {
            _ if one == other => Some(true),
            Some(order) => Some(order.is_eq()),
            None => quantity(one).and(quantity(other)).is_none().then_some(false),
        }
    }
}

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

    /// What follows between the restrictions on a property, and on those above it.
    pub(super) fn between_restrictions(&self, knowledge: &Knowledge) -> Vec<Clause> {
        let (by_role, effort, mut clauses) = (self.restrictions(), Effort::new(EFFORT), Vec::new());
        for (role, own) in &by_role {
            let above = knowledge.roles_above((*role).clone());
            let ranges = Ranges::new(self, knowledge, role, &effort);
            let others = above.iter().filter_map(|role| Some((role, by_role.get(role)?))).flat_map(|(role, ids)| {
                // Bare numbers in another unit cannot be compared.
                let is_alike =
                    Ranges::new(self, knowledge, role, &effort).unit.is_none_or(|it| Some(it) == ranges.unit);
                let is_comparable =
                    move |id: &Id| is_alike || self.forms[*id].restriction().is_some_and(|it| !self.is_data(it.of));
                ids.iter().copied().filter(is_comparable)
            });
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
                add(&[], ranges.apart(of, of));
                for &other in others.iter().filter(|other| **other != id && !effort.is_spent()) {
                    match &self.forms[other] {
                        Form::AtLeast(it, count) => {
                            add(&[(other, true)], ranges.within(of, it.of).filter(|_| *count <= least));
                            if let Some(single) = single(it.role.clone()) {
                                add(&[(other, false), (single, false)], ranges.apart(of, it.of));
                            }
                        }
                        Form::AtMost(it, most) if *most < least => add(&[(other, false)], ranges.within(of, it.of)),
                        Form::Only(it) => add(&[(other, false)], ranges.apart(of, it.of)),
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

pub(super) fn quantity(value: &Value) -> Option<Quantity> {
    value.as_f64().map(|value| Quantity { value, unit: None }).or_else(|| Quantity::parse(value.as_str()?).ok())
}
