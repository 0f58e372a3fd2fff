//! Events: rows of typed values, which move in batches.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Value, rows};

/// Event time, in nanoseconds since 1970. It may lie near either end of its range: use saturating arithmetic.
pub type Time = i64;

/// A timestamp as event time. One outside the years 1677 to 2262 becomes the nearest time inside them.
#[inline]
pub fn time_of(timestamp: Timestamp) -> Time {
    // The two extremes are kept to mean "before every event" and "after every event".
    timestamp.as_nanosecond().clamp((Time::MIN + 1).into(), (Time::MAX - 1).into()) as Time
}

#[inline]
pub fn timestamp_of(time: Time) -> Timestamp {
    Timestamp::new(time / 1_000_000_000, (time % 1_000_000_000) as i32).unwrap_or_default()
}

/// One event, as an element sees it.
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    /// Which of the element's inputs it came on.
    pub input: usize,
    pub time: Time,
    /// One for each field of that input's schema.
    pub values: &'a [Value],
}

impl<'a> Event<'a> {
    #[inline]
    pub fn get(&self, slot: &Slot) -> &'a Value {
        slot.of(self.values)
    }
}

/// The place of a field in an event, looked up once when the step starts.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    top: usize,
    nested: Box<[usize]>,
}

impl Slot {
    /// Finds a field by its full name.
    pub fn find(fields: &[penstock_model::schema::Field], name: &str) -> Option<Self> {
        let (path, _) = penstock_model::schema::find(fields, name)?;
        let (top, nested) = path.split_first()?;
        Some(Self { top: *top, nested: nested.into() })
    }

    /// Its place in the event, unless it is inside an object.
    pub(crate) fn at_top(&self) -> Option<usize> {
        self.nested.is_empty().then_some(self.top)
    }

    /// The field's value; null if an object around it is null.
    #[inline]
    pub fn of<'a>(&self, values: &'a [Value]) -> &'a Value {
        const NULL: &Value = &Value::Null;
        let mut value = values.get(self.top).unwrap_or(NULL);
        for index in &self.nested {
            value = match value {
                Value::Object(inner) => inner.get(*index).unwrap_or(NULL),
                _ => NULL,
            };
        }
        value
    }
}

/// Room for the values that [`pick`] has to copy.
pub type Picked = SmallVec<[Value; 4]>;

/// The values in some slots, side by side. A single one is not copied.
#[inline]
pub fn pick<'a>(slots: &[Slot], values: &'a [Value], room: &'a mut Picked) -> &'a [Value] {
    match slots {
        [] => &[],
        [slot] => std::slice::from_ref(slot.of(values)),
        _ => {
            room.resize_with(slots.len(), Value::default);
            for (place, slot) in room.chunks_mut(1).zip(slots) {
                rows::overwrite(place, std::slice::from_ref(slot.of(values)));
            }
            room
        }
    }
}

/// What travels beside an event's fields. Its serialised form is stored in state and on topics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub time: Time,
    /// Orders events of equal time on one input, so that their order does not depend on how work was batched.
    pub rank: u64,
    /// Any of [`Self::LATE_FOR_MEMBER`], [`Self::LATE_FOR_PARTITION`], [`Self::FUTURE`] and [`Self::FROM_ALARM`].
    pub marks: u8,
    /// The partition of the stream's record that caused it.
    pub partition: u32,
    /// That record's offset; in a file, its line. For one of a message's several events, it also says which.
    pub offset: i64,
}

impl Stamp {
    pub const LATE_FOR_MEMBER: u8 = 1;
    pub const LATE_FOR_PARTITION: u8 = 2;
    pub const FUTURE: u8 = 4;
    /// The passing of time caused it, so it has no partition or offset.
    pub const FROM_ALARM: u8 = 8;
}

/// Events of one schema, their values row after row in one buffer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    width: usize,
    values: Vec<Value>,
    stamps: Vec<Stamp>,
}

impl Batch {
    /// A batch for events of `width` fields.
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Adds an event whose values `fill` appends. Missing values are null.
    #[inline]
    pub fn push_with(&mut self, stamp: Stamp, fill: impl FnOnce(&mut Vec<Value>)) {
        fill(&mut self.values);
        self.stamps.push(stamp);
        if self.values.len() != self.stamps.len() * self.width {
            self.values.resize(self.stamps.len() * self.width, Value::Null);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Stamp, &[Value])> {
        let width = self.width;
        self.stamps.iter().enumerate().map(move |(row, stamp)| (*stamp, &self.values[row * width..][..width]))
    }

    pub fn last_stamp(&self) -> Option<Stamp> {
        self.stamps.last().copied()
    }

    /// Takes out the events whose stamps are not `wanted`.
    pub fn retain(&mut self, wanted: impl Fn(&Stamp) -> bool) {
        if !self.stamps.iter().all(&wanted) {
            let mut keeps = self.stamps.iter().flat_map(|stamp| std::iter::repeat_n(wanted(stamp), self.width));
            self.values.retain(|_| keeps.next().unwrap_or_default());
            self.stamps.retain(&wanted);
        }
    }

    /// Puts the events in the order of their times and ranks, keeping the order of equal ones.
    pub fn sort(&mut self) {
        let mut events: Vec<_> = self.iter().collect();
        events.sort_by_key(|(stamp, _)| (stamp.time, stamp.rank));
        let mut sorted = Self::new(self.width);
        for (stamp, values) in events {
            sorted.push_with(stamp, |row| row.extend_from_slice(values));
        }
        *self = sorted;
    }

    pub fn len(&self) -> usize {
        self.stamps.len()
    }

    pub fn is_empty(&self) -> bool {
        self.stamps.is_empty()
    }

    pub fn clear(&mut self) {
        rows::clear(&mut self.values);
        self.stamps.clear();
    }
}
