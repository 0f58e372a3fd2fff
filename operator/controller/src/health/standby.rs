//! Which of a step's streams is in use, by the ports on which its `failover` steps count what they pass on.

use std::{collections::HashMap, time::Duration};

use penstock_planner::{Candidate, Standbys};

use super::{sample::Metric, stage::Reading, subject::Subject};
use crate::status::StandbyStatus;

const PORTS: [&str; 2] = ["primary", "standby"];
/// The least time for which a stream of a fleet counts as in use after its last event.
const LATELY: Duration = Duration::from_secs(15);

/// When each failover step last emitted on each of `PORTS`, on the judge's clock.
#[derive(Default)]
pub struct Failovers(HashMap<String, [Option<Duration>; 2]>);

impl Failovers {
    pub fn hear(&mut self, standbys: &[StandbyStatus], readings: &[&Reading<'_>], now: Duration) {
        let mut before = std::mem::take(&mut self.0);
        for step in standbys.iter().flat_map(|standbys| &standbys.failovers) {
            let mut times = before.remove(step).unwrap_or_default();
            let risen = readings.iter().flat_map(|it| it.points(Metric::EventsOut, step)).filter(|it| it.rise > 0.0);
            for point in risen {
                times.iter_mut().zip(PORTS).filter(|(_, port)| *port == point.label).for_each(|it| *it.0 = Some(now));
            }
            self.0.insert(step.clone(), times);
        }
    }

    /// `None` if that cannot be told, as when nothing flows.
    pub fn in_use(&self, subject: &Subject, status: &StandbyStatus, now: Duration) -> Option<Vec<String>> {
        let own = subject.stream_of(status.readers.first()?)?;
        let lately = own.silent_after.unwrap_or(LATELY * 4).max(LATELY);
        // A fleet's members move one by one, so several streams may be in use, and each needs its time to show.
        let has_emitted = |step: &str, port: &str| {
            let times = self.0.get(step).copied().unwrap_or_default();
            let time = times.into_iter().zip(PORTS).find_map(|(time, name)| time.filter(|_| name == port));
            time.is_some_and(|time| match own.is_fleet {
                true => now - time <= lately,
                false => Some(time) == times.into_iter().flatten().max(),
            })
        };
        let candidates = status.streams.iter().enumerate().map(|(index, stream)| Candidate {
            stream: stream.clone(),
            failover: status.failovers.get(index).cloned(),
            ..Candidate::default()
        });
        let standbys = Standbys { streams: candidates.collect(), ..Standbys::default() };
        let used: Vec<_> = standbys.in_use(has_emitted).into_iter().map(|it| it.stream.clone()).collect();
        let is_clear = if own.is_fleet { now >= lately && !used.is_empty() } else { used.len() == 1 };
        is_clear.then_some(used)
    }
}
