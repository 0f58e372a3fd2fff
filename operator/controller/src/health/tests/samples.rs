//! What is kept of an answer.

use serde_json::json;

use super::*;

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
