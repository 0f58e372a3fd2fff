//! Lag, replicas, crashes and images.

use super::*;

const LAG: &str = "input_lag_records{step='in',task='0'}";

#[test]
fn a_lag_is_a_fault_while_it_grows_and_not_while_it_is_worked_off() {
    let change = |rig: &mut Rig, by: f64| {
        rig.run(80, |rig| {
            rig.flow(1.0);
            rig.add(LAG, by);
        })
    };
    let mut rig = Rig::new();
    rig.set(LAG, 1e6);
    assert_eq!(change(&mut rig, -1000.0), NONE);
    assert_eq!(rig.changes, 0);
    assert_eq!(change(&mut rig, 50.0), ["LagGrowing"]);
    assert_eq!(change(&mut rig, -50.0), NONE);
}

#[test]
fn replicas_double_up_to_the_maximum_and_go_one_by_one_and_ever_more_warily() {
    // The seconds at which the number changes.
    let follow = |rig: &mut Rig, lag: f64, seconds: u64| {
        rig.set(LAG, lag);
        let mut steps = Vec::new();
        for second in (ROUND..=seconds).step_by(ROUND as usize) {
            rig.run(ROUND, |rig| rig.flow(1.0));
            if let Some(wish) = rig.verdict.stages["hot"].replicas {
                rig.stage().replicas = wish;
                steps.push((second, wish));
            }
        }
        steps
    };
    let mut rig = Rig::new();
    rig.stage().max_replicas = 3;
    assert_eq!(follow(&mut rig, 5000.0, 100), [(10, 2), (40, 3)]);
    assert_eq!(follow(&mut rig, 0.0, 400), [(128, 2), (248, 1)]);
    assert_eq!(follow(&mut rig, 5000.0, 20), [(10, 2)]);
    assert_eq!(follow(&mut rig, 0.0, 400), [(248, 1)]);

    rig.set(LAG, 5000.0);
    rig.run(10, |_| {});
    rig.run(100, |rig| {
        assert_eq!(rig.verdict.stages["hot"].replicas, None, "it reads nothing, so pods would not help")
    });
}

#[test]
fn crashes_stalls_and_sinks_name_their_place() {
    let mut rig = Rig::new();
    rig.set("task_stalled_seconds{task='1'}", 21.0);
    assert_eq!(rig.run(2, |rig| rig.flow(1.0)), ["StageStuck"]);
    rig.set("output_up{step='hot'}", 0.0);
    rig.findings = r#"{"problems": ["it is full"]}"#.into();
    rig.run(10, |rig| rig.flow(1.0));
    assert!(
        matches!(rig.healthy(), (_, Reason::SinkUnreachable, message) if message.starts_with("step `hot`: its output cannot be written: it is full"))
    );
    rig.stage().pods[0].crash = Some("it keeps ending".into());
    assert_eq!(rig.run(10, |_| {}), ["SinkUnreachable"], "it crashed long ago, and the sink explains the stall");
    rig.run(2, |rig| rig.stage().pods[0].restarts += 1);
    assert!(matches!(rig.healthy(), (_, Reason::StageCrashing, message) if message.starts_with("stage `hot`")));

    rig.stage().name = "renamed".into();
    rig.stage().pods.clear();
    assert_eq!(rig.run(2, |_| {}), NONE);
}

#[test]
fn a_pod_that_cannot_be_read_is_not_called_healthy() {
    let mut rig = Rig::new();
    rig.is_mute = true;
    rig.run(20, |_| {});
    assert_eq!(rig.verdict.hearing, Hearing::NotYet);
    rig.run(10, |_| {});
    assert!(matches!(rig.healthy(), (None, Reason::NoMetrics, message) if message.contains("`hot`")));
}

#[test]
fn an_image_with_few_metrics_or_none_is_judged_by_its_topic_and_its_pods() {
    for series in [vec![], vec![("tasks_running".to_owned(), 2.0)]] {
        let mut rig = Rig::new();
        rig.series = series.into_iter().collect();
        let advance = |rig: &mut Rig, by: i64| {
            rig.end += by;
            let quiet = Quiet::after(rig.topics.get("pump"), rig.end, Duration::from_secs(ROUND));
            rig.topics.insert("pump".into(), quiet);
        };
        assert_eq!(rig.run(60, |rig| advance(rig, 2)), NONE);
        assert!(matches!(rig.healthy(), (Some(true), _, message) if message.contains("`hot` do not give all")));
        assert_eq!(rig.run(6, |rig| advance(rig, 0)), ["Silent"]);
        assert_eq!(rig.run(16, |rig| advance(rig, 2)), NONE);

        rig.stage().pods[0].crash = Some("it keeps ending".into());
        assert_eq!(rig.run(2, |rig| rig.stage().pods[0].is_running = false), ["StageCrashing"]);
        (rig.stage().pods[0].is_running, rig.is_mute) = (true, true);
        assert_eq!(rig.run(60, |_| {}), NONE);
    }
}

