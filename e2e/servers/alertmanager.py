"""Prometheus' Alertmanager, which has no peers and tells nobody."""

import json
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from servers.process import HOST, TOOLS, Server, free_port
from support.commands import Document

# Debian's build looks for them in /usr/share, so it gets a view of its own in which the unpacked folder is there.
MOUNT = 'mount --bind "$0" /usr/share && exec "$@"'
WITH_ITS_TEMPLATES = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, str(TOOLS / "services/usr/share")]


class Alertmanager(Server):
    def __init__(self, folder: Path) -> None:
        port = free_port()
        flags = ["--config.file=config.yaml", "--storage.path=data", "--cluster.listen-address="]
        super().__init__(
            [*WITH_ITS_TEMPLATES, TOOLS / "bin/prometheus-alertmanager", *flags, f"--web.listen-address={HOST}:{port}"],
            folder,
            port,
        )
        (folder / "config.yaml").write_text("{route: {receiver: nobody}, receivers: [{name: nobody}]}")
        self.url = f"http://{self.address}"

    def firing(self) -> list[Document]:
        with build_opener(ProxyHandler({})).open(f"{self.url}/api/v2/alerts") as reply:
            return list(json.load(reply))
