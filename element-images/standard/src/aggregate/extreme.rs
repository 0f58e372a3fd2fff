//! The order of numbers, and the lowest of those in a sliding window.

use std::collections::VecDeque;

use penstock_sdk::{Value, model::schema::FieldType, time_of, timestamp_of};

/// An integer that sorts as the number does among those of its type. Inverting its bits reverses the order.
#[inline]
pub fn ordinal(value: &Value) -> i64 {
    match *value {
        Value::Integer(number) => number,
        // Adding zero turns -0 into 0.
        Value::Float(number) => flip_if_negative((number + 0.0).to_bits() as i64),
        Value::Timestamp(time) => time_of(time),
        _ => 0,
    }
}

/// The number that has this [`ordinal`].
#[inline]
pub fn from_ordinal(ordinal: i64, r#type: FieldType) -> Value {
    match r#type {
        FieldType::Integer => Value::Integer(ordinal),
        FieldType::Timestamp => timestamp_of(ordinal).into(),
        _ => Value::Float(f64::from_bits(flip_if_negative(ordinal) as u64)),
    }
}

fn flip_if_negative(bits: i64) -> i64 {
    bits ^ (bits >> 63 & i64::MAX)
}

/// The lowest of some ordinals that leave in the order in which they came. It keeps those that may yet be the lowest.
#[derive(Debug, Default)]
pub struct Lowest(VecDeque<i64>);

impl Lowest {
    pub fn enter(&mut self, ordinal: i64) {
        while self.0.pop_back_if(|earlier| *earlier > ordinal).is_some() {}
        self.0.push_back(ordinal);
    }

    pub fn leave(&mut self, ordinal: i64) {
        self.0.pop_front_if(|lowest| *lowest == ordinal);
    }

    pub fn get(&self) -> Option<i64> {
        self.0.front().copied()
    }
}
