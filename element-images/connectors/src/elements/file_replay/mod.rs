//! Plays a file of events into a stream.

mod origin;
mod pace;
mod rows;
#[cfg(test)]
mod tests;

use std::{
    thread,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use penstock_runtime::{
    Reason,
    connect::{Inbox, Intake, Memory, Message, Unavailable, Writing},
};
use penstock_sdk::{Setup, SetupError};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use self::{
    origin::{Origin, Stamp},
    pace::Pace,
    rows::Rows,
};
use crate::{
    adapting::{fed_stream, reached},
    reading::{Reader, Record},
};

/// The keys of its memory: how many rows of this lap were landed, and the digest of their text.
const ROWS: &str = "rows";
const DIGEST: &str = "sha256";
const RETRY_AFTER: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    #[serde(flatten)]
    origin: origin::Parameters,
    speed: Option<f64>,
    r#loop: bool,
    shift_to_now: bool,
}

pub struct FileReplay {
    origin: Origin,
    rows: Rows,
    pace: Pace,
    loops: bool,
    shifts: bool,
    lap: Option<Lap>,
    /// The file as it was when it was last opened, and when to try it again even if it stays so.
    opened: Option<(Stamp, Option<Instant>)>,
}

/// One pass through the file.
struct Lap {
    reader: Reader,
    done: u64,
    digest: Sha256,
    /// The rows that were landed before it was opened.
    landed: u64,
    waiting: Option<Row>,
    is_paced: bool,
}

struct Row {
    original: Vec<u8>,
    /// The message, or why there is none.
    message: Result<Vec<u8>, String>,
    due: Instant,
}

impl Intake for FileReplay {
    fn new(setup: &Setup<'_>, _: &Writing) -> Result<Self, SetupError> {
        let (with, (fields, stream)) = (setup.parameters::<Parameters>()?, fed_stream(setup)?);
        Ok(Self {
            origin: Origin::new(with.origin)?,
            rows: Rows::new(fields, stream.time_field.as_deref(), with.shift_to_now)?,
            pace: Pace::new(with.speed, stream.frequency),
            loops: with.r#loop,
            shifts: with.shift_to_now,
            lap: None,
            opened: None,
        })
    }

    fn receive(&mut self, inbox: &mut Inbox, wait: Duration) -> Result<(), Unavailable> {
        let lap = match self.lap.take() {
            Some(lap) => Ok(lap),
            None if self.is_worth_opening() => {
                self.origin.fetch()?;
                self.open(&inbox.memory)
            }
            None => {
                thread::sleep(wait);
                return Ok(());
            }
        };
        match lap.and_then(|lap| self.play(lap, inbox, wait)) {
            Ok(lap) => self.lap = lap,
            Err(why) => {
                inbox.flaw = Some(self.origin.complaint(&why));
                self.origin.distrust();
                self.opened = Some((self.origin.stamp(), Some(Instant::now() + RETRY_AFTER)));
                self.pace.restart();
            }
        }
        Ok(())
    }
}

impl FileReplay {
    fn is_worth_opening(&self) -> bool {
        let has_come = |retry: Instant| retry <= Instant::now();
        self.opened.is_none_or(|(stamp, retry)| stamp != self.origin.stamp() || retry.is_some_and(has_come))
    }

    fn open(&mut self, memory: &Memory) -> anyhow::Result<Lap> {
        self.opened = Some((self.origin.stamp(), None));
        self.rows.rewind();
        let landed = memory.get(ROWS).and_then(|count| count.parse().ok()).unwrap_or(0);
        let reader = self.origin.open(self.rows.columns.clone())?;
        Ok(Lap { reader, done: 0, digest: Sha256::new(), landed, waiting: None, is_paced: false })
    }

