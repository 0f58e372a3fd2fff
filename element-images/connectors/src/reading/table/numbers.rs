//! Numbers as spreadsheets write them: `1,234.5`, `1.234,5`, `1 234,5`, `1'234.5`.

use std::{borrow::Cow, cmp::Ordering, fmt};

use clap::ValueEnum;

const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// The sign between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    fn sign(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    /// The number in plain form, if the cell is one when written with this sign.
    pub fn read(self, cell: &str) -> Option<Cow<'_, str>> {
        let cell = cell.trim();
        let unsigned = cell.strip_prefix(['-', '+', '−']).unwrap_or(cell);
        let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        let (whole, fraction) = mantissa.split_once(self.sign()).unwrap_or((mantissa, ""));
        let power = exponent.get(1..).map(|power| power.strip_prefix(['-', '+']).unwrap_or(power));
        let is_valid = whole.len() + fraction.len() > 0
            && is_digits(fraction)
            && power.is_none_or(|power| !power.is_empty() && is_digits(power))
            && (is_digits(whole) || self.is_grouped(whole));
        if !is_valid {
            return None;
        }
        if is_digits(whole) && !cell.starts_with('−') && (self == Self::Point || whole == mantissa) {
            return Some(cell.into());
        }
        let sign = if cell.starts_with(['-', '−']) { "-" } else { "" };
        let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
        let point = if fraction.is_empty() { "" } else { "." };
        Some(format!("{sign}{whole}{point}{fraction}{exponent}").into())
    }

    fn is_grouped(self, whole: &str) -> bool {
        let mark = whole.chars().find(|&c| c == self.other().sign() || GROUPING.contains(&c));
        let Some((mark, (first, rest))) = mark.and_then(|mark| Some((mark, whole.split_once(mark)?))) else {
            return false;
        };
        (1..=3).contains(&first.len())
            && is_digits(first)
            && !first.starts_with('0')
            && rest.split(mark).all(|group| group.len() == 3 && is_digits(group))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Point { "point" } else { "comma" })
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_number(cell: &str) -> bool {
    Decimal::Point.read(cell).or_else(|| Decimal::Comma.read(cell)).is_some()
}

/// The sign with which alone this cell is a number.
pub fn evidence(cell: &str) -> Option<Decimal> {
    match (Decimal::Point.read(cell), Decimal::Comma.read(cell)) {
        (Some(_), None) => Some(Decimal::Point),
        (None, Some(_)) => Some(Decimal::Comma),
        _ => None,
    }
}

/// The sign that most of these cells speak for.
pub fn majority<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    let lead: i64 = cells.filter_map(evidence).map(|sign| if sign == Decimal::Point { 1 } else { -1 }).sum();
    match lead.cmp(&0) {
        Ordering::Greater => Some(Decimal::Point),
        Ordering::Less => Some(Decimal::Comma),
        Ordering::Equal => None,
    }
}
