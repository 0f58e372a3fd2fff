//! What an editor is told about an unfinished pipeline.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use penstock_planner::{
    Options,
    draft::{Choice, Connection, Draft, DraftStep},
};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::support::*;

/// Asks about the last of the documents, which is not among the stored ones.
fn ask<T>(documents: &[Value], question: impl FnOnce(&mut Draft<'_>) -> T) -> T {
    let (draft, stored) = documents.split_last().unwrap();
    let library = workspace(stored).library(Options::default());
    question(&mut library.draft(&library.read(draft).unwrap()))
}

/// Each port as `NAME: FIELDS`, with `...` if there may be more.
fn ports(steps: &[DraftStep], step: &str) -> Vec<String> {
    let ports = steps.iter().find(|it| it.name == step).unwrap().outputs.iter().map(|port| {
        let names: Vec<_> = port.fields.iter().map(|field| field.name.as_str()).collect();
        format!("{}: {}{}", port.name, names.join(" "), if port.complete { "" } else { " ..." })
    });
    ports.collect()
}

fn at<'c>(connections: &'c [Connection], step: &str) -> &'c Connection {
    connections.iter().find(|it| it.step == step).unwrap()
}

fn fitting(choices: &Option<Vec<Choice>>) -> Vec<&str> {
    choices.iter().flatten().filter(|it| it.refusal.is_none()).map(|it| it.id.as_str()).collect()
}

#[test]
fn an_unfinished_step_gives_what_is_known_of_its_output() {
    let steps = [
        "name: hot, element: numeric-filter",
        "name: ways, element: route, with: {routes: [{name: high, when: 'v >'}]}",
        "name: more, element: compute, from: [ways.high], with: {fields: [{name: w, expression: v * 2.0}, {name: x}]}",
        "name: few, element: project",
        "name: late, element: numeric-filter, from: [more], with: {field: x, operator: '>', value: 1}",
        "name: loose, element: filter, from: ['?']",
    ];
    let (steps, remarks) = ask(&[stream("s", ""), pipeline(&steps, "")], |draft| draft.view());
    assert_eq!(ports(&steps, "hot"), ["out: id t v site", "rejected: id t v site"]);
    assert_eq!(ports(&steps, "ways"), ["high: id t v site", "unmatched: id t v site"]);
    assert_eq!(ports(&steps, "more"), ["out: id t v site w ..."]);
    assert_eq!(ports(&steps, "few"), ["out:  ..."]);
    assert!(ports(&steps, "loose").is_empty());
    let of = |step: &str| remarks.iter().filter(|it| it.diagnostic.step.as_deref() == Some(step)).collect::<Vec<_>>();
    assert!(of("late").is_empty(), "`x` may be there once `more` is finished");
    assert!(of("loose").iter().all(|it| it.is_unfinished));
    assert_eq!(of("loose")[0].diagnostic.message, "Its input is not connected.");
}

#[test]
fn a_mistake_behind_an_unfinished_step_is_found_at_its_parameter() {
    let wrong = "name: wrong, element: numeric-filter, with: {field: v, operator: '>', value: 3 bar}";
    let documents = [stream("s", ""), pipeline(&["name: hot, element: numeric-filter", wrong, LOG], "")];
    let mistakes: Vec<_> = ask(&documents, |draft| draft.view().1).into_iter().filter(|it| !it.is_unfinished).collect();
    let mistake = mistakes.iter().find(|it| it.diagnostic.is_error()).unwrap();
    assert_eq!((mistake.diagnostic.step.as_deref(), mistake.at.join(".")), (Some("wrong"), "with.value".into()));
    assert_eq!(mistake.diagnostic.message, "`value` must be a temperature, like field `v`, but `3 bar` is a pressure.");
}

#[test]
fn connections_say_what_is_converted_and_why_the_rest_does_not_fit() {
    let kelvin = probe("inputs: [{name: in, fields: [{name: level, type: float, unit: K}]}]");
    let steps = [
        HOT,
        "name: mid, element: bridge",
        "name: fence, element: motion, from: ['?']",
        "name: end, element: probe, from: ['?']",
    ];
    let documents = [stream("s", ""), kelvin, pipeline(&steps, "")];
    let found = ask(&documents, |draft| draft.connections_from("mid").unwrap());
    let reason = |step| at(&found, step).verdict.reason.as_deref().unwrap();
    assert_eq!(reason("hot"), "`hot` comes before `mid`, so events would go round in a circle.");
    assert_eq!(reason("mid"), "A step cannot read its own events.");
    assert_eq!(reason("fence"), "It needs a number in `deg` that means `latitude`, but `mid` has none.");
    assert_eq!(at(&found, "end").verdict.notes, ["Converts `v` to `K`, as the next step needs it."]);

    let back = ask(&documents, |draft| draft.connections_to("hot", 0).unwrap());
    let fits: Vec<_> = back.iter().filter(|it| it.verdict.fits && !it.verdict.is_unsure).map(|it| &it.from).collect();
    assert_eq!(fits, ["src.out"]);
}

#[test]
fn next_steps_go_by_use_then_by_meaning_then_by_what_is_common() {
    let places = "fields: [{name: a, type: float, means: geo:lat, unit: deg}, {name: b, type: float, means: geo:long, unit: deg}]";
    let used = named_pipeline("other", "s", &["name: few, element: sample, with: {every: 1s}", LOG], "");
    let next =
        ask(&[stream("s", places), used, pipeline(&[], "")], |it| it.next_steps("src", &[("log", "Look.")])).unwrap();
    let recommended: Vec<_> = next.iter().filter(|it| it.recommended.is_some()).map(|it| it.element.as_str()).collect();
    assert_eq!(recommended, ["sample", "geofence", "grid", "log"]);
    assert!(next.is_sorted_by_key(|it| !it.verdict.fits));
    assert!(!next.iter().find(|it| it.element == "text-filter").unwrap().verdict.fits);
}