    /// Lands the rows that are due, and gives the lap back unless it is over.
    fn play(&mut self, mut lap: Lap, inbox: &mut Inbox, wait: Duration) -> anyhow::Result<Option<Lap>> {
        let until = Instant::now() + wait;
        if !self.resume(&mut lap, &inbox.memory, until)? {
            tracing::info!("the file is no longer the one that was replayed, so it starts again");
            return Ok(self.start_over(&mut inbox.memory));
        } else if lap.done < lap.landed {
            return Ok(Some(lap));
        }
        let before = lap.done;
        let has_more = self.land(&mut lap, inbox, until);
        // Even if reading then failed, what is in the inbox will be stored.
        if lap.done > before {
            inbox.memory.set(ROWS, &lap.done.to_string());
            inbox.memory.set(DIGEST, &lap.digest_so_far());
        }
        let has_more = has_more?;
        inbox.flaw = None;
        if has_more {
            return Ok(Some(lap));
        } else if self.loops && lap.can_go_round() {
            self.pace.lap();
            return Ok(self.start_over(&mut inbox.memory));
        }
        tracing::info!(rows = lap.done, notes = lap.reader.notes().join("; "), "the file is replayed");
        self.pace.restart();
        Ok(None)
    }

    fn start_over(&mut self, memory: &mut Memory) -> Option<Lap> {
        memory.remove(ROWS);
        memory.remove(DIGEST);
        self.opened = None;
        None
    }

    /// Passes over the rows that were landed, for a while. False if they turn out to be others.
    fn resume(&mut self, lap: &mut Lap, memory: &Memory, until: Instant) -> anyhow::Result<bool> {
        while lap.done < lap.landed {
            let Some(row) = lap.read(&self.rows)? else { return Ok(false) };
            // A local time that occurs twice is read by those before it.
            let _ = row.message.as_ref().map(|json| self.rows.time_of(json));
            lap.count(&row);
            if lap.done == lap.landed {
                return Ok(memory.get(DIGEST) == Some(lap.digest_so_far().as_str()));
            } else if Instant::now() >= until {
                break;
            }
        }
        Ok(true)
    }

    /// False at the end of the file.
    fn land(&mut self, lap: &mut Lap, inbox: &mut Inbox, until: Instant) -> anyhow::Result<bool> {
        while !inbox.is_full() {
            let row = match lap.waiting.take() {
                Some(row) => row,
                None => match lap.read(&self.rows)? {
                    Some(row) => self.scheduled(row, &mut lap.is_paced),
                    None => return Ok(false),
                },
            };
            let patience =
                if inbox.is_empty() { until.saturating_duration_since(Instant::now()) } else { Duration::ZERO };
            if !reached(row.due, patience) {
                lap.waiting = Some(row);
                break;
            }
            match &row.message {
                Ok(payload) => inbox.push(Message { payload, ..Message::default() }),
                Err(why) => inbox.set_aside(Reason::Undecodable, why, &row.original),
            }
            lap.count(&row);
        }
        Ok(true)
    }

    /// A row whose time cannot be read goes at once, and is for the pipelines to refuse, unless it is to be shifted.
    fn scheduled(&mut self, mut row: Row, is_paced: &mut bool) -> Row {
        let Ok(json) = &row.message else { return row };
        match self.rows.time_of(json) {
            Ok(time) => {
                let (due, clock) = self.pace.due(time);
                (row.due, *is_paced) = (due, true);
                if self.shifts && time.is_some() {
                    row.message =
                        self.rows.shifted(json, clock).map_err(|why| format!("it is not a JSON object: {why}"));
                }
            }
            Err(why) if self.shifts => row.message = Err(why),
            Err(_) => {}
        }
        row
    }
}

impl Lap {
    fn read(&mut self, rows: &Rows) -> anyhow::Result<Option<Row>> {
        let (original, message) = match self.reader.next()? {
            None => return Ok(None),
            Some(Record::Json { bytes, .. }) => (bytes, Ok(bytes.to_vec())),
            Some(Record::Cells { cells, original, .. }) => (original, Ok(rows.json(&cells)?)),
            Some(Record::Undecodable { message, original, line }) => {
                (original, Err(format!("on line {line}, {message}")))
            }
        };
        Ok(Some(Row { original: original.to_vec(), message, due: Instant::now() }))
    }

    fn count(&mut self, row: &Row) {
        self.done += 1;
        self.digest.update(&row.original);
        self.digest.update(b"\n");
    }

    fn digest_so_far(&self) -> String {
        BASE64_STANDARD.encode(self.digest.clone().finalize())
    }

    /// A file in which no row has a time would go round at full speed.
    fn can_go_round(&self) -> bool {
        self.is_paced || self.landed > 0
    }
}
