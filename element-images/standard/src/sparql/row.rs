//! Solutions, whole or in part.

use std::{
    hash::{Hash, Hasher},
    ops::{Deref, DerefMut},
};

use indexmap::IndexMap;
use penstock_sdk::model::sparql::Variable;

use super::Node;

/// In place of an event's number: what rests on facts alone leaves with no event.
pub const FOREVER: u64 = u64::MAX;

/// A value for each of a query's variables.
#[derive(Clone)]
pub struct Row {
    values: Box<[Option<Node>]>,
    /// The number of the oldest event that its triple patterns need. It is no part of what the row is.
    pub leaves_with: u64,
}

impl Row {
    /// False if the variable has another value.
    pub(super) fn bind(&mut self, variable: Variable, value: &Node) -> bool {
        *self[variable].get_or_insert_with(|| value.clone()) == *value
    }

    pub(super) fn values_of(&self, variables: &[Variable]) -> Vec<Option<Node>> {
        variables.iter().map(|variable| self[*variable].clone()).collect()
    }

    pub(super) fn merged(&self, other: &Self) -> Self {
        let values = self.iter().zip(other.iter()).map(|(own, other)| own.as_ref().or(other.as_ref()).cloned());
        Self { values: values.collect(), leaves_with: self.leaves_with.min(other.leaves_with) }
    }
}

/// Of equal rows, the first is kept, and lasts as long as any of them.
pub(super) fn distinct(rows: &mut Vec<Row>) {
    let mut all = IndexMap::<_, u64, foldhash::fast::RandomState>::default();
    for Row { values, leaves_with } in rows.drain(..) {
        all.entry(values).and_modify(|latest| *latest = leaves_with.max(*latest)).or_insert(leaves_with);
    }
    rows.extend(all.into_iter().map(|(values, leaves_with)| Row { values, leaves_with }));
}

impl FromIterator<Option<Node>> for Row {
    fn from_iter<T: IntoIterator<Item = Option<Node>>>(values: T) -> Self {
        Self { values: values.into_iter().collect(), leaves_with: FOREVER }
    }
}

impl Deref for Row {
    type Target = [Option<Node>];

    fn deref(&self) -> &Self::Target {
        &self.values
    }
}

impl DerefMut for Row {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.values
    }
}

impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl Eq for Row {}

impl Hash for Row {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.values.hash(state);
    }
}
