//! Finds events and fields by their paths, in a payload that is JSON or can be turned into it.

use std::collections::{BTreeMap, BTreeSet};

use penstock_model::{
    invocation::{InputStream, MessageRules},
    resources::{FieldSource, payload_fields},
    schema::{self, FieldType},
};
use penstock_sdk::SetupError;
use serde_json::value::RawValue;
use smol_str::SmolStr;

use super::{
    convert,
    events::{Events, Flaw},
    target::Target,
    unpacker::{Placed, source},
};
use crate::{
    connect::Unavailable,
    formats::{Reader, json::write_text},
};

pub type Object<'a> = BTreeMap<SmolStr, &'a RawValue>;

pub struct Tree {
    /// None for JSON.
    reader: Option<Reader>,
    converted: Vec<u8>,
    /// For CSV of several rows, the header that may come first.
    header: Option<String>,
    shape: Shape,
}

struct Shape {
    /// To the events, if there may be several.
    path: Option<Vec<String>>,
    /// For each object on that path and for the event, the fields in it that have a path, and the rest of that.
    placed: Vec<Vec<(Target, Vec<String>)>>,
    /// Some field is in the event under its own name.
    has_members: bool,
    /// Members of the event that only a path leads into. They are no drift.
    hidden: BTreeSet<String>,
}

impl Tree {
    pub fn new(fields: Vec<Placed>, input: &InputStream, rules: &MessageRules) -> Result<Self, SetupError> {
        let path = rules.events.as_deref().map(source).transpose()?.and_then(FieldSource::path);
        let to_events = path.as_deref().unwrap_or_default();
        let mut placed: Vec<_> = (0..=to_events.len()).map(|_| Vec::new()).collect();
        let mut own_names = BTreeSet::new();
        for (target, source) in fields {
            if let Some(mut names) = source.and_then(FieldSource::path) {
                let depth = names.iter().zip(to_events).take_while(|(one, other)| one == other).count();
                placed[depth].push((target, names.split_off(depth)));
            } else {
                own_names.extend(target.field.was.and_then(|was| was.name).into_iter().chain([target.field.name]));
            }
        }
        let entered = placed.last().into_iter().flatten().filter_map(|(_, rest)| rest.first());
        let hidden = entered.filter(|name| !own_names.contains(*name)).cloned().collect();

        let (format, fields) =
            (&input.grounding.format, payload_fields(&input.fields, rules.events.as_deref(), &rules.sources));
        let columns = schema::walk(&fields).into_iter().filter(|(_, field)| field.r#type != FieldType::Object);
        let columns: Vec<_> = columns.map(|(name, _)| name).collect();
        Ok(Self {
            reader: (format != "json").then(|| Reader::new(&input.grounding, &fields)).transpose()?,
            converted: Vec::new(),
            header: (format == "csv" && path.is_some()).then(|| columns.join(",")),
            shape: Shape { path, placed, has_members: !own_names.is_empty(), hidden },
        })
    }

    pub fn read(&mut self, payload: &[u8], events: &mut Events) -> Result<Result<(), String>, Unavailable> {
        let Some(reader) = &mut self.reader else { return Ok(self.shape.read(payload, events)) };
        let Some(header) = &self.header else {
            return Ok(convert(reader, payload, &mut self.converted)?.and_then(|json| self.shape.read(json, events)));
        };
        let mut rows = rows(payload).peekable();
        rows.next_if(|row| row.iter().filter(|byte| **byte != b'"').eq(header.as_bytes()));
        for row in rows {
            let added = match convert(reader, row, &mut self.converted)? {
                Ok(json) => self.shape.read(json, events),
                Err(why) => events.push_broken(Flaw::Unreadable(why), &[], row),
            };
            if added.is_err() {
                return Ok(added);
            }
        }
        Ok(Ok(()))
    }
}

impl Shape {
    fn read(&self, json: &[u8], events: &mut Events) -> Result<(), String> {
        let (json, around) = (without_mark(json), &mut Vec::new());
        if self.path.is_none() {
            return self.walk(str::from_utf8(json).map_err(|_| NO_TEXT)?.trim(), 0, around, events);
        }
        if let Ok(whole) = serde_json::from_slice::<&RawValue>(json) {
            return self.enter(whole.get(), 0, around, events);
        }
        let mut lines = json.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
        lines.try_for_each(|line| match str::from_utf8(line) {
            Ok(line) => self.walk(line, 0, around, events),
            Err(_) => events.push_broken(Flaw::Unreadable(NO_TEXT.to_owned()), &[], line),
        })
    }

