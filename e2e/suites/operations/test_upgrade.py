"""Upgrading the chart, and uninstalling it, under running pipelines."""

import itertools

import pytest

from support.commands import on_node
from support.deployed import Deployed
from support.installation import RELEASE, render
from support.manifests import pipeline, publish, read, reading, step, stream
from support.waiting import wait_for

COUNT = step("count", "moving-aggregate", fields=["value"], functions=["count"], window="7d")
NAMES = ["a", "b", "c", "d"]
AT_A_TIME = 2


def tag(image, name):
    """Gives the node's image a second tag."""
    version = render({}, "--show-only=templates/catalog.yaml")[0]["metadata"]["labels"]["app.kubernetes.io/version"]
    names = (f"localhost/penstock-{image}:{it}" for it in (version, name))
    on_node("ctr", "--namespace=k8s.io", "images", "tag", "--force", *names)


@pytest.mark.full
@pytest.mark.alone
def test_a_bad_upgrade_halts_a_good_one_loses_nothing_and_an_uninstall_says_what_it_leaves(
    installation, namespace, kafka
):
    pipelines = [pipeline(read(), COUNT, publish(name), name=name) for name in NAMES]
    feed = Deployed(namespace, kafka, [stream(), *pipelines])
    sent = itertools.count()

    def install(version):
        image = {"tag": version, "pullPolicy": "Never"}
        installation.install(namespace, image=image, operator={"upgradeConcurrency": AT_A_TIME})

    def at_work():
        """The version of each pipeline that has a ready pod. Each look also sends a reading."""
        feed.send([reading(10 * next(sent))])
        return {
            pod["metadata"]["labels"]["penstock.dev/pipeline"]: pod["spec"]["containers"][0]["image"].split(":")[-1]
            for pod in namespace.find("pods")
            if "deletionTimestamp" not in pod["metadata"]
            and any(container["ready"] for container in pod["status"].get("containerStatuses", []))
        }

    def assert_complete(names):
        last = next(sent)
        feed.send([reading(10 * last)])
        for name in names:
            assert [event["value_count"] for event in feed.results(last, name)] == list(range(1, last + 1))

    for version in ("old", "broken", "new"):
        tag("operator", version)
    for version in ("old", "new"):
        tag("standard", version)
    install("old")
    feed.apply()
    for name in NAMES:
        namespace.wait_ready(name)

    install("broken")

    def failing():
        return [it for it in namespace.find("pipelines") if "StageFailing" in str(it["status"]["conditions"])]

    wait_for("the first pipelines to fail", lambda: at_work() and len(failing()) >= AT_A_TIME)
    spared = at_work()
    assert list(spared.values()) == ["old"] * (len(NAMES) - AT_A_TIME)
    assert_complete(spared)
    assert at_work() == spared

    install("new")
    seen = []
    wait_for("the new version", lambda: seen.append(at_work()) or seen[-1] == dict.fromkeys(NAMES, "new"), every=0.1)
    assert min(map(len, seen)) >= len(NAMES) - AT_A_TIME, seen
    assert_complete(NAMES)

    pods = namespace.pods()
    note = f"{RELEASE}-read-me-after-uninstall"
    assert note in installation.uninstall()
    assert "run on unattended" in installation.home.get("configmap", note)["data"]["README"]
    assert [it["metadata"]["name"] for it in installation.home.find("leases")] == [f"{RELEASE}-operator"]
    assert_complete(NAMES)

    install("new")
    feed.spec["title"] = "Seen by the operator that came back"
    feed.start()
    assert namespace.pods() == pods
