//! Groups that repeat, and a `not` of several events.

use serde_json::{Value, json};

use super::{Reading, Trial, readings};

fn at(times: &[i64]) -> Vec<Reading> {
    times.iter().map(|t| Reading { id: "a", t: *t, v: None, n: Some(*t) }).collect()
}

#[test]
fn they_match_as_when_written_out() {
    let round = |s0: &str, s1: &str| {
        json!([{"event": "s0", "as": s0}, {"not": {"event": "s0", "where": format!("n == {s0}.n")}},
            {"event": "s1", "as": s1, "where": format!("n > {s0}.n")}])
    };
    let high = json!({"event": "s1", "where": "n > 5"});
    let pairs = [
        (
            json!({"sequence": round("a", "b"), "times": 2}),
            json!({"sequence": [{"sequence": round("a_1", "b_1")}, {"sequence": round("a_2", "b_2")}]}),
        ),
        (
            json!({"sequence": ["s0", {"not": {"anyOf": ["s0", high]}}, "s1"]}),
            json!({"sequence": ["s0", {"not": "s0"}, {"not": high}, "s1"]}),
        ),
    ];
    let inputs = [1, 2].map(|seed| readings(&mut fastrand::Rng::with_seed(seed)));
    let events = |pattern| {
        Trial::new("pattern", json!({"match": pattern, "within": "1s"}), &[&inputs[0], &inputs[1]]).run().events
    };
    for (short, long) in pairs {
        let wanted = events(long);
        assert!(wanted.len() > 3 && events(short) == wanted);
    }
}

#[test]
fn rounds_above_the_least_are_taken_if_they_came() {
    let pattern = json!({"sequence": [{"sequence": ["s0", "s1"], "times": {"min": 2, "max": 3}}, "s2"]});
    let inputs = [at(&[1, 11, 21, 31, 41]), at(&[2, 12, 22, 32, 42]), at(&[5, 25, 35, 45])];
    let trial = Trial::new("pattern", json!({"match": pattern, "within": "1s"}), &[&inputs[0], &inputs[1], &inputs[2]]);
    let times =
        |event: &Value| ["s0_1", "s1_1", "s0_2", "s1_2", "s0_3", "s1_3", "s2"].map(|part| event[part]["t"].clone());
    let got: Vec<_> = trial.run().events.iter().map(times).collect();
    assert_eq!(json!(got), json!([[1, 2, 11, 12, 21, 22, 25], [31, 32, 41, 42, null, null, 45]]));
}