    /// Walks each item of a list. Any other value stands for a list of one, as XML has it.
    fn enter(&self, json: &str, depth: usize, around: &mut Vec<u8>, events: &mut Events) -> Result<(), String> {
        match json.starts_with('[').then(|| serde_json::from_str::<Vec<&RawValue>>(json)) {
            Some(Ok(items)) => items.iter().try_for_each(|item| self.walk(item.get(), depth, around, events)),
            _ => self.walk(json, depth, around, events),
        }
    }

    /// `around` has the members that come from the objects around this one, so each is looked for only once.
    fn walk(&self, json: &str, depth: usize, around: &mut Vec<u8>, events: &mut Events) -> Result<(), String> {
        let (path, placed) = (self.path.as_deref().unwrap_or_default(), &self.placed[depth]);
        let is_bare = depth == path.len() && !self.has_members && placed.iter().all(|(_, rest)| rest.is_empty());
        let object = match if is_bare { Ok(Object::new()) } else { serde_json::from_str(json) } {
            Ok(object) => object,
            // Nothing at all is known of it, so no condition can tell that it is of another kind.
            Err(why) if depth == 0 && self.path.is_none() => return Err(no_object(json, &why)),
            Err(why) => {
                let is_json = serde_json::from_str::<&RawValue>(json).is_ok();
                let flaw = if is_json { Flaw::Lacking } else { Flaw::Unreadable };
                return events.push_broken(flaw(no_object(json, &why)), around, json.as_bytes());
            }
        };
        let before = around.len();
        for (target, rest) in placed {
            match rest.split_first() {
                Some((first, rest)) => target.json(find(&object, first, rest).unwrap_or("null"), around),
                None => target.bare(json, around),
            }
        }
        let added = match path.get(depth).map(|name| object.get(name.as_str()).filter(|it| it.get() != "null")) {
            Some(Some(inner)) => self.enter(inner.get(), depth + 1, around, events),
            Some(None) => {
                let why = format!("it has no `payload.{}`, in which its events should be", path[..=depth].join("."));
                events.push_broken(Flaw::Lacking(why), around, json.as_bytes())
            }
            None => events.push(None, |out| {
                for (name, value) in object.iter().filter(|(name, _)| self.shows(name)) {
                    write_text(name, out);
                    out.push(b':');
                    out.extend_from_slice(value.get().as_bytes());
                    out.push(b',');
                }
                out.extend_from_slice(around);
            }),
        };
        around.truncate(before);
        added
    }

    fn shows(&self, member: &str) -> bool {
        self.has_members && !self.hidden.contains(member)
    }
}

const NO_TEXT: &str = "it is not UTF-8 text";

fn no_object(json: &str, why: &serde_json::Error) -> String {
    match why.is_data() {
        true if json.starts_with('[') => {
            "it is a list; for a list of events, write `message: {events: payload}`".into()
        }
        true => "it is a single value, and not an object".to_owned(),
        false => format!("it is not a JSON object: {why}"),
    }
}

fn find<'a>(object: &Object<'a>, first: &str, rest: &[String]) -> Option<&'a str> {
    let inner = |outer: &'a str, name: &String| {
        serde_json::from_str::<Object<'a>>(outer).ok()?.get(name.as_str()).copied().map(RawValue::get)
    };
    rest.iter().try_fold(object.get(first).copied()?.get(), inner)
}

pub fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// The rows of CSV that are not blank. A quote that is never closed spoils only its own line.
fn rows(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    // Once a quote has stayed open to the end, looking that far again for each row would take too long.
    let (mut rest, mut heeds_quotes) = (without_mark(text), true);
    let rows = std::iter::from_fn(move || {
        let (mut is_quoted, mut may_open) = (false, true);
        let end = rest.iter().position(|&byte| {
            let toggles = heeds_quotes && byte == b'"' && (is_quoted || may_open);
            is_quoted ^= toggles;
            may_open = toggles || byte == b',';
            byte == b'\n' && !is_quoted
        });
        heeds_quotes &= !is_quoted;
        let end = end.or_else(|| memchr::memchr(b'\n', rest).filter(|_| is_quoted));
        let row = rest.split_off(..end.map_or(rest.len(), |end| end + 1)).filter(|row| !row.is_empty())?;
        let row = row.strip_suffix(b"\n").unwrap_or(row);
        Some(row.strip_suffix(b"\r").unwrap_or(row))
    });
    rows.filter(|row| !row.trim_ascii().is_empty())
}
