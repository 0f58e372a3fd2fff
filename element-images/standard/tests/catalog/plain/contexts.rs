//! Contexts, from what a user writes to the events that come out.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Reading, Trial, by_member, for_each_seed, merged, millis, readings};

/// The state `busy`, which the stream `s1` opens with an `n` from 6 and closes with one of 7, or below 1.
struct Busy {
    control: Vec<Reading>,
    for_each: bool,
    expires: Option<i64>,
    initially: bool,
}

impl Busy {
    fn random(random: &mut Rng) -> Self {
        let expires = random.bool().then(|| random.i64(1..30));
        Self { control: readings(random), for_each: random.bool(), expires, initially: random.bool() }
    }

    fn holds(&self, reading: &Reading) -> bool {
        let told = |it: &&Reading| it.t <= reading.t && (!self.for_each || it.id == reading.id);
        match self.control.iter().filter(told).rfind(|it| it.n.is_some_and(|n| !(1..6).contains(&n))) {
            None => self.initially,
            Some(last) => matches!(last.n, Some(6 | 8..)) && self.expires.is_none_or(|it| reading.t - last.t < it),
        }
    }

    /// `step` has more keys for the step. The context `before` is the night before the epoch.
    fn trial(&self, element: &str, with: Value, step: Value, data: &[Reading]) -> Trial {
        let mut trial = Trial::new(element, with, &[data, &self.control]);
        let state = json!({
            "stream": "s1",
            "opens": "n >= 6",
            "closes": "n < 1 || n == 7",
            "expires": self.expires.map(millis),
            "initially": if self.initially { "open" } else { "closed" },
            "key": if self.for_each { json!(["id"]) } else { json!([]) },
        });
        let before = json!({"days": ["wed"], "from": "23:00", "timezone": "UTC"});
        trial.example.contexts =
            vec![json!({"name": "busy", "state": state}), json!({"name": "before", "schedule": before})];
        trial.example.steps.remove(1);
        trial.example.steps[1] = merged(trial.example.steps[1].take(), merged(step, json!({"from": ["s0"]})));
        trial
    }
}

/// Equal times of different inputs of a union have the order of those inputs, so each member has one reading at a time.
fn spaced(random: &mut Rng) -> Vec<Reading> {
    let mut all = readings(random);
    all.dedup_by_key(|it| it.t);
    all
}

fn passing(data: &[Reading], passes: impl Fn(&Reading) -> bool) -> Vec<Value> {
    by_member(data).flatten().filter(passes).map(|it| json!(it)).collect()
}

#[test]
fn a_step_gets_only_the_events_of_its_contexts() {
    for_each_seed(|random| {
        let (busy, data) = (Busy::random(random), readings(random));
        let (step, passes): (Value, fn(bool, bool) -> bool) = match random.u8(..4) {
            0 => (json!({"onlyIn": "busy"}), |busy, _| busy),
            1 => (json!({"onlyIn": ["before", "busy"]}), |busy, before| busy || before),
            2 => (json!({"onlyOutside": ["before", "busy"]}), |busy, before| !busy && !before),
            _ => (json!({"onlyIn": "before", "onlyOutside": "busy"}), |busy, before| before && !busy),
        };
        let expected = passing(&data, |it| passes(busy.holds(it), it.t < 0));
        busy.trial("filter", json!({"condition": "true"}), step, &data).gives_by_member("/id", &expected);
    });
}

#[test]
fn the_first_context_that_holds_gives_the_parameters() {
    for_each_seed(|random| {
        let (busy, data) = (Busy::random(random), spaced(random));
        // Another operator takes a copy of the step.
        let operator = if random.bool() { ">" } else { "<" };
        let step = json!({"byContext": [
            {"context": "before", "with": {"value": {"field": "n"}}},
            {"context": "busy", "with": {"value": 1.5, "operator": operator}},
        ]});
        let passes = |it: &Reading| match (it.t < 0, busy.holds(it)) {
            (true, _) => it.v.zip(it.n).is_some_and(|(v, n)| v > n as f64),
            (_, true) => it.v.is_some_and(|v| if operator == ">" { v > 1.5 } else { v < 1.5 }),
            _ => it.v.is_some_and(|v| v > 5.0),
        };
        let with = json!({"field": "v", "operator": ">", "value": 5});
        busy.trial("numeric-filter", with, step, &data).gives_by_member("/id", &passing(&data, passes));
    });
}

