//! The members of a fleet that a task has heard from, and which of them have gone silent.

use penstock_model::{invocation::InputStream, schema::Field};
use penstock_sdk::{Batch, Key, Picked, SetupError, Slot, Time, Value, pick};
use serde::{Deserialize, Serialize};

use super::watch::Listening;
use crate::{
    state::{Stored, Table, Whole},
    time::SECOND,
};

/// A member that was retired must not count as silent for ever.
const FORGOTTEN_AFTER: Time = 24 * 3600 * SECOND;
/// These bound the memory that a stream with wild keys can take.
const MOST_MEMBERS: usize = 100_000;
const LONGEST_TEXT: usize = 256;
/// Nobody falls silent in a backlog, so no more of its events than this are looked at in a second.
const BACKLOG_SAMPLE: usize = 10_000;
const MOST_NAMED: usize = 20;

/// Stored only when it first shows, falls silent or comes back.
#[derive(Default, Serialize, Deserialize)]
struct Member {
    silent_since: Option<Time>,
    #[serde(skip)]
    heard: Time,
}

impl Whole for Member {}

#[derive(Default)]
pub struct Roster {
    /// Empty unless the stream is a fleet with a frequency.
    key: Vec<Slot>,
    silent_after: Time,
    /// Other tasks read the stream too.
    is_shared: bool,
    /// The batch has events whose members may send their next to any task.
    has_strays: bool,
    members: Table<Key, Member>,
    /// A second of the wall clock, and the events of a backlog that were looked at in it.
    sampled: (Time, usize),
    /// When events were last passed over, which may have been anybody's.
    passed_over: Time,
}

impl Roster {
    pub fn new(stream: &InputStream, tasks: u32) -> Result<Self, SetupError> {
        let Some(watch) = &stream.watch else { return Ok(Self::default()) };
        let slot =
            |name: &String| Slot::find(&stream.fields, name).ok_or_else(|| SetupError::UnknownField(name.clone()));
        let key = watch.member.iter().map(slot).collect::<Result<_, _>>()?;
        Ok(Self { key, silent_after: watch.silent_after.nanos(), is_shared: tasks > 1, ..Self::default() })
    }

    pub fn table(&mut self) -> &mut dyn Stored {
        &mut self.members
    }

    pub fn is_kept(&self) -> bool {
        !self.key.is_empty()
    }

    /// Says that the next batch has records without a Kafka key, which producers spread as they like.
    pub fn note_keyless(&mut self) {
        self.has_strays = self.is_shared;
    }

    /// Says that the topic has more partitions now, so that members may have moved to another task.
    pub fn note_growth(&mut self) {
        for id in self.members.ids().filter(|_| self.is_shared) {
            if self.members.get(id).is_some() {
                self.members.remove(id);
            }
        }
    }

    pub fn hear(&mut self, batch: &Batch, now: Time, in_backlog: bool) {
        if !self.is_kept() || std::mem::take(&mut self.has_strays) {
            self.passed_over = now;
            return;
        }
        if in_backlog {
            let before = if self.sampled.0 == now / SECOND { self.sampled.1 } else { 0 };
            self.sampled = (now / SECOND, before + batch.len());
            if before >= BACKLOG_SAMPLE {
                self.passed_over = now;
                return;
            }
        }
        let mut room = Picked::new();
        for (_, values) in batch.iter() {
            let key = pick(&self.key, values, &mut room);
            let found = self.members.find_by(key, |other| **other == *key).or_else(|| {
                let has_room = self.members.len() < MOST_MEMBERS && key.iter().all(can_name);
                has_room.then(|| self.members.insert(key.into(), Member::default()))
            });
            let Some((id, (_, member))) = found.and_then(|id| Some((id, self.members.unstored(id)?))) else { continue };
            member.heard = now;
            if member.silent_since.take().is_some() {
                self.members.change(id);
            }
        }
    }

    /// Finds those that have fallen silent, and forgets those that have been for long.
    pub fn call_roll(&mut self, listening: Listening) {
        for id in self.members.ids() {
            let Some((_, member)) = self.members.get(id) else { continue };
            let is_due = |since: Time| listening.until.saturating_sub(since) > FORGOTTEN_AFTER;
            let is_quiet = listening.quiet(member.heard.max(self.passed_over)) >= self.silent_after;
            if !self.is_kept() || member.silent_since.is_some_and(is_due) {
                self.members.remove(id);
            } else if is_quiet && member.silent_since.is_none() {
                self.members.change(id).into_iter().for_each(|(_, it)| it.silent_since = Some(listening.until));
            }
        }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// How many are silent, and the first of them in the order of their keys.
    pub fn silent(&self) -> (usize, Vec<&Key>) {
        let silent = self.members.iter().filter(|(_, member)| member.silent_since.is_some());
        let mut keys: Vec<&Key> = silent.map(|(key, _)| key).collect();
        let count = keys.len();
        if count > MOST_NAMED {
            keys.select_nth_unstable(MOST_NAMED);
            keys.truncate(MOST_NAMED);
        }
        keys.sort_unstable();
        (count, keys)
    }
}

/// The fields and the unused ones with which to decode the key as well, unchecked; `None` if it is used anyway.
pub fn with_key(stream: &InputStream) -> Option<(Vec<Field>, Vec<String>)> {
    let key = &stream.watch.as_ref()?.member;
    let holds_key = |name: &String| key.iter().any(|part| part == name || part.starts_with(&format!("{name}.")));
    let (read, unused): (Vec<_>, Vec<_>) = stream.unused.iter().cloned().partition(holds_key);
    let mut fields = stream.fields.clone();
    relax(&mut fields, "", &|name| read.iter().any(|it| it == name));
    (!read.is_empty()).then_some((fields, unused))
}

/// Lets the chosen fields, and all inside them, have any value of their type, or none.
fn relax(fields: &mut [Field], prefix: &str, is_chosen: &dyn Fn(&str) -> bool) {
    for field in fields {
        let name = format!("{prefix}{}", field.name);
        if is_chosen(&name) {
            (field.optional, field.range, field.one_of) = (true, None, Vec::new());
            relax(&mut field.fields, "", &|_| true);
            relax(field.items.as_deref_mut().map(std::slice::from_mut).unwrap_or_default(), "", &|_| true);
        } else {
            relax(&mut field.fields, &format!("{name}."), is_chosen);
        }
    }
}

fn can_name(part: &Value) -> bool {
    match part {
        Value::Null | Value::Object(_) | Value::List(_) => false,
        Value::Text(text) => text.len() <= LONGEST_TEXT,
        _ => true,
    }
}
