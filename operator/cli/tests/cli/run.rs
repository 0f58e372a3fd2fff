//! What `penstock run` reads, prints and refuses.

use std::io::{BufRead, BufReader, Write};

use insta::assert_snapshot;
use serde_json::json;

use crate::{Desk, json_lines, pipeline, resource, stream};

const V: &str = "{name: v, type: integer}";
const TIMED: &str = "{name: t, type: timestamp, encoding: epochSeconds}, {name: v, type: integer}";
const BIG: &str = "{name: big, element: numeric-filter, with: {field: v, operator: '>', value: 1}}";
const LOG: &str = "{name: end, element: log}";

fn filtering() -> Desk {
    Desk::new().with("m.yaml", stream("s", V) + &pipeline("p", &format!("{BIG}, {LOG}"))).with("in.csv", "v\n1\n2\n")
}

#[test]
fn it_prints_the_sinks_or_any_port() {
    let printed = |flags: &str| filtering().penstock(&format!("run m.yaml --input s=in.csv {flags}")).ok().events();
    assert_eq!(printed(""), json!([{"v": 2}]));
    assert_eq!(printed("--print end"), json!([{"v": 2}]));
    assert_eq!(printed("--print big.rejected"), json!([{"v": 1}]));
    assert_eq!(printed("--print src"), json!([{"v": 1}, {"v": 2}]));
}

#[test]
fn names_that_the_pipeline_lacks_are_wrong_usage() {
    for (flags, mention) in [
        ("", "--input s=FILE"),
        ("--input in.csv", "pump=readings.csv"),
        ("--input x=in.csv", "no such stream"),
        ("--input s=in.csv --input s=in.csv", "twice"),
        ("--input s=in.csv --print bigg", "did you mean `big`"),
        ("--input s=in.csv --print big.rest", "`rejected`"),
        ("--input s=in.csv --pipeline q", "no pipeline `q`"),
    ] {
        filtering().penstock(&format!("run m.yaml {flags}")).fails(2, &[mention]);
    }
    filtering().penstock("run m.yaml --input s=none.csv").fails(1, &["none.csv"]);
}

#[test]
fn dead_letters_never_replace_a_file_that_is_read() {
    let desk = filtering();
    std::fs::hard_link(desk.0.path().join("in.csv"), desk.0.path().join("link")).unwrap();
    for target in ["./in.csv", "link", "m.yaml"] {
        let before = desk.read(target);
        desk.penstock(&format!("run . --input s=in.csv --dead-letters {target}")).fails(2, &["would write over"]);
        assert_eq!(desk.read(target), before);
    }
}

#[test]
fn the_summary_tells_what_became_of_the_events() {
    let sum = "{name: sum, element: moving-aggregate, with: {fields: v, functions: sum, window: 1m}}";
    let desk = Desk::new()
        .with("m.yaml", stream("s", TIMED) + &pipeline("p", &format!("{sum}, {LOG}")))
        .with("in.csv", "Export\nt;v;note\n100;1;a\n101;x;b\n102;;c\n50;4;d\n103;2,0;e\n");
    assert_snapshot!(desk.penstock("run m.yaml --input s=in.csv").ok().stderr);
}

#[test]
fn several_files_meet_in_the_order_of_time() {
    let steps = "{name: other, stream: u}, {name: both, element: compose, from: [src, other]}";
    let desk = Desk::new()
        .with("m.yaml", stream("s", TIMED) + &stream("u", TIMED) + &pipeline("p", &format!("{steps}, {LOG}")))
        .with("s.csv", "t,v\n10,1\n30,3\n")
        .with("u.jsonl", "{\"t\": 20, \"v\": 2}\n{\"t\": 40, \"v\": 4}\n");
    let done = desk.penstock("run m.yaml --input u=u.jsonl --input s=s.csv").ok();
    let pairs: Vec<_> =
        json_lines(&done.stdout).iter().map(|pair| json!([pair["left"]["v"], pair["right"]["v"]])).collect();
    assert_eq!(pairs, [json!([1, 2]), json!([3, 2]), json!([3, 4])]);
}

#[test]
fn two_steps_can_read_one_standard_input() {
    let steps = format!("{LOG}, {{name: again, stream: s}}, {{name: end2, element: log}}");
    let desk = Desk::new().with("m.yaml", stream("s", V) + &pipeline("p", &steps));
    assert_eq!(
        desk.piped(["run", "m.yaml", "--input", "s=-"], "{\"v\": 1}").ok().events(),
        json!([{"v": 1}, {"v": 1}])
    );
}

