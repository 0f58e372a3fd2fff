//! What adapters share: making events of single values, keeping a pace, and saying what is amiss.

mod snapshot;

use std::{
    env,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use penstock_model::{
    invocation::{FedStream, SCRATCH_PATH},
    schema::Field,
};
use penstock_runtime::connect::Unavailable;
pub use penstock_runtime::formats::widened;
use penstock_sdk::{Setup, SetupError, Value};

pub use self::snapshot::Snapshot;

/// The fields of the stream that the adapter feeds, and what else that declares.
pub fn fed_stream<'a>(setup: &Setup<'a>) -> Result<(&'a [Field], &'a FedStream), SetupError> {
    let fed = setup.step.outputs.first().zip(setup.step.feeds.as_ref());
    let (output, stream) = fed.ok_or_else(|| SetupError::Invalid("it runs only as a stream's adapter".to_owned()))?;
    Ok((&output.fields, stream))
}

/// The one folder that a pod can write.
pub fn scratch() -> PathBuf {
    env::var_os("PENSTOCK_SCRATCH").map_or_else(|| SCRATCH_PATH.into(), PathBuf::from)
}

/// To the millisecond, which is all that a poll or a replay can vouch for.
pub fn coarse(time: Timestamp) -> Timestamp {
    Timestamp::from_millisecond(time.as_millisecond()).unwrap_or(time)
}

/// Devices send NaN for a value that they do not have.
pub fn finite(number: f64) -> Value {
    number.is_finite().then_some(number).into()
}

/// The first few problems with a server's values, as one.
pub fn flaw_of<'a>(server: &str, mut problems: impl Iterator<Item = &'a str>) -> Option<Unavailable> {
    let shown: Vec<_> = problems.by_ref().take(3).collect();
    let more = match problems.count() {
        0 => String::new(),
        more => format!("; and {more} more"),
    };
    (!shown.is_empty()).then(|| Unavailable::new(format!("at {server}, {}{more}", shown.join("; "))))
}

/// Whether a header, by its name in lower case, may be shown to all who read the stream.
pub fn is_public(header: &str) -> bool {
    let is_credential =
        ["auth", "cookie", "key", "password", "secret", "token"].iter().any(|word| header.contains(word));
    !is_credential || header == "idempotency-key"
}

/// Sleeps until `due`, but no longer than `wait`, and says whether that time has come.
pub fn reached(due: Instant, wait: Duration) -> bool {
    thread::sleep(due.saturating_duration_since(Instant::now()).min(wait));
    Instant::now() >= due
}

/// When to poll. It does not drift, and does not make up for polls that were missed.
pub struct Ticker {
    pub interval: Duration,
    due: Instant,
}

impl Ticker {
    pub fn new(interval: impl Into<Duration>) -> Self {
        Self { interval: interval.into(), due: Instant::now() }
    }

    /// Waits at most `wait` for the next poll, and says whether it is to be made now.
    pub fn ticks(&mut self, wait: Duration) -> bool {
        let is_due = reached(self.due, wait);
        if is_due {
            let (next, now) = (self.due + self.interval, Instant::now());
            self.due = if next > now { next } else { now + self.interval };
        }
        is_due
    }

    pub fn next_in(&mut self, wait: Duration) {
        self.due = Instant::now() + wait;
    }
}

#[cfg(test)]
pub mod tests {
    use penstock_model::invocation::{StepInvocation, StepOutput};
    use penstock_runtime::connect::{Inbox, Intake, Writing};
    use serde_json::Value;

    use super::*;

    /// An adapter for a stream of these fields, whose time is `at` if it has that.
    pub fn adapter<I: Intake>(fields: Value, with: Value) -> I {
        let fields: Vec<Field> = serde_json::from_value(fields).unwrap();
        let time_field = fields.iter().find(|field| field.name == "at").map(|field| field.name.clone());
        let step = StepInvocation {
            with: serde_json::from_value(with).unwrap(),
            outputs: vec![StepOutput { fields, ..StepOutput::default() }],
            feeds: Some(FedStream { time_field, ..FedStream::default() }),
            ..StepInvocation::default()
        };
        I::new(&Setup { step: &step }, &Writing::default()).unwrap()
    }

    /// Empties the inbox, and gives its messages.
    pub fn landed(inbox: &mut Inbox) -> Vec<String> {
        let texts = inbox.messages().map(|message| String::from_utf8(message.payload.to_vec()).unwrap()).collect();
        inbox.clear();
        texts
    }
}
