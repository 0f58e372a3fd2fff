//! The index for the functions that no summary can serve: `median`, `percentile` and `countDistinct`.

use foldhash::HashMap;
use penstock_sdk::Value;

use super::{Aggregation, extreme::ordinal, ranks::Ranks};

/// The values of one field that a group's queue holds, nulls left out.
#[derive(Debug, Default)]
pub struct Bag {
    pub ranks: Ranks,
    /// The number of the last item that holds each value.
    pub distinct: HashMap<Value, u64>,
}

/// A bag for each field, or none where no function needs them.
#[derive(Debug, Default)]
pub struct Bags(Box<[Bag]>);

impl Bags {
    pub fn get(&self, column: usize) -> Option<&Bag> {
        self.0.get(column)
    }

    /// Adds the value of the queue's item `number`.
    #[inline]
    pub fn enter(&mut self, aggregation: &Aggregation, column: usize, number: u64, value: &Value) {
        let needs = aggregation.needs(column);
        if !needs.values() || value.is_null() {
            return;
        }
        if self.0.is_empty() {
            self.0 = aggregation.columns.iter().map(|_| Bag::default()).collect();
        }
        let Some(bag) = self.0.get_mut(column) else { return };
        if needs.ranks {
            bag.ranks.insert(ordinal(value));
        }
        if needs.distinct {
            bag.distinct.insert(value.clone(), number);
        }
    }

    #[inline]
    pub fn leave(&mut self, column: usize, number: u64, value: &Value) {
        let Some(bag) = self.0.get_mut(column).filter(|_| !value.is_null()) else { return };
        bag.ranks.remove(ordinal(value));
        if bag.distinct.get(value) == Some(&number) {
            bag.distinct.remove(value);
        }
    }
}