#[test]
fn standard_input_is_answered_line_by_line_until_nobody_listens() {
    let desk = Desk::logging(V);
    let mut child = desk.command(["run", "m.yaml", "--input", "s=-"]).spawn().unwrap();
    let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for v in 0..3 {
        write!(stdin, "{{\"v\": {v}}}\r\n\n").unwrap();
        assert_eq!(stdout.next().unwrap().unwrap(), format!("{{\"v\":{v}}}"));
    }
    drop(stdout);
    writeln!(stdin, "{{\"v\": 9}}").unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn an_export_is_piped_from_one_pipeline_into_the_next() {
    let first = pipeline("first", BIG) + "  exports: [{step: big, as: bigs}]\n";
    let desk = filtering()
        .with("m.yaml", stream("s", V) + &first + &pipeline("next", LOG).replace("stream: s", "stream: bigs"));
    desk.penstock("run m.yaml --input s=in.csv").fails(2, &["`first`, `next`", "--pipeline"]);
    desk.penstock("run m.yaml --pipeline next").fails(2, &["`first` exports it", "--input bigs=-"]);
    let exported = desk.penstock("run m.yaml --pipeline first --input s=in.csv").ok().stdout;
    let done = desk.piped(["run", "m.yaml", "--pipeline", "next", "--input", "bigs=-"], &exported);
    assert_eq!(done.ok().events(), json!([{"v": 2}]));
}

#[test]
fn an_element_that_is_only_an_image_is_refused_even_under_a_standard_name() {
    let own = resource("PipelineElement", "log", "{role: sink, image: example.org/log:1, inputs: [{name: in}]}");
    let desk = filtering().with("own.yaml", own);
    desk.penstock("run m.yaml own.yaml --input s=in.csv").fails(1, &["`log`", "example.org/log:1"]);
}

#[test]
fn errors_stop_only_the_pipelines_that_have_them() {
    let desk = filtering().with("bad.yaml", pipeline("bad", "{name: end, element: nope}"));
    desk.penstock("run . --pipeline bad --input s=in.csv").fails(1, &["unknown-element"]);
    assert_eq!(desk.penstock("run . --pipeline p --input s=in.csv").ok().events(), json!([{"v": 2}]));
}

#[test]
fn a_simulator_makes_up_as_much_time_as_is_asked_for() {
    let spec = format!("fields: [{TIMED}]\n  quality: {{frequency: 2 Hz}}\n  adapter: {{element: simulator}}");
    let desk = Desk::new().with("m.yaml", resource("EventStream", "s", &spec) + &pipeline("p", LOG));
    desk.penstock("run m.yaml").fails(2, &["--input s=FILE", "--simulate"]);
    assert_eq!(json_lines(&desk.penstock("run m.yaml --simulate 2h").ok().stdout).len(), 2 * 7_200);
}

#[test]
fn events_that_nothing_reads_are_counted() {
    let summary = |flags: &str| filtering().penstock(&format!("run m.yaml --input s=in.csv {flags}")).ok().stderr;
    assert!(summary("").contains("1 event went to `big.rejected`, which nothing reads"));
    assert!(!summary("--print big.rejected").contains("nothing reads"));
}

#[test]
fn it_says_when_state_goes_by_the_wall_clock() {
    let sum = "{name: sum, element: moving-aggregate, with: {fields: v, functions: sum, window: 1m}}";
    let is_said = |fields, step: &str| {
        let desk = Desk::new().with("m.yaml", stream("s", fields) + &pipeline("p", &format!("{step}, {LOG}")));
        desk.with("in.csv", "t,v\n1,1\n").penstock("run m.yaml --input s=in.csv").ok().stderr.contains("wall clock")
    };
    assert_eq!([is_said(V, sum), is_said(TIMED, sum), is_said(V, BIG)], [true, false, false]);
}

#[test]
fn until_ends_a_run_at_an_event_time() {
    let manifests = stream("s", "{name: at, type: timestamp, encoding: epochSeconds}")
        + &pipeline("p", "{name: end, element: log}")
        + "  until: '1970-01-01T00:00:20Z'\n";
    let desk = Desk::new().with("m.yaml", manifests).with("s.csv", "at\n10\n19\n20\n30\n");
    assert_eq!(desk.run("s.csv"), (json!([{"at": 10}, {"at": 19}]), vec![]));
}

#[test]
fn no_event_steers_the_terminal() {
    let text = "\u{1b}[2J\u{7f}\u{9b}2J\u{202e}°";
    let lines = [json!({"s": text, "v": 1, text: 0}), json!({"s": "", "v": text})].map(|it| format!("{it}\n"));
    let desk = Desk::logging(&format!("{{name: s, type: string}}, {V}")).with("in.jsonl", lines.concat());
    for flag in ["", "--live"] {
        let done = desk.penstock(&format!("run m.yaml --input s=in.jsonl --dead-letters - {flag}")).ok();
        assert_eq!(done.events(), json!([{"s": text, "v": 1}]));
        assert!(done.stderr.contains("\"undecodable\""), "{done:?}");
        assert!(!(done.stdout + &done.stderr).contains(['\u{1b}', '\u{7f}', '\u{9b}', '\u{202e}']));
    }
}
