//! What shows only over several rounds: a stream's rate and latency, and the course of a lag.

use std::{
    collections::{BTreeMap, VecDeque},
    mem::take,
    time::Duration,
};

use super::{reading::Reading, sample::Metric, subject::Declared};

const WINDOW: Duration = Duration::from_secs(10);
/// A smaller lag is within what transaction markers and one fetch account for.
const LAG_FLOOR: f64 = 100.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Level {
    Low,
    Right,
    High,
    /// Not measured yet, or between the thresholds.
    #[default]
    Unclear,
}

/// Events for each member and second of event time, so that a replay is judged as the live stream would be.
#[derive(Default)]
pub struct Rate {
    events: f64,
    /// By task.
    seconds: BTreeMap<String, f64>,
    /// The fewest and the most members that can have been sending.
    members: Option<(f64, f64)>,
    /// Of the last two windows.
    levels: [Level; 2],
}

impl Rate {
    /// One gap in a stream spoils one window, so it takes two to be wrong.
    pub fn follow(&mut self, reading: &Reading<'_>, step: &str, stream: &Declared, hertz: f64) -> Level {
        self.events += reading.rise(Metric::Events, step);
        for point in reading.points(Metric::EventSeconds, step).filter(|point| point.rise > 0.0) {
            *self.seconds.entry(point.label.clone()).or_default() += point.rise;
        }
        let (fewest, most) = senders(reading, step, stream);
        let (fewest, most) = self.members.map_or((fewest, most), |known| (known.0.min(fewest), known.1.max(most)));
        self.members = Some((fewest, most));

        // Tasks see time go by in steps. Each doubt about time and members is given to the stream.
        let tasks = self.seconds.len().max(1) as f64;
        let (mean, longest) = (self.seconds.values().sum::<f64>() / tasks, self.seconds.values().fold(0.0, greater));
        if mean >= WINDOW.as_secs_f64().max((16.0 + 4.0 * tasks) / hertz) {
            let (at_most, at_least) = (self.events / (mean * fewest * hertz), self.events / (longest * most * hertz));
            let may_be_low = stream.silent_after.is_some();
            let level = match () {
                () if most == 0.0 => Level::Unclear,
                () if may_be_low && at_most < 0.75 => Level::Low,
                () if at_least > 1.25 => Level::High,
                () if (at_most >= 0.85 || !may_be_low) && at_least <= 1.15 => Level::Right,
                () => Level::Unclear,
            };
            *self = Self { levels: [self.levels[1], level], ..Self::default() };
        }
        if self.levels[1] == Level::Right || self.levels[0] == self.levels[1] { self.levels[1] } else { Level::Unclear }
    }
}

fn greater(a: f64, b: &f64) -> f64 {
    a.max(*b)
}

/// Bounds on the members that are not silent. Unless each has its partition, several tasks may count the same one.
fn senders(reading: &Reading<'_>, step: &str, stream: &Declared) -> (f64, f64) {
    if !stream.is_fleet {
        return (1.0, 1.0);
    }
    let silent: BTreeMap<_, _> = reading.points(Metric::SilentMembers, step).map(|it| (&it.label, it.value)).collect();
    let members = reading.points(Metric::Members, step);
    let sending: Vec<_> = members.map(|it| (it.value - silent.get(&it.label).unwrap_or(&0.0)).max(0.0)).collect();
    let most = sending.iter().sum();
    (if stream.is_partitioned { most } else { sending.iter().fold(0.0, greater) }, most)
}

/// The share of events that took longer than is declared, as far as the histogram's buckets can tell.
#[derive(Default)]
pub struct Latency {
    all: f64,
    prompt: f64,
    elapsed: Duration,
    level: Level,
}

impl Latency {
    pub fn follow(&mut self, reading: &Reading<'_>, step: &str, limit: f64, elapsed: Duration) -> Level {
        let buckets = reading.points(Metric::Latency, step);
        let buckets: Vec<(f64, f64)> = buckets.filter_map(|it| Some((it.label.parse().ok()?, it.rise))).collect();
        let bound = buckets.iter().map(|it| it.0).filter(|bound| *bound >= limit).fold(f64::INFINITY, f64::min);
        let up_to = |bound| buckets.iter().filter(|it| it.0 == bound).map(|it| it.1).sum::<f64>();
        self.all += up_to(f64::INFINITY);
        self.prompt += up_to(bound);
        self.elapsed += elapsed;
        if self.all >= 10.0 && self.elapsed >= WINDOW {
            let level = match 1.0 - self.prompt / self.all {
                0.25.. => Level::High,
                0.1.. => Level::Unclear,
                _ => Level::Right,
            };
            *self = Self { level, ..Self::default() };
        }
        self.level
    }
}

/// An input's lag, by its lowest point in each window, so that bursts which are worked off do not count.
#[derive(Default)]
pub struct Lag {
    lowest: Option<f64>,
    read: f64,
    elapsed: Duration,
    /// Of the last four windows.
    lows: VecDeque<f64>,
    /// Records a second, in the last window.
    pace: f64,
}

impl Lag {
    pub fn follow(&mut self, reading: &Reading<'_>, step: &str, elapsed: Duration) {
        let lag = reading.total(Metric::Lag, step);
        let lowest = self.lowest.map_or(lag, |lowest| lowest.min(lag));
        self.lowest = Some(lowest);
        self.read += reading.rise(Metric::Records, step);
        self.elapsed += elapsed;
        if self.elapsed >= WINDOW {
            self.pace = take(&mut self.read) / take(&mut self.elapsed).as_secs_f64();
            self.lowest = None;
            self.lows.push_back(lowest);
            if self.lows.len() > 4 {
                self.lows.pop_front();
            }
        }
    }

    /// The seconds that it would take to read what waits; infinite if nothing is being read.
    pub fn behind(&self) -> Option<f64> {
        self.lows.back().map(|&lag| if lag < LAG_FLOOR { 0.0 } else { lag / self.pace })
    }

    /// `High` while it grows; `Right` if it is small or being worked off.
    pub fn level(&self) -> Level {
        let (Some(behind), Some(first), Some(last)) = (self.behind(), self.lows.front(), self.lows.back()) else {
            return Level::Unclear;
        };
        match last - first {
            _ if behind < 1.0 => Level::Right,
            LAG_FLOOR.. if self.lows.len() == 4 && behind > 5.0 && self.lows.iter().is_sorted() => Level::High,
            growth if growth <= -LAG_FLOOR && self.lows.iter().rev().is_sorted() => Level::Right,
            _ => Level::Unclear,
        }
    }
}
