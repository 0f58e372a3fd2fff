//! What the finalizer waits for: first the pods, then the topics and groups. It creates nothing, and gives up in time.

use jiff::Timestamp;
use kube::ResourceExt;
use penstock_model::lifecycle::OperatorEvent;

use super::{Workloads, exports, jobs, retire::has_passed, topics, upgrades};
use crate::{
    build::Blueprint,
    journal, kafka,
    reconcile::Error,
    report::{Report, quoted},
    status::{Finding, Reason, TopicState},
};

/// Returns what it still waits for; `None` once the resource is let go.
pub async fn clean_up(report: &mut Report<'_>) -> Result<Option<Finding>, Error> {
    upgrades::leave(report);
    if !report.has_finalizer() {
        return Ok(None);
    }
    // The garbage collector is about to cut the Deployments loose, and they must still be there then.
    if report.object.finalizers().iter().any(|name| name == "orphan") {
        return Ok(Some(Reason::Deleting.because("waiting for its Deployments to be orphaned")));
    }
    let since = report.status.cleaning_since.get_or_insert_with(Timestamp::now);
    let is_overdue = has_passed(since, report.context.settings.cleanup_timeout);

    let emptied = match remove_workloads(report).await {
        Ok(live) if live.has_orphans() => {
            report
                .event(Reason::LeftBehind.because("its Deployments were orphaned and run on, so all topics are kept"));
            Ok(())
        }
        Ok(live) if live.has_pods() && !is_overdue => {
            return Ok(Some(Reason::Deleting.because("waiting for its pods to end")));
        }
        Ok(_) => {
            let stages = report.status.applied.clone().unwrap_or_default().stages;
            jobs::cancel(report, &stages.iter().collect::<Vec<_>>()).await;
            empty_kafka(report).await.map_err(Error::from)
        }
        Err(error) => Err(error),
    };
    if let Err(error) = emptied {
        if !is_overdue {
            return Ok(Some(Reason::Deleting.because(format!("waiting to clean up: {error}"))));
        }
        let topics = quoted(report.status.topics.iter().map(|created| &created.name));
        for (what, names) in [("topics", topics), ("consumer groups", quoted(&report.status.consumer_groups))] {
            if !names.is_empty() {
                report.event(Reason::LeftBehind.because(format!("{error}, so these {what} are left: {names}")));
            }
        }
    }
    report.flush().await.or_else(|error| if is_overdue { Ok(()) } else { Err(error) })?;
    report.set_finalizer(false).await?;
    let deleted = journal::of_finding(&Reason::Deleting.because("it is deleted"));
    journal::record(report.context, &report.key, vec![OperatorEvent { reason: "Deleted".to_owned(), ..deleted }]);
    Ok(None)
}

async fn remove_workloads(report: &Report<'_>) -> Result<Workloads, Error> {
    let mut live = Workloads::read(&report.context.client, report.owner()).await?;
    live.apply(&Blueprint::default(), &[]).await?;
    exports::apply(report, &Blueprint::default()).await?;
    Ok(live)
}

async fn empty_kafka(report: &mut Report<'_>) -> Result<(), kafka::Error> {
    report.status.applied = None;
    report.status.topics.iter_mut().for_each(|created| created.state = TopicState::Stale);
    let deleted = topics::delete_stale(report).await;
    deleted.and(topics::delete_groups(report).await)
}
