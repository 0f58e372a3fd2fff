"""What the examples' replay does not show: contexts whose streams are quiet, and whose pods are killed."""

import pytest

from support.manifests import START, pipeline, read, resource, step

TIME = {"name": "time", "type": "timestamp", "encoding": "epochSeconds"}


def publish(namespace):
    return step("results", "kafka-publisher", topic=namespace.topic("results"))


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
