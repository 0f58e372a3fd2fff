//! Hands the records of one partition to an input.

use penstock_sdk::Time;

use super::bulk::Record;
use crate::{
    Error,
    connect::{Message, Unavailable},
    engine::{Engine, Place},
    formats::message::Opener,
    gateway::is_for_another,
};

/// As a rule, an event in Penstock's own format takes no less.
const NATIVE_EVENT_BYTES: usize = 32;

/// Returns about how many events they held. An input in Penstock's own format has no `opener`.
pub fn take(
    records: &[Record],
    engine: &mut Engine,
    index: usize,
    opener: Option<&mut Opener>,
    now: Time,
) -> Result<usize, Error> {
    let Some(((input, outlet, dead_letters), last)) = engine.entry(index).zip(records.last()) else { return Ok(0) };
    let Some(opener) = opener else {
        records.iter().for_each(|record| input.take_native(record.payload(), place(record, now), outlet, dead_letters));
        return Ok(records.iter().map(|record| 1 + record.payload().len() / NATIVE_EVENT_BYTES).sum());
    };
    let new = input.position_mut(last.partition()).map_or(0..0, |position| position.admit_until(last.offset()));
    if last.key().is_empty() {
        input.watch.roster.note_keyless();
    }
    let mut taken = 0;
    for record in records {
        if !new.contains(&record.offset()) {
            taken += 1;
            continue;
        }
        taken += match open(record, engine, index, opener, now) {
            Ok(events) => events,
            Err(outage) => wait_out(outage, engine, index, |engine| open(record, engine, index, opener, now))?,
        };
    }
    Ok(taken)
}

fn place(record: &Record, now: Time) -> Place {
    let arrival = record.timestamp().map_or(now, |millis| millis.saturating_mul(1_000_000));
    Place { partition: record.partition(), offset: record.offset(), arrival }
}

#[inline(always)]
fn open(
    record: &Record,
    engine: &mut Engine,
    index: usize,
    opener: &mut Opener,
    now: Time,
) -> Result<usize, Unavailable> {
    let entry = engine.entry(index).filter(|(input, ..)| !is_for_another(record.key(), &input.addressee));
    let Some((input, outlet, dead_letters)) = entry else { return Ok(1) };
    let headers = if opener.needs_headers() { record.headers() } else { Vec::new() };
    let message = Message { key: Some(record.key()), headers: &headers, payload: record.payload() };
    input.take_message(opener, message, place(record, now), now, outlet, dead_letters)
}

/// The record cannot be read without a server, such as a schema registry, and is not to blame for that.
#[cold]
fn wait_out(
    mut outage: Unavailable,
    engine: &mut Engine,
    index: usize,
    mut attempt: impl FnMut(&mut Engine) -> Result<usize, Unavailable>,
) -> Result<usize, Error> {
    let step = engine.inputs[index].stream.step.clone();
    while engine.waiter.wait(&step, &outage).is_ok() {
        match attempt(engine) {
            Ok(events) => {
                engine.waiter.succeeded(&step);
                return Ok(events);
            }
            Err(next) => outage = next,
        }
    }
    engine.waiter.check().and(Err(Error::Stopped))
}
