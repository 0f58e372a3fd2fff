//! One reconciliation's view of its object, and the only way to write to it: status, Events and the finalizer.

use k8s_openapi::{
    api::core::v1::{Event, EventSource},
    apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta, Time},
};
use kube::{
    Api, Resource, ResourceExt,
    api::{Patch, PatchParams, PostParams},
};
use penstock_model::resources::API_VERSION;
use serde_json::json;

use crate::{
    apply::{self, MANAGER},
    build::labels::Owner,
    context::Context,
    journal,
    object::{Key, Object},
    status::{Finding, READY, RECONCILING, Reason, STALLED, Status},
    wakeups::Dependency,
};

const FINALIZER: &str = "penstock.dev/clean-up";
const MAX_MESSAGE: usize = 1000;

pub struct Report<'a> {
    pub context: &'a Context,
    pub key: Key,
    /// As it was read, but for its `resourceVersion` and finalizers, which follow our own writes.
    pub object: Object,
    pub status: Status,
    stored: Status,
    events: Vec<Finding>,
}

impl<'a> Report<'a> {
    pub fn new(context: &'a Context, key: Key, object: Object) -> Self {
        let stored: Status = object.status();
        Self { context, key, object, status: stored.clone(), stored, events: Vec::new() }
    }

    pub fn owner(&self) -> Owner {
        Owner { key: self.key.clone(), uid: self.object.uid().unwrap_or_default() }
    }

    pub fn depend_on(&self, dependency: Dependency) {
        self.context.wakeups.depend(&self.key, dependency);
    }

    /// Sets `Ready`, and with it declares the status to be about the spec that was read.
    pub fn conclude(&mut self, finding: Finding) {
        let before = self.status.condition(READY);
        let is_news = before.is_none_or(|before| {
            before.reason != finding.reason.name()
                || finding.reason.needs_attention() && before.observed_generation != Some(self.object.generation())
        });
        let is_routine = before.is_none() && finding.reason == Reason::Valid;
        self.set_condition(READY, finding.reason.is_ready(), &finding);
        for (name, holds) in [(RECONCILING, finding.reason.is_reconciling()), (STALLED, finding.reason.is_stalled())] {
            if holds {
                self.set_condition(name, true, &finding);
            } else {
                self.remove_condition(name);
            }
        }
        self.status.observed_generation = self.object.generation();
        if is_news && !is_routine {
            self.event(finding);
        }
    }

    /// `holds` is `None` where that is unknown.
    pub fn set_condition(&mut self, name: &str, holds: impl Into<Option<bool>>, finding: &Finding) {
        let status = holds.into().map_or("Unknown", |holds| if holds { "True" } else { "False" });
        let unchanged = self.stored.condition(name).filter(|before| before.status == status);
        let condition = Condition {
            type_: name.to_owned(),
            status: status.to_owned(),
            reason: finding.reason.name(),
            message: shorten(&finding.message),
            observed_generation: Some(self.object.generation()),
            last_transition_time: unchanged.map_or_else(now, |before| before.last_transition_time.clone()),
        };
        self.remove_condition(name);
        self.status.conditions.push(condition);
        self.status.conditions.sort_by(|a, b| a.type_.cmp(&b.type_));
    }

    pub fn remove_condition(&mut self, name: &str) {
        self.status.conditions.retain(|condition| condition.type_ != name);
    }

    /// Lets a condition stand for the spec that was read.
    pub fn renew_condition(&mut self, name: &str) {
        for condition in self.status.conditions.iter_mut().filter(|condition| condition.type_ == name) {
            condition.observed_generation = Some(self.object.generation());
        }
    }

    /// Is sent with the next `flush`.
    pub fn event(&mut self, finding: Finding) {
        self.events.push(finding);
    }

    /// Writes the status if it has changed, then the Events.
    pub async fn flush(&mut self) -> kube::Result<()> {
        if self.status != self.stored {
            // The version fences a deposed leader: it cannot record, and so never carries out, a deletion.
            let metadata = json!({"name": self.key.name, "resourceVersion": self.object.resource_version()});
            let patch =
                json!({"apiVersion": API_VERSION, "kind": self.key.kind, "metadata": metadata, "status": self.status});
            let parameters = PatchParams::apply(MANAGER).force();
            let api = self.key.api(&self.context.client);
            let written = api.patch_status(&self.key.name, &parameters, &Patch::Apply(patch)).await?;
            self.follow(written);
            journal::record(self.context, &self.key, journal::of_conditions(&self.stored, &self.status));
            self.stored = self.status.clone();
        }
        journal::record(self.context, &self.key, self.events.iter().map(journal::of_finding).collect());
        for finding in std::mem::take(&mut self.events) {
            self.publish(finding).await;
        }
        Ok(())
    }

    pub fn has_finalizer(&self) -> bool {
        self.object.finalizers().iter().any(|name| name == FINALIZER)
    }

    pub async fn set_finalizer(&mut self, wanted: bool) -> kube::Result<()> {
        if self.has_finalizer() != wanted {
            let others = self.object.finalizers().iter().map(String::as_str).filter(|name| *name != FINALIZER);
            let finalizers: Vec<_> = others.chain(wanted.then_some(FINALIZER)).collect();
            let metadata = json!({"resourceVersion": self.object.resource_version(), "finalizers": finalizers});
            let api = self.key.api(&self.context.client);
            self.follow(apply::merge(&api, &self.key.name, json!({"metadata": metadata})).await?);
        }
        Ok(())
    }

    fn follow(&mut self, written: Object) {
        self.object.metadata.resource_version = written.metadata.resource_version;
        self.object.metadata.finalizers = written.metadata.finalizers;
    }

    /// Best effort: a namespace that is being deleted takes no Events, but the log still has them.
    async fn publish(&self, Finding { reason, message }: Finding) {
        tracing::info!(reason = reason.name(), "{message}");
        let prefix: String = self.key.name.chars().take_while(|c| *c != '.').take(50).collect();
        let event = Event {
            metadata: ObjectMeta { generate_name: Some(prefix + "-"), ..ObjectMeta::default() },
            involved_object: self.object.object_ref(&self.key.kind),
            type_: Some(if reason.needs_attention() { "Warning" } else { "Normal" }.into()),
            reason: Some(reason.name()),
            message: Some(shorten(&message)),
            source: Some(EventSource { component: Some(MANAGER.into()), host: None }),
            count: Some(1),
            first_timestamp: Some(now()),
            last_timestamp: Some(now()),
            ..Event::default()
        };
        let namespace = if self.key.namespace.is_empty() { "default" } else { &self.key.namespace };
        let events = Api::<Event>::namespaced(self.context.client.clone(), namespace);
        if let Err(error) = events.create(&PostParams::default(), &event).await {
            tracing::debug!(%error, "cannot record an Event");
        }
    }
}

fn now() -> Time {
    Time(k8s_openapi::jiff::Timestamp::now())
}

/// Messages quote what users wrote, which may be of any length.
pub fn shorten(text: &str) -> String {
    if text.len() <= MAX_MESSAGE {
        return text.to_owned();
    }
    let kept = text.get(..text.floor_char_boundary(MAX_MESSAGE)).unwrap_or_default();
    format!("{kept}…")
}

/// Names in backticks, for a message.
pub fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}
