//! A version's topics and consumer groups, and the inventory that says which of them may be deleted.

use std::collections::{BTreeSet, HashMap};

use futures::future::{join_all, try_join_all};
use penstock_model::{gateway::receipt_topic, invocation::lag_group, resources::EventStreamSpec};
use penstock_planner::{
    Topic, TopicRole,
    change::{AppliedInput, Change},
};

use crate::{
    build::Blueprint,
    kafka,
    object::{Key, Kind},
    reconcile::Error,
    report::{Report, quoted},
    status::{CreatedTopic, Finding, RUNNING, Reason, Status, TopicState},
    wakeups::Dependency,
};

fn is_users(topic: &Topic) -> bool {
    !topic.name.starts_with("penstock.")
}

/// A topic of another resource that is not there yet, or an own one with the wrong partitions.
pub fn obstacle(
    report: &Report<'_>,
    blueprint: &Blueprint,
    change: &Change<'_>,
) -> Result<Option<Finding>, kafka::Error> {
    report.depend_on(Dependency::Kafka);
    blueprint.topics.iter().for_each(|topic| report.depend_on(Dependency::Topic(topic.name.clone())));
    let existing = report.context.kafka.listed()?;
    let will_go = |name: &str| {
        let created = report.status.topics.iter().find(|created| created.name == name);
        created.is_some_and(|created| created.state != TopicState::InUse || change.wipe.contains(name))
    };
    Ok(blueprint.topics.iter().find_map(|topic @ Topic { name, partitions, .. }| match existing.get(name) {
        None if !topic.owned && !is_users(topic) => Some(
            Reason::Waiting.because(format!("the topic `{name}` will come when what feeds its stream has started")),
        ),
        Some(found) if topic.owned && found != partitions && !will_go(name) => Some(Reason::Conflict.because(format!(
            "the topic `{name}` has {found} partitions, and the plan needs {partitions}; \
             set `tasks` to fit it, or delete the topic if nothing in it is needed"
        ))),
        _ => None,
    }))
}

/// Creates the inputs and outputs that are missing. They are the user's, and never enter the inventory.
pub async fn create_users(report: &mut Report<'_>, blueprint: &Blueprint) -> Result<(), kafka::Error> {
    let kafka = &report.context.kafka;
    let existing = kafka.last_known_topics();
    for topic in blueprint.topics.iter().filter(|topic| is_users(topic) && !existing.contains_key(&topic.name)) {
        if kafka.create(topic).await? {
            let role = if topic.role == TopicRole::Input { "input" } else { "output" };
            let message = format!("created the {role} topic `{}`, which Penstock will never delete", topic.name);
            report.event(Reason::TopicsCreated.because(message));
        }
    }
    Ok(())
}

/// Fails if Kafka would refuse one of the topics that the change creates.
pub async fn rehearse(report: &Report<'_>, blueprint: &Blueprint, change: &Change<'_>) -> Result<(), kafka::Error> {
    let kafka = &report.context.kafka;
    let existing = kafka.last_known_topics();
    let is_new = |name: &String| !existing.contains_key(name) || change.wipe.contains(name.as_str());
    let created = blueprint.topics.iter().filter(|topic| topic.owned && is_new(&topic.name));
    try_join_all(created.map(|topic| kafka.rehearse(topic))).await.map(drop)
}

/// Passes an edit of the retention on to the topics that are already there.
pub async fn retain(report: &mut Report<'_>, blueprint: &Blueprint) -> Result<(), kafka::Error> {
    let (kafka, wanted) = (&report.context.kafka, blueprint.applied.retention);
    if report.status.applied.as_ref().and_then(|applied| applied.retention) != wanted {
        let existing = kafka.listed()?;
        let own = blueprint.topics.iter().filter(|it| it.owned && !it.compacted && existing.contains_key(&it.name));
        try_join_all(own.map(|topic| kafka.set_retention(topic))).await?;
        // Noted at once, so that it is undone if the edit is, however far that has got.
        report.status.applied.iter_mut().for_each(|applied| applied.retention = wanted);
    }
    Ok(())
}

/// Decides what becomes of each topic in the inventory under the new version, and enters that version's groups.
pub fn take_stock(report: &mut Report<'_>, blueprint: &Blueprint, wipe: &BTreeSet<&str>, unread: &[&AppliedInput]) {
    let existing = report.context.kafka.last_known_topics();
    let needed: HashMap<_, _> = blueprint.topics.iter().map(|topic| (topic.name.as_str(), topic)).collect();
    let old_stages = report.status.applied.iter().flat_map(|applied| &applied.stages);
    let between_stages = |topic: &str| old_stages.clone().flat_map(|it| &it.inputs).any(|it| it.topic == topic);
    let mut notes = Vec::new();
    for CreatedTopic { name, state } in &mut report.status.topics {
        let name = name.as_str();
        let is_unread = unread.iter().any(|input| input.topic == name);
        *state = match (*state, needed.get(name)) {
            (TopicState::Stale, _) => TopicState::Stale,
            // What an earlier version left there is not for this one to read.
            (TopicState::Kept, Some(topic))
                if topic.role == TopicRole::Channel || existing.get(name) != Some(&topic.partitions) =>
            {
                notes.push(format!("`{name}` is needed again, and starts empty"));
                TopicState::Stale
            }
            (_, Some(_)) if wipe.contains(name) => {
                if is_unread {
                    notes.push(format!("`{name}` was not read to its end, and is emptied for records of a new form"));
                }
                TopicState::Stale
            }
            (_, Some(_)) => TopicState::InUse,
            (TopicState::Kept, None) => TopicState::Kept,
            (TopicState::InUse, None) => {
                let has_outside_readers =
                    !between_stages(name) && old_stages.clone().flat_map(|it| &it.outputs).any(|topic| topic == name);
                if is_unread || has_outside_readers {
                    notes.push(format!("`{name}` may hold unread events, and is kept until this resource is deleted"));
                    TopicState::Kept
                } else {
                    TopicState::Stale
                }
            }
        };
    }
    notes.into_iter().for_each(|note| report.event(Reason::LeftBehind.because(format!("the topic {note}"))));

    if report.status.applied.is_none() {
        let reused = blueprint.topics.iter().filter(|topic| topic.owned && existing.contains_key(&topic.name));
        let reused = quoted(reused.map(|topic| &topic.name).filter(|name| !is_listed(&report.status, name)));
        if !reused.is_empty() {
            report.event(Reason::TopicsReused.because(format!(
                "an earlier resource of this name left topics, which are used as they are and never deleted: {reused}"
            )));
        }
    }
    for stage in &blueprint.applied.stages {
        if !report.status.consumer_groups.contains(&stage.group) {
            report.status.consumer_groups.push(stage.group.clone());
        }
    }
}

