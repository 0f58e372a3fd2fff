use penstock_sdk::{
    Event, Failure, Group, Output, Setup, SetupError, Stateful, Time, Value, model::duration::Duration, timestamp_of,
};
use serde::{Deserialize, Serialize};

use crate::ports::OUT;

#[derive(Deserialize)]
pub struct Silence {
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
        setup.parameters()
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let last_seen = group.state.last_seen.max(Some(event.time));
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
