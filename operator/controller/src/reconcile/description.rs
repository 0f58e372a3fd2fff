//! Elements, brokers and knowledge graphs: they run nothing, and their status says whether they can be used.

use penstock_planner::Severity;
use tokio::task::spawn_blocking;

use super::{Error, refusal};
use crate::{
    build::summary,
    library,
    object::Kind,
    report::Report,
    status::{Finding, Reason},
};

pub async fn reconcile(report: &mut Report<'_>) -> Result<Finding, Error> {
    let (context, key) = (report.context, report.key.clone());
    let depend = |dependency| context.wakeups.depend(&key, dependency);
    let planned = library::plan(context, &key, &report.object, &Default::default(), &depend).await?;
    let mut diagnostics = planned.outcome.diagnostics;

    let mut fallback = "";
    if key.kind == Kind::KnowledgeGraph {
        // Graphs are loaded from the cache, which will wake this one again when it has caught up.
        if context.caches.get(&key).is_none_or(|cached| cached.edition() != report.object.edition()) {
            return Err(Error::Behind);
        }
        let loaded = context.graphs.load(context, &key.namespace, &depend).await?;
        let (knowledge, namespace) = (loaded.knowledge, key.namespace.clone());
        let review = spawn_blocking(move || knowledge.review(&namespace, |_| None)).await?;
        let contradictions = review.into_iter().filter(|it| it.severity != Severity::Note);
        diagnostics.extend(loaded.diagnostics.into_iter().chain(contradictions).filter(|it| it.resource == key.id()));
        if let Some(&triples) = loaded.triples.get(&key.name) {
            report.status.triples = Some(triples as u64);
            fallback = "; its last good version goes on serving";
        } else if loaded.lost.contains(&key.name) {
            fallback = "; running pipelines that use knowledge are kept as they are until it is mended";
        }
    }

    report.status.diagnostics = summary::diagnostics(&key, &diagnostics);
    Ok(match refusal(&diagnostics) {
        Some(Finding { reason, message }) => reason.because(message + fallback),
        None => Reason::Valid.because("pipelines can use it"),
    })
}
