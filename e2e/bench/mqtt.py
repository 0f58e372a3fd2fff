"""Events a second from MQTT to Kafka: an ingest pod's process, against a client that takes no care of loss."""

import socket
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

import yaml
from confluent_kafka import Consumer, TopicPartition

from servers.mosquitto import Mosquitto
from servers.process import HOST
from support.manifests import START, stream

from .broker import Broker
from .processes import Failure, Processes
from .report import Target, print_table, spread
from .stages import binary, plan

EVENTS = 200_000
AT_ONCE = 1000
PENSTOCK, BARE = "Penstock", "bare client"
FILTERS = {PENSTOCK: "plant/+/reading", BARE: "plant/#"}


def measure(runs: int, broker: Broker, folder: Path) -> list[Target]:
    turns = _race(1 + runs, EVENTS, broker, folder)
    rates = {name: [EVENTS / seconds for seconds, _ in each[1:]] for name, each in turns.items()}
    costs = {name: median(cpu / EVENTS * 1e6 for _, cpu in each[1:]) for name, each in turns.items()}
    rows = [[name, spread(rates[name]), f"{costs[name]:.1f}"] for name in turns]
    print_table(["client", "events per second", "its CPU-microseconds per event"], rows)
    share = median(rates[PENSTOCK]) / median(rates[BARE])
    return [Target("MQTT ingest: events per second, against a bare client", share, min=0.7)]


def check(broker: Broker, folder: Path) -> None:
    """Raises `Failure` unless both bring a few messages to Kafka."""
    _race(1, 5 * AT_ONCE, broker, folder)


def _race(rounds: int, events: int, broker: Broker, folder: Path) -> dict[str, list[tuple[float, float]]]:
    """The seconds and the CPU-seconds of each turn. The messages wait in mosquitto, so no publisher is at work."""
    with ExitStack() as cleanup:
        mosquitto = cleanup.enter_context(Mosquitto(folder / "mosquitto")).start()
        clients = {name: cleanup.enter_context(Processes(name, folder / f"mqtt {name}")) for name in FILTERS}
        grounding = {"protocol": "mqtt", "topic": FILTERS[PENSTOCK]}
        manifest = yaml.safe_dump_all([*mosquitto.manifests(), stream(grounding=grounding)])
        [ingest] = plan(manifest, {}, broker, among="adapters")
        topics = {PENSTOCK: ingest.invocation["outputs"][0]["grounding"]["topic"], BARE: "mqtt.bare"}
        broker.create_topic(topics[BARE], 1)
        ingest.start(clients[PENSTOCK])
        arguments = [mosquitto.address, FILTERS[BARE], broker.address, topics[BARE]]
        clients[BARE].start([binary("examples/bare_mqtt"), *arguments])
        for name, client in clients.items():
            mosquitto.wait_subscribed(FILTERS[name])
            client.wait_until_idle()
        consumer = cleanup.enter_context(closing(Consumer({"bootstrap.servers": broker.address, "group.id": "bench"})))

        def landed(name: str) -> int:
            return int(consumer.get_watermark_offsets(TopicPartition(topics[name], 0), timeout=60)[1])

        def turn(name: str, due: int) -> tuple[float, float]:
            client = clients[name]
            started, cpu = time.monotonic(), client.cpu_seconds()
            client.thaw()
            client.wait_until("bringing all messages to Kafka", lambda: landed(name) >= due)
            cost = time.monotonic() - started, client.cpu_seconds() - cpu
            client.wait_until_idle()
            if landed(name) != due:
                raise Failure(f"{name} has stored {landed(name):,} messages of {due:,}")
            return cost

        turns: dict[str, list[tuple[float, float]]] = {name: [] for name in clients}
        for number in range(rounds):
            for client in clients.values():
                client.freeze()
            _publish(mosquitto.port, events)
            for name in sorted(clients, reverse=number % 2 == 1):
                turns[name].append(turn(name, (number + 1) * events))
        return turns


def _publish(port: int, events: int) -> None:
    """Writes the packets of MQTT 3.1.1 itself, since Paho would take longer than all the turns."""
    with socket.create_connection((HOST, port)) as connection, connection.makefile("rb") as answers:
        connection.sendall(b"\x10\x0c\x00\x04MQTT\x04\x02\x00\x00\x00\x00")
        answers.read(4)
        for first in range(0, events, AT_ONCE):
            connection.sendall(b"".join(map(_message, range(first, first + AT_ONCE))))
            answers.read(4 * AT_ONCE)


def _message(number: int) -> bytes:
    device = b"device-%04d" % (number % AT_ONCE)
    topic = b"plant/%s/reading" % device
    payload = b'{"device":"%s","time":%d,"value":%d}' % (device, START + number // AT_ONCE, number * 7919 % 10_007)
    body = len(topic).to_bytes(2) + topic + (1 + number % AT_ONCE).to_bytes(2) + payload
    return bytes([0x32, len(body)]) + body
