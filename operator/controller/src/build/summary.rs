//! The planner's answer, cut down to what fits a status.

use penstock_planner::{Diagnostic, PipelinePlan, PlannedStep, limits};

use crate::{
    object::Key,
    report::shorten,
    status::{self, InsertedStep, PlanSummary, QueryStep, SinkGuarantee, StageSummary},
};

const MAX_DIAGNOSTICS: usize = 50;

pub fn plan(plan: &PipelinePlan) -> PlanSummary {
    let stages = plan.stages.iter().map(|stage| StageSummary { name: stage.name.clone(), steps: stage.steps.clone() });
    let inserted = plan.steps.iter().filter(|step| step.inserted);
    let sinks = plan.sinks.iter().cloned();
    let compiled = plan.steps.iter().filter(|step| plan.has_query && !step.inserted).filter_map(query_step);
    PlanSummary {
        stages: stages.collect(),
        query_steps: compiled.take(limits::QUERY_STEPS).collect(),
        inserted_steps: inserted
            .map(|step| InsertedStep { name: step.name.clone(), element: step.element.clone().unwrap_or_default() })
            .collect(),
        sinks: sinks.map(|it| SinkGuarantee { step: it.step, guarantee: it.delivery, reason: it.reason }).collect(),
    }
}

fn query_step(step: &PlannedStep) -> Option<QueryStep> {
    let from = step.from.iter().map(|it| it.strip_suffix(".out").unwrap_or(it).to_owned()).collect();
    Some(QueryStep { name: step.name.clone(), element: step.element.clone()?, from })
}

/// Errors come first, so that they are not what the limit cuts off.
pub fn diagnostics(about: &Key, diagnostics: &[Diagnostic]) -> Vec<status::Diagnostic> {
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|diagnostic| diagnostic.is_error());
    let brief = |diagnostic: &Diagnostic| status::Diagnostic {
        severity: if diagnostic.is_error() { "error" } else { "warning" }.into(),
        code: diagnostic.code.to_string(),
        message: shorten(&diagnostic.message),
        help: diagnostic.help.as_deref().map(shorten),
        step: diagnostic.step.as_deref().map(shorten),
        path: Some(shorten(&place(about, diagnostic))),
    };
    errors.into_iter().chain(warnings).take(MAX_DIAGNOSTICS).map(brief).collect()
}

/// Where a diagnostic points, for one who is looking at the resource `about`.
pub fn place(about: &Key, Diagnostic { resource, path, .. }: &Diagnostic) -> String {
    if *resource == about.id() { path.to_string() } else { format!("{path} of {} {}", resource.kind, resource.name) }
}
