//! What `pattern` does at its limits, and what it stores.

use serde_json::{Value, json};

use super::{Reading, Trial, merged};
use crate::harness::{Outcome, Pipeline};

/// One reading for each time, whose `n` is that time.
fn at(times: impl IntoIterator<Item = i64>) -> Vec<Reading> {
    times.into_iter().map(|t| Reading { id: "a", t, v: None, n: Some(t) }).collect()
}

fn trial(pattern: Value, more: Value, inputs: &[&[Reading]]) -> Trial {
    Trial::new("pattern", merged(json!({"match": pattern, "within": "1h"}), more), inputs)
}

fn starts(outcome: &Outcome) -> Vec<i64> {
    outcome.events.iter().map(|event| event["matchStart"].as_i64().unwrap()).collect()
}

#[test]
fn the_oldest_event_past_the_limit_is_the_dead_letter() {
    let trial =
        trial(json!({"sequence": ["s0", "s1"]}), json!({"maxHeld": 2, "select": "each"}), &[&at(1..=3), &at([9])]);
    assert_eq!(starts(&trial.run()), [2, 3]);

    let mut local = Pipeline::new(&trial.example, "x").start();
    at(1..=3).iter().for_each(|reading| local.push_json(0, json!(reading).to_string().as_bytes(), 1));
    (0..2).for_each(|input| local.end(input));
    local.checkpoint().unwrap();
    let mut letters = Vec::new();
    local.drain(&mut Vec::new(), &mut letters).unwrap();
    let letter: Value = serde_json::from_slice(&letters).unwrap();
    assert_eq!((&letter["reason"], &letter["original"]["t"]), (&json!("refused"), &json!(1)));
}

#[test]
fn events_that_no_match_can_need_do_not_count() {
    let (limit, many) = (json!({"maxHeld": 4}), at(10..100));
    for (pattern, first, wanted) in [
        (json!({"sequence": ["s0", "s1", {"event": "s0", "as": "again"}]}), vec![200], vec![]),
        (json!({"sequence": ["s0", {"not": "s1"}]}), vec![1, 20, 30, 40, 50, 60, 200], vec![200]),
        (json!({"sequence": [{"not": "s1"}, "s0"]}), vec![1, 200], vec![1]),
        (
            json!({"sequence": [{"event": "s1", "where": "n % 3 > 0", "times": {"min": 3, "consecutive": true}}, "s0"]}),
            vec![200],
            vec![],
        ),
    ] {
        let outcome = trial(pattern, limit.clone(), &[&at(first), &many]).run();
        assert_eq!((starts(&outcome), outcome.dead_letters), (wanted, vec![]));
    }
}

#[test]
fn stretches_too_short_for_a_trend_are_neither_held_nor_joined() {
    let reading = |(n, t): (i64, i64)| Reading { id: "a", t, v: None, n: Some(n) };
    let values = (0..40).map(|t| t % 2).chain([5, 6, 1, 2, 3, 4, 7, 8]);
    let readings: Vec<_> = values.zip(0..).map(reading).collect();
    let pattern = json!({"event": "s0", "times": {"min": 4, "trend": "n > previous.n"}});
    let outcome = trial(pattern, json!({"maxHeld": 3}), &[&readings]).run();
    assert_eq!((starts(&outcome), outcome.dead_letters), (vec![38, 42], vec![]));

    let readings: Vec<_> = [5, 6, 1, 2, 3, 7].into_iter().zip(0..).map(reading).collect();
    let pattern = json!({"event": "s0", "times": {"min": 3, "trend": "n > previous.n"}});
    assert_eq!(starts(&trial(pattern, json!({}), &[&readings]).run()), [2]);
}

#[test]
fn a_step_that_is_short_of_memory_gives_up_its_oldest_events_and_goes_on() {
    const COUNT: i64 = 12_000;
    let mut trial = trial(json!({"sequence": ["s0", "s1"]}), json!({"select": "each"}), &[&[], &[]]);
    trial.example.steps[2]["stateLimit"] = json!("1Mi");
    trial.example.steps[2]["with"]["maxHeld"] = json!(100_000);
    let mut local = Pipeline::new(&trial.example, "x").start();
    local.push_json(1, json!(at([50_000])[0]).to_string().as_bytes(), 1);
    local.end(1);
    for readings in at(0..COUNT).chunks(200) {
        readings.iter().for_each(|reading| local.push_json(0, json!(reading).to_string().as_bytes(), 1));
        local.checkpoint().unwrap();
        assert!(local.state_bytes() < 1 << 20, "{} bytes", local.state_bytes());
    }
    local.end(0);
    local.checkpoint().unwrap();
    let outcome = Outcome::of(&mut local);
    let dropped = outcome.dead_letters.len() as i64;
    assert!(0 < dropped && dropped < COUNT && outcome.dead_letters.iter().all(|reason| reason == "refused"));
    assert_eq!(starts(&outcome), (dropped..COUNT).collect::<Vec<_>>());
}

