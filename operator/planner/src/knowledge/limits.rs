//! Limits on RDF input, and the checks that keep a text from a parser that it would stall or overflow.

use std::{iter, thread};

use quick_xml::events::Event;
use serde_json::Value;

use super::Problem;

const MIB: usize = 1 << 20;
/// For all the text of one graph, unzipped.
pub(super) const MAX_BYTES: usize = 64 * MIB;
pub(super) const MAX_TRIPLES: usize = 1_000_000;
/// For all the terms of one graph, with prefixes and entities written out.
const MAX_EXPANDED_BYTES: usize = 256 * MIB;
const MAX_NESTING: usize = 128;
/// The steps of one piece of reasoning over a whole model.
pub(crate) const EFFORT: usize = 20_000_000;
/// The steps of one question about two classes.
pub(super) const QUESTION_EFFORT: usize = 1_000_000;
/// How often a thing's class may follow from that of another thing.
pub(super) const ROUNDS: usize = 32;
/// The restrictions on a property with which each is compared.
pub(super) const COMPARED_RESTRICTIONS: usize = 200;
/// Levels of definitions behind one test of a class.
pub(crate) const CLASS_DEPTH: usize = 96;
/// Operations and names in the tests of one parameter, or in one `isA`.
pub(crate) const CLASS_OPERATIONS: usize = 100_000;
/// On an XML element and those around it together. Each is compared with the others.
const MAX_ATTRIBUTES: usize = 512;
const MAX_ENTITY_BYTES: usize = 16 << 10;
/// In one JSON-LD context. Definitions that build on each other are resolved by recursion.
const MAX_CONTEXT_TERMS: usize = 5_000;
/// The number of JSON-LD contexts, times the terms of the largest. Each context copies the one around it.
const MAX_CONTEXT_COPIES: usize = 5_000_000;
const PARSER_STACK_BYTES: usize = 256 * MIB;

/// What one graph has used up.
#[derive(Default)]
pub(super) struct Budget {
    bytes: usize,
    triples: usize,
    expanded_bytes: usize,
}

impl Budget {
    pub fn bytes_left(&self) -> usize {
        MAX_BYTES.saturating_sub(self.bytes)
    }

    pub fn spend_text(&mut self, bytes: usize) -> Result<(), Problem> {
        self.bytes += bytes;
        within(self.bytes, MAX_BYTES, || format!("the graph holds more than {} MiB, unzipped", MAX_BYTES / MIB))
    }

    pub fn spend_triple(&mut self, bytes: usize) -> Result<(), Problem> {
        self.triples += 1;
        self.expanded_bytes += bytes;
        within(self.triples, MAX_TRIPLES, || format!("the graph holds more than {MAX_TRIPLES} triples"))?;
        check_expansion(self.expanded_bytes)
    }
}

fn check_expansion(bytes: usize) -> Result<(), Problem> {
    within(bytes, MAX_EXPANDED_BYTES, || format!("its terms expand to more than {} MiB", MAX_EXPANDED_BYTES / MIB))
}

fn check_depth(depth: usize) -> Result<(), Problem> {
    within(depth, MAX_NESTING, || format!("it nests deeper than {MAX_NESTING} levels"))
}

fn within(amount: usize, limit: usize, message: impl FnOnce() -> String) -> Result<(), Problem> {
    if amount <= limit { Ok(()) } else { Err(Problem::new(message())) }
}

/// A thread for a parser that recurses, whose stack holds whatever the limits let through.
pub(crate) fn large_stack() -> thread::Builder {
    thread::Builder::new().stack_size(PARSER_STACK_BYTES)
}

pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Problem> {
    thread::scope(|scope| {
        let worker = large_stack().spawn_scoped(scope, work);
        let worker = worker.map_err(|error| Problem::new(format!("no thread could be started to read it: {error}")))?;
        worker.join().map_err(|_| Problem::new("the parser failed on it"))
    })
}

/// Limits the brackets of Turtle, JSON and SPARQL.
pub(crate) fn check_nesting(text: &str) -> Result<(), Problem> {
    let mut depth = 0usize;
    for (offset, token) in tokens(text.as_bytes()) {
        match token {
            b"(" | b"[" | b"{" => depth += 1,
            b")" | b"]" | b"}" => depth = depth.saturating_sub(1),
            _ => continue,
        }
        check_depth(depth).map_err(|problem| problem.at_offset(text.as_bytes(), offset))?;
    }
    Ok(())
}

