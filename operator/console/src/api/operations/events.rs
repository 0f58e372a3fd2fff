//! A step's events as they pass, no more of them than a person can look at.

use std::{collections::VecDeque, time::Duration};

use axum::{
    extract::{Path, Query},
    response::sse::{Event, KeepAlive, Sse},
};
use futures::{Stream, stream};
use penstock_workbench::cluster::{
    audience::Seat,
    tail::{Heard, Note, Tap},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::Running;
use crate::{Visit, error::Answer};

const PERIOD: Duration = Duration::from_millis(250);
const MOST_IN_A_PERIOD: usize = 25;
/// JavaScript rounds larger integers.
const EXACT: u64 = 1 << 53;

#[derive(Deserialize)]
pub struct Asked {
    /// As the plan has it, so a step with standbys stands for its own stream alone.
    step: String,
    port: Option<String>,
}

/// What happened in one period.
#[derive(Debug, Default, PartialEq, Serialize)]
struct Passed {
    /// The newest, each as `{time, event}`, oldest first.
    events: VecDeque<Value>,
    skipped: u64,
    #[serde(flatten)]
    listening: Option<Listening>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "listening", content = "why", rename_all = "camelCase")]
enum Listening {
    Yes,
    NoPod,
    Refused(String),
    Interrupted(String),
}

pub async fn follow(
    visit: Visit,
    Path(running): Path<Running>,
    Query(Asked { step, port }): Query<Asked>,
) -> Answer<Sse<impl Stream<Item = Result<Event, axum::Error>>>> {
    let (kind, reader) = (running.kind(), visit.cluster()?);
    reader.named(kind, &running.name).await?;
    let pods = visit.watching(kind, &running.name).await?;
    let seat = Tap { kind, name: running.name, step, port }.share(reader, &pods);
    // Nothing is read until the browser has taken the last message, so a slow one only misses events.
    let messages = stream::unfold(Some(seat), |seat| async move {
        let mut seat = seat?;
        Some(match gather(&mut seat).await {
            Ok(passed) => (Event::default().json_data(passed), Some(seat)),
            Err(error) => (Event::default().event("problem").json_data(json!({"message": format!("{error:#}")})), None),
        })
    });
    Ok(Sse::new(messages).keep_alive(KeepAlive::default()))
}

async fn gather(seat: &mut Seat) -> anyhow::Result<Passed> {
    let mut passed = Passed::default();
    passed.add(seat.next().await?);
    let end = Instant::now() + PERIOD;
    while Instant::now() < end
        && let Ok(heard) = timeout_at(end, seat.next()).await
    {
        passed.add(heard?);
    }
    passed.events.iter_mut().for_each(keep_exact);
    Ok(passed)
}

impl Passed {
    fn add(&mut self, heard: Heard) {
        match heard {
            Heard::Events(events) => {
                let before = self.events.len();
                self.events.extend(events.iter().skip(events.len().saturating_sub(MOST_IN_A_PERIOD)).cloned());
                self.events.drain(..self.events.len().saturating_sub(MOST_IN_A_PERIOD));
                self.add(Heard::Skipped((before + events.len() - self.events.len()) as u64));
            }
            Heard::Skipped(count) => self.skipped = self.skipped.saturating_add(count),
            Heard::Note(Note::Following { .. }) => self.listening = Some(Listening::Yes),
            Heard::Note(Note::NoPod) => self.listening = Some(Listening::NoPod),
            Heard::Note(Note::Refused { why, .. }) => self.listening = Some(Listening::Refused(why)),
            Heard::Note(Note::Lost { why, .. } | Note::Retrying(why)) => {
                self.listening = Some(Listening::Interrupted(why));
            }
        }
    }
}

/// Makes text of the integers that a browser would round.
fn keep_exact(value: &mut Value) {
    match value {
        Value::Number(number) if number.as_i128().is_some_and(|it| it.unsigned_abs() > EXACT.into()) => {
            *value = number.to_string().into();
        }
        Value::Array(items) => items.iter_mut().for_each(keep_exact),
        Value::Object(entries) => entries.values_mut().for_each(keep_exact),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_keeps_the_newest_events_and_counts_the_others() {
        let mut passed = Passed::default();
        passed.add(Heard::Events((0..100).map(Value::from).collect()));
        passed.add(Heard::Skipped(7));
        passed.add(Heard::Events((100..110).map(Value::from).collect()));
        passed.add(Heard::Note(Note::Refused { pod: "p".into(), why: "full".into() }));
        let events: Vec<_> = (85..110).collect();
        assert_eq!(json!(passed), json!({"events": events, "skipped": 92, "listening": "refused", "why": "full"}));
    }

    #[test]
    fn only_integers_that_a_browser_would_round_become_text() {
        let mut event = json!({"ids": [EXACT, EXACT + 1, i64::MIN], "float": 1e300});
        keep_exact(&mut event);
        assert_eq!(event, json!({"ids": [EXACT, "9007199254740993", "-9223372036854775808"], "float": 1e300}));
    }
}
