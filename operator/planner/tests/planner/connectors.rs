//! Brokers, ingest stages, publishers, and what steps are handed of their namespace.

use penstock_model::{
    invocation::Delivery,
    resources::{KeyRef, OnStateChange},
};
use penstock_planner::{
    CONNECTORS_IMAGE, Options, PipelinePlan, Stage, TopicRole,
    change::{Applied, Change},
};
use serde_json::Value;

use crate::support::*;

const ON_MQTT: &str = "grounding: {protocol: mqtt, topic: plant/+/pump}";
const ONLY_MQTT: &str = "groundings: {protocols: [mqtt]}";
const CONNECTOR: &str = "image: penstock-connectors, contract: native, groundings: {protocols: [any], formats: [any]}";
const KEEPS: &str = "role: processor, outputs: [{name: out, strategy: keep}]";
const AWAY: &str = "name: away, element: probe";
const LANDED: &str = "penstock.default.s.stream";

fn broker(name: &str, protocol: &str) -> Value {
    let login = "credentials: {username: {name: login, key: user}, password: {name: login, key: password}}";
    let address = name.replace('/', ".");
    resource("Broker", name, yaml(&format!("{{protocol: {protocol}, address: '{address}:1883', {login}}}")))
}

fn feeder(documents: &[Value]) -> PipelinePlan {
    let mut plan = plan(documents);
    assert!(!plan.has_errors(), "{:#?}", plan.diagnostics);
    plan.adapters.remove(0)
}

fn secrets(stage: &Stage) -> Vec<String> {
    stage.attachments.secrets.iter().map(|KeyRef { name, key }| format!("{name}/{key}")).collect()
}

fn said(documents: &[Value]) -> String {
    plan(documents).diagnostics.iter().map(|it| format!("{} {:?}\n", it.message, it.help)).collect()
}

#[test]
fn a_stream_on_a_broker_lands_once_and_its_readers_get_no_way_to_that_broker() {
    let documents = [broker("field", "mqtt"), stream("s", &format!("{ON_MQTT}, topics: {{retention: 1h}}"))];
    let fed = feeder(&documents);
    let (ingest, landed) = (&fed.stages[0], fed.topics.iter().find(|it| it.role == TopicRole::Ingest).unwrap());
    let subscription = ingest.invocation.steps[0].grounding.as_ref().unwrap();
    assert_eq!((&*ingest.image, ingest.max_replicas, ingest.is_ingest), (CONNECTORS_IMAGE, 1, true));
    assert_eq!((&*subscription.topic, &*subscription.broker.as_ref().unwrap().address), ("plant/+/pump", "field:1883"));
    assert_eq!(secrets(ingest), ["login/password", "login/user"]);
    assert_eq!((&*landed.name, landed.partitions, landed.retention), (LANDED, 1, "1h".parse().ok()));

    let moved = feeder(&[broker("other", "mqtt"), stream("s", "grounding: {protocol: mqtt, topic: elsewhere}")]);
    assert_eq!(moved.stages[0].invocation.steps[0].state, ingest.invocation.steps[0].state);

    let reader = planned(&[&documents[..], &[pipeline(&[LOG], "")]].concat());
    assert_eq!(reader.stages[0].invocation.inputs[0].grounding.topic, LANDED);
    assert!(reader.topics.iter().any(|it| it.name == LANDED && !it.owned));
    assert!(secrets(&reader.stages[0]).is_empty() && !reader.stages[0].invocation_file().contains("1883"));
}

#[test]
fn only_a_reader_of_its_own_namespace_subscribes_to_a_stream_itself() {
    let plan = |name: &str| {
        let shared = stream(name, &format!("{ON_MQTT}, readers: [default]"));
        let brokers = [broker("ours", "mqtt"), broker("plant/theirs", "mqtt")];
        planned(&[&brokers[..], &[shared, probe(ONLY_MQTT), named_pipeline("p", name, &[PROBE], "tasks: 4")]].concat())
    };
    let own = plan("s");
    assert_eq!(outline(&own), "end×1[end]");
    assert_eq!(own.stages[0].invocation.inputs[0].grounding.topic, "plant/+/pump");

    let foreign = plan("plant/s");
    assert!(step(&foreign, "src:bridge").inserted && foreign.cannot_run.is_empty());
    assert!(foreign.stages.iter().all(|stage| !stage.invocation_file().contains("theirs")));
}

