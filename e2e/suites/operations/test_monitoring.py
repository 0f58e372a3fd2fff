"""The chart's monitors, alerts, dashboard and runbook."""

import itertools
import json
import os
import re
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from suites.operations.prometheus import monitoring, prometheus
from support import operator
from support.commands import ROOT, run
from support.deployed import Deployed
from support.installation import CHART
from support.manifests import pipeline, publish, read, step, stream
from support.namespace import SYSTEM
from support.waiting import wait_for


def test_each_alert_fires_when_it_should_and_leads_to_its_section_of_the_runbook(tmp_path):
    spec = monitoring()["PrometheusRule"]["spec"]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(spec))
    cases = Path(shutil.copy(Path(__file__).with_name("alerts_test.yaml"), tmp_path))

    run("promtool", "test", "rules", cases)

    rules = [rule for group in spec["groups"] for rule in group["rules"]]
    sections = re.findall(r"^## (Penstock\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE)
    assert {rule["annotations"]["runbook_url"] for rule in rules} == {f"docs/runbook.md#{s.lower()}" for s in sections}
    assert all(rule["alert"] in cases.read_text() for rule in rules)


@contextmanager
def operator_reading(url):
    def upgrade(value):
        flags = ["--namespace", SYSTEM.name, "--reuse-values", "--force-conflicts", "--wait"]
        run("helm", "upgrade", "penstock", CHART, *flags, f"--set=monitoring.prometheusUrl={value}")
        operator.scale(1)

    try:
        upgrade(url)
        yield
    finally:
        upgrade("")


def dashboard_queries(namespace):
    dashboard = json.loads(monitoring()["ConfigMap"]["data"]["penstock.json"])
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    for variable in dashboard["templating"]["list"]:
        if found := re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]):
            queries.append(f"count by ({found[2]}) ({found[1]}) unless on ({found[2]}) vector(0)")
    values = {"$namespace": namespace.name, "$pipeline": "main", "$__rate_interval": "1m"}
    return [re.sub(r"\$\w+", lambda name: values[name[0]], query) for query in queries]


@pytest.mark.full
@pytest.mark.alone
def test_a_real_prometheus_serves_the_operator_the_alerts_and_the_dashboard(namespace, kafka, tmp_path):
    if Path(os.environ["PENSTOCK_CLUSTER"], "driver").read_text().strip() == "kind":
        pytest.skip("a Prometheus outside kind's node cannot reach its pods")
    count = step("count", "moving-aggregate", fields=["value"], functions=["count"], window="1m")
    fleet = stream(key=["device"], quality={"frequency": "1 Hz"})
    waiting = pipeline(read("missing"), step("out", "log"), name="waiting")
    main = Deployed(namespace, kafka, [fleet, waiting, pipeline(read(), count, publish())])
    values = itertools.count()

    def after_a_reading(probe):
        def both():
            main.send([{"device": "one", "time": int(time.time()), "value": next(values)}])
            return probe()

        return both

    def health():
        return operator.condition(namespace.get("pipeline", "main"), "Healthy")

    def alerts(state):
        found = server.query(f'ALERTS{{namespace="{namespace.name}", alertstate=~"{state}"}}')
        return {(it["metric"]["alertname"], it["metric"].get("name") or it["metric"]["pipeline"]) for it in found}

    with prometheus(kafka.bootstrap.split(":")[0], tmp_path) as server, operator_reading(server.url):
        main.start()
        wait_for("the pipeline to be healthy", after_a_reading(lambda: health()["status"] == "True"), every=1)

        namespace.wait_condition("pipeline", "main", "Healthy", "False", "Silent")
        expected = {("PenstockSilent", "main"), ("PenstockNotReady", "waiting")}
        wait_for("the alerts to be on their way", lambda: alerts("pending|firing") >= expected)

        main.send([b"not JSON"])
        wait_for("an alert", after_a_reading(lambda: ("PenstockDeadLetters", "main") in alerts("firing")), every=1)
        for query in dashboard_queries(namespace):
            wait_for(f"data for {query}", lambda query=query: server.query(query))
        assert not server.query('ALERTS{alertname=~"PenstockOperatorDown|PenstockKafkaUnreachable"}')

        # The operator's verdicts came from here, and not from the pods.
        (leader,) = SYSTEM.find("pods", "app.kubernetes.io/component=operator")
        assert f'"clientIP":"{leader["status"]["podIP"]}"' in (tmp_path / "queries.log").read_text()
