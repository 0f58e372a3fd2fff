//! Quantities are compared and combined by their units, or not at all.

use serde_json::json;

use super::{Agent, filter};

#[test]
fn a_quantity_is_read_however_it_is_written() {
    let knowledge = r#"ex:a ex:max "176 °F" . ex:b ex:max "353.15"^^unit:K .
        ex:c ex:max [ qudt:numericValue 80 ; qudt:hasUnit unit:DEG_C ] . ex:d ex:max "80 Cel"^^<https://w3id.org/cdt/ucum> ."#;
    let agent = filter("?e ex:heat ?heat ; ex:thing/ex:max ?max FILTER(?heat >= ?max)").knowing(knowledge);
    let events = ["ex:a", "ex:b", "ex:c", "ex:d"].map(|id| [79.9, 80.0].map(|heat| json!({"id": id, "heat": heat})));
    assert_eq!(agent.passes(json!(events.concat())), (vec![1, 3, 5, 7], vec![]));
}

#[test]
fn arithmetic_tells_levels_from_differences() {
    let truths = [
        "?heat - '50 °F' = '18 °F'",
        "?heat + '9 °F' = '25 Cel'",
        "?heat - '5 K' = '59 °F'",
        "?heat - epa:difference(9, '°F') = '15 Cel'",
        "(?heat + ?heat) / 2 = ?heat",
        "epa:valueIn(?heat, '°F') = 68",
        "epa:quantity(100, 'm') / '10 s' = '36 km/h'",
        "'1 km' / '250 m' = 4",
        "'900 m' < '1 km' && '900' > '1'",
        "NOW() + '2 min' - NOW() > '90 s'",
    ];
    for truth in truths {
        let agent = filter(&format!("?e ex:heat ?heat FILTER({truth})"));
        assert_eq!(agent.passes(json!([{"heat": 20.0}])), (vec![0], vec![]), "{truth}");
    }
}

#[test]
fn what_would_be_misread_is_a_dead_letter() {
    let event = json!([{"result": {"value": 20.0, "unit": "unit:DEG_C"}}]);
    for slip in [
        "?v > 15",
        "?v > '3 m'",
        "?v > '15'",
        "xsd:double(?v) > 15",
        "epa:level(?v) > ?v - '9 °F'",
        "!(?v < ?e || ?v = 0)",
    ] {
        let agent = filter(&format!("?e sosa:hasResult/qudt:numericValue ?v FILTER({slip})"));
        assert_eq!(agent.passes(event.clone()), (vec![], vec!["failed".into()]), "{slip}");
    }
    let unknown = json!([{"result": {"value": 20.0, "unit": "ex:smoot"}}]);
    assert_eq!(filter("?e sosa:hasResult ?v FILTER(?v > '1 m')").passes(unknown).1, ["failed"]);
}

#[test]
fn a_quantity_that_the_result_does_not_depend_on_is_not_missed() {
    let events = json!([
        {"id": "air", "result": {"value": 30.0, "unit": "°F"}},
        {"id": "wind", "result": {"value": 20.0, "unit": "m/s"}},
    ]);
    for query in [
        "?e sosa:hasResult ?v ; ex:thing ?t FILTER(?v > '35 mph' && ?t = 'wind')",
        "?e sosa:hasResult ?v ; ex:thing ?t FILTER(?v > '35 mph' && ?t = 'wind' || ?t = 'air' && ?v > '0 Cel')",
        "?e sosa:hasResult ?v BIND(epa:valueIn(?v, 'mph') AS ?mph) ?e ex:thing 'wind' FILTER(?mph > 35)",
    ] {
        assert_eq!(filter(query).passes(events.clone()), (vec![1], vec![]), "{query}");
    }
}

#[test]
fn aggregates_and_outputs_convert() {
    let field = |name, unit| json!({"name": name, "type": "float", "unit": unit});
    let agent = |fields| {
        let matcher =
            "SELECT (SUM(?v) AS ?sum) (MAX(?v) AS ?max) (COUNT(*) AS ?n) { [] sosa:hasResult ?v } HAVING(COUNT(*) = 2)";
        Agent::new(json!({"matcher": matcher, "window": "1h", "outputs": [{"fields": fields}]}))
    };
    let events = json!([{"result": {"value": 900.0, "unit": "m"}}, {"result": {"value": 1.0, "unit": "km"}}]);
    let outcome = agent(json!([field("sum", "km"), field("max", "m")])).run(events.clone());
    assert_eq!(outcome.events, [json!({"sum": 1.9, "max": 1000.0})]);
    for misfit in [field("sum", "s"), field("n", "m"), json!({"name": "sum", "type": "float"})] {
        assert_eq!(agent(misfit).run(events.clone()).dead_letters, ["failed"]);
    }
}