#[test]
fn a_form_offers_what_would_do() {
    let fields = "key: [id], fields: [{name: id, type: string}, {name: v, type: float, unit: Cel}, \
        {name: w, type: float, unit: K}, {name: p, type: float, unit: bar}]";
    let turtle = "ex:gate a ex:Gate; geo:lat 1.0; geo:long 2.0 . ex:half a ex:Gate; geo:lat 1.0 .";
    let steps = ["name: out, element: observe, with: {field: v}", "name: fence, element: geofence"];
    let documents = [stream("s", fields), knowledge(turtle), pipeline(&steps, "")];
    let offered = ask(&documents, |draft| draft.form("out").unwrap().offered);
    assert_eq!(fitting(&offered["field"].fields), ["v", "w", "p"]);
    assert_eq!((fitting(&offered["max"].fields), &*offered["max"].like), (vec!["v", "w"], &["Cel".to_owned()][..]));
    assert_eq!(offered["groupBy"].implied, ["id"]);
    let center = ask(&documents, |draft| draft.form("fence").unwrap().offered.remove("center").unwrap());
    assert_eq!((fitting(&center.instances), &*center.classes[0].id), (vec!["ex:gate"], "ex:Gate"));
    assert_eq!(center.instances.map(|all| all.len()), Some(2));
}

/// The keys that a field and a requirement share.
fn traits() -> impl Strategy<Value = Value> {
    let unit = select(vec![None, Some("Cel"), Some("K"), Some("bar")]);
    let means = select(vec![None, None, Some("ex:heat"), Some("ex:oilHeat")]);
    (select(vec!["float", "float", "integer", "string"]), unit, means).prop_map(
        |(r#type, unit, means)| json!({"type": r#type, "unit": unit.filter(|_| r#type != "string"), "means": means}),
    )
}

fn named(names: [&str; 3], all: Vec<Value>) -> Vec<Value> {
    let named = names.into_iter().zip(all).map(|(name, mut it)| {
        it["name"] = name.into();
        it
    });
    named.collect()
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() }
}

#[test]
fn a_connection_fits_exactly_if_some_settings_give_a_plan() {
    let verdicts = std::cell::RefCell::new([0, 0]);
    proptest!(config(120), |(
        fields in prop::collection::vec(traits(), 1..4),
        needs in prop::collection::vec(traits(), 0..3),
        frequency in select(vec!["", "", "", ", quality: {frequency: {min: 1 Hz}}"]),
        between in select(vec!["element: bridge", "element: filter, with: {condition: 'true'}"]),
        mediation in select(vec!["", "", "mediation: none"]),
        format in select(vec!["json", "csv"]),
    )| {
        let (fields, needs) = (named(["a", "b", "c"], fields), named(["p", "q", "r"], needs));
        let stored = [
            knowledge("ex:oilHeat rdfs:subPropertyOf ex:heat ."),
            stream("s", &format!("fields: {}, quality: {{frequency: 1 Hz}}", json!(fields))),
            probe(&format!("groundings: {{formats: [{format}]}}, inputs: [{{name: in, fields: {}{frequency}}}]", json!(needs))),
        ];
        let library = workspace(&stored).library(Options::default());
        for source in ["src", "mid"] {
            let drawn = |from: &str, with: Value| {
                let end = format!("name: end, element: probe, from: ['{from}'], with: {with}");
                pipeline(&[&format!("name: mid, {between}"), &end], mediation)
            };
            let unfinished = library.read(&drawn("?", json!({}))).unwrap();
            let found = library.draft(&unfinished).connections_from(source).unwrap();
            let has_plan = (0..fields.len().pow(needs.len() as u32)).any(|choice| {
                let bound = needs.iter().enumerate().map(|(at, need)| {
                    let field = &fields[choice / fields.len().pow(at as u32) % fields.len()];
                    (need["name"].as_str().unwrap(), field["name"].clone())
                });
                library.resources.plan(&parse(&drawn(source, bound.collect())), &library.options).plan.is_some()
            });
            prop_assert_eq!(at(&found, "end").verdict.fits, has_plan, "{:?}", at(&found, "end"));
            verdicts.borrow_mut()[usize::from(has_plan)] += 1;
        }
    });
    assert!(verdicts.borrow().iter().all(|count| *count > 25), "both verdicts must be common: {verdicts:?}");
}

#[test]
fn a_union_takes_exactly_the_sources_that_a_plan_takes() {
    proptest!(config(40), |(first in prop::collection::vec(traits(), 1..3), second in prop::collection::vec(traits(), 1..3))| {
        let of = |name, fields| stream(name, &format!("fields: {}", json!(named(["a", "b", "c"], fields))));
        let drawn = |from| pipeline(&["name: other, stream: u", &format!("name: all, element: union, from: {from}"), LOG], "");
        let mut documents = vec![knowledge(""), of("s", first), of("u", second), drawn("[src]")];
        let found = ask(&documents, |draft| draft.connections_from("other").unwrap());
        documents[3] = drawn("[src, other]");
        prop_assert_eq!(at(&found, "all").verdict.fits, codes(&documents).is_empty());
    });
}
