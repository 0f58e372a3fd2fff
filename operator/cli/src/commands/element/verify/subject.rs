//! Finds the element, and plans a step that uses it.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use penstock_model::{
    invocation::{Invocation, StepInvocation},
    resources::{Contract, ElementSpec, Role},
};
use serde_json::Value;

use super::{Verify, example};
use crate::{
    manifests::Manifests,
    output::{Reported, WrongUsage},
    project::{Project, Sources},
    report,
    words::{advice, listed},
};

pub struct Subject {
    pub name: String,
    pub manifest: ElementSpec,
    /// As it is on the step's runtime.
    pub spec: ElementSpec,
    /// The stage that the step was planned into.
    pub stage: Invocation,
    pub step: StepInvocation,
}

impl Subject {
    pub fn find(verify: &Verify) -> Result<Self> {
        let sources =
            Sources { paths: verify.paths.clone(), knowledge: verify.knowledge.clone(), ..Sources::default() };
        let (project, name) = described(&sources, verify)?;
        let namespace = namespace_of(&project.manifests, &name).unwrap_or(&project.namespace).to_owned();
        let manifest = project.elements(&namespace).get(name.as_str()).map(|spec| (*spec).clone());
        let manifest = manifest.ok_or_else(|| show_errors(&project))?;

        let mut manifests = project.manifests;
        let is_made_up = user_of(&mut manifests.documents, &name).is_none();
        if is_made_up {
            manifests.documents.extend(example::manifests(&name, &manifest));
        }
        let (owner, used) = user_of(&mut manifests.documents, &name).context("no step uses the element")?;
        if !verify.with.is_empty() && !used["with"].is_object() {
            used["with"] = Value::Object(Default::default());
        }
        verify.with.iter().for_each(|(parameter, value)| used["with"][parameter] = value.clone());
        verify.runtime.iter().for_each(|runtime| used["runtime"] = runtime.as_str().into());
        let runtime = manifest.runtimes.iter().find(|runtime| used["runtime"] == runtime.name);
        let spec = runtime.map_or_else(|| manifest.clone(), |runtime| manifest.on(runtime));
        let step_name = used["name"].as_str().map(str::to_owned);

        let project = sources.project(manifests, Some(namespace));
        let (plan, _) = project.plan(&project.options());
        let plans = plan.pipelines.iter().chain(&plan.adapters).filter(|plan| owner == plan.name);
        let is_wanted = |it: &&StepInvocation| it.element == name && step_name.iter().all(|name| it.name == *name);
        let mut stages = plans.flat_map(|plan| &plan.stages).map(|stage| &stage.invocation);
        match stages.find_map(|stage| Some((stage.clone(), stage.steps.iter().find(is_wanted)?.clone()))) {
            Some((stage, step)) => Ok(Self { name, manifest, spec, stage, step }),
            None if is_made_up => {
                drop(show_errors(&project));
                bail!(
                    "the step that was made up for `{name}` cannot be planned\n\
                     Give parameters with --with NAME=VALUE, or add the files of a pipeline that uses the element."
                )
            }
            None => Err(show_errors(&project)),
        }
    }

    pub fn is_native(&self) -> bool {
        self.spec.contract == Contract::Native && self.spec.role != Role::Source
    }

    /// Two, wherever a pipeline could give it several.
    pub fn tasks(&self) -> u32 {
        let is_grouped = self.step.inputs.iter().any(|input| !input.group_by.is_empty());
        let is_stateless = self.spec.state.is_none() && self.step.state.is_none() && self.step.inputs.len() == 1;
        if is_grouped || is_stateless { 2 } else { 1 }
    }
}

/// The manifests, with the program's own description if they lack the element; and the element's name.
fn described(sources: &Sources, verify: &Verify) -> Result<(Project, String)> {
    let mut project = sources.load()?;
    if report::has_errors(&project.manifests.findings) {
        return Err(show_errors(&project));
    }
    let is_known = |project: &Project| match &verify.element {
        Some(name) => {
            element_names(&project.manifests).contains(&name.as_str())
                || project.elements(&project.namespace).contains_key(name.as_str())
        }
        None => !element_names(&project.manifests).is_empty(),
    };
    if !is_known(&project) {
        let description = verify.program(None)?.description();
        project.manifests.add(&Arc::new(description.context("name the file of the element's manifest")?), true);
        project = sources.project(project.manifests, None);
    }
    let names = element_names(&project.manifests);
    let name = match (&verify.element, names.as_slice()) {
        (Some(name), _) if is_known(&project) => name.clone(),
        (Some(name), _) => bail!(WrongUsage(format!("there is no element `{name}`; {}", advice(name, names)))),
        (None, [name]) => (*name).to_owned(),
        (None, []) => bail!("the program describes no element; name the file of its manifest"),
        (None, _) => bail!(WrongUsage(format!("choose from {} with --element NAME", listed(names)))),
    };
    Ok((project, name))
}

fn elements(manifests: &Manifests) -> impl Iterator<Item = &Value> {
    manifests.documents.iter().filter(|it| it["kind"].as_str().is_some_and(|kind| kind.ends_with("PipelineElement")))
}

fn element_names(manifests: &Manifests) -> Vec<&str> {
    elements(manifests).filter_map(|it| it["metadata"]["name"].as_str()).collect()
}

fn namespace_of<'a>(manifests: &'a Manifests, name: &str) -> Option<&'a str> {
    elements(manifests).find(|it| it["metadata"]["name"] == name)?["metadata"]["namespace"].as_str()
}

/// The first step or adapter that uses the element, with the name of its pipeline or stream.
fn user_of<'a>(documents: &'a mut [Value], element: &str) -> Option<(Value, &'a mut Value)> {
    documents.iter_mut().find_map(|document| {
        let owner = document["metadata"]["name"].clone();
        let spec = document.get_mut("spec")?.as_object_mut()?;
        let mut users = spec.iter_mut().flat_map(|(key, value)| match (key.as_str(), value) {
            ("steps", Value::Array(steps)) => steps.as_mut_slice(),
            ("adapter", adapter) => std::slice::from_mut(adapter),
            _ => &mut [],
        });
        Some((owner, users.find(|user| user["element"] == element)?))
    })
}

fn show_errors(project: &Project) -> anyhow::Error {
    let (_, mut findings) = project.plan(&project.options());
    findings.retain(report::Finding::is_error);
    report::show(&findings);
    Reported.into()
}
