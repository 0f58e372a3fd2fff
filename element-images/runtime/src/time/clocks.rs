//! The clocks of a stream's partitions and members. They mark each event as it enters, so that whether it is late
//! depends on the data alone, and not on which partition was read first.

use std::collections::BTreeMap;

use penstock_model::invocation::TimeRules;
use penstock_sdk::{Key, Stamp, Time, Value};
use serde::{Deserialize, Serialize};

use super::{Mark, Progress, SECOND};
use crate::state::{Id, Stored, Table, Whole};

/// A longer pause between two looks at the end of a partition means that nobody was listening.
const LISTENING_GAP: Time = 3 * SECOND;

#[derive(Serialize, Deserialize)]
struct Clock {
    newest: Time,
    silent_since: Option<Time>,
    /// When its last event came, by the wall clock.
    #[serde(skip)]
    heard: Time,
    /// Its mark changed since it was last announced.
    #[serde(skip)]
    moved: bool,
}

impl Whole for Clock {}

impl Clock {
    const NEW: Self = Self { newest: Time::MIN, silent_since: None, heard: 0, moved: false };

    /// Returns whether the event is late.
    fn observe(&mut self, time: Time, allowed: Time, now: Time) -> bool {
        let late = time < self.newest.saturating_sub(allowed);
        (self.newest, self.silent_since, self.heard) = (self.newest.max(time), None, now);
        late
    }

    fn mark(&self, allowed: Time) -> Mark {
        match self.silent_since {
            Some(since) => Mark::Silent { newest: self.newest, since },
            None => Mark::Active(self.newest.saturating_sub(allowed)),
        }
    }
}

struct Partition {
    clock: Id,
    /// The partition was read to its end, again and again, from `listening_since` until `listened`.
    listening_since: Time,
    listened: Time,
    /// Takes the place of the clock's mark: for a file that ended, or a partition that the topic does not have.
    fixed: Option<Mark>,
    moved_members: Vec<Id>,
    /// The member that came after this one last time is likely to come next.
    last_member: Id,
    changed: bool,
    reported: Time,
}

pub struct Clocks {
    rules: TimeRules,
    total: u32,
    partitions: BTreeMap<u32, Partition>,
    clocks: Table<u32, Clock>,
    members: Table<(u32, Key), Clock>,
    /// The events since the last announcement.
    unannounced: usize,
}

impl Clocks {
    pub fn new(rules: &TimeRules) -> Self {
        let (clocks, members) = Default::default();
        Self { rules: rules.clone(), total: 0, partitions: BTreeMap::new(), clocks, members, unannounced: 0 }
    }

    pub fn tables(&mut self) -> [&mut dyn Stored; 2] {
        [&mut self.clocks, &mut self.members]
    }

    /// Says how many partitions the topic has. A task that gets none of them still reports, as one that is silent.
    pub fn spread(&mut self, partitions: u32, task: u32, tasks: u32) {
        self.total = partitions.max(tasks);
        for number in (task..self.total).step_by(tasks.max(1) as usize) {
            let clock = self.clocks.find_or_insert(&number, || Clock::NEW);
            let partition = self.partitions.entry(number).or_insert(Partition {
                clock,
                listening_since: Time::MIN,
                listened: Time::MIN,
                fixed: None,
                moved_members: Vec::new(),
                last_member: 0,
                changed: true,
                reported: Time::MIN,
            });
            partition.fixed = (number >= partitions).then_some(Mark::Silent { newest: Time::MIN, since: Time::MAX });
            if partition.fixed.is_some() || partition.listened == Time::MAX {
                partition.listened = if partition.fixed.is_some() { Time::MAX } else { Time::MIN };
            }
            partition.changed = true;
        }
    }

    pub fn newest(&self, partition: u32) -> Option<Time> {
        let (_, clock) = self.clocks.get(self.partitions.get(&partition)?.clock)?;
        Some(clock.newest).filter(|newest| *newest != Time::MIN)
    }

    pub fn mark(&self, partition: u32) -> Option<Mark> {
        let partition = self.partitions.get(&partition)?;
        partition.fixed.or_else(|| Some(self.clocks.get(partition.clock)?.1.mark(self.allowed_in_partition())))
    }

    /// The marks of a partition and of all its members, as they were restored.
    pub fn recall(&self, partition: u32) -> (Mark, Vec<(Key, Mark)>) {
        let own = self.clocks.find(&partition).and_then(|id| self.clocks.get(id));
        let members = self.members.iter().filter(|((number, _), _)| *number == partition);
        (
            own.map_or(Mark::NOT_BEGUN, |(_, clock)| clock.mark(self.allowed_in_partition())),
            members.map(|((_, member), clock)| (member.clone(), clock.mark(self.rules.max_delay.nanos()))).collect(),
        )
    }

    fn allowed_in_partition(&self) -> Time {
        self.rules.max_delay.nanos() + self.rules.max_skew.nanos()
    }

