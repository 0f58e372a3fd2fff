//! A query's text: what is too much for the parser, the short forms, and the place of a mistake.

use std::{ops::Range, sync::LazyLock};

use penstock_model::units::Quantity;
use regex::bytes::Regex;
use spargebra::SparqlParser;

use super::{Form, Problem};
use crate::{
    Code,
    knowledge::{Prefixes, limits},
};

const MAX_NESTING: usize = 24;
/// The bytes of a query, each as often as the parser may read it.
const MAX_WEIGHT: usize = 1 << 16;
const READ_TWICE: [&str; 9] = ["SUBSTR", "REGEX", "REPLACE", "COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE"];
/// Longer than any keyword. The parser reports a mistake where the last keyword that it tried would have ended.
const GAP: &str = "                ";
const UNFINISHED: &str = "finish the last triple, close every bracket, and give each BIND a new variable";
const UPDATES: [&str; 10] = ["INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"];

static WORD: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u)[?$@][\w\x80-\xff]+|[\w:\x80-\xff](?:\.?[\w:%\x80-\xff-])*").ok());

pub struct Source<'t> {
    text: &'t str,
    /// The text, with a space for each byte of a comment, and a quote for each byte of a string or an IRI.
    code: Vec<u8>,
}

/// What stands between spaces, and where; nowhere, if it completes a short form.
type Piece<'t> = (&'t str, Option<Range<usize>>);

