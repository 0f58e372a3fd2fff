//! Takes out of the tokens the clauses that ksqlDB adds to SQL: `WINDOW TUMBLING (…)`, `WITHIN` and `EMIT`.

use std::collections::HashMap;

use penstock_model::duration::Duration;
use sqlparser::{
    keywords::Keyword,
    tokenizer::{Token, TokenWithSpan},
};

use super::{
    measures::{Measure, no_duration},
    mistake::{Checked, Span, invalid, unsupported},
    source::{bytes, is, is_word, keyword},
    windows::Window,
};

const GRACE: &str = "how late an event may come is its stream's `time.maxDelay`";

/// Those of one SELECT.
#[derive(Default)]
pub struct Clauses {
    pub window: Option<(Window, Span)>,
    /// By the number of the JOIN, from 1.
    pub within: HashMap<usize, Duration>,
    /// Where it says `EMIT CHANGES`.
    pub changes: Option<Span>,
}

/// The SELECT that is being read inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    select: Option<usize>,
    joins: usize,
}

pub fn extract(tokens: Vec<TokenWithSpan>) -> Checked<(Vec<TokenWithSpan>, HashMap<usize, Clauses>)> {
    let (mut kept, mut found) = (Vec::new(), HashMap::<usize, Clauses>::new());
    let (mut level, mut around) = (Level::default(), Vec::new());
    let mut rest = tokens.as_slice();
    while let [first, following @ ..] = rest {
        let at = bytes(first);
        let second = following.first();
        let is_second = |words| second.is_some_and(|it| is_word(it, words));
        let clauses = level.select.map(|select| found.entry(select).or_default());
        let taken = match (keyword(Some(first)), second.map(|it| &it.token), clauses) {
            (Keyword::WINDOW, _, Some(clauses))
                if is_second("TUMBLING HOPPING SESSION") && is(rest.get(2), &Token::LParen) =>
            {
                let length = rest.iter().position(|it| it.token == Token::RParen).map_or(rest.len(), |end| end + 1);
                let span = at.start..bytes(&rest[length - 1]).end;
                if clauses.window.replace((window(&rest[1..length], &span)?, span.clone())).is_some() {
                    return invalid(&span, "this SELECT already has a window").fail();
                }
                length
            }
            (Keyword::WITHIN, Some(Token::Placeholder(text)), Some(clauses)) => {
                let within = Measure::duration(text, &bytes(&following[0]))?;
                if level.joins == 0 || clauses.within.insert(level.joins, within).is_some() {
                    return invalid(&at, "WITHIN belongs to a JOIN, and each has only one")
                        .help("write FROM a JOIN b WITHIN 5m ON a.id = b.id")
                        .fail();
                }
                2
            }
            (Keyword::WITHIN, Some(Token::Number(number, _)), _) => {
                return no_duration(number, &bytes(&following[0])).fail();
            }
            (Keyword::WITHIN, Some(Token::LParen), _) => {
                return unsupported(&at, "WITHIN with two lengths")
                    .help("write ON … AND b.time BETWEEN a.time - 1m AND a.time + 5m")
                    .fail();
            }
            _ if is_word(first, "GRACE") && is_second("PERIOD") => {
                return unsupported(&at, "GRACE PERIOD").help(GRACE).fail();
            }
            (.., clauses) if is_word(first, "EMIT") && is_second("CHANGES FINAL") => {
                if let Some(clauses) = clauses.filter(|_| is_second("CHANGES")) {
                    clauses.changes = Some(at.start..bytes(&following[0]).end);
                }
                2
            }
            (Keyword::PARTITION, ..) if level.select.is_some() && is_second("BY") => {
                return unsupported(&at, "PARTITION BY outside of OVER")
                    .help("events are repartitioned wherever that is needed; a `kafka-publisher` takes a `key`")
                    .fail();
            }
            (word, ..) => {
                match (&first.token, word) {
                    (Token::LParen, _) => around.push(std::mem::take(&mut level)),
                    (Token::RParen, _) => level = around.pop().unwrap_or_default(),
                    (Token::SemiColon, _) => level = Level::default(),
                    (_, Keyword::SELECT) => level = Level { select: Some(at.start), joins: 0 },
                    (_, Keyword::JOIN) => level.joins += 1,
                    _ => {}
                }
                kept.push(first.clone());
                1
            }
        };
        rest = &rest[taken..];
    }
    Ok((kept, found))
}

/// Reads `HOPPING (SIZE 1m, ADVANCE BY 10s)`.
fn window(tokens: &[TokenWithSpan], span: &Span) -> Checked<Window> {
    let malformed = || {
        invalid(span, "this is not a window")
            .help("write WINDOW TUMBLING (SIZE 5m), HOPPING (SIZE 5m, ADVANCE BY 1m) or SESSION (30s)")
    };
    let [kind, _, inside @ .., TokenWithSpan { token: Token::RParen, .. }] = tokens else { return malformed().fail() };
    let (mut size, mut every) = (None, None);
    for setting in inside.split(|it| it.token == Token::Comma) {
        let Some((value, words)) = setting.split_last() else { return malformed().fail() };
        let Token::Placeholder(text) = &value.token else { return malformed().fail() };
        let words: Vec<_> = words.iter().map(|it| it.token.to_string().to_uppercase()).collect();
        let place = match words.join(" ").as_str() {
            "" | "SIZE" | "GAP" => &mut size,
            "ADVANCE BY" => &mut every,
            "GRACE PERIOD" => return unsupported(&bytes(&setting[0]), "GRACE PERIOD").help(GRACE).fail(),
            "RETENTION" => {
                return unsupported(&bytes(&setting[0]), "RETENTION").help("set `spec.topics.retention`").fail();
            }
            _ => return malformed().fail(),
        };
        if place.replace((text.as_str(), bytes(value))).is_some() {
            return malformed().fail();
        }
    }
    match (size, every) {
        (Some(size), None) if is_word(kind, "TUMBLING") => Window::tumbling(size),
        (Some(size), Some(every)) if is_word(kind, "HOPPING") => Window::hopping(size, every),
        (Some(gap), None) if is_word(kind, "SESSION") => Window::session(gap),
        _ => malformed().fail(),
    }
}
