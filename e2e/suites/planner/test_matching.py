"""What the planner mends, shares and withholds, as the cluster shows it."""

import pytest
import yaml

from support.deployed import Deployed
from support.manifests import pipeline, publish, read, reading, resource, step, stream
from support.operator import wait_event, wait_reason
from support.waiting import wait_for

LOG = step("out", "log")


def test_a_unit_is_converted_by_an_inserted_step_while_an_element_of_the_namespace_asks_for_it(namespace, kafka):
    in_fahrenheit = namespace.get("cpe", "numeric-filter")["spec"]
    in_fahrenheit["inputs"][0]["fields"][0]["unit"] = "[degF]"
    pump = stream(fields=[{"name": "oil", "type": "float", "unit": "Cel"}])
    hot = pipeline(read(), step("hot", "numeric-filter", field="oil", operator=">", value="80 Cel"), publish())
    main = Deployed(namespace, kafka, [resource("PipelineElement", "numeric-filter", **in_fahrenheit), pump, hot])
    main.start()
    plan = main.status()["plan"]
    assert [inserted["element"] for inserted in plan["insertedSteps"]] == ["convert-unit"]
    assert plan["sinks"] == [{"step": "results", "guarantee": "exactlyOnce"}]
    main.send([{"oil": 70}, {"oil": 100}])
    assert main.results(1) == [{"oil": pytest.approx(212)}]

    namespace.kubectl("delete", "pipelineelement/numeric-filter")
    wait_for("a plan without the conversion", lambda: "insertedSteps" not in main.status()["plan"])
    namespace.wait_ready("main")
    main.send([{"oil": 90}])
    assert main.results(2)[1] == {"oil": 90}


def test_a_plan_that_cannot_run_here_shows_its_bridge_and_says_why(namespace):
    broker = resource("Broker", "field", protocol="zenoh", address="127.0.0.1:1")
    remote = stream(grounding={"protocol": "zenoh", "topic": "plant/pump", "broker": "field"})
    namespace.apply(broker, remote, pipeline(read(), LOG))

    assert "`zenoh`" in wait_reason(namespace, "Unsupported")
    inserted = namespace.get("pipeline", "main")["status"]["plan"]["insertedSteps"]
    assert [it["element"] for it in inserted] == ["bridge"] and namespace.find("deployments") == []
    namespace.wait_condition("broker", "field", reason="Valid")


def test_an_export_is_a_stream_that_its_pipeline_owns(namespace, kafka):
    high = step("high", "numeric-filter", field="value", operator=">", value=10)
    writer = pipeline(read(), high, name="writer", exports=[{"step": "high", "as": "highs"}])
    main = Deployed(namespace, kafka, [stream(), writer, pipeline(read("highs"), publish())])
    main.start()
    assert namespace.get("eventstream", "highs")["metadata"]["ownerReferences"][0]["name"] == "writer"
    main.send([reading(1, 5), reading(2, 15)])
    assert main.results(1) == [reading(2, 15)]

    namespace.apply(pipeline(read(), high, LOG, name="writer"))

    assert "unknown-stream" in wait_reason(namespace, "Waiting")
    assert "highs.export` may hold unread events" in wait_event(namespace, "LeftBehind")

    # The name and its topic pass to another pipeline, and the first must not take them along when it goes.
    namespace.apply(pipeline(read(), high, name="heir", startFrom="latest", exports=[{"step": "high", "as": "highs"}]))
    namespace.wait_ready("heir")
    namespace.kubectl("delete", "pipeline/writer")
    main.send([reading(3, 25)])
    assert main.results(2) == [reading(2, 15), reading(3, 25)]
    namespace.kubectl("delete", "pipelines", "--all")
    kafka.delete_topics(kafka.topics(f"penstock.{namespace.name}."))


def test_an_export_cannot_take_the_name_of_another(namespace, kafka):
    brief = step("brief", "project", fields=["value"])
    rivals = [pipeline(read(), brief, name=name, exports=[{"step": "brief", "as": "values"}]) for name in ("a", "b")]
    Deployed(namespace, kafka, [stream(), rivals[0]]).apply()
    namespace.wait_ready("a")

    with pytest.raises(AssertionError, match="duplicate-name"):
        namespace.apply(rivals[1])


def test_withdrawn_access_stops_a_reader_and_restored_access_loses_nothing(new_namespace, kafka):
    plant, lab = new_namespace(), new_namespace()
    (readings,) = plant.manifests(yaml.safe_dump(stream()))
    main = Deployed(lab, kafka, [pipeline({"name": "readings", "stream": f"{plant.name}/readings"}, publish())])

    def admit(*readers):
        plant.apply(readings | {"spec": readings["spec"] | {"readers": list(readers)}})

    admit()
    main.apply()
    assert "readers" in wait_reason(lab, "Waiting")
    admit(lab.name)
    lab.wait_ready("main")
    kafka.produce(plant.topic("readings"), [reading(1)])
    assert main.results(1) == [reading(1)]

    admit()
    assert plant.name in wait_reason(lab, "AccessWithdrawn")
    wait_for("its pods to end", lambda: not lab.find("pods"))
    kafka.produce(plant.topic("readings"), [reading(2)])
    assert main.results() == [reading(1)]

    admit(lab.name)
    assert main.results(2) == [reading(1), reading(2)]
