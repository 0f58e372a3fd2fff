"""Every protocol in and out, on the cluster, against its real server."""

import json
import time
from contextlib import ExitStack
from signal import Signals

import pytest

from servers.activemq import ActiveMq, MapMessage
from servers.broker import PASSWORD
from servers.kafka import SecondKafka
from servers.mosquitto import Mosquitto
from servers.nats import Nats
from servers.websocket import WebSocketServer
from support.deployed import Deployed
from support.faults import cut_off
from support.manifests import READING_FIELDS, pipeline, publish, read, reading, resource, step, stream
from support.operator import condition
from support.waiting import wait_for

SERVERS = {"mqtt": Mosquitto, "nats": Nats, "websocket": WebSocketServer, "jms": ActiveMq, "kafka": SecondKafka}
OVERSIZED = b"x" * 1_500_000


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


def on(protocol, topic, name="readings", broker=None, **spec):
    return stream(name, grounding={"protocol": protocol, "broker": broker or protocol, "topic": topic}, **spec)


def to(protocol, topic, *sources, name="sent"):
    return step(name, f"{protocol}-publisher", *sources, broker=protocol, topic=topic)


def readings(first, end):
    return [reading(second, second) for second in range(first, end)]


def make_topics(server, *topics):
    if isinstance(server, Nats):
        server.store("plant", "plant.>")
    if isinstance(server, SecondKafka):
        for topic in topics:
            server.client.create_topic(topic, config={"max.message.bytes": "2000000"})


def wait_values(events, values):
    """At least once, and the first time in order."""

    def probe():
        assert list(dict.fromkeys(event["value"] for event in events())) == list(values)
        return True

    wait_for(f"the values {values}", probe, every=0.2)


def ingest(namespace, name="readings"):
    return wait_for("an ingest pod", lambda: namespace.pods(f"penstock.dev/stream={name}"))[0]


def wait_server(pod, up):
    wait_for(f"{pod.name} to have its server {'up' if up else 'down'}", lambda: is_up(pod) == up, every=0.2)


def is_up(pod):
    metrics = pod.metrics()
    assert "\npenstock_server_up" in metrics.text
    return metrics.total("penstock_server_up") > 0


def landed(namespace, kafka, name="readings", at_least=0):
    return kafka.records(f"penstock.{namespace.name}.{name}.stream", at_least)


def letters(namespace, kafka, at_least, name="readings"):
    topic = json.loads(ingest(namespace, name).fetch("/invocation"))["deadLetterTopic"]
    return kafka.events(topic, at_least)


@pytest.mark.parametrize(
    ("protocol", "source", "target", "settings"),
    [
        ("mqtt", "plant/in", "plant/out", {}),
        full("mqtt", "plant/in", "plant/out", {"mqttVersion": "3.1.1"}),
        full("nats", "plant.in", "plant.out", {}),
        full("websocket", "plant/in", "plant/out", {}),
        full("jms", "topic://plant.in", "queue://plant.out", {}),
        full("kafka", "plant.in", "plant.out", {}),
    ],
    ids=["mqtt-5", "mqtt-3.1.1", "nats", "websocket", "jms", "kafka"],
)
def test_nothing_is_lost_in_or_out(namespace, kafka, tmp_path, protocol, source, target, settings):
    with SERVERS[protocol](tmp_path, secure=True) as server:
        namespace.apply(*server.manifests(**settings), on(protocol, source), pipeline(read(), to(protocol, target)))
        down = namespace.wait_condition("eventstream", "readings", "Healthy", "False", "ServerUnavailable")
        assert f"{server.address} cannot be reached" in condition(down, "Healthy")["message"]

        server.start()
        make_topics(server, source, target)
        heard, pod = server.subscribe(target), ingest(namespace)
        wait_server(pod, up=True)
        if protocol == "nats":
            wait_for("JetStream's consumer", lambda: list(tmp_path.glob("jetstream/*/streams/plant/obs/penstock_*")))
        server.publish(source, readings(0, 100))
        wait_values(heard.events, range(100))

        # The publisher has events in hand while the server is away.
        namespace.wait_ready("main")
        (publisher,) = namespace.pods("penstock.dev/stage=sent")
        publisher.signal(Signals.SIGSTOP)
        server.publish(source, readings(100, 200))
        landed(namespace, kafka, at_least=200)
        server.stop()
        publisher.signal(Signals.SIGCONT)
        wait_server(pod, up=False)
        wait_server(publisher, up=False)
        server.start()
        wait_server(pod, up=True)
        server.publish(source, readings(200, 300))
        wait_values(heard.events, range(300))

        # The pod takes these, and dies without having reached Kafka. A WebSocket cannot keep them.
        with cut_off(pod):
            if protocol != "websocket":
                server.publish(source, readings(300, 400))
                time.sleep(1)
            pod.crash()
        wait_server(pod, up=True)
        server.publish(source, readings(300 if protocol == "websocket" else 400, 500))
        wait_values(heard.events, range(500))

        if protocol != "kafka":
            server.publish(source, [OVERSIZED, reading(500, 500)])
            wait_values(heard.events, range(501))
            assert [letter["reason"] for letter in letters(namespace, kafka, 1)] == ["refused"]
        else:
            assert len(landed(namespace, kafka)) == 500
        if protocol != "websocket" and not settings:
            ids = {message.headers["penstock-id"]: message.payload for message in heard}
            assert len(ids) >= 500 and all(ids[it.headers["penstock-id"]] == it.payload for it in heard)
        shown = namespace.kubectl("get", "pipelines,eventstreams,configmaps,events", "--output=json")
        assert PASSWORD not in shown + pod.logs() + publisher.logs()


