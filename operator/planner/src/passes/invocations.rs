//! Writes each stage's invocation graph.

use std::collections::BTreeMap;

use penstock_model::{
    invocation::{FlinkCluster, Invocation, StepInput, StepInvocation, StepOutput, StepState, Transport, VERSION},
    resources::State,
};
use serde_json::{Value, json};

use super::{
    Layout,
    ferries::Ferry,
    node::{Node, Running},
    parameters::attachments,
    runtimes::Venue,
    stages::{Place, alignment},
    topics::{Streams, Wiring},
};
use crate::{
    CONNECTORS_IMAGE, Service, Stage, TopicRole, is_built_in,
    lineage::{Basis, StateForm},
    names, optimiser,
};

pub fn stages(
    layout: &Layout<'_, '_>,
    wiring: &mut Wiring<'_, '_>,
    dead_letter_topic: &str,
) -> (Vec<Stage>, Vec<StateForm>) {
    let Layout { graph, cut, names, .. } = layout;
    let (mut stages, mut forms) = (BTreeMap::new(), Vec::new());
    for (first, streams) in std::mem::take(&mut wiring.stages) {
        let Place { image, tasks, site, .. } = cut.places[first];
        let mut stage = empty_stage(layout, streams, image, tasks, dead_letter_topic);
        site.into_iter().for_each(|site| optimiser::place_at(site, &mut stage.placement));
        stages.insert(first, stage);
    }
    for (index, place) in cut.places.iter().enumerate() {
        let node = &graph.nodes[place.node];
        let Some(stage) = stages.get_mut(&cut.stage_of(index)) else { continue };
        stage.replicas = stage.replicas.max(node.replicas.min(stage.tasks));
        stage.max_replicas = stage.replicas;
        let Some(running) = node.running().filter(|_| place.intake.is_none()) else { continue };
        let mut step = step(layout, node, running, std::mem::take(&mut wiring.flows[index]));
        step.grounding = running.grounding().map(|it| wiring.brokers.for_step(&it.transport, it.broker.as_deref()));
        if running.is_ingest() {
            // It makes messages as the stream's readers expect them, so it must know how they are read.
            step.outputs.iter_mut().take(1).for_each(|port| port.fields = layout.in_full(running.declared));
            let basis = |state: &State| json!([running.element, state.version, deciding(running)]);
            step.state = running.spec.state.as_ref().map(|state| wiring.memory(&node.name, &basis(state)));
        } else if node.is_stateful() && !running.is_plain() {
            let (topic, form) =
                (names.kafka(&["state", &node.name]), StateForm::new(&step, basis(place, node, running)));
            wiring.own(&topic, TopicRole::State, place.tasks);
            step.state = Some(StepState { topic, shape: form.shape.clone(), limit_bytes: running.state_limit });
            forms.push(form);
        }
        attach(stage, &node.name, running);
        stage.invocation.flink_cluster = running.venue.cluster.clone().map(|name| {
            let url = layout.options.flink_clusters.as_ref().and_then(|clusters| clusters.get(&name));
            FlinkCluster { url: url.cloned().unwrap_or_default(), name }
        });
        let Venue { runtime, cluster } = &running.venue;
        stage.engine = running.spec.is_native_only().then(|| json!([running.element, runtime, cluster]));
        stage.is_foreign |= !is_built_in(&running.spec.image);
        stage.is_ingest |= running.is_ingest();
        stage.reads_invocation_once |= running.has_first_contract();
        if let Some(remote) = running.spec.remote.as_ref().filter(|_| layout.options.single_process.is_none()) {
            // The standard image is the proxy.
            (stage.image, stage.reads_invocation_once) = (layout.options.standard_image.clone(), true);
            stage.attachments.secrets.extend(remote.secrets().cloned());
            stage.invocation.remote = Some(remote.clone());
        }
        stage.steps.push(node.name.clone());
        stage.invocation.steps.push(step);
    }
    let ferries = std::mem::take(&mut wiring.ferries).into_values().map(|Ferry { step, streams, tasks }| {
        let mut stage = empty_stage(layout, streams, CONNECTORS_IMAGE, tasks, dead_letter_topic);
        stage.is_ingest = step.inputs.is_empty();
        stage.invocation.steps.push(step);
        stage
    });
    let mut stages: Vec<_> = stages.into_values().chain(ferries).collect();
    for stage in &mut stages {
        let transports = stage.invocation.sources().chain(stage.invocation.targets());
        stage.attachments.secrets.extend(transports.flat_map(Transport::secrets).cloned());
    }
    let after: Vec<_> = stages.iter().map(|stage| subscribers(stage, &stages)).collect();
    stages.iter_mut().zip(after).for_each(|(stage, after)| stage.after = after);
    (stages, forms)
}

fn empty_stage(layout: &Layout<'_, '_>, streams: Streams, image: &str, tasks: u32, dead_letter_topic: &str) -> Stage {
    let Layout { names, options, settings, delivery, .. } = layout;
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
        remote: None,
        flink_cluster: None,
    };
    let is_connector = image == CONNECTORS_IMAGE;
    let (image, workload) = (options.installed(image), names.workload(&streams.name));
    Stage {
        name: streams.name,
        workload,
        image,
        replicas: 1,
        max_replicas: 1,
        tasks,
        is_connector,
        invocation,
        ..Stage::default()
    }
}

fn attach(stage: &mut Stage, step: &str, running: &Running<'_>) {
    let (all, own) = (&mut stage.attachments, attachments(running.spec, &running.with));
    all.secrets.extend(own.secrets);
    all.config_maps.extend(own.config_maps);
    for (claim, is_written) in own.claims {
        *all.claims.entry(claim).or_default() |= is_written;
    }
    all.pod = running.spec.pod.clone();
    if let Some(listens) = running.spec.listens {
        all.service = Some(Service { step: step.to_owned(), name: names::service(&stage.workload), listens });
    }
}

/// The stages that read from a Broker what this one puts there for them.
fn subscribers(writer: &Stage, all: &[Stage]) -> Vec<String> {
    let is_channel = |it: &&Transport| it.broker.is_some() && it.topic.starts_with(names::RESERVED_PREFIX);
    let channels = writer.invocation.targets().filter(is_channel);
    let readers =
        channels.flat_map(|it| all.iter().filter(move |stage| stage.invocation.sources().any(|own| own == it)));
    readers.map(|stage| stage.name.clone()).collect()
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
            sieve: Vec::new(),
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
        same_as: None,
    }
}

fn basis(place: &Place<'_>, node: &Node<'_>, running: &Running<'_>) -> Basis {
    let spreads = node.inputs.iter().zip(&place.arrivals).map(|(edge, arrival)| {
        json!(arrival.partitioning.as_ref().and_then(|partitioning| alignment(partitioning, edge)))
    });
    let version = running.spec.state.as_ref().and_then(|state| state.version);
    let with = match (&running.venue, running.spec.pod.volume.is_some()) {
        (Venue { runtime: None, cluster: None }, false) => deciding(running),
        (Venue { runtime, cluster }, has_volume) => json!([deciding(running), runtime, cluster, has_volume]),
    };
    let any_fields = running.spec.state.as_ref().is_some_and(|state| state.any_fields);
    Basis { version, tasks: place.tasks, spreads: spreads.collect(), with, any_fields }
}

/// The parameters that a step's state depends on.
fn deciding(running: &Running<'_>) -> Value {
    let keeps_state = |name: &String| running.spec.parameters.iter().any(|it| it.keeps_state && it.name == *name);
    json!(running.with.iter().filter(|(name, _)| !keeps_state(name)).collect::<BTreeMap<_, _>>())
}
