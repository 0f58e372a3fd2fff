//! Elements on other engines: bridges around them, their pods, and the choice of a runtime.

use penstock_model::resources::OnStateChange;
use penstock_planner::{
    Options, PipelinePlan, SingleProcess,
    change::{Applied, Change},
};
use serde_json::{Value, json};

use crate::support::*;

const ENGINE: &str = "name: flink, image: penstock-flink, contractVersion: 2, groundings: {formats: [native]}, \
    pod: {volume: 1Gi, resources: {requests: {cpu: 1, memory: 1Gi}}}, rules: [{atMostOne: [a, b]}]";

/// A processor with state for each member, which also runs on Flink.
fn element(runtime: &str) -> Value {
    probe(&format!(
        "role: processor, contract: native, contractVersion: 2, outputs: [{{name: out, strategy: keep}}], \
         inputs: [{{name: in, fields: [{{name: by, many: true, optional: true}}]}}], state: {{groupBy: by}}, \
         parameters: [{{name: a, type: integer, optional: true}}, {{name: b, type: integer, optional: true}}], \
         runtimes: [{{{runtime}}}]"
    ))
}

fn documents(step: &str, more: &str) -> [Value; 3] {
    let step = format!("name: work, element: probe, {step}");
    [stream("s", "key: [id]"), element(ENGINE), pipeline(&[&step, LOG], more)]
}

fn on(step: &str) -> PipelinePlan {
    let flink_clusters = Some([("big".to_owned(), "http://flink:8081".to_owned())].into());
    let standard_image = "example.org/penstock-standard:9".to_owned();
    planned_with(&documents(step, ""), &Options { flink_clusters, standard_image, ..partitions(4) })
}

#[test]
fn a_native_only_step_is_alone_between_native_topics_and_filters_nothing() {
    let plan = on("runtime: flink, where: v > 0.0, replicas: 3, resources: {limits: {memory: 512Mi}}");
    assert_eq!(outline(&plan), "work:where×4[work:where] work×4[work] end×4[end]");
    let stage = stage_of(&plan, "work");
    assert!(stage.invocation.sources().chain(stage.invocation.targets()).all(|it| it.format == "native"));
    assert_eq!(invoked(&plan, "work").inputs[0].condition, None);
    assert_eq!((&*stage.image, stage.max_replicas), ("example.org/penstock-flink:9", 1));
    assert_eq!(json!(stage.placement.resources), json!({"requests": {"cpu": "1"}, "limits": {"memory": "512Mi"}}));
}

#[test]
fn what_an_engine_writes_is_checked_unless_it_is_penstocks_own() {
    let verified = |image: &str| {
        let mut documents = documents("runtime: flink", "");
        documents[1] = element(&ENGINE.replace("penstock-flink", image));
        let plan = planned(&documents);
        ["work", "end"].map(|step| stage_of(&plan, step).invocation.inputs[0].verify)
    };
    assert_eq!(verified("example.org/engine"), [false, true]);
    assert_eq!(verified("penstock-flink"), [false, false]);
}

#[test]
fn bare_neighbours_and_exports_are_bridged() {
    let plain = resource("PipelineElement", "plain", json!({"role": "sink", "image": "x", "inputs": [{"name": "in"}]}));
    let steps = ["name: work, element: probe, runtime: flink", "name: end, element: plain"];
    let first = named_pipeline("first", "s", &[], "exports: [{step: src, as: shared}]");
    let second = named_pipeline("p", "shared", &steps, "");
    let plan = planned(&[stream("s", "key: [id]"), element(ENGINE), plain, first, second]);
    assert_eq!(outline(&plan), "src:bridge×1[src:bridge] work×1[work] work:bridge×1[work:bridge] end×1[end]");
}

#[test]
fn the_readers_of_a_foreign_export_check_its_values() {
    let first = named_pipeline("first", "s", &["name: work, element: probe"], "exports: [{step: work, as: shared}]");
    let plan = planned(&[stream("s", ""), element(ENGINE), first, named_pipeline("p", "shared", &[LOG], "")]);
    assert!(plan.stages[0].invocation.inputs[0].verify);
}

