//! Days of the calendar, as a parameter of the type `dates` has them.

use std::{ops::RangeInclusive, str::FromStr};

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, de::Error};

/// One day or a stretch of days: `2026-12-24`, `2026-08-01 to 2026-08-14`, or without the year for every year.
#[derive(Clone, Debug, PartialEq)]
pub enum Dates {
    Once(RangeInclusive<Date>),
    /// The first and the last month and day. It may reach into the next year.
    Yearly((i8, i8), (i8, i8)),
}

#[derive(Debug, thiserror::Error)]
#[error("expected a date, or two in order with `to` between them")]
pub struct NoDates;

impl Dates {
    pub fn contains(&self, date: Date) -> bool {
        let day = (date.month(), date.day());
        match self {
            Self::Once(dates) => dates.contains(&date),
            Self::Yearly(first, last) if first <= last => (*first..=*last).contains(&day),
            Self::Yearly(first, last) => day >= *first || day <= *last,
        }
    }
}

impl FromStr for Dates {
    type Err = NoDates;

    fn from_str(text: &str) -> Result<Self, NoDates> {
        let (first, last) = text.split_once(" to ").unwrap_or((text, text));
        let in_full = |text: &str| text.parse::<Date>().ok().filter(|date| date.to_string() == text);
        let once = |text: &str| in_full(text.trim());
        // A leap year has every day.
        let yearly = |text: &str| in_full(&format!("2000-{}", text.trim())).map(|date| (date.month(), date.day()));
        match once(first).zip(once(last)) {
            Some((first, last)) if first <= last => Ok(Self::Once(first..=last)),
            _ => yearly(first).zip(yearly(last)).map(|(first, last)| Self::Yearly(first, last)).ok_or(NoDates),
        }
    }
}

impl<'de> Deserialize<'de> for Dates {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_count_and_a_yearly_stretch_may_cross_the_new_year() {
        let has = |dates: &str, date: &str| dates.parse::<Dates>().unwrap().contains(date.parse().unwrap());
        let days = ["2025-12-23", "2025-12-24", "2026-01-02", "2026-01-03", "2027-01-01"];
        assert_eq!(days.map(|day| has("12-24 to 01-02", day)), [false, true, true, false, true]);
        assert_eq!(days.map(|day| has("2025-12-24 to 2026-01-02", day)), [false, true, true, false, false]);
        assert!(has("02-29", "2024-02-29") && !has("02-29", "2025-03-01"));
        for text in ["2025-02-29", "13-01", "2026-02-01 to 2026-01-01", "2026-01-01 to 02-01", "2026-01-01T06:00", ""] {
            assert!(text.parse::<Dates>().is_err(), "{text}");
        }
    }
}
