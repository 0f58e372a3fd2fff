"""An authority of the test's own, with a certificate for a server on `HOST` and one for a client."""

import ssl
from pathlib import Path

from servers.process import HOST
from support.commands import run


class Certificates:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self.ca, _ = self._issue("ca", "-addext", "keyUsage=keyCertSign")
        signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
        self.certificate, self.key = self._issue("server", *signed, "-addext", f"subjectAltName=IP:{HOST}")
        self.client_certificate, self.client_key = self._issue("client", *signed)

    def _issue(self, name: str, *flags: str) -> tuple[Path, Path]:
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        request = ["openssl", "req", "-x509", "-subj", f"/CN={name}", "-out", f"{name}.crt"]
        run("env", "--chdir", self._folder, *request, *key, *flags)
        return self._folder / f"{name}.crt", self._folder / f"{name}.key"

    def server_context(self) -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=self.ca)
        context.load_cert_chain(self.certificate, self.key)
        return context

    def client_context(self) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.ca)
        context.load_cert_chain(self.client_certificate, self.client_key)
        return context
