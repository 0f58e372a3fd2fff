"""aiosmtpd, which demands a login, keeps the mail, and refuses what the test says."""

import ssl
from collections.abc import Callable
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import Any, Literal, Self

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult, Envelope

from servers.broker import PASSWORD, USERNAME
from servers.certificates import Certificates
from servers.process import HOST, free_port


class Smtp:
    """It starts only when told to. With `smtps`, clients must show a certificate. Nobody is called `gone`."""

    def __init__(self, certificates: Certificates, encryption: Literal["starttls", "smtps", "none"]) -> None:
        self._certificates, self._encryption = certificates, encryption
        self.port = free_port()
        self.url = f"{'smtps' if encryption == 'smtps' else 'smtp'}://{HOST}:{self.port}"
        self.answer: Callable[[EmailMessage], str] = lambda _: "250 OK"
        self.logins = 0
        # Each with the recipients of its envelope.
        self.mail: list[tuple[list[str], EmailMessage]] = []
        self._controller: Controller | None = None

    def start(self) -> Self:
        context = self._certificates.server_context()
        modes: dict[str, dict[str, Any]] = {
            "starttls": {"tls_context": context, "require_starttls": True, "auth_required": True},
            "smtps": {"ssl_context": context, "auth_require_tls": False},
            "none": {"auth_require_tls": False},
        }
        self._controller = Controller(
            self, HOST, self.port, server_hostname="mail", authenticator=self._log_in, **modes[self._encryption]
        )
        self._controller.start()
        # Only now, since the controller has just tried the server without one.
        context.verify_mode = ssl.CERT_REQUIRED if self._encryption == "smtps" else ssl.CERT_NONE
        return self

    def _log_in(self, _server: Any, _session: Any, _envelope: Any, _mechanism: str, given: Any) -> AuthResult:
        self.logins += 1
        if (given.login.decode(), given.password.decode()) == (USERNAME, PASSWORD):
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message=f"535 5.7.8 {given.password.decode()} is wrong")

    async def handle_RCPT(self, _server: Any, _session: Any, envelope: Envelope, address: str, _options: Any) -> str:
        if address.startswith("gone@"):
            return "550 5.1.1 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server: Any, _session: Any, envelope: Envelope) -> str:
        message = message_from_bytes(envelope.original_content or b"", policy=policy.default)
        answer = self.answer(message)
        if answer.startswith("250"):
            self.mail.append((list(envelope.rcpt_tos), message))
        return answer

    def stop(self) -> None:
        if self._controller:
            self._controller.stop()
            self._controller = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
