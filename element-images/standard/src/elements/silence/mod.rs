use penstock_sdk::{
    Event, Failure, Group, Output, Setup, SetupError, Stateful, Time, Value, model::duration::Duration, timestamp_of,
};
use serde::{Deserialize, Serialize};

use crate::{pausing::Pausing, ports::OUT};

pub struct Silence {
    after: Duration,
    pausing: Pausing,
}

#[derive(Deserialize)]
struct Parameters {
    after: Duration,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Member {
    last_seen: Option<Time>,
    is_silent: bool,
}

impl Stateful for Silence {
    type State = Member;
    type Item = ();

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { after } = setup.parameters()?;
        Ok(Self { after, pausing: Pausing::new(setup)? })
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let last_seen = group.state.last_seen.max(Some(event.time));
        match (self.pausing.pauses(event)?, self.pausing.is_notice(event)?) {
            (false, false) => {}
            // It has been reported, and is back only with an event that counts.
            _ if group.state.is_silent => return Ok(()),
            (true, is_notice) => {
                if !is_notice {
                    group.state.last_seen = last_seen;
                }
                group.wake_at(None);
                return Ok(());
            }
            (false, true) => {
                group.wake_at(group.alarm().unwrap_or(self.deadline(event.time)));
                return Ok(());
            }
        }
        let before = std::mem::replace(group.state, Member { last_seen, is_silent: false });
        group.wake_at(last_seen.map(|time| self.deadline(time)));
        before.last_seen.filter(|_| before.is_silent).map_or(Ok(()), |seen| report(event.time, "back", seen, out))
    }

    fn on_alarm(&self, now: Time, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let Some(seen) = group.state.last_seen else { return Ok(()) };
        // `after` may have been raised since the alarm was set.
        if self.deadline(seen) > now {
            group.wake_at(self.deadline(seen));
            return Ok(());
        }
        group.state.is_silent = true;
        report(now, "silent", seen, out)
    }
}

impl Silence {
    fn deadline(&self, seen: Time) -> Time {
        seen.saturating_add(self.after.nanos())
    }
}

fn report(time: Time, status: &str, seen: Time, out: &mut Output<'_>) -> Result<(), Failure> {
    let [time, seen] = [time, seen].map(|time| Value::Timestamp(timestamp_of(time)));
    out.emit(OUT, &[], &[time, Value::Text(status.into()), seen])
}
