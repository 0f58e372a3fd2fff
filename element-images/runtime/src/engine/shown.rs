//! A sink whose memory is there to be looked at: it takes events as they come, and tells viewers what has changed.

use std::collections::HashMap;

use penstock_sdk::{Batch, Event, Group, Key, Output, Picked, Setup, SetupError, Shown, Slot, Stamp, Time, pick};
use serde_json::{Value, json};

use super::{
    Operator,
    group::GroupRow,
    stateful::FUTURE,
    step::{Usage, Work},
};
use crate::{
    Reason,
    state::{Id, Stored, Table},
    time::Progress,
};

/// What one viewer is told at a time, which bounds the work that it causes.
const BYTES_AT_ONCE: usize = 1 << 20;
const ITEMS_AT_ONCE: u64 = 200;

pub struct ShownStep<E: Shown> {
    element: E,
    group_by: Vec<Slot>,
    groups: Table<Key, GroupRow<E>>,
    /// Counts the events taken. It dates changes, and is not stored: after a restore, viewers are told everything.
    clock: u64,
    /// By the group's id.
    ages: Vec<Age>,
    /// No group may be forgotten before this time.
    first_expiry: Time,
    /// Events of further groups were passed over.
    is_crowded: bool,
}

#[derive(Clone, Copy, Default)]
struct Age {
    born: u64,
    changed: u64,
}

/// What one viewer has been told by one task.
pub struct Cursor {
    /// The viewer wants only so many of the items that a group had before it came.
    last: u64,
    /// For each group, the clock then and the number of its next item.
    told: HashMap<Key, (u64, u64)>,
    /// Where to go on, so that every group gets its turn.
    next: Id,
    has_heading: bool,
    /// Whether the task was crowded, once the viewer has caught up.
    status: Option<bool>,
}

impl Cursor {
    pub fn new(last: u64) -> Self {
        Self { last, told: HashMap::new(), next: 0, has_heading: false, status: None }
    }
}

impl<E: Shown> ShownStep<E> {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let ([input], Some(_), true) = (&setup.step.inputs[..], &setup.step.state, setup.step.outputs.is_empty())
        else {
            return Err(SetupError::Invalid("it is shown, so it must be a sink with `state` and one input".into()));
        };
        Ok(Self {
            element: E::new(setup)?,
            group_by: setup.slots(0, &input.group_by)?,
            groups: Table::default(),
            clock: 0,
            ages: Vec::new(),
            first_expiry: Time::MIN,
            is_crowded: false,
        })
    }

    /// The group that is the first to expire.
    fn oldest(&self) -> Option<(Time, &Key, Id)> {
        let dated = |id| self.groups.get(id).map(|(key, row)| (row.timers.expiry.unwrap_or(Time::MAX), key, id));
        self.groups.ids().filter_map(dated).min()
    }

    /// Whether there is room for one more group, if need be in the place of one that has expired.
    fn make_room(&mut self, now: Time) -> bool {
        if self.groups.len() < self.element.most_groups() {
            return true;
        }
        let Some((expiry, _, id)) = (self.first_expiry < now).then(|| self.oldest()).flatten() else { return false };
        self.first_expiry = expiry;
        expiry < now && self.groups.remove(id).is_some()
    }

    fn age(&mut self, id: Id) -> &mut Age {
        self.ages.resize(self.ages.len().max(id as usize + 1), Age::default());
        &mut self.ages[id as usize]
    }

    /// Tells what is new in a group, and returns whether that was all.
    fn tell_of(&self, task: u32, id: Id, cursor: &mut Cursor, out: &mut Vec<u8>) -> bool {
        let Some((key, row)) = self.groups.get(id) else { return true };
        let (age, queue) = (self.ages.get(id as usize).copied().unwrap_or_default(), &row.queue);
        let mut from = match cursor.told.get(key).filter(|(then, _)| *then >= age.born) {
            Some((then, next)) if *then >= age.changed && *next >= queue.end() => return true,
            Some((_, next)) => *next,
            None if cursor.status.is_some() => 0,
            None => queue.end().saturating_sub(cursor.last),
        };
        from = from.clamp(queue.first(), queue.end());
        let state = self.element.show_state(&row.state);
        loop {
            let until = queue.end().min(from + ITEMS_AT_ONCE);
            let items = (from..until).filter_map(|it| queue.numbered(it)).map(|it| self.element.show_item(it));
            let (member, first, items) = (name_of(key), queue.first(), items.collect::<Value>());
            let told =
                json!({"task": task, "member": member, "state": state, "first": first, "from": from, "items": items});
            line(&told, out);
            from = until;
            if from == queue.end() || out.len() >= BYTES_AT_ONCE {
                cursor.told.insert(key.clone(), (self.clock, from));
                return from == queue.end();
            }
        }
    }
}

