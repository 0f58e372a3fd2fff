//! Finds the matches of one moment among the held events.
//!
//! It gives the parts their events in the order in which they are written, and tries the preferred ones first. So
//! unless all matches are wanted, the first that it finds along a way is that way's best.

use std::{collections::VecDeque, ops::Range};

use penstock_sdk::{Evaluator, Failure, Time, Value};

use super::{
    Pattern,
    clock::Clock,
    conditions::{Across, Link, all_hold},
    found::{Found, Select},
    layout::{Layout, Way},
    parts::{Parts, each, has, only},
    store::{Among, Held, Place, Store},
};

/// The work of one moment. A look at an event, and each node of a condition, is a step.
pub const MAX_STEPS: usize = 1_000_000;
/// What a match costs besides its events.
const STEPS_PER_MATCH: usize = 4;

/// An event comes, or the window that began with it ends.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub event: &'a Held,
    /// What it can be.
    pub parts: Parts,
    pub is_deadline: bool,
}

pub struct Search<'a> {
    pub(super) pattern: &'a Pattern,
    pub(super) layout: &'a Layout,
    pub(super) store: &'a Store<'a>,
    pub(super) moment: Moment<'a>,
    /// The part that has the moment's event.
    pub(super) pinned: usize,
    /// Each part's events so far, and the same as conditions see them.
    pub(super) runs: Vec<VecDeque<&'a Held>>,
    pub(super) row: Vec<Value>,
    /// For each part, the places that leave room for the parts after it.
    pub(super) room: Vec<Range<Place>>,
    /// See [`Clock::lost`].
    pub(super) lost: Option<Time>,
    steps: usize,
    allowance: usize,
    pub(super) failure: Option<Failure>,
    found: Vec<Found>,
}

/// The best match along this way is found, or the steps are used up.
pub(super) struct Stop;

impl<'a> Search<'a> {
    /// The matches to report, and why there may have been more.
    pub fn run(
        pattern: &'a Pattern,
        clock: &mut Clock,
        store: &'a Store<'a>,
        moment: Moment<'a>,
    ) -> (Vec<Found>, Option<Failure>) {
        let (layout, is_deadline) = (&pattern.layout, moment.is_deadline);
        let (lost, allowance) = (clock.lost, clock.allowance());
        let (pinned, runs, row, room, steps, failure, found) = Default::default();
        let mut search =
            Self { pattern, layout, store, moment, pinned, runs, row, room, lost, steps, allowance, failure, found };
        let beyond = if is_deadline { &layout.before } else { &layout.after };
        for way in layout.ways.iter().filter(|way| if is_deadline { way.may_wait } else { !way.must_wait }) {
            let can_be = |part: &usize| beyond[*part] & way.matched & layout.required == 0;
            for pinned in each(moment.parts & way.matched).filter(can_be) {
                let _ = search.along(way, pinned);
                if search.steps > allowance {
                    clock.searched(true);
                    let why = format!(
                        "the search for its matches takes more than {allowance} steps, so none of them is reported; \
                         a `key`, a shorter `within` or a `max` in `times` leaves less to search"
                    );
                    return (Vec::new(), Some(Failure::Refused(why)));
                }
            }
        }
        clock.searched(false);
        (pattern.select.among(search.found, layout), search.failure)
    }

    fn along(&mut self, way: &Way, pinned: usize) -> Result<(), Stop> {
        self.pinned = pinned;
        if !self.make_room(way)? || way.nots.iter().any(|(not, _)| self.is_always_blocked(way, *not)) {
            return Ok(());
        }
        self.runs = vec![VecDeque::new(); self.layout.parts.len()];
        self.row = self.layout.parts.iter().map(|part| Found::value(part, [])).chain([Value::Null]).collect();
        self.row[pinned] = Value::Object(self.moment.event.values.clone());
        for part in each(way.matched & self.layout.required & !only(pinned)) {
            let among = self.among(part, false);
            if self.store.find(part, &among, self.room[part].clone(), true).is_none() {
                return Ok(());
            }
        }
        self.fill(way, way.matched)
    }

    /// Works back from the last part, so that no early part tries an event that the later ones cannot follow.
    fn make_room(&mut self, way: &Way) -> Result<bool, Stop> {
        let Moment { event, is_deadline, .. } = self.moment;
        let (layout, store) = (self.layout, self.store);
        let floor = if is_deadline { event.place + 1 } else { 0 };
        self.room.clear();
        self.room.resize(layout.parts.len(), floor..Place::MAX);
        for part in (0..layout.parts.len()).rev().filter(|part| has(way.matched, *part)) {
            let is_pinned = part == self.pinned;
            let wanted = layout.parts[part].min().saturating_sub(is_pinned.into());
            self.spend(1)?;
            if store.count(part) < wanted || is_pinned && event.place >= self.room[part].end {
                return Ok(false);
            }
            self.spend(wanted)?;
            let mut latest_start = if is_pinned { event.place } else { Place::MAX };
            if wanted > 0 {
                let Some(place) = store.places(part, self.room[part].clone()).nth_back(wanted - 1) else {
                    return Ok(false);
                };
                latest_start = latest_start.min(place);
            }
            for earlier in each(layout.before[part] & way.matched) {
                self.room[earlier].end = self.room[earlier].end.min(latest_start);
            }
        }
        Ok(true)
    }

