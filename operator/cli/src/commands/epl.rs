//! `penstock export --epl`.

use anyhow::{Context, Result, ensure};
use penstock_planner::{Code, Diagnostic, Path, Resource, ResourceId, Severity, SingleProcess};
use penstock_workbench::{
    epl::{self, Refusal},
    run,
};

use crate::{
    output::{Reported, print},
    project::Project,
    report::{self, Finding},
};

pub fn export(project: &Project, wanted: Option<&str>) -> Result<()> {
    let chosen = project.pipeline(wanted);
    let (pipeline, _, findings) = project.plan_alone(chosen.as_ref().ok(), SingleProcess::default(), false);
    report::show(&findings);
    ensure!(!report::has_errors(&findings), Reported);
    let (id, pipeline) = (chosen?, pipeline.ok_or(Reported)?);
    let invocation = &pipeline.stages.first().context("the pipeline has no step to export")?.invocation;
    let exported = run::exported_steps(project, &pipeline);
    let mut exports: Vec<_> =
        exported.iter().filter_map(|name| Some((name.as_str(), run::source_of(&pipeline, name).ok()?))).collect();
    exports.sort_unstable();
    exports.dedup();
    match epl::module(project, invocation, &exports) {
        Ok(module) => print(module),
        Err(refusals) => {
            report::show(&refusals.into_iter().map(|refusal| finding(project, &id, refusal)).collect::<Vec<_>>());
            Err(Reported.into())
        }
    }
}

/// A step that the planner made is named after the one that it serves, or comes from the query.
fn finding(project: &Project, id: &ResourceId, Refusal { step, subject, why }: Refusal) -> Finding {
    let documents = &project.manifests.documents;
    let document =
        documents.iter().position(|it| Resource::parse(it, &project.namespace).is_some_and(|it| it.id == *id));
    let steps = document.and_then(|index| documents[index]["spec"]["steps"].as_array());
    let place = steps.and_then(|steps| steps.iter().position(|it| it["name"].as_str() == step.split(':').next()));
    let path = match place {
        Some(place) => vec!["spec".into(), "steps".into(), place.to_string()],
        None => vec!["spec".into(), "query".into()],
    };
    project.locate(Diagnostic {
        severity: Severity::Error,
        code: Code::NotExportable,
        message: format!("step `{step}`, with {subject}, cannot be exported exactly: {why}"),
        help: None,
        step: Some(step),
        resource: id.clone(),
        document,
        path: Path(path),
        at_key: false,
        inner_line: None,
        inner_span: None,
        waiting: false,
    })
}
