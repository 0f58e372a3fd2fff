//! Gathers events into files, on S3 or a volume.
//!
//! A file holds a run of one partition's events of one day. It is named after the first, and ends with the id of the
//! last. It is never replaced, since a pod that was frozen could then put a shorter one in its place. Whoever finds a
//! name taken passes over the events in that file, and names its own after the next. So all attempts build one chain.

mod format;
mod parquet;
mod s3;
mod volume;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use penstock_runtime::connect::{Flushed, Numbered, Position, Receipt, Sink, Unavailable, Writing, mounts};
use penstock_sdk::{Event, Setup, SetupError, Time, Value, timestamp_of};
use serde::Deserialize;

use self::{format::Format, s3::S3, volume::Volume};

const DAY: Time = 86_400 * 1_000_000_000;
const MOST_OPEN: usize = 128;
/// If one of so many bytes cannot be written, its size is not the cause.
const SMALL_FILE: usize = 256 * 1024;
/// After this it hands back, so that its task does not count as stuck.
const LONGEST_CALL: Duration = Duration::from_secs(30);
/// The id of a file's last event is within so many bytes of its end.
const TAIL: u64 = 64 * 1024;

/// An event's offset and index.
type Place = (i64, u32);
/// A partition and a day.
type Chain = (u32, i64);

/// Where files are kept, by their paths.
trait Store {
    /// The last [`TAIL`] bytes, if there is such a file.
    fn tail(&mut self, path: &str) -> Result<Option<Vec<u8>>, Unavailable>;

    /// Makes the whole file appear at once, and durably. Returns false if the name is taken.
    fn create(&mut self, path: &str, content: &[u8]) -> Result<bool, Unavailable>;

    fn check(&mut self, folder: &str) -> Result<(), Unavailable>;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    claim: Option<String>,
    folder: String,
    format: format::Kind,
    max_size: f64,
    every: penstock_model::duration::Duration,
}

pub struct Files {
    store: Box<dyn Store>,
    format: Format,
    folder: String,
    origin: String,
    max_bytes: usize,
    every: Duration,
    open: BTreeMap<Chain, Vec<Row>>,
    bytes: usize,
    /// For one file. It falls when a large one fails, which may be too much for a slow link.
    most_rows: usize,
    /// When the open files are written, and the input's position moves.
    due: Option<Instant>,
    /// Events that are yet to come, and already in a file: those after the first place, up to the second.
    written: BTreeMap<Chain, (Place, Place)>,
    is_reached: bool,
}

struct Row {
    position: Position,
    time: Time,
    values: Box<[Value]>,
}

impl Sink for Files {
    fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError> {
        let Parameters { claim, folder, format, max_size, every } = setup.parameters()?;
        Ok(Self {
            store: match claim {
                Some(claim) => Box::new(Volume(mounts::claim(&claim))),
                None => Box::new(S3::new(setup)?),
            },
            format: Format::new(format, setup.fields(0))?,
            folder: folder.trim_end_matches('/').to_owned(),
            origin: writing.origin.clone(),
            max_bytes: (max_size * 1024.0 * 1024.0) as usize,
            every: every.into(),
            open: BTreeMap::new(),
            bytes: 0,
            most_rows: usize::MAX,
            due: None,
            written: BTreeMap::new(),
            is_reached: false,
        })
    }

