"""Messages as devices send them, over Kafka and MQTT, with the tools that repair them."""

import base64
import json

import cbor2
import pytest
import yaml
from confluent_kafka import Producer

from servers.mosquitto import Mosquitto
from suites.connectors.sparkplug import FLOAT, INT16, INT64, Payload, payload
from suites.operations.cli import PENSTOCK, Cli
from support.commands import run
from support.manifests import READING_FIELDS, START, pipeline, read, reading, step, stream
from support.waiting import PATIENCE, wait_for


def field(name, kind, **more):
    return {"name": name, "type": kind} | more


def publish(namespace, name="results"):
    return step(name, "kafka-publisher", topic=namespace.topic(name))


def letters(cli, kafka, written):
    """The open ones, once so many have been written."""
    kafka.records(cli.namespace.wait_ready("main")["status"]["deadLetterTopic"], written)
    return cli.letters("main")


def test_the_events_of_a_record_keep_their_order_and_fail_and_are_resent_alone(namespace, kafka):
    topic, results, cli = kafka.create_topic(namespace.topic("readings")), namespace.topic("results"), Cli(namespace)
    message = {
        "events": "payload.rows",
        "where": 'kind == "level"',
        "fields": {"device": "key.2", "kind": "header.Kind", "time": "payload.sent", "value": "payload.rows.v"},
    }
    fields = [*READING_FIELDS, field("kind", "string")]
    share = step("share", "compute", fields=[{"name": "share", "expression": "100 / value"}])
    total = step("total", "moving-aggregate", fields=["value"], functions=["sum"], window="1h")
    namespace.apply(
        stream(fields=fields, key=["device"], grounding={"topic": topic}, message=message),
        pipeline(read(), share, total, publish(namespace), fusion="none"),
    )
    producer = Producer(kafka.settings())

    def send(value, kind="level"):
        producer.produce(topic, value, "hall/one", headers={"kind": kind})
        assert producer.flush(PATIENCE) == 0

    def rows(second, *values):
        return json.dumps({"sent": START + second, "rows": [{"v": value, "device": "other"} for value in values]})

    for record in (rows(0, 5, "n/a", 3, 0, 1), rows(0, 4, 2), rows(1, 6)):
        send(record)
        send(b"\xffnot even text", kind="status")
    bad, failed = sorted(letters(cli, kafka, 2), key=lambda letter: letter["source"]["event"])
    assert (bad["reason"], bad["source"]["key"], bad["source"]["event"]) == ("undecodable", "hall/one", 1)
    assert json.loads(bad["original"]) == reading(0, "n/a") | {"kind": "level"}
    assert (failed["reason"], failed["source"]["offset"], failed["source"]["event"]) == ("failed", 0, 3)

    # The zero enters again, and fails again; its neighbours do not.
    mended = json.dumps(bad | {"original": reading(1, 7) | {"kind": "level"}})
    assert "Resent 1 " in cli.run("dead-letters", "main", "--resend", "--mended=-", stdin=mended).stdout
    assert "Resent 1 " in cli.run("dead-letters", "main", "--resend", "--allow-repeats", f"--id={failed['id']}").stdout
    send(rows(60, 1))
    events = kafka.events(results, 7)
    assert [(it["value"], it["value_sum"]) for it in events] == [
        (5, 5), (3, 8), (1, 9), (4, 13), (2, 15), (6, 21), (7, 28),
    ]  # fmt: skip
    assert {it["device"] for it in events} == {"one"}
    [again] = letters(cli, kafka, 3)
    assert again["original"]["value"] == 0 and again["id"] > failed["id"]
    pods = namespace.pods("penstock.dev/pipeline,!penstock.dev/gateway")
    assert sum(pod.metrics().total("penstock_input_passed_over_total") for pod in pods) == 3


def test_sparkplug_aliases_outlive_the_ingest_pod_and_unknown_ones_ask_for_a_rebirth(namespace, kafka, tmp_path):
    fields = [
        field("device", "string"),
        field("time", "timestamp", encoding="epochMillis"),
        field("online", "boolean"),
        field("speed", "integer", optional=True),
        field("oil", "float", optional=True),
    ]
    sources = {"device": "topic.5", "online": "sparkplug.online", "speed": "payload.Motor/Speed"}
    grounding = {"protocol": "mqtt", "topic": "spBv1.0/plant/#", "format": "sparkplug"}
    results = namespace.topic("results")
    with Mosquitto(tmp_path) as server:
        server.start()
        commands = server.subscribe("spBv1.0/plant/NCMD/#")
        namespace.apply(
            *server.manifests(),
            stream(fields=fields, key=["device"], grounding=grounding, message={"fields": sources}),
            pipeline(read(), publish(namespace)),
        )
        server.wait_subscribed(grounding["topic"])

        def send(kind, millis, *metrics):
            server.publish(f"spBv1.0/plant/{kind}", [payload(millis, *metrics)])

        send("DDATA/edge/pump", 1000, {"alias": 1, "int_value": 9})
        [command] = commands.wait(1)
        [rebirth] = Payload.FromString(command.payload).metrics
        assert (command.topic, rebirth.name) == ("spBv1.0/plant/NCMD/edge", "Node Control/Rebirth")
        assert rebirth.boolean_value

        session = {"name": "bdSeq", "datatype": INT64, "long_value": 3}
        speed = {"name": "Motor/Speed", "alias": 1, "datatype": INT16, "int_value": 1500}
        send("NBIRTH/edge", 2000, session)
        send("DBIRTH/edge/pump", 2000, speed, {"name": "oil", "alias": 2, "datatype": FLOAT, "float_value": 81.1})
        send("NDEATH/edge", 0, session | {"long_value": 2})
        send("DDATA/edge/pump", 2200, {"alias": 1, "int_value": 1400})
        kafka.events(results, 2)
        [ingest] = namespace.pods("penstock.dev/stream=readings")
        namespace.kubectl("delete", "pod", ingest.name)

        earlier = {"alias": 2, "float_value": 70.5, "is_historical": True, "timestamp": 2500}
        send("DDATA/edge/pump", 3000, {"alias": 1, "int_value": 2**32 - 20}, {"alias": 2, "is_null": True}, earlier)
        send("NDEATH/edge", 0, session)
        *living, dead = kafka.events(results, 5)
        pump = {"device": "pump", "online": True}
        assert living == [
            pump | {"time": 2000, "speed": 1500, "oil": 81.1},
            pump | {"time": 2200, "speed": 1400, "oil": None},
            pump | {"time": 2500, "speed": None, "oil": 70.5},
            pump | {"time": 3000, "speed": -20, "oil": None},
        ]
        assert (dead["device"], dead["online"]) == ("pump", False) and dead["time"] > START * 1000
    [letter] = kafka.events(namespace.wait_ready("main")["status"]["deadLetterTopic"], 1)
    assert "alias 1" in letter["message"] and letter["source"]["key"] == "spBv1.0/plant/DDATA/edge/pump"


