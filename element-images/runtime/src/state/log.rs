//! Stores tables in one partition of a compacted topic.
//!
//! Each commit appends what changed, as a few large records called segments. When the log has grown to thrice what
//! the tables hold, a sweep writes every row again, a little with each commit, and then deletes the segments that
//! came before it. So a commit costs in proportion to its changes, and a restore in proportion to the state.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::Stored;
use crate::{Error, wire};

/// The version of the keys and of all that the tables write.
const VERSION: &str = "1";
/// Comes before the segment's number in the keys of an annex.
const ANNEX: &str = "annex/";
/// Well below Kafka's default limit on a record. Only a segment of exactly this size can end within an entry.
const SEGMENT_BYTES: usize = 256 * 1024;
/// What a segment counts for beyond its bytes, so that many tiny ones start a sweep too.
const SEGMENT_OVERHEAD: usize = 128;
/// No shorter log is worth a sweep, and a sweep writes at least this with each commit.
const SLACK_BYTES: usize = 32 * 1024;

/// Takes the topic, key and value of each record of a commit. One without a value deletes its key.
pub type Taker<'a> = dyn FnMut(&str, &str, Option<&[u8]>) -> Result<(), Error> + 'a;

pub struct Log {
    topic: String,
    /// The start of each key: `VERSION/RUN/SHAPE/`. The segment's number follows.
    prefix: String,
    /// The number and weight of each segment that is not deleted.
    segments: VecDeque<(u64, usize)>,
    weight: usize,
    next: u64,
    /// What the last sweep wrote.
    live_bytes: usize,
    sweep: Option<Sweep>,
    /// The bytes that the last commit wrote, and so about what the next needs.
    last_commit: usize,
    read: BTreeMap<u64, Vec<u8>>,
    /// Keys of other runs and shapes, which the next commit deletes.
    foreign: BTreeSet<String>,
    annex: Option<Box<Log>>,
}

struct Sweep {
    first_segment: u64,
    table: usize,
    written: usize,
}

impl Log {
    pub fn new(topic: &str, run: u64, shape: &str) -> Self {
        Self {
            topic: topic.to_owned(),
            prefix: format!("{VERSION}/{run}/{shape}/"),
            segments: VecDeque::new(),
            weight: 0,
            next: 0,
            live_bytes: 0,
            sweep: None,
            last_commit: 0,
            read: BTreeMap::new(),
            foreign: BTreeSet::new(),
            annex: None,
        }
    }

    /// A second log in the same topic, for tables that may be lost. An image of the first release refuses a table
    /// that it does not know, but deletes these keys as those of another shape.
    pub fn annex(&mut self) -> &mut Self {
        let Self { topic, prefix, annex, .. } = self;
        annex.get_or_insert_with(|| Box::new(Self { prefix: format!("{prefix}{ANNEX}"), ..Self::new(topic, 0, "") }))
    }

    pub fn topic(&self) -> &str {
        &self.topic
    }

    /// Nothing was restored or saved.
    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    /// Takes the topic's records, in their order, before [`Self::restore`].
    pub fn read(&mut self, key: &str, value: Option<&[u8]>) -> Result<(), Error> {
        if key.split('/').next() != Some(VERSION) {
            return Err(self.error(format!("the key `{key}` is not of format {VERSION}; a later release wrote it")));
        }
        let rest = key.strip_prefix(&self.prefix);
        if rest.is_some_and(|rest| rest.starts_with(ANNEX)) {
            return self.annex().read(key, value);
        }
        match (rest.and_then(|number| number.parse().ok()), value) {
            (Some(number), Some(value)) => drop(self.read.insert(number, value.to_vec())),
            (Some(number), None) => drop(self.read.remove(&number)),
            (None, Some(_)) => drop(self.foreign.insert(key.to_owned())),
            (None, None) => drop(self.foreign.remove(key)),
        }
        Ok(())
    }

    pub fn restore(&mut self, tables: &mut [&mut dyn Stored]) -> Result<(), Error> {
        // A commit at a time, so that the rows can take the memory that the segments give up.
        let mut entries = Vec::new();
        for (number, segment) in std::mem::take(&mut self.read) {
            if !self.segments.is_empty() && number != self.next {
                return Err(self.error(format!("segment {} is missing; the topic must only be compacted", self.next)));
            }
            self.note(number, segment.len());
            entries.extend_from_slice(&segment);
            if segment.len() != SEGMENT_BYTES {
                self.load(&entries, tables)?;
                entries.clear();
            }
        }
        self.load(&entries, tables)
    }

    fn load(&self, mut bytes: &[u8], tables: &mut [&mut dyn Stored]) -> Result<(), Error> {
        while !bytes.is_empty() {
            let loaded = wire::take(&mut bytes).and_then(|tag: u8| {
                tables.get_mut(usize::from(tag)).ok_or(wire::Error::DeserializeBadEnum)?.load(&mut bytes)
            });
            loaded.map_err(|why| self.error(why.to_string()))?;
        }
        Ok(())
    }

