//! Reads YAML and JSON into documents, by kubectl's rules and within limits.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::Arc,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use indexmap::IndexMap;
use penstock_planner::Severity;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_saphyr::granit_parser::{self, ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, Tag};

use super::{
    node::{Content, Entry, Node},
    scalar,
};

const MAX_DEPTH: usize = 100;
const MAX_VALUES: usize = 2_000_000;
/// What all aliases of one file may expand to.
const MAX_ALIAS_BYTES: usize = 16 << 20;

/// Something wrong with a file's text.
#[derive(Debug)]
pub struct Flaw {
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<String>,
    pub severity: Severity,
}

pub struct Parsed {
    pub root: Arc<Node>,
    /// They matter only if the document turns out to be one of ours.
    pub flaws: Vec<Flaw>,
}

impl Flaw {
    pub fn error(span: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: Some(help.into()), severity: Severity::Error }
    }
}

/// Every document of a text, or the reason why it cannot be read. A broken one does not hide the others.
pub fn parse(text: &str) -> Vec<Result<Parsed, Flaw>> {
    let is_divider = |&at: &usize| text[at + 3..].chars().next().is_none_or(char::is_whitespace);
    let ends = text.match_indices("\n---").map(|(at, _)| at + 1).filter(is_divider).chain([text.len()]);
    let mut builder = Builder { text, ..Builder::default() };
    let mut start = 0;
    for end in ends {
        if let Err(flaw) = builder.read_part(start..end) {
            builder.documents.push(Err(flaw));
            builder.open.clear();
            builder.anchors.clear();
            builder.flaws.clear();
        }
        if builder.values > MAX_VALUES || builder.alias_bytes > MAX_ALIAS_BYTES {
            break;
        }
        start = end;
    }
    builder.documents
}

fn json_object_length(text: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    (text.trim_start().starts_with('{') && values.next()?.is_ok()).then(|| values.byte_offset())
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    open: Vec<Collection>,
    anchors: HashMap<usize, Arc<Node>>,
    values: usize,
    alias_bytes: usize,
    flaws: Vec<Flaw>,
    documents: Vec<Result<Parsed, Flaw>>,
}

/// A list or map whose end has not come yet. A map's children are its keys and values in turn.
struct Collection {
    start: usize,
    anchor: usize,
    children: Vec<Arc<Node>>,
}

