//! `penstock test`.

use serde_json::{Value, json};

use crate::{Desk, Done, pipeline, resource, stream};

const FIELDS: &str = "{name: t, type: timestamp}, {name: pump, type: string, optional: true}, \
                      {name: heat, type: float, unit: Cel}";
const HOT: &str = "{name: hot, element: numeric-filter, with: {field: heat, operator: '>', value: 80 Cel}}, \
                   {name: end, element: log}";
const GIVEN: &str = "given: {s: [{pump: a, heat: 90}, {pump: b, heat: 100}, {pump: on, heat: 20}]}";

fn desk(steps: &str, tests: &[&str]) -> Desk {
    let tests: String = tests.iter().enumerate().map(|(n, test)| format!("  - {{name: test {n}, {test}}}\n")).collect();
    Desk::new()
        .with("m.yaml", stream("s", FIELDS) + &pipeline("p", steps))
        .with("tests/p.yaml", format!("tests:\n{tests}"))
}

/// Runs tests, each of which is to have this outcome, and these words in its details.
#[track_caller]
fn assert_outcomes(steps: &str, cases: &[(&str, &str, &str)]) {
    let tests: Vec<_> = cases.iter().map(|(test, ..)| test.replace("GIVEN", GIVEN)).collect();
    let done = desk(steps, &tests.iter().map(String::as_str).collect::<Vec<_>>()).penstock("test -o json");
    let verdicts = done.json()["tests"].as_array().unwrap().clone();
    assert_eq!(verdicts.len(), cases.len(), "{done:?}");
    for (verdict, (test, outcome, words)) in verdicts.iter().zip(cases) {
        assert!(verdict["outcome"] == *outcome && verdict["details"].to_string().contains(words), "{test}: {verdict}");
    }
}

#[test]
fn expectations_hold_or_say_what_differs() {
    assert_outcomes(
        HOT,
        &[
            ("GIVEN, expect: {end: [{heat: 194 °F}, {heat: 99 ± 1}], hot.rejected: [{pump: on, t: 0s}]}", "passed", ""),
            ("GIVEN, tolerance: 2 %, expect: {end: [{heat: 89}, {heat: 210 °F +- 2}]}", "passed", ""),
            ("GIVEN, expect: {end: {order: any, events: [{}, {pump: a}]}, src: {count: 3}}", "passed", ""),
            ("GIVEN, expect: {end: [{heat: 90}, {heat: 209 °F ± 2}]}", "failed", "got 100"),
            ("given: {s: [{heat: 90.123}]}, expect: {end: [{heat: 90.1}]}", "failed", "write 90.1 ± 0.05"),
            ("GIVEN, expect: {end: [{pump: b}, {pump: a}]}", "failed", "another order"),
            ("GIVEN, expect: {end: {order: any, events: [{pump: a}, {pump: a}]}}", "failed", "pump: expected"),
            ("GIVEN, expect: {end: [{pump: a}]}", "failed", "unexpected event 2"),
            ("GIVEN, expect: {end: [{}, {}, {pump: c}]}", "failed", "missing"),
            ("GIVEN, expect: {hot: {count: 2}, hot.out: []}", "failed", "expected no event, got 2"),
            ("GIVEN, tolerance: 2 K, expect: {end: [{heat: 89}, {}]}", "passed", ""),
            ("GIVEN, tolerance: 2 bar, expect: {end: [{heat: 90}, {heat: 99}]}", "failed", "expected 99"),
            ("GIVEN, expect: {end: []}", "failed", "expected no event, got 2"),
            (
                "GIVEN, expect: {hot.rejected: {fields: all, events: [{t: 0s, heat: 20}]}}",
                "failed",
                "pump: expected no such",
            ),
            ("given: {s: [{heat: warm}]}, expect: {end: []}", "failed", "expected no dead letter"),
            ("given: {s: ['{']}, deadLetters: [{reason: undecodable, step: src}]", "passed", ""),
            ("GIVEN, deadLetters: [{reason: late}]", "failed", "missing"),
        ],
    );
}

