"""What the operator does for connectors: Secrets, ingest pods, Services, and the way round a foreign protocol."""

import json
import os
from pathlib import Path
from signal import Signals

import pytest

from servers.broker import PASSWORD
from servers.mosquitto import Mosquitto
from support.commands import load_image, run
from support.deployed import Deployed
from support.manifests import pipeline, publish, read, reading, resource, step, stream
from support.operator import condition, wait_reason
from support.waiting import wait_for

ON_MQTT = {"protocol": "mqtt", "topic": "plant/+/pump"}
INGEST = "penstock.dev/stage=ingest"


def outage(namespace, kind, name):
    found = namespace.wait_condition(kind, name, "Healthy", "False", "ServerUnavailable")
    return condition(found, "Healthy")["message"]


def cli(namespace, *arguments):
    return run(Path(os.environ["PENSTOCK_BIN"], "penstock"), *arguments, "--namespace", namespace.name)


def test_a_secret_that_is_missing_then_wrong_then_right_needs_no_restart(new_namespace, kafka, tmp_path):
    plant, lab = new_namespace(), new_namespace()
    with Mosquitto(tmp_path, secure=True) as mosquitto:
        mosquitto.start()
        secret, broker = mosquitto.manifests("field")
        secret["stringData"]["unrelated"] = "for somebody else"
        plant.apply(stream(grounding=ON_MQTT, readers=[lab.name]))
        reader = Deployed(lab, kafka, [pipeline({"name": "in", "stream": f"{plant.name}/readings"}, publish())])
        reader.apply()
        assert "no Broker" in wait_reason(plant, "Waiting", "readings", "eventstream")
        assert "will come when" in wait_reason(lab, "Waiting")

        plant.apply(broker)
        assert "Secret `field`" in outage(plant, "eventstream", "readings")
        assert "cut off" in outage(lab, "pipeline", "main")
        plant.wait_condition("eventstream", "readings")
        (pod,) = plant.pods(INGEST)
        foreign = json.dumps([lab.find("deployments"), lab.find("configmaps", "penstock.dev/stage"), reader.status()])
        assert not any(word in foreign for word in (mosquitto.address, "`field`", '"field"'))

        def rotate(password):
            plant.apply(secret | {"stringData": secret["stringData"] | {"password": password}})
            pod.hurry()

        rotate("of-last-year")
        wait_for("a refused login", lambda: pod.hurry() or "Secret `field`" not in pod.fetch("/findings"), every=1)
        assert pod.metrics().total("penstock_server_up") == 0
        rotate(PASSWORD)
        wait_for("a login", lambda: pod.hurry() or pod.metrics().total("penstock_server_up"), every=1)
        mosquitto.publish("plant/7/pump", [reading(1)])
        assert reader.results(1) == [reading(1)]
        lab.wait_condition("pipeline", "main", "Healthy")

        assert (plant.pods(INGEST), pod.restarts()) == ([pod], 0)
        described = json.dumps(plant.find("pods", INGEST))
        told = described + pod.logs() + pod.fetch("/invocation") + json.dumps(plant.get("eventstream", "readings"))
        assert not any(word in told for word in (PASSWORD, "of-last-year", "unrelated"))


@pytest.mark.full
def test_an_element_that_speaks_only_mqtt_sits_between_two_on_kafka_and_misses_no_first_event(
    namespace, kafka, tmp_path
):
    element = resource(
        "PipelineElement",
        "doubler",
        role="processor",
        image=load_image("plain-mqtt", Path(os.environ["PENSTOCK_BIN"], "examples/plain_mqtt")),
        inputs=[{"name": "in"}],
        outputs=[{"name": "out", "strategy": "keep"}],
        groundings={"protocols": ["mqtt"]},
    )
    positive = step("positive", "numeric-filter", field="value", operator=">", value=0)
    with Mosquitto(tmp_path) as mosquitto:
        steps = (read(), positive, step("doubled", "doubler"), publish())
        main = Deployed(namespace, kafka, [*mosquitto.manifests(), element, stream(), pipeline(*steps)])
        main.send(reading(second, second) for second in range(50))
        main.apply()
        assert mosquitto.address in outage(namespace, "pipeline", "main")

        def doubled(last):
            def probe():
                assert {event["value"] for event in main.results()} == set(range(2, 2 * last + 1, 2))
                return True

            wait_for("every event, doubled", probe)

        mosquitto.start()
        doubled(49)
        namespace.wait_ready("main")
        assert main.status()["plan"]["sinks"][0]["guarantee"] == "atLeastOnce"
        assert "ingest (inserted)" in cli(namespace, "status", "main", "--over", "100ms")

        mosquitto.stop()
        main.send(reading(second, second) for second in range(50, 100))
        outage(namespace, "pipeline", "main")
        mosquitto.start()
        doubled(99)

        mosquitto.stop()
        namespace.kubectl("delete", "pipeline/main")
        assert not kafka.topics(f"penstock.{namespace.name}.")


