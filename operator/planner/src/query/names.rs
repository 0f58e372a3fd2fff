//! Finds the names of streams among the tokens. One such as `plant/line-1` is several tokens, which become one.

use sqlparser::{
    keywords::Keyword,
    tokenizer::{Token, TokenWithSpan},
};

use super::{
    Streams,
    source::{bytes, is, is_word, keyword, token},
};

/// What is inside one pair of brackets.
#[derive(Default)]
struct Level {
    has_select: bool,
    is_in_from: bool,
    /// They are those of `TABLE(…)` or `TUMBLE(…)` in a FROM, so a stream comes first.
    takes_stream: bool,
    /// They hold the query that a WITH gives this name.
    defines: Option<String>,
    /// The names that a WITH has defined here so far.
    defined: Vec<String>,
}

pub fn join(text: &str, tokens: Vec<TokenWithSpan>) -> (Vec<TokenWithSpan>, Streams) {
    let (mut joined, mut streams) = (Vec::<TokenWithSpan>::new(), Streams::default());
    let (mut level, mut around) = (Level::default(), Vec::<Level>::new());
    // A view's name counts from the end of its statement on.
    let (mut view, mut views) = (None, Vec::new());
    let mut rest = tokens.as_slice();
    while let [next, following @ ..] = rest {
        let (last, before) = (joined.last(), joined.iter().nth_back(1));
        let is_first = level.takes_stream && is(last, &Token::LParen);
        let follows_from = keyword(last) == Keyword::FROM && keyword(before) != Keyword::DISTINCT;
        let is_read =
            is_first || level.is_in_from && (follows_from || keyword(last) == Keyword::JOIN || is(last, &Token::Comma));
        let is_view = keyword(last) == Keyword::VIEW && ends_in_create(&joined[..joined.len() - 1]);
        let is_written = is_view
            || matches!(keyword(before), Keyword::INSERT | Keyword::CREATE)
                && last.is_some_and(|it| is_word(it, "INTO STREAM TABLE"));
        // These words change nothing here, since a query holds all its statements.
        let is_idle =
            is_word(next, "OR REPLACE") || is_word(next, "TEMPORARY") && keyword(following.first()) == Keyword::VIEW;
        if is_idle && ends_in_create(&joined) {
            rest = following;
            continue;
        }
        if is_first && keyword(Some(next)) == Keyword::TABLE {
            rest = following;
            continue;
        }
        if let Some((name, length)) = name_at(text, rest, is_written).filter(|_| is_read || is_written) {
            let span = bytes(next).start..bytes(&rest[length - 1]).end;
            joined.push(token(Token::make_word(&name, Some('"')), &span));
            rest = &rest[length..];
            // Flink's `SESSION(TABLE s PARTITION BY k, …)` becomes a list of arguments.
            if is_first && keyword(rest.first()) == Keyword::PARTITION && keyword(rest.get(1)) == Keyword::BY {
                joined.push(token(Token::Comma, &bytes(&rest[0])));
                rest = &rest[2..];
            }
            let is_own = around.iter().chain([&level]).flat_map(|it| &it.defined).chain(&views).any(|it| *it == name);
            if is_view {
                view = Some(name);
            } else if is_written {
                streams.exported.push(name);
            } else if !is_own && !streams.exported.contains(&name) && !streams.read.contains(&name) {
                streams.read.push(name);
            }
            continue;
        }
        match (&next.token, keyword(Some(next))) {
            (Token::LParen, _) => {
                let is_function = last.is_some_and(|it| is_word(it, "TABLE TUMBLE HOP SESSION CUMULATE"));
                let defines = match before.map(|it| &it.token) {
                    Some(Token::Word(name)) if keyword(last) == Keyword::AS => Some(name.value.to_lowercase()),
                    _ => None,
                };
                let takes_stream = is_function && (level.is_in_from || level.takes_stream);
                around.push(std::mem::replace(&mut level, Level { takes_stream, defines, ..Level::default() }));
            }
            (Token::RParen, _) => {
                let inner = std::mem::replace(&mut level, around.pop().unwrap_or_default());
                level.defined.extend(inner.defines);
            }
            (Token::SemiColon, _) => {
                level = Level::default();
                views.extend(view.take());
            }
            (_, Keyword::SELECT) => (level.has_select, level.is_in_from) = (true, false),
            (_, Keyword::FROM) if keyword(last) != Keyword::DISTINCT => level.is_in_from = level.has_select,
            (_, Keyword::WHERE | Keyword::GROUP | Keyword::HAVING | Keyword::WINDOW | Keyword::ORDER) => {
                level.is_in_from = false;
            }
            _ => {}
        }
        joined.push(next.clone());
        rest = following;
    }
    (joined, streams)
}

/// Whether the last of these tokens is a CREATE that begins a statement.
fn ends_in_create(tokens: &[TokenWithSpan]) -> bool {
    let begins = tokens.iter().nth_back(1).is_none_or(|it| it.token == Token::SemiColon);
    begins && keyword(tokens.last()) == Keyword::CREATE
}

/// The name with which these tokens begin, in small letters as all streams' are, and how many tokens it takes.
fn name_at(text: &str, tokens: &[TokenWithSpan], is_written: bool) -> Option<(String, usize)> {
    let first = tokens.first()?;
    match &first.token {
        Token::Word(word) if word.quote_style.is_some() => return Some((word.value.to_lowercase(), 1)),
        Token::Word(_) | Token::Number(..) => {}
        _ => return None,
    }
    let continues = |pair: &&[TokenWithSpan]| {
        let is_part = match &pair[1].token {
            Token::Word(word) => word.quote_style.is_none(),
            other => matches!(other, Token::Number(..) | Token::Minus | Token::Div | Token::Period),
        };
        is_part && pair[0].span.end == pair[1].span.start
    };
    let length = 1 + tokens.windows(2).take_while(continues).count();
    let is_function = !is_written && is(tokens.get(length), &Token::LParen);
    let is_sql = length == 1 && is_word(first, "SELECT WHERE GROUP JOIN ON LATERAL");
    let name = text.get(bytes(first).start..bytes(&tokens[length - 1]).end)?;
    (!is_function && !is_sql).then(|| (name.to_lowercase(), length))
}
