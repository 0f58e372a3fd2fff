"""What the examples' replay does not show: a quiet control stream, and the moves into an adapter."""

import pytest

from servers.devices import Plc
from support.manifests import START, pipeline, read, resource, step
from support.waiting import wait_for

TIME = {"name": "time", "type": "timestamp", "encoding": "epochSeconds"}


def plant(plc):
    """The server has `Heat` in °F, from 98.6."""
    fields = [TIME, {"name": "heat", "type": "float", "unit": "Cel"}]
    fields.append({"name": "flow", "type": "float", "optional": True})
    names = {"heat": "Heat", "flow": "Flow rate"}
    nodes = [{"field": field, "node": f"nsu=urn:test:plant;s=Pump.{name}"} for field, name in names.items()]
    adapter = {"element": "opc-ua", "collect": "needed", "with": {"url": plc.url, "nodes": nodes}}
    return resource("EventStream", "readings", fields=fields, adapter=adapter)


def publish(namespace):
    return step("results", "kafka-publisher", topic=namespace.topic("results"))


def changes(namespace, **spec):
    steps = [step("few", "project", fields=["heat"]), step("moved", "on-change", field="heat", deadband="5 K")]
    return pipeline(read(), *steps, publish(namespace), **spec)


def heats(*values, since=1):
    return [["write", "Heat", value, second] for second, value in enumerate(values, since)]


def test_a_server_applies_the_deadband_until_another_reader_needs_more(namespace, kafka, tmp_path):
    topic = f"penstock.{namespace.name}.readings.stream"
    with Plc(tmp_path).start() as plc:
        namespace.apply(changes(namespace, suspend=True))
        namespace.apply(plant(plc))
        kafka.events(topic, 1)
        # The band is 9 °F at the server.
        plc.order(["write", "Flow rate", 7.0, 1], *heats(104, 98.6, 122, 123.8, 122, 86))
        expected = [(START, 37.0, None), (START + 3, 50.0, None), (START + 6, 30.0, None)]
        assert [tuple(event.values()) for event in kafka.events(topic, 3)] == expected

        namespace.apply(pipeline(read(), step("shown", "log"), name="other", suspend=True))
        wait_for("the flow to be collected", lambda: kafka.events(topic)[-1]["flow"] == 7.0)
        plc.order(*heats(87.8, since=7))
        wait_for("a small change to be collected", lambda: kafka.events(topic)[-1]["heat"] == 31.0)


@pytest.mark.full
def test_a_drift_that_the_server_keeps_back_is_found(namespace, kafka, tmp_path):
    with Plc(tmp_path).start() as plc:
        namespace.apply(changes(namespace))
        namespace.apply(plant(plc))
        kafka.events(f"penstock.{namespace.name}.readings.stream", 1)
        plc.order(*heats(104, 110, 116, 122))
        assert [event["heat"] for event in kafka.events(namespace.topic("results"), 2)] == [37.0, 50.0]


@pytest.mark.full
def test_a_state_outlasts_its_pods_and_a_quiet_stream_holds_nothing_back(namespace, kafka):
    def declared(name, **time):
        fields = [TIME, {"name": "press", "type": "string"}]
        grounding = {"topic": kafka.create_topic(namespace.topic(name), 2)}
        return resource("EventStream", name, key=["press"], fields=fields, grounding=grounding, time=time)

    def send(name, *events):
        kafka.produce(namespace.topic(name), [{"time": START + at, "press": press} for at, press in events])

    def results(count):
        return sorted((it["time"] - START, it["press"]) for it in kafka.events(namespace.topic("results"), count))

    week = 7 * 86_400
    streams = [declared("readings", idleAfter="1s"), declared("service", idleAfter="2s")]
    service = {"name": "service", "state": {"stream": "service", "opens": "true", "expires": "21d"}}
    send("service", (10, "a"))
    send("readings", (5, "a"), (20, "a"), (20, "b"))
    namespace.apply(*streams, pipeline(read(), publish(namespace), contexts=[service], onlyOutside="service"))
    assert results(2) == [(5, "a"), (20, "b")]

    namespace.kubectl("delete", "pods", "--all", "--grace-period=0", "--force")
    send("readings", (2 * week, "a"), (2 * week, "b"))
    assert results(3)[2:] == [(2 * week, "b")]
    send("readings", (4 * week, "a"))
    assert results(4)[2:] == [(2 * week, "b"), (4 * week, "a")]


@pytest.mark.full
def test_a_machine_that_stays_off_after_its_service_is_reported(namespace, kafka):
    def declared(name, key, *events):
        topic = kafka.create_topic(namespace.topic(name), 1)
        kafka.produce(topic, [{"time": START + at, "press": press} for at, press in events])
        fields = [TIME, {"name": "press", "type": "string"}]
        return resource(
            "EventStream", name, key=key, fields=fields, grounding={"topic": topic}, time={"idleAfter": "2s"}
        )

    def state(name, expires):
        return {"name": name, "state": {"stream": name, "opens": "true", "expires": expires, "key": keys[name]}}

    keys = {"service": ["press"], "shutdown": []}
    streams = [
        declared("readings", ["press"], (0, "a"), (0, "b"), (2, "b"), (4, "b")),
        declared("service", ["press"], (1, "a")),
        declared("shutdown", [], (5, "all")),
    ]
    holiday = {"name": "holiday", "schedule": {"dates": ["2099-01-01"], "timezone": "UTC"}}
    contexts = [state("service", "8s"), state("shutdown", "2s"), holiday]
    quiet = step("quiet", "silence", after="3s") | {"onlyOutside": ["service", "holiday", "shutdown"]}
    namespace.apply(*streams, pipeline(read(), quiet, publish(namespace), contexts=contexts, fusion="none"))
    reports = kafka.events(namespace.topic("results"), 2)
    assert [(it["press"], it["time"] - START) for it in reports] == [("b", 10), ("a", 12)]