#[test]
fn a_slip_is_an_error_and_never_a_pass() {
    assert_outcomes(
        HOT,
        &[
            ("GIVEN, expect: {end: [{haet: null}]}", "error", "did you mean `heat`"),
            ("given: {s: [{heat: 1, pmup: a}]}, expect: {end: []}", "error", "did you mean `pump`"),
            ("given: {z: []}, expect: {end: []}", "error", "no stream `z`"),
            ("given: {s: []}, expect: {end: []}", "error", "gives no event"),
            ("given: {s: gone.csv}, expect: {end: []}", "error", "no file"),
            ("GIVEN, expect: {edn: []}", "error", "no step `edn`"),
            ("GIVEN, expect: {hot.rest: []}", "error", "no port `rest`"),
            ("GIVEN, expect: {end: }", "error", "which events"),
            ("GIVEN, expect: {end: [{heat: 3 bar}]}", "error", "does not convert"),
            ("GIVEN, expect: {end: [{heat: '> 80'}]}", "error", "for a range"),
            ("GIVEN, deadLetters: [{reason: lat}]", "error", "did you mean `late`"),
        ],
    );
    assert_outcomes(HOT, &[("GIVEN, expect: {}", "error", "expects nothing")]);
    assert_outcomes(HOT, &[("GIVEN, expects: {end: []}", "error", "did you mean `expect`")]);
    Desk::logging(FIELDS).penstock("test").fails(1, &["there is no test"]);
    let misspelt = desk(HOT, &[]).with("tests/p.yaml", "test: []").penstock("test");
    assert!(misspelt.fails(1, &[]).stdout.contains("did you mean `tests`"));
}

