"""Sensors that send in real time, and what the operator says of their health."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from support.commands import Document
from support.kafka import Kafka
from support.namespace import Namespace
from support.operator import condition
from support.waiting import wait_for


@dataclass
class Sensors:
    """Each device sends a reading for every second. A test may change all of this meanwhile."""

    devices: list[str]
    extra: Document = field(default_factory=dict)
    # The seconds between two readings, and those that each takes to arrive.
    period: int = 1
    delay: int = 0


@contextmanager
def sensors(kafka: Kafka, topic: str, *devices: str) -> Iterator[Sensors]:
    state, stop = Sensors(list(devices)), threading.Event()

    def send() -> None:
        sent = int(time.time())
        while not stop.wait(1.02 - time.time() % 1):
            # On a busy machine readings come late, but none is missing.
            seconds = range(sent + 1, int(time.time()) + 1)
            sent += len(seconds)
            readings = [
                {"device": device, "time": second - state.delay, "value": 1} | state.extra
                for second in seconds
                for device in state.devices
                if second % state.period == 0
            ]
            kafka.produce(topic, readings, key=lambda reading: reading["device"])

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield state
    finally:
        stop.set()
        thread.join()


def faults(namespace: Namespace, resource: str) -> list[Document]:
    """Those of `KIND/NAME`."""
    return list(namespace.get(*resource.split("/")).get("status", {}).get("faults", []))


def wait_fault(namespace: Namespace, resource: str, reason: str, saying: str = "") -> Document:
    """Waits until `KIND/NAME` is not healthy and has this among its faults, and returns the fault."""

    def probe() -> Document:
        found = namespace.get(*resource.split("/"))
        listed = found.get("status", {}).get("faults", [])
        matching: list[Document] = [it for it in listed if it["reason"] == reason and saying in it["message"]]
        assert matching and condition(found, "Healthy")["status"] == "False", listed
        return matching[0]

    return wait_for(f"{resource} to have the fault {reason} {saying}", probe)
