//! The `pattern` parameter, and inputs that are separate.

use serde_json::{Value, json};

use crate::support::*;

const FACTS: &str = "ex:Jam rdfs:subClassOf ex:Problem . ex:Problem owl:disjointWith ex:Reading .";
const OTHER: &str = "eventType: 'ex:Jam', key: [tag], fields: [{name: tag, type: string}, {name: at, type: timestamp}, \
    {name: heat, type: float, unit: K, means: 'ex:heat'}, {name: spare, type: integer}]";

fn documents(with: &str) -> Vec<Value> {
    let it = format!(
        "name: x, element: pattern, from: [src, two-b], with: {{within: 1m, key: [{{src: id, two-b: tag}}], {with}}}"
    );
    let steps = ["name: two-b, stream: u", &it, LOG];
    vec![
        knowledge(FACTS),
        stream("s", "key: [id]"),
        stream("u", OTHER),
        pipeline(&steps, "exports: [{step: x, as: found}]"),
    ]
}

#[test]
fn a_match_keeps_its_key_and_its_events_meanings_and_units() {
    let plan = planned(&documents(
        "eventType: 'ex:Problem', match: {sequence: [src, {anyOf: [two-b, {event: two-b, as: run, times: 2}]}]}",
    ));
    let output = json!(step(&plan, "x").outputs["out"]);
    let fields = output["fields"].as_array().unwrap();
    let outline: Vec<_> = fields.iter().map(|it| json!([it["name"], it["type"], it["optional"] == true])).collect();
    let wanted = "[[id, string, false], [matchStart, timestamp, false], [matchEnd, timestamp, false], \
        [src, object, false], [two_b, object, true], [run, list, false]]";
    assert_eq!(json!(outline), yaml(wanted));
    assert_eq!(fields[5]["items"]["fields"][2], yaml("{name: heat, type: float, means: 'ex:heat', unit: K}"));
    assert_eq!(output["key"], json!(["id"]));
    assert_eq!(plan.exports[0]["spec"]["eventType"], "https://example.org/plant#Problem");
}

#[test]
fn conditions_convert_units_and_name_fields_in_full() {
    let plan = planned(&documents("match: {sequence: [src, {event: two-b, is: 'ex:Problem', where: 'heat > src.v'}]}"));
    let conditions = &step(&plan, "x").with["match"]["parts"][1]["conditions"];
    assert_eq!(conditions[0]["program"], json!([{"boolean": true}]));
    let program = conditions[1]["program"].as_array().unwrap();
    assert!(program.contains(&json!({"field": "two_b.heat"})) && program.iter().any(|it| it.get("convert").is_some()));
}

#[test]
fn a_condition_names_only_the_rounds_that_it_is_not_in() {
    let plan = planned(&documents(
        "match: {sequence: [{sequence: [src], times: 2}, {event: two-b, where: 'heat > src_1.v'}], times: 2}",
    ));
    let program = step(&plan, "x").with["match"]["parts"][5]["conditions"][0]["program"].as_array().unwrap();
    let fields: Vec<_> = program.iter().filter_map(|it| it["field"].as_str()).collect();
    assert_eq!(fields, ["two_b_2.heat", "src_2_1.v"]);
}

#[test]
fn of_an_event_that_only_prevents_matches_no_more_is_read_than_is_looked_at() {
    let plan = planned(&documents("match: {sequence: [src, {not: {event: two-b, where: 'heat > src.v'}}]}"));
    let inputs = plan.stages.iter().flat_map(|stage| &stage.invocation.inputs);
    let unused: Vec<_> = inputs.filter(|input| input.stream.is_some()).flat_map(|input| &input.unused).collect();
    assert_eq!(unused, ["spare"]);
}

