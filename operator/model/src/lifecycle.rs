//! The operator's own events, as a stream with `lifecycle: v1` carries them. A version only ever gains optional
//! fields at its end, and new types and reasons.

use jiff::Timestamp;
use serde::Serialize;

use crate::{
    resources::EventStreamSpec,
    schema::{Field, FieldType},
};

pub const VERSION: &str = "v1";

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OperatorEvent {
    pub id: String,
    pub time: Timestamp,
    pub r#type: Happening,
    pub kind: String,
    pub name: String,
    pub reason: String,
    pub message: String,
    pub warning: bool,
    pub condition: Option<String>,
    pub status: Option<String>,
    pub stage: Option<String>,
    pub pod: Option<String>,
    pub exit_code: Option<i32>,
    pub restarts: Option<i32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Happening {
    #[default]
    #[serde(rename = "epa:LifecycleEvent")]
    Lifecycle,
    #[serde(rename = "epa:HealthEvent")]
    Health,
    #[serde(rename = "epa:ConditionChanged")]
    ConditionChanged,
    #[serde(rename = "epa:RunStarted")]
    RunStarted,
    #[serde(rename = "epa:RunEnded")]
    RunEnded,
    #[serde(rename = "epa:RunAborted")]
    RunAborted,
}

impl EventStreamSpec {
    /// With the schema that `lifecycle` stands for, if it has that.
    #[must_use]
    pub fn with_lifecycle_schema(self) -> Self {
        if self.lifecycle.is_none() {
            return self;
        }
        let (key, event_type) = (vec!["kind".to_owned(), "name".to_owned()], Some("epa:OperatorEvent".to_owned()));
        Self { fields: fields(), key, event_type, ..self }
    }
}

fn fields() -> Vec<Field> {
    use FieldType::{Boolean, Integer, String, Timestamp};
    let field = |(name, r#type, means, optional): (&str, _, &str, _)| Field {
        means: Some(means.to_owned()),
        optional,
        ..Field::new(name, r#type)
    };
    let all = [
        ("id", String, "epa:eventId", false),
        ("time", Timestamp, "epa:eventTime", false),
        ("type", String, "rdf:type", false),
        ("kind", String, "epa:resourceKind", false),
        ("name", String, "epa:resourceName", false),
        ("reason", String, "epa:eventReason", false),
        ("message", String, "epa:eventMessage", false),
        ("warning", Boolean, "epa:isWarning", false),
        ("condition", String, "epa:conditionType", true),
        ("status", String, "epa:conditionStatus", true),
        ("stage", String, "epa:stageName", true),
        ("pod", String, "epa:podName", true),
        ("exitCode", Integer, "epa:exitCode", true),
        ("restarts", Integer, "epa:restartCount", true),
    ];
    all.map(field).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_version_is_written_as_it_always_was() {
        let event = OperatorEvent { r#type: Happening::RunAborted, exit_code: Some(137), ..OperatorEvent::default() };
        let written = serde_json::json!(event);
        assert_eq!(
            written.to_string(),
            r#"{"id":"","time":"1970-01-01T00:00:00Z","type":"epa:RunAborted","kind":"","name":"","reason":"","message":"","warning":false,"condition":null,"status":null,"stage":null,"pod":null,"exitCode":137,"restarts":null}"#
        );
        assert!(written.as_object().unwrap().keys().eq(fields().iter().map(|field| &field.name)));
    }
}