impl<E: Shown> Operator for ShownStep<E> {
    fn take(&mut self, input: usize, batch: &Batch, _: &[Progress], work: &mut Work<'_>) {
        let (mut id, mut room) = (Id::MAX, Picked::new());
        for (stamp, values) in batch.iter() {
            if !work.admits(input, (stamp, values)) {
                continue;
            }
            if stamp.marks & Stamp::FUTURE != 0 && !E::IGNORES_TIME {
                work.set_aside(input, (stamp, values), (Reason::Future, FUTURE.to_owned()));
                continue;
            }
            self.clock += 1;
            let key = pick(&self.group_by, values, &mut room);
            if let Some(known) = self.groups.find_near(id.wrapping_add(1), key) {
                id = known;
            } else if self.make_room(stamp.time) {
                id = self.groups.insert(key.into(), GroupRow::new());
                self.age(id).born = self.clock;
            } else {
                self.is_crowded = true;
                continue;
            }
            self.age(id).changed = self.clock;
            let Some((_, row)) = self.groups.change(id) else { continue };
            let mut group = Group::new(key, &mut row.state, &mut row.queue, &mut row.timers, Time::MIN);
            let event = Event { input, time: stamp.time, values };
            let outcome = work.guarded((stamp, values), |outlet| {
                self.element.on_event(event, &mut group, &mut Output::new(&mut outlet.ports, key, stamp))
            });
            self.first_expiry = self.first_expiry.min(row.timers.expiry.unwrap_or(Time::MAX));
            if let Err(cause) = outcome {
                work.set_aside(input, (stamp, values), cause);
            }
        }
    }

    fn tables(&mut self) -> Vec<&mut dyn Stored> {
        vec![&mut self.groups]
    }

    fn restored(&mut self) {
        for id in self.groups.ids() {
            self.groups.unstored(id).into_iter().for_each(|(_, row)| row.restored(&self.element));
            self.groups.measure(id);
        }
        // An edit may have lowered the limit.
        while self.groups.len() > self.element.most_groups()
            && let Some((_, _, id)) = self.oldest()
        {
            self.groups.remove(id);
        }
    }

    fn usage(&self) -> Usage {
        Usage { bytes: self.groups.bytes(), waiting_events: 0 }
    }

    fn show(&self, (task, tasks): (u32, u32), cursor: &mut Cursor, out: &mut Vec<u8>) {
        if !std::mem::replace(&mut cursor.has_heading, true) {
            line(&json!({"task": task, "tasks": tasks, "heading": self.element.heading()}), out);
        }
        for (key, _) in cursor.told.extract_if(|key, _| self.groups.find(key).is_none()) {
            line(&json!({"task": task, "gone": name_of(&key)}), out);
        }
        let end = self.groups.ids().end;
        let start = cursor.next.min(end);
        for id in (start..end).chain(0..start) {
            if out.len() >= BYTES_AT_ONCE || !self.tell_of(task, id, cursor, out) {
                cursor.next = id;
                return;
            }
        }
        if cursor.status.replace(self.is_crowded) != Some(self.is_crowded) {
            line(&json!({"task": task, "caughtUp": true, "crowded": self.is_crowded}), out);
        }
    }
}

/// Each part of a key as text, since a browser cannot hold every integer.
fn name_of(key: &Key) -> Vec<String> {
    let part = |value: &penstock_sdk::Value| match value {
        penstock_sdk::Value::Float(number) => number.to_string(),
        penstock_sdk::Value::Timestamp(time) => time.to_string(),
        other => penstock_sdk::readable(other, ""),
    };
    key.iter().map(part).collect()
}

fn line(value: &Value, out: &mut Vec<u8>) {
    // Neither a JSON value nor memory can fail to be written.
    let _ = serde_json::to_writer(&mut *out, value);
    out.push(b'\n');
}
