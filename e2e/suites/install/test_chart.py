"""What the chart renders, and which values it refuses."""

import shutil

import pytest
import yaml

from support.commands import ROOT, attempt, kubectl

CHART = ROOT / "charts/penstock"


def template(*values, release="penstock", chart=CHART):
    return attempt("helm", "template", release, chart, "--namespace=system", *(f"--set={value}" for value in values))


def render(*values, **how):
    done = template(*values, **how)
    assert done.returncode == 0, done.stderr
    return [document for document in yaml.safe_load_all(done.stdout) if document]


def of_kind(documents, *kinds):
    return [document for document in documents if document["kind"] in kinds]


def test_every_crd_is_a_template_that_outlives_the_release():
    rendered = of_kind(render(), "CustomResourceDefinition")
    generated = [yaml.safe_load(path.read_text()) for path in (ROOT / "crds").glob("*.yaml")]

    assert len(rendered) == 6
    assert {crd["metadata"]["name"]: crd["spec"] for crd in rendered} == {
        crd["metadata"]["name"]: crd["spec"] for crd in generated
    }
    assert all(crd["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep" for crd in rendered)


def test_registry_tag_and_pull_secrets_reach_every_pod():
    documents = render("image.registry=registry.example:5000/team/", "image.tag=v7", "image.pullSecrets={one,two}")
    pods = [workload["spec"]["template"]["spec"] for workload in of_kind(documents, "Deployment", "StatefulSet")]

    assert {container["image"] for pod in pods for container in pod["containers"] + pod.get("initContainers", [])} == {
        "registry.example:5000/team/penstock-operator:v7",
        "registry.example:5000/team/penstock-kafka:v7",
    }
    assert all(pod["imagePullSecrets"] == [{"name": "one"}, {"name": "two"}] for pod in pods)
    assert "localhost/" not in str(pods)


def test_an_existing_kafka_replaces_the_charts_own():
    documents = render("kafka.bootstrapServers=a.example:9092\\,b.example:9092", "kafka.replicationFactor=3")

    assert not of_kind(documents, "StatefulSet")
    assert "a.example:9092,b.example:9092" in str(of_kind(documents, "Deployment"))


def test_broker_settings_override_the_defaults():
    documents = render(r"kafka.config.auto\.create\.topics\.enable=false", r"kafka.config.log\.retention\.ms=86400000")
    (properties,) = (found["data"] for found in of_kind(documents, "ConfigMap") if "server.properties" in found["data"])

    lines = properties["server.properties"].splitlines()
    assert {"auto.create.topics.enable=false", "log.retention.ms=86400000", "node.id=1"} <= set(lines)


def test_the_longest_release_name_gives_valid_service_names():
    names = [service["metadata"]["name"] for service in of_kind(render(release="a" * 53), "Service")]

    assert len(set(names)) == len(names) > 1
    assert all(len(name) <= 63 for name in names)


def test_an_install_for_some_namespaces_has_rights_and_a_webhook_only_there():
    documents = render("namespaces={plant,lab}")
    bindings = of_kind(documents, "RoleBinding", "ClusterRoleBinding")
    places = {it["metadata"].get("namespace") for it in bindings if it["roleRef"]["name"].endswith("-pipelines")}
    (configuration,) = of_kind(documents, "ValidatingWebhookConfiguration")

    assert places == {"plant", "lab"}
    assert configuration["webhooks"][0]["namespaceSelector"]["matchExpressions"][0]["values"] == ["plant", "lab"]


def test_network_policies_select_the_charts_pods_and_the_api_server_takes_them():
    values = ["enabled=true", "metricsReaders={monitoring}", "kafkaClients={gateways}"]
    documents = render(*(f"networkPolicies.{value}" for value in values))
    pods = [it["spec"]["template"]["metadata"]["labels"] for it in of_kind(documents, "Deployment", "StatefulSet")]
    policies = of_kind(documents, "NetworkPolicy")

    guarded = {
        pod["app.kubernetes.io/component"]: str(policy["spec"]["ingress"])
        for pod in pods
        for policy in policies
        if policy["spec"]["podSelector"]["matchLabels"].items() <= pod.items()
    }
    assert "monitoring" in guarded["operator"] and "gateways" in guarded["kafka"]
    for policy in policies:
        policy["metadata"]["namespace"] = "default"
    kubectl("create", "--dry-run=server", "--filename=-", stdin=yaml.safe_dump_all(policies))
    assert not of_kind(render(), "NetworkPolicy", "PodMonitor")


def test_the_values_of_an_older_release_can_be_reused(tmp_path):
    """`--reuse-values` puts them in place of the chart's own."""
    older = shutil.copytree(CHART, tmp_path / "chart")
    values = yaml.safe_load((CHART / "values.yaml").read_text())
    del values["namespaces"], values["monitoring"], values["networkPolicies"]
    del values["operator"]["upgradeConcurrency"], values["kafka"]["security"], values["kafka"]["topicGrants"]
    del values["flink"], values["operator"]["storageClassName"], values["console"]
    (older / "values.yaml").write_text(yaml.safe_dump(values))
    security = ["kafka.bootstrapServers=a.example:9093", "kafka.security.tls=true"]

    for settings in ([], ["monitoring.enabled=true", "networkPolicies.enabled=true", *security]):
        assert render(*settings, chart=older) == render(*settings, "operator.upgradeConcurrency=null")
    console = ["console.enabled=true", "console.sessionLifetime=1h", "networkPolicies.enabled=true"]
    assert render(*console, chart=older) == render(*console, "operator.upgradeConcurrency=null")


def test_the_console_is_off_unless_asked_for_and_has_only_the_rights_that_watchers_need():
    def console(*values):
        labelled = ((it["metadata"].get("labels", {}), it) for it in render(*values))
        return [it for labels, it in labelled if labels.get("app.kubernetes.io/component") == "console"]

    documents = console("console.enabled=true", "namespaces={plant}")
    (role,), (binding,) = of_kind(documents, "ClusterRole"), of_kind(documents, "RoleBinding", "ClusterRoleBinding")

    assert not console()
    assert [rule["resources"] for rule in role["rules"]] == [["pods"], ["pods/portforward"]]
    assert binding["metadata"]["namespace"] == "plant"
    assert "rbac" not in str(console("console.enabled=true", "namespaces={plant}", "console.watchers=false"))
    assert "rbac" not in str(console("console.enabled=true"))
    assert of_kind(console("console.enabled=true", "console.watchers=true"), "ClusterRoleBinding")


def test_the_consoles_ingress_has_tls_and_the_api_server_takes_it_with_its_policy():
    values = ["console.ingress.host=penstock.example", "networkPolicies.consoleClients={ingress}"]
    documents = render("console.enabled=true", "networkPolicies.enabled=true", *values)
    ingress, policy = (
        next(it for it in of_kind(documents, kind) if it["metadata"]["name"] == "penstock-console")
        for kind in ("Ingress", "NetworkPolicy")
    )

    assert ingress["spec"]["tls"] == [{"hosts": ["penstock.example"]}]
    assert "--url=https://penstock.example" in str(of_kind(documents, "Deployment"))
    assert "'values': ['ingress']" in str(policy)
    for document in (ingress, policy):
        document["metadata"]["namespace"] = "default"
    kubectl("create", "--dry-run=server", "--filename=-", stdin=yaml.safe_dump_all([ingress, policy]))


@pytest.mark.parametrize(
    ("value", "named"),
    [
        ("kafka.bootstrapServer=a:9092", "bootstrapServer"),
        ("kafka.bootstrapServers=no-port", "bootstrapServers"),
        ("kafka.replicationFactor=-1", "replicationFactor"),
        ("kafka.replicationFactor=3", "the chart's Kafka is one broker"),
        ("image.registry=https://registry.example", "registry"),
        ("kafka.security.tls=true", "the chart's Kafka speaks only plain text"),
        ("kafka.security.clientCertificate=true", "needs kafka.security.tls"),
        ("kafka.security.sasl=PLAIN", "sasl"),
        ("kafka.security.secret=penstock-kafka", "would get that Secret"),
        ("kafka.topicGrants.plant={plant.*}", "topicGrants"),
        ("console.enabled=true,console.tokenLogin=false", "nobody could log in"),
        ("console.enabled=true,console.oidc.issuer=https://login.example", "needs console.oidc.clientId"),
        ("console.oidc.issuer=http://login.example", "issuer"),
        ("console.enabled=true,console.ingress.host=a.example,networkPolicies.enabled=true", "consoleClients"),
    ],
)
def test_a_wrong_value_is_refused_by_name(value, named):
    done = template(value)

    assert done.returncode != 0
    assert named in done.stderr
