"""The repository in deploy/gitops: checked, applied with pruning, and judged as Flux, Helm and Argo CD judge it."""

import itertools
import random
import shutil
from datetime import UTC, datetime

import pytest
import yaml

from suites.operations.gitops import LAYOUT, Repository, argo_health
from support.commands import attempt, kubectl, kubectl_json
from support.manifests import START, pipeline, read, step, stream
from support.operator import wait_reason
from support.waiting import PATIENCE, wait_for

LIMITS = "environments/production/plant/limits.yaml"
SMOOTHING = "base/plant/smoothing.yaml"


def test_all_at_once_then_a_change_a_revert_and_a_removal(namespace, kafka, tmp_path):
    repository = Repository(tmp_path, namespace)
    minutes = itertools.count()

    def settles(lowest):
        """Sends rising temperatures, each alone in its window, until the alerts begin at `lowest`."""

        def alerts():
            known = len(kafka.events(namespace.topic("alerts")))
            times = (datetime.fromtimestamp(START + 60 * next(minutes), UTC).isoformat() for _ in range(4))
            readings = [{"time": time, "oil": oil} for time, oil in zip(times, [75, 85, 95, 0], strict=True)]
            kafka.produce(namespace.topic("pump"), readings)
            return wait_for(
                "the last alert",
                lambda: 95 in (new := [it["oil"] for it in kafka.events(namespace.topic("alerts"))[known:]]) and new,
            )

        wait_for(f"alerts from {lowest} °C", lambda: alerts()[0] == lowest)

    def generations():
        return {it["metadata"]["name"]: it["metadata"]["generation"] for it in namespace.find("pl,evs,kg")}

    documents = repository.build()
    random.shuffle(documents)
    print("applied in the order", [document["metadata"]["name"] for document in documents])
    repository.sync(documents)
    namespace.wait_ready("smoothing")
    namespace.wait_ready("overheating")
    settles(85)
    pods = namespace.pods()

    repository.edit(LIMITS, "176 °F", "90 Cel")
    repository.commit()
    repository.sync()
    settles(95)

    repository.git("revert", "--no-edit", "HEAD")
    repository.sync()
    settles(85)
    assert namespace.pods() == pods

    # The operator wrote no spec: it owns no field of one, and nothing differs from the repository.
    for document in documents:
        name = f"{document['kind']}/{document['metadata']['name']}"
        live = kubectl_json("--namespace", namespace.name, "get", name, "--show-managed-fields")
        assert live["spec"] == document["spec"]
        assert [it["manager"] for it in live["metadata"]["managedFields"] if "f:spec" in it["fieldsV1"]] == ["gitops"]
    expected = {"vocabulary": 1, "limits": 3, "pump": 1, "pump-smoothed": 1, "smoothing": 1, "overheating": 1}
    assert generations() == expected

    assert kafka.topics(f"penstock.{namespace.name}.overheating.")
    repository.edit("base/plant/kustomization.yaml", "  - overheating.yaml\n", "")
    repository.commit()
    repository.sync()
    wait_for("the pipeline to go", lambda: generations().keys() == expected.keys() - {"overheating"})
    assert not kafka.topics(f"penstock.{namespace.name}.overheating.")
    assert namespace.pods() == [pod for pod in pods if pod.name.startswith("smoothing")]
    assert kafka.events(namespace.topic("alerts"))


@pytest.mark.full
@pytest.mark.parametrize(
    ("file", "old", "new", "status", "said"),
    [
        (LIMITS, "176 °F", "90 Cel", 0, "overheating"),
        (LIMITS, "176 °F", "3 bar", 1, "unit-mismatch"),
        ("base/plant/pump.yaml", "unit: Cel", "unit: K", 3, "smooth"),
        (SMOOTHING, "[avg]", "[max]", 1, "oil_avg"),
        ("base/plant/overheating.yaml", "penstock.dev", "penstok.dev", 1, "no apiVersion `penstok.dev/v1alpha1`"),
    ],
)
def test_the_check_of_a_pull_request(namespace, tmp_path, file, old, new, status, said):
    repository = Repository(tmp_path, namespace)
    repository.edit(file, old, new)

    checked = repository.check()

    assert (checked.returncode, said in checked.stdout) == (status, True), checked.stdout


@pytest.mark.full
def test_health_as_kstatus_and_argo_cd_compute_it(namespace, kafka, tmp_path):
    """Helm's `--wait` is kstatus, as in Flux."""
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: plant, version: 1.0.0}")
    readings = stream(quality={"frequency": "1 Hz"})
    main = pipeline(read(), step("high", "numeric-filter", field="value", operator=">", value=1), step("out", "log"))

    def kstatus(*documents, seconds=5.0):
        manifests = namespace.manifests(yaml.safe_dump_all(documents))
        (tmp_path / "templates/all.yaml").write_text(yaml.safe_dump_all(manifests))
        flags = ["--namespace", namespace.name, "--install", "--wait=watcher", f"--timeout={seconds}s"]
        return attempt("helm", "upgrade", "plant", tmp_path, *flags).stderr

    def argo():
        return argo_health(namespace.get("pipeline", "main"))

    assert "InProgress" in kstatus(main)
    wait_reason(namespace, "Waiting")
    assert argo().startswith("Progressing: Waiting")

    assert "Error" not in kstatus(readings, main, seconds=PATIENCE)
    assert namespace.find("pods")[0]["status"]["containerStatuses"][0]["ready"]

    # A dead sensor is no reason to roll a release back, but Argo CD shows it.
    wait_for("Argo CD to see the silence", lambda: argo().startswith("Degraded: Silent"))
    assert "Error" not in kstatus(readings, main, seconds=PATIENCE)

    # The pipeline is admitted as it is, but its stream loses the field.
    renamed = stream(fields=[{"name": "level", "type": "integer"}])
    kstatus(renamed, main)
    wait_reason(namespace, "Invalid")
    assert "Failed" in kstatus(renamed, main)
    assert argo().startswith("Degraded: Invalid")

    # Helm may look at the pipeline before the operator has heard of the mended stream.
    wait_for("a release that mends the stream", lambda: "Error" not in kstatus(stream(), main, seconds=PATIENCE))
    wait_for("Argo CD to see it healthy", lambda: argo().startswith("Healthy"))
    wait_for("the stream too", lambda: argo_health(namespace.get("eventstream", "readings")).startswith("Healthy"))
    unseen = namespace.get("pipeline", "main")
    unseen["metadata"]["generation"] += 1
    assert argo_health(unseen).startswith("Progressing")

    namespace.kubectl("patch", "pipeline/main", "--type=merge", '--patch={"spec": {"suspend": true}}')
    wait_for("Argo CD to see it suspended", lambda: argo().startswith("Suspended"))


@pytest.mark.full
def test_the_component_gives_argo_cd_the_script_for_every_kind(tmp_path):
    shutil.copytree(LAYOUT / "argocd/health", tmp_path / "health")
    (tmp_path / "kustomization.yaml").write_text("{namespace: argocd, resources: [cm.yaml], components: [health]}")
    (tmp_path / "cm.yaml").write_text("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\ndata: {url: kept}")

    built = yaml.safe_load(kubectl("kustomize", tmp_path))

    crds = kubectl_json("get", "crds", "--selector=app.kubernetes.io/name=penstock")["items"]
    keys = [f"resource.customizations.health.penstock.dev_{crd['spec']['names']['kind']}" for crd in crds]
    assert built["metadata"]["name"] == "argocd-cm"
    assert built["data"] == {"url": "kept"} | dict.fromkeys(keys, (tmp_path / "health/health.lua").read_text())
