//! Numbers with a unit: `176 °F`, `30s`, `5 MINUTES`, `INTERVAL '5' MINUTE`, `10 ROWS`.
//!
//! Each becomes one token, a placeholder, which `sqlparser` takes wherever it takes a value.

use penstock_model::{
    duration::Duration,
    units::{Quantity, Unit},
};
use sqlparser::{
    keywords::Keyword,
    tokenizer::{Token, TokenWithSpan},
};

use super::{
    mistake::{Checked, Span, invalid, mistake, unsupported},
    source::{bytes, is, is_word, keyword, token},
};
use crate::Code;

/// The words of SQL that may follow a number. Any other is its unit.
const NO_UNITS: &str = "AND AS ASC BETWEEN CROSS DESC ELSE EMIT END EXCEPT FETCH FOLLOWING FOR FROM FULL GROUP HAVING \
    ILIKE IN INNER INTERSECT INTO IS JOIN LEFT LIKE LIMIT NATURAL NOT OFFSET ON OR ORDER PRECEDING QUALIFY RIGHT THEN \
    UNION USING WHEN WHERE WINDOW WITHIN XOR";
const TIME_WORDS: [(&str, f64); 7] = [
    ("microsecond", 1e3),
    ("millisecond", 1e6),
    ("second", 1e9),
    ("minute", 60e9),
    ("hour", 3_600e9),
    ("day", 86_400e9),
    ("week", 604_800e9),
];
/// The most tokens that a unit is made of.
const LONGEST: usize = 12;

#[derive(Clone, Debug)]
pub enum Measure {
    Duration(Duration),
    Quantity(Quantity),
    Events(u64),
}

/// The nanoseconds in `SECOND`, `minutes` and the like.
pub fn nanos_in(word: &str) -> Option<f64> {
    let word = word.to_lowercase();
    TIME_WORDS.iter().find(|(name, _)| *name == word.strip_suffix('s').unwrap_or(&word)).map(|(_, nanos)| *nanos)
}

impl Measure {
    pub fn read(text: &str, span: &Span) -> Checked<Self> {
        let (number, word) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        if let (Ok(number), Some(nanos)) = (number.parse::<f64>(), nanos_in(word.trim())) {
            return duration(number * nanos, text, span).map(Self::Duration);
        }
        match (word.trim().to_lowercase().trim_end_matches('s'), number.parse()) {
            ("row" | "event", Ok(count)) => return Ok(Self::Events(count)),
            ("month" | "quarter" | "year", _) => {
                return unsupported(span, format!("`{text}`, whose length varies,"))
                    .help("write it in days; the element `calendar-aggregate` has windows of a month")
                    .fail();
            }
            _ => {}
        }
        // `5m` is five minutes, and `5 m` five metres, as in any manifest.
        if let Some(duration) = text.parse().ok().filter(|_| !text.contains(char::is_whitespace)) {
            return Ok(Self::Duration(duration));
        }
        Quantity::parse(text).map(Self::Quantity).map_err(|error| {
            let code = if error.is_unknown_unit() { Code::UnknownUnit } else { Code::InvalidQuery };
            let help = error.help().unwrap_or_else(|| "a word after a number is its unit".to_owned());
            mistake(code, span, &error).help(format!("{help}; a column's name needs AS before it")).into()
        })
    }

    pub fn duration(text: &str, span: &Span) -> Checked<Duration> {
        let seconds = match Self::read(text, span)? {
            Self::Duration(duration) => return Ok(duration),
            Self::Quantity(it) if it.unit.is_some() => Unit::parse("s").ok().and_then(|s| it.value_in(&s, true)),
            _ => None,
        };
        duration(seconds.ok_or_else(|| no_duration(text, span))? * 1e9, text, span)
    }
}

pub fn no_duration(text: &str, span: &Span) -> super::mistake::Mistake {
    invalid(span, format!("`{text}` is not a length of time")).help("write 5m, 5 MINUTES or INTERVAL '5' MINUTE")
}

