//! The steps of a search that look at held events: the runs that a part can take, and whether a `not` is met.

use std::{collections::VecDeque, ops::Range};

use penstock_sdk::{Failure, Value};

use super::{
    found::Found,
    layout::{Guard, Way},
    parts::{Parts, each, has, only},
    search::{Search, Stop},
    store::{Among, Held, Place},
};

impl<'a> Search<'a> {
    /// Tries the runs that start at `seed`, or else end there, the longest first. A single event is a run of one.
    pub(super) fn try_runs(
        &mut self,
        way: &Way,
        open: Parts,
        part: usize,
        (seed, forward): (&'a Held, bool),
        among: &Among,
        range: Range<Place>,
    ) -> Result<(), Stop> {
        let it = &self.layout.parts[part];
        if forward && it.times.is_some() {
            self.row[part] = Found::value(it, [seed]);
            if !self.suits_pinned(part, false) {
                return Ok(());
            }
        }
        let mut rest = if forward { seed.place + 1..range.end } else { range.start..seed.place };
        let mut outermost = seed;
        self.runs[part].push_back(seed);
        while self.runs[part].len() < it.max()
            && let Some(next) = self.next(part, among, &mut rest, forward)?
            && !self.is_taken(next, part)
            && if forward { self.continues(part, outermost, next) } else { self.continues(part, next, outermost) }
        {
            outermost = next;
            if forward { self.runs[part].push_back(next) } else { self.runs[part].push_front(next) }
        }
        let (start, end) = (self.latest_start(part), self.earliest_end(way, part));
        let is_wide = |run: &VecDeque<&Held>| {
            run.front().is_some_and(|first| first.place <= start) && run.back().is_some_and(|last| last.place >= end)
        };
        while self.runs[part].len() >= it.min() && is_wide(&self.runs[part]) {
            self.go_on(way, open, part)?;
            let _ = if forward { self.runs[part].pop_back() } else { self.runs[part].pop_front() };
        }
        self.runs[part].clear();
        Ok(())
    }

    /// Takes the next event that fits the part from one end of `range`.
    pub(super) fn next(
        &mut self,
        part: usize,
        among: &Among,
        range: &mut Range<Place>,
        forward: bool,
    ) -> Result<Option<&'a Held>, Stop> {
        while let Some(event) = self.store.find(part, among, range.clone(), forward) {
            *range = if forward { event.place + 1..range.end } else { range.start..event.place };
            self.spend(1)?;
            if self.fits(part, event) {
                return Ok(Some(event));
            }
        }
        Ok(None)
    }

    pub(super) fn fits(&mut self, part: usize, event: &Held) -> bool {
        self.row[part] = Value::Object(event.values.clone());
        self.holds(self.layout.conditions[part].across.iter().map(|it| &it.test))
    }

    /// Whether another part has it.
    pub(super) fn is_taken(&self, event: &Held, part: usize) -> bool {
        let layout = self.layout;
        let mut beside = each(layout.matched & !(layout.before[part] | layout.after[part] | only(part)));
        beside.any(|other| self.runs[other].binary_search_by_key(&event.place, |it| it.place).is_ok())
    }

    fn continues(&mut self, part: usize, previous: &Held, event: &Held) -> bool {
        let layout = self.layout;
        if layout.parts[part].times.as_ref().is_some_and(|it| it.consecutive) && previous.serial + 1 != event.serial {
            return false;
        }
        self.row[part] = Value::Object(event.values.clone());
        self.row[layout.parts.len()] = Value::Object(previous.values.clone());
        self.holds(layout.conditions[part].trend.iter().map(|it| &it.test))
    }

    /// A run that starts behind this place has an event of a guard between it and the part before.
    pub(super) fn latest_start(&self, part: usize) -> Place {
        let guards = self.layout.guards.iter().filter(|it| it.next == Some(part));
        let first = |it: &Guard| self.store.places(it.not, self.runs[it.of].back()?.place + 1..Place::MAX).next();
        guards.filter_map(first).min().unwrap_or(Place::MAX)
    }

    /// A run that ends before this place has an event of a guard between it and the moment.
    pub(super) fn earliest_end(&self, way: &Way, part: usize) -> Place {
        let reaches_moment = |next: Option<usize>| match next {
            None => self.moment.is_deadline,
            Some(next) => !self.moment.is_deadline && next == self.pinned && self.layout.parts[next].max() == 1,
        };
        let guards = self.layout.guards.iter().filter(|it| it.of == part && has(way.matched, part));
        let latest = |not| self.store.places(not, 0..Place::MAX).next_back();
        guards.filter(|it| reaches_moment(it.next)).filter_map(|it| latest(it.not)).max().unwrap_or_default()
    }

    /// Whether one event meets this `not` whatever the match: it is behind all that could come before the `not`, and
    /// ahead of all that could come after.
    pub(super) fn is_always_blocked(&self, way: &Way, not: usize) -> bool {
        let (layout, store, own) = (self.layout, self.store, self.moment.event);
        let (before, after) = (layout.before[not] & way.matched, layout.after[not] & way.matched);
        let places = |part: usize| store.places(part, self.room[part].clone());
        let pinned = |parts| has(parts, self.pinned).then_some(own.place);
        let start = each(before).filter_map(|part| places(part).next_back()).chain(pinned(before)).max();
        let end = each(after).filter_map(|part| places(part).next()).chain(pinned(after)).min();
        let between = start.map_or(0, |place| place + 1)..end.unwrap_or(Place::MAX);
        let blocker = store.places(not, between).next_back().and_then(|place| store.get(place));
        let since = store.newest().unwrap_or(own.time).max(own.time).saturating_sub(self.pattern.within);
        has(layout.plain_nots, not)
            && blocker.is_some_and(|(it, parts)| it.time >= since && parts & way.matched & !(before | after) == 0)
    }

    /// Whether an event that is not in the match could stand in the place of this `not`.
    pub(super) fn is_blocked(&mut self, not: usize) -> Result<bool, Stop> {
        let layout = self.layout;
        let start = self.span(layout.before[not]).map(|(_, last)| last.place + 1);
        let end = self.span(layout.after[not]).map_or(Place::MAX, |(first, _)| first.place);
        // With no event before it, it looks back for as long as the match could have begun.
        let latest = self.span(layout.matched).filter(|_| start.is_none());
        let since = latest.map(|(_, last)| last.time.saturating_sub(self.pattern.within));
        let (among, mut range) = (self.among(not, true), start.unwrap_or_default()..end);
        while let Some(event) = self.next(not, &among, &mut range, false)?
            && since.is_none_or(|since| event.time >= since)
        {
            if !self.is_taken(event, not) {
                return Ok(true);
            }
        }
        let is_unknown = since.zip(self.lost).is_some_and(|(since, lost)| lost >= since);
        if is_unknown {
            let why = "a match is not reported, because events that its `not` would have to look at were dropped; \
                raise `maxHeld`, or shorten `within`";
            self.failure.get_or_insert(Failure::Refused(why.to_owned()));
        }
        Ok(is_unknown)
    }
}
