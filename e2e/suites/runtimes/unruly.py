"""An element that keeps the contract but for one rule: `unruly.py plain|native FAULT [describe]`.

It adds `twice`, the double of a field. It uses nothing of Penstock, and so also shows that the docs are enough.
"""

import hashlib
import json
import os
import signal
import struct
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from typing import Any

from confluent_kafka import Consumer, Message, Producer, TopicPartition

CONTRACT, FAULT = sys.argv[1:3]
NATIVE = CONTRACT == "native"
TWICE = {"name": "twice", "type": "float", "range": {"min": 0, "max": 180}}
SPEC = {
    "role": "processor",
    "image": "unruly",
    "contract": CONTRACT,
    "contractVersion": 2 if NATIVE else 1,
    "groundings": {"formats": ["native" if NATIVE and FAULT != "claims-json" else "json"]},
    "inputs": [{"name": "in", "fields": [{"name": "level", "type": "float"}]}],
    "outputs": [{"name": "out", "strategy": "append", "emits": "one", "fields": [TWICE]}],
}
END_OF_TIME = 2**63 - 1

# The output's partition, and the record.
Results = Iterator[tuple[int, bytes]]


def manifest(**more: Any) -> str:
    kind = {"apiVersion": "penstock.dev/v1alpha1", "kind": "PipelineElement"}
    return json.dumps(kind | {"metadata": {"name": "unruly"}, "spec": SPEC | more})


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


class Reader(BytesIO):
    """Of the native format."""

    def byte(self) -> int:
        return self.read(1)[0]

    def varint(self) -> int:
        first = self.byte()
        return first if first < 128 else first & 127 | self.varint() << 7

    def text(self) -> bytes:
        return self.read(self.varint())

    def value(self) -> None:
        contents: dict[int, list[Callable[[], object]]] = {
            0: [],
            2: [self.varint],
            3: [lambda: self.read(8)],
            4: [self.text],
            5: [self.varint, self.varint],
        }
        for read in contents[self.byte()]:
            read()

    def raw(self, *reads: Callable[[], object]) -> bytes:
        start = self.tell()
        for read in reads:
            read()
        return self.getvalue()[start : self.tell()]


def partition_of(key: bytes, partitions: int) -> int:
    fnv = 0xCBF29CE484222325
    for byte in varint(1) + key:
        fnv = (fnv ^ byte) * 0x100000001B3 % 2**64
    return (fnv ^ fnv >> 32) % partitions


