//! A step that keeps state: it hands each group its events and alarms in the order of their times.

use penstock_model::schema::Field;
use penstock_sdk::{
    Batch, Event, GivenUp, Group, Key, Output, Picked, Setup, SetupError, Slot, Stamp, Stateful, Time, Value, pick,
};

use super::{
    Operator,
    group::GroupRow,
    step::{Usage, Work},
};
use crate::{
    Reason, dead_letter,
    formats::json::Encoder,
    state::{Id, Stored, Table},
    time::{Due, Order, Progress},
    wire,
};

pub(super) const FUTURE: &str =
    "its time is more than `maxAhead` ahead of the clock; check the sender's clock and the field's `encoding`";

pub struct StatefulStep<E: Stateful> {
    element: E,
    /// For each input, the fields of the group's key.
    group_by: Vec<Vec<Slot>>,
    /// Which parts of a group's key tell its member; none, if the step goes by the partitions' time.
    member: Vec<usize>,
    /// For each input, the fields that hold those parts.
    member_slots: Vec<Vec<Slot>>,
    key_encoder: Encoder,
    order: Order,
    groups: Table<Key, GroupRow<E>>,
    /// From so many bytes on, the element is told that memory is short.
    crowded_at: u64,
    is_crowded: bool,
}

impl<E: Stateful> StatefulStep<E> {
    pub fn new(setup: &Setup<'_>, tasks: u32) -> Result<Self, SetupError> {
        let inputs = &setup.step.inputs;
        let undeclared = || SetupError::Invalid("it keeps state, so its description needs `state` and an input".into());
        let (first, state) = inputs.first().zip(setup.step.state.as_ref()).ok_or_else(undeclared)?;
        let place = |name: &String| {
            first.group_by.iter().position(|other| other == name).ok_or_else(|| SetupError::UnknownField(name.clone()))
        };
        let key_field = |name: &String| Ok(Field { name: name.clone(), ..setup.field(0, name)?.clone() });
        let key_fields = first.group_by.iter().map(key_field).collect::<Result<Vec<_>, SetupError>>()?;
        let group_by = inputs.iter().enumerate().map(|(index, input)| setup.slots(index, &input.group_by));
        let group_by: Vec<Vec<Slot>> = group_by.collect::<Result<_, _>>()?;
        let member: Vec<usize> = first.member.iter().map(place).collect::<Result<_, _>>()?;
        let member_slots = |slots: &Vec<Slot>| member.iter().filter_map(|part| slots.get(*part)).cloned().collect();
        let widths = inputs.iter().map(|input| input.fields.len()).collect();
        Ok(Self {
            element: E::new(setup)?,
            member_slots: group_by.iter().map(member_slots).collect(),
            group_by,
            member,
            key_encoder: Encoder::new(&key_fields),
            order: Order::new(widths, tasks, !first.member.is_empty(), state.limit_bytes),
            groups: Table::default(),
            crowded_at: state.limit_bytes / 10 * 8,
            is_crowded: false,
        })
    }

    /// Why an event with these marks cannot be put in order, if it cannot.
    fn untimely(&self, marks: u8) -> Option<(Reason, &'static str)> {
        const LATE: &str = "it is more than `maxDelay` older than an event before it; raise the stream's \
            `time.maxDelay` to wait longer";
        const SKEWED: &str = "it is too far behind other members' events for a step that mixes members; raise the \
            stream's `time.maxSkew`, or group by the stream's key";
        let late = if self.member.is_empty() { Stamp::LATE_FOR_PARTITION } else { Stamp::LATE_FOR_MEMBER };
        match (marks & Stamp::FUTURE, marks & late, marks & Stamp::LATE_FOR_MEMBER) {
            (0, 0, _) => None,
            (0, _, 0) => Some((Reason::Late, SKEWED)),
            (0, ..) => Some((Reason::Late, LATE)),
            _ => Some((Reason::Future, FUTURE)),
        }
    }

