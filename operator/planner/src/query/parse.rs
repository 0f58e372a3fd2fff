//! From tokens to statements, by `sqlparser`.

use sqlparser::{
    ast::{Expr, Query},
    dialect::Dialect,
    keywords::Keyword,
    parser::{Parser, ParserError},
    tokenizer::{Token, TokenWithSpan},
};

use super::{
    mistake::{Checked, Mistake, Span, invalid, unsupported},
    source::{Source, bytes, is_word, keyword},
};
use crate::limits;

/// Words that never begin an expression, so that a gap before them is reported where it is.
const RESERVED: &str = "AND AS ELSE FROM GROUP HAVING JOIN ON OR SELECT THEN UNION WHEN WHERE";

#[derive(Debug)]
pub struct StreamSql;

impl Dialect for StreamSql {
    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || c == '_'
    }

    fn is_reserved_for_identifier(&self, keyword: Keyword) -> bool {
        matches!(keyword, Keyword::CASE | Keyword::CAST | Keyword::NOT | Keyword::EXISTS)
    }

    fn parse_prefix(&self, parser: &mut Parser<'_>) -> Option<Result<Expr, ParserError>> {
        let next = parser.peek_token_ref();
        let is_reserved = keyword(Some(next)) != Keyword::NoKeyword && is_word(next, RESERVED);
        if is_reserved {
            return Some(parser.expected_ref("an expression", next));
        }
        // `sqlparser` would take a column of this name for the start of an interval; those are single tokens by now.
        (keyword(Some(next)) == Keyword::INTERVAL).then(|| parser.parse_identifier().map(Expr::Identifier))
    }

    fn supports_filter_during_aggregation(&self) -> bool {
        true
    }

    fn supports_select_wildcard_except(&self) -> bool {
        true
    }

    // The rest is read only to be refused by name.
    fn supports_group_by_expr(&self) -> bool {
        true
    }

    fn supports_group_by_with_modifier(&self) -> bool {
        true
    }

    fn supports_match_recognize(&self) -> bool {
        true
    }

    fn supports_table_versioning(&self) -> bool {
        true
    }
}

pub struct Statement {
    /// The name of its results.
    pub into: Option<(String, Span)>,
    /// That name is only for later statements, and no stream is exported.
    pub is_view: bool,
    pub query: Box<Query>,
    pub span: Span,
}

pub fn statements(source: &Source<'_>) -> Checked<Vec<Statement>> {
    let mut parser = parser(&source.tokens);
    let mut statements = Vec::new();
    loop {
        while parser.consume_token(&Token::SemiColon) {}
        let first = parser.peek_token();
        if first.token == Token::EOF && !statements.is_empty() {
            return Ok(statements);
        }
        let is_view = is_word(parser.peek_nth_token_ref(1), "VIEW");
        let into = target(&mut parser, source)?;
        let query = parser.parse_query().and_then(|query| match parser.peek_token_ref() {
            TokenWithSpan { token: Token::SemiColon | Token::EOF, .. } => Ok(query),
            other => parser.expected_ref("the next clause or the end", other),
        });
        let query = query.map_err(|error| innermost(explain(&error, source), source))?;
        statements.push(Statement { into, is_view, query, span: bytes(&first) });
    }
}

fn parser(tokens: &[TokenWithSpan]) -> Parser<'static> {
    Parser::new(&StreamSql).with_recursion_limit(limits::QUERY_NESTING).with_tokens_with_locations(tokens.to_vec())
}

/// Reads `INSERT INTO name`, `CREATE STREAM name AS` or `CREATE VIEW name AS`, if the statement begins so.
fn target(parser: &mut Parser<'_>, source: &Source<'_>) -> Checked<Option<(String, Span)>> {
    let [first, second, name, fourth] = parser.peek_tokens_with_location();
    let creates = is_word(&first, "CREATE") && is_word(&second, "STREAM TABLE VIEW");
    let inserts = is_word(&first, "INSERT") && is_word(&second, "INTO");
    let forms = "a query is SELECT …, INSERT INTO name SELECT … or CREATE STREAM name AS SELECT …";
    match &name.token {
        _ if is_word(&first, "SELECT WITH") || first.token == Token::LParen => Ok(None),
        Token::Word(_) if creates && !is_word(&fourth, "AS") => {
            unsupported(&bytes(&fourth), "CREATE without AS right behind the name")
                .help("a stream's fields, topic and format are declared by an EventStream, or by a sink under `steps`")
                .fail()
        }
        Token::Word(_) if inserts && fourth.token == Token::LParen && !is_word(&parser.peek_nth_token(4), "SELECT") => {
            unsupported(&bytes(&fourth), "a list of columns after INSERT INTO").help("name them with AS").fail()
        }
        Token::Word(word) if creates || inserts => {
            (0..3 + usize::from(creates)).for_each(|_| parser.advance_token());
            Ok(Some((word.value.clone(), bytes(&name))))
        }
        _ if first.token == Token::EOF => invalid(&bytes(&first), "it is empty").help(forms).fail(),
        _ if is_word(&first, "INSERT CREATE") => {
            let span = bytes(&first).start..bytes(&second).end;
            unsupported(&span, format!("`{}`", &source.text[span.clone()])).help(forms).fail()
        }
        _ if is_word(&first, "UPDATE DELETE DROP ALTER MERGE SET EXPLAIN SHOW VALUES EXECUTE") => {
            unsupported(&bytes(&first), first.token.to_string().to_uppercase()).help(forms).fail()
        }
        _ => invalid(&bytes(&first), format!("no statement begins with `{}`", first.token)).help(forms).fail(),
    }
}

