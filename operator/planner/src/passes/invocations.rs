//! Writes each stage's invocation graph.

use std::collections::BTreeMap;

use penstock_model::invocation::{Invocation, StepInput, StepInvocation, StepOutput, StepState, VERSION};
use serde_json::json;

use super::{
    Layout,
    node::{Node, Running},
    stages::{Place, alignment},
    topics::Wiring,
};
use crate::{
    STANDARD_IMAGE, Stage, TopicRole,
    lineage::{Basis, StateForm},
};

pub fn stages(
    layout: &Layout<'_, '_>,
    wiring: &mut Wiring<'_, '_>,
    dead_letter_topic: &str,
) -> (Vec<Stage>, Vec<StateForm>) {
    let Layout { graph, cut, names, options, settings, delivery, .. } = layout;
    let (mut stages, mut forms) = (BTreeMap::new(), Vec::new());
    for (first, streams) in std::mem::take(&mut wiring.stages) {
        let Place { image, tasks, .. } = cut.places[first];
        let invocation = Invocation {
            version: VERSION,
            namespace: names.namespace.to_owned(),
            pipeline: names.owner.to_owned(),
            stage: streams.name.clone(),
            run: settings.run,
            run_started: options.run_started,
            kafka: options.kafka.clone(),
            kafka_security: options.kafka_security,
            group: names.kafka(&["group", &streams.name]),
            tasks,
            delivery: *delivery,
            commit_interval: settings.commit_interval,
            until: settings.until,
            rebuild: settings.rebuild,
            inputs: streams.inputs.into_values().collect(),
            steps: Vec::new(),
            outputs: streams.outputs.into_values().collect(),
            dead_letter_topic: dead_letter_topic.to_owned(),
        };
        let image = if image == STANDARD_IMAGE { options.standard_image.clone() } else { image.to_owned() };
        let workload = names.workload(&streams.name);
        stages.insert(
            first,
            Stage {
                name: streams.name,
                steps: Vec::new(),
                workload,
                image,
                replicas: 1,
                tasks,
                invocation,
                ..Stage::default()
            },
        );
    }
    for (index, place) in cut.places.iter().enumerate() {
        let node = &graph.nodes[place.node];
        let Some(stage) = stages.get_mut(&cut.stage_of(index)) else { continue };
        stage.replicas = stage.replicas.max(node.replicas.min(stage.tasks));
        stage.max_replicas = stage.replicas;
        let Some(running) = node.running().filter(|_| place.intake.is_none()) else { continue };
        let mut step = step(layout, node, running, std::mem::take(&mut wiring.flows[index]));
        if node.is_stateful() && !running.is_plain() {
            let (topic, form) =
                (names.kafka(&["state", &node.name]), StateForm::new(&step, basis(place, node, running)));
            wiring.own(&topic, TopicRole::State, place.tasks);
            step.state = Some(StepState { topic, shape: form.shape.clone(), limit_bytes: running.state_limit });
            forms.push(form);
        }
        stage.reads_invocation_once |= running.has_first_contract();
        stage.steps.push(node.name.clone());
        stage.invocation.steps.push(step);
    }
    (stages.into_values().collect(), forms)
}

fn step(layout: &Layout<'_, '_>, node: &Node<'_>, running: &Running<'_>, flows: Vec<String>) -> StepInvocation {
    let inputs = node.inputs.iter().zip(flows).map(|(edge, from)| {
        let offer = layout.graph.offer(edge.from);
        StepInput {
            name: edge.name.clone(),
            from,
            fields: layout.in_full(&offer.fields),
            streams: offer.streams.to_vec(),
            condition: edge.condition.clone(),
            group_by: edge.group_by.clone(),
            member: edge.member.clone(),
        }
    });
    let outputs = node.ports.iter().map(|port| StepOutput {
        name: port.name.clone(),
        fields: layout.in_full(&port.offer.fields),
        origins: port.origins.clone(),
    });
    StepInvocation {
        name: node.name.clone(),
        element: running.element.to_owned(),
        with: running.with.clone(),
        inputs: inputs.collect(),
        outputs: outputs.collect(),
        sink: node.is_sink(),
        state: None,
        feeds: running.feeds.clone(),
        grounding: None,
    }
}

fn basis(place: &Place<'_>, node: &Node<'_>, running: &Running<'_>) -> Basis {
    let spreads = node.inputs.iter().zip(&place.arrivals).map(|(edge, arrival)| {
        json!(arrival.partitioning.as_ref().and_then(|partitioning| alignment(partitioning, edge)))
    });
    let keeps_state = |name: &String| running.spec.parameters.iter().any(|it| it.keeps_state && it.name == *name);
    let with: BTreeMap<_, _> = running.with.iter().filter(|(name, _)| !keeps_state(name)).collect();
    let version = running.spec.state.as_ref().and_then(|state| state.version);
    Basis { version, tasks: place.tasks, spreads: spreads.collect(), with: json!(with) }
}
