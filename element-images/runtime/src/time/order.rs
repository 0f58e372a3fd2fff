//! Puts a stateful step's events and alarms in the order of their times, and tells the next step how far it has come.

use std::collections::VecDeque;

use penstock_sdk::{Key, Stamp, Time, Timers, Value};
use serde::{Deserialize, Serialize};

use super::{
    Due, Mark, Progress, SECOND, Scheduled,
    lane::Lane,
    reach::{Origins, Reach},
    waiting::{Rows, Waiting},
};
use crate::state::{Id, Stored, Table, Whole};

/// A member whose results are outstanding holds back the steps that mix members for at least this many of the
/// fleet's events, and at most twice as many. Without a bound, one dead device would fill their memory in a replay.
const PATIENCE: u64 = 100_000;
/// They also wait for a silent member, if its time will run on to its next alarm within this.
const IMMINENT: Time = 10 * SECOND;

/// The partitions' time as the next step was last told it.
#[derive(Serialize, Deserialize)]
struct Announced(Time);

impl Whole for Announced {}

pub struct Order {
    by_member: bool,
    limit_bytes: u64,
    origins: Origins,
    lanes: Table<Key, Lane>,
    waiting: Waiting,
    stored: Table<(), Announced>,
    announced: Time,
    /// Lanes that got an event or a mark.
    touched: VecDeque<Id>,
    /// Lanes that the progress of any origin may move on.
    watched: Vec<Id>,
    /// There was progress that the lanes have not been told of, and progress that the next step has not.
    heard: bool,
    moving: bool,
    members: Vec<(Key, Mark)>,
    /// The partitions' time at the last two multiples of [`PATIENCE`], and the arrivals at the later.
    patience: (Time, Time, u64),
    /// The arrivals and the wall clock when all lanes were last searched for outstanding results.
    searched: (u64, Time),
}

impl Order {
    /// `widths` says how many fields each input has.
    pub fn new(widths: Vec<usize>, tasks: u32, by_member: bool, limit_bytes: u64) -> Self {
        Self {
            by_member,
            limit_bytes,
            origins: Origins::new(widths.len(), tasks),
            lanes: Table::default(),
            waiting: Waiting::new(widths),
            stored: Table::default(),
            announced: Time::MIN,
            touched: VecDeque::new(),
            watched: Vec::new(),
            heard: false,
            moving: false,
            members: Vec::new(),
            patience: (Time::MIN, Time::MIN, 0),
            searched: (0, Time::MIN),
        }
    }

    pub fn tables(&mut self) -> [&mut dyn Stored; 4] {
        [&mut self.stored, &mut self.origins.table, &mut self.lanes, &mut self.waiting]
    }

