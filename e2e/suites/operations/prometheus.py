"""A real Prometheus beside the cluster, set up from the chart's monitors as the Prometheus Operator would."""

import json
import os
import re
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import yaml

from support.commands import Document
from support.installation import render
from support.namespace import SYSTEM
from support.waiting import PATIENCE, wait_for


def monitoring() -> dict[str, Document]:
    """What `monitoring.enabled` adds to the chart, by kind."""
    flags = ["--namespace", SYSTEM.name, "--show-only=templates/monitoring.yaml"]
    return {document["kind"]: document for document in render({"monitoring": {"enabled": True}}, *flags)}


@dataclass(frozen=True)
class Prometheus:
    url: str

    def query(self, expression: str) -> list[Document]:
        request = f"{self.url}/api/v1/query?{urlencode({'query': expression})}"
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as answer:
                return list(json.load(answer)["data"]["result"])
        except HTTPError as error:
            raise AssertionError(f"{expression}: {error.read().decode()}") from error
        except URLError as error:
            raise AssertionError(f"Prometheus does not answer: {error}") from error


@contextmanager
def prometheus(node: str, folder: Path) -> Iterator[Prometheus]:
    chart = monitoring()
    (folder / "rules.yaml").write_text(yaml.safe_dump(chart["PrometheusRule"]["spec"]))
    monitors = {"endpoints": chart["ServiceMonitor"], "podMetricsEndpoints": chart["PodMonitor"]}
    jobs = [_job(monitor, endpoint) for key, monitor in monitors.items() for endpoint in monitor["spec"][key]]
    settings = {"evaluation_interval": "2s", "query_log_file": "queries.log"}
    config = {"global": settings, "rule_files": ["rules.yaml"], "scrape_configs": jobs}
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    with socket.create_server((node, 0)) as free:
        address = f"{node}:{free.getsockname()[1]}"

    with subprocess.Popen(["prometheus", f"--web.listen-address={address}", "--log.level=warn"], cwd=folder) as process:
        try:
            server = Prometheus(f"http://{address}")
            wait_for("Prometheus", lambda: server.query("1"))
            yield server
        finally:
            process.kill()


def _job(monitor: Document, endpoint: Document) -> Document:
    spec, of_pods = monitor["spec"], monitor["kind"] == "PodMonitor"

    def meta(name: str) -> list[str]:
        return ["__meta_kubernetes_" + re.sub(r"\W", "_", name)]

    def keep(name: str, value: str) -> Document:
        return {"action": "keep", "source_labels": meta(name), "regex": value}

    def in_snake_case(rules: list[Document]) -> list[Document]:
        return [{re.sub("([A-Z])", r"_\1", key).lower(): value for key, value in rule.items()} for rule in rules]

    kind, selector = "pod" if of_pods else "service", spec["selector"]
    discovery = {"role": "pod" if of_pods else "endpoints", "kubeconfig_file": os.environ["KUBECONFIG"]}
    everywhere = spec.get("namespaceSelector") == {"any": True}
    return {
        "job_name": f"{monitor['metadata']['name']}/{endpoint['port']}",
        "scrape_interval": endpoint["interval"],
        "honor_labels": endpoint["honorLabels"],
        "sample_limit": spec.get("sampleLimit", 0),
        "kubernetes_sd_configs": [discovery],
        "relabel_configs": [
            keep("namespace", ".*" if everywhere else monitor["metadata"]["namespace"]),
            keep("pod_container_port_name" if of_pods else "endpoint_port_name", endpoint["port"]),
            *(keep(f"{kind}_label_{name}", value) for name, value in selector.get("matchLabels", {}).items()),
            *(keep(f"{kind}_labelpresent_{it['key']}", "true") for it in selector.get("matchExpressions", [])),
            {"source_labels": meta("namespace"), "target_label": "namespace"},
            {"source_labels": meta("pod_name"), "target_label": "pod"},
            *in_snake_case(endpoint.get("relabelings", [])),
        ],
        "metric_relabel_configs": in_snake_case(endpoint.get("metricRelabelings", [])),
    }