impl<'t> Source<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut code = Vec::with_capacity(text.len());
        for (_, token) in limits::tokens(text.as_bytes()) {
            match token {
                [b'#', ..] => code.resize(code.len() + token.len(), b' '),
                [byte] => code.push(*byte),
                _ => code.resize(code.len() + token.len(), b'"'),
            }
        }
        Self { text, code }
    }

    fn words(&self) -> impl Iterator<Item = (&'t str, Range<usize>)> {
        let found = WORD.iter().flat_map(|word| word.find_iter(&self.code));
        found.filter_map(|word| Some((self.text.get(word.range())?, word.range())))
    }

    /// The first place of a keyword, a name, a variable or a number.
    pub fn word(&self, wanted: &str) -> Option<Range<usize>> {
        let exact = self.words().find(|(word, _)| *word == wanted);
        exact.or_else(|| self.words().find(|(word, _)| word.eq_ignore_ascii_case(wanted))).map(|(_, span)| span)
    }

    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        self.text.find(text).map(|start| start..start + text.len())
    }

    /// The first place of an IRI, in full or under any prefix.
    pub fn iri(&self, iri: &str) -> Option<Range<usize>> {
        let name = iri.rsplit(['#', '/', ':']).next();
        let short = self.words().find(|(word, _)| word.split_once(':').map(|(_, it)| it) == name);
        self.find(&format!("<{iri}>")).or(short.map(|(_, span)| span))
    }

    /// Brackets also open inside what looks like a string, an IRI or a comment: `?a<(1)&&?b>2` is none.
    pub(super) fn check_weight(&self) -> Result<(), Problem> {
        let (mut open, mut weight, mut floor) = (Vec::<usize>::new(), 0, 0);
        for (at, (byte, code)) in self.text.bytes().zip(&self.code).enumerate() {
            let around = open.last().copied().unwrap_or(1);
            let is_code = byte == *code && byte != b'"';
            match byte {
                b'(' | b'[' | b'{' => open.push(around * self.readings(at)),
                b')' | b']' | b'}' if is_code || open.len() > floor => drop(open.pop()),
                _ => {}
            }
            floor = if is_code { open.len() } else { floor };
            weight += if byte.is_ascii_whitespace() { 1 } else { around };
            if open.len() > MAX_NESTING || weight > MAX_WEIGHT {
                let at = self.text.floor_char_boundary(at);
                return Err(too_deep().at(Some(at..self.text.ceil_char_boundary(at + 1))));
            }
        }
        Ok(())
    }

    /// How often the parser may read what is inside the bracket at this place, as it tries one rule after another.
    fn readings(&self, at: usize) -> usize {
        let before = self.code[..at].trim_ascii_end();
        let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_:-.%\"<>".contains(byte);
        let (rest, name) = before.split_at(before.len() - before.iter().rev().take_while(is_in_name).count());
        let name = name.to_ascii_uppercase();
        let of_name = match self.code[at] == b'(' && name.iter().any(|byte| b":\"".contains(byte)) {
            _ if name.ends_with(b"GROUP_CONCAT") => 4,
            is_iri if is_iri || READ_TWICE.iter().any(|it| name.ends_with(it.as_bytes())) => 2,
            _ => 1,
        };
        let rest = rest.trim_ascii_end();
        let rest =
            if rest.to_ascii_uppercase().ends_with(b"NOT") { rest[..rest.len() - 3].trim_ascii_end() } else { rest };
        if rest.ends_with(b"!") { of_name * 2 } else { of_name }
    }

    /// The whole query, and what it means.
    pub(super) fn parse(
        &self,
        form: Form,
        parser: &SparqlParser,
        prefixes: &Prefixes,
    ) -> Result<(String, spargebra::Query), Problem> {
        let pieces = self.completed(form)?;
        let joined = |gap: &'t str| pieces.iter().flat_map(|(text, _)| [*text, gap]).collect::<String>();
        let whole = joined(" ");
        if let Ok(query) = parser.clone().parse_query(&whole) {
            return Ok((whole.trim_end().to_owned(), query));
        }
        let spaced = joined(GAP);
        let error = parser.clone().parse_query(&spaced).err().map(|error| error.to_string()).unwrap_or_default();
        Err(self.unknown_prefix(prefixes).unwrap_or_else(|| mistake(&error, &spaced, &pieces)))
    }

    fn pieces(&self, Range { mut start, end }: Range<usize>) -> Vec<Piece<'t>> {
        let mut pieces = Vec::new();
        for run in self.code[start..end].split(u8::is_ascii_whitespace) {
            let span = start..start + run.len();
            pieces.extend(self.text.get(span.clone()).filter(|it| !it.is_empty()).map(|text| (text, Some(span))));
            start += run.len() + 1;
        }
        pieces
    }

    /// Where the `PREFIX` and `BASE` declarations end.
    fn prologue(&self) -> usize {
        static DECLARATIONS: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r#"(?i-u)^(?:\s*(?:PREFIX\s*[^\s:]*:|BASE)\s*(?:"+|<)>)*\s*"#).ok());
        DECLARATIONS.as_ref().and_then(|it| it.find(&self.code)).map_or(0, |found| found.end())
    }

    fn completed(&self, form: Form) -> Result<Vec<Piece<'t>>, Problem> {
        let start = self.prologue();
        let (keyword, span) = self.words().find(|(_, span)| span.start == start).unzip();
        let keyword = keyword.unwrap_or_default().to_ascii_uppercase();
        let (before, after): (&[_], &[_]) = match (form, keyword.as_str()) {
            (_, keyword) if UPDATES.contains(&keyword) => {
                return Err(Problem::new("is an update, and a query can change nothing")
                    .advise("state facts in a KnowledgeGraph; derive events with CONSTRUCT")
                    .at(span));
            }
            (Form::Pattern, "ASK" | "SELECT") => (&[], &[]),
            (Form::Pattern, "CONSTRUCT" | "DESCRIBE") => {
                return Err(Problem::new("must be a graph pattern, an ASK or a SELECT").at(span));
            }
            (Form::Pattern, "WHERE") => (&["SELECT *"], &[]),
            (Form::Pattern, _) => (&["SELECT * WHERE {"], &["}"]),
            (Form::Construct, "CONSTRUCT") => {
                let has_pattern =
                    self.word("WHERE").is_some() || self.code.iter().filter(|it| **it == b'{').count() > 1;
                (&[], if has_pattern { &[] } else { &["WHERE {}"] })
            }
            (Form::Construct, _) => {
                return Err(Problem::new("must be a CONSTRUCT")
                    .advise("such as `CONSTRUCT { [] a plant:Alarm ; plant:pump ?pump }`")
                    .at(span));
            }
        };
        let added = |texts: &[&'t str]| texts.iter().map(|text| (*text, None)).collect::<Vec<_>>();
        Ok([self.pieces(0..start), added(before), self.pieces(start..self.text.len()), added(after)].concat())
    }

    fn unknown_prefix(&self, prefixes: &Prefixes) -> Option<Problem> {
        let start = self.prologue();
        let own =
            self.words().take_while(|(_, span)| span.start < start).filter_map(|(word, _)| word.strip_suffix(':'));
        let known: Vec<_> = own.chain(prefixes.iter().map(|(prefix, _)| prefix)).chain(["_", "field"]).collect();
        self.words().find_map(|(word, span)| {
            let (prefix, name) = word.split_once(':').filter(|(prefix, _)| !known.contains(prefix))?;
            let error = prefixes.unknown(prefix, name);
            let problem = Problem { help: error.help(), ..Problem::new(format!("has the {error}")) };
            Some(problem.coded(Code::UnknownPrefix).at(Some(span)))
        })
    }
}

