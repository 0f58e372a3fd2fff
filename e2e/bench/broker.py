"""One real Kafka on loopback, which all engines share."""

import os
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from .feeds import Record
from .processes import Processes, free_port, output_of


class Broker:
    def __init__(self, processes: Processes) -> None:
        self.processes = processes
        port = free_port()
        self.address = f"127.0.0.1:{port}"
        self._start()
        processes.wait_until("opening its port", lambda: _listens(port))
        # Quiet, since the clients would complain about the broker's starting and stopping.
        client: dict[str, Any] = {"bootstrap.servers": self.address, "log_level": 0}
        self._admin = AdminClient(client)
        self._producer = Producer(
            {
                **client,
                "transactional.id": "bench",
                "transaction.timeout.ms": 300_000,
                "compression.type": "lz4",
                "partitioner": "murmur2_random",
                "linger.ms": 50,
                "batch.size": 256 << 10,
                "queue.buffering.max.messages": 0,
                "delivery.report.only.error": True,
            }
        )
        self._producer.init_transactions()
        self._staging = False

    def _start(self) -> None:
        controller = f"127.0.0.1:{free_port()}"
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
            "advertised.listeners": f"PLAINTEXT://{self.address}",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": self.processes.folder / "data",
            "log.retention.ms": -1,
            "auto.create.topics.enable": "false",
            "group.initial.rebalance.delay.ms": 0,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
        }
        file = self.processes.folder / "server.properties"
        file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        jars = Path(os.environ["PENSTOCK_TOOLS"], "kafka/libs/*")
        java = ["java", "-Xmx1g", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", str(jars)]
        output_of(
            [*java, "kafka.tools.StorageTool", "format", "--cluster-id=penstock-benchmark-00A", f"--config={file}"]
        )
        self.processes.start([*java, "kafka.Kafka", file])

    def create_topic(self, name: str, partitions: int, *, compacted: bool = False) -> None:
        topic = NewTopic(name, partitions, config={"cleanup.policy": "compact" if compacted else "delete"})
        self._admin.create_topics([topic])[name].result()

    def stage(self, topic: str, records: Sequence[Record]) -> None:
        """Writes records that no reader sees until `release`."""
        if not self._staging:
            self._producer.begin_transaction()
            self._staging = True
        produce = self._producer.produce
        for key, value in records:
            produce(topic, value, key)
        self._producer.flush()

    def release(self) -> None:
        if self._staging:
            self._producer.commit_transaction()
            self._staging = False


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