@pytest.mark.parametrize(
    "pairs",
    [
        [("jms", "nats"), ("nats", "websocket")],
        full([(source, target) for source in SERVERS for target in SERVERS]),
    ],
    ids=["some", "all"],
)
def test_json_goes_from_one_protocol_to_another(namespace, tmp_path, pairs):
    sources = {source for source, _ in pairs}
    with ExitStack() as cleanup:
        used = {protocol for pair in pairs for protocol in pair}
        servers = {protocol: cleanup.enter_context(SERVERS[protocol](tmp_path / protocol)) for protocol in used}
        for protocol, server in servers.items():
            make_topics(server.start(), "plant.in", *(f"plant.{source}" for source in sources))
            namespace.apply(*server.manifests(protocol))
        heard = {(source, target): servers[target].subscribe(f"plant.{source}") for source, target in pairs}
        for source in sources:
            sinks = [to(target, f"plant.{source}", source, name=f"to-{target}") for it, target in pairs if it == source]
            namespace.apply(on(source, "plant.in", source), pipeline(read(source), *sinks, name=f"from-{source}"))

        def sent(source):
            return [reading(second, 2**62 + second, f'{source} "Öl"\n') for second in range(20)]

        for source in sources:
            wait_server(ingest(namespace, source), up=True)
            servers[source].publish("plant.in", sent(source))
        for (source, target), messages in heard.items():
            assert messages.events(20) == sent(source), f"from {source} to {target}"


@pytest.mark.full
def test_a_retained_message_counts_once_and_a_former_topic_is_given_up(namespace, kafka, tmp_path):
    versions = {"new": "5", "old": "3.1.1"}
    expected = []

    def send(topic, value, retain=True, qos=1, counts=True):
        mosquitto.publish(topic, [value], retain=retain, qos=qos)
        expected.extend([(topic, value)] if counts else [])

    def subscribed():
        for name in versions:
            wait_server(ingest(namespace, name), up=True)

    def compare(site="plant"):
        """A live message comes behind all that the subscription has brought."""
        subscribed()
        send(f"{site}/mark", len(expected), retain=False)
        for name in versions:
            found = landed(namespace, kafka, name, len(expected))
            assert sorted((it.key().decode(), int(it.value())) for it in found) == sorted(expected), name

    def subscribe_to(topic):
        namespace.apply(*(on("mqtt", topic, name, name) for name in versions))

    with Mosquitto(tmp_path) as mosquitto:
        mosquitto.start()
        send("plant/before", 1)
        send("plant/changing", 2)
        namespace.apply(*(it for name in versions for it in mosquitto.manifests(name, mqttVersion=versions[name])))
        subscribe_to("plant/+")
        subscribed()
        send("plant/live", 3)
        send("plant/live", 3)
        send("plant/before", 4, retain=False)
        compare()

        mosquitto.stop()
        for name in versions:
            wait_server(ingest(namespace, name), up=False)
        mosquitto.start()
        compare()

        # The broker loses all, and devices retain their values again before the pods are back.
        for name in versions:
            namespace.wait_condition("eventstream", name)
        pods = [ingest(namespace, name) for name in versions]
        for pod in pods:
            pod.signal(Signals.SIGSTOP)
        mosquitto.forget()
        mosquitto.start()
        send("plant/before", 1, counts=False)
        send("plant/live", 3, counts=False)
        send("plant/changing", 5, qos=0)
        for pod in pods:
            pod.crash()
        compare()

        send("works/before", 6)
        subscribe_to("works/+")
        for name in versions:
            landed(namespace, kafka, name, len(expected))
        send("plant/live", 7, counts=False)
        compare("works")

        del versions["old"], expected[:]
        namespace.kubectl("delete", "eventstream/new")
        wait_for("its pod to end", lambda: not namespace.find("pods", "penstock.dev/stream=new"))
        send("works/before", 8, counts=False)
        subscribe_to("yard/+")
        compare("yard")