#[test]
fn a_dropped_event_of_a_not_makes_no_false_match() {
    let pattern = json!({"sequence": [{"not": {"event": "s1", "where": "n + 100 == s0.n"}}, "s0"]});
    let outcome = trial(pattern, json!({"maxHeld": 2}), &[&at([101]), &at(1..=3)]).run();
    assert_eq!((outcome.events, outcome.dead_letters), (vec![], vec!["refused".to_owned()]));
}

#[test]
fn a_search_that_takes_too_long_is_a_dead_letter_and_the_next_goes_on() {
    let slow = "[1,2,3,4,5,6,7,8,9].all(a, [1,2,3,4,5,6,7,8,9].all(b, a + b + n + s0.n > 0))";
    let pattern = json!({"sequence": ["s0", {"event": "s1", "where": format!("n == 5001 || {slow} && n < 0")}]});
    let trial = trial(pattern, json!({}), &[&at(0..3000), &at([5000, 5001])]);
    let outcome = Pipeline::new(&trial.example, "x").run(&trial.example.input, || false);
    assert_eq!((starts(&outcome), outcome.dead_letters), (vec![0], vec!["refused".to_owned()]));
}

/// Each look at an `s0` would cost so many steps that looking at all of them is refused.
#[test]
fn an_event_that_cannot_match_does_not_look_at_the_window() {
    let slow = "[1,2,3,4,5,6,7,8,9].all(a, [1,2,3,4,5,6,7,8,9].all(b, a + b + n + s0.n > 0))";
    let last = |test: &str| json!({"event": "s1", "where": format!("{slow} && {test}")});
    for pattern in [
        json!(["s0", last("n == s0.n")]),
        json!(["s0", last("n + 1 < s0.n * 1")]),
        json!(["s0", last("n - s0.n < 10")]),
        json!(["s0", last("abs(s0.n - n) > 9000")]),
        json!(["s0", {"event": "s2", "where": "n < 0"}, last("true")]),
        json!(["s0", {"not": "s2"}, last("true")]),
        json!([{"allOf": ["s0"]}, {"not": "s2"}, {"allOf": [last("true")]}]),
    ] {
        let trial = trial(json!({"sequence": pattern}), json!({}), &[&at(0..2000), &at([5000]), &at([4000])]);
        let outcome = Pipeline::new(&trial.example, "x").run(&trial.example.input, || false);
        assert_eq!((outcome.events, outcome.dead_letters), (vec![], vec![]), "{pattern}");
    }
}

#[test]
fn long_windows_are_searched_within_the_limit() {
    let equal = |name: &str, to: &str| json!({"event": name, "where": format!("n % 2 == 0 && v == {to}.v")});
    let numbered = |from: i64| (0..2000).map(move |it| Reading { v: Some(it as f64), ..at([from + 2 * it]).remove(0) });
    let [firsts, seconds] = [0, 10_000].map(|from| numbered(from).collect::<Vec<_>>());
    let last: Vec<_> = numbered(20_000).skip(1999).collect();
    let run = json!({"event": "s0", "times": {"min": 1}});
    for pattern in [
        json!(["s0", equal("s1", "s0"), equal("s2", "s1")]),
        json!([run, {"not": {"event": "s1", "where": "n < 0"}}, equal("s2", "s0[0]")]),
    ] {
        let trial = trial(json!({"sequence": pattern}), json!({}), &[&firsts, &seconds, &last]);
        let outcome = Pipeline::new(&trial.example, "x").run(&trial.example.input, || false);
        assert_eq!((starts(&outcome), outcome.dead_letters), (vec![3998], vec![]), "{pattern}");
    }
}

