use fastrand::Rng;
use serde_json::{Value, json};

use super::{Reading, Trial, by_member, for_each_seed, millis, readings};
use crate::harness::{Pipeline, assert_alike, now_and_then};

/// A reading, and the number of the stream that it came on.
type Heard = (usize, Reading);

/// Readings with outages, and with `v` in its range but for a few.
fn unreliable(random: &mut Rng) -> Vec<Reading> {
    let mut is_up = true;
    let mut readings = readings(random);
    readings.retain(|_| {
        is_up ^= random.u8(..if is_up { 30 } else { 12 }) == 0;
        is_up
    });
    readings
}

fn is_sound(reading: &Reading) -> bool {
    reading.v.is_none_or(|v| v <= 9.0)
}

/// One member's readings that go on, found by searching the past anew for each.
fn chosen(preferred: &[Heard], others: &[Heard], after: i64, back_after: i64) -> Vec<Heard> {
    let sides = [preferred, others].into_iter().enumerate();
    let mut all: Vec<_> = sides.flat_map(|(side, heard)| heard.iter().map(move |it| (side, it))).collect();
    all.sort_by_key(|(_, (_, reading))| reading.t);
    let (mut in_use, mut passed) = (0, Vec::<Heard>::new());
    for (index, &(side, heard @ (_, now))) in all.iter().enumerate() {
        let past = |of: usize| all[..index].iter().rev().filter(move |it| it.0 == of).map(|it| &it.1.1);
        let last_sound = past(in_use).find(|it| is_sound(it)).unwrap_or(&all[0].1.1);
        let mut steady_since = now.t;
        for earlier in past(side) {
            if !is_sound(earlier) || steady_since - earlier.t > after {
                break;
            }
            steady_since = earlier.t;
        }
        let is_due = now.t - last_sound.t > after || side == 0 && now.t - steady_since >= back_after;
        if is_due && is_sound(now) && passed.iter().all(|(_, it)| it.t < now.t) {
            in_use = side;
        }
        passed.extend((side == in_use).then(|| heard.clone()));
    }
    passed
}

#[test]
fn a_stream_step_with_two_standbys() {
    let from_each = std::cell::Cell::new([0; 3]);
    for_each_seed(|random| {
        let streams = [unreliable(random), unreliable(random), unreliable(random)];
        let (after, back_after) = (random.i64(3..25), random.i64(0..30));
        let mut expected = Vec::new();
        let [first, second, third] = [0, 1, 2].map(|number| {
            by_member(&streams[number])
                .map(|it| it.into_iter().map(|it| (number, it)).collect())
                .collect::<Vec<Vec<_>>>()
        });
        for member in 0..3 {
            let standbys = chosen(&second[member], &third[member], after, back_after);
            let passed = chosen(&first[member], &standbys, after, back_after);
            assert!(passed.windows(2).all(|two| two[0].1.t + i64::from(two[0].0 != two[1].0) <= two[1].1.t));
            for (number, reading) in passed {
                from_each.update(|counts| std::array::from_fn(|it| counts[it] + usize::from(it == number)));
                expected.push(json!(reading));
            }
        }

        let mut example = Trial::new("log", json!({}), &[&streams[0], &streams[1], &streams[2]]).example;
        example.streams.values_mut().for_each(|stream| stream["fields"][2]["range"] = json!({"max": 9}));
        // The last sends millimetres where the others send metres, under other names and in another order.
        for (name, unit) in [("s0", "m"), ("s1", "m"), ("s2", "mm")] {
            let v = &mut example.streams.get_mut(name).unwrap()["fields"][2];
            (v["unit"], v["means"]) = (json!(unit), json!("so:height"));
        }
        let last = example.streams.get_mut("s2").unwrap();
        last["key"] = json!(["tag"]);
        let fields = &mut last["fields"];
        (fields[0]["name"], fields[1]["name"], fields[2]["name"]) = (json!("tag"), json!("at"), json!("mm"));
        fields[2]["range"] = json!({"max": 9000});
        fields.as_array_mut().unwrap().reverse();
        let foreign = |it: &Reading| json!({"tag": it.id, "at": it.t, "mm": it.v.map(|v| v * 1000.0), "n": it.n});
        example.input.insert("s2".into(), streams[2].iter().map(foreign).collect());
        let failover = json!({"after": millis(after), "backAfter": millis(back_after)});
        example.steps = vec![
            json!({"name": "x", "stream": "s0", "standby": ["s1", "s2"], "failover": failover}),
            json!({"name": "end", "element": "log"}),
        ];

        let pipeline = Pipeline::new(&example, "x");
        let mut outcome = pipeline.run(&example.input, now_and_then());
        outcome.events.sort_by_key(|event| event["id"].to_string());
        assert_alike(&outcome.events, &expected, &failover.to_string());
        assert!(outcome.dead_letters.is_empty());
    });
    assert!(from_each.get().iter().all(|count| *count > 20), "the streams are hardly all used: {from_each:?}");
}

#[test]
fn silence() {
    for_each_seed(|random| {
        let (readings, after) = (readings(random), random.i64(1..30));
        let mut expected = Vec::<Value>::new();
        for readings in by_member(&readings) {
            for (index, last) in readings.iter().enumerate() {
                let report = |time, status| json!({"id": last.id, "time": time, "status": status, "lastSeen": last.t});
                let next = readings.get(index + 1).map(|next| next.t);
                if next.is_none_or(|next| next - last.t > after) {
                    expected.push(report(last.t + after, "silent"));
                    expected.extend(next.map(|next| report(next, "back")));
                }
            }
        }
        Trial::new("silence", json!({"after": millis(after)}), &[&readings]).gives_by_member("/id", &expected);
    });
}