impl Builder<'_> {
    fn read_part(&mut self, Range { mut start, end }: Range<usize>) -> Result<(), Flaw> {
        // JSON objects may follow each other with nothing between them, which YAML does not allow.
        while let Some(length) = json_object_length(&self.text[start..end]) {
            self.read(start..start + length)?;
            start += length;
        }
        self.read(start..end)
    }

    fn read(&mut self, part: Range<usize>) -> Result<(), Flaw> {
        let options = granit_parser::options! { emit_comments: false };
        let bytes = |span: Span| {
            let range = span.byte_range().unwrap_or_default();
            part.start + range.start..part.start + range.end
        };
        for next in Parser::new_from_str_with_options(&self.text[part.clone()], options) {
            let (event, span) = next.map_err(|error| self.syntax_error(&error, part.clone()))?;
            self.take(event, bytes(span))?;
        }
        Ok(())
    }

    fn take(&mut self, event: Event<'_>, span: Range<usize>) -> Result<(), Flaw> {
        let (node, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let value = self.scalar(&value, style, tag.as_deref(), &span);
                (Node::new(span, Content::Scalar(value)), anchor_id)
            }
            Event::Alias { anchor_id, .. } => (self.alias(anchor_id, span)?, 0),
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                self.open.push(Collection { start: span.start, anchor: anchor_id, children: Vec::new() });
                return if self.open.len() > MAX_DEPTH { Err(too_deep(span)) } else { Ok(()) };
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Collection { start, anchor, children }) = self.open.pop() else { return Ok(()) };
                let is_list = matches!(event, Event::SequenceEnd { .. });
                let content = if is_list { Content::List(children) } else { Content::Map(self.entries(&children)) };
                (Node::new(start..span.end.max(start), content), anchor)
            }
            _ => return Ok(()),
        };
        self.values += 1;
        if self.values > MAX_VALUES {
            let message = format!("this file has more keys and values than the limit of {MAX_VALUES}");
            return Err(Flaw::error(node.span.clone(), message, "split the file"));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => {
                self.anchors.clear();
                self.documents.push(Ok(Parsed { root: node, flaws: std::mem::take(&mut self.flaws) }));
            }
        }
        Ok(())
    }

    fn scalar(&mut self, word: &str, style: ScalarStyle, tag: Option<&Tag>, span: &Range<usize>) -> Value {
        if tag.is_some_and(|tag| tag.core_suffix() == Some("binary"))
            && let Ok(bytes) = BASE64_STANDARD.decode(word.split_whitespace().collect::<String>())
        {
            return String::from_utf8_lossy(&bytes).into();
        }
        let is_text = match tag {
            Some(tag) => !matches!(tag.core_suffix(), Some("int" | "float" | "bool" | "null")),
            None => !matches!(style, ScalarStyle::Plain { .. }),
        };
        if is_text {
            return word.into();
        }
        let Some(value) = scalar::resolve(word) else {
            let help = format!("write a finite number, or quote it (\"{word}\") to make it text");
            self.flaws.push(Flaw::error(span.clone(), format!("a manifest cannot hold `{word}`"), help));
            return Value::Null;
        };
        if value.is_number() && scalar::is_surprising(word, &value) {
            let help = format!("drop the leading zero, or quote it (\"{word}\") to make it text");
            self.warn(span, format!("`{word}` is read as the octal number {value}, here as by kubectl"), help);
        }
        value
    }

    fn alias(&mut self, anchor: usize, span: Range<usize>) -> Result<Arc<Node>, Flaw> {
        let Some(node) = self.anchors.get(&anchor) else {
            return Err(Flaw::error(span, "this alias stands inside its own anchor", "write the value out"));
        };
        self.alias_bytes += node.size;
        if self.alias_bytes > MAX_ALIAS_BYTES {
            let message = format!("the aliases of this file expand past the limit of {} MiB", MAX_ALIAS_BYTES >> 20);
            return Err(Flaw::error(span, message, "use fewer aliases inside anchors, or split the file"));
        }
        if self.open.len() + node.depth > MAX_DEPTH { Err(too_deep(span)) } else { Ok(node.clone()) }
    }

    fn entries(&mut self, children: &[Arc<Node>]) -> IndexMap<String, Entry> {
        let mut entries = IndexMap::new();
        let mut written = HashSet::new();
        for [key, value] in children.as_chunks().0 {
            if self.word(key) == "<<" {
                self.merge(value, &mut entries);
            } else if let Some(name) = self.key(key) {
                if !written.insert(name.clone()) {
                    let help = "remove one of them; between two resources, a line of `---` may be missing";
                    self.flaws.push(Flaw::error(key.span.clone(), format!("the key `{name}` is given twice"), help));
                }
                entries.insert(name, Entry { key: key.clone(), value: value.clone() });
            }
        }
        entries
    }

    /// As in kubectl, merged keys replace those above the `<<`, and the first of several maps wins.
    fn merge(&mut self, merged: &Arc<Node>, entries: &mut IndexMap<String, Entry>) {
        let maps = if let Content::List(maps) = &merged.content { maps } else { std::slice::from_ref(merged) };
        for map in maps.iter().rev() {
            match &map.content {
                Content::Map(more) => entries.extend(more.clone()),
                _ => self.flaws.push(Flaw::error(
                    map.span.clone(),
                    "`<<` merges only maps",
                    "give it a map, an alias of one, or a list of those",
                )),
            }
        }
    }

    fn key(&mut self, key: &Node) -> Option<String> {
        match key.scalar() {
            Some(Value::String(name)) => Some(name.clone()),
            Some(value @ (Value::Bool(_) | Value::Number(_))) => {
                let word = self.word(key).to_owned();
                if value.is_boolean() && scalar::is_surprising(&word, value) {
                    let message = format!("the key `{word}` is read as `{value}`, here as by kubectl");
                    self.warn(&key.span, message, format!("quote it: \"{word}\""));
                }
                Some(value.to_string())
            }
            _ => {
                let help = "quote it; a template's `{{ }}` must be filled in before the file is read";
                self.flaws.push(Flaw::error(key.span.clone(), "a key must be text", help));
                None
            }
        }
    }

    fn word(&self, node: &Node) -> &str {
        self.text.get(node.span.clone()).unwrap_or_default()
    }

    fn warn(&mut self, span: &Range<usize>, message: String, help: String) {
        self.flaws.push(Flaw { severity: Severity::Warning, ..Flaw::error(span.clone(), message, help) });
    }

    fn syntax_error(&self, error: &ScanError, part: Range<usize>) -> Flaw {
        let at = self.text.floor_char_boundary(part.start + error.marker().byte_offset().unwrap_or(0));
        if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
            return too_deep(at..at);
        }
        let (before, after) = self.text.split_at(at);
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        let line = &self.text[line_start..at + after.find('\n').unwrap_or(after.len())];
        let help = if line.starts_with("```") {
            Some("remove the lines of the Markdown code fence")
        } else if line.trim_start_matches(' ').starts_with('\t') {
            Some("indent with spaces, not tabs")
        } else if self.text[part].contains(":\u{a0}") || line.contains('\u{a0}') {
            Some("the file holds no-break spaces, as text copied from a web page does; replace them with spaces")
        } else if after.starts_with(['%', '@', '`', '>', '|', '*', '!', ':']) {
            Some("put quotes around a value that starts with a sign or holds `: `")
        } else {
            None
        };
        let message = format!("this is not valid YAML or JSON: {}", error.info());
        Flaw { span: at..at, message, help: help.map(Into::into), severity: Severity::Error }
    }
}

fn too_deep(span: Range<usize>) -> Flaw {
    Flaw::error(span, format!("this is nested deeper than the limit of {MAX_DEPTH} levels"), "make it flatter")
}
