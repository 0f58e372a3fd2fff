//! `draw`, and sketches.

use crate::{Desk, pipeline, resource, stream};

const FIELDS: &str = "{name: t, type: timestamp}, {name: v, type: float, unit: Cel}";

fn sketch(steps: &str) -> Desk {
    Desk::new().with("m.yaml", resource("Pipeline", "p", &format!("steps: [{steps}]")))
}

/// Each node of an SVG, as its left, top, right and bottom.
fn boxes(svg: &str) -> Vec<[f64; 4]> {
    let number = |line: &str, key: &str, place: usize| {
        line.split_once(key).unwrap().1.split([' ', '"', ')']).nth(place).unwrap().parse::<f64>().unwrap()
    };
    let of_node = |node: &str| {
        let (left, top) = (number(node, "translate(", 0), number(node, "translate(", 1));
        [left, top, left + number(node, " width=\"", 0), top + number(node, " height=\"", 0)]
    };
    svg.split("<g class=\"node ").skip(1).map(of_node).collect()
}

#[test]
fn windows_conditions_inserted_steps_patterns_and_contexts_are_shown() {
    let gauge = "{role: sink, image: g, inputs: [{name: in, fields: [{name: level, type: float, unit: K}]}]}";
    let spec = "contexts: [{name: night, schedule: {timezone: UTC, from: '22:00', to: '06:00'}}]
  exports: [{step: twice, as: twice}]
  steps:
    - {name: src, stream: s}
    - {name: smooth, element: moving-aggregate, with: {fields: v, functions: avg, window: 30s}}
    - {name: hot, label: Too hot, element: numeric-filter, with: {field: v_avg, operator: '>', value: 176 °F}}
    - {name: shown, element: gauge, from: [hot.rejected], with: {level: v}, onlyIn: night}
    - name: twice
      element: pattern
      from: [hot]
      with: {match: {sequence: [{event: hot, as: a, times: 2}, {not: {event: hot, where: v > v_avg}}]}, within: 5m}";
    let typed = stream("s", FIELDS) + "  eventType: sosa:Observation\n";
    let manifests = typed + &resource("PipelineElement", "gauge", gauge) + &resource("Pipeline", "p", spec);
    insta::assert_snapshot!(Desk::new().with("m.yaml", manifests).penstock("draw m.yaml -o mermaid").ok().stdout);
}

#[test]
fn a_query_is_drawn_as_its_steps() {
    let query = resource("Pipeline", "p", "query: SELECT v FROM s WHERE v > 80 Cel");
    let dot = Desk::new().with("m.yaml", stream("s", FIELDS) + &query).penstock("draw m.yaml -o dot").ok().stdout;
    for part in ["class=\"input\"", "class=\"output\"", "if v &gt; ", "n0 -> "] {
        assert!(dot.contains(part), "no {part} in {dot}");
    }
}

#[test]
fn a_sketch_is_drawn_but_does_not_pass_check() {
    let desk = sketch("{kind: input, label: Pumps}, {kind: aggregate, label: Hourly}, {name: end, element: log}");
    assert!(desk.penstock("draw m.yaml -o m.mmd").ok().stderr.contains("this is a sketch, with 2 steps to fill in"));
    assert!(desk.read("m.mmd").contains("Aggregate · sketch") && desk.read("m.mmd").contains("n0 --> n1\n  n1 --> n2"));
    let said =
        ["error[sketch]: step `Hourly`", "with no `stream`", "name its `element`, such as", "`window-aggregate`"];
    desk.penstock("check m.yaml").fails(1, &said);
}

#[test]
fn a_pipeline_with_errors_is_drawn_and_fails() {
    let desk = Desk::new().with("m.yaml", stream("s", FIELDS) + &pipeline("p", "{name: end, element: lgo}"));
    assert!(desk.penstock("draw m.yaml").fails(1, &["did you mean `log`?"]).stdout.contains("has errors"));
    desk.penstock("draw m.yaml -o m.png").fails(2, &[".svg, .mmd or .dot"]);
}

#[test]
fn labels_stay_text() {
    let desk = sketch(r#"{kind: input, label: "<a>&\"\\N\u0007\n%%{x} 温度 *y*"}"#);
    let cases = [
        ("svg", ["&lt;a&gt;&amp;&quot;\\N</text>", ">%%{x} 温度 *y*</text>"]),
        ("dot", ["&lt;a&gt;&amp;&quot;\\\\N<br", ">%%{x} 温度 *y*<br"]),
        ("mermaid", ["#60;a#62;#38;#34;#92;N<br/>", ">#37;%{x} 温度 #42;y#42;</b>"]),
    ];
    for (form, lines) in cases {
        let text = desk.penstock(&format!("draw m.yaml -o {form}")).ok().stdout;
        assert!(lines.iter().all(|line| text.contains(line)) && !text.contains(['\u{7}']), "{text}");
    }
}

#[test]
fn nodes_never_overlap_and_the_picture_repeats() {
    let mut random = fastrand::Rng::with_seed(7);
    for direction in ["down", "right", "down", "right"] {
        // Any step may read any, so there are circles and double edges too.
        let step = |at| {
            let (label, from) = ("word ".repeat(random.usize(1..20)), [random.usize(..14), random.usize(..=at)]);
            format!("{{name: s{at}, kind: compose, label: {label}, from: [s{}, s{}]}}", from[0], from[1])
        };
        let desk = sketch(&(0..14).map(step).collect::<Vec<_>>().join(", "));
        let draw = || desk.penstock(&format!("draw m.yaml --direction {direction}")).ok().stdout;
        let (svg, again) = (draw(), draw());
        let boxes = boxes(&svg);
        assert!(svg == again && boxes.len() == 14 && !svg.contains("NaN"));
        for (at, a) in boxes.iter().enumerate() {
            assert!(a[0] >= 0.0 && a[1] >= 0.0);
            assert!(boxes[..at].iter().all(|b| a[2] < b[0] || b[2] < a[0] || a[3] < b[1] || b[3] < a[1]), "{svg}");
        }
    }
}

#[test]
fn a_network_too_large_to_lay_out_is_left_to_graphviz() {
    let steps: Vec<_> = (0..301).map(|at| format!("{{name: s{at}, kind: input}}")).collect();
    let desk = sketch(&steps.join(", "));
    desk.penstock("draw m.yaml").fails(1, &["301 nodes", "-o dot"]);
    assert!(desk.penstock("draw m.yaml -o dot").ok().stdout.contains("n300 ["));
}

#[test]
fn sketched_outputs_in_a_row_read_the_same_step() {
    for first in ["{kind: output, label: Block}", "{name: block, element: log}"] {
        let steps = format!("{{kind: split, label: By risk}}, {first}, {{kind: output, label: Report}}");
        let drawn = sketch(&steps).penstock("draw m.yaml -o mermaid").ok().stdout;
        assert!(drawn.contains("n0 --> n1\n  n0 --> n2"), "{drawn}");
    }
    sketch("{kind: input}, {kind: input}").penstock("check m.yaml").fails(1, &["give one a `name` of its own"]);
}
