//! The judge, on the text that pods would serve.

use std::{collections::HashMap, time::Duration};

use serde_json::json;

use super::{
    conditions::healthy,
    judge::{Evidence, Hearing, Judge, Verdict},
    sample::{Findings, Metric, Sample},
    source::{Samples, samples_in},
    stage::Pressure,
    stream::{Quiet, Testimony},
    subject::{Declared, Input, Pod, Stage, Stream, Subject},
};
use crate::status::{Reason, StandbyStatus, Status};

const ROUND: u64 = 2;

fn pump(name: &str) -> Declared {
    Declared {
        name: name.into(),
        frequency: Some(("1 Hz".into(), 1.0)),
        latency: Some(("800 ms".into(), 0.8)),
        silent_after: Some(Duration::from_secs(5)),
        ..Declared::default()
    }
}

fn stage() -> Stage {
    Stage {
        name: "hot".into(),
        steps: vec!["hot".into(), "choice".into()],
        inputs: vec![Input { step: "in".into(), topic: "pump".into(), stream: Some(pump("pump")) }],
        tasks: 2,
        replicas: 1,
        min_replicas: 1,
        max_replicas: 1,
        pods: vec![Pod { name: "pod".into(), is_running: true, is_ready: true, ..Pod::default() }],
        ..Stage::default()
    }
}

/// A pipeline of one stage, whose pod's series the test sets. Series go by their text, with `'` for `"`.
#[derive(Default)]
struct Rig {
    subject: Subject,
    judge: Judge,
    series: HashMap<String, f64>,
    findings: String,
    is_mute: bool,
    /// The end offset of the stream's topic.
    end: i64,
    topics: HashMap<String, Quiet>,
    testimony: Testimony,
    verdict: Verdict,
    /// How often the faults have changed, each of which would be a write.
    changes: u32,
}

impl Rig {
    fn new() -> Self {
        let mut rig = Self { subject: Subject { stages: vec![stage()], ..Subject::default() }, ..Self::default() };
        rig.run(10, |rig| rig.flow(1.0));
        assert_eq!((rig.verdict.hearing, rig.changes), (Hearing::All, 0));
        rig
    }

    fn stage(&mut self) -> &mut Stage {
        &mut self.subject.stages[0]
    }

    fn set(&mut self, series: &str, value: f64) {
        self.series.insert(series.into(), value);
    }

    fn add(&mut self, series: &str, rise: f64) {
        *self.series.entry(series.into()).or_default() += rise;
    }

    /// A round's worth of events.
    fn flow(&mut self, hertz: f64) {
        self.add("input_records_total{step='in'}", hertz * ROUND as f64);
        self.add("input_events_total{step='in'}", hertz * ROUND as f64);
        self.add("input_event_seconds_total{step='in',task='0'}", ROUND as f64);
        self.set("input_silent_seconds{step='in',task='0'}", 0.5);
        // A partition that never has an event.
        self.add("input_silent_seconds{step='in',task='1'}", ROUND as f64);
    }

    fn hush(&mut self) {
        self.add("input_silent_seconds{step='in',task='0'}", ROUND as f64);
    }

    fn run(&mut self, seconds: u64, mut each_round: impl FnMut(&mut Self)) -> Vec<String> {
        for _ in 0..seconds / ROUND {
            each_round(self);
            let text: String =
                self.series.iter().map(|(series, value)| format!("penstock_{series} {value}\n")).collect();
            let mut samples = Samples::new();
            if let Some(stage) = self.subject.stages.first().filter(|_| !self.is_mute) {
                let mut sample = Sample::parse(&text.replace('\'', "\""), stage);
                sample.findings = Findings::parse(self.findings.as_bytes(), stage);
                samples.insert("pod".into(), sample);
            }
            let (topics, testimony) = (&self.topics, &self.testimony);
            let evidence = Evidence { samples: &mut samples, topics, testimony, is_kafka_down: false };
            let verdict = self.judge.judge(&self.subject, evidence, Duration::from_secs(ROUND));
            self.changes += u32::from(verdict.faults != self.verdict.faults);
            for standbys in &mut self.subject.standbys {
                standbys.in_use = verdict.in_use.get(&standbys.step).unwrap_or(&standbys.in_use).clone();
            }
            self.verdict = verdict;
        }
        self.verdict.faults.iter().map(|fault| fault.reason.clone()).collect()
    }

    fn status(&self) -> Status {
        Status { faults: self.verdict.faults.clone(), standbys: self.subject.standbys.clone(), ..Status::default() }
    }

