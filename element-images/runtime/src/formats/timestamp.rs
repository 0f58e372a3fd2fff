//! Timestamps, read and written as their field declares.

use std::io::Write;

use jiff::{
    Timestamp,
    civil::{self, DateTime},
    fmt::{
        StdIoWrite, strtime,
        temporal::{DateTimePrinter, Pieces},
    },
    tz::{AmbiguousOffset, Offset, TimeZone},
};
use penstock_model::schema::{Field, TimeEncoding};
use penstock_sdk::{SetupError, timestamp_of};

use super::scalar;

/// Forms that cannot be misread. `03/05/2024` is not among them: it needs a `pattern`.
const DATES: [&str; 9] =
    ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%d %B %Y", "%B %d, %Y"];
const TIMES: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

#[derive(Clone, Debug)]
pub struct Reader {
    encoding: TimeEncoding,
    pattern: Option<String>,
    zone: Option<TimeZone>,
}

/// A time as the text states it.
type Stated = (DateTime, Option<Offset>);

impl Reader {
    pub fn new(field: &Field) -> Result<Self, SetupError> {
        let zone = field.timezone.as_deref().map(TimeZone::get).transpose();
        let zone = zone.map_err(|why| SetupError::Invalid(format!("the zone of `{}`: {why}", field.name)))?;
        Ok(Self { encoding: field.encoding, pattern: field.pattern.clone(), zone })
    }

    /// What [`Self::read`] gives for a whole count, or for `2024-03-05T10:00:00.25Z` and its like in UTC.
    #[inline]
    pub(super) fn read_quickly(&self, text: &str) -> Option<Timestamp> {
        match self.encoding {
            TimeEncoding::Text if self.pattern.is_some() => None,
            TimeEncoding::Text => in_utc(text.strip_suffix('Z').or(self.zone.is_none().then_some(text))?.as_bytes()),
            TimeEncoding::EpochSeconds => Timestamp::from_second(scalar::digits(text)?).ok(),
            TimeEncoding::EpochMillis => Timestamp::from_millisecond(scalar::digits(text)?).ok(),
            TimeEncoding::EpochMicros => Timestamp::from_microsecond(scalar::digits(text)?).ok(),
            TimeEncoding::EpochNanos => text.parse().ok().map(timestamp_of),
        }
    }

    /// A local time that occurs twice is taken as the one nearer to `newest`, or without that as the earlier.
    /// The error completes the sentence "it is ...".
    pub fn read(&self, text: &str, newest: Option<Timestamp>) -> Result<Timestamp, String> {
        if let Some(nanos) = self.encoding.nanos_per_unit() {
            let count = text.parse::<i64>().ok().map(|count| i128::from(count) * i128::from(nanos));
            let count = count.or_else(|| Some(scalar::scaled(text, nanos.ilog10())?.0));
            let count = count.ok_or("not the number that its `encoding` declares")?;
            return Timestamp::from_nanosecond(count).map_err(|_| "past the year 9999; check its `encoding`".into());
        }
        // Penstock writes RFC 3339 whatever the pattern, so that is always read.
        let patterned = self.pattern.as_deref().and_then(|pattern| by_pattern(pattern, text));
        let stated = patterned.or_else(|| iso(text)).or_else(|| self.pattern.is_none().then(|| everyday(text))?);
        let (local, offset) = stated.ok_or_else(|| self.advice(text))?;
        let at = |offset: Offset| offset.to_timestamp(local).map_err(|_| "outside the years that can be held".into());
        let (None, Some(zone)) = (offset, &self.zone) else { return at(offset.unwrap_or(Offset::UTC)) };
        match zone.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } => at(offset),
            AmbiguousOffset::Gap { .. } => Err("a local time that the clocks skipped; check its `timezone`".into()),
            AmbiguousOffset::Fold { before, after } => {
                let (earlier, later) = (at(before)?, at(after)?);
                let distance = |one: Timestamp, other: Timestamp| one.as_nanosecond().abs_diff(other.as_nanosecond());
                let later_is_nearer = newest.is_some_and(|newest| distance(later, newest) < distance(earlier, newest));
                Ok(if later_is_nearer { later } else { earlier })
            }
        }
    }

    fn advice(&self, text: &str) -> String {
        match &self.pattern {
            Some(pattern) => format!("not a time in the pattern `{pattern}`"),
            None if scalar::float(text).is_some_and(|days| (20_000.0..80_000.0).contains(&days)) => {
                "probably a spreadsheet's day number; format the column as a date, and save it again".to_owned()
            }
            None if scalar::float(text).is_some() => {
                "a number; give the field an `encoding`, such as epochSeconds or epochMillis".to_owned()
            }
            None => "not a time like 2024-03-05T10:00:00Z; for another form, give the field a `pattern`".to_owned(),
        }
    }
}

