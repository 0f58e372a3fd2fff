//! What a stream is held to.

use super::*;

#[test]
fn silence_shows_soon_and_ends_only_when_events_are_steady() {
    let mut rig = Rig::new();
    assert_eq!(rig.run(4, Rig::hush), NONE);
    assert_eq!(rig.run(2, Rig::hush), ["Silent"]);
    let message = "step `in`: the stream `pump` is silent, where 1 Hz is declared";
    assert_eq!(rig.healthy(), (Some(false), Reason::Silent, message.into()));
    for _ in 0..20 {
        rig.run(2, |rig| rig.flow(0.5));
        rig.run(10, Rig::hush);
    }
    assert_eq!(rig.changes, 1);
    assert_eq!(rig.run(16, |rig| rig.flow(1.0)), NONE);
    assert_eq!(rig.run(600, |rig| rig.flow(1.0)), NONE);
    assert_eq!(rig.changes, 2);
}

#[test]
fn neither_a_new_operator_nor_a_restarted_task_ends_a_silence() {
    let mut rig = Rig::new();
    rig.run(10, Rig::hush);
    rig.restart_operator();
    rig.run(60, Rig::hush);
    assert_eq!(rig.run(60, |rig| rig.set("input_silent_seconds{step='in',task='0'}", 0.0)), ["Silent"]);
    assert_eq!(rig.changes, 1);
}

#[test]
fn a_broker_that_is_away_or_a_task_that_is_unheard_is_no_silence() {
    let mut rig = Rig::new();
    rig.set("broker_up", 0.0);
    rig.set("task_stalled_seconds{task='0'}", 99.0);
    assert_eq!(rig.run(60, Rig::hush), ["BrokerUnreachable"]);
    rig.set("broker_up", 1.0);
    assert_eq!(rig.run(10, |rig| rig.flow(1.0)), NONE, "its tasks need a moment to start over");

    let mut rig = Rig::new();
    rig.set("tasks_running", 1.0);
    assert_eq!(rig.run(60, Rig::hush), ["StageStuck"]);
}

#[test]
fn a_fault_that_keeps_returning_is_held_ever_longer() {
    let mut rig = Rig::new();
    for _ in 0..30 {
        rig.add("dead_letters_total{reason='late',step='hot'}", 1.0);
        rig.run(200, |rig| rig.flow(1.0));
    }
    assert_eq!(rig.changes, 5);
    assert!(rig.healthy().2.starts_with("step `hot`: events are set aside as `late`"));
    assert_eq!(rig.run(200, |rig| rig.flow(1.0)), NONE);
}

#[test]
fn what_an_old_pod_has_counted_is_history_and_what_a_new_one_has_is_news() {
    for (is_new, expected) in [(false, vec![]), (true, vec!["OutOfRange", "SchemaDrift"])] {
        let mut rig = Rig::new();
        rig.restart_operator();
        rig.stage().pods[0].is_new = is_new;
        rig.set("input_drift_total{step='in'}", 7.0);
        rig.set("input_out_of_range_total{step='in'}", 7.0);
        assert_eq!(rig.run(4, |rig| rig.flow(1.0)), expected);
    }
}

#[test]
fn new_examples_of_a_fault_are_no_news() {
    let mut rig = Rig::new();
    let mut value = 150;
    rig.run(300, |rig| {
        value += 1;
        rig.flow(1.0);
        rig.add("input_out_of_range_total{step='in'}", 1.0);
        rig.findings = format!(r#"{{"inputs": {{"in": {{"outOfRange": "heat is {value}"}}}}}}"#);
    });
    assert_eq!(rig.changes, 1);
    assert!(rig.healthy().2.ends_with("such as: heat is 151"));
}

#[test]
fn a_rate_has_two_thresholds_and_one_gap_is_forgiven() {
    let mut rig = Rig::new();
    rig.add("input_event_seconds_total{step='in',task='0'}", 500.0);
    rig.run(200, |rig| rig.flow(0.8));
    assert_eq!(rig.changes, 0);
    assert_eq!(rig.run(60, |rig| rig.flow(0.5)), ["RateOutOfRange"]);
    rig.restart_operator();
    assert_eq!(rig.run(200, |rig| rig.flow(0.8)), ["RateOutOfRange"]);
    assert!(rig.healthy().2.contains("slower than the 1 Hz"));
    assert_eq!(rig.run(60, |rig| rig.flow(1.0)), NONE);
    rig.run(60, |rig| rig.flow(2.0));
    assert!(rig.healthy().2.contains("faster than the 1 Hz"));
}

#[test]
fn a_fleet_is_judged_for_each_member_and_its_silent_ones_are_named() {
    let mut rig = Rig::new();
    rig.stage().inputs[0].stream = Some(Declared { is_fleet: true, is_partitioned: true, ..pump("pump") });
    rig.restart_operator();
    rig.set("input_members{step='in',task='0'}", 10.0);
    assert_eq!(rig.run(100, |rig| rig.flow(10.0)), NONE);
    rig.set("input_silent_members{step='in',task='0'}", 5.0);
    rig.findings = r#"{"inputs": {"in": {"silentMembers": ["b", "a\u001b"]}}}"#.into();
    assert_eq!(rig.run(100, |rig| rig.flow(5.0)), ["SilentMembers"]);
    assert!(rig.healthy().2.ends_with("are silent: `a `, `b`"));
}

#[test]
fn latency_goes_by_the_first_bucket_that_holds_what_is_declared() {
    let run = |rig: &mut Rig, rises: [f64; 3]| {
        rig.run(40, |rig| {
            rig.flow(1.0);
            for (bound, rise) in ["0.5", "1", "+Inf"].into_iter().zip(rises) {
                rig.add(&format!("input_latency_seconds_bucket{{step='in',le='{bound}'}}"), rise);
            }
        })
    };
    let mut rig = Rig::new();
    assert_eq!(run(&mut rig, [0.0, 10.0, 10.0]), NONE);
    assert_eq!(run(&mut rig, [0.0, 8.0, 10.0]), NONE);
    assert_eq!(run(&mut rig, [0.0, 5.0, 10.0]), ["LatencyTooHigh"]);
    assert_eq!(run(&mut rig, [0.0, 8.0, 10.0]), ["LatencyTooHigh"]);
    assert_eq!(run(&mut rig, [10.0, 10.0, 10.0]), NONE);
}

#[test]
fn a_stream_goes_by_its_topic_and_by_readers_of_its_own_namespace_only() {
    for (read_as, expected) in
        [("pump", vec!["SchemaDrift"]), ("plant/pump", vec!["SchemaDrift"]), ("far/pump", vec![])]
    {
        let mut reader = Rig::new();
        reader.stage().inputs[0].stream = Some(pump(read_as));
        reader.run(2, |rig| rig.add("input_drift_total{step='in'}", 1.0));

        let mut rig = Rig::default();
        rig.subject.stream = Some(Stream { declared: pump("pump"), topic: Some("topic".into()), is_on_kafka: true });
        rig.testimony.hear("plant", &reader.subject, &reader.verdict);
        let end_at = |rig: &mut Rig, end| {
            let quiet = Quiet::after(rig.topics.get("topic"), end, Duration::from_secs(ROUND));
            rig.topics.insert("topic".into(), quiet);
        };
        assert_eq!(rig.run(6, |rig| end_at(rig, 5)), expected);
        assert_eq!(rig.run(2, |rig| end_at(rig, 5))[0], "Silent");
    }
}