#[test]
fn a_file_may_have_other_fields_but_no_misspelt_one() {
    let test = |file: &str, given: &str, text: &str| {
        let test = format!("given: {{s: {given}}}, expect: {{end: [{{heat: 1234, pump: null}}]}}");
        desk(HOT, &[&test]).with(&format!("tests/{file}"), text).penstock("test")
    };
    test("s.csv", "{file: s.csv, decimal: comma}", "t;heat;remark\n2024-01-01 10:00;1.234;x\n").ok();
    for (file, text) in [
        ("s.csv", "t,heat,pmup\n2024-01-01 10:00,1234,a\n"),
        ("s.jsonl", r#"{"t": "2024-01-01 10:00", "heat": 1234, "pmup": "a"}"#),
    ] {
        assert!(test(file, file, text).fails(1, &[]).stdout.contains("did you mean `pump`"));
    }
}

#[test]
fn time_passes_only_as_the_script_says() {
    let steps = "{name: sums, element: window-aggregate, with: {fields: [heat], functions: [sum], window: 1m}}, \
                 {name: end, element: log}";
    assert_outcomes(
        steps,
        &[
            (
                "script: [{given: {s: [{t: 10s, heat: 1}]}, wait: 49s, expect: {end: []}}, \
             {given: {s: [{heat: 2}]}, wait: 1s, expect: {end: [{windowEnd: 1m, heat_sum: 3}]}}, \
             {given: {s: [{t: 59s, heat: 4}, {heat: 8}]}, wait: forever, expect: {end: [{heat_sum: 8}]}, \
              deadLetters: [{reason: late}]}]",
                "passed",
                "",
            ),
            ("given: {s: [{t: '2200-01-01 00:00', heat: 1}]}, expect: {end: [{heat_sum: 1}]}", "passed", ""),
            ("now: 2024-01-01, given: {s: [{t: 2h, heat: 1}]}, deadLetters: [{reason: future}]", "passed", ""),
        ],
    );
}

#[test]
fn a_wait_forgets_no_more_than_a_silence_does() {
    let steps = "{name: x, element: pattern, with: {within: 1m, \
                 match: {sequence: [{where: 'pump == \"a\"'}, {not: {where: 'pump == \"b\"'}}]}}}, \
                 {name: end, element: log}";
    let test = "script: [{given: {s: [{t: 0s, pump: a, heat: 1}]}, wait: 1h, expect: {end: {count: 1}}}, \
                {given: {s: [{t: 1s, pump: b, heat: 1}]}, wait: 1s, deadLetters: [{reason: late}]}]";
    assert_outcomes(steps, &[(test, "passed", "")]);
}

#[test]
fn pausing_to_look_changes_no_result() {
    let keyed = resource("EventStream", "s", &format!("key: [pump]\n  fields: [{FIELDS}]\n  grounding: {{topic: s}}"));
    let steps = "{name: alone, element: absence, from: [src, src], with: {within: 2s}}, \
                 {name: each, element: window-aggregate, with: {fields: [heat], functions: [sum], window: 3s}}, \
                 {name: all, element: window-aggregate, with: {fields: [heat_sum], functions: [sum], window: 6s, groupBy: []}}, \
                 {name: end, element: log}";
    let (mut chance, mut second) = (fastrand::Rng::with_seed(1), 0);
    let event = |heat: u32| {
        second += chance.u64(..3);
        json!({"t": jiff::Timestamp::from_second(second as i64).unwrap().to_string(), "pump": chance.u8(..3).to_string(), "heat": heat})
    };
    let events: Vec<_> = (0..200).map(event).collect();
    let desk = Desk::new().with("m.yaml", keyed + &pipeline("p", steps)).with("s.json", json!(events).to_string());
    let (whole, _) = desk.run("s.json");
    assert!(whole.as_array().unwrap().len() > 20);

    let seconds = events.chunk_by(|one, next| one["t"] == next["t"]);
    let mut script: Vec<Value> = seconds.map(|given| json!({"given": {"s": given}, "deadLetters": []})).collect();
    script.push(json!({"wait": "forever", "expect": {"end": {"fields": "all", "events": whole}}}));
    let done = desk.with("p.test", json!({"tests": [{"name": "cut", "script": script}]}).to_string()).penstock("test");
    assert_eq!(done.status, 0, "{done:?}");
}

#[test]
fn a_filter_junit_and_pipelines_without_a_test() {
    let desk = desk(HOT, &[&format!("{GIVEN}, expect: {{end: {{count: 2}}}}"), "given: {s: s.csv}, expect: {end: []}"])
        .with("tests/s.csv", "t;pump;heat\n2024-01-01 10:00;<a&\u{1}>;90,5\n");
    desk.penstock("test -k 0").ok();
    desk.penstock("test -k 7").fails(2, &["no test has a name"]);
    let Done { stdout, .. } = desk.penstock("test --junit report.xml").fails(1, &[]);
    assert!(
        stdout.contains("p.yaml:3: `end`: expected no event, got 1") && stdout.contains("1 passed, 1 failed"),
        "{stdout}"
    );
    let report = desk.read("report.xml");
    assert!(report.contains(r#"tests="2" failures="1" errors="0""#) && report.contains("&lt;a&amp;"), "{report}");

    let desk = self::desk(HOT, &[&format!("pipeline: p, {GIVEN}, deadLetters: []")]).with("q.yaml", pipeline("q", HOT));
    desk.penstock("test").ok();
    assert!(desk.penstock("test --every-pipeline").fails(1, &[]).stdout.contains("no test runs the pipeline `q`"));
}

#[test]
fn a_test_file_disturbs_no_other_command_even_if_it_is_broken() {
    let desk = desk(HOT, &["given: [[["]);
    for command in ["check . --strict", "check m.yaml tests/p.yaml", "diff . --against m.yaml", "export ."] {
        desk.penstock(command).ok();
    }
    desk.penstock("test").fails(1, &[]);
}

#[test]
fn what_cannot_be_tested_or_exported_is_refused_by_name() {
    let steps = "{name: whole, element: cast, with: {field: heat, to: integer}}, {name: end, element: log}";
    let desk = desk(steps, &[&format!("{GIVEN}, expect: {{edn: []}}")]);
    let said = desk.penstock("test").fails(1, &[]).stdout;
    assert!(said.contains("error[invalid-test]: the pipeline `p` has no step `edn`"), "{said}");
    let refusal = "error[not-exportable]: step `whole`, with the element `cast`, cannot be exported exactly";
    assert_eq!(desk.penstock("export --epl m.yaml").fails(1, &[refusal]).stdout, "");
}