pub(super) fn too_deep() -> Problem {
    Problem::new("is nested too deeply").advise("name its parts with BIND, or share the work among several steps")
}

/// The parser lists every character that could have come next, which helps nobody; but some of the list are sentences.
fn mistake(error: &str, spaced: &str, pieces: &[Piece<'_>]) -> Problem {
    let offset = || {
        let (line, column) = error.strip_prefix("error at ")?.split_once(": ")?.0.split_once(':')?;
        let start: usize =
            spaced.split_inclusive('\n').take(line.parse::<usize>().ok()?.checked_sub(1)?).map(str::len).sum();
        Some(start + spaced.get(start..)?.char_indices().nth(column.parse::<usize>().ok()?.checked_sub(1)?)?.0)
    };
    let (offset, mut end) = (offset().unwrap_or(spaced.len()), 0);
    let found = pieces.iter().find(|(text, _)| {
        end += text.len() + GAP.len();
        offset < end
    });
    let last = || pieces.iter().rev().find_map(|(_, span)| span.clone());
    let mut expected =
        error.split_once("expected ").map_or("", |(_, all)| all).trim_start_matches("one of ").split(", ");
    let rule = expected.find(|it| {
        ["The ", "SELECT ", "BIND ", "Duplicated ", "Unexpected "].iter().any(|start| it.starts_with(start))
    });
    match (rule, found) {
        (Some(rule), _) => Problem::new(format!("is not valid SPARQL: {rule}"))
            .advise("beside an aggregate, select only what GROUP BY names; AS and BIND need a new variable")
            .at(found.and_then(|(_, span)| span.clone()).or_else(last)),
        (None, Some((text, Some(span)))) => {
            Problem::new(format!("cannot be read at `{:.40}`", text.lines().next().unwrap_or(text)))
                .advise(remedy(text, pieces.iter().take_while(|(_, at)| at.as_ref() != Some(span)).last()))
                .at(Some(span.clone()))
        }
        _ => Problem::new("cannot be read to its end").advise(UNFINISHED).at(last()),
    }
}

/// For what cannot be read, which is often a habit from another language.
fn remedy(text: &str, before: Option<&Piece<'_>>) -> &'static str {
    let number = before.and_then(|(it, _)| it.rsplit(['(', '<', '>', '=']).next()).unwrap_or_default();
    let is_unit =
        Quantity::parse(&format!("{number} {}", text.trim_end_matches(')'))).is_ok_and(|it| it.unit.is_some());
    match text.to_ascii_uppercase().as_str() {
        _ if text.starts_with('}') => UNFINISHED,
        _ if text.contains("==") || text.contains("<>") => "compare with `=` and `!=`",
        "AND" | "OR" => "logic is written `&&`, `||` and `!`",
        _ if is_unit => "write a number with a unit in quotes, as in \"176 °F\"",
        _ => "look for a slip here, or for a missing `.`, `;` or bracket just before",
    }
}