#[test]
fn a_run_between_two_nots_is_judged_once_as_a_whole() {
    let fenced = json!({"sequence": ["s0", {"not": "s1"}, {"event": "s1", "times": {"min": 1}}, {"not": "s1"}, "s2"]});
    for (select, (mean, matches)) in ["first", "last", "each"].into_iter().zip([(2000.5, 0), (2000.5, 0), (1999.5, 1)])
    {
        let more = json!({"select": select, "having": format!("avg(s1.map(it, it.n)) > {mean}")});
        let trial = trial(fenced.clone(), more, &[&at([0]), &at(1..4000), &at([5000])]);
        let outcome = Pipeline::new(&trial.example, "x").run(&trial.example.input, || false);
        assert_eq!((outcome.events.len(), outcome.dead_letters), (matches, vec![]), "{select}");
    }
}

#[test]
fn a_condition_that_fails_costs_only_its_own_match() {
    let pattern = json!({"sequence": ["s0", {"event": "s1", "where": "n / s0.n > 0"}]});
    let outcome = trial(pattern, json!({}), &[&at([0, 1]), &at([5])]).run();
    assert_eq!((starts(&outcome), outcome.dead_letters), (vec![1], vec!["failed".to_owned()]));
}

#[test]
fn causes_name_the_same_event_alike_in_every_match() {
    let more = json!({"causes": true, "consume": "again", "fields": [{"name": "rise", "expression": "s1.n - s0.n"}]});
    let events = trial(json!({"sequence": ["s0", "s1"]}), more, &[&at([1]), &at([5, 7])]).run().events;
    let cause = |source: &str, time: i64, id: &str| json!({"part": source, "source": source, "time": time, "id": id});
    let causes = [cause("s0", 1, "51c2c963c9722d05"), cause("s1", 5, "7c7613089113ee6a")];
    assert_eq!(events[0], json!({"id": "a", "matchStart": 1, "matchEnd": 5, "rise": 4, "causes": causes}));
    assert_eq!(events[1]["causes"][0], causes[0]);
}

#[test]
fn a_commit_writes_what_changed_and_the_log_stays_short() {
    let pattern = json!({"sequence": ["s0", {"event": "s0", "as": "b", "where": "n == s0.n && v > 0.0"}]});
    let mut local = Pipeline::new(&trial(pattern, json!({}), &[&[]]).example, "x").start();
    let mut commit = |events: &[Value]| {
        events.iter().for_each(|event| local.push_json(0, event.to_string().as_bytes(), 1));
        (local.checkpoint().unwrap(), local.state_bytes())
    };
    let (window, _) = commit(&at(0..500).iter().map(|it| json!(it)).collect::<Vec<_>>());
    let pair = |t: i64| [json!({"id": "a", "t": t, "n": t}), json!({"id": "a", "t": t, "n": t, "v": 1.0})];
    let (written, _) = commit(&pair(500));
    assert!(written * 20 < window, "{written} bytes, after {window} for the window");

    // Each pair is consumed at once, behind 500 events that stay.
    let sizes: Vec<_> =
        (1..5).map(|round| commit(&(0..900).flat_map(|t| pair(round * 900 + t)).collect::<Vec<_>>()).1).collect();
    assert!(sizes[3] < sizes[0] * 3 / 2, "{sizes:?}");
}

#[test]
fn stored_state_keeps_its_bytes() {
    let pattern = json!({"sequence": ["s0", "s1", {"not": "s1"}]});
    let mut local = Pipeline::new(&trial(pattern, json!({}), &[&[], &[]]).example, "x").start();
    for (input, readings) in [at([1, 2, 90]), at([3, 4, 91])].iter().enumerate() {
        readings.iter().for_each(|reading| local.push_json(input, json!(reading).to_string().as_bytes(), 1));
    }
    local.checkpoint().unwrap();
    let hex: String = local.stored().values().flatten().map(|byte| format!("{byte:02x}")).collect();
    // The group's key, timers and clock, then its log: five events that were held, and a release.
    let group = "04016101018089bf8cc6d1010180aaafe1c6d101050203020180aaea550000000000000006\
        000080897a000104040161050080897a00020201\
        00018092f40100020404016105008092f40100020401\
        0002809bee020101040401610500809bee0200020602\
        000380a4e803010204040161050080a4e80300020806\
        010202020304\
        000480aaea55000304040161050080aaea550002b40101";
    assert!(hex.ends_with(group), "{hex}");
}