    /// Tries all runs for the first of the `open` parts. It recurses once for each part.
    pub(super) fn fill(&mut self, way: &Way, open: Parts) -> Result<(), Stop> {
        let Some(part) = each(open).next() else { return self.complete(way) };
        let open = open & (open - 1);
        let latest = self.span(self.layout.before[part]).map_or(0, |(_, last)| last.place + 1);
        let range = self.room[part].start.max(latest)..self.room[part].end;
        let among = self.among(part, true);
        if part == self.pinned {
            let Moment { event, is_deadline, .. } = self.moment;
            if self.fits(part, event) {
                self.try_runs(way, open, part, (event, is_deadline), &among, range)?;
            }
            return Ok(());
        }
        let forward = self.pattern.select != Select::Last;
        let end = self.earliest_end(way, part);
        let mut seeds = range.clone();
        if !forward || self.layout.parts[part].max() == 1 {
            seeds.start = seeds.start.max(end);
        }
        if forward || self.layout.parts[part].max() == 1 {
            seeds.end = seeds.end.min(self.latest_start(part).saturating_add(1));
        }
        if self.store.find(part, &among, range.start.max(end)..range.end, true).is_some() {
            while let Some(seed) = self.next(part, &among, &mut seeds, forward)? {
                if !self.is_taken(seed, part) {
                    self.try_runs(way, open, part, (seed, forward), &among, range.clone())?;
                }
            }
        }
        if self.layout.parts[part].min() == 0 { self.go_on(way, open, part) } else { Ok(()) }
    }

    /// The part's run is settled for now.
    pub(super) fn go_on(&mut self, way: &Way, open: Parts, part: usize) -> Result<(), Stop> {
        let (it, run) = (&self.layout.parts[part], &self.runs[part]);
        let is_read = it.times.is_none() || has(self.layout.read, part) || self.pattern.having.is_some();
        if is_read {
            self.row[part] = Found::value(it, run.iter().copied());
        }
        self.spend(if is_read { self.runs[part].len().max(1) } else { 1 })?;
        if !self.suits_pinned(part, true) {
            return Ok(());
        }
        for (not, _) in way.nots.iter().filter(|(_, ready)| *ready == part) {
            if self.is_blocked(*not)? {
                return Ok(());
            }
        }
        self.fill(way, open)
    }

    fn complete(&mut self, way: &Way) -> Result<(), Stop> {
        let waits = way.nots.iter().any(|(not, _)| self.span(self.layout.after[*not]).is_none());
        if waits != self.moment.is_deadline || !self.holds(&self.pattern.having) {
            return Ok(());
        }
        self.spend(STEPS_PER_MATCH + self.runs.iter().map(VecDeque::len).sum::<usize>())?;
        let runs = each(way.matched).map(|part| (part, self.runs[part].iter().copied().cloned().collect()));
        self.found.push(Found { runs: runs.collect() });
        if self.pattern.select == Select::Each { Ok(()) } else { Err(Stop) }
    }

    /// The first and the last event that these parts have so far.
    pub(super) fn span(&self, parts: Parts) -> Option<(&'a Held, &'a Held)> {
        let runs = || each(parts).map(|part| &self.runs[part]);
        let first = runs().filter_map(VecDeque::front).min_by_key(|event| event.place)?;
        Some((first, runs().filter_map(VecDeque::back).max_by_key(|event| event.place)?))
    }

    /// What the indexes say of the part's events, given the moment's event and perhaps the parts before it.
    pub(super) fn among(&mut self, part: usize, is_next: bool) -> Among {
        let mut among = Among::All;
        for (number, link) in self.layout.conditions[part].links.iter().enumerate() {
            if link.from.map_or(is_next, |from| from == self.pinned) {
                match self.narrow(part, number, link) {
                    Among::Nothing => return Among::Nothing,
                    narrowed if matches!(among, Among::All) => among = narrowed,
                    _ => {}
                }
            }
        }
        among
    }

    fn narrow(&mut self, part: usize, number: usize, link: &Link) -> Among {
        let store = self.store;
        let Some(mut extremes) = store.extremes(part, number) else { return Among::All };
        if link.is_equality {
            let value = link.probe.evaluate_counting(&self.row, &mut self.steps);
            return value.map_or(Among::All, |value| Among::equal(number, link, value));
        }
        let own = std::mem::take(&mut self.row[part]);
        let may_hold = extremes.any(|event| {
            self.row[part] = Value::Object(event.values.clone());
            all_hold([&link.probe], &self.row, &mut self.steps) != Ok(false)
        });
        self.row[part] = own;
        if may_hold { Among::All } else { Among::Nothing }
    }

    /// Tests what the moment's event asks of this part now, and not after all the parts between them.
    /// Of a run that is not whole yet, only the first event is known.
    pub(super) fn suits_pinned(&mut self, part: usize, is_whole: bool) -> bool {
        let is_ready = |it: &&Across| it.reads >> part == 1 && (is_whole || !has(it.reads_whole, part));
        let tests = self.layout.conditions[self.pinned].across.iter().filter(is_ready);
        self.layout.parts[self.pinned].times.is_some()
            || all_hold(tests.map(|it| &it.test), &self.row, &mut self.steps) != Ok(false)
    }

    pub(super) fn holds(&mut self, tests: impl IntoIterator<Item = &'a Evaluator>) -> bool {
        all_hold(tests, &self.row, &mut self.steps).unwrap_or_else(|failure| {
            self.failure.get_or_insert(failure);
            false
        })
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps += steps;
        if self.steps > self.allowance { Err(Stop) } else { Ok(()) }
    }
}