fn duration(nanos: f64, text: &str, span: &Span) -> Checked<Duration> {
    let duration = Duration::from_nanos(nanos.round() as i64);
    duration.ok_or_else(|| invalid(span, format!("`{text}` must be from 0 to 100 years")).into())
}

pub fn join(text: &str, tokens: &[TokenWithSpan]) -> Checked<Vec<TokenWithSpan>> {
    let (mut joined, mut rest) = (Vec::<TokenWithSpan>::new(), tokens);
    while let Some(first) = rest.first() {
        let is_count = joined.last().is_some_and(|it| is_word(it, "TOP OFFSET FIRST NEXT"));
        let found = match &first.token {
            Token::Number(digits, _) if !is_count => quantity(text, digits, rest),
            Token::Word(word) if word.keyword == Keyword::INTERVAL => interval(rest)?,
            _ => None,
        };
        let length = found.as_ref().map_or(1, |(_, length)| *length);
        let span = bytes(first).start..bytes(&rest[length - 1]).end;
        joined.push(found.map_or_else(|| first.clone(), |(text, _)| token(Token::Placeholder(text), &span)));
        rest = &rest[length..];
    }
    Ok(joined)
}

/// The text of the quantity with which these tokens begin, and how many it takes: as many as make a unit.
fn quantity(text: &str, digits: &str, tokens: &[TokenWithSpan]) -> Option<(String, usize)> {
    let number = bytes(tokens.first()?);
    // The tokenizer takes the L of `5L` for part of the number.
    let start = usize::from(number.len() == digits.len());
    let (unit, after) = (tokens.get(start)?, tokens.get(start + 1));
    let is_unit = match &unit.token {
        Token::Number(..) => start == 0,
        Token::Word(word) if word.value == "in" => !is(after, &Token::LParen),
        Token::Word(word) => word.quote_style.is_none() && !is_word(unit, NO_UNITS),
        Token::Mod => after.is_none_or(|it| match it.token {
            Token::Word(_) => is_word(it, NO_UNITS),
            _ => !matches!(it.token, Token::Number(..) | Token::LParen),
        }),
        other => matches!(other, Token::Char(_) | Token::LBracket),
    };
    if !is_unit {
        return None;
    }
    let touching = tokens[start..].windows(2).take(LONGEST).take_while(|pair| pair[0].span.end == pair[1].span.start);
    let candidates = (start + 1..=start + 1 + touching.count()).filter_map(|length| {
        let (written, rest) = text[number.start..].split_at(bytes(&tokens[length - 1]).end - number.start);
        let is_whole = !rest.starts_with(char::is_alphanumeric) && !written.contains(['*', '+', '(', ')', ',']);
        // `10 m/s/2` is a half of 10 m/s.
        let divides = written.rsplit_once('/').is_some_and(|(_, last)| last.parse::<f64>().is_ok());
        (is_whole && !divides).then(|| (written.to_owned(), length))
    });
    let candidates: Vec<_> = candidates.collect();
    candidates.iter().rfind(|(text, _)| Measure::read(text, &number).is_ok()).or(candidates.first()).cloned()
}

fn interval(tokens: &[TokenWithSpan]) -> Checked<Option<(String, usize)>> {
    let Some(Token::SingleQuotedString(value) | Token::Number(value, _)) = tokens.get(1).map(|it| &it.token) else {
        return Ok(None);
    };
    let unit = tokens.get(2).filter(|it| matches!(it.token, Token::Word(_)) && !is_word(it, NO_UNITS));
    let Some(unit) = unit.filter(|_| !value.contains(char::is_alphabetic)) else { return Ok(Some((value.clone(), 2))) };
    if let Some(to) = tokens.get(3).filter(|it| keyword(Some(it)) == Keyword::TO) {
        return unsupported(&bytes(to), "INTERVAL … TO …").help("write it like 1h30m").fail();
    }
    Ok(Some((format!("{value} {}", unit.token), 3)))
}
