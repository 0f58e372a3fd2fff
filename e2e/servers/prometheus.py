"""Prometheus, scraping one address."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import yaml

from servers.api import ask
from servers.process import HOST, Server, free_port


class Prometheus(Server):
    def __init__(self, folder: Path, target: str) -> None:
        port = free_port()
        super().__init__(["prometheus", f"--web.listen-address={HOST}:{port}"], folder, port)
        job = {"job_name": "gauges", "scrape_interval": "1s", "static_configs": [{"targets": [target]}]}
        (folder / "prometheus.yml").write_text(yaml.safe_dump({"scrape_configs": [job]}))

    def query(self, expression: str) -> list[Any]:
        return list(ask(f"http://{self.address}/api/v1/query?{urlencode({'query': expression})}")["data"]["result"])
