//! Which of a step's streams is in use, by the ports on which its `failover` steps count what they pass on.

use std::{collections::HashMap, time::Duration};

use super::{reading::Reading, sample::Metric, subject::Subject};
use crate::status::StandbyStatus;

/// The least time for which a stream of a fleet counts as in use after its last event, and that a move may take.
const LATELY: Duration = Duration::from_secs(15);

/// When a failover step last emitted on each port, on the judge's clock.
#[derive(Clone, Copy, Default)]
struct Passed {
    primary: Option<Duration>,
    standby: Option<Duration>,
    /// When events came again after it had stood still.
    resumed: Option<Duration>,
}

impl Passed {
    fn last(self) -> Option<Duration> {
        self.primary.max(self.standby)
    }
}

#[derive(Default)]
pub struct Failovers(HashMap<String, Passed>);

impl Failovers {
    pub fn hear(&mut self, subject: &Subject, readings: &[&Reading<'_>], now: Duration) {
        let mut before = std::mem::take(&mut self.0);
        for standbys in &subject.standbys {
            let patience = patience(subject, standbys);
            for step in &standbys.failovers {
                let mut passed = before.remove(step).unwrap_or_default();
                let stood_still = passed.last().zip(patience).is_some_and(|(last, patience)| now - last > patience);
                let points = readings.iter().flat_map(|reading| reading.points(Metric::EventsOut, step));
                for point in points.filter(|point| point.rise > 0.0) {
                    match point.label.as_str() {
                        "primary" => passed.primary = Some(now),
                        "standby" => passed.standby = Some(now),
                        _ => continue,
                    }
                    passed.resumed = stood_still.then_some(now).or(passed.resumed);
                }
                self.0.insert(step.clone(), passed);
            }
        }
    }

    /// Empty if events are due and none go on; `None` if there is no telling.
    pub fn in_use(&self, subject: &Subject, status: &StandbyStatus, now: Duration) -> Option<Vec<String>> {
        let own = subject.stream_of(status.readers.first()?)?;
        let passed = |step: &String| self.0.get(step).copied().unwrap_or_default();
        let all = passed(status.failovers.first()?);
        let last = all.last().unwrap_or_default();
        if patience(subject, status).is_some_and(|patience| now - last > patience) {
            return Some(Vec::new());
        }
        // A sensor that only stutters must not make the status flap.
        if all.resumed.is_some_and(|resumed| last - resumed < LATELY) {
            return None;
        }

        // A fleet's members move one by one, so several streams may be in use, and each needs its time to show.
        let lately = own.silent_after.unwrap_or(LATELY * 4).max(LATELY);
        let mut used = Vec::new();
        for (index, stream) in status.streams.iter().enumerate() {
            // Each step chooses between one stream and all those after it, so the last stream has none.
            let Some(choice) = status.failovers.get(index).map(passed) else {
                used.push(stream.clone());
                break;
            };
            let is_used = |port: Option<Duration>| {
                port.is_some_and(|time| if own.is_fleet { now - time <= lately } else { port == choice.last() })
            };
            used.extend(is_used(choice.primary).then(|| stream.clone()));
            if !is_used(choice.standby) {
                break;
            }
        }
        let is_clear = if own.is_fleet { now >= lately && !used.is_empty() } else { used.len() == 1 };
        is_clear.then_some(used)
    }
}

/// How long the step may pass nothing on; `None` if its own stream promises no events.
fn patience(subject: &Subject, status: &StandbyStatus) -> Option<Duration> {
    let mut limits = status.readers.iter().map(|reader| subject.stream_of(reader)?.silent_after);
    let own = limits.next()??;
    Some(limits.flatten().fold(own, Duration::max) + LATELY)
}
