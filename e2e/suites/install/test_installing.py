"""Each way to install, on an empty cluster of the test's own, until the demo example gives alerts."""

import os
import shutil
import subprocess

import bcrypt
import pytest
import yaml

from support.commands import ROOT, attempt, kubectl, kubectl_json, run
from support.namespace import SYSTEM, Namespace
from support.waiting import wait_for

pytestmark = [pytest.mark.full, pytest.mark.alone]

CHART = ROOT / "charts/penstock"
CLUSTER = ROOT / "e2e/cluster"
REGISTRY = "127.0.0.1:5000"
USER, PASSWORD = "tester", "only-for-this-test"


@pytest.fixture(autouse=True)
def empty_cluster(tmp_path, monkeypatch):
    """Starts a second cluster, and points kubectl, helm and the scripts at it."""
    monkeypatch.setenv("PENSTOCK_CLUSTER", str(tmp_path / "cluster"))
    for program in ("kubectl", "helm"):
        (tmp_path / program).write_text(f'#!/bin/sh\nexec "{CLUSTER}/exec" "{shutil.which(program)}" "$@"\n')
        (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    try:
        run(CLUSTER / "up", "--bare")
        kubectl("create", "namespace", SYSTEM.name)
        yield
    finally:
        run(CLUSTER / "down")


@pytest.fixture
def loaded_images():
    run(CLUSTER / "load", "operator", "standard", "connectors", "kafka")


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """A registry on the node's loopback that wants a password. It ends with the cluster."""
    if (tmp_path / "cluster/driver").read_text().strip() == "kind":
        pytest.skip("kind's node cannot reach a registry on this machine's loopback")
    (tmp_path / "htpasswd").write_bytes(f"{USER}:".encode() + bcrypt.hashpw(PASSWORD.encode(), bcrypt.gensalt(4)))
    config = {
        "version": "0.1",
        "http": {"addr": REGISTRY},
        "storage": {"filesystem": {"rootdirectory": str(tmp_path / "registry")}},
        "auth": {"htpasswd": {"realm": "test", "path": str(tmp_path / "htpasswd")}},
    }
    (tmp_path / "registry.yaml").write_text(yaml.safe_dump(config))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
    log = tmp_path / "registry.log"
    with log.open("w") as output:
        subprocess.Popen([CLUSTER / "node", "docker-registry", "serve", tmp_path / "registry.yaml"], stderr=output)
    wait_for("the registry", lambda: "listening on" in log.read_text())


def install(*values, chart=CHART):
    settings = (f"--set={value}" for value in values)
    run("helm", "upgrade", "--install", "penstock", chart, "--namespace", SYSTEM.name, "--wait", *settings)


def start_demo():
    namespace = Namespace.create()
    namespace.apply((ROOT / "deploy/examples/demo.yaml").read_text())
    return namespace


def assert_alerts_flow(namespace):
    def alerts():
        pods = namespace.pods("penstock.dev/pipeline=demo-overheating")
        return sum(pod.metrics().total("penstock_step_events_in_total", step="alerts") for pod in pods)

    namespace.wait_ready("demo-overheating")
    before = alerts()
    wait_for("another alert", lambda: alerts() > before)


def spec_fields(crd):
    return crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]


def test_plain_yaml(loaded_images):
    kubectl("apply", "--filename", ROOT / "deploy/install.yaml")
    SYSTEM.kubectl("rollout", "status", "deployment,statefulset", "--timeout=5m")

    assert_alerts_flow(start_demo())


def test_an_existing_kafka(loaded_images):
    other = Namespace.create()
    other.apply(run("helm", "template", "own", CHART, "--namespace", other.name, "--show-only=templates/kafka.yaml"))

    install(f"kafka.bootstrapServers=own-penstock-kafka.{other.name}.svc:9092")

    assert not SYSTEM.find("statefulsets")
    assert_alerts_flow(start_demo())


def test_an_upgrade_changes_crds_and_catalog_and_an_uninstall_keeps_pipelines(loaded_images, tmp_path):
    older = shutil.copytree(CHART, tmp_path / "older")
    (path,) = (path for path in (older / "files/crds").iterdir() if "name: pipelines.penstock.dev" in path.read_text())
    crd = yaml.safe_load(path.read_text())
    del spec_fields(crd)["suspend"]
    path.write_text(yaml.safe_dump(crd))
    catalog = list(yaml.safe_load_all((older / "files/catalog.yaml").read_text()))
    retired = catalog[0] | {"metadata": {"name": "retired"}}
    (older / "files/catalog.yaml").write_text(yaml.safe_dump_all([*catalog, retired]))

    install(chart=older)
    namespace = start_demo()
    namespace.wait_ready("demo-overheating")
    assert "suspend" not in spec_fields(kubectl_json("get", "crd/pipelines.penstock.dev"))
    assert kubectl_json("get", "clusterpipelineelement/retired")

    install()
    assert "suspend" in spec_fields(kubectl_json("get", "crd/pipelines.penstock.dev"))
    wait_for("the element to go", lambda: not kubectl("get", "clusterpipelineelement/retired", "--ignore-not-found"))
    assert_alerts_flow(namespace)

    run("helm", "uninstall", "penstock", "--namespace", SYSTEM.name, "--wait")
    assert namespace.get("pipeline", "demo-overheating")


def test_images_pushed_to_a_private_registry_are_pulled_with_a_secret(registry):
    push = [CLUSTER / "exec", "make", "-C", ROOT, "--old-file=build", "images", "push", f"REGISTRY={REGISTRY}/team"]
    secret = ["create", "secret", "docker-registry", "pull", f"--docker-server={REGISTRY}"]
    secret += [f"--docker-username={USER}", f"--docker-password={PASSWORD}"]
    assert "UNAUTHORIZED" in attempt(*push).stderr.upper()
    run(CLUSTER / "exec", "crane", "auth", "login", REGISTRY, "--username", USER, "--password-stdin", stdin=PASSWORD)
    run(*push)

    SYSTEM.kubectl(*secret)
    install(f"image.registry={REGISTRY}/team", "image.pullSecrets={pull}")
    namespace = start_demo()

    wait_for("a pull without the secret to fail", lambda: "ErrImagePull" in namespace.kubectl("events"))
    namespace.kubectl(*secret)
    namespace.kubectl("delete", "pods", "--all")
    assert_alerts_flow(namespace)
