//! Reads a file as the records of a stream, at some pace.

use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use penstock_model::resources::EventStreamSpec;
use penstock_runtime::{
    connect::Setback,
    formats::decoder::Raw,
    gateway::{Recorder, protocol::Event},
};

use crate::{
    events::{Dialect, Reader, Record},
    manifests,
    output::say,
    words::{counted, listed, shortened},
};

const BAD_ROWS_SHOWN: u64 = 100;

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Pace {
    /// Send this many events a second [default: as fast as possible]
    #[arg(long, value_name = "N", value_parser = parse_positive, conflicts_with = "speed")]
    rate: Option<f64>,
    /// Go by the events' own times, this many times as fast; 1 is real time
    #[arg(long, value_name = "FACTOR", value_parser = parse_positive)]
    speed: Option<f64>,
}

pub struct Source {
    pub stream: EventStreamSpec,
    pub path: PathBuf,
    pub dialect: Dialect,
    pub resume_after: u64,
}

#[derive(Default)]
pub struct Tally {
    pub good: u64,
    pub bad: u64,
    pub notes: Vec<String>,
}

impl Source {
    /// Whether the stream can be written at this pace.
    pub fn check(&self, pace: Pace) -> Result<()> {
        let has_time = Recorder::new(&self.stream)?.has_time();
        ensure!(has_time || pace.speed.is_none(), "it has no timestamp field for --speed to go by; use --rate");
        Ok(())
    }

    /// Gives each record and the number of its row to `take` when it is due, as long as that wants more.
    pub fn read(&self, pace: Pace, tell_bad: bool, take: impl FnMut(Event, u64) -> Result<bool>) -> Result<Tally> {
        let name = manifests::name(&self.path);
        self.read_named(tell_bad.then_some(&name), pace, take).with_context(|| format!("cannot read {name}"))
    }

    fn read_named(
        &self,
        name: Option<&String>,
        pace: Pace,
        mut take: impl FnMut(Event, u64) -> Result<bool>,
    ) -> Result<Tally> {
        let mut recorder = Recorder::new(&self.stream)?;
        let mut reader = Reader::open(&self.path, recorder.columns().to_vec(), &self.dialect)?;
        let (mut tally, mut strays, mut first) = (Tally::default(), 0_u64, None);
        // Not lines, since a whole JSON array may be on one.
        let mut row = 0_u64;
        while let Some(record) = reader.next()? {
            row += 1;
            let (recorded, line) = match record {
                Record::Json { bytes, line } => (recorder.record(Raw::Json(bytes)), line),
                Record::Cells { cells, line, .. } => {
                    (recorder.record(Raw::Cells(&cells.iter().map(Option::as_deref).collect::<Vec<_>>())), line)
                }
                Record::Undecodable { message, line, .. } => (Err(Setback::refused(message)), line),
            };
            match recorded {
                _ if row <= self.resume_after => {}
                Ok(recorded) => {
                    let (started, first_time) = *first.get_or_insert((Instant::now(), recorded.time));
                    thread::sleep(
                        pace.due(tally.good, first_time.zip(recorded.time)).saturating_sub(started.elapsed()),
                    );
                    if !take(recorded.event, row)? {
                        break;
                    }
                    tally.good += 1;
                    strays += u64::from(recorded.is_out_of_range);
                }
                Err(Setback::Unavailable(outage)) => return Err(outage.into()),
                Err(Setback::Final(why)) => {
                    tally.bad += 1;
                    if let Some(name) = name.filter(|_| tally.bad <= BAD_ROWS_SHOWN) {
                        say(format_args!("{name}:{line}: {}", shortened(&why.to_string())));
                    }
                }
            }
        }
        if name.is_some() && tally.bad > BAD_ROWS_SHOWN {
            say(format_args!("... and {} more", tally.bad - BAD_ROWS_SHOWN));
        }
        let drift = &recorder.drift.names;
        let notes = [
            (!drift.is_empty()).then(|| format!("left out, since the stream does not declare them: {}", listed(drift))),
            (strays > 0).then(|| format!("{} with a value outside its `range` or `oneOf`", counted(strays, "event"))),
            (tally.bad > 0).then(|| format!("passed over {}", counted(tally.bad, "bad row"))),
        ];
        tally.notes = reader.notes().into_iter().chain(notes.into_iter().flatten()).collect();
        Ok(tally)
    }
}

impl Pace {
    /// How long after the first event another is due, given its number, and the times of both.
    fn due(self, number: u64, times: Option<(Timestamp, Timestamp)>) -> Duration {
        let by_time =
            |(speed, (first, this)): (f64, (Timestamp, Timestamp))| this.duration_since(first).as_secs_f64() / speed;
        let seconds = self.rate.map(|rate| number as f64 / rate).or(self.speed.zip(times).map(by_time));
        seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or_default()
    }
}

fn parse_positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0).ok_or("give a number above 0")
}