fn in_utc(text: &[u8]) -> Option<Timestamp> {
    let number = |digits: &[u8]| {
        digits.iter().try_fold(0, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + i32::from(digit - b'0')))
    };
    let (whole @ [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', _, _, b':', _, _], rest) =
        text.split_first_chunk()?
    else {
        return None;
    };
    let nanos = match rest {
        [] => 0,
        [b'.', digits @ ..] if (1..=9).contains(&digits.len()) => number(digits)? * 10_i32.pow(9 - digits.len() as u32),
        _ => return None,
    };
    let two = |at: usize| number(&whole[at..at + 2]).map(|number| number as i8);
    let time = DateTime::new(number(&whole[..4])? as i16, two(5)?, two(8)?, two(11)?, two(14)?, two(17)?, nanos);
    Offset::UTC.to_timestamp(time.ok()?).ok()
}

fn iso(text: &str) -> Option<Stated> {
    // Eight digits would pass as a date, but are as likely to be a count.
    let pieces = Pieces::parse(text).ok().filter(|_| text.len() > 8)?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or(civil::Time::midnight()));
    Some((local, pieces.to_numeric_offset()))
}

fn by_pattern(pattern: &str, text: &str) -> Option<Stated> {
    let parts = strtime::parse(pattern, text).ok()?;
    match parts.timestamp() {
        Some(instant) => Some((Offset::UTC.to_datetime(instant), Some(Offset::UTC))),
        None => Some((parts.to_datetime().ok()?, parts.offset())),
    }
}

fn everyday(text: &str) -> Option<Stated> {
    let (date, rest) = DATES.iter().find_map(|pattern| {
        let (parts, length) = strtime::BrokenDownTime::parse_prefix(pattern, text).ok()?;
        // A year of two digits could be any of the three numbers.
        Some((parts.to_date().ok().filter(|date| date.year() >= 1000)?, text.get(length..)?))
    })?;
    let rest = rest.trim_start_matches([' ', 'T', ',']);
    if rest.is_empty() {
        return Some((date.to_datetime(civil::Time::midnight()), None));
    }
    let (time, zone) = TIMES.iter().find_map(|pattern| {
        let (parts, length) = strtime::BrokenDownTime::parse_prefix(pattern, rest).ok()?;
        Some((parts.to_time().ok()?, rest.get(length..)?.trim_start()))
    })?;
    let offset = match zone {
        "" => None,
        "Z" | "UTC" | "GMT" => Some(Offset::UTC),
        _ => Some(["%:z", "%z", "%:::z"].iter().find_map(|pattern| strtime::parse(pattern, zone).ok()?.offset())?),
    };
    Some((date.to_datetime(time), offset))
}

/// Writes it without quotes: RFC 3339 in UTC, or a number with a fraction only where the time has one.
pub fn write(timestamp: Timestamp, encoding: TimeEncoding, out: &mut Vec<u8>) {
    // Writing to a Vec cannot fail.
    let Some(unit) = encoding.nanos_per_unit() else {
        let _ = DateTimePrinter::new().print_timestamp(&timestamp, StdIoWrite(out));
        return;
    };
    // Dividing 128 bits is slow, and the count is nearly always whole.
    let (per_second, part) = ((1_000_000_000 / unit as i32), timestamp.subsec_nanosecond());
    if let Some(count) = timestamp.as_second().checked_mul(per_second.into()).filter(|_| part % unit as i32 == 0)
        && let Some(count) = count.checked_add((part / unit as i32).into())
    {
        return out.extend_from_slice(itoa::Buffer::new().format(count).as_bytes());
    }
    write_count(timestamp.as_nanosecond(), unit.unsigned_abs().into(), out);
}