#[test]
fn a_step_keeps_one_memory_while_its_limits_differ() {
    for_each_seed(|random| {
        let (busy, data) = (Busy::random(random), readings(random));
        let mut expected = Vec::new();
        for member in by_member(&data) {
            let mut is_raised = false;
            for (it, v) in member.iter().filter_map(|it| Some((it, it.v?))) {
                let (raise_at, clear_at) = if busy.holds(it) { (2.0, -1.0) } else { (8.0, 4.0) };
                if if is_raised { v <= clear_at } else { v >= raise_at } {
                    is_raised = !is_raised;
                    expected.push(it.with(json!({"alarm": is_raised})));
                }
            }
        }
        let step = json!({"byContext": [{"context": "busy", "with": {"raiseAt": 2, "clearAt": -1}}]});
        let with = json!({"field": "v", "raiseAt": 8, "clearAt": 4});
        busy.trial("threshold", with, step, &data).gives_by_member("/id", &expected);
    });
}

fn at(t: i64, n: i64) -> Reading {
    Reading { id: "a", t, v: Some(9.0), n: Some(n) }
}

#[test]
fn a_silence_counts_only_while_the_step_is_active() {
    for_each_seed(|random| {
        // A state that opens and closes at one time restarts the clock too, which no look at whole times can see.
        let mut busy = Busy { control: spaced(random), ..Busy::random(random) };
        let (mut data, after) = (readings(random), random.i64(1..20));
        busy.control.truncate(50);
        data.truncate(50);
        let mut expected = Vec::new();
        for member in by_member(&data) {
            let (first, last) = (member[0].clone(), member.iter().chain(&busy.control).map(|it| it.t).max().unwrap());
            // From when the clock runs, if it does.
            let (mut since, mut is_silent) = (None, false);
            for t in first.t..last.max(0) + 60 {
                let has_event = member.iter().any(|it| it.t == t);
                if t < 0 || busy.holds(&Reading { t, ..first }) {
                    since = None;
                } else if has_event {
                    expected.extend(is_silent.then(|| json!([first.id, t, "back"])));
                    (since, is_silent) = (Some(t), false);
                } else if !is_silent && t - *since.get_or_insert(t) == after {
                    expected.push(json!([first.id, t, "silent"]));
                    is_silent = true;
                }
            }
        }
        let step = json!({"onlyOutside": ["before", "busy"]});
        let mut trial = busy.trial("silence", json!({"after": millis(after)}), step, &data);
        trial.example.contexts[1]["schedule"]["dates"] = json!(["1969-12-31"]);
        let mut got: Vec<_> = trial.run().events.iter().map(|it| json!([it["id"], it["time"], it["status"]])).collect();
        for all in [&mut got, &mut expected] {
            all.sort_by_key(|it| it[0].to_string());
        }
        assert_eq!(got, expected);
    });
}

#[test]
fn a_run_begins_anew_when_the_step_is_active_again() {
    let busy = Busy { control: vec![at(5, 6), at(8, 0)], for_each: true, expires: None, initially: false };
    let (with, step) = (json!({"field": "v", "max": 1, "for": "10ms"}), json!({"onlyOutside": "busy"}));
    let raised = |data: &[Reading]| busy.trial("observe", with.clone(), step.clone(), data).run().events;
    assert_eq!(raised(&[at(0, 0)]), [] as [Value; 0]);
    assert_eq!(raised(&[at(0, 0), at(9, 0), at(19, 0), at(20, 0)]), [json!(at(19, 0))]);
}

#[test]
fn an_absence_that_falls_due_while_the_step_is_inactive_is_not_reported() {
    let busy = Busy { control: vec![at(5, 6), at(50, 0)], for_each: true, expires: None, initially: false };
    let mut trial =
        busy.trial("absence", json!({"within": "10ms"}), json!({"onlyOutside": "busy"}), &[at(0, 0), at(60, 0)]);
    trial.example.steps[1]["from"] = json!(["s0", "s0"]);
    assert_eq!(trial.run().events, [json!(at(60, 0))]);
}

#[test]
fn a_late_event_passes_a_schedule_and_is_a_dead_letter_of_a_state() {
    let busy = Busy { control: Vec::new(), for_each: true, expires: None, initially: false };
    let run = |context: &str| {
        let step = json!({"onlyOutside": context});
        let outcome = busy.trial("filter", json!({"condition": "true"}), step, &[at(9, 0), at(1, 0)]).run();
        (outcome.events.len(), outcome.dead_letters)
    };
    assert_eq!(["before", "busy"].map(run), [(2, vec![]), (1, vec!["late".to_owned()])]);
}
