//! When each row is due.

use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use crate::adapting::coarse;

/// Beyond any file's span, and within what a clock can hold.
const FURTHEST_SECONDS: f64 = 1e10;

pub struct Pace {
    speed: Option<f64>,
    /// The seconds from one row to the next, for rows without times, and from the last row to the first of a loop.
    step: f64,
    /// When the first row since the start was due.
    anchor: Option<(Instant, Timestamp)>,
    /// The newest time of this lap, and how many seconds of the file that is after the anchor.
    newest: Option<(Option<Timestamp>, f64)>,
}

impl Pace {
    pub fn new(speed: Option<f64>, frequency: Option<f64>) -> Self {
        Self { speed, step: frequency.map_or(1.0, f64::recip), anchor: None, newest: None }
    }

    /// When the next row is due, by both clocks. One that is out of order was due before the row above it.
    pub fn due(&mut self, time: Option<Timestamp>) -> (Instant, Timestamp) {
        let now = (Instant::now(), coarse(Timestamp::now()));
        let Some(speed) = self.speed else { return now };
        let (instant, clock) = *self.anchor.get_or_insert(now);
        let (gap, before) = match (self.newest, time) {
            (Some((Some(newest), place)), Some(time)) => (time.duration_since(newest).as_secs_f64(), place),
            (Some((_, place)), _) => (self.step, place),
            (None, _) => (0.0, 0.0),
        };
        if gap > 0.0 || self.newest.is_none() {
            self.newest = Some((time, before + gap));
            self.step = if gap > 0.0 { gap } else { self.step };
        }
        let seconds = ((before + gap) / speed).clamp(-FURTHEST_SECONDS, FURTHEST_SECONDS);
        let shift = SignedDuration::from_micros((seconds * 1e6).round() as i64);
        (instant + Duration::try_from(shift).unwrap_or_default(), clock.checked_add(shift).unwrap_or(clock))
    }

    /// The file starts again, one step after its last row.
    pub fn lap(&mut self) {
        self.newest = self.newest.map(|(_, place)| (None, place));
    }

    /// The next row is due at once, whatever the pause before it.
    pub fn restart(&mut self) {
        (self.anchor, self.newest) = (None, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_keep_their_distances_through_a_loop() {
        let (mut pace, mut dues) = (Pace::new(Some(10.0), None), Vec::new());
        for _ in 0..2 {
            dues.extend([100, 130, 120, 130, 150].map(|second| pace.due(Timestamp::from_second(second).ok())));
            pace.lap();
        }
        let seconds: Vec<_> = dues.iter().map(|(_, clock)| clock.duration_since(dues[0].1).as_secs()).collect();
        assert_eq!(seconds, [0, 3, 2, 3, 5, 7, 10, 9, 10, 12]);
        assert_eq!(dues[9].0 - dues[0].0, Duration::from_secs(12));

        let mut untimed = Pace::new(Some(2.0), Some(5.0));
        let [first, _, third] = [None; 3].map(|time| untimed.due(time).0);
        assert_eq!(third - first, Duration::from_millis(200));
    }
}
