//! Finds patterns among events. `docs/patterns.md` states what counts as a match, and which are reported.
//!
//! An event is held for as long as it can be a part of a match. Matches are searched for only at the moments at which
//! one can be complete: when an event comes that can be its last, or when the window of its first one ends.

mod clock;
mod conditions;
mod derived;
mod found;
mod layout;
mod parts;
mod pruning;
mod runs;
mod search;
mod store;

use penstock_sdk::{
    Evaluator, Event, Failure, Group, Output, Queue, Setup, SetupError, Stateful, Time,
    model::{
        duration::Duration,
        expression::Expression,
        pattern,
        schema::{Field, FieldType},
    },
};
use serde::{Deserialize, Serialize};

use self::{
    clock::Clock,
    conditions::all_hold,
    derived::Deriver,
    found::Select,
    layout::Layout,
    parts::{Parts, each, only},
    search::{MAX_STEPS, Moment, Search},
    store::{Entry, Held, Index, Place, Store},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    r#match: pattern::Pattern,
    within: Duration,
    select: Select,
    consume: Consume,
    having: Option<Expression>,
    max_held: usize,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Consume {
    Once,
    Again,
}

pub struct Pattern {
    layout: Layout,
    within: Time,
    select: Select,
    consume: Consume,
    having: Option<Evaluator>,
    max_held: usize,
    deriver: Deriver,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    clock: Clock,
    #[serde(skip)]
    index: Index,
}

impl Stateful for Pattern {
    type State = Memory;
    type Item = Entry;

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { r#match: pattern, within, select, consume, having, max_held } = setup.parameters()?;
        let inputs: Vec<_> = setup.step.inputs.iter().map(|input| input.fields.as_slice()).collect();
        let mut fields = pattern.fields(&inputs).into_iter();
        let field = |part: &pattern::Part| if part.negated { None } else { fields.next() };
        let row = pattern.parts.iter().map(field).map(|it| it.unwrap_or_else(|| Field::new("", FieldType::Boolean)));
        let row: Vec<_> = row.collect();
        Ok(Self {
            layout: Layout::new(&pattern, setup)?,
            having: having.map(|having| Evaluator::new(&having, &row)).transpose()?,
            deriver: Deriver::new(setup, &row)?,
            within: within.nanos(),
            select,
            consume,
            max_held,
        })
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let (fitting, unfit) = self.parts_for(event);
        let (clock, mut store) = self.open(group.state, group.queue);
        let late = clock.lateness(&self.layout, event.time, fitting);
        let (place, serial, time) = clock.count(event);
        store.expire(time, self.within);
        store.release_short_streaks(event, serial, fitting);
        let (held_before, parts) = (store.len(), store.reachable(fitting));
        let mut failure = None;
        if parts != 0 {
            let event = Held { place, time, input: event.input, serial, values: event.values.into() };
            let moment = Moment { event: &event, parts, is_deadline: false };
            let is_matched;
            (is_matched, failure) = self.decide(clock, &mut store, moment, out);
            let is_spent = is_matched && self.consume == Consume::Once;
            let parts = parts & self.layout.held & if is_spent { !self.layout.matched } else { Parts::MAX };
            if parts != 0 {
                store.hold(event, parts);
            }
            store.block(place, parts);
            store.release_orphans();
        }
        self.bound(group, held_before);
        self.settle(group);
        unfit.or(failure).or(late).map_or(Ok(()), Err)
    }

    fn on_alarm(&self, now: Time, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let (clock, mut store) = self.open(group.state, group.queue);
        let mut failure = None;
        while let Some((event, parts)) = self.next_waiting(clock, &store).filter(|(it, _)| self.deadline(it) <= now) {
            let event = event.clone();
            let moment = Moment { event: &event, parts, is_deadline: true };
            let (is_matched, failed) = self.decide(clock, &mut store, moment, out);
            (clock.undecided, clock.closed) = (event.place + 1, Some(now));
            clock.reported = if is_matched { Some(now) } else { clock.reported };
            failure = failure.or(failed);
        }
        self.settle(group);
        failure.map_or(Ok(()), Err)
    }

    fn on_restore(&self, memory: &mut Memory, log: &Queue<Entry>) {
        memory.index = Index::restored(&self.layout, log);
    }
}

impl Pattern {
    fn open<'a>(&'a self, memory: &'a mut Memory, log: &'a mut Queue<Entry>) -> (&'a mut Clock, Store<'a>) {
        (&mut memory.clock, Store { layout: &self.layout, index: &mut memory.index, log })
    }

    /// The parts that an event can be, going by itself alone.
    fn parts_for(&self, event: Event<'_>) -> (Parts, Option<Failure>) {
        let (mut parts, mut failure, mut steps) = (0, None, 0);
        for part in each(self.layout.those(|part| self.layout.parts[part].input == event.input)) {
            match all_hold(&self.layout.conditions[part].own, event.values, &mut steps) {
                Ok(true) => parts |= only(part),
                Ok(false) => {}
                Err(why) => failure = failure.or(Some(why)),
            }
        }
        (parts, failure)
    }

    /// Reports a moment's matches and consumes their events. Returns whether there were any.
    fn decide(
        &self,
        clock: &mut Clock,
        store: &mut Store<'_>,
        moment: Moment<'_>,
        out: &mut Output<'_>,
    ) -> (bool, Option<Failure>) {
        let (matches, mut failure) = Search::run(self, clock, store, moment);
        let end = if moment.is_deadline { self.deadline(moment.event) } else { moment.event.time };
        let mut steps = 0;
        for (count, found) in matches.iter().enumerate() {
            if steps > MAX_STEPS {
                let all = matches.len();
                let why =
                    format!("its `fields` take more than {MAX_STEPS} steps; {count} of {all} matches are reported");
                failure = Some(Failure::Refused(why));
                break;
            }
            failure = failure.or(self.deriver.emit(&self.layout.parts, found, end, out, &mut steps).err());
            if self.consume == Consume::Once {
                found.events().for_each(|(_, event)| store.release(event.place, self.layout.matched));
            }
        }
        (!matches.is_empty(), failure)
    }

    /// Drops the oldest events past the limit. When memory is short, a key may hold no more than it did.
    fn bound(&self, group: &mut Group<'_, Self>, held_before: usize) {
        let limit = if group.is_crowded { held_before.min(self.max_held) } else { self.max_held };
        loop {
            let (clock, mut store) = self.open(group.state, group.queue);
            let oldest = store.all().next().filter(|_| store.len() > limit);
            let Some((event, parts)) = oldest.and_then(|(place, _)| store.get(place)) else { return };
            let event = event.clone();
            store.release(event.place, parts);
            store.release_orphans();
            if parts & self.layout.opening & !self.layout.matched != 0 {
                clock.lost = Some(event.time);
            }
            if parts & self.layout.matched != 0 {
                let why = match limit < self.max_held {
                    true => "the step's memory is nearly full; raise its `stateLimit`".to_owned(),
                    false => format!("more than {limit} events wait under its key; raise `maxHeld`"),
                };
                let why =
                    format!("the partial matches that wait with it are dropped, because {why} or shorten `within`");
                group.give_up(
                    Event { input: event.input, time: event.time, values: &event.values },
                    Failure::Refused(why),
                );
            }
        }
    }

    /// Brings the log and the timers up to date.
    fn settle(&self, group: &mut Group<'_, Self>) {
        let (clock, mut store) = self.open(group.state, group.queue);
        store.tidy();
        let alarm = self.next_waiting(clock, &store).map(|(event, _)| self.deadline(event));
        let wanted_until = store.newest().max(clock.lost).map(|time| time.saturating_add(store.reach(self.within)));
        match wanted_until.max(clock.closed) {
            Some(time) => {
                group.wake_at(alarm);
                group.forget_after(time);
            }
            None => group.forget(),
        }
    }

    /// The event whose window ends next.
    fn next_waiting<'s>(&self, clock: &Clock, store: &'s Store<'_>) -> Option<(&'s Held, Parts)> {
        let firsts =
            each(self.layout.waiting).filter_map(|part| store.places(part, clock.undecided..Place::MAX).next());
        store.get(firsts.min()?)
    }

    fn deadline(&self, first: &Held) -> Time {
        first.time.saturating_add(self.within)
    }
}
