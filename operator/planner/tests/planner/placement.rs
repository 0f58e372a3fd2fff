//! Pods, topics, and what a namespace is granted.

use penstock_planner::{Options, TopicRole};
use serde_json::json;

use crate::support::*;

#[test]
fn a_stage_takes_the_most_that_its_steps_ask_for() {
    let hot = format!(
        "{HOT}, maxReplicas: 9, resources: {{requests: {{cpu: 500m, memory: 1Gi}}}}, nodeSelector: {{pool: a}},
        tolerations: [{{key: edge, operator: Exists}}]"
    );
    let end = format!(
        "{LOG}, replicas: 2, resources: {{requests: {{cpu: 2, memory: 900M}}, limits: {{example.org/gpu: 1}}}},
        nodeSelector: {{zone: b}}, tolerations: [{{key: edge, operator: Exists}}]"
    );
    let with = |more| planned_with(&[stream("s", ""), pipeline(&[&hot, &end], more)], &partitions(4));
    let fused = with("");
    assert_eq!((fused.stages[0].replicas, fused.stages[0].max_replicas), (2, 4));
    assert_eq!(
        json!(fused.stages[0].placement),
        json!({
            "resources": {"requests": {"cpu": "2", "memory": "1Gi"}, "limits": {"example.org/gpu": "1"}},
            "nodeSelector": {"pool": "a", "zone": "b"},
            "tolerations": [{"key": "edge", "operator": "Exists"}],
        })
    );
    let apart = with("fusion: none");
    assert_eq!(json!(stage_of(&apart, "hot").placement.node_selector), json!({"pool": "a"}));
    assert_eq!(stage_of(&apart, "end").max_replicas, 2);
}

#[test]
fn topic_settings_reach_neither_users_topics_nor_the_retention_of_state() {
    let steps = [SUM, "name: end, element: kafka-publisher, with: {topic: a}"];
    let plan = planned(&[stream("s", ""), pipeline(&steps, "fusion: none, topics: {retention: 2d, replication: 3}")]);
    for topic in &plan.topics {
        let expected = match topic.role {
            TopicRole::Input | TopicRole::Output => json!([null, null]),
            TopicRole::State | TopicRole::Position => json!([null, 3]),
            _ => json!(["2d", 3]),
        };
        assert_eq!(json!([topic.retention, topic.replication]), expected, "{}", topic.name);
    }
}

#[test]
fn with_grants_a_namespace_names_only_its_own_topics() {
    let grants =
        [("default", "mine."), ("other", "other.")].map(|(name, prefix)| (name.to_owned(), vec![prefix.to_owned()]));
    let options = Options { topic_grants: grants.into(), ..Options::default() };
    let refused = |name: &str, reads: &str, topic: &str, writes: &str| {
        let end = format!("name: end, element: kafka-publisher, with: {{topic: {writes}}}");
        let stream = stream(reads, &format!("readers: [default], grounding: {{topic: {topic}}}"));
        let documents = [stream, named_pipeline(name, reads, &[&end], "")];
        let outcome = workspace(&documents).resources.plan(&parse(&documents[1]), &options);
        assert_eq!(outcome.plan.is_some(), outcome.diagnostics.is_empty());
        assert!(outcome.diagnostics.iter().all(|it| it.code.as_str() == "topic-not-granted"));
        outcome.plan.is_none()
    };
    assert!(!refused("p", "s", "mine.a", "mine.b"));
    assert!(!refused("p", "other/s", "other.a", "mine.b"), "a stream that admits it");
    assert!(refused("p", "s", "other.a", "mine.b"), "reading");
    assert!(refused("p", "s", "mine.a", "other.b"), "writing");
    assert!(refused("p", "other/s", "mine.a", "mine.b"), "a stream goes by its own namespace's grants");
    assert!(refused("third/p", "third/s", "third.a", "third.b"), "a namespace that is not listed");
}