fn explain(error: &ParserError, source: &Source<'_>) -> Mistake {
    let (ParserError::ParserError(message) | ParserError::TokenizerError(message)) = error else {
        let depths = source.tokens.iter().scan(0_i32, |depth, it| {
            *depth += i32::from(it.token == Token::LParen) - i32::from(it.token == Token::RParen);
            Some((*depth, bytes(it)))
        });
        return too_deep(&depths.min_by_key(|(depth, _)| -depth).unwrap_or_default().1);
    };
    let (message, column) = message.rsplit_once(" at Line: 1, Column: ").unwrap_or((message, ""));
    let at = column.parse::<usize>().map_or(usize::MAX, |column| column.saturating_sub(1));
    let (before, rest) = source.tokens.split_at(source.tokens.partition_point(|it| bytes(it).start < at));
    let found = rest.first().or(before.last());
    let span = found.map(bytes).unwrap_or_default();
    let written = &source.text[span.clone()];
    let Some((expected, _)) = message.strip_prefix("Expected: ").and_then(|it| it.split_once(", found: ")) else {
        return invalid(&span, format!("it is not valid SQL: {message}"));
    };
    match found.map(|it| &it.token) {
        Some(Token::EOF) | None => invalid(&span, format!("it ends too soon: expected {expected}")),
        Some(_) => invalid(&span, format!("expected {expected}, but found `{written}`")).help(advice(before, rest)),
    }
}

/// The likely cause of a syntax error at the first of the `rest`.
fn advice(before: &[TokenWithSpan], rest: &[TokenWithSpan]) -> &'static str {
    let around = [before.iter().nth_back(1), before.last(), rest.first(), rest.get(1)];
    match around.map(|it| it.map_or(&Token::EOF, |it| &it.token)) {
        [_, _, Token::Char('‘' | '’' | '‚' | '“' | '”' | '„' | '´'), _] => {
            "write plain quotes: ' around a text, and \" around a name"
        }
        [_, Token::Number(..), Token::Comma, Token::Number(..) | Token::Placeholder(_)] => {
            "a number's fraction follows a point, as in 1.5"
        }
        [Token::RArrow, ..] => "give arguments without names, as in TUMBLE(TABLE stream, DESCRIPTOR(time), size)",
        [_, Token::Word(_), Token::Sharp | Token::Colon, Token::Word(_)] => {
            "for Esper's windows write AVG(x) OVER (RANGE 30s PRECEDING), OVER (ROWS 9 PRECEDING) or GROUP BY \
             TUMBLE(30s); the element `epl` runs EPL as it is"
        }
        _ if keyword(rest.first()) == Keyword::NoKeyword => "look for a missing comma, bracket or operator before it",
        _ => "look for something missing before it; a column of this name needs double quotes",
    }
}

pub fn too_deep(span: &Span) -> Mistake {
    invalid(span, format!("it is nested more than {} levels deep", limits::QUERY_NESTING))
        .help("work it out in parts, each in a WITH")
}

/// When a subquery in a FROM fails, the parser tries another reading, and reports that one's error at its start.
fn innermost(mut mistake: Mistake, source: &Source<'_>) -> Mistake {
    for _ in 0..limits::QUERY_NESTING {
        let opens = |pair: &[TokenWithSpan]| {
            pair[0].token == Token::LParen
                && is_word(&pair[1], "SELECT WITH")
                && bytes(&pair[0]).start <= mistake.span.start
        };
        let Some(start) = source.tokens.windows(2).rposition(opens) else { break };
        let mut parser = parser(&source.tokens[start + 1..]);
        let Err(error) = parser.parse_query().and_then(|_| parser.expect_token(&Token::RParen)) else { break };
        let inner = explain(&error, source);
        let is_further = inner.span.start > mistake.span.start;
        mistake = inner;
        if !is_further {
            break;
        }
    }
    mistake
}
