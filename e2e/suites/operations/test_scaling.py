"""Replicas follow the lag, between `replicas` and `maxReplicas`."""

import pytest

from suites.operations.elements import faulty
from support.deployed import Deployed, assert_same
from support.manifests import pipeline, publish, read, reading, step, stream
from support.operator import condition, wait_event
from support.waiting import PATIENCE, wait_for

# At 10 ms each, on four tasks: 50 s of work.
EVENTS = 20_000


@pytest.mark.full
def test_a_backlog_brings_pods_and_they_go_when_it_is_worked_off(namespace, kafka):
    work = step("work", "slow", field="value") | {"maxReplicas": 2}
    main = Deployed(namespace, kafka, [faulty("slow"), stream(), pipeline(read(), work, publish())], partitions=4)
    main.send(events := [reading(number, 10, device=str(number % 97)) for number in range(EVENTS)])
    main.start()

    def replicas():
        return namespace.find("deployments", "penstock.dev/stage=work")[0]["spec"]["replicas"]

    assert "from 1 to 2" in wait_event(namespace, "Scaled")
    wait_for("both pods to have tasks", lambda: main.metric("work", "penstock_tasks_running") == [2, 2])

    main.step("work")["where"] = "value > 0"
    main.start()
    assert replicas() == 2, "an edit took the stage back to its minimum"
    assert_same(main.results(EVENTS), events)
    wait_for("one pod to go", lambda: replicas() == 1, timeout=120 + PATIENCE, every=3)
    assert condition(namespace.wait_ready("main"), "Healthy")["status"] != "False"