#[test]
fn no_element_competes_with_an_ingest_pod_for_a_queue() {
    let is_bridged = |topic: &str| {
        let on_jms = stream("s", &format!("grounding: {{protocol: jms, topic: '{topic}'}}"));
        planned(&[on_jms, probe("groundings: {protocols: [jms]}"), pipeline(&[PROBE], "")]).steps.len() == 3
    };
    assert_eq!([is_bridged("orders"), is_bridged("topic://orders")], [true, false]);
}

#[test]
fn publishing_under_a_wildcard_that_the_pipeline_reads_is_a_warning() {
    let publishes = "parameters: [{name: to, type: string}], publishes: {protocol: mqtt, topic: to}";
    let warns = |topic: &str| {
        let steps = [&*format!("{PROBE}, with: {{to: {topic}}}")];
        said(&[stream("s", ON_MQTT), probe(publishes), pipeline(&steps, "")]).contains("also reads")
    };
    assert_eq!(["plant/all/pump", "plant/all", "plant/all/pump/hot"].map(warns), [true, false, false]);
}

#[test]
fn a_registry_takes_a_bridge_for_other_images_and_its_secret_stays_in_its_namespace() {
    let registry = "registry: {url: 'https://registry.example', token: {name: registry, key: token}}";
    let avro = |name, readers| {
        stream(name, &format!("readers: [{readers}], grounding: {{topic: s, format: avro, {registry}}}"))
    };
    let own = planned(&[avro("s", ""), probe("groundings: {formats: [avro]}"), pipeline(&[PROBE], "")]);
    assert_eq!(secrets(stage_of(&own, "src:bridge")), ["registry/token"]);
    assert!(secrets(stage_of(&own, "end")).is_empty());

    let foreign = plan(&[avro("plant/s", "default"), named_pipeline("p", "plant/s", &[LOG], "")]);
    assert!(foreign.pipelines.is_empty());
}

#[test]
fn a_broker_that_nobody_names_must_be_the_only_one_of_its_protocol() {
    let with = |brokers: &[Value]| feeder(&[brokers, &[stream("s", ON_MQTT)]].concat());
    let (none, both) = (with(&[broker("bus", "nats")]), [broker("a", "mqtt"), broker("b", "mqtt")]);
    assert!(none.waits_for_broker && none.cannot_run[0].contains("no Broker of this namespace speaks `mqtt`"));
    assert!(!with(&both).waits_for_broker && with(&both).cannot_run[0].contains("`grounding.broker`"));

    let documents = |more| [&both[..], &[stream("s", ""), probe(ONLY_MQTT), pipeline(&[PROBE], more)]].concat();
    assert!(planned(&documents("")).cannot_run[0].contains("the pipeline's `brokers`"));
    let chosen = planned(&documents("brokers: [b]"));
    assert!(chosen.cannot_run.is_empty() && stage_of(&chosen, "end").invocation_file().contains("b:1883"));
    assert_eq!(codes(&documents("brokers: [a, b, c]")), ["invalid-manifest", "unknown-broker"]);
}

#[test]
fn an_element_that_speaks_only_mqtt_has_a_ferry_on_each_side_and_starts_after_its_reader() {
    let documents = |more| {
        let element = probe(&format!("{KEEPS}, {ONLY_MQTT}"));
        [broker("field", "mqtt"), stream("s", ""), element, pipeline(&[HOT, AWAY, LOG], more)]
    };
    let plan = planned_with(&documents(""), &partitions(4));
    assert_eq!(
        outline(&plan),
        "hot×4[hot hot:bridge] away×1[away] end×1[away:bridge end] \
         hot:bridge:out:to-mqtt:json×4[] away:out:from-mqtt:json×1[]"
    );
    let [first, away, last, out, back] = &plan.stages[..] else { panic!() };
    let (out_step, back_step) = (&out.invocation.steps[0], &back.invocation.steps[0]);
    assert_eq!(first.invocation.outputs[0].grounding, out.invocation.inputs[0].grounding);
    assert_eq!(out_step.grounding.as_ref(), Some(&away.invocation.inputs[0].grounding));
    assert_eq!(back_step.grounding.as_ref(), Some(&away.invocation.outputs[0].grounding));
    assert_eq!(back.invocation.outputs[0].grounding, last.invocation.inputs[0].grounding);
    assert_eq!(out.after, [away.name.as_str()]);
    assert_eq!(away.after, [back.name.as_str()]);
    assert_eq!(plan.stages.iter().map(|it| secrets(it).len()).collect::<Vec<_>>(), [0, 2, 0, 2, 2]);

    // The operator asks Kafka about all that it remembers.
    let applied = Applied::of(&plan);
    let topics = applied.stages.iter().flat_map(|it| it.inputs.iter().map(|input| &input.topic).chain(&it.outputs));
    assert!(topics.into_iter().all(|name| plan.topics.iter().any(|topic| topic.name == *name)));
    assert_eq!(codes(&documents("mediation: none")), ["grounding-mismatch"]);
    assert!(planned(&documents("until: '2030-01-01T00:00:00Z'")).cannot_run.concat().contains("look into events"));
}