@pytest.mark.full
def test_an_ingest_pod_is_never_there_twice_and_its_topics_go_with_its_stream(namespace, kafka, tmp_path):
    with Mosquitto(tmp_path) as mosquitto:
        mosquitto.start()
        namespace.apply(*mosquitto.manifests(), stream(grounding=ON_MQTT))
        namespace.wait_condition("eventstream", "readings")
        mosquitto.publish("plant/7/pump", [b"x" * 2_000_000])
        wait_for("a dead letter", lambda: "refused" in cli(namespace, "dead-letters", "readings"))
        assert "ingest" in cli(namespace, "status", "readings", "--over", "100ms")

        # The first outlasts its deletion, as one on a slow node would.
        (first,) = namespace.pods(INGEST)
        first.signal(Signals.SIGSTOP)
        namespace.kubectl("delete", "pod", first.name, "--wait=false")
        assert "earlier pod" in wait_reason(namespace, "Stopping", "readings", "eventstream")
        (second,) = wait_for("its successor", lambda: namespace.pods(INGEST))
        wait_for(
            "a refusal",
            lambda: any(it.get("reason") == "Unschedulable" for it in second.status().get("conditions", [])),
        )
        first.signal(Signals.SIGCONT)
        namespace.wait_condition("eventstream", "readings")

        mosquitto.stop()
        outage(namespace, "eventstream", "readings")
        namespace.kubectl("delete", "eventstream/readings")
        assert not kafka.topics(f"penstock.{namespace.name}.")


@pytest.mark.full
def test_a_sink_whose_server_is_down_takes_edits_and_a_step_that_listens_has_a_service(namespace, kafka):
    def version(url, *more):
        kept = step("kept", "project", fields=["device", "time", "value"])
        main.apply(steps=[read(), kept, step("told", "webhook", url=url), *more])

    main = Deployed(namespace, kafka, [stream(), pipeline()])
    main.send([reading(1, 7)])
    version("http://127.0.0.1:1/", step("gauges", "prometheus", "kept", prefix="pump", fields=["value"]))
    assert "127.0.0.1:1" in outage(namespace, "pipeline", "main")
    (listed,) = namespace.wait_ready("main")["status"]["services"]
    assert listed["step"] == "gauges"

    def scraped():
        slices = namespace.find("endpointslices", f"kubernetes.io/service-name={listed['name']}")
        assert [port["port"] for it in slices for port in it["ports"] or []] == [listed["port"]]
        return " 7" in main.pods("gauges")[0].fetch("/metrics", listed["port"])

    wait_for("a gauge behind the Service", scraped)

    version("http://127.0.0.1:2/")
    assert "services" not in namespace.wait_ready("main")["status"] and namespace.find("services") == []
    wait_for("the new address", lambda: "127.0.0.1:2" in outage(namespace, "pipeline", "main"))

    # The sink has yet to get the event in its topic, which a step in between would leave behind.
    *before, told = main.spec["steps"]
    main.apply(steps=[*before, step("fewer", "project", fields=["value"]), told])
    assert "onStateChange: reset" in wait_reason(namespace, "Draining")
    main.apply(steps=[*before, step("shown", "log")])
    namespace.wait_ready("main")
