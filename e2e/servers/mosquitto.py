"""Mosquitto, an MQTT broker, with Paho as its client."""

import getpass
import secrets
import signal
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from paho.mqtt.client import Client, ConnectFlags, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from servers.broker import PASSWORD, USERNAME, Heard, Message, broker_manifests, encoded
from servers.certificates import Certificates
from servers.process import HOST, TOOLS, Server, free_port
from support.commands import Document, run
from support.waiting import PATIENCE, wait_for


class Mosquitto(Server):
    """It keeps sessions and retained messages across `stop()`. If `secure`, pods may not use `forbidden/#`."""

    def __init__(self, folder: Path, secure: bool = False, settings: str = "") -> None:
        super().__init__([TOOLS / "servers/sbin/mosquitto", "-c", "mosquitto.conf"], folder, free_port())
        self._tls = Certificates(folder) if secure else None
        self._own_port = free_port() if secure else self.port
        self._clients: list[Client] = []
        lines = ["per_listener_settings true", f"user {getpass.getuser()}", "persistence true", "set_tcp_nodelay true"]
        lines += ["max_queued_messages 0", "log_type error", "log_type notice", "log_type subscribe", settings]
        lines += [f"listener {self._own_port} {HOST}", "allow_anonymous true"]
        if tls := self._tls:
            run(TOOLS / "servers/bin/mosquitto_passwd", "-b", "-c", folder / "passwords", USERNAME, PASSWORD)
            (folder / "rights").write_text(f"user {USERNAME}\ntopic deny forbidden/#\ntopic readwrite #\n")
            lines += [f"listener {self.port} {HOST}", "password_file passwords", "acl_file rights"]
            lines += [f"cafile {tls.ca}", f"certfile {tls.certificate}", f"keyfile {tls.key}"]
            lines += ["require_certificate true"]
        (folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def manifests(self, name: str = "mqtt", **spec: object) -> list[Document]:
        return broker_manifests(name, "mqtt", self.address, self._tls, **spec)

    def forget(self) -> None:
        """Stops it, and throws its sessions and retained messages away."""
        self.stop(signal.SIGKILL)
        (self.folder / "mosquitto.db").unlink(missing_ok=True)

    def wait_subscribed(self, topic: str) -> None:
        """Until a client has subscribed to exactly this since the server's last start. What comes earlier is lost."""

        def probe() -> bool:
            return f" 1 {topic}\n" in self.log.read_text()[self._log_start :]

        wait_for(f"a subscription to {topic}", probe, every=0.1)

    def start(self) -> "Mosquitto":
        self._log_start = len(self.log.read_text()) if self.log.exists() else 0
        return super().start()

    def publish(
        self,
        topic: str,
        events: Iterable[Any],
        retain: bool = False,
        qos: int = 1,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTProtocolVersion.MQTTv5)
        connected = threading.Event()
        client.on_connect = lambda *_: connected.set()
        client.connect(HOST, self._own_port)
        client.loop_start()
        assert connected.wait(PATIENCE)
        properties = _properties(PacketTypes.PUBLISH, UserProperty=list(headers.items())) if headers else None
        for sent in [client.publish(topic, encoded(event), qos, retain, properties) for event in events]:
            sent.wait_for_publish(PATIENCE)
        client.disconnect()
        client.loop_stop()

    def subscribe(self, topic: str) -> Heard:
        heard, subscribed = Heard(), threading.Event()

        def on_message(_: Client, __: object, message: MQTTMessage) -> None:
            headers = dict(getattr(message.properties, "UserProperty", []))
            heard.append(Message(message.topic, bytes(message.payload), headers))

        def on_connect(client: Client, _: object, flags: ConnectFlags, *__: object) -> None:
            if not flags.session_present:
                client.subscribe(topic, 1)

        client = Client(CallbackAPIVersion.VERSION2, secrets.token_hex(8), protocol=MQTTProtocolVersion.MQTTv5)
        client.on_connect = on_connect
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = on_message
        client.reconnect_delay_set(1, 1)
        lasting = _properties(PacketTypes.CONNECT, SessionExpiryInterval=3600)
        client.connect(HOST, self._own_port, clean_start=False, properties=lasting)
        client.loop_start()
        self._clients.append(client)
        assert subscribed.wait(PATIENCE)
        return heard

    def __exit__(self, *failure: object) -> None:
        for client in self._clients:
            client.disconnect()
            client.loop_stop()
        super().__exit__(*failure)


def _properties(packet: int, **values: object) -> Properties:
    properties = Properties(packet)  # type: ignore[no-untyped-call]
    for name, value in values.items():
        setattr(properties, name, value)
    return properties