fn write_count(nanos: i128, unit: u128, out: &mut Vec<u8>) {
    if nanos < 0 {
        out.push(b'-');
    }
    out.extend_from_slice(itoa::Buffer::new().format(nanos.unsigned_abs() / unit).as_bytes());
    let fraction = nanos.unsigned_abs() % unit;
    if fraction != 0 {
        let digits = format!("{fraction:0width$}", width = unit.ilog10() as usize);
        let _ = write!(out, ".{}", digits.trim_end_matches('0'));
    }
}

#[cfg(test)]
mod tests {
    use penstock_model::schema::FieldType;

    use super::*;

    fn reader(change: impl FnOnce(&mut Field)) -> Reader {
        let mut field = Field::new("t", FieldType::Timestamp);
        change(&mut field);
        Reader::new(&field).unwrap()
    }

    fn at(text: &str) -> Timestamp {
        text.parse().unwrap()
    }

    #[test]
    fn everyday_forms_are_read_and_doubtful_ones_refused() {
        let reader = reader(|_| ());
        for text in [
            "2024-03-05T14:00:00Z",
            "2024-03-05 14:00",
            "2024-03-05 14:00:00,000",
            "2024-03-05 15:00:00 +01:00",
            "2024-03-05 15:00:00 +0100",
            "2024-03-05 14:00:00 UTC",
            "2024/3/5 2:00 PM",
            "5.3.2024 14:00:00",
            "5 Mar 2024 14:00:00",
            "March 5, 2024, 2:00 PM",
        ] {
            assert_eq!(reader.read(text, None), Ok(at("2024-03-05T14:00:00Z")), "{text}");
        }
        for text in
            ["03/05/2024 14:00", "05.03.24 14:00", "1709632800", "20240305", "2024-02-30", "2024-03-05 14:00 CET"]
        {
            assert!(reader.read(text, None).is_err(), "{text}");
        }
    }

    #[test]
    fn local_times_around_a_clock_change() {
        let reader = reader(|field| field.timezone = Some("Europe/Berlin".into()));
        let twice = "2024-10-27 02:10:00";
        assert_eq!(reader.read(twice, None), Ok(at("2024-10-27T00:10:00Z")));
        assert_eq!(reader.read(twice, Some(at("2024-10-27T00:59:00Z"))), Ok(at("2024-10-27T01:10:00Z")));
        assert!(reader.read("2024-03-31 02:30:00", None).unwrap_err().contains("skipped"));
    }

    #[test]
    fn whole_counts_are_written_as_the_plain_way_would() {
        use TimeEncoding::*;
        let mut random = fastrand::Rng::with_seed(1);
        for encoding in [EpochSeconds, EpochMillis, EpochMicros, EpochNanos].repeat(1000) {
            let nanos = i128::from(random.i64(..) >> random.u32(..64)) * 10_i128.pow(random.u32(..10));
            let Ok(timestamp) = Timestamp::from_nanosecond(nanos) else { continue };
            let (mut quick, mut plain) = (Vec::new(), Vec::new());
            write(timestamp, encoding, &mut quick);
            write_count(nanos, encoding.nanos_per_unit().unwrap() as u128, &mut plain);
            assert_eq!(quick, plain, "{nanos}");
        }
    }

    #[test]
    fn epoch_times_are_written_as_they_were_read() {
        let reader = reader(|field| field.encoding = TimeEncoding::EpochSeconds);
        for text in ["100", "99999999999", "1709632800.025", "-0.5"] {
            let mut out = Vec::new();
            write(reader.read(text, None).unwrap(), TimeEncoding::EpochSeconds, &mut out);
            assert_eq!(String::from_utf8(out).unwrap(), text);
        }
        assert!(reader.read("1e30", None).is_err());
    }
}
