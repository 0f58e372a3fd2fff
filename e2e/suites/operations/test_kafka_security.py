"""An installation for two tenants, on a Kafka that knows each by a principal of its own."""

import json

import pytest

from suites.operations.cli import Cli
from suites.operations.secured_kafka import SecuredKafka, operator_rights, secret, tenant_rights
from support.commands import attempt
from support.deployed import Deployed
from support.installation import RELEASE
from support.manifests import pipeline, publish, read, reading, step, stream
from support.operator import condition, wait_reason
from support.waiting import wait_for

OPERATORS_SECRET = "penstock-operator-kafka"
COUNT = step("count", "moving-aggregate", fields=["value"], functions=["count"], window="1d")


@pytest.mark.full
@pytest.mark.alone
def test_scram_then_rotation_then_mutual_tls(installation, new_namespace, kafka, tmp_path):
    plant, lab, unserved, home = new_namespace(), new_namespace(), new_namespace(), installation.home
    broker = SecuredKafka(home, kafka.bootstrap.split(":")[0], tmp_path)
    operators = operator_rights(plant.topic(""), lab.topic(""))
    home.apply(secret(broker.admit("operator", operators), OPERATORS_SECRET))
    plant.apply(secret(broker.admit("plant", tenant_rights(plant))))
    lab.apply(secret(broker.admit("lab", tenant_rights(lab))))

    def install(listener, grants, **security):
        settings = {"bootstrapServers": broker.addresses[listener], "security": security, "topicGrants": grants}
        installation.install(plant, lab, kafka=settings, networkPolicies={"enabled": True})

    def counts_on(*seconds):
        main.send(reading(second) for second in seconds)
        expected = list(range(1, seconds[-1] // 10 + 1))
        assert [event["value_count"] for event in main.results(len(expected))] == expected

    grants = {it.name: [it.topic("")] for it in (plant, lab)}
    install("scram", grants, tls=True, sasl="SCRAM-SHA-512")
    unserved.apply(stream())
    main = Deployed(plant, broker.superuser, [stream(readers=[lab.name]), pipeline(read(), COUNT, publish())])
    main.apply()
    # Penstock admits this reader, but Kafka was never told to.
    borrower = Deployed(
        lab, broker.superuser, [pipeline({"name": "in", "stream": f"{plant.name}/readings"}, publish())]
    )
    borrower.apply()
    plant.wait_ready("main")
    counts_on(0, 10, 20)

    (pod,) = plant.pods()
    (policy,) = plant.find("networkpolicies")
    assert policy["spec"]["podSelector"]["matchLabels"].items() <= plant.find("pods")[0]["metadata"]["labels"].items()
    assert "only for this test" not in str(plant.find("configmaps,deployments,pipelines,events")) + pod.logs()
    with pytest.raises(AssertionError, match="topic-not-granted"):
        lab.apply(stream(grounding={"topic": plant.topic("readings")}))
    wait_for("Kafka to refuse the borrower", lambda: "may not be read" in "".join(it.logs() for it in lab.pods()))
    assert borrower.results() == []
    assert condition(lab.get("pipeline", "main"))["status"] == "False"

    # A sink that is refused for a while loses nothing, and sets nothing aside.
    with broker.closed(plant.topic("results")):
        main.send([reading(30)])
        plant.wait_condition("pipeline", "main", "Healthy", "False", "SinkUnreachable")
        assert len(main.results()) == 2
    counts_on(40)
    assert Cli(plant).letters("main") == []

    assert unserved.get("eventstream", "readings")["status"] == {"observedGeneration": -1}
    account = f"--as=system:serviceaccount:{home.name}:{RELEASE}-operator"
    assert attempt("kubectl", "auth", "can-i", account, "-n", unserved.name, "get", "configmaps").stdout == "no\n"

    # Both Secrets are rotated, and the old principals lose every right. No process restarts.
    running = installation.operator()
    home.apply(secret(broker.admit("operator-2", operators), OPERATORS_SECRET))
    plant.apply(secret(broker.admit("plant-2", tenant_rights(plant))))
    running.hurry()
    pod.hurry()
    broker.expel("operator")
    broker.expel("plant")
    counts_on(50, 60)
    assert broker.superuser.topics(f"penstock.{lab.name}.")
    lab.kubectl("delete", "pipeline/main")
    assert not broker.superuser.topics(f"penstock.{lab.name}.")
    assert (main.pods("count"), pod.restarts(), running.restarts()) == ([pod], 0, 0)

    # Mutual TLS alone, and a grant that is withdrawn from a running pipeline.
    own = Deployed(lab, broker.superuser, [stream(), pipeline(read(), publish())])
    own.start()
    Cli(lab).run("send", "readings", "-", stdin=json.dumps(reading(1)))
    assert own.results(1) == [reading(1)]
    install("mutual", grants | {lab.name: ["other."]}, tls=True, clientCertificate=True)
    wait_for("a pod with the new settings", lambda: main.pods("count") not in ([], [pod]))
    counts_on(70, 80)
    wait_reason(lab, "AccessWithdrawn")
    wait_for("its pods to end, the gateway too", lambda: not lab.find("pods"), timeout=60)
