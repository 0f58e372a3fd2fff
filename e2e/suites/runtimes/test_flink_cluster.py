"""A step's job on an existing Flink cluster."""

from signal import SIGKILL, SIGSTOP

import pytest

from servers.flink import Flink
from suites.runtimes.fleet import aggregate, awkward, fleet_stream, gist, last_events, run_locally
from support.deployed import Deployed, assert_same
from support.jvm import load_jvm_image
from support.manifests import TWO_DAYS, pipeline, publish, read, reading, step, stream
from support.waiting import wait_for

pytestmark = [pytest.mark.full, pytest.mark.alone]


@pytest.fixture
def flink(installation, namespace, tmp_path):
    load_jvm_image("flink")
    with Flink(tmp_path / "flink") as cluster:
        installation.install(namespace, flink={"clusters": {"plant": {"url": cluster.url}}})
        yield cluster


def states(flink):
    return [job["state"] for job in flink.jobs()]


def wait_until_told(deployed, words):
    def probe():
        conditions = deployed.status().get("conditions", [])
        assert any(it["type"] == "Healthy" and words in it.get("message", "") for it in conditions), conditions
        return True

    wait_for(f"`{words}` in the pipeline's health", probe)


def test_a_job_outlives_a_task_manager_and_its_pod_and_is_upgraded_by_savepoint(flink, namespace, kafka, tmp_path):
    sums = aggregate("sums", "window", window="1m", every="20s")
    events = awkward(8000, devices=20)
    results, letters = run_locally(tmp_path, [fleet_stream(), pipeline(read(), sums, publish())], events)
    flink.start_job_manager()
    doomed = flink.start_task_manager()
    deployed = Deployed(namespace, kafka, [fleet_stream(), pipeline(read(), sums | {"cluster": "plant"}, publish())], 2)
    deployed.send(events[:2000])
    deployed.start()
    deployed.results(100)

    deployed.send(events[2000:4000])
    doomed.stop(SIGKILL)
    wait_until_told(deployed, "its job is restarting")
    flink.start_task_manager()
    [pod] = deployed.pods("sums")
    pod.crash()
    wait_for("the job to be adopted", lambda: "adopting job" in pod.logs())
    deployed.send(events[4000:6000])
    deployed.results(len(results) // 2)
    assert states(flink) == ["RUNNING"]

    deployed.step("sums")["with"]["maxEmptyWindows"] = 7
    deployed.apply()
    wait_for("a second job", lambda: states(flink) == ["FINISHED", "RUNNING"])
    deployed.send([*events[6000:], *last_events(20)])
    assert_same(deployed.results(len(results)), results)
    assert_same(gist(deployed.dead_letters(len(letters))), gist(letters))
    assert (
        "/savepoints/"
        in flink.get(f"/jobs/{flink.jobs()[1]['jid']}/checkpoints")["latest"]["restored"]["external_path"]
    )

    namespace.kubectl("delete", "pipeline", "main")
    wait_for("the job to end", lambda: states(flink) == ["FINISHED", "FINISHED"])


def test_a_missing_cluster_is_named_and_a_job_that_its_pod_cannot_stop_is_cancelled(flink, namespace, kafka):
    text = "SELECT COUNT(*) OVER (PARTITION BY device ORDER BY rowtime) AS seen FROM events"
    query = step("query", "flink-sql", query=text, output=[{"name": "seen", "type": "integer"}]) | {"cluster": "plant"}
    deployed = Deployed(namespace, kafka, [stream(), pipeline(read(), query, publish())])
    deployed.send([reading(1), reading(2), reading(TWO_DAYS)])
    deployed.apply()
    wait_until_told(deployed, f"the Flink cluster `plant` at {flink.url} does not answer")
    flink.start_job_manager()
    wait_until_told(deployed, "waits for free slots")
    flink.start_task_manager()
    assert deployed.results(2) == [{"seen": 1}, {"seen": 2}]

    [pod] = deployed.pods("query")
    pod.signal(SIGSTOP)
    namespace.kubectl("delete", "pipeline", "main", "--wait=false")
    wait_for("the pod to be deleted", lambda: not namespace.pods("penstock.dev/stage"))
    pod.signal(SIGKILL)
    wait_for("the job to be cancelled", lambda: states(flink) == ["CANCELED"])
