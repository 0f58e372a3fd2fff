//! Lets go of the events that no match can need any more.

use penstock_sdk::{Event, Time, Value};

use super::{
    conditions::all_hold,
    parts::{Parts, each, has, only, set_of},
    store::{Held, Place, Store},
};

impl Store<'_> {
    /// For how long an event may be wanted. A `not` that looks back needs a second window, for matches that wait.
    pub fn reach(&self, within: Time) -> Time {
        let looks_back = self.layout.opening & !self.layout.matched != 0;
        if looks_back && self.layout.waiting != 0 { within.saturating_mul(2) } else { within }
    }

    /// Releases what is too old at `now`.
    pub fn expire(&mut self, now: Time, within: Time) {
        let layout = self.layout;
        let oldest = |store: &Self, part| Some(store.get(store.first(part)?)?.0).map(|it| (it.place, it.time));
        for part in 0..layout.parts.len() {
            let since = now.saturating_sub(if has(layout.matched, part) { within } else { self.reach(within) });
            while let Some((place, _)) = oldest(self, part).filter(|(_, time)| *time < since) {
                self.release(place, only(part));
            }
        }
        self.release_orphans();
    }

    /// Releases the events that have nothing left to follow.
    pub fn release_orphans(&mut self) {
        for part in each(self.layout.those(|part| self.count(part) > 0) & !self.layout.opening) {
            let floor = self.floor(part);
            while let Some(place) = self.first(part).filter(|place| floor.is_none_or(|floor| *place <= floor)) {
                self.release(place, only(part));
            }
        }
    }

    /// An event that does not fit a `consecutive` part, or its trend, ends a streak, which is of no use if too short.
    pub fn release_short_streaks(&mut self, event: Event<'_>, serial: u64, fitting: Parts) {
        for (part, it) in self.layout.parts.iter().enumerate() {
            if it.input != event.input || !it.times.as_ref().is_some_and(|times| times.consecutive) {
                continue;
            }
            let streak = self.ended_streak(part, event, serial, has(fitting, part));
            if streak.len() < it.min() {
                streak.into_iter().for_each(|place| self.release(place, only(part)));
            }
        }
    }

    /// The latest places of the streak that the event ends, up to as many as the part needs.
    fn ended_streak(&self, part: usize, event: Event<'_>, serial: u64, fits: bool) -> Vec<Place> {
        let held = self.places(part, 0..Place::MAX).rev().filter_map(|place| Some(self.get(place)?.0));
        let mut adjacent = held.zip((0..serial).rev()).map_while(|(it, serial)| (it.serial == serial).then_some(it));
        let last = adjacent.next().filter(|last| !fits || self.breaks_trend(part, last, event.values));
        let streak = std::iter::successors(last, |later| {
            adjacent.next().filter(|earlier| !self.breaks_trend(part, earlier, &later.values))
        });
        streak.take(self.layout.parts[part].min()).map(|it| it.place).collect()
    }

    /// Whether it does so in every match.
    fn breaks_trend(&self, part: usize, previous: &Held, values: &[Value]) -> bool {
        self.layout.conditions[part].trend.as_ref().filter(|trend| trend.reads == 0).is_some_and(|trend| {
            let mut row = vec![Value::Null; self.layout.parts.len()];
            row[part] = Value::Object(values.into());
            row.push(Value::Object(previous.values.clone()));
            all_hold([&trend.test], &row, &mut 0) == Ok(false)
        })
    }

    /// Those of a new event's parts for which there are events to follow, or none are needed.
    pub fn reachable(&self, parts: Parts) -> Parts {
        set_of(each(parts).filter(|part| has(self.layout.opening, *part) || self.floor(*part).is_some()))
    }

    /// Acts on a new event that can be these `not`s, once it is held.
    pub fn block(&mut self, place: Place, parts: Parts) {
        let layout = self.layout;
        for guard in layout.guards.iter().filter(|it| has(parts, it.not) && layout.parts[it.of].max() == 1) {
            let answered = guard.next.and_then(|next| self.places(next, 0..Place::MAX).next_back());
            let cut_off: Vec<_> = self.places(guard.of, answered.unwrap_or_default()..place).collect();
            cut_off.into_iter().for_each(|place| self.release(place, only(guard.of)));
        }
        // Of three alike in a row, the middle one blocks nothing that the others don't.
        let mut latest = self.all().rev();
        let three = [latest.next(), latest.next(), latest.next()];
        drop(latest);
        if let [Some((_, new)), Some((middle, parts)), Some((_, old))] = three
            && parts & !layout.plain_nots == 0
            && [new, old] == [parts; 2]
        {
            self.release(middle, parts);
        }
    }

    fn first(&self, part: usize) -> Option<Place> {
        self.places(part, 0..Place::MAX).next()
    }

    /// The place that the part's events must be behind; `None` if there is nothing that they could follow.
    fn floor(&self, part: usize) -> Option<Place> {
        let any = each(self.layout.before[part]).filter_map(|earlier| self.first(earlier)).min()?;
        each(self.layout.follows[part]).try_fold(any, |floor, earlier| Some(floor.max(self.first(earlier)?)))
    }
}
