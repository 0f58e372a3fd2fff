"""From the former release to this one and back, under running pipelines with state."""

import itertools
import os
import shutil
from pathlib import Path

import pytest
import yaml

from support.commands import load_image, on_node
from support.deployed import Deployed
from support.manifests import pipeline, publish, read, reading, resource, step, stream
from support.operator import wait_reason
from support.waiting import wait_for

FORMER = os.environ.get("PENSTOCK_FORMER", "")
DEVICES = "abc"
COUNT = step("count", "moving-aggregate", fields=["value"], functions=["count"], window="7d")
THEIRS = step("theirs", "numeric-filter", field="value", operator=">=", value=0)


def load_former(image, program):
    """Puts a program of the former release on the node, as the chart's `image` with the tag `former`."""
    name = f"localhost/penstock-{image}:former"
    loaded = load_image(f"former-{image}", Path(FORMER, "target/release", program))
    on_node("ctr", "--namespace=k8s.io", "images", "tag", "--force", loaded, name)
    return name


@pytest.mark.full
@pytest.mark.alone
@pytest.mark.skipif(not FORMER, reason="set PENSTOCK_FORMER to a checkout of the former release, after `make build`")
def test_nothing_is_lost_and_an_image_of_the_former_sdk_goes_on_working(installation, namespace, kafka, tmp_path):
    load_former("operator", "penstock-controller")
    former_chart = shutil.copytree(
        Path(FORMER, "charts/penstock"), tmp_path / "former", ignore=shutil.ignore_patterns("crds")
    )
    present_chart = installation.chart
    # Stands for somebody's own element, which nobody builds again.
    catalog = yaml.safe_load_all((former_chart / "files/catalog.yaml").read_text())
    described = next(it["spec"] for it in catalog if it and it["metadata"]["name"] == THEIRS["element"])
    load_former("standard", "penstock-standard")
    image = load_image("theirs", Path(FORMER, "target/release/penstock-standard"))
    element = resource("PipelineElement", THEIRS["element"], **described | {"image": image})

    fleet = stream(key=["device"], quality={"frequency": "0.1 Hz"})
    mixed = pipeline(read(), THEIRS, COUNT, publish("mixed"), name="mixed")
    main = pipeline(read(), COUNT, publish("main"), tasks=2)
    feed = Deployed(namespace, kafka, [element, fleet, mixed, main])
    rounds = itertools.count()

    def assert_complete(*names):
        """Sends each device's next reading, which makes the one before it due."""
        last = next(rounds)
        feed.send(reading(10 * last, 1, device) for device in DEVICES)
        for name in names:
            found = sorted((it["device"], it["value_count"]) for it in feed.results(last * len(DEVICES), name))
            assert found == list(itertools.product(DEVICES, range(1, last + 1))), name

    def wait_running(is_former):
        def probe():
            pods = [it["spec"]["template"]["spec"] for it in namespace.find("deployments")]
            ours = {pod["containers"][0]["image"] for pod in pods} - {image}
            assert {it.endswith(":former") for it in ours} == {is_former}
            return all(namespace.wait_ready(name) for name in ("main", "mixed"))

        wait_for("the pipelines to be taken over", probe)
        assert_complete("main", "mixed")

    def install_former():
        installation.chart = former_chart
        installation.install(namespace, namespaces=None, image={"tag": "former", "pullPolicy": "Never"})

    def install_present():
        installation.chart = present_chart
        installation.install(namespace, operator={"upgradeConcurrency": 1})

    def templates():
        """How many pod templates each Deployment has had."""
        deployments = namespace.find("deployments")
        return [int(it["metadata"]["annotations"]["deployment.kubernetes.io/revision"]) for it in deployments]

    install_former()
    feed.apply()
    assert_complete()
    wait_running(is_former=True)
    topics = feed.status()["topics"]

    install_present()
    wait_running(is_former=False)
    assert feed.status()["topics"] == topics and set(templates()) == {2}

    # Their image cannot take in a change, and here it goes on from a position that ours has stored.
    theirs = feed.documents[-2]["spec"]["steps"][1]
    pods = namespace.pods("penstock.dev/stage=theirs")
    theirs["with"]["value"] = 1
    feed.spec["steps"].insert(1, theirs | {"name": "inserted"})
    feed.apply()
    wait_running(is_former=False)
    assert namespace.pods("penstock.dev/stage=theirs") != pods
    feed.apply(until="2100-01-01T00:00:00Z")
    assert "contractVersion: 2" in wait_reason(namespace, "Unsupported")
    del feed.spec["until"]
    feed.start()

    install_former()
    wait_running(is_former=True)
    assert not {"StateDropped", "StateChange"} & {event["reason"] for event in namespace.find("events")}
    assert feed.dead_letters() == []