fn is_listed(status: &Status, name: &str) -> bool {
    status.topics.iter().any(|created| created.name == name)
}

pub fn has_stale(status: &Status) -> bool {
    status.topics.iter().any(|created| created.state == TopicState::Stale)
}

/// Whoever may write a status could list any name there, so nothing outside the namespace's own is ever deleted.
fn within_namespace<'a>(report: &Report<'_>, names: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let prefix = format!("penstock.{}.", report.key.namespace);
    names.map(String::as_str).filter(|name| name.starts_with(&prefix)).collect()
}

/// An export's topic goes by the export's name, which another pipeline may have taken over.
fn exported_by_others(report: &Report<'_>) -> BTreeSet<String> {
    let streams = report.context.caches.in_namespace(Kind::EventStream, &report.key.namespace);
    let others = streams.iter().filter(|it| Key::controlling(&it.metadata).is_some_and(|owner| owner != report.key));
    others.filter_map(|stream| Some(stream.spec::<EventStreamSpec>()?.grounding?.topic)).collect()
}

pub async fn delete_stale(report: &mut Report<'_>) -> Result<(), kafka::Error> {
    let stale = report.status.topics.iter().filter(|created| created.state == TopicState::Stale);
    let mut names = within_namespace(report, stale.map(|created| &created.name));
    if !names.is_empty() {
        let taken_over = exported_by_others(report);
        names.retain(|name| !taken_over.contains(*name));
    }
    let letters = report.status.dead_letter_topic.as_deref().filter(|name| names.contains(name));
    let receipts =
        letters.map(receipt_topic).filter(|name| report.context.kafka.last_known_topics().contains_key(name));
    names.extend(receipts.as_deref());
    report.context.kafka.delete_topics(&names).await?;
    report.status.topics.retain(|created| created.state != TopicState::Stale);
    Ok(())
}

pub async fn create_own(report: &mut Report<'_>, blueprint: &Blueprint) -> Result<(), Error> {
    let kafka = &report.context.kafka;
    let existing = kafka.last_known_topics();
    let missing: Vec<_> = blueprint.topics.iter().filter(|it| it.owned && !existing.contains_key(&it.name)).collect();
    let unlisted: BTreeSet<_> = missing.iter().map(|it| &it.name).filter(|it| !is_listed(&report.status, it)).collect();
    let vanished = quoted(missing.iter().map(|topic| &topic.name).filter(|name| !unlisted.contains(name)));
    // Before the first start, a listed topic is missing only because its creation was interrupted.
    if !vanished.is_empty() && report.status.condition(RUNNING).is_some_and(|it| it.reason != Reason::NotStarted.name())
    {
        let message =
            format!("something deleted {vanished}, which start empty; give `run` a new number to start clean");
        report.event(Reason::StateDropped.because(message));
    }
    let entries = unlisted.iter().map(|name| CreatedTopic { name: name.to_string(), state: TopicState::InUse });
    report.status.topics.extend(entries);
    report.flush().await?;
    if missing.is_empty() {
        return Ok(());
    }

    let creations = missing.iter().map(|topic| kafka.create(topic));
    for (topic, created) in missing.iter().zip(join_all(creations).await) {
        if !created? && unlisted.contains(&topic.name) {
            report.status.topics.retain(|created| created.name != topic.name);
        }
    }
    Ok(kafka.await_listing(|topics| missing.iter().all(|topic| topics.contains_key(&topic.name))).await.map(drop)?)
}

/// Deletes the groups that no applied stage uses. Kafka refuses while it still counts a member, which a later
/// reconciliation will find gone.
pub async fn delete_groups(report: &mut Report<'_>) -> Result<(), kafka::Error> {
    let stages = report.status.applied.iter().flat_map(|applied| &applied.stages);
    let used: BTreeSet<_> = stages.map(|stage| stage.group.clone()).collect();
    let idle = report.status.consumer_groups.iter().filter(|group| !used.contains(*group));
    let idle: Vec<_> = idle.flat_map(|group| [group.clone(), lag_group(group)]).collect();
    report.context.kafka.delete_groups(&within_namespace(report, idle.iter())).await?;
    report.status.consumer_groups.retain(|group| used.contains(group));
    Ok(())
}