@pytest.mark.full
def test_bare_values_land_are_sent_tailed_and_resent_with_their_topic(namespace, kafka, tmp_path):
    cli, results = Cli(namespace), namespace.topic("results")

    def version(kind):
        fields = [field("room", "string"), field("state", kind)]
        message = {"fields": {"room": "topic.2", "state": "payload"}}
        return stream(
            fields=fields, key=["room"], grounding={"protocol": "mqtt", "topic": "+/+/heating"}, message=message
        )

    with Mosquitto(tmp_path) as server:
        server.start()
        namespace.apply(*server.manifests(), version("boolean"), pipeline(read(), publish(namespace)))
        server.wait_subscribed("+/+/heating")
        namespace.wait_ready("main")
        server.publish("home/bath/heating", [b"ON", b"auto"])
        server.publish("penstock-sent:/cellar/heating", [{"room": "bath", "state": False}])
        [letter] = letters(cli, kafka, 1)
        assert (letter["original"], letter["source"]["key"]) == ("auto", "home/bath/heating")
        assert "from `home/bath/heating`" in cli.run("dead-letters", "main").stdout

        cli.run("send", "readings", "-", stdin='{"room": "attic", "state": false}')
        kafka.events(results, 2)
        namespace.apply(version("string"))
        wait_for(
            "the mended stream",
            lambda: server.publish("a/probe/heating", [b"auto"]) or "auto" in str(kafka.events(results)),
        )
        assert "Resent 1 " in cli.run("dead-letters", "main", "--resend", f"--id={letter['id']}").stdout
        wait_for("the resent event", lambda: {"room": "bath", "state": "auto"} in kafka.events(results))
        assert [it for it in kafka.events(results) if it["room"] != "probe"] == [
            {"room": "bath", "state": True},
            {"room": "attic", "state": False},
            {"room": "bath", "state": "auto"},
        ]

        with cli.start(tmp_path, "tail", "main", "readings") as tail:
            wait_for("a tailed event", lambda: server.publish("home/hall/heating", [b"eco"]) or tail.lines())
            assert tail.lines()[0] == {"room": "hall", "state": "eco"}


@pytest.mark.full
def test_a_binary_stream_is_sent_to_and_its_letters_are_mended_as_json(namespace, kafka):
    topic, cli = kafka.create_topic(namespace.topic("readings")), Cli(namespace)
    namespace.apply(stream(grounding={"topic": topic, "format": "cbor"}), pipeline(read(), publish(namespace)))
    namespace.wait_ready("main")
    cli.run("send", "readings", "-", stdin=json.dumps(reading(0, 1)))
    bad = cbor2.dumps(reading(1, "two"))
    kafka.produce(topic, [bad])
    [letter] = letters(cli, kafka, 1)
    assert base64.b64decode(letter["originalBase64"]) == bad
    assert "in base64: " in cli.run("dead-letters", "main").stdout
    assert "`two`" in cli.run("dead-letters", "main", "--resend", status=1).stderr
    cli.run("dead-letters", "main", "--resend", "--mended=-", stdin=json.dumps(letter | {"original": reading(1, 2)}))
    assert kafka.events(namespace.topic("results"), 2) == [reading(0, 1), reading(1, 2)]
    assert [cbor2.loads(record.value())["value"] for record in kafka.records(topic, 3)] == [1, "two", 2]


@pytest.mark.full
def test_inferred_streams_read_their_topics(namespace, kafka):
    pack = [{"bn": "d:", "bt": START, "n": "oil", "u": "Cel", "v": 80}, {"n": "charge", "u": "%EL", "v": 7.5}]
    samples = {
        "packs": ([pack], [{"time": "2020-09-13T13:00:00Z", "oil": 80.0, "charge": 7.5}]),
        "lists": ([cbor2.dumps([reading(0, 1), reading(1, 2)])], [reading(0, 1), reading(1, 2)]),
    }
    for name, (records, _) in samples.items():
        kafka.produce(kafka.create_topic(namespace.topic(name)), records)
        inferred = yaml.safe_load(run(PENSTOCK, "infer", "--topic", namespace.topic(name), "--name", name))
        namespace.apply(inferred, pipeline(read(name), publish(namespace, f"{name}-out"), name=name))
    assert [it.get("unit") for it in namespace.get("eventstream", "packs")["spec"]["fields"]] == [None, "Cel", "%"]
    for name, (_, events) in samples.items():
        assert kafka.events(namespace.topic(f"{name}-out"), len(events)) == events
