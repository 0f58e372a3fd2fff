//! Keeps a message for each event, for the console's inbox. A message's number in the queue is its id.

use penstock_sdk::{
    Event, Failure, Group, Output, Setup, SetupError, Shown, Stateful, Time, timestamp_of, wording::Wording,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const LONGEST_TEXT: usize = 3000;

/// It is stored: add variants at the end only.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Info,
    Warning,
    Critical,
}

#[derive(Serialize, Deserialize)]
pub struct Message {
    time: Time,
    severity: Severity,
    title: String,
    text: String,
}

#[derive(Deserialize)]
struct Parameters {
    severity: Severity,
    keep: usize,
}

pub struct Notification {
    parameters: Parameters,
    wording: Wording,
}

impl Stateful for Notification {
    type State = ();
    type Item = Message;

    const IGNORES_TIME: bool = true;

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        Ok(Self { parameters: setup.parameters()?, wording: Wording::new(setup, &setup.step.name)? })
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, _: &mut Output<'_>) -> Result<(), Failure> {
        let (title, text) = (self.wording.title(event)?, self.wording.text(event, LONGEST_TEXT)?);
        group.queue.push_back(Message { time: event.time, severity: self.parameters.severity, title, text });
        while group.queue.len() > self.parameters.keep {
            group.queue.pop_front();
        }
        Ok(())
    }
}

impl Shown for Notification {
    fn most_groups(&self) -> usize {
        1
    }

    fn heading(&self) -> Value {
        json!({"version": 1, "keep": self.parameters.keep})
    }

    fn show_item(&self, Message { time, severity, title, text }: &Message) -> Value {
        json!({"time": timestamp_of(*time).as_millisecond(), "severity": severity, "title": title, "text": text})
    }
}
