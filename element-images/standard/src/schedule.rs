//! Days, hours and dates, by a local clock.

use jiff::{civil, tz::TimeZone};
use penstock_sdk::{Setup, SetupError, Time, model::dates::Dates, time_of, timestamp_of};
use serde::Deserialize;

/// How far ahead a change is looked for.
const DAYS_AHEAD: usize = 400;
pub const DAY: Time = 86_400_000_000_000;

pub struct Schedule {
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

impl Schedule {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let with: Parameters = setup.parameters()?;
        let zone = TimeZone::get(&with.timezone).map_err(|error| SetupError::Invalid(error.to_string()))?;
        Ok(Self { zone, with })
    }

    pub fn holds(&self, time: Time) -> bool {
        self.begun_on(time).is_some_and(|date| self.has(date))
    }

    /// When it next begins or ends. That is at `from` or `to`, or when the clocks jump over one of them.
    pub fn next_change(&self, time: Time) -> Option<Time> {
        let (now, held) = (timestamp_of(time), self.holds(time));
        let differs = |then: &Time| *then > time && self.holds(*then) != held;
        let on = |date: civil::Date| {
            let hours = [self.with.from, self.with.to].map(|it| self.zone.to_ambiguous_timestamp(date.to_datetime(it)));
            hours.into_iter().flat_map(|it| [it.earlier(), it.later()]).flatten().map(time_of).filter(differs).min()
        };
        let first = TimeZone::UTC.to_datetime(now).date().yesterday().ok();
        let change = std::iter::successors(first, |date| date.tomorrow().ok()).take(DAYS_AHEAD).find_map(on)?;
        let jumps = self.zone.following(now).map(|jump| time_of(jump.timestamp()));
        Some(jumps.take_while(|jump| *jump < change).find(differs).unwrap_or(change))
    }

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
