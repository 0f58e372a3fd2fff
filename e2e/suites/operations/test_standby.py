"""Standby sensors, and members of a fleet that go silent."""

from collections.abc import Iterable

import pytest

from support.commands import Document
from support.deployed import Deployed
from support.kafka import Kafka
from support.manifests import START, pipeline, publish, read, reading, step, stream
from support.namespace import Namespace
from support.waiting import wait_for

PUMP = "https://example.org/plant#pump"


def sensor(name: str, key: str, time: str, value: Document) -> Document:
    fields = [
        {"name": key, "type": "string"},
        {"name": time, "type": "timestamp", "encoding": "epochSeconds"},
        {"type": "float", "means": "quantitykind:Temperature"} | value,
    ]
    return stream(name, idle_after="3s", key=[key], observes=PUMP, fields=fields)


PROBE = sensor("readings", "device", "time", {"name": "value", "unit": "Cel", "range": {"max": 150}})
SPARE = sensor("spare", "tag", "at", {"name": "degrees", "unit": "[degF]"})
COUNTED = step("counted", "moving-aggregate", fields=["value"], functions=["count"], window="1h")
FAILOVER = {"standby": "any", "failover": {"after": "2s", "backAfter": "4s"}}


def probe(deployed: Deployed, seconds: Iterable[int], device: str = "one", value: int = 20) -> None:
    deployed.send(reading(second, value, device) for second in seconds)


def spare(deployed: Deployed, seconds: Iterable[int], device: str = "one") -> None:
    """It reads 100 °C."""
    deployed.send(({"tag": device, "at": START + second, "degrees": 212} for second in seconds), "spare", key="tag")


def counted(deployed: Deployed, at_least: int, device: str = "one") -> list[tuple[int, float]]:
    """The second and the value of each result. The count shows that the window went on through every move."""
    results = [result for result in deployed.results(at_least) if result["device"] == device]
    assert [result["value_count"] for result in results] == list(range(1, len(results) + 1))
    return [(result["time"] - START, result["value"]) for result in results]


def lineage(deployed: Deployed) -> Document:
    return dict(deployed.status()["applied"]["lineage"])


def at(value: int, seconds: Iterable[int]) -> list[tuple[int, float]]:
    return [(second, value) for second in seconds]


def test_a_member_moves_to_the_standby_and_back_and_no_second_counts_twice(namespace: Namespace, kafka: Kafka) -> None:
    deployed = Deployed(namespace, kafka, [PROBE, SPARE, pipeline(read() | FAILOVER, COUNTED, publish())])
    probe(deployed, range(5))
    probe(deployed, range(40), "two")
    spare(deployed, range(20))
    spare(deployed, range(40), "two")
    deployed.apply()
    expected = at(20, range(5)) + at(100, range(7, 20))
    assert counted(deployed, 40 + len(expected)) == expected
    assert deployed.status()["standbys"][0]["streams"] == ["readings", "spare"]

    # The probe delivers what it had held back, which must not count again, and then reads nonsense.
    probe(deployed, range(5, 30))
    probe(deployed, range(30, 33), value=999)
    expected += at(20, range(20, 30)) + at(999, range(30, 33))
    assert counted(deployed, 40 + len(expected)) == expected
    spare(deployed, range(20, 40))
    expected += at(100, range(33, 40))
    assert counted(deployed, 40 + len(expected)) == expected
    assert counted(deployed, 0, "two") == at(20, range(40))
    assert deployed.dead_letters() == []


@pytest.mark.full
def test_a_standby_that_appears_later_brings_no_history_and_state_is_kept(namespace: Namespace, kafka: Kafka) -> None:
    deployed = Deployed(namespace, kafka, [SPARE, PROBE, pipeline(read() | FAILOVER, COUNTED, publish())], 2)
    later = deployed.documents.pop(0)
    probe(deployed, range(10))
    spare(deployed, range(10))
    deployed.start()
    assert counted(deployed, 10) == at(20, range(10))

    namespace.apply(later)
    wait_for("the standby to be applied", lambda: lineage(deployed).get("standbys"))
    spare(deployed, range(10, 20))
    expected = at(20, range(10)) + at(100, range(13, 20))
    assert counted(deployed, len(expected)) == expected

    # A field at the end of the stream costs no step its state.
    deployed.documents[0]["spec"]["fields"].append({"name": "note", "type": "string", "optional": True})
    later["spec"]["fields"].append({"name": "note", "type": "string", "optional": True})
    namespace.apply(later)
    deployed.apply()
    wait_for("the field to be applied", lambda: {state["widths"][0] for state in lineage(deployed)["states"]} == {4})
    spare(deployed, range(20, 25))
    expected += at(100, range(20, 25))
    assert counted(deployed, len(expected)) == expected
    assert deployed.dead_letters() == []


@pytest.mark.full
def test_each_member_that_goes_silent_or_comes_back_is_an_event(namespace: Namespace, kafka: Kafka) -> None:
    quiet = pipeline(read(), step("quiet", "silence", after="5s"), publish())
    deployed = Deployed(namespace, kafka, [stream(idle_after="2s", key=["device"]), quiet])
    probe(deployed, range(3))
    deployed.apply()
    assert deployed.results(1) == [{"device": "one", "time": START + 7, "status": "silent", "lastSeen": START + 2}]
    probe(deployed, [600])
    found = [(result["time"] - START, result["status"]) for result in deployed.results(3)]
    assert found == [(7, "silent"), (600, "back"), (605, "silent")]