    /// Puts the restored events back in their lanes.
    pub fn restored(&mut self, member_of: impl Fn(usize, &[Value]) -> Key) {
        self.announced = self.stored.iter().next().map_or(Time::MIN, |(_, announced)| announced.0);
        let mut lane = Id::MAX;
        for id in self.waiting.restored() {
            lane = self.lane_near(
                lane.wrapping_add(1),
                &member_of(self.waiting.ticket(id).input as usize, self.waiting.values(id)),
            );
            self.enqueue(lane, id);
        }
        self.origins.sum_up();
        for lane in self.lanes.ids() {
            self.lanes.measure(lane);
            self.touch(lane);
        }
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub fn bytes(&self) -> usize {
        self.lanes.bytes() + self.waiting.bytes()
    }

    pub fn lane(&mut self, member: &[Value]) -> Id {
        self.lane_near(Id::MAX, member)
    }

    /// Quicker, if the guess is right.
    #[inline]
    pub fn lane_near(&mut self, guess: Id, member: &[Value]) -> Id {
        self.lanes.find_near(guess, member).unwrap_or_else(|| self.lanes.insert(member.into(), Lane::new()))
    }

    #[inline]
    fn touch(&mut self, id: Id) {
        if self.lanes.unstored(id).is_some_and(|(_, lane)| !std::mem::replace(&mut lane.listed, true)) {
            self.touched.push_back(id);
        }
    }

    pub fn admit(&mut self, lane: Id, input: usize, (stamp, values): (Stamp, &[Value])) {
        let event = self.waiting.add(input as u32, stamp, values);
        self.enqueue(lane, event);
        self.touch(lane);
    }

    #[inline]
    fn enqueue(&mut self, lane: Id, event: Id) {
        if let Some((_, lane)) = self.lanes.unstored(lane) {
            lane.turns.push(event, &mut self.waiting);
        }
    }

    pub fn note(&mut self, input: u32, progress: &Progress) {
        self.heard = true;
        self.origins.note(input, progress);
        if !self.by_member || progress.mark == Mark::ENDED {
            self.lanes.ids().for_each(|lane| self.touch(lane));
        }
        // A fleet's members mostly report in the order in which they first did.
        let mut id = Id::MAX;
        for (member, mark) in if self.by_member { progress.members.as_slice() } else { &[] } {
            id = self.lane_near(id.wrapping_add(1), member);
            if let Some((_, lane)) = self.lanes.change(id) {
                lane.note((input, progress.origin), *mark);
                if let Some((partition, member)) = progress.mark.active().zip(mark.active()) {
                    lane.lag = partition.saturating_sub(member).max(0);
                }
            }
            self.touch(id);
        }
    }

    /// Whether something may be due. Then each [lane](Self::next_lane) is to be emptied by [`Self::next`] and
    /// [closed](Self::close), and the [progress](Self::progress) passed on.
    pub fn is_moving(&mut self) -> bool {
        if !std::mem::take(&mut self.heard) {
            return self.moving;
        }
        self.origins.sum_up();
        self.origins.impatient =
            self.waiting.len() as u64 > 2 * PATIENCE || self.waiting.bytes() as u64 > self.limit_bytes / 2;
        // Time steps back when a silent partition resumes, and that makes nothing late.
        self.announced = self.announced.min(self.origins.reach().limit.0);
        std::mem::take(&mut self.watched).into_iter().for_each(|lane| self.touch(lane));
        self.moving = true;
        true
    }

    pub fn next_lane(&mut self) -> Option<(Id, Reach)> {
        self.touched.pop_front().map(|lane| (lane, self.reach(lane)))
    }

    fn reach(&self, lane: Id) -> Reach {
        match self.lanes.get(lane) {
            Some((_, lane)) if !lane.awaits_first_mark() => self.origins.reach_of(&lane.marks, lane.lag),
            _ => Some(self.origins.reach()).filter(|all| all.mark == Mark::ENDED).unwrap_or(Reach::NOWHERE),
        }
    }

    pub fn next(&mut self, id: Id, reach: &Reach) -> Option<Due> {
        let (member, lane) = self.lanes.unstored(id)?;
        let was_lagging = lane.lagging;
        let due = lane.pop(member, reach, &self.waiting);
        if lane.lagging != was_lagging {
            self.lanes.change(id);
        }
        due
    }

    /// Takes out an event that is due, and returns its input and stamp. Its values stay among the rows.
    #[inline]
    pub fn release(&mut self, event: Id) -> (usize, Stamp) {
        self.waiting.remove(event);
        let ticket = self.waiting.ticket(event);
        (ticket.input as usize, ticket.stamp)
    }

    pub fn rows(&mut self) -> &mut Rows {
        &mut self.waiting.rows
    }

    #[inline]
    pub fn last_group(&mut self, lane: Id) -> Option<&mut Id> {
        self.lanes.unstored(lane).map(|(_, lane)| &mut lane.last_group)
    }

    pub fn close(&mut self, id: Id, reach: &Reach, announce_members: bool) {
        let Some((member, lane)) = self.lanes.unstored(id) else { return };
        lane.listed = false;
        let is_idle = lane.earliest(&self.waiting).is_none();
        // A member that is silent and has nothing left is announced once, and costs nothing after that.
        let at_rest = reach.at_rest.filter(|_| is_idle);
        let announces = announce_members && !lane.marks.is_empty();
        let runs_on = matches!(reach.mark, Mark::Silent { .. });
        let may_move = !is_idle || announces && at_rest.is_none();
        if may_move && (reach.held_by_others || runs_on) || lane.marks.is_empty() {
            self.watched.push(id);
        }
        if announces && reach.mark != Mark::NOT_BEGUN {
            self.members.push((member.clone(), at_rest.unwrap_or(reach.mark)));
        }
    }

    #[inline]
    pub fn schedule(&mut self, lane: Id, group: &Key, timers: Timers, scheduled: &mut Scheduled) {
        if let Some((member, lane)) = self.lanes.unstored(lane) {
            lane.schedule(member, group, timers, scheduled);
        }
    }

    #[inline]
    pub fn is_lagging(&self, lane: Id) -> bool {
        self.lanes.get(lane).is_some_and(|(_, lane)| lane.lagging)
    }

    #[inline]
    pub fn last_alarm(&self, lane: Id) -> Time {
        self.lanes.get(lane).map_or(Time::MIN, |(_, lane)| lane.last_alarm)
    }

    pub fn rang(&mut self, lane: Id, time: Time) {
        if let Some((_, lane)) = self.lanes.change(lane) {
            lane.last_alarm = lane.last_alarm.max(time);
        }
    }

    /// Whether steps that mix members were already told that this time has passed.
    #[inline]
    pub fn has_announced(&self, time: Time) -> bool {
        self.by_member && time < self.announced
    }

    /// The progress of this task, once its moved lanes are closed.
    pub fn progress(&mut self, task: u32, tasks: u32) -> Progress {
        let mark = match self.origins.reach().mark {
            // Just before it, since events of this very time may still come, and members emit theirs in no order.
            Mark::Active(time) if self.by_member && time != Time::MAX => {
                Mark::Active(self.held_back(time.saturating_sub(1)))
            }
            mark => mark,
        };
        self.moving = false;
        self.waiting.tidy();
        let members = std::mem::take(&mut self.members);
        Progress {
            origin: task,
            total: tasks,
            peers: 1,
            mark,
            listened: self.origins.listened,
            reported: self.origins.reported,
            members,
        }
    }

    /// The partitions' time, but before the results that members still owe.
    fn held_back(&mut self, time: Time) -> Time {
        if self.waiting.arrivals - self.patience.2 >= PATIENCE {
            self.patience = (self.patience.1, time, self.waiting.arrivals);
        }
        // The search reads every lane, so it waits until enough has happened to pay for it.
        let paid = (self.waiting.arrivals - self.searched.0) * 8 >= self.lanes.len() as u64;
        if paid || self.searched.1 != self.origins.listened {
            self.searched = (self.waiting.arrivals, self.origins.listened);
            let owed = self.lanes.iter().filter_map(|(_, lane)| self.owed(lane)).min();
            let held = owed.map_or(time, |owed| owed.saturating_sub(1).max(self.patience.0).min(time));
            if held > self.announced {
                self.announced = held;
                let id = self.stored.find_or_insert(&(), || Announced(held));
                if let Some((_, stored)) = self.stored.change(id) {
                    stored.0 = held;
                }
            }
        }
        self.announced
    }

    fn owed(&self, lane: &Lane) -> Option<Time> {
        let earliest = lane.owed(&self.waiting).filter(|earliest| *earliest >= self.announced)?;
        let silent = lane.marks.iter().all(|(_, mark)| matches!(mark, Mark::Silent { .. }));
        (!silent || earliest.saturating_sub(self.origins.reach_of(&lane.marks, lane.lag).limit.0) <= IMMINENT)
            .then_some(earliest)
    }
}
