//! Starts the writer of a channel on a Broker only once its readers listen, so that the first events find them.

use super::Workloads;
use crate::{
    health::Hearing,
    report::Report,
    status::{Applied, AppliedStage},
};

/// The stages of the applied version that are not to start yet. One that runs is never stopped for this.
pub fn held(report: &Report<'_>, live: &Workloads) -> Vec<String> {
    let stages = report.status.applied.as_ref().map_or(&[][..], |Applied { stages, .. }| stages);
    let waiting: Vec<_> = stages.iter().filter(|stage| !stage.after.is_empty() && !live.is_up(stage)).collect();
    if waiting.is_empty() {
        return Vec::new();
    }
    let verdict = report.context.health.verdict(&report.key, &report.owner().uid).unwrap_or_default();
    let listens = |reader: &AppliedStage| {
        let heard = verdict.stages.get(&reader.name);
        live.is_up(reader)
            && live.has_settled(reader)
            && heard.is_some_and(|heard| heard.hearing != Hearing::NotYet && !heard.lacks_server)
    };
    let may_start = |writer: &AppliedStage| stages.iter().filter(|it| writer.after.contains(&it.name)).all(listens);
    waiting.into_iter().filter(|stage| !may_start(stage)).map(|stage| stage.name.clone()).collect()
}