#[test]
fn state_moves_to_no_other_runtime_or_cluster() {
    let versions = ["", "runtime: flink", "runtime: flink, cluster: big"].map(|step| Applied::of(&on(step)));
    for pair in versions.windows(2) {
        let change = Change::between(&pair[0], &pair[1], OnStateChange::Refuse);
        assert_eq!(change.reset, ["work"]);
        assert!(change.wipe.contains("penstock.default.p.in.work.in"), "{:?}", change.wipe);
    }
    assert!(!planned(&documents("runtime: flink", "onStateChange: rebuild")).cannot_run.is_empty());
}

#[test]
fn a_cluster_must_be_one_of_the_installation() {
    let plan = on("runtime: flink, cluster: big");
    assert_eq!(stage_of(&plan, "work").invocation.flink_cluster.as_ref().unwrap().url, "http://flink:8081");
    assert!(plan.cannot_run.is_empty());
    assert!(on("runtime: flink, cluster: other").cannot_run[0].ends_with("gives this namespace `big`"));
}

#[test]
fn one_process_takes_the_elements_own_runtime() {
    let options = Options { single_process: Some(SingleProcess::default()), ..Options::default() };
    assert_eq!(planned_with(&documents("runtime: flink", ""), &options).stages.len(), 1);
}

#[test]
fn wrong_choices_and_descriptions_are_refused() {
    let said = |documents: &[Value]| plan(documents).diagnostics.iter().map(ToString::to_string).collect::<String>();
    for (step, words) in [
        ("runtime: flnk", "has no runtime `flnk`"),
        ("cluster: big", "does not run on Flink"),
        ("runtime: flink, with: {a: 1, b: 2}", "`a`"),
    ] {
        assert!(said(&documents(step, "")).contains(words), "{step}");
    }
    assert_eq!(said(&documents("with: {a: 1, b: 2}", "")), "");
    for (description, words) in [
        (element("name: x, image: y1, pod: {volume: big}"), "not the size of a volume"),
        (element("name: x, image: y1, pod: {gracePeriod: 1h}"), "`gracePeriod`"),
        (element("name: x, image: y1, rules: [{atMostOne: [a, c]}]"), "no requirement or parameter `c`"),
        (element("name: x, image: y1, groundings: {formats: [native], protocols: [mqtt]}"), "only between stages"),
        (probe("groundings: {formats: [native]}"), "for Penstock's own topics"),
    ] {
        assert!(said(&[description]).contains(words), "{words}");
    }
}

#[test]
fn a_step_can_declare_the_fields_that_it_emits() {
    let query = probe(
        "role: processor, parameters: [{name: output, type: record, many: true, members: [\
           {name: name, type: string}, {name: type, oneOf: [float, string]}, {name: unit, type: unit, optional: true}]}], \
         outputs: [{name: out, strategy: fixed, \
           fields: [{name: '{output.name}', forEach: [output], type: '{output.type}', unit: '{output.unit}'}]}]",
    );
    let work = "name: work, element: probe, with: {output: [{name: v, type: float, unit: K}, {name: w, type: string}]}";
    let plan = planned(&[stream("s", ""), query, pipeline(&[work, LOG], "")]);
    let expected = json!([{"name": "v", "type": "float", "unit": "K"}, {"name": "w", "type": "string"}]);
    assert_eq!(json!(step(&plan, "work").outputs["out"].fields), expected);
}

#[test]
fn an_element_answers_only_for_the_bounds_that_it_states() {
    let readings = stream("s", "fields: [{name: v, type: float, range: {max: 1}}]");
    let scorer = probe(
        "role: processor, contract: native, inputs: [{name: in, fields: [{name: of}]}], outputs: [{name: out, \
         strategy: append, fields: [{name: score, type: float, range: {max: 1}}, {name: tagged, type: string, oneOf: [a]}]}]",
    );
    let plan = planned(&[readings, scorer, pipeline(&["name: work, element: probe, with: {of: v}", LOG], "")]);
    let checked = &stage_of(&plan, "end").invocation.inputs[0].fields;
    let bounded: Vec<_> = checked.iter().map(|it| it.range.is_some() || !it.one_of.is_empty()).collect();
    assert_eq!(bounded, [false, true, true]);
}
