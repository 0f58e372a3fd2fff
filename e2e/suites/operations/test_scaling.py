"""Replicas follow the lag, between `replicas` and `maxReplicas`."""

import pytest

from support.deployed import Deployed
from support.manifests import pipeline, publish, read, reading, stream
from support.operator import condition, wait_event
from support.waiting import PATIENCE, wait_for

EVENTS = 150_000
EVERY = 1000


@pytest.mark.full
def test_a_backlog_brings_pods_and_they_go_when_it_is_worked_off(namespace, kafka):
    numbers = list(range(80))
    cheap = f"value % {EVERY} == 0"
    costly = f"{numbers}.map(a, {numbers}.map(b, a * b + value).sum()).sum() > 0 && {cheap}"
    sink = publish() | {"where": costly, "maxReplicas": 2}
    main = Deployed(namespace, kafka, [stream(), pipeline(read(), sink)], partitions=4)
    main.send(reading(number, number, device=str(number % 97)) for number in range(EVENTS))
    main.start()

    def replicas():
        return namespace.find("deployments")[0]["spec"]["replicas"]

    assert "from 1 to 2" in wait_event(namespace, "Scaled")
    wait_for("both pods to have tasks", lambda: main.metric("results", "penstock_tasks_running") == [2, 2])

    main.step("results")["where"] = cheap
    main.start()
    assert replicas() == 2, "an edit took the stage back to its minimum"
    assert sorted(event["value"] for event in main.results(EVENTS // EVERY)) == list(range(0, EVENTS, EVERY))
    wait_for("one pod to go", lambda: replicas() == 1, timeout=120 + PATIENCE, every=3)
    assert condition(namespace.wait_ready("main"), "Healthy")["status"] != "False"