class Element:
    def __init__(self) -> None:
        self.file = Path(os.environ["PENSTOCK_INVOCATION"])
        self.text = self.file.read_text()
        self.graph = json.loads(self.text)
        self.input, self.output = self.graph["inputs"][0], self.graph["outputs"][0]
        self.seen: Counter[int] = Counter()
        self.ended: set[int] = set()
        self.stopping = False

    def page(self, path: str) -> str | None:
        if FAULT != "no-reload":
            self.text = self.file.read_text()
        revision = hashlib.sha256(self.text.encode()).hexdigest()[:12]
        metrics = [f'penstock_invocation_info{{revision="{revision}"}} 1']
        metrics += [f'penstock_task_completed{{task="{task}"}} 1' for task in self.ended if FAULT != "no-until"]
        metrics += {"prose": ["all is well"], "idle-task": ["penstock_tasks_running 1"]}.get(FAULT, [])
        return {
            "/healthz": "ok",
            "/readyz": None if FAULT == "never-ready" else "ok",
            "/description": manifest(title="Other") if FAULT == "other-description" else manifest(),
            "/invocation": "{}" if FAULT == "other-invocation" else self.text,
            "/metrics": "\n".join(metrics),
        }.get(path)

    def bare(self, task: int, record: bytes) -> Results:
        event = json.loads(record)
        event["twice"] = event["level"] * 2
        if FAULT == "fussy" and '"' in (event["sample_note"] or ""):
            raise ValueError("a quote")
        changes: dict[str, dict[str, Any]] = {
            "wrong-type": {"twice": "much"},
            "null": {"twice": None},
            "out-of-range": {"twice": -1},
            "further-field": {"thrice": 3},
            "changes-a-field": {"sample_number": 1},
        }
        if FAULT != "drops-some" or event["level"] > 45:
            yield task, json.dumps(event | changes.get(FAULT, {})).encode()

    def native(self, task: int, record: bytes) -> Results:
        reader, fields = Reader(record), self.output["fields"]
        if reader.byte() != 1:
            raise ValueError("not a native record")
        reader.raw(reader.varint, reader.varint, reader.text)
        layout = json.dumps([{"name": field["name"], "type": field["type"]} for field in fields]).encode()
        header = b"\1" + varint(self.graph["run"]) + varint(task) + varint(len(layout)) + layout
        names, key = [field["name"] for field in fields], self.output.get("key")
        entries = []
        while reader.tell() < len(record):
            if reader.byte() == 0:
                stamp = reader.raw(reader.varint, reader.varint, reader.byte, reader.varint, reader.varint)
                values = [reader.raw(reader.value) for _ in range(reader.varint())]
                self.seen[task] += 1
                (level,) = struct.unpack("<d", values[names.index("level")][1:])
                twice = self.seen[task] % 180 if FAULT == "forgets" else level * 2
                values.append(b"\2\2" if FAULT == "integer-for-float" else b"\3" + struct.pack("<d", twice))
                is_keyed = key and FAULT != "ignores-key"
                partition = partition_of(values[names.index(key[0])], self.output["partitions"]) if is_keyed else task
                entries.append((partition, b"\0" + stamp + varint(len(values)) + b"".join(values)))
                continue
            origin, total, peers, _active, mark = (reader.varint() for _ in range(5))
            rest = reader.raw(reader.varint, reader.varint, reader.varint)
            if mark >> 1 == END_OF_TIME:
                self.ended.add(task)
            progress = b"\1" + b"".join(map(varint, [origin, total, total if key else peers, 0, mark])) + rest
            partitions = range(self.output["partitions"]) if key else [task]
            entries += [(partition, progress) for partition in partitions if FAULT != "no-progress"]
        for partition, entry in reversed(entries) if FAULT == "early-progress" else entries:
            yield partition, header + entry

    def handle(self, producer: Producer, message: Message) -> None:
        task, record = message.partition() or 0, message.value() or b""
        try:
            for partition, result in list((self.native if NATIVE else self.bare)(task, record)):
                producer.produce(self.output["grounding"]["topic"], result, partition=partition)
        except (ValueError, IndexError) as why:
            if FAULT == "crashes":
                raise
            letter = {"version": 1, "reason": "undecodable", "step": self.graph["stage"], "message": str(why)}
            letter["original"] = record.decode(errors="replace")
            if FAULT != "no-dead-letters":
                producer.produce(self.graph["deadLetterTopic"], json.dumps(letter).encode())

    def run(self) -> None:
        graph, topic = self.graph, self.input["grounding"]["topic"]
        kafka = {"bootstrap.servers": graph["kafka"], "log_level": 2}
        group = {"group.id": graph["group"] + (".lag" if NATIVE else ""), "enable.auto.commit": False}
        consumer = Consumer(kafka | group | {"auto.offset.reset": "earliest", "fetch.wait.max.ms": 50})
        in_transactions = NATIVE and FAULT != "no-transactions"
        producer = Producer(kafka | ({"transactional.id": graph["group"] + ".0"} if in_transactions else {}))
        if in_transactions:
            producer.init_transactions()
        consumer.assign([TopicPartition(topic, task) for task in range(graph["tasks"])])
        while not self.stopping:
            if not (messages := consumer.consume(1000, 0.1)):
                continue
            if in_transactions:
                producer.begin_transaction()
            if FAULT in ("commits-first", "drops-work"):
                consumer.commit(asynchronous=False)
                time.sleep(0.5)
            if FAULT == "drops-work" and self.stopping:
                break
            for message in messages:
                self.handle(producer, message)
            producer.flush()
            # So that a kill finds it between writing and committing.
            time.sleep(0.5 if NATIVE else 0)
            if in_transactions:
                offsets = consumer.position(consumer.assignment())
                producer.send_offsets_to_transaction(offsets, consumer.consumer_group_metadata())
                producer.commit_transaction()
            elif FAULT not in ("never-commits", "commits-first", "drops-work"):
                consumer.commit(asynchronous=False)


def main() -> None:
    element = Element()

    class Endpoints(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            page = element.page(self.path)
            self.send_response(404 if page is None else 200)
            self.end_headers()
            self.wfile.write((page or "").encode())

        def log_message(self, *_: Any) -> None:
            pass

    def stop(*_: Any) -> None:
        element.stopping = FAULT != "ignores-sigterm"

    signal.signal(signal.SIGTERM, stop)
    host, port = os.environ["PENSTOCK_LISTEN"].split(":")
    threading.Thread(target=ThreadingHTTPServer((host, int(port)), Endpoints).serve_forever, daemon=True).start()
    element.run()
    sys.exit(3 if FAULT == "ends-badly" else 0)


if __name__ == "__main__":
    print(manifest()) if sys.argv[3:] == ["describe"] else main()
