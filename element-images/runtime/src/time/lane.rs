//! A lane holds what waits on one clock: a member's, or the partitions' for a step that mixes members.

use penstock_sdk::{Key, Time, Timers};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Mark,
    agenda::Agenda,
    reach::{OriginKey, Reach},
    turns::Turns,
    waiting::Waiting,
};
use crate::state::{Id, Whole};

/// What a lane has next. Timers are entered lazily, so the group must be asked whether one still holds.
pub enum Due {
    Event(Id),
    Alarm(Time, Key),
    Expiry(Time, Key),
}

/// The earliest entries that a group has in its lane. A timer that moves later needs no new entry until then.
#[derive(Default)]
pub struct Scheduled(pub Timers);

#[derive(Serialize, Deserialize)]
pub struct Lane {
    pub marks: SmallVec<[(OriginKey, Mark); 1]>,
    pub last_alarm: Time,
    /// How far the member's clock was behind its partition's when it last moved.
    pub lag: Time,
    /// The last event to have its turn was late for its partition. Then so is what its alarms emit, and steps that
    /// mix members don't wait for that.
    pub lagging: bool,
    #[serde(skip)]
    pub turns: Turns,
    #[serde(skip)]
    alarms: Agenda,
    #[serde(skip)]
    expiries: Agenda,
    /// It is among the lanes to look at next.
    #[serde(skip)]
    pub listed: bool,
    /// The group that its last event was for. A member's next event is nearly always for the same.
    #[serde(skip)]
    pub last_group: Id,
}

impl Whole for Lane {
    fn heap_bytes(&self) -> usize {
        self.alarms.heap_bytes() + self.expiries.heap_bytes() + self.turns.heap_bytes()
    }
}

impl Lane {
    pub fn new() -> Self {
        let (marks, turns, alarms, expiries) = Default::default();
        Self {
            marks,
            last_alarm: Time::MIN,
            lag: 0,
            lagging: false,
            turns,
            alarms,
            expiries,
            listed: false,
            last_group: 0,
        }
    }

    pub fn note(&mut self, origin: OriginKey, mark: Mark) {
        match self.marks.iter_mut().find(|(other, _)| *other == origin) {
            Some((_, known)) => *known = mark,
            None => self.marks.push((origin, mark)),
        }
    }

    #[inline]
    pub fn schedule(&mut self, member: &Key, group: &Key, timers: Timers, Scheduled(entered): &mut Scheduled) {
        let enter = |agenda: &mut Agenda, wanted: Option<Time>, entered: &mut Option<Time>| {
            if let Some(time) = wanted.filter(|time| entered.is_none_or(|entered| *time < entered)) {
                *entered = Some(agenda.enter(member, group, time));
            }
        };
        enter(&mut self.alarms, timers.alarm, &mut entered.alarm);
        // A group is kept while it has an alarm, and is scheduled again when that goes off.
        enter(&mut self.expiries, timers.expiry.filter(|_| timers.alarm.is_none()), &mut entered.expiry);
    }

    /// The time of the first event or alarm that waits.
    pub fn earliest(&self, waiting: &Waiting) -> Option<Time> {
        let event = self.turns.first(waiting).map(|id| waiting.ticket(id).stamp.time);
        event.into_iter().chain(self.alarms.first()).min()
    }

    /// The earliest time at which it may still emit something that is not late for its partition.
    pub fn owed(&self, waiting: &Waiting) -> Option<Time> {
        let timely = || self.turns.iter(waiting).filter(|event| !event.is_late()).map(|event| event.stamp.time);
        if self.lagging { timely().min() } else { self.earliest(waiting) }
    }

    /// Its member is behind its partition by an amount that is not known yet.
    pub fn awaits_first_mark(&self) -> bool {
        self.marks.is_empty() && self.turns.late > 0
    }

    #[inline]
    pub fn pop(&mut self, member: &Key, reach: &Reach, waiting: &Waiting) -> Option<Due> {
        let first = self.turns.first(waiting).map(|id| (id, waiting.ticket(id)));
        let alarm = self.alarms.first();
        let passed = |time: Time, limit: Time| time < limit || limit == Time::MAX;
        // An alarm comes after the events of its time.
        if alarm.is_some_and(|alarm| {
            passed(alarm, reach.limit.0) && first.is_none_or(|(_, event)| alarm < event.stamp.time)
        }) {
            self.alarms.pop(member).map(|(time, group)| Due::Alarm(time, group))
        } else if let Some((id, event)) = first.filter(|(_, event)| (event.stamp.time, event.input) <= reach.limit) {
            self.turns.pop(id, waiting);
            self.lagging = event.is_late();
            Some(Due::Event(id))
        } else if self.expiries.first().is_some_and(|time| time < reach.proven) {
            self.expiries.pop(member).map(|(time, group)| Due::Expiry(time, group))
        } else {
            None
        }
    }
}
