"""What applying a pipeline creates, in whatever order it comes, and that it then stays at rest."""

import time

import pytest
import yaml

from support.deployed import Deployed
from support.manifests import pipeline, publish, read, reading, resource, step, stream
from support.operator import wait_reason
from support.waiting import wait_for

COUNT = step("count", "moving-aggregate", fields=["value"], functions=["count"], window="1h")


def test_a_pipeline_waits_for_its_stream_and_element_and_gets_its_topics(namespace, kafka):
    readings, main = namespace.manifests(
        yaml.safe_dump_all([stream(), pipeline(read(), step("brief", "pick", fields=["value"]), publish())])
    )
    namespace.apply(main)
    assert "unknown-" in wait_reason(namespace, "Waiting")
    namespace.apply(readings)
    wait_for("only the element to be missed", lambda: "unknown-stream" not in str(namespace.get("pipeline", "main")))
    assert "pick" in wait_reason(namespace, "Waiting")
    assert namespace.find("deployments") == [] and kafka.topics(f"penstock.{namespace.name}.") == {}

    # An element that the standard image does not have would not start, so this one gives way to one that it has.
    namespace.apply(resource("PipelineElement", "pick", **namespace.get("clusterpipelineelement", "project")["spec"]))
    wait_for("its stage", lambda: namespace.find("deployments"))
    main["spec"]["steps"][1]["element"] = "project"
    namespace.apply(main)
    namespace.wait_ready("main")

    assert set(kafka.topics(namespace.topic(""))) == {namespace.topic("readings"), namespace.topic("results")}
    kafka.produce(namespace.topic("readings"), [reading(1, 7)])
    assert kafka.events(namespace.topic("results"), 1) == [{"value": 7}]


def test_a_ready_pipeline_causes_no_write_and_what_is_tampered_with_is_put_back(namespace, kafka):
    main = Deployed(
        namespace, kafka, [stream(), pipeline(read(), COUNT, publish(), exports=[{"step": "count", "as": "counts"}])]
    )
    main.start()
    namespace.wait_condition("pipeline", "main", "StatePressure", "False")
    namespace.wait_condition("eventstream", "counts")
    for kind, name in [("pipeline", "main"), ("eventstream", "readings")]:
        namespace.wait_condition(kind, name, "Healthy")
    wait_for("its Deployment to settle", lambda: namespace.find("deployments")[0]["status"].get("availableReplicas"))
    (pod,) = main.pods("count")
    assert namespace.get("pod", pod.name)["spec"]["automountServiceAccountToken"] is False

    def versions():
        objects = namespace.find("pipelines,eventstreams,deployments,configmaps,events")
        ours = (it for it in objects if it["kind"] != "Event" or it["source"].get("component") == "penstock")
        return {(it["kind"], it["metadata"]["name"]): it["metadata"]["resourceVersion"] for it in ours}

    before = versions()
    for _ in range(6):
        pod.hurry()  # Any change to a pod makes the operator reconcile its pipeline.
        time.sleep(1)
    assert versions() == before

    name = main.status()["applied"]["stages"][0]["deployment"]
    namespace.kubectl("delete", f"configmap/{name}", "eventstream/counts")
    namespace.kubectl("scale", f"deployment/{name}", "--replicas=3")
    wait_for("the ConfigMap", lambda: namespace.get("configmap", name))
    wait_for("the export", lambda: namespace.get("eventstream", "counts"))
    wait_for("one replica", lambda: namespace.get("deployment", name)["spec"]["replicas"] == 1)


def test_awkward_names_stay_distinct_and_valid(namespace, kafka):
    names = {"a-b": "c", "a": "b-c", "p" * 253: "s" * 63}
    pipelines = [
        pipeline(read(), COUNT | {"name": counter}, publish(f"results-{index}"), name=name)
        for index, (name, counter) in enumerate(names.items())
    ]
    main = Deployed(namespace, kafka, [stream(), *pipelines])
    main.send([reading(1), reading(100)])
    main.apply()

    topics = [topic["name"] for name in names for topic in namespace.wait_ready(name)["status"]["topics"]]

    assert sorted(topics) == sorted(kafka.topics(f"penstock.{namespace.name}."))
    assert len(namespace.find("deployments")) == len(names)
    for index in range(len(names)):
        assert main.results(1, f"results-{index}") == [reading(1) | {"value_count": 1}]


def test_a_stream_with_an_adapter_has_one_pod_for_all_its_pipelines(namespace, kafka):
    fields = [{"name": "time", "type": "timestamp"}, {"name": "level", "type": "float", "range": {"min": 2, "max": 3}}]
    tank = resource(
        "EventStream", "tank", fields=fields, quality={"frequency": "5 Hz"}, adapter={"element": "simulator"}
    )
    readers = [pipeline(read("tank"), publish(name), name=name) for name in ("first", "second")]
    namespace.apply(*namespace.manifests(yaml.safe_dump_all([*readers, tank])))
    namespace.wait_condition("eventstream", "tank", reason="Running")

    for name in ("first", "second"):
        assert all(2 <= event["level"] <= 3 for event in kafka.events(namespace.topic(name), 5))
    assert len(namespace.pods("penstock.dev/stream=tank")) == 1

    namespace.kubectl("delete", "pipelines,eventstreams", "--all")
    assert kafka.topics(f"penstock.{namespace.name}.") == {}


def test_an_own_topic_with_the_wrong_partitions_is_an_error(namespace, kafka):
    main = Deployed(namespace, kafka, [stream(), pipeline(read(), COUNT, publish())])
    topic = kafka.create_topic(f"penstock.{namespace.name}.main.state.count", 3)
    main.apply()

    assert f"`{topic}` has 3 partitions" in wait_reason(namespace, "Conflict")
    assert namespace.find("deployments") == []

    kafka.delete_topics([topic])
    namespace.wait_ready("main")


@pytest.mark.full
def test_latest_means_the_start_of_the_run_even_if_the_pod_dies_before_its_first_commit(namespace, kafka):
    main = Deployed(namespace, kafka, [stream(), pipeline(read(), publish(), startFrom="latest", commitInterval="15s")])
    main.send([reading(1)])
    main.start()
    main.send([reading(2)])
    main.pods("results")[0].crash()
    main.send([reading(3)])

    assert main.results(2) == [reading(2), reading(3)]


def test_an_image_that_cannot_start_is_named(namespace, kafka):
    element = namespace.get("clusterpipelineelement", "log")["spec"] | {"image": "localhost/NotAnImage"}
    manifests = [resource("PipelineElement", "log", **element), stream(), pipeline(read(), step("out", "log"))]
    Deployed(namespace, kafka, manifests).apply()

    assert "localhost/NotAnImage" in wait_reason(namespace, "StageFailing")
