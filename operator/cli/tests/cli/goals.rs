//! `suggest --goal`.

use serde_json::{Value, json};

use crate::{Desk, Done, resource, stream};

fn plant() -> Desk {
    Desk::new().with("plant.yaml", include_str!("goals/plant.yaml"))
}

fn ask(desk: &Desk, goal: &str, form: &str) -> Done {
    desk.piped(["suggest", "plant.yaml", "--goal", goal, "-o", form], "")
}

fn best(desk: &Desk, goal: &str) -> Value {
    ask(desk, goal, "json").ok().json()["pipelines"][0].take()
}

#[test]
fn the_best_way_comes_first_and_all_that_is_printed_passes_check() {
    let cases = [
        ("ex:temperature in °F, accuracy <= 1 K", "air → log"),
        ("lubricant heat in K, frequency >= 5 Hz", "pumps → convert-unit → log"),
        ("ex:oilTemperature, accuracy 0.5 K", "pumps → calibrate → log"),
        ("ex:oilTemperature as integer", "pumps → cast → log"),
        ("ex:oilTemperature in K as integer", "pumps → convert-unit → cast → log"),
        ("ex:oilTemperature as integer in K", "pumps → convert-unit → cast → log"),
        ("ex:vibration as float", "pumps → unnest → log"),
        ("in L/min", "pumps → moving-aggregate → convert-unit → log"),
        ("ex:pressure and ex:maxPressure", "gauges → lookup → log"),
        ("ex:pressure, ex:oilTemperature", "(gauges + pumps) → compose → log"),
        ("ex:Warning", "(air + damp) → compose → dew-point → frost → log"),
        ("gritter", "(air + damp) → compose → dew-point → frost → gritter"),
        ("speed, sink dashboard", "vans → motion → dashboard"),
    ];
    let (mut desk, mut printed) = (plant(), String::new());
    for (number, (goal, summary)) in cases.into_iter().enumerate() {
        let text = ask(&desk, goal, "text").ok().stdout;
        assert_eq!(text.lines().nth(1), Some(&*format!("# {summary}")), "{goal}");
        printed += &text.replace("metadata: {name: ", &format!("metadata: {{name: goal{number}-"));
    }
    desk = desk.with("found.yaml", printed);
    desk.penstock("check . --strict").ok();
}

#[test]
fn what_the_goal_does_not_decide_is_marked() {
    let desk = plant();
    insta::assert_snapshot!(ask(&desk, "ex:frostRisk, sink kafka-publisher", "text").ok().stdout);
    assert_eq!(best(&desk, "oil in K")["choices"], json!([]));
    let joined = best(&desk, "ex:pressure, ex:oilTemperature");
    assert_eq!(joined["manifest"]["spec"]["steps"][2]["with"], json!({"key": [{"left": "unit", "right": "pump"}]}));
    assert_eq!(joined["choices"][0]["key"], "key");
}

#[test]
fn a_goal_can_be_a_file() {
    let goal = "eventType: ex:AirReading\nfields: [{name: outside, means: ex:temperature, unit: K}]\n";
    let found = best(&plant().with("goal.yaml", goal), "goal.yaml");
    assert_eq!((&found["summary"], &found["gives"][0]["field"]), (&json!("air → convert-unit → log"), &json!("t")));
}

#[test]
fn what_comes_nearest_says_why_it_falls_short() {
    let desk = plant();
    let goals = [
        "ex:airTemperature, accuracy 0.1 K",
        "ex:windChill",
        "ex:gearOilTemperature",
        "ex:humidty",
        "ex:pressure in kg",
    ];
    let said = goals.map(|goal| format!("# {goal}\n{}", ask(&desk, goal, "text").fails(1, &[]).stderr));
    insta::assert_snapshot!(said.join("\n"));
    ask(&desk, "average oil", "text").fails(1, &["did you mean `oil`?"]);
    ask(&desk, "oil in K, oil in °F", "text").fails(1, &["takes `oil` twice"]);
}

#[test]
fn a_goal_that_cannot_be_meant_is_refused() {
    let desk = plant();
    ask(&desk, "accuracy <= 1 K", "text").fails(2, &["must follow the field"]);
    ask(&desk, "oil > 80", "text").fails(2, &["compares what is no quality"]);
    ask(&desk, "{feilds: []}", "text").fails(2, &["unknown field `feilds`"]);
    ask(&desk, "no:such", "text").fails(2, &["prefix"]);
    ask(&desk, "oil in degres", "text").fails(2, &["degres"]);
    ask(&desk, "sink grtter", "text").fails(2, &["did you mean `gritter`?"]);
    ask(&desk, &"oil, ".repeat(13), "text").fails(2, &["the most is 12"]);
}

#[test]
fn chains_are_followed_eight_steps_back_and_circles_end() {
    let term = |number: usize| format!("'https://example.org/m{number}'");
    let link = |(from, to): (usize, usize)| {
        let input = format!("inputs: [{{name: in, fields: [{{name: x, means: {}}}]}}]", term(from));
        let output = format!(
            "outputs: [{{name: out, strategy: fixed, fields: [{{name: v, type: float, means: {}}}]}}]",
            term(to)
        );
        resource(
            "PipelineElement",
            &format!("e{from}-{to}"),
            &format!("{{role: processor, image: e, {input}, {output}}}"),
        )
    };
    let links: String = (0..9).flat_map(|at| [(at, at + 1), (at + 1, at)]).map(link).collect();
    let desk =
        Desk::new().with("plant.yaml", stream("s", &format!("{{name: v, type: float, means: {}}}", term(0))) + &links);
    assert_eq!(best(&desk, "https://example.org/m8")["manifest"]["spec"]["steps"].as_array().unwrap().len(), 10);
    ask(&desk, "https://example.org/m9", "text").fails(1, &["more than 8 steps"]);
}

#[test]
fn no_step_is_grouped_by_a_measurement() {
    let fields = "{name: t, type: timestamp}, {name: pump, type: string}, {name: oil, type: float, unit: Cel}";
    let desk = Desk::new().with("plant.yaml", stream("s", fields));
    assert!(ask(&desk, "pump, lastSeen", "text").ok().stdout.contains("groupBy: [pump]"));
    let found = ask(&desk, "oil, lastSeen", "text").stdout;
    assert!(!found.contains("groupBy: [oil]"), "{found}");
}