@pytest.mark.full
def test_a_jms_client_sends_text_bytes_and_maps_and_a_topic_keeps_them(namespace, kafka, tmp_path):
    fields = [*READING_FIELDS, {"name": "line", "type": "integer"}, {"name": "queue", "type": "string"}]
    message = {"fields": {"line": "header.line", "queue": "topic.2"}}
    with ActiveMq(tmp_path) as activemq:
        activemq.start()
        events = readings(0, 3)
        activemq.publish("plant.a", [events[0], json.dumps(events[1]).encode(), MapMessage(events[2])], {"line": 7})
        main = Deployed(namespace, kafka, [pipeline(read(), publish())])
        namespace.apply(*activemq.manifests(), on("jms", "queue://plant.*", fields=fields, message=message))
        main.apply()
        assert main.results(3) == [event | {"line": 7, "queue": "a"} for event in events]

        # The library would end a durable subscription together with its connection.
        namespace.apply(on("jms", "topic://plant.b", "durable"))
        wait_server(ingest(namespace, "durable"), up=True)
        namespace.kubectl("delete", "eventstream/durable")
        wait_for("its pod to end", lambda: not namespace.find("pods", "penstock.dev/stream=durable"))
        activemq.publish("topic://plant.b", [1])
        namespace.apply(on("jms", "topic://plant.b", "durable"))
        landed(namespace, kafka, "durable", 1)

        activemq.publish("queue://works", [2])
        namespace.apply(on("jms", "queue://works", "durable"))
        assert [it.value() for it in landed(namespace, kafka, "durable", 2)] == [b"1", b"2"]


@pytest.mark.full
def test_nats_is_core_until_a_stream_covers_the_subject_and_then_never_falls_back(namespace, kafka, tmp_path):
    with Nats(tmp_path) as nats:
        nats.start()
        namespace.apply(*nats.manifests(), on("nats", "plant.*.level"))
        pod = ingest(namespace)
        wait_server(pod, up=True)
        nats.publish("plant.a.level", [1], {"unit": "m"})
        (record,) = landed(namespace, kafka, at_least=1)
        assert (record.key(), record.headers()) == (b"plant.a.level", [("unit", b"m")])

        nats.store("plant", "plant.*.*")
        wait_for("JetStream's consumer", lambda: list(tmp_path.glob("jetstream/*/streams/plant/obs/penstock_*")))
        nats.stop()
        nats.configure(jetstream=False)
        nats.start()
        wait_for("an outage", lambda: "has no JetStream" in pod.fetch("/findings"))
        nats.stop()
        nats.configure()
        namespace.wait_condition("eventstream", "readings")
        pod.signal(Signals.SIGSTOP)
        nats.start()
        nats.publish("plant.b.level", [2])
        pod.signal(Signals.SIGCONT)
        assert [it.value() for it in landed(namespace, kafka, at_least=2)] == [b"1", b"2"]

        nats.publish("plant.b.flow", [3])
        namespace.apply(on("nats", "plant.*.flow"))
        assert [it.value() for it in landed(namespace, kafka, at_least=3)] == [b"1", b"2", b"3"]

        nats.publish_raw("plant.b.flow", "unit: °C".encode("latin-1"), b"4")
        nats.publish("plant.b.flow", [5])
        assert [it.value() for it in landed(namespace, kafka, at_least=4)][3:] == [b"5"]
        assert [(it["reason"], it["original"]) for it in letters(namespace, kafka, 1)] == [("undecodable", "4")]


@pytest.mark.full
def test_a_refused_subscription_is_an_outage_also_after_falling_back_to_the_older_mqtt(namespace, tmp_path):
    with Nats(tmp_path, secure=True) as nats:
        secret, broker = nats.start().manifests()
        login = broker["spec"]["credentials"]
        namespace.apply(
            secret, broker, resource("Broker", "mqtt", protocol="mqtt", address=nats.mqtt_address, credentials=login)
        )
        topics = {"nats": "plant.forbidden", "mqtt": "plant/forbidden"}
        namespace.apply(*(on(protocol, topic, protocol) for protocol, topic in topics.items()))
        for protocol, topic in topics.items():
            found = namespace.wait_condition("eventstream", protocol, "Healthy", "False", "ServerUnavailable")
            assert f"refuses the subscription to `{topic}`" in condition(found, "Healthy")["message"]
