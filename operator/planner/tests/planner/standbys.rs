//! Which streams stand in for another, and the steps that bring them in.

use penstock_model::invocation::{Origin, StartFrom};
use penstock_planner::{Options, PipelinePlan};
use serde_json::{Value, json};

use crate::support::*;

const ONLY_V: &str = "name: only, element: project, with: {fields: v}";

/// A stream that observes the pump, with `v` written as given.
fn sensor(name: &str, v: &str, more: &str) -> Value {
    let fields = format!("fields: [{{name: t, type: timestamp}}, {{name: v, type: float, unit: Cel, {v}}}]");
    stream(name, &format!("observes: 'so:pump', {fields}, {more}"))
}

fn with_standby(standby: &str, steps: &[&str], more: &str) -> Value {
    let mut pipeline = pipeline(steps, more);
    pipeline["spec"]["steps"][0]["standby"] = yaml(standby);
    pipeline
}

fn streams(plan: &PipelinePlan) -> Vec<&str> {
    plan.standbys.iter().flat_map(|it| &it.streams).map(|it| it.stream.as_str()).collect()
}

#[test]
fn a_standby_is_mended_as_far_as_the_pipeline_uses_it() {
    let own = "fields: [{name: t, type: timestamp}, {name: load, type: float}, {name: site, type: string},
        {name: oil, type: object, fields: [{name: heat, type: float, unit: Cel, means: 'ex:temperature'}]}]";
    let other = "fields: [{name: load, type: integer}, {name: f, type: float, unit: °F, means: 'ex:oil'},
        {name: at, type: timestamp, encoding: epochMillis}]";
    let plan = planned(&[
        knowledge("ex:oil rdfs:subPropertyOf ex:temperature ."),
        stream("s", own),
        stream("u", other),
        with_standby("[u]", &["name: only, element: project, with: {fields: [load, oil]}", LOG], ""),
    ]);
    let inserted = "src:standby:u:cast:load src:standby:u:convert:f src:standby:u:mend src:failover";
    assert_eq!(outline(&plan), format!("only×1[{inserted} only end]"));
    let from = |name: &str| Origin::Field { input: 0, name: name.into() };
    assert_eq!(
        invoked(&plan, "src:standby:u:mend").outputs[0].origins,
        [from("at"), from("load"), Origin::Computed(0), Origin::Object(vec![from("f")])]
    );
    assert_eq!(step(&plan, "only").from, ["src:failover.out"]);
    assert_eq!(step(&plan, "src").flows["out"], "src:failover.out");
}

#[test]
fn any_takes_the_streams_that_fit_best_first_and_none_of_another_namespace() {
    let probe = probe("inputs: [{name: in, fields: [{name: v, type: float, quality: {accuracy: {max: 2 K}}}]}]");
    let documents = [
        sensor("s", "quality: {accuracy: 1}", ""),
        sensor("a-slow", "quality: {accuracy: 1}", "quality: {frequency: 1 /min}"),
        sensor("b-fast", "quality: {accuracy: 1.8 °F}", "quality: {frequency: 1 Hz}"),
        sensor("c-exact", "quality: {accuracy: 0.1}", ""),
        sensor("rough", "quality: {accuracy: 5}", ""),
        sensor("broken", "quality: {accuracy: 0.1}", "key: [nope]"),
        sensor("remote", "quality: {accuracy: 0.1}", "grounding: {protocol: mqtt, topic: r}"),
        sensor("other/foreign", "quality: {accuracy: 0.1}", "readers: [default]"),
        stream("unrelated", ""),
        probe,
        with_standby("any", &[&format!("{PROBE}, with: {{v: v}}")], ""),
    ];
    let workspace = workspace(&documents);
    let outcome = workspace.resources.plan(&parse(&documents[10]), &Options::default());
    assert!(outcome.diagnostics.is_empty() && outcome.dependencies.all_streams, "{:#?}", outcome.diagnostics);
    assert_eq!(outcome.dependencies.topics.len(), 4);
    let plan = outcome.plan.unwrap();
    assert_eq!(streams(&plan), ["s", "c-exact", "b-fast", "a-slow"]);
    let with = &step(&plan, "src:standby:b-fast:failover").with;
    assert_eq!([&with["after"], &with["standbyAfter"], &with["backAfter"]], ["10s", "3m", "50s"]);
}

