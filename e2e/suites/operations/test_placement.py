"""What a pipeline asks of its pods and topics."""

import pytest
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource, ConfigSource

from support.deployed import Deployed
from support.manifests import pipeline, publish, read, reading, stream
from support.operator import wait_reason
from support.waiting import PATIENCE, wait_for


def own_settings(kafka, topic):
    """Those that are not the broker's defaults."""
    (answer,) = kafka.admin.describe_configs([ConfigResource("topic", topic)]).values()
    entries = answer.result(PATIENCE).values()
    return {it.name: it.value for it in entries if ConfigSource(it.source) == ConfigSource.DYNAMIC_TOPIC_CONFIG}


@pytest.mark.full
def test_pods_and_topics_get_what_the_pipeline_asks_for(namespace, kafka):
    toleration = {"key": "plant", "operator": "Exists", "effect": "NoSchedule"}
    placed = publish() | {
        "replicas": 2,
        "resources": {"requests": {"cpu": 0.02}, "limits": {"memory": "200Mi"}},
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "tolerations": [toleration],
    }
    topics = {"retention": "2d", "replication": 1}
    main = Deployed(namespace, kafka, [stream(), pipeline(read(), placed, topics=topics)], partitions=2)
    main.start()

    pods = namespace.pods()
    spec = namespace.get("pod", pods[0].name)["spec"]
    resources = {"requests": {"cpu": "20m", "memory": "200Mi"}, "limits": {"memory": "200Mi"}}
    assert spec["containers"][0]["resources"] == resources
    assert spec["nodeSelector"] == {"kubernetes.io/os": "linux"} and toleration in spec["tolerations"]
    wait_for(
        "a budget that lets one of two pods go",
        lambda: (
            [(it["status"]["expectedPods"], it["status"]["disruptionsAllowed"]) for it in namespace.find("pdb")]
            == [(2, 1)]
        ),
    )

    letters = main.status()["deadLetterTopic"]
    assert own_settings(kafka, letters) == {"retention.ms": "172800000"}
    assert own_settings(kafka, namespace.topic("results")) == {}
    by_hand = ConfigEntry("max.message.bytes", "2000000", incremental_operation=AlterConfigOpType.SET)
    (done,) = kafka.admin.incremental_alter_configs(
        [ConfigResource("topic", letters, incremental_configs=[by_hand])]
    ).values()
    done.result(PATIENCE)
    main.spec["topics"] = {"retention": "1h"}
    main.start()
    assert own_settings(kafka, letters) == {"retention.ms": "3600000", "max.message.bytes": "2000000"}
    del main.spec["topics"]
    main.start()
    assert own_settings(kafka, letters) == {"max.message.bytes": "2000000"} and namespace.pods() == pods

    main.step("results").update(replicas=1, nodeSelector={"plant": "nowhere"})
    main.apply()
    assert "didn't match Pod's node affinity/selector" in wait_reason(namespace, "StageFailing")
    assert namespace.find("pdb") == []
    del main.step("results")["nodeSelector"]
    main.start()
    main.send([reading(1)])
    assert main.results(1) == [reading(1)]
