"""A Kafka that is not the installation's own, with librdkafka's Python binding as its client."""

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.cimpl import OFFSET_BEGINNING

from servers.broker import PASSWORD, USERNAME, Heard, Message, broker_manifests
from servers.certificates import Certificates
from servers.process import HOST, TOOLS, Server, free_port
from support.commands import Document, run
from support.kafka import Kafka

SECURITY = "org.apache.kafka.common.security"


class SecondKafka(Server):
    """If `secure`, pods need TLS, and SCRAM-SHA-512 or PLAIN."""

    def __init__(self, folder: Path, secure: bool = False) -> None:
        java = ["java", "-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", str(TOOLS / "kafka/libs/*")]
        java.append("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
        super().__init__([*java, "kafka.Kafka", "server.properties"], folder, free_port())
        own, controller = f"{HOST}:{free_port()}", f"{HOST}:{free_port()}"
        self._tls = Certificates(folder) if secure else None
        self._ended = threading.Event()
        self._readers: list[threading.Thread] = []
        doors, guard = f"OWN://{own},PODS://{self.address}", "SASL_SSL" if secure else "PLAINTEXT"
        settings: dict[str, object] = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "listeners": f"{doors},CONTROLLER://{controller}",
            "advertised.listeners": doors,
            "listener.security.protocol.map": f"OWN:PLAINTEXT,CONTROLLER:PLAINTEXT,PODS:{guard}",
            "inter.broker.listener.name": "OWN",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": folder / "data",
            "log.cleaner.dedupe.buffer.size": 1 << 21,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
        }
        if tls := self._tls:
            (folder / "server.pem").write_text(tls.key.read_text() + tls.certificate.read_text())
            plain = f'{SECURITY}.plain.PlainLoginModule required user_{USERNAME}="{PASSWORD}";'
            settings |= {
                "ssl.keystore.type": "PEM",
                "ssl.keystore.location": folder / "server.pem",
                "sasl.enabled.mechanisms": "SCRAM-SHA-512,PLAIN",
                "listener.name.pods.scram-sha-512.sasl.jaas.config": f"{SECURITY}.scram.ScramLoginModule required;",
                "listener.name.pods.plain.sasl.jaas.config": plain,
            }
        file = folder / "server.properties"
        file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        user = f"--add-scram=SCRAM-SHA-512=[name={USERNAME},password={PASSWORD}]"
        run(*java, "kafka.tools.StorageTool", "format", "--cluster-id=penstock-second-kafkaA", f"--config={file}", user)
        self.client = Kafka(own)

    def manifests(self, name: str = "kafka", **spec: object) -> list[Document]:
        return broker_manifests(name, "kafka", self.address, self._tls, **spec)

    def publish(self, topic: str, events: Iterable[Any]) -> None:
        self.client.produce(topic, events)

    def subscribe(self, topic: str) -> Heard:
        """To the first partition. A record's key is in the header `key`."""
        heard = Heard()

        def read() -> None:
            consumer = Consumer(self.client.settings() | {"group.id": "tests", "enable.auto.commit": False})
            consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
            while not self._ended.is_set():
                if (record := consumer.poll(0.1)) and not record.error():
                    found: dict[str, Any] = dict(record.headers() or []) | {"key": record.key() or b""}
                    headers = {name: value.decode() for name, value in found.items()}
                    heard.append(Message(topic, record.value() or b"", headers))
            consumer.close()

        self._readers.append(threading.Thread(target=read, daemon=True))
        self._readers[-1].start()
        return heard

    def __exit__(self, *failure: object) -> None:
        self._ended.set()
        for reader in self._readers:
            reader.join()
        super().__exit__(*failure)