#[test]
fn an_export_promises_only_what_holds_for_every_standby() {
    let plan = planned(&[
        sensor("s", "range: {min: 0, max: 100}, quality: {accuracy: 1}", "quality: {frequency: 2 Hz, latency: 1s}"),
        sensor("u", "range: {min: -5, max: 90}, quality: {accuracy: 3}, optional: true", "quality: {frequency: 1 Hz}"),
        with_standby("[u]", &[], "exports: [{step: src, as: sure}]"),
    ]);
    let spec = &plan.exports[0]["spec"];
    let v = json!({"name": "v", "type": "float", "unit": "Cel", "optional": true,
        "range": {"min": -5.0, "max": 100.0}, "quality": {"accuracy": "3 Cel"}});
    assert_eq!((&spec["fields"][1], &spec["quality"]), (&v, &json!(null)), "2 Hz at times, and 1 Hz at others");
    assert_eq!(step(&plan, "src:failover").with["check"], json!(["v"]));
}

#[test]
fn adding_standbys_keeps_state_and_positions_and_reads_them_from_then_on() {
    let version = |standby: &str| {
        let fleet = ["s", "u", "w"].map(|name| stream(name, "key: [id]"));
        let pipeline = with_standby(standby, &[SUM, ONLY_V, LOG], "");
        planned_with(&[fleet.to_vec(), vec![pipeline]].concat(), &partitions(2))
    };
    let input = |plan: &PipelinePlan, step: &str| {
        plan.stages
            .iter()
            .flat_map(|stage| &stage.invocation.inputs)
            .find(|it| it.step == step && it.stream.is_some())
            .cloned()
            .unwrap()
    };
    let [monday, friday] = ["2024-03-04T00:00:00Z", "2024-03-08T00:00:00Z"].map(|time| time.parse().unwrap());
    let (none, mut one, mut two) = (version("[]"), version("[u]"), version("[w, u]"));
    assert_eq!(input(&one, "src:standby:u").start_from, StartFrom::Earliest);
    one.succeed(&none.lineage, monday);
    two.succeed(&one.lineage, friday);
    assert_eq!(input(&none, "src"), input(&two, "src"));
    assert_eq!(invoked(&none, "sum").state, invoked(&two, "sum").state);
    assert_eq!(invoked(&one, "src:failover").state, invoked(&two, "src:failover").state);
    let starts = ["src:standby:u", "src:standby:w"].map(|step| input(&two, step).start_from);
    assert_eq!(starts, [StartFrom::Time(monday), StartFrom::Time(friday)]);
}

#[test]
fn a_standby_of_another_namespace_must_admit_the_reader() {
    let with = |more| [stream("s", ""), stream("other/u", more), with_standby("[other/u]", &[LOG], "")];
    assert_eq!(codes(&with("")), ["unknown-stream"]);
    assert_eq!(streams(&planned(&with("readers: [default]"))), ["s", "other/u"]);
}

#[test]
fn an_export_can_stand_in_unless_it_is_made_from_the_pipeline() {
    let exporter = |reads| named_pipeline("z", reads, &[], "exports: [{step: src, as: copy}]");
    let reader = with_standby("[copy]", &[LOG], "exports: [{step: src, as: sure}]");
    let with = |reads| [stream("s", ""), stream("u", ""), exporter(reads), reader.clone()];
    assert_eq!(streams(&planned(&with("u"))), ["s", "copy"]);
    assert!(codes(&with("sure")).contains(&"cycle"));
}
