"""`penstock diff --cluster` says beforehand what the operator then does."""

import yaml

from suites.operations.cli import Cli
from support.manifests import pipeline, read, step, stream


def version(namespace, window="30s", limit=10, readers=()):
    smooth = step("smooth", "moving-aggregate", fields=["value"], functions=["avg"], window=window)
    high = step("high", "numeric-filter", field="value_avg", operator=">", value=limit)
    main = pipeline(read(), smooth, high, exports=[{"step": "high", "as": "highs", "readers": list(readers)}])
    return namespace.manifests(yaml.safe_dump_all([stream(), main]))


def test_an_edit_is_compared_with_what_runs(new_namespace, kafka):
    ours, theirs = new_namespace(), new_namespace()
    kafka.create_topic(ours.topic("readings"), 2)
    shared = {"readers": [theirs.name]}
    ours.apply(*version(ours, **shared))
    devices = step("devices", "project", fields=["device"])
    reader = pipeline({"name": "highs", "stream": f"{ours.name}/highs"}, devices, step("end", "log"), suspend=True)
    theirs.apply(reader)
    ours.wait_ready("main")

    def diff(documents, *flags, status=0):
        changes = Cli(ours).json("diff", "-", "--cluster", *flags, stdin=yaml.safe_dump_all(documents), status=status)
        return {
            (change["resource"]["namespace"], change["action"]): [effect["kind"] for effect in change["effects"]]
            for change in changes["changes"]
            if change["resource"]["kind"] == "Pipeline"
        }

    assert diff(version(ours, **shared)) == {}
    assert diff(version(ours, limit=20, **shared)) == {(ours.name, "changed"): ["live"]}
    assert diff(version(ours), status=3) == {(ours.name, "changed"): [], (theirs.name, "broken"): []}
    assert diff(version(ours, **shared)[:1]) == {}
    assert diff(version(ours, **shared)[:1], "--prune", status=3)[ours.name, "deleted"] == [
        "positionLost",
        "stateLost",
        "stop",
    ]

    # While the edit waits, what runs is not what the cluster's spec says.
    waiting = version(ours, window="1m", **shared)
    assert diff(waiting, status=3) == {(ours.name, "changed"): ["held"]}
    ours.apply(*waiting)
    ours.wait_condition("pipeline", "main", status="False", reason="StateChange")
    assert diff(waiting, status=3) == {(ours.name, "affected"): ["held"]}
    assert diff(version(ours, **shared)) == {(ours.name, "changed"): []}
