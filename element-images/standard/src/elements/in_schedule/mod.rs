//! Tells whether an event's local time is in a schedule.

use jiff::{civil, tz::TimeZone};
use penstock_sdk::{Element, Event, Failure, Output, Setup, SetupError, Time, model::dates::Dates, timestamp_of};
use serde::Deserialize;

use crate::membership;

pub struct InSchedule {
    zone: TimeZone,
    with: Parameters,
}

#[derive(Deserialize)]
struct Parameters {
    timezone: String,
    from: civil::Time,
    to: civil::Time,
    days: Option<Vec<Day>>,
    dates: Option<Vec<Dates>>,
    #[serde(default)]
    except: Vec<Dates>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Day {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

impl Element for InSchedule {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let with: Parameters = setup.parameters()?;
        let zone = TimeZone::get(&with.timezone).map_err(|error| SetupError::Invalid(error.to_string()))?;
        Ok(Self { zone, with })
    }

    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
        membership::emit(self.begun_on(event.time).is_some_and(|date| self.has(date)), event, out)
    }
}

impl InSchedule {
    /// The day on which the hours around a time began, if it is in the hours.
    fn begun_on(&self, time: Time) -> Option<civil::Date> {
        let (local, Parameters { from, to, .. }) = (self.zone.to_datetime(timestamp_of(time)), &self.with);
        match (local.time() >= *from, local.time() < *to, to <= from) {
            (true, true, _) | (true, _, true) => Some(local.date()),
            (false, true, true) => local.date().yesterday().ok(),
            _ => None,
        }
    }

    fn has(&self, date: civil::Date) -> bool {
        let Parameters { days, dates, except, .. } = &self.with;
        let is_among = |all: &Vec<Dates>| all.iter().any(|dates| dates.contains(date));
        days.as_ref().is_none_or(|days| days.iter().any(|day| *day as i8 == date.weekday().to_monday_zero_offset()))
            && dates.as_ref().is_none_or(is_among)
            && !is_among(except)
    }
}