#[test]
fn a_long_restore_is_no_fault_but_a_pod_that_is_unready_for_no_reason_is() {
    let mut rig = Rig::new();
    rig.stage().pods[0].is_ready = false;
    assert_eq!(rig.run(300, |rig| rig.set("task_stalled_seconds{task='0'}", 0.1)), NONE);
    rig.series.clear();
    assert_eq!(rig.run(60, |_| {}), ["StageStuck"]);
}

#[test]
fn a_step_is_as_full_as_its_fullest_task_until_well_below_the_threshold() {
    let mut rig = Rig::new();
    (0..2).for_each(|task| rig.set(&format!("step_state_limit_bytes{{step='hot',task='{task}'}}"), 1000.0));
    rig.set("step_state_bytes{step='hot',task='0'}", 1.0);
    let (near, full) = (Some(Pressure::NearLimit), Some(Pressure::AtLimit));
    for (bytes, expected) in [(799.0, None), (800.0, near), (1000.0, full), (760.0, near), (740.0, None)] {
        rig.run(2, |rig| rig.set("step_state_bytes{step='hot',task='1'}", bytes));
        assert_eq!(rig.verdict.stages["hot"].pressures.as_ref().unwrap().get("hot").copied(), expected, "{bytes}");
    }
}

#[test]
fn a_run_is_complete_only_with_every_one_of_its_tasks() {
    let mut rig = Rig::new();
    for (task, expected) in [("0", false), ("00", false), ("7", false), ("1", true)] {
        rig.run(2, |rig| rig.set(&format!("task_completed{{task='{task}'}}"), 1.0));
        assert_eq!(rig.verdict.stages["hot"].is_completed, expected, "{task}");
    }
}

#[test]
fn a_server_that_is_down_is_named_by_the_pod_and_is_neither_lag_nor_silence() {
    let mut rig = Rig::new();
    rig.stage().max_replicas = 2;
    rig.set("server_up{step='hot'}", 0.0);
    rig.findings = r#"{"problems": ["step `hot`: db:5432 refuses the connection"]}"#.into();
    let faults = rig.run(120, |rig| {
        rig.add("input_records_total{step='in'}", 1.0);
        rig.hush();
        rig.add(LAG, 5000.0);
        assert_eq!(rig.verdict.stages["hot"].replicas, None);
    });
    assert_eq!((faults, rig.changes), (vec!["ServerUnavailable".to_owned()], 1));
    let said = "step `hot`: db:5432 refuses the connection".to_owned();
    assert_eq!(rig.healthy(), (Some(false), Reason::ServerUnavailable, said));

    rig.set("server_up{step='hot'}", 1.0);
    rig.set(LAG, 0.0);
    assert_eq!(rig.run(6, |rig| rig.flow(1.0)), NONE);
}

#[test]
fn a_stream_that_is_cut_off_is_a_fault_of_its_readers_for_just_as_long() {
    let mut rig = Rig::new();
    rig.stage().inputs[0].stream = Some(Declared { outage: Some("no answer".into()), ..pump("pump") });
    assert_eq!(rig.run(2, |rig| rig.flow(1.0)), ["ServerUnavailable"]);
    assert_eq!(rig.healthy().2, "step `in`: the stream `pump` is cut off: no answer");
    rig.stage().inputs[0].stream = Some(pump("pump"));
    assert_eq!(rig.run(2, |rig| rig.flow(1.0)), NONE);
}

#[test]
fn the_step_that_breaks_its_promise_is_blamed_and_not_its_reader() {
    let mut rig = Rig::new();
    rig.stage().inputs.push(Input { step: "theirs".into(), is_foreign: true, ..Input::default() });
    rig.findings = r#"{"inputs": {"theirs": {"undeclared": ["extra"]}}}"#.into();
    let drifting = |rig: &mut Rig| {
        rig.flow(1.0);
        rig.add("input_drift_total{step='theirs'}", 1.0);
    };
    assert_eq!(rig.run(4, drifting), ["BrokenPromise"]);
    let (_, _, message) = rig.healthy();
    assert!(message.starts_with("step `theirs`") && message.ends_with("`extra`"), "{message}");
    assert_eq!(rig.run(62, |rig| rig.flow(1.0)), NONE);
}