    /// Gives the records of one commit.
    pub fn save(&mut self, tables: &mut [&mut dyn Stored], take: &mut Taker<'_>) -> Result<(), Error> {
        let mut entries = Vec::with_capacity(self.last_commit + self.last_commit / 4);
        let obsolete_before = self.write(tables, &mut entries).map_err(|why| self.error(why.to_string()))?;
        self.last_commit = entries.len();
        for segment in entries.chunks(SEGMENT_BYTES) {
            take(&self.topic, &format!("{}{}", self.prefix, self.next), Some(segment))?;
            self.note(self.next, segment.len());
        }
        while let Some((number, weight)) = self.segments.pop_front_if(|(number, _)| *number < obsolete_before) {
            self.weight -= weight;
            take(&self.topic, &format!("{}{number}", self.prefix), None)?;
        }
        if self.sweep.is_none() && self.weight > 3 * self.live_bytes + SLACK_BYTES {
            self.sweep = Some(Sweep { first_segment: self.next, table: 0, written: 0 });
            tables.iter_mut().for_each(|table| table.begin_sweep());
        }
        std::mem::take(&mut self.foreign).iter().try_for_each(|key| take(&self.topic, key, None))
    }

    /// Returns the number of the first segment that is still needed, or 0 while all are.
    fn write(&mut self, tables: &mut [&mut dyn Stored], entries: &mut Vec<u8>) -> wire::Result<u64> {
        for (tag, table) in (0..).zip(tables.iter_mut()) {
            table.save(tag, entries)?;
        }
        let changes = entries.len();
        let Some(sweep) = self.sweep.as_mut().filter(|_| changes > 0) else { return Ok(0) };
        // Twice the changes, so that the sweep ends even while the tables grow.
        let until = 3 * changes + SLACK_BYTES;
        while let Some(table) = tables.get_mut(sweep.table) {
            if !table.rewrite(sweep.table as u8, entries, until)? {
                sweep.written += entries.len() - changes;
                return Ok(0);
            }
            sweep.table += 1;
        }
        // With the changes, which stand for the rows that it did not need to write.
        self.live_bytes = sweep.written + entries.len();
        Ok(self.sweep.take().map_or(0, |sweep| sweep.first_segment))
    }

    fn note(&mut self, number: u64, bytes: usize) {
        self.segments.push_back((number, bytes + SEGMENT_OVERHEAD));
        self.weight += bytes + SEGMENT_OVERHEAD;
        self.next = number.saturating_add(1);
    }

    fn error(&self, why: String) -> Error {
        Error::State { topic: self.topic.clone(), why }
    }
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::state::{Table, Whole};

    #[derive(Serialize, Deserialize)]
    struct Text(String);

    impl Whole for Text {}

    /// A table, and what its compacted topic holds.
    struct Kept(Table<u8, Text>, Log, BTreeMap<String, Vec<u8>>);

    impl Kept {
        fn new() -> Self {
            Self(Table::default(), Log::new("t", 1, "a"), BTreeMap::new())
        }

        fn commit(&mut self, key: u8, bytes: usize) {
            let Self(table, log, topic) = self;
            let id = table.find_or_insert(&key, || Text(String::new()));
            table.change(id).unwrap().1.0 = "x".repeat(bytes);
            let mut take = |_: &str, key: &str, value: Option<&[u8]>| {
                topic.remove(key);
                topic.extend(value.map(|value| (key.to_owned(), value.to_vec())));
                Ok(())
            };
            log.save(&mut [table], &mut take).unwrap();
        }

        fn assert_restores(&self) {
            let Self(mut table, mut log, _) = Self::new();
            self.2.iter().for_each(|(key, value)| log.read(key, Some(value)).unwrap());
            log.restore(&mut [&mut table]).unwrap();
            let sizes =
                |table: &Table<u8, Text>| BTreeMap::from_iter(table.iter().map(|(key, row)| (*key, row.0.len())));
            assert_eq!(sizes(&table), sizes(&self.0));
        }
    }

    #[test]
    fn commits_that_end_before_at_and_behind_the_end_of_a_segment_are_restored() {
        let mut kept = Kept::new();
        for (key, bytes) in (0..).zip(SEGMENT_BYTES - 8..SEGMENT_BYTES - 3) {
            kept.commit(key, bytes);
            kept.assert_restores();
        }
    }

    #[test]
    fn a_row_that_never_changes_again_outlives_hundreds_of_sweeps() {
        let (mut kept, mut random) = (Kept::new(), fastrand::Rng::with_seed(1));
        for round in 0..4000 {
            let (key, bytes) =
                if (100..140).contains(&round) { (round as u8, 100) } else { (0, random.usize(..60_000)) };
            kept.commit(key, bytes);
            kept.assert_restores();
        }
    }
}