/// Strings, IRIs, comments and escapes whole, and all else byte by byte, each with its offset.
pub(crate) fn tokens(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut offset = 0;
    iter::from_fn(move || {
        let rest = &text[offset..];
        let until = |ends: &[u8]| rest[1..].iter().position(|byte| ends.contains(byte)).map_or(rest.len(), |at| at + 1);
        let length = match *rest.first()? {
            quote @ (b'"' | b'\'') => string_length(rest, if rest.starts_with(&[quote; 3]) { 3 } else { 1 }),
            b'#' => until(b"\r\n"),
            b'<' => Some(until(b"<> \n\"{}")).filter(|end| rest.get(*end) == Some(&b'>')).unwrap_or(1),
            b'\\' => 2,
            _ => 1,
        };
        let token = &rest[..length.min(rest.len())];
        offset += token.len();
        Some((offset - token.len(), token))
    })
}

fn string_length(text: &[u8], quotes: usize) -> usize {
    let mut end = quotes;
    while end < text.len() && !text[end..].starts_with(&text[..quotes]) {
        end += if text[end] == b'\\' { 2 } else { 1 };
    }
    end + quotes
}

pub(super) fn check_json_ld(text: &str) -> Result<(), Problem> {
    check_nesting(text)?;
    let text = text.as_bytes();
    let (mut contexts, mut largest) = (0, 0);
    let is_context =
        |token: &[u8]| token.len() > 1 && serde_json::from_slice(token).ok() == Some("@context".to_owned());
    for (offset, key) in tokens(text).filter(|(_, token)| is_context(token)) {
        let Some(rest) = text[offset + key.len()..].trim_ascii_start().strip_prefix(b":") else { continue };
        let Some(Ok(context)) = serde_json::Deserializer::from_slice(rest).into_iter::<Value>().next() else {
            continue;
        };
        for part in context.as_array().map_or(std::slice::from_ref(&context), Vec::as_slice) {
            contexts += 1;
            largest = largest.max(part.as_object().map_or(0, |terms| terms.len()));
            check_context(part, contexts, largest).map_err(|problem| problem.at_offset(text, offset))?;
        }
    }
    Ok(())
}

fn check_context(context: &Value, contexts: usize, largest: usize) -> Result<(), Problem> {
    if let Some(url) = context.as_str().or_else(|| context["@import"].as_str()) {
        let message = format!("it needs the remote context `{url}`, and Penstock fetches nothing");
        return Err(Problem::new(message).with_help("write the context into the document"));
    }
    within(largest, MAX_CONTEXT_TERMS, || format!("a context defines more than {MAX_CONTEXT_TERMS} terms"))?;
    within(contexts * largest, MAX_CONTEXT_COPIES, || "it has too many contexts for their size".into())
}

pub(super) fn check_xml(text: &str) -> Result<(), Problem> {
    let mut reader = quick_xml::Reader::from_str(text);
    // For each open element, its attributes and those of the elements around it.
    let mut open: Vec<usize> = Vec::new();
    let mut entity_bytes = 0;
    let references = text.matches('&').count();
    loop {
        let checked = match reader.read_event() {
            Ok(ref event @ (Event::Start(ref element) | Event::Empty(ref element))) => {
                let attributes = open.last().unwrap_or(&0) + element.attributes().with_checks(false).count();
                open.extend(matches!(event, Event::Start(_)).then_some(attributes));
                within(attributes, MAX_ATTRIBUTES, || format!("an element has more than {MAX_ATTRIBUTES} attributes"))
                    .and(check_depth(open.len()))
            }
            Ok(Event::End(_)) => {
                open.pop();
                Ok(())
            }
            Ok(Event::DocType(declarations)) => {
                entity_bytes = longest_entity(&declarations, entity_bytes);
                let message = || format!("an entity may expand to more than {} KiB", MAX_ENTITY_BYTES >> 10);
                within(entity_bytes, MAX_ENTITY_BYTES, message)
                    .and_then(|()| check_expansion(entity_bytes * references))
            }
            Ok(Event::Eof) if open.is_empty() => return Ok(()),
            Ok(Event::Eof) => Err(Problem::new("it ends inside an element")),
            Ok(_) => Ok(()),
            Err(error) => Err(Problem::new(error.to_string())),
        };
        checked.map_err(|problem| problem.at_offset(text.as_bytes(), reader.buffer_position() as usize))?;
    }
}

/// An upper bound: each reference counts as the longest entity before it.
fn longest_entity(declarations: &[u8], longest: usize) -> usize {
    let entities = declarations.split(|byte| *byte == b'<').filter(|piece| piece.starts_with(b"!ENTITY"));
    entities.fold(longest, |longest, entity| {
        let references = entity.iter().filter(|byte| **byte == b'&').count();
        longest.max(references.saturating_mul(longest).saturating_add(entity.len()))
    })
}
