//! Whether a resource is admitted, and with which warnings.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use kube::api::ListParams;
use penstock_planner::{Dependencies, Diagnostic, Outcome, is_resource_name};

use super::impact;
use crate::{
    build::summary::place,
    context::Context,
    knowledge, library,
    object::{self, Key, Kind, Object},
    reconcile::Error,
    report::shorten,
};

const MAX_SHOWN: usize = 20;
/// After this, the verdict goes out without a word on readers.
const READERS_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Debug, Default, PartialEq)]
pub struct Verdict {
    pub refusal: Option<String>,
    pub warnings: Vec<String>,
}

impl Verdict {
    pub fn unchecked(why: &str) -> Self {
        Self { refusal: None, warnings: vec![one_line(&format!("not checked, because {why}; see its status"))] }
    }
}

pub async fn review(context: &Context, key: &Key, object: &Object) -> Result<Verdict, Error> {
    let outcome = check_surely(context, key, object).await?;
    let mut verdict = judge(key, &outcome);
    if verdict.refusal.is_none() {
        let plan = outcome.plan.as_ref();
        let mut impacts = plan.map(|plan| impact::on_itself(key, object, plan)).unwrap_or_default();
        let deadline = Instant::now() + READERS_TIMEOUT;
        match tokio::time::timeout_at(deadline.into(), impact::on_readers(context, key, object, plan, deadline)).await {
            Ok(Ok(warnings)) if Instant::now() < deadline => impacts.extend(warnings),
            _ => impacts.push(format!("{} {}: its readers were not checked; see `penstock diff`", key.kind, key.name)),
        }
        verdict.warnings.extend(impacts.iter().take(MAX_SHOWN).map(|impact| one_line(impact)));
    }
    Ok(verdict)
}

async fn check_surely(context: &Context, key: &Key, object: &Object) -> Result<Outcome, Error> {
    let first = check(context, key, object).await?;
    if !first.has_errors() {
        return Ok(first);
    }
    // One `kubectl apply` may have changed a stream a millisecond ago, and the caches not have heard of it yet.
    for _ in 0..50 {
        if is_current(context, &first.dependencies).await? {
            break;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    check(context, key, object).await
}

async fn check(context: &Context, key: &Key, object: &Object) -> Result<Outcome, Error> {
    let mut outcome = library::plan(context, key, object, &context.kafka.last_known_topics(), &|_| ()).await?.outcome;
    if key.kind == Kind::KnowledgeGraph {
        outcome.diagnostics.extend(knowledge::try_out(context, key, object).await?);
        outcome.dependencies.knowledge.insert(key.namespace.clone());
    }
    Ok(outcome)
}

/// Whether the caches agree with the API server on all that a plan may have looked at.
async fn is_current(context: &Context, dependencies: &Dependencies) -> kube::Result<bool> {
    let resources = dependencies.resources.iter().map(|id| (id.kind, id.namespace.as_str()));
    let graphs = dependencies.knowledge.iter().map(|namespace| (Kind::KnowledgeGraph, namespace.as_str()));
    for (kind, namespace) in resources.chain(graphs).collect::<BTreeSet<_>>() {
        if !is_resource_name(namespace) {
            continue;
        }
        let live = object::api(&context.client, kind, namespace).list(&ListParams::default()).await?;
        let cached = context.caches.in_namespace(kind, namespace);
        let editions: BTreeSet<_> = live.iter().map(Object::edition).collect();
        if editions != cached.iter().map(|object| object.edition()).collect() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Only what is wrong with the resource itself, and will stay so whatever is applied next, keeps it out.
fn judge(key: &Key, outcome: &Outcome) -> Verdict {
    let is_final = |it: &&Diagnostic| it.is_error() && !it.waiting && it.resource == key.id();
    let (errors, others): (Vec<_>, Vec<_>) = outcome.diagnostics.iter().partition(is_final);

    let mut lines: Vec<_> = errors.iter().take(MAX_SHOWN).map(|error| explain(key, error)).collect();
    if errors.len() > MAX_SHOWN {
        lines.push(format!("and {} more; `penstock check` shows all", errors.len() - MAX_SHOWN));
    }
    let resource = format!("{} {}", key.kind, key.name);
    let warn = |diagnostic: &Diagnostic| {
        let Diagnostic { code, message, help, .. } = diagnostic;
        let waits = if diagnostic.is_error() { " will wait" } else { "" };
        let help = help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        format!("{resource}{waits}: [{code}] {message}{help}")
    };
    let cannot_run = outcome.plan.iter().flat_map(|plan| &plan.cannot_run);
    let warnings = others.into_iter().map(warn).chain(cannot_run.map(|why| format!("{resource} will not run: {why}")));
    Verdict {
        refusal: (!lines.is_empty()).then(|| format!("\n{}", lines.join("\n"))),
        warnings: warnings.take(MAX_SHOWN).map(|warning| one_line(&warning)).collect(),
    }
}

fn explain(key: &Key, error: &Diagnostic) -> String {
    let help = error.help.as_ref().map(|help| format!("\n  help: {}", one_line(help))).unwrap_or_default();
    format!("error[{}]: {}\n  at {}{help}", error.code, one_line(&error.message), one_line(&place(key, error)))
}

/// The API server drops a warning that holds a control character.
fn one_line(text: &str) -> String {
    shorten(text).replace(char::is_control, " ")
}
