//! Events that turn up after time has run on without them.

use std::time::SystemTime;

use serde_json::{Value, json};

use super::{Reading, Trial};
use crate::harness::{Outcome, Pipeline};

/// Sends events, each given by its input and its second; then lets a minute of silence pass, and sends the rest.
fn across_a_silence(element: &str, with: Value, before: &[(usize, i64)], after: &[(usize, i64)]) -> Outcome {
    let inputs = 1 + before.iter().chain(after).map(|(input, _)| *input).max().unwrap();
    let mut local = Pipeline::new(&Trial::new(element, with, &vec![&[][..]; inputs]).example, "x").start();
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos() as i64;
    for (events, seconds_of_silence) in [(before, 60), (after, 0)] {
        for &(input, second) in events {
            let reading = Reading { id: "a", t: second * 1000, v: None, n: Some(1) };
            local.push_json(input, json!(reading).to_string().as_bytes(), 1);
        }
        for time in (0..seconds_of_silence).map(|second| now + second * 1_000_000_000) {
            local.listen(time);
            local.process(time).unwrap();
        }
        local.restart().unwrap();
    }
    (0..inputs).for_each(|input| local.end(input));
    Outcome::of(&mut local)
}

fn counts(outcome: &Outcome) -> Vec<&Value> {
    outcome.events.iter().map(|event| &event["n_count"]).collect()
}

#[test]
fn only_an_event_whose_window_was_emitted_is_late() {
    let with = json!({"fields": ["n"], "functions": ["count"], "window": "10s"});
    let outcome = across_a_silence("window-aggregate", with, &[(0, 1), (0, 2)], &[(0, 3), (0, 11)]);
    assert_eq!(counts(&outcome), [2, 1]);
    assert_eq!(outcome.dead_letters, ["late"]);
}

#[test]
fn a_session_is_not_opened_again() {
    let with = json!({"fields": ["n"], "functions": ["count"], "gap": "10s"});
    let outcome = across_a_silence("session-aggregate", with, &[(0, 1), (0, 2)], &[(0, 12), (0, 13)]);
    assert_eq!(counts(&outcome), [2, 1]);
    assert_eq!(outcome.dead_letters, ["late"]);
}

#[test]
fn a_moving_window_forgets_nothing() {
    let with = json!({"fields": ["n"], "functions": ["count"], "window": "10s"});
    let outcome = across_a_silence("moving-aggregate", with, &[(0, 1), (0, 2)], &[(0, 3)]);
    assert_eq!(counts(&outcome), [1, 2, 3]);
}

#[test]
fn a_second_that_was_reported_absent_is_late() {
    let outcome = across_a_silence("absence", json!({"within": "10s"}), &[(0, 1)], &[(0, 2), (1, 3), (1, 4), (1, 12)]);
    assert_eq!(outcome.events.len(), 1);
    assert_eq!(outcome.dead_letters, ["late"]);
}

#[test]
fn a_first_that_turns_up_after_its_second_is_no_absence() {
    let outcome = across_a_silence("absence", json!({"within": "10s"}), &[(1, 5)], &[(0, 1), (0, 5)]);
    assert_eq!(outcome.events.iter().map(|event| &event["t"]).collect::<Vec<_>>(), [5000]);
}

#[test]
fn an_event_that_would_have_prevented_a_reported_match_is_late() {
    let with = json!({"match": {"sequence": ["s0", {"not": "s1"}]}, "within": "10s"});
    let outcome = across_a_silence("pattern", with, &[(1, 0), (0, 1)], &[(1, 2), (1, 12)]);
    assert_eq!((outcome.events.len(), outcome.dead_letters), (1, vec!["late".to_owned()]));
}