#[test]
fn a_publisher_to_a_broker_is_a_connector_and_needs_its_grant() {
    let publish = "name: end, element: kafka-publisher, with: {topic: alerts, broker: cloud}";
    let documents = [broker("cloud", "kafka"), stream("s", ""), pipeline(&[HOT, publish], "")];
    let plan = planned(&documents);
    let end = stage_of(&plan, "end");
    assert_eq!((outline(&plan).as_str(), &*end.image), ("hot×1[hot] end×1[end]", CONNECTORS_IMAGE));
    assert!(end.invocation.outputs.is_empty() && invoked(&plan, "end").grounding.as_ref().unwrap().broker.is_some());
    assert_eq!(Applied::of(&plan).stages[1].remote_topics, ["alerts"]);

    let options = Options { topic_grants: [("default".into(), vec!["s".into()])].into(), ..Options::default() };
    let remote = stream("u", "grounding: {topic: other, broker: cloud}");
    let refused = workspace(&[&documents[..], &[remote]].concat()).plan(&options).diagnostics;
    assert_eq!(refused.iter().map(|it| it.code.as_str()).collect::<Vec<_>>(), ["topic-not-granted"; 2]);
}

#[test]
fn an_image_that_would_pass_over_a_broker_publishes_through_a_ferry() {
    let publishes = "parameters: [{name: to, type: string}, {name: at, type: string}], \
                     publishes: {protocol: kafka, topic: to, broker: at}";
    let steps = [&*format!("{PROBE}, with: {{to: alerts, at: cloud}}")];
    let plan = planned(&[broker("cloud", "kafka"), stream("s", ""), probe(publishes), pipeline(&steps, "")]);
    assert_eq!(outline(&plan), "end×1[end] end:out:to-kafka:json×1[]");
    assert!(plan.stages[0].invocation.outputs[0].grounding.topic.starts_with("penstock.default.p.out.end."));
    assert_eq!(plan.stages[1].invocation.steps[0].grounding.as_ref().unwrap().topic, "alerts");
}

#[test]
fn connectors_fuse_with_nothing_and_only_a_sink_uses_every_field() {
    let mut lookup = probe(&format!("{CONNECTOR}, {KEEPS}"));
    lookup["metadata"]["name"] = "ask".into();
    let (sink, ask) = (probe(&format!("{CONNECTOR}, delivery: exactlyOnce")), "name: ask, element: ask");
    let plan = |grounding, steps: &[&str]| {
        planned(&[stream("s", grounding), lookup.clone(), sink.clone(), pipeline(steps, "")])
    };
    let direct = plan("", &[ask, PROBE]);
    assert_eq!((outline(&direct).as_str(), direct.sinks[0].delivery), ("ask×1[ask] end×1[end]", Delivery::ExactlyOnce));
    assert!(direct.stages[0].invocation.inputs[0].unused.is_empty());

    let cut = plan(ON_MQTT, &[ask, "name: few, element: project, with: {fields: [v]}", PROBE]);
    assert_eq!(cut.stages[0].invocation.inputs[0].unused, ["id", "site"]);
    assert_eq!(cut.sinks[0].delivery, Delivery::AtLeastOnce);
}

#[test]
fn a_sink_keeps_its_place_while_others_come_and_go() {
    let sink = |name: &str, from: &str| format!("name: {name}, element: probe, from: [{from}]");
    let (a, b, c, hot) = (sink("a", "src"), sink("b", "src"), sink("c", "src"), format!("{HOT}, from: [src]"));
    let (log, filtered) = (format!("{LOG}, from: [src]"), sink("b", "hot"));
    let versions: [&[&str]; 7] =
        [&[&log], &[&a, &log], &[&b, &a, &log], &[&b, &a], &[&b, &c], &[&hot, &filtered, &c], &[&c]];
    let mut running = Applied::default();
    let mut places = Vec::new();
    for steps in versions {
        let mut plan = planned(&[stream("s", ""), probe(CONNECTOR), pipeline(steps, "")]);
        plan.keep_positions(&running);
        let next = Applied { generation: running.generation + 1, ..Applied::of(&plan) };
        assert_eq!(Change::between(&running, &next, OnStateChange::Refuse).objection(), None, "{steps:?}");

        let mut listed = plan.topics.iter().filter(|it| it.role == TopicRole::Position).map(|it| it.name.clone());
        let mut used: Vec<_> = next.stages.iter().map(|stage| stage.inputs[0].position_topic.clone()).collect();
        places.push(used[0].clone());
        used.sort();
        used.dedup();
        assert!(used.len() == next.stages.len() && listed.by_ref().eq(used), "{steps:?}");
        running = next;
    }
    // `b` and then the filter before it, and last `c`, which has taken over from `a`.
    let endings: Vec<_> = places[3..].iter().map(|place| place.rsplit('.').next().unwrap()).collect();
    assert_eq!(endings, ["b", "b", "b", "a"]);
}

