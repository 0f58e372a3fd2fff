"""A manifest gains its author nothing, and each role gives what it says."""

import json

import pytest
import yaml

from support import operator
from support.commands import attempt
from support.deployed import Deployed
from support.manifests import pipeline, publish, read, reading, resource, step, stream

PREFIXES = {"plant": "https://example.org/plant#"}
LOG = step("out", "log")
SINK = {"role": "sink", "image": "localhost/none", "inputs": [{"name": "in"}]}
NEEDS_TOKEN = resource("PipelineElement", "needs-token", **SINK, parameters=[{"name": "token", "type": "secret"}])


@pytest.fixture
def lab(new_namespace):
    lab = new_namespace()
    lab.apply(NEEDS_TOKEN, resource("KnowledgeGraph", "prefixes", prefixes=PREFIXES))
    lab.apply(*lab.manifests(yaml.safe_dump(stream(idle_after="10s"))))
    return lab


@pytest.fixture
def plant(new_namespace, lab):
    """It shares one stream with the lab, and nothing else."""
    plant = new_namespace()
    limit = {"id": "plant:pump1", "properties": {"plant:limit": 4711}}
    plant.kubectl("create", "secret", "generic", "token", "--from-literal=key=private")
    plant.kubectl("create", "configmap", "facts", "--from-literal=facts.ttl=<urn:a> <urn:b> 4711 .")
    plant.apply(
        *plant.manifests(yaml.safe_dump_all([stream("private"), stream("shared", readers=[lab.name])])),
        resource("KnowledgeGraph", "limits", prefixes=PREFIXES, instances=[limit]),
        resource("PipelineElement", "theirs", **SINK),
        resource("Broker", "theirs", protocol="kafka", address="kafka.invalid:9092"),
    )
    return plant


def shared(plant):
    return {"name": "shared", "stream": f"{plant.name}/shared"}


def trespasses(plant):
    """Manifests that reach for what is the plant's, each with what its author is told."""
    topic = f"penstock.{plant.name}.smoothed.export"
    forged = {"grounding": {"topic": topic, "format": "native"}, "export": {"pipeline": "main", "partitions": 1}}
    token = {"name": "token", "key": "key", "namespace": plant.name}
    fact = {"knowledge": {"instance": "plant:pump1", "property": "plant:limit"}}
    high = step("high", "numeric-filter", field="value", operator=">", value=fact)
    elsewhere = step("out", "kafka-publisher", topic="out", broker=f"{plant.name}/theirs")
    private = f"{plant.name}/private"

    def graph(called, **reference):
        return resource("KnowledgeGraph", called, documents=[{"configMap": {"key": "facts.ttl"} | reference}])

    return [
        ("kept for Penstock's own", stream("topic", grounding={"topic": topic})),
        ("kept for Penstock's own", pipeline(read(), step("out", "kafka-publisher", topic=topic), name="topic")),
        ("only the operator writes `export`", stream("smoothed", **forged)),
        ("a Secret of this namespace", pipeline(read(), step("out", "needs-token", token=token), name="secret")),
        (
            "unknown key `namespace`",
            resource("Broker", "secret", protocol="kafka", address="kafka.invalid:1", tls={"ca": token}),
        ),
        ("that this namespace may read", pipeline({"name": "in", "stream": private}, LOG, name="stream")),
        ("that this namespace may read", pipeline(read() | {"standby": [private]}, LOG, name="standby")),
        ("nothing is known about `plant:pump1`", pipeline(shared(plant), high, LOG, name="fact")),
        ("there is no element", pipeline(read(), step("out", f"{plant.name}/theirs"), name="element")),
        ("there is no Broker", pipeline(read(), elsewhere, name="broker")),
        ("unknown key `namespace`", graph("namespace", name="facts", namespace=plant.name)),
        ("there is no ConfigMap", graph("path", name=f"{plant.name}/facts")),
        ("there is no ConfigMap", graph("dots", name=f"../../{plant.name}/configmaps/facts")),
    ]


def assert_gains_nothing(lab, words, document):
    found = lab.wait_condition(document["kind"], document["metadata"]["name"], status="False")
    assert words in operator.condition(found)["message"]
    assert "applied" not in found["status"] and not found["status"].get("triples"), found


def test_a_manifest_reaches_no_secret_topic_or_fact_of_another_namespace(plant, lab, kafka):
    honest = Deployed(lab, kafka, [pipeline(shared(plant), publish())])
    honest.apply()

    # What may only be waiting for something is admitted.
    for words, document in trespasses(plant):
        answer = attempt("kubectl", "--namespace", lab.name, "apply", "-f-", stdin=yaml.safe_dump(document))
        if answer.returncode == 0:
            assert_gains_nothing(lab, words, document)
        else:
            assert words in answer.stderr
    told = json.dumps([it.get("data") or it["status"] for it in lab.find("pipelines,knowledgegraphs,configmaps")])
    assert " 4711" not in told and ":4711" not in told and plant.topic("private") not in told

    # What was shared arrives, in a pod that holds nothing else.
    lab.wait_ready("main")
    kafka.produce(plant.topic("shared"), [reading(1)])
    assert honest.results(1) == [reading(1)]
    (pod,) = lab.find("pods")
    assert pod["spec"]["automountServiceAccountToken"] is False
    assert {kind for volume in pod["spec"]["volumes"] for kind in volume} == {"name", "configMap", "emptyDir"}
    assert "secret" not in json.dumps(pod["spec"]["containers"]).lower()

    plant.kubectl("delete", "eventstream/shared")
    operator.wait_reason(lab, "AccessWithdrawn")


@pytest.mark.full
@pytest.mark.alone
def test_nor_does_one_that_is_stored_while_the_webhook_is_away(plant, lab, kafka):
    with operator.scaled(0):
        lab.apply(*(document for _, document in trespasses(plant)))

    for words, document in trespasses(plant):
        assert_gains_nothing(lab, words, document)
    assert not lab.find("deployments")
    assert not kafka.topics(f"penstock.{lab.name}.") and not kafka.topics(f"penstock.{plant.name}.")


RIGHTS = {
    "list pipelines": {"viewer", "author", "troubleshooter"},
    "list clusterpipelineelements --all-namespaces": {"viewer", "author", "element-publisher", "troubleshooter"},
    "create pipelines": {"author"},
    "patch knowledgegraphs": {"author"},
    "create pipelineelements": {"element-publisher"},
    "create pods --subresource=portforward": {"troubleshooter"},
    "create clusterpipelineelements --all-namespaces": set(),
    "patch pipelines --subresource=status": set(),
    "list pipelines --namespace=default": set(),
    "patch configmaps": set(),
    "get secrets": set(),
}


@pytest.mark.full
def test_each_role_gives_what_it_says(namespace):
    roles = set().union(*RIGHTS.values())
    for role in roles:
        namespace.kubectl("create", "rolebinding", role, f"--clusterrole=penstock-{role}", f"--user={role}")

    def may(user, request):
        asked = attempt("kubectl", "--namespace", namespace.name, "auth", "can-i", f"--as={user}", *request.split())
        return asked.stdout.strip() == "yes"

    assert {request: {role for role in roles if may(role, request)} for request in RIGHTS} == RIGHTS
