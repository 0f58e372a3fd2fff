//! Drops early what a later step would drop.

use std::collections::BTreeSet;

use penstock_model::{expression::Expression, invocation::OutputStream, schema::Field};
use penstock_sdk::{Evaluator, SetupError, Stamp, Value};

use crate::{Error, formats::native, wire};

/// It decides nothing: whatever it is not sure of goes on to the step that states the condition.
pub struct Sieve(Vec<Evaluator>);

impl Sieve {
    pub fn new(conditions: &[Expression], fields: &[Field]) -> Result<Self, SetupError> {
        conditions.iter().map(|condition| Evaluator::new(condition, fields)).collect::<Result<_, _>>().map(Self)
    }

    #[inline]
    pub fn drops(&self, (stamp, values): (Stamp, &[Value])) -> bool {
        let is_false = |condition: &Evaluator| matches!(condition.evaluate(values), Ok(Value::Boolean(false)));
        self.0.iter().any(is_false) && is_timely(stamp)
    }
}

/// What is left out of a topic in Penstock's own format.
pub struct Thinning {
    pub sieve: Sieve,
    /// For each field, whether it is written as null; empty if none is.
    unused: Vec<bool>,
}

impl Thinning {
    pub fn new(output: &OutputStream) -> Result<Self, Error> {
        let sieve = Sieve::new(&output.sieve, &output.fields).map_err(Error::setup(&output.from))?;
        let (fields, names) = (output.fields.iter(), BTreeSet::from_iter(&output.unused));
        Ok(Self { sieve, unused: fields.filter(|_| !names.is_empty()).map(|it| names.contains(&it.name)).collect() })
    }

    #[inline]
    pub fn put(&self, record: &mut Vec<u8>, (stamp, values): (Stamp, &[Value])) -> wire::Result<()> {
        match self.unused.is_empty() || !is_timely(stamp) {
            true => native::put_event(record, stamp, values),
            false => native::put_event_without(record, stamp, values, &self.unused),
        }
    }
}

/// An event that is not is left whole, since a step on the way may make a dead letter of it.
#[inline]
fn is_timely(stamp: Stamp) -> bool {
    stamp.marks & (Stamp::LATE_FOR_MEMBER | Stamp::LATE_FOR_PARTITION | Stamp::FUTURE) == 0
}
