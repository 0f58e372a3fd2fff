//! Gives each stage what its steps ask of their pods.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use penstock_model::resources::{PipelineSpec, PodResources, Step};

use super::graph::step_path;
use crate::{Placement, Stage, checks::exceeds, context::Context};

const APART: &str = "make them agree, or give each step a pod of its own with `fusion: none`";

pub fn place(stages: &mut [Stage], spec: &PipelineSpec, cx: &mut Context<'_>) {
    let numbers: HashMap<_, _> = spec.steps.iter().enumerate().map(|(at, step)| (step.name.as_str(), at)).collect();
    for stage in stages {
        let streams = stage.invocation.inputs.iter().filter(|input| input.stream.is_some()).map(|input| &input.step);
        let mut placing = BTreeSet::new();
        for name in stage.steps.iter().chain(streams) {
            // An inserted step's name starts with that of the step which it serves.
            let Some(&index) = name.split(':').next().and_then(|name| numbers.get(name)) else { continue };
            let step = &spec.steps[index];
            stage.max_replicas = stage.max_replicas.max(step.max_replicas.unwrap_or(1).min(stage.tasks));
            // A conversion on the way to a step needs none of that step's devices.
            placing.extend((step.name == *name || name.contains(Step::COPY) || step.stream.is_some()).then_some(index));
        }
        for index in placing {
            cx.step = Some(spec.steps[index].name.clone());
            merge(&mut stage.placement, &spec.steps[index], index, &stage.name, cx);
        }
        let needs = &stage.attachments.pod;
        fill_in(&mut stage.placement.resources, &needs.resources);
        if needs.is_single() {
            (stage.replicas, stage.max_replicas) = (1, 1);
        }
        stage.placement.tolerations.sort();
        stage.placement.tolerations.dedup();
    }
    cx.step = None;
}

fn merge(placement: &mut Placement, step: &Step, index: usize, stage: &str, cx: &mut Context<'_>) {
    let Placement { resources, node_selector, tolerations } = placement;
    tolerations.extend(step.tolerations.iter().cloned());
    for (key, value) in &step.node_selector {
        let other = node_selector.entry(key.clone()).or_insert_with(|| value.clone());
        if other != value {
            let message = format!(
                "it needs a node whose `{key}` is `{value}`, but another step of stage `{stage}` needs `{other}`"
            );
            cx.invalid(&step_path(index).join("nodeSelector").join(key), message).advise(APART);
        }
    }
    raise(&mut resources.requests, &step.resources.requests);
    raise(&mut resources.limits, &step.resources.limits);
    for name in step.resources.requests.keys().chain(step.resources.limits.keys()) {
        let amounts = resources.requests.get(name).zip(resources.limits.get(name));
        if let Some((request, limit)) = amounts.filter(|(request, limit)| exceeds(request, limit)) {
            let message =
                format!("the steps of stage `{stage}` request {request} of `{name}`, but limit it to {limit}");
            cx.invalid(&step_path(index).join("resources"), message).advise(APART);
        }
    }
}

/// A step that says anything of a resource says all of it, so that no default contradicts it.
fn fill_in(stated: &mut PodResources, defaults: &PodResources) {
    let named: BTreeSet<_> = stated.requests.keys().chain(stated.limits.keys()).cloned().collect();
    for (amounts, defaults) in [(&mut stated.requests, &defaults.requests), (&mut stated.limits, &defaults.limits)] {
        amounts.extend(defaults.clone().into_iter().filter(|(name, _)| !named.contains(name)));
    }
}

fn raise(amounts: &mut BTreeMap<String, String>, asked: &BTreeMap<String, String>) {
    for (name, amount) in asked {
        if amounts.get(name).is_none_or(|so_far| exceeds(amount, so_far)) {
            amounts.insert(name.clone(), amount.clone());
        }
    }
}
