//! Stops the old stages that an edit touches, from the sources down, so that each can finish what was sent to it.

use jiff::Timestamp;
use penstock_model::{invocation::lag_group, resources::OnStateChange};
use penstock_planner::change::{AppliedInput, Change, Drain};

use super::Workloads;
use crate::{
    kafka::{self, Kafka},
    reconcile::Error,
    report::{Report, quoted},
    status::{AppliedStage, Finding, Reason, Status},
};

pub enum Retirement<'a> {
    Underway(Finding),
    /// The pods are gone. `unread` is what they did not get to read in time.
    Done {
        unread: Vec<&'a AppliedInput>,
    },
}

/// `precious` topics are drained however long it takes, because the new version would empty them.
pub async fn retire<'a>(
    report: &mut Report<'_>,
    live: &mut Workloads,
    change: &Change<'a>,
    precious: &[&str],
    may_run: bool,
) -> Result<Retirement<'a>, Error> {
    let context = report.context;
    let mut unread: Vec<&Drain> = Vec::new();
    for drain in &change.drains {
        let is_final = drain.writer.is_none_or(|writer| live.is_gone(writer));
        if !is_final || !is_drained(&context.kafka, drain).await? {
            unread.push(drain);
        }
    }
    let is_overdue = !unread.is_empty()
        && has_passed(report.status.draining_since.get_or_insert_with(Timestamp::now), context.settings.drain_timeout);
    let would_lose =
        unread.iter().any(|drain| precious.contains(&drain.input.topic.as_str()) || is_owed(change, drain));
    // A step that goes is not waited for while its server is down. Its topic is kept.
    let is_hopeless = !unread.is_empty() && unread.iter().all(|drain| lacks_server(&report.status, drain.reader));
    let is_overdue = is_overdue || is_hopeless;
    let is_patient = may_run && !unread.is_empty() && (!is_overdue || would_lose);

    for stage in &change.stop {
        if is_patient && unread.iter().any(|drain| drain.reader.name == stage.name) {
            live.resume(stage).await?;
        } else {
            live.scale(&stage.deployment, 0).await?;
        }
    }

    if is_patient {
        let topics = quoted(unread.iter().map(|drain| &drain.input.topic));
        let advice = if is_overdue { "; set `onStateChange: reset` to go on without them" } else { "" };
        let message = format!("the earlier version is finishing the events in {topics}{advice}");
        return Ok(Retirement::Underway(Reason::Draining.because(message)));
    }
    let lingering: Vec<_> = change.stop.iter().filter(|stage| !live.is_gone(stage)).map(|it| &it.name).collect();
    if !lingering.is_empty() {
        let message = format!("waiting for the earlier pods of {} to end", quoted(lingering));
        return Ok(Retirement::Underway(Reason::Stopping.because(message)));
    }
    Ok(Retirement::Done { unread: unread.into_iter().map(|drain| drain.input).collect() })
}

/// A connector that stays is to get all that was meant for it, however long its server has been away.
fn is_owed(change: &Change<'_>, Drain { reader, .. }: &Drain<'_>) -> bool {
    let stays = change.new.stages.iter().flat_map(|stage| &stage.steps).any(|step| reader.steps.contains(step));
    reader.connector && stays && change.policy != OnStateChange::Reset
}

fn lacks_server(status: &Status, stage: &AppliedStage) -> bool {
    let mut outages = status.faults.iter().filter(|fault| fault.reason == Reason::ServerUnavailable.name());
    outages
        .any(|it| it.stage.as_ref() == Some(&stage.name) && it.step.as_ref().is_some_and(|it| stage.steps.contains(it)))
}

/// Where Kafka will not say, the answer is no, and the drain's timeout decides.
async fn is_drained(kafka: &Kafka, Drain { reader, input, .. }: &Drain<'_>) -> Result<bool, kafka::Error> {
    let mut answer = kafka.is_read_to_end(&input.topic, &lag_group(&reader.group)).await;
    // A plain element commits in its own group.
    if matches!(answer, Ok(false)) && !reader.elements.is_empty() {
        answer = kafka.is_read_to_end(&input.topic, &reader.group).await;
    }
    match answer {
        Err(error) if !matches!(error, kafka::Error::Unreachable(_)) => {
            tracing::warn!(topic = input.topic, %error, "cannot tell whether a topic is read to its end");
            Ok(false)
        }
        answer => answer,
    }
}

pub fn has_passed(since: &Timestamp, limit: penstock_model::duration::Duration) -> bool {
    Timestamp::now().duration_since(*since).as_nanos() > limit.nanos().into()
}
