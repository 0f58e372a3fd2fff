//! Fires, renews and resolves alerts through Alertmanager's API v2.

use jiff::{SignedDuration, Timestamp};
use penstock_model::{duration::Duration, expression::Expression};
use penstock_runtime::{
    connect::{Setback, Unavailable, Writing, http::Request},
    formats::json::ValueEncoder,
};
use penstock_sdk::{Evaluator, Event, Failure, Setup, SetupError, Slot, timestamp_of};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::prometheus::names::labels_for;
use crate::notification::{Channel, Endpoint, Notice, Notify, Template, Wording, shortened};

const LONGEST_TEXT: usize = 3000;
/// An end that lies ahead on Alertmanager's clock would resolve nothing, so it is put at least this far back.
const CLOCK_ERROR: SignedDuration = SignedDuration::from_secs(5);

pub type Alertmanager = Notify<Alerts>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    #[serde(default)]
    key: Vec<String>,
    alertname: Option<String>,
    #[serde(default)]
    labels: Vec<Named>,
    #[serde(default)]
    annotations: Vec<Named>,
    resolve_after: Duration,
    resolve_when: Option<Expression>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
    value: Expression,
}

pub struct Alerts {
    endpoint: Endpoint,
    wording: Wording,
    fixed_labels: Map<String, Value>,
    key: Vec<(String, Slot, ValueEncoder)>,
    labels: Vec<(String, Template)>,
    annotations: Vec<(String, Template)>,
    resolve_after: SignedDuration,
    resolve_when: Option<Evaluator>,
}

impl Channel for Alerts {
    fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError> {
        let with: Parameters = setup.parameters()?;
        let templates = |all: &[Named]| -> Result<Vec<_>, SetupError> {
            all.iter().map(|it| Ok((it.name.clone(), Template::new(setup, &it.value)?))).collect()
        };
        let alertname = with.alertname.as_ref().unwrap_or(&writing.step);
        let fixed = [("alertname", alertname), ("namespace", &writing.namespace), ("pipeline", &writing.pipeline)];
        // These come first, so a field of the key that has one of their names gets another.
        let taken = fixed.iter().map(|(name, _)| *name).chain(with.labels.iter().map(|label| label.name.as_str()));
        let names = labels_for(taken.chain(with.key.iter().map(String::as_str)));
        let key = names
            .into_iter()
            .skip(fixed.len() + with.labels.len())
            .zip(&with.key)
            .map(|(name, field)| Ok((name, setup.slot(0, field)?, ValueEncoder::new(setup.field(0, field)?))));
        Ok(Self {
            endpoint: Endpoint::new(setup)?,
            wording: Wording::new(setup, &writing.pipeline)?,
            fixed_labels: fixed.into_iter().map(|(name, value)| (name.to_owned(), json!(value))).collect(),
            key: key.collect::<Result<_, SetupError>>()?,
            labels: templates(&with.labels)?,
            annotations: templates(&with.annotations)?,
            resolve_after: SignedDuration::from_nanos(with.resolve_after.nanos()),
            resolve_when: with.resolve_when.as_ref().map(|condition| setup.evaluator(0, condition)).transpose()?,
        })
    }

    fn deliver(&mut self, &Notice { event, ref id, held_back }: &Notice<'_>) -> Result<(), Setback> {
        let mut labels = self.fixed_labels.clone();
        for (name, slot, encoder) in &self.key {
            let mut value = Vec::new();
            encoder.encode_bare(event.get(slot), &mut value);
            labels.insert(name.clone(), String::from_utf8_lossy(&value).into());
        }
        for (name, template) in &self.labels {
            labels.insert(name.clone(), template.fill(event)?.into());
        }
        let (summary, description) = (self.wording.title(event)?, self.wording.text(event, LONGEST_TEXT)?);
        let mut annotations = json!({"summary": summary, "description": description, "penstock_id": id});
        if let Some(sentence) = held_back.sentence() {
            annotations["held_back"] = sentence.into();
        }
        for (name, template) in &self.annotations {
            annotations[name] = shortened(template.fill(event)?, LONGEST_TEXT).into();
        }
        // Alertmanager keeps the earliest start of an alert that still fires. The end goes by the clock, so that an
        // event which had to wait fires as long as any other.
        let (happened, now) = (timestamp_of(event.time), Timestamp::now());
        let ends = if self.is_all_clear(event)? { happened.min(now - CLOCK_ERROR) } else { now + self.resolve_after };
        let starts = happened.min(now).min(ends);
        let alert = json!({"labels": labels, "annotations": annotations, "startsAt": starts, "endsAt": ends});
        self.endpoint.post_json("/api/v2/alerts", &json!([alert]))
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        let reply = self.endpoint.send(Request::builder(), "/api/v2/receivers", &[])?;
        if reply.status == 200 { Ok(()) } else { Err(reply.outage()) }
    }

    fn is_all_clear(&self, event: Event<'_>) -> Result<bool, Failure> {
        self.resolve_when.as_ref().map_or(Ok(false), |condition| condition.holds(event.values))
    }
}