    fn send(&mut self, events: &[Numbered<'_>], receipt: &mut Receipt) -> Result<(), Unavailable> {
        // To take events would say that all is well.
        if !self.is_reached {
            self.check()?;
        }
        for (number, numbered) in events.iter().enumerate() {
            // Files are written at the commit after they are full, unless that is too far off.
            if self.bytes >= 2 * self.max_bytes || self.open.len() >= MOST_OPEN {
                if number > 0 {
                    break;
                }
                let largest = self.open.iter().max_by_key(|(_, rows)| rows.len()).map(|(chain, _)| *chain);
                largest.into_iter().try_for_each(|chain| self.write(chain, Instant::now()))?;
                self.due = Some(Instant::now());
            }
            self.gather(numbered);
            receipt.accept(number);
        }
        Ok(())
    }

    fn flush(&mut self, closing: bool) -> Result<Flushed, Unavailable> {
        if closing || self.bytes >= self.max_bytes {
            self.due = Some(Instant::now());
        }
        if self.due.is_some_and(|due| due > Instant::now()) {
            return Ok(Flushed::NotYet);
        }
        let started = Instant::now();
        while let Some(chain) = self.open.keys().next().copied() {
            self.write(chain, started)?;
        }
        self.due = None;
        // From a position inside a file, a restart would not find its name.
        Ok(if self.written.is_empty() || closing { Flushed::All } else { Flushed::NotYet })
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        let checked = self.store.check(&self.folder);
        self.is_reached = checked.is_ok();
        checked
    }
}

impl Files {
    fn gather(&mut self, Numbered { event, position, .. }: &Numbered<'_>) {
        let (chain, place) = ((position.partition, event.time.div_euclid(DAY)), place_of(position));
        let is_written = self.written.get(&chain).is_some_and(|(after, last)| *after < place && place <= *last);
        self.written.retain(|(partition, _), (after, last)| *partition != chain.0 || (*after < place && place < *last));
        if !is_written {
            let row = Row { position: *position, time: event.time, values: event.values.into() };
            self.bytes += row.bytes();
            self.open.entry(chain).or_default().push(row);
            self.due.get_or_insert_with(|| Instant::now() + self.every);
        }
    }

    /// Writes an open file, or as much of it as no other attempt has.
    fn write(&mut self, chain: Chain, started: Instant) -> Result<(), Unavailable> {
        while let Some(rows) = self.open.get_mut(&chain)
            && let Some((first, last)) = rows.first().zip(rows.last())
        {
            if started.elapsed() > LONGEST_CALL {
                return Err(Unavailable::new(format!("its files take more than {LONGEST_CALL:?} to write")));
            }
            let (id, ours) = (first.numbered(&self.origin).id(), place_of(&last.position));
            let date = timestamp_of(first.time).strftime("%Y-%m-%d");
            let path = format!("{}/penstock_date={date}/{id}.{}", self.folder, self.format.ending());
            let (mut tail, mut count) = (self.store.tail(&path)?, rows.len().min(self.most_rows));
            if tail.is_none() {
                let events: Vec<Numbered<'_>> = rows[..count].iter().map(|row| row.numbered(&self.origin)).collect();
                let content = self.format.write(&events);
                let content = content.map_err(|why| Unavailable::new(format!("{path} cannot be encoded: {why}")))?;
                let created = self.store.create(&path, &content);
                self.most_rows = match created {
                    Err(_) if content.len() > SMALL_FILE => count.div_ceil(2),
                    Err(_) => self.most_rows,
                    Ok(_) => self.most_rows.saturating_add(self.most_rows.div_ceil(8)),
                };
                if !created? {
                    let busy = || Unavailable::new(format!("another pod is writing {path}"));
                    tail = Some(self.store.tail(&path)?.ok_or_else(busy)?);
                }
            }
            if let Some(tail) = tail {
                let theirs = last_place(&tail, &self.origin).filter(|theirs| *theirs >= place_of(&first.position));
                let theirs = theirs.ok_or_else(|| Unavailable::new(format!("{path} is damaged; remove it")))?;
                count = rows.iter().take_while(|row| place_of(&row.position) <= theirs).count();
                if ours < theirs {
                    self.written.insert(chain, (ours, theirs));
                }
            }
            self.bytes -= rows.drain(..count).map(|row| row.bytes()).sum::<usize>();
        }
        self.open.remove(&chain);
        Ok(())
    }
}

impl Row {
    fn numbered<'a>(&'a self, origin: &'a str) -> Numbered<'a> {
        Numbered { event: Event { input: 0, time: self.time, values: &self.values }, position: self.position, origin }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + bytes_of(&self.values)
    }
}

fn bytes_of(values: &[Value]) -> usize {
    let inside = |value: &Value| match value {
        Value::Text(text) => text.len(),
        Value::Object(values) | Value::List(values) => bytes_of(values),
        _ => 0,
    };
    size_of_val(values) + values.iter().map(inside).sum::<usize>()
}

fn place_of(position: &Position) -> Place {
    (position.offset, position.index)
}

/// Reads the last id in the end of a file.
fn last_place(tail: &[u8], origin: &str) -> Option<Place> {
    let tail = String::from_utf8_lossy(tail);
    let mut numbers = tail.rsplit_once(&format!("{origin}-"))?.1.split('-').skip(1);
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

#[cfg(test)]
mod tests;