    /// The stamp of what results from an event or an alarm.
    #[inline]
    fn stamp_of_result(&self, mut stamp: Stamp, group: &[Value], own_rank: bool) -> Stamp {
        // Alarms and the events of different inputs have no common order, but members need one among themselves.
        if !own_rank {
            let member = match self.member[..] {
                [] => 0,
                [part] => wire::stable_hash(&group.get(part..=part).unwrap_or_default()),
                _ => wire::stable_hash(&member_of(&self.member, group)),
            };
            stamp.rank = member | 1 << 63;
        }
        if self.member.is_empty() && !E::IGNORES_TIME {
            stamp.marks &= !Stamp::LATE_FOR_MEMBER;
        }
        if self.order.has_announced(stamp.time) {
            stamp.marks |= Stamp::LATE_FOR_PARTITION;
        }
        stamp
    }

    #[inline]
    fn group(&mut self, lane: Id, key: &[Value]) -> Option<Id> {
        let last = self.order.last_group(lane)?;
        *last = self.groups.find_near(*last, key).unwrap_or_else(|| self.groups.insert(key.into(), GroupRow::new()));
        Some(*last)
    }

    fn known_group(&mut self, lane: Id, key: &[Value]) -> Option<Id> {
        self.groups.find_near(*self.order.last_group(lane)?, key)
    }

    #[inline]
    fn deliver(&mut self, lane: Id, input: usize, (stamp, values): (Stamp, &[Value]), work: &mut Work<'_>) {
        let mut room = Picked::new();
        let key = pick(&self.group_by[input], values, &mut room);
        let result = self.stamp_of_result(stamp, key, self.group_by.len() == 1);
        let Some(id) = self.group(lane, key) else { return };
        let Some((_, row)) = self.groups.change(id) else { return };
        if row.timers.alarm.is_none() && row.timers.expiry.is_some_and(|expiry| expiry < stamp.time) {
            row.forget();
        }
        let mut group = Group::new(key, &mut row.state, &mut row.queue, &mut row.timers, self.order.last_alarm(lane));
        group.is_crowded = self.is_crowded;
        let event = Event { input, time: stamp.time, values };
        let outcome = work.guarded((stamp, values), |outlet| {
            self.element.on_event(event, &mut group, &mut Output::new(&mut outlet.ports, key, result))
        });
        for GivenUp { input, time, values, why } in group.into_given_up() {
            // Its place in its topic is no longer known.
            let stamp = Stamp { time, marks: Stamp::FROM_ALARM, ..Stamp::default() };
            work.set_aside(input, (stamp, &values), dead_letter::cause(why));
        }
        if let Err(cause) = outcome {
            work.set_aside(input, (stamp, values), cause);
        }
        self.reschedule(lane, id);
    }

    fn ring(&mut self, lane: Id, time: Time, key: &Key, work: &mut Work<'_>) {
        let Some(id) = self.known_group(lane, key) else { return };
        let marks = Stamp::FROM_ALARM | (u8::from(self.order.is_lagging(lane)) * Stamp::LATE_FOR_PARTITION);
        let stamp = self.stamp_of_result(Stamp { time, marks, ..Stamp::default() }, key, false);
        let Some((_, row)) = self.groups.change(id) else { return };
        row.scheduled.0.alarm.take_if(|entered| *entered == time);
        if row.timers.alarm.take_if(|alarm| *alarm == time).is_some() {
            self.order.rang(lane, time);
            let last_alarm = self.order.last_alarm(lane);
            let mut group = Group::new(key, &mut row.state, &mut row.queue, &mut row.timers, last_alarm);
            let outcome = work.guarded((stamp, key), |outlet| {
                self.element.on_alarm(time, &mut group, &mut Output::new(&mut outlet.ports, key, stamp))
            });
            if let Err(cause) = outcome {
                work.set_aside_as(&self.key_encoder, 0, (stamp, key), cause);
            }
        }
        self.reschedule(lane, id);
    }

    fn expire(&mut self, lane: Id, time: Time, key: &Key) {
        let Some(id) = self.known_group(lane, key) else { return };
        let Some((_, row)) = self.groups.unstored(id) else { return };
        row.scheduled.0.expiry.take_if(|entered| *entered == time);
        if row.timers.alarm.is_none() && row.timers.expiry == Some(time) {
            self.groups.remove(id);
        }
        self.reschedule(lane, id);
    }

