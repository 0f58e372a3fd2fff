"""InfluxDB 1, which demands a login."""

from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

from servers.api import ask
from servers.broker import PASSWORD, USERNAME
from servers.process import HOST, Server, free_port


class Influxdb(Server):
    def __init__(self, folder: Path) -> None:
        port = free_port()
        super().__init__(["influxd", "-config", "influxdb.conf"], folder, port)
        self.url = f"http://{self.address}"
        (folder / "influxdb.conf").write_text(f"""
            reporting-enabled = false
            bind-address = "{HOST}:{free_port()}"
            meta = {{dir = "meta"}}
            data = {{dir = "data", wal-dir = "wal"}}
            monitor = {{store-enabled = false}}
            http = {{bind-address = "{self.address}", auth-enabled = true}}
        """)

    def start(self) -> Self:
        super().start()
        self.query(f"CREATE USER {USERNAME} WITH PASSWORD '{PASSWORD}' WITH ALL PRIVILEGES")
        self.query("CREATE DATABASE plant")
        return self

    def query(self, text: str) -> list[dict[str, Any]]:
        """The rows, with times in nanoseconds."""
        query = urlencode({"db": "plant", "u": USERNAME, "p": PASSWORD, "epoch": "ns", "q": text})
        (result,) = ask(f"{self.url}/query?{query}", "POST")["results"]
        assert "error" not in result, result
        return [dict(zip(it["columns"], row, strict=True)) for it in result.get("series", []) for row in it["values"]]