#[test]
fn an_adapters_format_reaches_its_readers_and_its_memory_holds_no_edit_back() {
    let source = probe(
        "image: penstock-connectors, contract: native, role: source, inputs: [], state: {}, listens: {port: 8090}, \
         parameters: [{name: file, type: string}], outputs: [{name: out, strategy: custom}], \
         groundings: {formats: [json, csv]}",
    );
    let documents = |file: &str, format: &str| {
        let adapter = format!("grounding: null, adapter: {{element: probe, format: {format}, with: {{file: {file}}}}}");
        [source.clone(), stream("1s", &adapter), named_pipeline("p", "1s", &[LOG], "")]
    };
    let (old, new) = (feeder(&documents("a", "csv")), feeder(&documents("b", "csv")));
    assert_eq!(invoked(&old, "adapter").feeds.as_ref().unwrap().format, "csv");
    assert_eq!(planned(&documents("a", "csv")).channels[0].format, "csv");
    assert!(old.stages[0].attachments.service.as_ref().unwrap().name.starts_with("s-1s-adapter-"));
    assert_ne!(invoked(&old, "adapter").state, invoked(&new, "adapter").state);
    assert_eq!(Change::between(&Applied::of(&old), &Applied::of(&new), OnStateChange::Refuse).objection(), None);
    assert_eq!(codes(&documents("a", "xml")), ["grounding-mismatch"]);
}

fn with_parameters(with: &str) -> [Value; 3] {
    let parameters = "parameters: [\
        {name: url, type: string, schemes: [https], optional: true}, {name: token, type: secret, optional: true}, \
        {name: claim, type: volumeClaim, optional: true}, {name: table, type: configMap, optional: true}, \
        {name: headers, type: record, many: true, optional: true, \
         members: [{name: text, type: template}, {name: from, type: secret}]}]";
    [stream("s", ""), probe(parameters), pipeline(&[&format!("{PROBE}, with: {{{with}}}")], "")]
}

#[test]
fn a_stage_is_handed_what_its_parameters_name_and_restarts_when_that_changes() {
    let with = |key: &str| {
        planned(&with_parameters(&format!(
            "token: {{name: api, key: {key}}}, claim: archive, table: codes, \
             headers: [{{text: 'at {{site}}', from: {{name: more, key: a}}}}]"
        )))
    };
    let (old, new) = (with("old"), with("new"));
    let stage = &old.stages[0];
    assert_eq!(secrets(stage), ["api/old", "more/a"]);
    assert!(stage.attachments.claims["archive"] && stage.attachments.config_maps.contains("codes"));
    assert!(old.cannot_run.is_empty() && step(&old, "end").with["headers"][0]["text"]["source"] == "at {site}");
    assert_ne!(Applied::of(&old).stages[0].digest, Applied::of(&new).stages[0].digest);
}

#[test]
fn no_password_is_repeated_and_no_pod_gets_the_secret_for_kafka() {
    for with in [
        "url: 'https://me:hunter2@db'",
        "url: 'https://db/?password=hunter2'",
        "url: 'http://me:hunter2@db'",
        "url: 'me:hunter2@db'",
        "url: 'https://me:hunter2/x@db'",
        "token: hunter2",
        "token: {name: api, key: ../hunter2}",
        "token: {name: penstock-kafka, key: password}",
        "claim: ../etc",
    ] {
        assert_eq!(codes(&with_parameters(with)), ["invalid-parameter"], "{with}");
        assert!(!said(&with_parameters(with)).contains("hunter2"), "{with}");
    }
    assert!(codes(&with_parameters("url: 'https://me@db:8443/a?b=c'")).is_empty());

    let mut thief = broker("field", "mqtt");
    thief["spec"]["credentials"]["password"]["name"] = "penstock-kafka".into();
    let plan = plan(&[thief, stream("s", ON_MQTT)]);
    assert!(plan.adapters.iter().all(|it| !it.cannot_run.is_empty()), "{:#?}", plan.adapters);
}