    #[inline]
    fn reschedule(&mut self, lane: Id, id: Id) {
        let Some((key, row)) = self.groups.unstored(id) else { return };
        if row.timers.alarm.is_none() && row.timers.expiry == Some(Time::MIN) {
            self.groups.remove(id);
        } else {
            self.order.schedule(lane, key, row.timers, &mut row.scheduled);
        }
    }
}

fn member_of(parts: &[usize], group: &[Value]) -> Key {
    parts.iter().filter_map(|part| group.get(*part)).cloned().collect()
}

impl<E: Stateful> Operator for StatefulStep<E> {
    fn take(&mut self, input: usize, batch: &Batch, progress: &[Progress], work: &mut Work<'_>) {
        let mut lane = Id::MAX;
        for (stamp, values) in batch.iter() {
            if !work.admits(input, (stamp, values)) {
                continue;
            }
            let mut room = Picked::new();
            let member = pick(&self.member_slots[input], values, &mut room);
            match self.untimely(stamp.marks) {
                None => {
                    // Devices that are polled, or send at a fixed rate, come in the same order again and again.
                    lane = self.order.lane_near(lane.wrapping_add(1), member);
                    self.order.admit(lane, input, (stamp, values));
                }
                Some(_) if E::IGNORES_TIME => {
                    let lane = self.order.lane(member);
                    self.deliver(lane, input, (stamp, values), work);
                }
                Some((reason, why)) => work.set_aside(input, (stamp, values), (reason, why.to_owned())),
            }
        }
        progress.iter().for_each(|progress| self.order.note(input as u32, progress));
    }

    fn advance(&mut self, work: &mut Work<'_>) {
        if !self.order.is_moving() {
            return;
        }
        self.is_crowded = self.usage().bytes as u64 >= self.crowded_at;
        // Borrowed for the while, so that the element reads each event where it lies.
        let rows = std::mem::take(self.order.rows());
        while !work.is_full()
            && let Some((lane, reach)) = self.order.next_lane()
        {
            while let Some(due) = self.order.next(lane, &reach) {
                match due {
                    Due::Event(event) => {
                        let (input, stamp) = self.order.release(event);
                        self.deliver(lane, input, (stamp, rows.get(event, input)), work);
                    }
                    Due::Alarm(time, _) if work.until.is_some_and(|until| time >= until) => {}
                    Due::Alarm(time, key) => self.ring(lane, time, &key, work),
                    Due::Expiry(..) if work.is_waiting => {}
                    Due::Expiry(time, key) => self.expire(lane, time, &key),
                }
            }
            self.order.close(lane, &reach, work.outlet.members_wanted);
        }
        *self.order.rows() = rows;
        if work.is_full() {
            return;
        }
        work.outlet.progress.push(self.order.progress(work.task.0, work.task.1));
        if work.sorted && !self.member.is_empty() {
            work.outlet.ports.iter_mut().for_each(|port| port.batch.sort());
        }
    }

    fn tables(&mut self) -> Vec<&mut dyn Stored> {
        let mut tables = Vec::from(self.order.tables());
        tables.push(&mut self.groups);
        tables
    }

    fn restored(&mut self) {
        for id in self.groups.ids() {
            let Some((key, row)) = self.groups.unstored(id) else { continue };
            row.restored(&self.element);
            // Where each member is one group, lanes and groups came in the same order.
            let lane = self.order.lane_near(id, &member_of(&self.member, key));
            self.order.last_group(lane).into_iter().for_each(|last| *last = id);
            self.groups.measure(id);
            self.reschedule(lane, id);
        }
        self.order.restored(|input, values| pick(&self.member_slots[input], values, &mut Picked::new()).into());
    }

    fn usage(&self) -> Usage {
        Usage { bytes: self.order.bytes() + self.groups.bytes(), waiting_events: self.order.waiting() }
    }
}
