"""Running over a stretch of time: `startFrom`, `until`, `run`, `suspend`, and state that is rebuilt."""

import time
from datetime import UTC, datetime

import pytest

from support.deployed import Deployed, assert_same
from support.manifests import START, TWO_DAYS, pipeline, publish, read, reading, step, stream
from support.waiting import wait_for


def moment(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def windows(name, window, **parameters):
    return step(name, "window-aggregate", window=window, **{"fields": ["value"], "functions": ["count"]} | parameters)


def wait_completed(deployed):
    deployed.namespace.wait_condition("pipeline", deployed.name, reason="Completed")


def test_a_run_completes_at_until_across_stages(namespace, kafka):
    totals = windows("totals", "20s", fields=["value_count"], functions=["sum"], groupBy=[])
    fleet = stream(key=["device"], time={"idleAfter": "3s", "maxSkew": "1h"})
    main = pipeline(read(), windows("each", "10s"), totals, publish(), until=moment(START + 60))
    deployed = Deployed(namespace, kafka, [fleet, main], partitions=2)
    # Sorted by member, so events before `until` follow later ones. The last member stops long before it.
    deployed.send(reading(second, device=device) for device in "abcde" for second in range(100))
    deployed.send(reading(second, device="f") for second in range(45))
    deployed.apply()

    wait_completed(deployed)
    assert len(deployed.stages()) == 3
    found = [(result["windowStart"] - START, result["value_count_sum"]) for result in deployed.results()]
    assert found == [(0, 120), (20, 120), (40, 105)]
    assert deployed.dead_letters() == []
    wait_for("the pods to go", lambda: not namespace.pods("penstock.dev/stage"))


@pytest.mark.full
def test_until_passes_on_a_silent_stream_and_a_new_run_starts_from_a_time(namespace, kafka):
    deployed = Deployed(namespace, kafka, [stream(idle_after="2s"), pipeline(read(), windows("each", "1h"), publish())])

    def counts():
        return [result["value_count"] for result in deployed.results()]

    deployed.send([reading(0), reading(1)])
    time.sleep(1)
    between = time.time()
    deployed.send([reading(2)])
    deployed.start()
    [pod] = deployed.pods("each")
    wait_for("the events to be read", lambda: pod.metrics().total("penstock_input_events_total") == 3)

    deployed.apply(suspend=True)
    wait_for("the pod to go", lambda: not namespace.find("pods"))
    deployed.send([reading(3)])
    assert counts() == []
    deployed.apply(suspend=False)
    namespace.wait_ready(deployed.name)
    deployed.apply(until=moment(time.time() + 5))
    wait_completed(deployed)
    assert counts() == [4]

    deployed.send([reading(3600)])  # in a window that `until` cuts through
    deployed.apply(run=2, startFrom=moment(between), until=moment(START + 3700))
    wait_completed(deployed)
    assert counts() == [4, 2]


@pytest.mark.full
@pytest.mark.parametrize("tasks", [1, 2], ids=["from the stream", "from a topic between stages"])
def test_rebuilt_state_leaves_no_gap_and_repeats_nothing(namespace, kafka, tasks):
    main = pipeline(read(), windows("each", "1h"), publish(), tasks=tasks, onStateChange="rebuild")
    deployed = Deployed(namespace, kafka, [stream(idle_after="2s", key=["device"]), main], partitions=3)

    def result(device, start, count, **more):
        window = {"windowStart": START + start, "windowEnd": START + start + 3600}
        return {"device": device, "value_count": count} | window | more

    # An event closes the first window of `busy`, and silence that of `quiet`.
    deployed.send(reading(second, 1, "busy") for second in (0, 3700, 3710))
    deployed.send(reading(second, 1, "quiet") for second in (0, 3599))
    deployed.start()
    before = [result("busy", 0, 1), result("quiet", 0, 2)]
    assert_same(deployed.results(2), before)

    deployed.step("each")["with"]["functions"] = ["count", "sum"]
    deployed.apply()
    deployed.send([reading(3720, 10, "busy")])
    namespace.wait_ready(deployed.name)
    deployed.send(reading(second, 100, device) for device in ("busy", "quiet") for second in (3800, TWO_DAYS))
    after = [result("busy", 3600, 4, value_sum=112), result("quiet", 3600, 1, value_sum=100)]
    assert_same(deployed.results(4), before + after)
    assert deployed.dead_letters() == []