    fn restart_operator(&mut self) {
        self.judge = Judge::resume(&self.status());
    }

    fn healthy(&self) -> (Option<bool>, Reason, String) {
        let (holds, finding) = healthy(&self.status(), &self.verdict, Some(&Reason::Running.because(""))).unwrap();
        (holds, finding.reason, finding.message)
    }
}

const NONE: [&str; 0] = [];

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

fn with_standby(spare: Declared) -> Rig {
    let mut rig = Rig::new();
    rig.stage().inputs.push(Input { step: "in:spare".into(), stream: Some(spare), ..Input::default() });
    rig.subject.standbys = vec![StandbyStatus {
        step: "in".into(),
        streams: vec!["pump".into(), "spare".into()],
        in_use: Vec::new(),
        readers: vec!["in".into(), "in:spare".into()],
        failovers: vec!["choice".into()],
    }];
    rig.run(4, |rig| rig.add(FROM_PRIMARY, 2.0));
    assert_eq!(rig.verdict.in_use["in"], ["pump"]);
    rig
}

const FROM_PRIMARY: &str = "step_events_out_total{port='primary',step='choice'}";

#[test]
fn a_standby_that_passes_nothing_on_covers_nothing_and_a_stutter_does_not_change_that() {
    let mut rig = with_standby(Declared::default());
    rig.run(22, Rig::hush);
    for _ in 0..5 {
        assert_eq!((rig.healthy().1, rig.subject.standbys[0].in_use.len()), (Reason::Silent, 0));
        rig.run(30, Rig::hush);
        rig.run(2, |rig| rig.add(FROM_PRIMARY, 1.0));
    }
    rig.run(16, |rig| rig.add(FROM_PRIMARY, 1.0));
    assert_eq!(rig.subject.standbys[0].in_use, ["pump"]);
}

#[test]
fn a_standby_covers_a_silence_until_it_is_silent_too() {
    let mut rig = with_standby(pump("spare"));
    assert_eq!(rig.run(10, Rig::hush), ["Silent"]);
    assert_eq!(rig.healthy().0, Some(true));

    rig.run(2, |rig| rig.add("step_events_out_total{port='standby',step='choice'}", 2.0));
    let message = "step `in` reads the standby `spare` in place of `pump`";
    assert_eq!(rig.healthy(), (Some(true), Reason::OnStandby, message.into()));
    rig.run(2, |rig| rig.set("input_silent_seconds{step='in:spare',task='0'}", 9.0));
    assert!(matches!(rig.healthy(), (Some(false), Reason::Silent, message) if message.contains("`spare`")));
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

#[test]
fn nonsense_and_strangers_are_passed_over_and_floods_are_cut() {
    let nonsense = ["NaN", "-5", "+Inf", "lots", ""].map(|value| format!("penstock_broker_up {value}\n")).concat()
        + "penstock_output_up{\n}{\npenstock_output_up{step=\"other\"} 0\n\
           penstock_dead_letters_total{step=\"hot\",reason=\"run `this`\"} 1\n";
    let sample = Sample::parse(&nonsense, &stage());
    for (metric, step) in [(Metric::BrokerUp, ""), (Metric::OutputUp, "other"), (Metric::DeadLetters, "hot")] {
        assert!(sample.get(metric, step).is_empty(), "{metric:?}");
    }
    let flood: String =
        (0..9000).map(|at| format!("penstock_dead_letters_total{{step=\"hot\",reason=\"{at}\"}} 1\n")).collect();
    assert_eq!(Sample::parse(&flood, &stage()).get(Metric::DeadLetters, "hot").len(), 4096);

    let json = json!({"inputs": {"in": {"undeclared": vec!["x".repeat(999); 99]}, "other": {}}});
    let findings = Findings::parse(json.to_string().as_bytes(), &stage()).unwrap();
    assert_eq!(findings.inputs.len(), 1);
    assert!(findings.inputs["in"].undeclared.concat().len() < 1000);
}

#[test]
fn of_a_prometheus_only_the_series_of_known_pods_count() {
    let series = |pod, value| json!({"metric": {"__name__": "penstock_broker_up", "pod": pod}, "value": [1.5, value]});
    let answer = json!({"data": {"result": [series("pod", "1"), series("stranger", "0"), 7]}});
    let stage = stage();
    let samples = samples_in(answer.to_string().as_bytes(), &[(&stage, &stage.pods[0])]).unwrap();
    assert_eq!(samples.len(), 1);
    assert_eq!(samples["pod"].get(Metric::BrokerUp, "")[0].value, 1.0);
    assert!(samples_in(b"<html>", &[]).is_err());
}
