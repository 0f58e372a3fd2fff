"""A NATS server, with nats-py as its client."""

import asyncio
import json
import socket
import threading
from collections.abc import Coroutine, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import StreamConfig

from servers.broker import PASSWORD, USERNAME, Heard, Message, broker_manifests, encoded
from servers.certificates import Certificates
from servers.process import HOST, TOOLS, Server, free_port
from support.commands import Document
from support.waiting import PATIENCE

T = TypeVar("T")


class Nats(Server):
    """If `secure`, pods may use no subject that ends in `forbidden`. It has one door, so its clients use TLS too."""

    def __init__(self, folder: Path, secure: bool = False) -> None:
        super().__init__([TOOLS / "services/usr/sbin/nats-server", "-c", "nats.conf"], folder, free_port())
        self._tls = Certificates(folder) if secure else None
        # Its door for MQTT, of which it speaks only version 3.1.1.
        self.mqtt_address = f"{HOST}:{free_port()}"
        self._loop = asyncio.new_event_loop()
        self._clients: list[Client] = []
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.configure()

    def configure(self, jetstream: bool = True) -> None:
        """For its next start."""
        settings: Document = {"server_name": "test", "listen": self.address, "max_payload": 2_000_000}
        if jetstream:
            settings |= {"jetstream": {"store_dir": str(self.folder)}, "mqtt": {"listen": self.mqtt_address}}
        if tls := self._tls:
            files = {"ca_file": tls.ca, "cert_file": tls.certificate, "key_file": tls.key}
            settings["tls"] = {key: str(path) for key, path in files.items()} | {"verify": True, "timeout": 30}
            rights = {action: {"deny": ["*.forbidden"]} for action in ("publish", "subscribe")}
            users = [{"user": USERNAME, "password": PASSWORD, "permissions": rights}, {"user": "test", "password": "x"}]
            settings["authorization"] = {"users": users, "timeout": 30}
        (self.folder / "nats.conf").write_text(json.dumps(settings))

    def manifests(self, name: str = "nats") -> list[Document]:
        return broker_manifests(name, "nats", f"nats://{self.address}", self._tls)

    def store(self, name: str, *subjects: str, largest: int = -1) -> None:
        """Makes a stream of JetStream."""

        async def add(client: Client) -> None:
            config = StreamConfig(name, subjects=list(subjects), max_msg_size=largest, duplicate_window=120)
            await client.jetstream(timeout=PATIENCE).add_stream(config)
            await client.close()

        self._do(add(self._connect()))

    def publish(self, topic: str, events: Iterable[Any], headers: Mapping[str, str] | None = None) -> None:
        async def send(client: Client) -> None:
            for event in events:
                await client.publish(topic, encoded(event), headers=dict(headers) if headers else None)
            await client.flush(int(PATIENCE))
            await client.close()

        self._do(send(self._connect()))

    def publish_raw(self, topic: str, header: bytes, payload: bytes) -> None:
        """As a device would whose client checks nothing. Not for a `secure` server."""
        head = b"NATS/1.0\r\n%s\r\n\r\n" % header
        message = b"HPUB %s %d %d\r\n%s\r\n" % (topic.encode(), len(head), len(head + payload), head + payload)
        with socket.create_connection((HOST, self.port), PATIENCE) as connection, connection.makefile("rb") as lines:
            connection.sendall(b'CONNECT {"headers": true}\r\n%sPING\r\n' % message)
            assert b"PONG\r\n" in lines

    def subscribe(self, topic: str, stored: bool = True) -> Heard:
        """If `stored`, it reads the stream that has the subject, and so misses nothing across a restart."""
        heard, client = Heard(), self._connect()

        async def on_message(message: Msg) -> None:
            heard.append(Message(message.subject, message.data, dict(message.headers or {})))

        async def listen() -> None:
            if stored:
                context = client.jetstream(timeout=PATIENCE)
                await context.subscribe(topic, cb=on_message, durable=f"test-{len(self._clients)}")
            else:
                await client.subscribe(topic, cb=on_message)
            await client.flush(int(PATIENCE))

        self._clients.append(client)
        self._do(listen())
        return heard

    def _connect(self) -> Client:
        async def ignore(_: Exception) -> None:
            pass

        async def connect() -> Client:
            client, tls = Client(), self._tls
            login: Document = {"user": "test", "password": "x", "tls": tls.client_context()} if tls else {}
            patience: Document = {"connect_timeout": 30, "max_reconnect_attempts": -1, "reconnect_time_wait": 0.2}
            await client.connect(f"nats://{HOST}:{self.port}", error_cb=ignore, **patience, **login)
            return client

        return self._do(connect())

    def _do(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(PATIENCE)

    def __exit__(self, *failure: object) -> None:
        try:
            for client in self._clients:
                self._do(client.close())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            super().__exit__(*failure)
