"""An element's life on a cluster: applied, changed and deleted while pipelines run it."""

import pytest
import yaml

from suites.operations.elements import faulty
from support.commands import attempt
from support.deployed import Deployed
from support.manifests import READING_FIELDS, pipeline, publish, read, reading, step, stream
from support.operator import condition, wait_reason
from support.waiting import wait_for

pytestmark = pytest.mark.full


def warnings(namespace, *arguments, stdin=""):
    done = attempt("kubectl", "--namespace", namespace.name, *arguments, stdin=stdin)
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_an_element_comes_changes_and_goes_under_two_pipelines(namespace, kafka):
    def user(name, **value):
        fields = [*READING_FIELDS[:2], READING_FIELDS[2] | value]
        work = step("work", "liar")
        return Deployed(
            namespace,
            kafka,
            [stream(name, fields=fields), pipeline(read(name), work, publish(f"{name}-out"), name=name)],
        )

    def scored(deployed, second):
        deployed.send([reading(second, 5)], deployed.name)
        return deployed.results(second + 1, f"{deployed.name}-out")[second]

    modern, dated = user("modern", unit="Cel"), user("dated")
    for deployed in modern, dated:
        deployed.apply()
        assert "no element `liar`" in wait_reason(namespace, "Waiting", deployed.name)
    namespace.apply(element := faulty("liar"))
    assert scored(modern, 0) == scored(dated, 0) == reading(0, 5) | {"score": 5}
    namespace.wait_ready("dated")
    old_pods = dated.stage_pods("work")

    impostor = element | {"metadata": {"name": "kafka-publisher"}}
    said = warnings(namespace, "apply", "--dry-run=server", "-f-", stdin=yaml.safe_dump(impostor))
    assert "Pipeline dated would break" in said

    element["spec"]["inputs"][0]["fields"] = [{"name": "heat", "type": "integer", "range": {"min": 0}}]
    element["spec"]["outputs"][0]["fields"][0]["name"] = "rating"
    modern.documents[0]["spec"]["fields"][2]["range"] = {"min": 0}
    modern.start()
    said = warnings(namespace, "apply", "-f-", stdin=yaml.safe_dump(element))
    assert "Pipeline dated would break" in said and "Pipeline modern would break" not in said
    why = wait_reason(namespace, "Invalid", "dated")
    assert "`heat`" in why and "the earlier version keeps running" in why

    def has_rolled_out():
        pods = modern.pods("work")
        return pods and '"rating"' in pods[0].fetch("/invocation")

    wait_for("the new version", has_rolled_out)
    assert scored(modern, 1) == reading(1, 5) | {"rating": 5}
    assert scored(dated, 1) == reading(1, 5) | {"score": 5} and dated.stage_pods("work") == old_pods

    namespace.wait_ready("modern")
    assert "is in use by Pipeline dated, Pipeline modern" in warnings(namespace, "delete", "pipelineelement", "liar")
    why = wait_reason(namespace, "Waiting", "modern")
    assert "no element `liar`" in why and "the earlier version keeps running" in why
    assert scored(modern, 2) == reading(2, 5) | {"rating": 5}


def test_a_volume_outlasts_its_pod_and_goes_with_its_stage(namespace, kafka):
    element = faulty("liar")
    element["spec"]["pod"] = {
        "volume": "1Gi",
        "tmp": True,
        "gracePeriod": "1m",
        "resources": {"requests": {"memory": "50Mi"}},
    }
    main = Deployed(
        namespace, kafka, [element, stream(), pipeline(read(), step("work", "liar") | {"replicas": 2}, publish())], 2
    )
    main.start()
    [pod], [claim] = main.pods("work"), namespace.find("pvc")
    spec = namespace.get("pod", pod.name)["spec"]
    written = {it["mountPath"] for it in spec["containers"][0]["volumeMounts"] if not it.get("readOnly")}
    assert {"/tmp", "/mnt/penstock/state"} <= written and spec["terminationGracePeriodSeconds"] == 60
    assert spec["containers"][0]["resources"]["requests"]["memory"] == "50Mi"

    main.apply(suspend=True)
    wait_for("the pods to end", lambda: not namespace.find("pods"))
    main.apply(suspend=False, run=2)
    assert condition(namespace.wait_ready("main"))["reason"] == "Running"
    assert [it["metadata"]["uid"] for it in namespace.find("pvc")] == [claim["metadata"]["uid"]]

    main.apply(steps=[read(), main.step("results")], run=3)
    wait_for("the claim to go", lambda: not namespace.find("pvc"))
