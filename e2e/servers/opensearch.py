"""One node of OpenSearch. This build has no security plugin, so it knows neither TLS nor logins."""

import shutil
from pathlib import Path
from typing import Any

import yaml

from servers.api import ask
from servers.process import HOST, NOT_AS_ROOT, TOOLS, Server, free_port

HOME = TOOLS / "servers/libexec/opensearch"
JVM = "-Xms384m -Xmx384m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -javaagent:agent/opensearch-agent.jar"


class OpenSearch(Server):
    def __init__(self, folder: Path) -> None:
        port, config = free_port(), folder / "config"
        env = {
            "OPENSEARCH_JAVA_HOME": str(TOOLS / "servers/lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_TMPDIR": str(folder),
        }
        super().__init__([*NOT_AS_ROOT, HOME / "bin/opensearch"], folder, port, env, self._answers)
        self.url = f"http://{self.address}"
        shutil.copytree(HOME / "config", config)
        (HOME / "plugins").mkdir(exist_ok=True)
        (config / "jvm.options").write_text("\n".join([*JVM.split(), f"-Djava.io.tmpdir={folder}"]))
        settings = {
            "discovery.type": "single-node",
            "network.host": HOST,
            "http.port": port,
            "transport.port": free_port(),
            "http.max_content_length": "256kb",
            "path.data": str(folder / "data"),
            "path.logs": str(folder / "logs"),
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        (config / "opensearch.yml").write_text(yaml.safe_dump(settings))

    def _answers(self) -> bool:
        return bool(self.ask("_cluster/health")["status"] != "red")

    def ask(self, path: str, method: str = "GET", body: object = None) -> Any:
        return ask(f"{self.url}/{path}", method, body)

    def documents(self, index: str) -> dict[str, Any]:
        """By their ids."""
        self.ask(f"{index}/_refresh", "POST")
        return {hit["_id"]: hit["_source"] for hit in self.ask(f"{index}/_search?size=10000")["hits"]["hits"]}
