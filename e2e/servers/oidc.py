"""An OpenID provider: npm's oidc-provider, which is among the development dependencies of the console's page."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from servers.certificates import Certificates
from servers.process import HOST, Server, free_port
from support.commands import ROOT

# The local cluster's API server reads it again when it changes.
AUTHENTICATION = Path("/var/lib/node/authentication.yaml")


class Provider(Server):
    client, secret = "console", "a secret: with +odd& characters"

    def __init__(self, folder: Path, callback: str, token_seconds: int) -> None:
        port, self.certificates = free_port(), Certificates(folder)
        settings = {
            "modules": str(ROOT / "operator/console/page/package.json"),
            "host": HOST,
            "port": port,
            "certificate": str(self.certificates.certificate),
            "key": str(self.certificates.key),
            "client": {"client_id": self.client, "client_secret": self.secret, "redirect_uris": [callback]},
            "lifetime": token_seconds,
        }
        super().__init__(["node", Path(__file__).parent / "programs/oidc.mjs", json.dumps(settings)], folder, port)
        self.issuer = f"https://{self.address}"

    def grants(self, kind: str) -> list[dict[str, str]]:
        """The tokens that it has handed out for an `authorization_code`, or for a `refresh_token`."""
        lines = self.log.read_text().splitlines()
        return [json.loads(line.split(" ", 2)[2]) for line in lines if line.startswith(f"granted {kind} ")]

    @contextmanager
    def trusted(self) -> Iterator[None]:
        """Has the API server take its users, as `oidc:NAME`."""
        before = AUTHENTICATION.read_text()
        issuer = {
            "url": self.issuer,
            "audiences": [self.client],
            "certificateAuthority": self.certificates.ca.read_text(),
        }
        trust = {"issuer": issuer, "claimMappings": {"username": {"claim": "sub", "prefix": "oidc:"}}}
        try:
            AUTHENTICATION.write_text(yaml.safe_dump(yaml.safe_load(before) | {"jwt": [trust]}))
            yield
        finally:
            AUTHENTICATION.write_text(before)
