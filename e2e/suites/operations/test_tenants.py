"""A manifest gains its author nothing, and each role gives what it says."""

import json

import pytest
import yaml

from support.commands import attempt
from support.deployed import Deployed
from support.manifests import pipeline, publish, read, reading, resource, step, stream
from support.operator import wait_reason

PREFIXES = {"plant": "https://example.org/plant#"}
LOG = step("out", "log")
SINK = {"role": "sink", "image": "localhost/none", "inputs": [{"name": "in"}]}
NEEDS_TOKEN = resource("PipelineElement", "needs-token", **SINK, parameters=[{"name": "token", "type": "secret"}])


def test_a_manifest_reaches_no_secret_topic_or_fact_of_another_namespace(new_namespace, kafka):
    plant, lab = new_namespace(), new_namespace()
    limit = {"id": "plant:pump1", "properties": {"plant:limit": 4711}}
    plant.kubectl("create", "secret", "generic", "token", "--from-literal=key=private")
    plant.kubectl("create", "configmap", "facts", "--from-literal=facts.ttl=<urn:a> <urn:b> 4711 .")
    plant.apply(
        *plant.manifests(yaml.safe_dump_all([stream("private"), stream("shared", readers=[lab.name])])),
        resource("KnowledgeGraph", "limits", prefixes=PREFIXES, instances=[limit]),
        resource("PipelineElement", "theirs", **SINK),
        resource("Broker", "theirs", protocol="kafka", address="kafka.invalid:9092"),
    )
    lab.apply(NEEDS_TOKEN, resource("KnowledgeGraph", "prefixes", prefixes=PREFIXES))
    shared = {"name": "shared", "stream": f"{plant.name}/shared"}
    honest = Deployed(lab, kafka, [stream(), pipeline(shared, publish())])
    honest.start()

    topic = f"penstock.{plant.name}.smoothed.export"
    forged = {"export": {"pipeline": "main", "partitions": 1}}
    token = {"name": "token", "key": "key", "namespace": plant.name}
    facts = {"name": "facts", "key": "facts.ttl"}
    refused = [
        ("penstock.", stream("a", grounding={"topic": topic})),
        ("penstock.", pipeline(read(), step("out", "kafka-publisher", topic=topic), name="b")),
        ("only the operator", stream("smoothed", grounding={"topic": topic, "format": "native"}, **forged)),
        ("of this namespace", pipeline(read(), step("out", "needs-token", token=token), name="c")),
        ("namespace", resource("Broker", "d", protocol="kafka", address="kafka.invalid:1", tls={"ca": token})),
        ("namespace", resource("KnowledgeGraph", "e", documents=[{"configMap": facts | {"namespace": plant.name}}])),
    ]
    for said, document in refused:
        answer = attempt("kubectl", "--namespace", lab.name, "apply", "-f-", stdin=yaml.safe_dump(document))
        assert "denied" in answer.stderr and said in answer.stderr, (document, answer.stderr)

    fact = {"knowledge": {"instance": "plant:pump1", "property": "plant:limit"}}
    elsewhere = step("out", "kafka-publisher", topic=lab.topic("out"), broker=f"{plant.name}/theirs")
    never_start = [
        pipeline({"name": "in", "stream": f"{plant.name}/private"}, LOG, name="stream"),
        pipeline(read() | {"standby": [f"{plant.name}/private"]}, LOG, name="standby"),
        pipeline(shared, step("high", "numeric-filter", field="value", operator=">", value=fact), LOG, name="fact"),
        pipeline(read(), step("out", f"{plant.name}/theirs"), name="element"),
        pipeline(read(), elsewhere, name="broker"),
        resource("KnowledgeGraph", "path", documents=[{"configMap": facts | {"name": f"{plant.name}/facts"}}]),
        resource(
            "KnowledgeGraph",
            "dots",
            documents=[{"configMap": facts | {"name": f"../../{plant.name}/configmaps/facts"}}],
        ),
    ]
    for document in never_start:
        answer = attempt("kubectl", "--namespace", lab.name, "apply", "-f-", stdin=yaml.safe_dump(document))
        if "denied" not in answer.stderr:
            found = lab.wait_condition(document["kind"], document["metadata"]["name"], status="False")
            assert "applied" not in found["status"] and not found["status"].get("triples"), found
    told = json.dumps([it.get("data") or it["status"] for it in lab.find("pipelines,knowledgegraphs,configmaps")])
    assert " 4711" not in told and ":4711" not in told and plant.topic("private") not in told

    # What was shared arrives, in a pod that holds nothing else.
    kafka.produce(plant.topic("shared"), [reading(1)])
    assert honest.results(1) == [reading(1)]
    (pod,) = lab.find("pods")
    assert pod["spec"]["automountServiceAccountToken"] is False
    assert {kind for volume in pod["spec"]["volumes"] for kind in volume} == {"name", "configMap", "emptyDir"}
    assert "secret" not in json.dumps(pod["spec"]["containers"]).lower()

    plant.kubectl("delete", "eventstream/shared")
    wait_reason(lab, "AccessWithdrawn")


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
