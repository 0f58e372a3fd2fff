"""The CRDs, the catalog, and the operator as a process."""

import json

import pytest
import yaml

from support import operator
from support.commands import ROOT, attempt, kubectl, kubectl_json, run
from support.deployed import Deployed
from support.manifests import pipeline, publish, read, reading, step, stream
from support.namespace import SYSTEM
from support.waiting import PATIENCE, wait_for


@pytest.mark.parametrize("file", sorted((ROOT / "crds").glob("*.yaml")), ids=lambda file: file.stem)
def test_a_crd_comes_back_as_it_was_written_and_applies_client_side(file):
    written = yaml.safe_load(file.read_text())
    served = kubectl_json("get", "crd", written["metadata"]["name"])["spec"]
    assert served == written["spec"] | {"conversion": {"strategy": "None"}}
    kubectl("apply", "--dry-run=server", "--filename", file)


def test_kubectl_explains_and_lists_the_resources(namespace):
    assert "CEL condition" in kubectl("explain", "pipeline.spec.steps.where")
    namespace.apply(stream())
    namespace.wait_condition("evs", "readings", reason="Valid")
    listing = namespace.kubectl("get", "penstock")
    assert "eventstream.penstock.dev/readings" in listing and "moving-aggregate" in listing and "READY" in listing


def test_a_resource_is_not_taken_for_healthy_before_the_operator_has_seen_it(namespace):
    stored = namespace.kubectl("create", "--dry-run=server", "--output=json", "-f-", stdin=yaml.safe_dump(stream()))
    assert json.loads(stored)["status"] == {"observedGeneration": -1}


def test_every_standard_element_is_valid():
    kubectl("wait", "--for=condition=Ready", "cpe", "--selector=penstock.dev/catalog", f"--timeout={PATIENCE}s")


def test_the_operator_has_metrics_and_logs_json():
    pod = operator.leader()
    assert pod.metrics().total("penstock_operator_objects", kind="ClusterPipelineElement", reason="Valid") >= 17
    assert all("level" in json.loads(line) for line in pod.logs().splitlines())


@pytest.mark.parametrize(
    "request_", ["get secrets", "create pods", "create pods --subresource=exec", "delete pipelines", "create roles"]
)
def test_the_operator_may_not(namespace, request_):
    account = f"--as=system:serviceaccount:{SYSTEM.name}:penstock-operator"
    answer = attempt("kubectl", "auth", "can-i", account, "--namespace", namespace.name, *request_.split())
    assert answer.stdout.strip() == "no"


@pytest.mark.full
@pytest.mark.alone
def test_a_standby_takes_over_and_no_stage_restarts(namespace, kafka):
    main = Deployed(namespace, kafka, [stream(), pipeline(read(), publish())])
    main.start()
    pods = namespace.pods()
    with operator.scaled(2):
        first = operator.leader()
        SYSTEM.kubectl("delete", "pod", first.name)
        assert operator.leader() != first
        main.spec["title"] = "Seen by the new leader"
        main.start()
    main.send([reading(1)])
    assert main.results(1) == [reading(1)] and namespace.pods() == pods


@pytest.mark.full
@pytest.mark.alone
def test_an_upgrade_mends_the_catalog_and_a_resource_applied_right_after_it_works(namespace, kafka):
    retired = kubectl_json("get", "cpe", "log")
    retired["metadata"] = {"name": "retired", "labels": retired["metadata"]["labels"]}
    kubectl("create", "-f-", stdin=json.dumps(retired))
    upgrade = ["helm", "upgrade", "penstock", ROOT / "charts/penstock", "-n", SYSTEM.name, "--reuse-values", "--wait"]

    try:
        run(*upgrade, "--set=operator.drainTimeout=3m")
        main = Deployed(namespace, kafka, [stream(), pipeline(read(), step("out", "log"))])
        main.start()
        with pytest.raises(AssertionError, match="did you mean `fusion`"):
            main.apply(fussion="none")
        wait_for("the retired element to go", lambda: not kubectl_json("get", "cpe", "retired", "--ignore-not-found"))
    finally:
        run(*upgrade, "--set=operator.drainTimeout=2m")

    kubectl("delete", "cpe", "simulator")
    wait_for("the element to be put back", lambda: kubectl_json("get", "cpe", "simulator", "--ignore-not-found"))