    /// Moves the clocks on by one event, and returns the marks for its [`Stamp`].
    #[inline]
    pub fn observe(&mut self, number: u32, member: &[Value], time: Time, now: Time) -> u8 {
        self.unannounced += 1;
        if time > now.saturating_add(self.rules.max_ahead.nanos()) {
            return Stamp::FUTURE;
        }
        let allowed = self.allowed_in_partition();
        let Some(partition) = self.partitions.get_mut(&number) else { return 0 };
        partition.changed = true;
        let late = self.clocks.change(partition.clock).is_some_and(|(_, clock)| clock.observe(time, allowed, now));
        let mut late_for_member = late;
        if !member.is_empty() {
            let is_member = |other: &(u32, Key)| other.0 == number && *other.1 == *member;
            let known = self.members.find_near_by(partition.last_member.wrapping_add(1), (number, member), is_member);
            let id = known.unwrap_or_else(|| self.members.insert((number, member.into()), Clock::NEW));
            partition.last_member = id;
            if let Some((_, clock)) = self.members.change(id) {
                late_for_member = clock.observe(time, self.rules.max_delay.nanos(), now);
                if !std::mem::replace(&mut clock.moved, true) {
                    partition.moved_members.push(id);
                }
            }
        }
        (u8::from(late) * Stamp::LATE_FOR_PARTITION) | (u8::from(late_for_member) * Stamp::LATE_FOR_MEMBER)
    }

    /// Says for some partitions that all which they held at a time, by the wall clock, has been read.
    pub fn caught_up(&mut self, times: &BTreeMap<u32, Time>) {
        for (number, at) in times {
            let Some(partition) = self.partitions.get_mut(number) else { continue };
            if at.saturating_sub(partition.listened) > LISTENING_GAP {
                partition.listening_since = *at;
            }
            (partition.listened, partition.changed) = (*at, true);
        }
        let Some(idle_after) = self.rules.idle_after.filter(|_| !times.is_empty()) else { return };
        let falls_silent = |partition: &Partition, clock: &Clock| {
            let since = clock.heard.max(partition.listening_since);
            let quiet = partition.listened.saturating_sub(since) >= idle_after.nanos().max(1);
            (quiet && clock.silent_since.is_none()).then_some(since)
        };
        for partition in self.partitions.values() {
            let since = self.clocks.get(partition.clock).and_then(|(_, clock)| falls_silent(partition, clock));
            if let Some((_, clock)) = since.and_then(|_| self.clocks.change(partition.clock)) {
                clock.silent_since = since;
            }
        }
        for id in self.members.ids() {
            let Some(((number, _), clock)) = self.members.get(id) else { continue };
            let Some(partition) = self.partitions.get_mut(number) else { continue };
            let Some(since) = falls_silent(partition, clock) else { continue };
            if let Some((_, clock)) = self.members.change(id) {
                clock.silent_since = Some(since);
                partition.moved_members.push(id);
            }
        }
    }

    /// The partition will never have another event.
    pub fn end(&mut self, number: u32) {
        if let Some(partition) = self.partitions.get_mut(&number) {
            (partition.fixed, partition.changed) = (Some(Mark::ENDED), true);
        }
    }

    /// In place of what the events show, announces that the partitions and all their members have come this far.
    pub fn promise(&mut self, time: Time, out: &mut Vec<Progress>) {
        self.announce(time, &mut Vec::new());
        let (mark, total, peers) = (Mark::Active(time), self.total, self.partitions.len() as u32);
        for (&origin, _) in self.partitions.iter().filter(|(_, partition)| partition.fixed.is_none()) {
            let members = self.recall(origin).1.into_iter().map(|(member, _)| (member, mark)).collect();
            out.push(Progress { origin, total, peers, mark, listened: time, reported: time, members });
        }
    }

    /// Announcing costs for each member, and not announcing keeps events waiting.
    pub fn is_worth_announcing(&self) -> bool {
        self.unannounced >= (4 * self.members.len()).clamp(1000, 50_000)
    }

    /// Adds what changed since the last call.
    pub fn announce(&mut self, now: Time, out: &mut Vec<Progress>) {
        self.unannounced = 0;
        let (peers, allowed) = (self.partitions.len() as u32, self.allowed_in_partition());
        // One that the topic does not have never changes, but a reader that joins later must hear of it too.
        let is_due = |partition: &Partition| {
            partition.changed || partition.listened == Time::MAX && now.saturating_sub(partition.reported) >= SECOND
        };
        for (origin, partition) in self.partitions.iter_mut().filter(|(_, partition)| is_due(partition)) {
            let members = partition.moved_members.drain(..).filter_map(|id| {
                let ((_, member), clock) = self.members.unstored(id)?;
                clock.moved = false;
                Some((member.clone(), clock.mark(self.rules.max_delay.nanos())))
            });
            let own = self.clocks.get(partition.clock).map_or(Mark::NOT_BEGUN, |(_, clock)| clock.mark(allowed));
            let (mark, listened) = (partition.fixed.unwrap_or(own), partition.listened);
            out.push(Progress {
                origin: *origin,
                total: self.total,
                peers,
                mark,
                listened,
                reported: now,
                members: members.collect(),
            });
            (partition.changed, partition.reported) = (false, now);
        }
    }
}
