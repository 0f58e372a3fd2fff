"""A pattern goes on from the middle of its matches after its pod is killed."""

from support.deployed import Deployed, assert_same
from support.manifests import START, pipeline, publish, read, reading, step, stream

TICK, ORDER, CONFIRM, CANCEL = range(4)
FATES = ["done", "half", "pending", "cancelled"]
DEVICES = {fate: [f"{fate}-{number}" for number in range(5)] for fate in FATES}
KEPT = step(
    "kept",
    "pattern",
    "orders",
    "answers",
    match={
        "sequence": [
            {"event": "orders", "as": "order", "where": f"value == {ORDER}"},
            {"event": "answers", "as": "confirmation", "where": f"value == {CONFIRM}"},
            {"not": {"event": "answers", "where": f"value == {CANCEL}"}},
        ]
    },
    within="100s",
    fields=[{"name": "confirmed", "expression": "confirmation.time"}],
)


def events(second, value, *fates):
    return [reading(second, value, device) for fate in fates for device in DEVICES[fate]]


def matches(fate, ordered, confirmed):
    times = {"matchStart": START + ordered, "matchEnd": START + ordered + 100, "confirmed": START + confirmed}
    return [{"device": device} | times for device in DEVICES[fate]]


def test_a_pod_is_killed_in_the_middle_of_matches(namespace, kafka):
    streams = [stream(name, key=["device"]) for name in ("orders", "answers")]
    main = pipeline(read("orders"), read("answers"), KEPT, publish(), tasks=2)
    deployed = Deployed(namespace, kafka, [*streams, main], partitions=2)

    def send(orders, answers, now):
        deployed.send(orders + events(now, TICK, *FATES), "orders")
        deployed.send(answers + events(now, TICK, *FATES), "answers")

    send(
        events(0, ORDER, "done") + events(50, ORDER, "half", "pending", "cancelled"),
        events(1, CONFIRM, "done") + events(60, CONFIRM, "pending", "cancelled"),
        now=110,
    )
    deployed.apply()
    assert_same(deployed.results(5), matches("done", 0, 1))

    [pod] = deployed.pods("kept")
    pod.crash()
    send([], events(120, CONFIRM, "half") + events(120, CANCEL, "cancelled"), now=200)
    assert_same(deployed.results(15), matches("done", 0, 1) + matches("half", 50, 120) + matches("pending", 50, 60))
    assert deployed.dead_letters() == []
