//! A query as tokens, each of which knows its bytes.

use std::collections::HashMap;

use sqlparser::{
    ast::Spanned,
    keywords::Keyword,
    tokenizer::{self, Location, Token, TokenWithSpan, Tokenizer},
};

use super::{
    clauses::{self, Clauses},
    measures,
    mistake::{Checked, Span, all, invalid, unsupported},
    names,
    parse::StreamSql,
};
use crate::limits;

pub struct Source<'t> {
    pub text: &'t str,
    /// As `sqlparser` can read them.
    pub tokens: Vec<TokenWithSpan>,
    /// What was taken out of each SELECT, by the byte at which it starts.
    pub clauses: HashMap<usize, Clauses>,
}

impl<'t> Source<'t> {
    pub fn read(text: &'t str) -> Checked<Self> {
        let (tokens, _) = names::join(text, tokens(text)?);
        let (mut tokens, clauses) = clauses::extract(measures::join(text, &tokens)?)?;
        let end = text.trim_end().len();
        tokens.push(token(Token::EOF, &(end..end)));
        Ok(Self { text, tokens, clauses })
    }

    /// The first place, from this byte on, at which a phrase is written; or else the last before it.
    pub fn find(&self, phrase: &str, from: usize) -> Span {
        self.places(phrase).find(|it| it.start >= from).unwrap_or_else(|| self.find_before(phrase, from))
    }

    pub fn find_before(&self, phrase: &str, end: usize) -> Span {
        self.places(phrase).take_while(|it| it.start < end).last().unwrap_or(end..end)
    }

    fn places(&self, phrase: &str) -> impl Iterator<Item = Span> {
        let word = phrase.split(' ').next().unwrap_or_default();
        self.tokens.iter().filter(move |it| is_word(it, word)).map(bytes)
    }

    /// Refuses each clause that is there: its name, whether it is, and what to do instead.
    pub fn refuse(&self, from: usize, clauses: &[(&str, bool, &str)]) -> Checked<()> {
        let present = clauses.iter().filter(|(_, is_there, _)| *is_there);
        all(present.map(|(name, _, help)| unsupported(&self.find(name, from), name).help(help).fail::<()>())).map(drop)
    }
}

/// Without spaces and comments. All spans are on line 1, with the byte's number as the column.
pub fn tokens(text: &str) -> Checked<Vec<TokenWithSpan>> {
    let too_long = |limit: String| {
        invalid(&(0..0), format!("it is longer than the limit of {limit}"))
            .help("split it into pipelines, and join them by INSERT INTO")
    };
    if text.len() > limits::QUERY_BYTES {
        return too_long(format!("{} bytes", limits::QUERY_BYTES)).fail();
    }
    let mut cursor = Cursor { text, byte: 0, at: Location::new(1, 1) };
    let found = Tokenizer::new(&StreamSql, text).tokenize_with_location().map_err(|error| {
        let at = cursor.advance(error.location);
        invalid(&(at..at), format!("it is not valid SQL: {}", error.message.to_lowercase()))
    })?;
    let mut tokens: Vec<TokenWithSpan> = Vec::new();
    for TokenWithSpan { token: mut next, span } in found {
        let span = cursor.advance(span.start)..cursor.advance(span.end);
        match &mut next {
            Token::Whitespace(_) => continue,
            Token::Placeholder(name) => return unsupported(&span, format!("the parameter `{name}`")).fail(),
            Token::Char('≤') => next = Token::LtEq,
            Token::Char('≥') => next = Token::GtEq,
            Token::Char('≠') => next = Token::Neq,
            Token::Word(word) if word.keyword == Keyword::TOP => {
                let rest = text[span.end..].trim_start();
                if !rest.starts_with(|c: char| c.is_ascii_digit() || c == '(') {
                    word.keyword = Keyword::NoKeyword;
                }
            }
            // Behind a dot any word is a name, and CONVERT takes a unit here, not a type.
            Token::Word(word)
                if word.keyword == Keyword::CONVERT || tokens.last().is_some_and(|it| it.token == Token::Period) =>
            {
                word.keyword = Keyword::NoKeyword;
            }
            _ => {}
        }
        tokens.push(token(next, &span));
    }
    if tokens.len() > limits::QUERY_TOKENS {
        return too_long(format!("{} words and signs", limits::QUERY_TOKENS)).fail();
    }
    Ok(tokens)
}

struct Cursor<'t> {
    text: &'t str,
    byte: usize,
    at: Location,
}

impl Cursor<'_> {
    fn advance(&mut self, to: Location) -> usize {
        while let Some(next) = self.text[self.byte..].chars().next().filter(|_| self.at < to) {
            let Location { line, column } = self.at;
            self.at = if next == '\n' { Location::new(line + 1, 1) } else { Location::new(line, column + 1) };
            self.byte += next.len_utf8();
        }
        self.byte
    }
}

pub fn token(token: Token, span: &Span) -> TokenWithSpan {
    let location = |byte: usize| Location::new(1, byte as u64 + 1);
    TokenWithSpan::new(token, tokenizer::Span::new(location(span.start), location(span.end)))
}

pub fn in_bytes(span: tokenizer::Span) -> Span {
    let byte = |location: Location| location.column.saturating_sub(1) as usize;
    byte(span.start)..byte(span.end)
}

pub fn bytes(node: &impl Spanned) -> Span {
    in_bytes(node.span())
}

pub fn keyword(token: Option<&TokenWithSpan>) -> Keyword {
    match token.map(|it| &it.token) {
        Some(Token::Word(word)) => word.keyword,
        _ => Keyword::NoKeyword,
    }
}

/// Whether it is one of these words, which are parted by spaces, in any case and without quotes.
pub fn is_word(token: &TokenWithSpan, words: &str) -> bool {
    let Token::Word(word) = &token.token else { return false };
    word.quote_style.is_none() && words.split(' ').any(|it| it.eq_ignore_ascii_case(&word.value))
}

pub fn is(token: Option<&TokenWithSpan>, wanted: &Token) -> bool {
    token.is_some_and(|it| it.token == *wanted)
}
