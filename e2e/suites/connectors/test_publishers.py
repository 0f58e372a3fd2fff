"""What publishers make of an event, and of a broker's refusal. They run in `penstock run --live`."""

import json
import os
from pathlib import Path

import cbor2
import pytest
import yaml

from servers.activemq import ActiveMq
from servers.kafka import SecondKafka
from servers.mosquitto import Mosquitto
from servers.nats import Nats
from servers.websocket import WebSocketServer
from support.commands import attempt
from support.manifests import pipeline, read, reading, resource, step, stream

PENSTOCK = Path(os.environ["PENSTOCK_BIN"], "penstock")


def of(*devices):
    return [reading(second, second, device) for second, device in enumerate(devices)]


def attempt_publishing(folder, documents, events, **parameters):
    *secrets, broker = documents
    for secret in secrets:
        (mount := folder / "secrets" / secret["metadata"]["name"]).mkdir(parents=True, exist_ok=True)
        for key, value in secret["stringData"].items():
            (mount / key).write_text(value)
    sink = step("sent", f"{broker['spec']['protocol']}-publisher", broker=broker["metadata"]["name"], **parameters)
    (folder / "main.yaml").write_text(yaml.safe_dump_all([broker, stream(key=["device"]), pipeline(read(), sink)]))
    flags = ["--live", f"--secrets={folder / 'secrets'}", "--input=readings=-", f"--dead-letters={folder / 'letters'}"]
    return attempt(PENSTOCK, "run", folder / "main.yaml", *flags, stdin="".join(f"{json.dumps(it)}\n" for it in events))


def publish(folder, documents, events, **parameters):
    """Returns why each event was refused that was, by its value."""
    done = attempt_publishing(folder, documents, events, **parameters)
    assert done.returncode == 0, done.stderr
    letters = [json.loads(line) for line in (folder / "letters").read_text().splitlines()]
    assert all(letter["reason"] == "refused" for letter in letters)
    return {letter["original"]["value"]: letter["message"] for letter in letters}


def test_mqtt_takes_levels_and_retains_and_refuses(tmp_path):
    with Mosquitto(tmp_path, secure=True, settings="message_size_limit 500\nmax_packet_size 1500") as mosquitto:
        broker, heard = mosquitto.manifests(), mosquitto.start().subscribe("plant/#")
        events = of("a/+/#\0", "", "x" * 600, "x" * 1000, "p1")
        refused = publish(tmp_path, broker, events, topic="plant", levels=["device"], retain=True)
        assert list(refused) == [1, 2, 3]
        assert "is empty" in refused[1] and "too large" in refused[2] and "takes 1500" in refused[3]
        assert [it.topic for it in heard.wait(2)] == ["plant/a%2F%2B%2F%23%00", "plant/p1"]
        assert mosquitto.subscribe("plant/p1").events(1) == events[4:]

        assert "NotAuthorized" in publish(tmp_path, broker, of("p1"), topic="forbidden/p1")[0]
        many = of(*["p2"] * 250)
        assert publish(tmp_path, broker, many, topic="plant/bulk", qos=0, format="cbor") == {}
        assert [cbor2.loads(it.payload) for it in heard.wait(252)[2:]] == many

        broker[0]["stringData"]["password"] = "of-last-year"
        failed = attempt_publishing(tmp_path, broker, of("p1"), topic="plant")
        assert "refuses the connection: NotAuthorized" in failed.stderr and "of-last-year" not in failed.stderr


@pytest.mark.parametrize("stored", [False, True], ids=["core", "jetstream"])
def test_nats_takes_levels_and_refuses(tmp_path, stored):
    with Nats(tmp_path, secure=True) as nats:
        nats.configure(jetstream=stored)
        nats.start()
        if stored:
            nats.store("plant", "plant.>", largest=1000)
        else:
            nats.subscribe(">", stored)
        heard = nats.subscribe("plant.>", stored)
        events = of("a.* >\r\nPUB", "forbidden", "x" * 1500, "p1")
        refused = publish(tmp_path, nats.manifests(), events, topic="plant", levels=["device"])
        assert sorted(refused) == ([1, 2] if stored else [1]) and "plant.forbidden" in refused[1]
        messages = heard.wait(2 if stored else 3)
        assert (messages[0].topic, messages[-1].topic) == ("plant.a%2E%2A%20%3E%0D%0APUB", "plant.p1")
        assert all(it.headers["Nats-Msg-Id"] == it.headers["penstock-id"] for it in messages)


def test_a_websocket_gets_text_or_bytes_and_refuses(tmp_path):
    with WebSocketServer(tmp_path, secure=True) as server:
        heard = server.start().subscribe("plant/out")
        events = of("p1", "x" * server.LARGEST, "p2")
        assert list(publish(tmp_path, server.manifests(), events, topic="plant/out")) == [1]
        assert {(it.headers["type"], json.loads(it.payload)["device"]) for it in heard} == {
            ("text", "p1"),
            ("text", "p2"),
        }
        publish(tmp_path, server.manifests(), events[:1], topic="plant/binary", format="cbor")
        (message,) = server.subscribe("plant/binary").wait(1)
        assert (message.headers["type"], cbor2.loads(message.payload)) == ("binary", events[0])


@pytest.mark.full
def test_a_jms_client_gets_persistent_text_or_bytes(tmp_path):
    with ActiveMq(tmp_path) as activemq:
        heard, events = activemq.start().subscribe("topic://plant.out"), of("Öl")
        for format in ("json", "cbor"):
            assert publish(tmp_path, activemq.manifests(), events, topic="topic://plant.out", format=format) == {}
        text, binary = heard.wait(2)
        assert [json.loads(text.payload), cbor2.loads(binary.payload)] == events * 2
        assert [(it.headers["type"], it.headers["deliveryMode"]) for it in heard] == [("text", "2"), ("binary", "2")]


@pytest.mark.full
def test_a_second_kafka_gets_keys_and_refuses(tmp_path):
    with SecondKafka(tmp_path, secure=True) as second:
        second.start().client.create_topic("out", config={"max.message.bytes": "2000"})
        heard, events = second.subscribe("out"), of("p1", os.urandom(4000).hex(), "p2")
        assert list(publish(tmp_path, second.manifests(saslMechanism="PLAIN"), events, topic="out")) == [1]
        assert [it.headers["key"] for it in heard.wait(2)] == ["p1", "p2"]


@pytest.mark.parametrize(
    ("spec", "topic", "said"),
    [
        ({"protocol": "mqtt", "address": "mqtt://me:s3cret@host"}, "a", "error[invalid-manifest]"),
        ({"protocol": "mqtt", "address": "ws://host"}, "a", "warning[unusable-address]"),
        ({"protocol": "mqtt", "address": "host", "mqttVersion": 4}, "a", "write 5 or 3.1.1"),
        ({"protocol": "jms", "address": "host", "token": {"name": "a", "key": "b"}}, "a", "`token` is only for"),
        ({"protocol": "mqtt", "address": "host"}, "plant/+", "it has a wildcard"),
        ({"protocol": "nats", "address": "host"}, "plant.{device}", "name fields under `levels`"),
    ],
)
def test_check_finds_what_could_never_connect_or_be_published(tmp_path, spec, topic, said):
    sink = step("sent", f"{spec['protocol']}-publisher", broker="site", topic=topic)
    (file := tmp_path / "main.yaml").write_text(
        yaml.safe_dump_all([resource("Broker", "site", **spec), stream(), pipeline(read(), sink)])
    )
    checked = attempt(PENSTOCK, "check", file)
    assert said in checked.stderr and checked.returncode == (0 if "warning" in said else 1)