#[test]
fn each_mistake_is_reported_once_where_it_is() {
    let many = |count: usize, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(", ");
    let parts = many(200, &|n| format!("{{event: src, as: p{n}}}"));
    let choices = many(9, &|n| format!("{{anyOf: [{{event: src, as: p{n}}}, {{event: src, as: q{n}}}]}}"));
    for (items, code, place, words) in [
        ("src, two", "unknown-step", "[1]", "does not read `two`"),
        ("src, u", "unknown-step", "[1]", "write the step that its events come from, `two-b`"),
        ("src, {event: two-b, where: 'tag != src.id'}", "invalid-parameter", "match", "with `key: []`"),
        ("src, {as: b}", "invalid-parameter", "[1].event", "several inputs"),
        ("src, src", "duplicate-name", "[1]", "its own name"),
        ("src, {event: two-b, as: a-b}", "invalid-parameter", "[1].as", "cannot be named"),
        ("src, {event: two-b, were: x}", "invalid-parameter", "[1].were", "did you mean `where`"),
        ("src, {event: two-b, where: 'heat > spare +'}", "invalid-parameter", "[1].where", ""),
        ("src, {event: two-b, where: 'heat > quantity(\"1 m\")'}", "unit-mismatch", "[1].where", ""),
        ("{event: src, where: 'v > two_b.heat'}, two-b", "unknown-field", "[0].where", "move the condition"),
        ("{event: src, times: 2}, {event: two-b, where: 'heat > src.v'}", "unknown-field", "[1].where", "is a list"),
        ("src, {event: two-b, is: 'ex:Reading'}", "event-type-mismatch", "[1].is", "no event of `two-b`"),
        ("src, {event: two-b, times: {min: 3, max: 2}}", "invalid-parameter", "[1].times.max", "from 3"),
        ("src, {not: {event: two-b, times: 2}}", "invalid-parameter", "[1].not.times", "one such event"),
        ("src, {not: {sequence: [two-b]}}", "invalid-parameter", "[1].not", "a single event"),
        ("src, {event: two-b, within: 1s}", "invalid-parameter", "[1].within", "compare times"),
        ("{sequence: [src], times: {min: 2}}", "invalid-parameter", "[0].times", "`times: 2`"),
        ("{sequence: [src], times: {max: 12}}", "invalid-parameter", "[0].times", "more than 10 rounds"),
        ("{sequence: [src], times: 100000}", "invalid-parameter", "[0].sequence[0]", "more than 64 parts"),
        ("src, {allOf: [{not: two-b}], times: 2}", "invalid-parameter", "[1].allOf", "in each round"),
        ("{sequence: [src, src], times: 3}", "duplicate-name", "[0].sequence[1]", "named `src`"),
        ("{allOf: [src, {event: two-b, where: 'het > src.v'}], times: 3}", "unknown-field", "[1].where", "`heat`"),
        ("{sequence: [src], times: 2}, {event: two-b, where: 'heat > src.v'}", "unknown-field", "[1].where", "`src_1`"),
        ("src, not two-b", "unknown-step", "[1]", "write `not: two-b`"),
        ("src, {not: two-b, where: x}", "invalid-parameter", "[1].where", "put it inside"),
        ("src, {anyOf: [{not: two-b}]}", "invalid-parameter", "[1].anyOf[0]", "a choice by itself"),
        ("{not: src}, {event: two-b, times: {min: 0}}", "invalid-parameter", "match", "without any event"),
        ("{event: src, as: id}, two-b", "name-clash", "match", "two fields named `id`"),
        (&parts, "invalid-parameter", "[64]", "more than 64 parts"),
        (&choices, "invalid-parameter", "match", "more than 256 ways"),
    ] {
        let diagnostics = plan(&documents(&format!("match: {{sequence: [{items}]}}"))).diagnostics;
        let [found] = diagnostics.as_slice() else { panic!("{items}: {diagnostics:#?}") };
        let is_right = found.code.as_str() == code && found.path.to_string().ends_with(place);
        assert!(is_right && found.to_string().contains(words), "{items}: {found} at {}", found.path);
    }
}

#[test]
fn any_element_can_take_separate_inputs() {
    let element = probe(
        "role: processor, contract: native, inputs: [{name: in, many: true, separate: true}], \
         outputs: [{name: out, strategy: keep}]",
    );
    let with_from = |from: &str| {
        let steps = ["name: other, stream: u", &format!("name: x, element: probe, from: {from}"), LOG];
        [knowledge(FACTS), element.clone(), stream("s", ""), stream("u", OTHER), pipeline(&steps, "")]
    };
    let plan = planned(&with_from("[src.out, other]"));
    let fields = &step(&plan, "x").outputs["out"].fields;
    assert_eq!(fields.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["src", "other"]);
    assert_eq!(codes(&with_from("[src, src.out]")), ["duplicate-name"]);
}

#[test]
fn a_difference_in_the_key_is_no_slip_where_the_condition_can_hold_without() {
    for condition in ["tag != src.id || spare > 3", "!(tag != src.id)"] {
        let with = format!("match: {{sequence: [src, {{event: two-b, where: '{condition}'}}]}}");
        assert_eq!(plan(&documents(&with)).diagnostics, [], "{condition}");
    }
}
