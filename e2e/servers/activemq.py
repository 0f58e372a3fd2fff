"""ActiveMQ Classic. Pods speak AMQP to it, and the test speaks OpenWire through ActiveMQ's own JMS client."""

import base64
import json
import subprocess
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from servers.broker import PASSWORD, USERNAME, Heard, Message, broker_manifests
from servers.certificates import Certificates
from servers.process import HOST, TOOLS, Server, free_port
from support.commands import Document, run
from support.waiting import PATIENCE

JARS = TOOLS / "activemq/libs/*"
SMALL = ["-Xmx192m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


class MapMessage(dict[str, Any]):
    """An event that is to be sent as one."""


class ActiveMq(Server):
    def __init__(self, folder: Path, secure: bool = False) -> None:
        port, self._openwire = free_port(), f"tcp://{HOST}:{free_port()}"
        self._tls = Certificates(folder) if secure else None
        # Without this, a JMS client gets each message of AMQP as its raw bytes.
        door = f"{HOST}:{port}?transport.transformer=jms"
        self._java = ["java", *SMALL, "-cp", f"{JARS}:{folder}"]
        command = [*self._java, "ActiveMq", "broker", f"amqp://{door}", self._openwire]
        if tls := self._tls:
            export = ["-in", str(tls.certificate), "-inkey", str(tls.key), "-passout", "pass:secret"]
            run("openssl", "pkcs12", "-export", *export, "-out", folder / "server.p12")
            store = ["-Djavax.net.ssl.keyStore=server.p12", "-Djavax.net.ssl.keyStorePassword=secret"]
            urls = [f"amqp+ssl://{door}", self._openwire]
            command = [*self._java, *store, "ActiveMq", "broker", *urls, USERNAME, PASSWORD]
        super().__init__(command, folder, port)
        source = Path(__file__).with_name("ActiveMq.java")
        run("javac", *(f"-J{flag}" for flag in SMALL), "-cp", JARS, "-d", folder, source)
        self._client: subprocess.Popen[str] | None = None
        self._answers = threading.Semaphore(0)
        self._heard: defaultdict[str, Heard] = defaultdict(Heard)

    def manifests(self, name: str = "jms") -> list[Document]:
        return broker_manifests(name, "jms", f"{'amqps' if self._tls else 'amqp'}://{self.address}", self._tls)

    def publish(self, topic: str, events: Iterable[Any], headers: Mapping[str, object] | None = None) -> None:
        """Bytes make a BytesMessage, and other events a TextMessage unless they are a `MapMessage`."""

        def stated(event: Any) -> Document:
            if isinstance(event, bytes):
                return {"bytes": base64.b64encode(event).decode()}
            return {"map": event} if isinstance(event, MapMessage) else {"text": json.dumps(event)}

        self._order(topic=topic, messages=[stated(event) for event in events], headers=headers or {})

    def subscribe(self, topic: str) -> Heard:
        """A message has the headers `type` (`text` or `binary`), `deliveryMode` and `penstock-id`."""
        heard = self._heard[topic]
        self._order(topic=topic)
        return heard

    def _order(self, **order: object) -> None:
        if not self._client:
            command = [*self._java, "ActiveMq", "client", self._openwire]
            self._client = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            threading.Thread(target=self._listen, args=[self._client.stdout], daemon=True).start()
        print(json.dumps(order), file=self._client.stdin, flush=True)
        assert self._answers.acquire(timeout=PATIENCE), "the JMS client does not answer"

    def _listen(self, lines: Iterable[str]) -> None:
        for said in map(json.loads, lines):
            if said:
                message = Message(said["topic"], base64.b64decode(said["payload"]), said["headers"])
                self._heard[message.topic].append(message)
            else:
                self._answers.release()

    def __exit__(self, *failure: object) -> None:
        if self._client:
            self._client.kill()
            self._client.wait()
        super().__exit__(*failure)
