"""The examples' own tests, as far as a cluster can repeat them."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import yaml
from confluent_kafka import Consumer, TopicPartition

from support.commands import ROOT, Document, run
from support.kafka import Kafka
from support.namespace import ManifestLoader, Namespace
from support.waiting import PATIENCE

PENSTOCK = os.environ.get("PENSTOCK", "penstock")


@dataclass(frozen=True)
class Example:
    """The first test that a folder of deploy/examples has for a pipeline."""

    folder: Path
    pipeline: str

    def __str__(self) -> str:
        return f"{self.folder.name}/{self.pipeline}"

    def transcript(self) -> Document:
        """What went in and came out in one process. That has met the test's expectations, or the command fails."""
        verdicts = json.loads(run(PENSTOCK, "test", self.folder, "--output=json", "--transcripts"))["tests"]
        return dict(next(verdict["transcript"] for verdict in verdicts if verdict["pipeline"] == self.pipeline))

    def manifests(self, namespace: Namespace) -> list[Document]:
        """With the pipeline last. Each stream, also one that another pipeline exports, is a topic of the test's own."""
        documents = namespace.manifests(_text(self.folder))
        plans = json.loads(run(PENSTOCK, "plan", self.folder, "--output=json"))["pipelines"]
        documents += [export for plan in plans if plan["name"] != self.pipeline for export in plan["exports"]]
        for document in documents:
            document["metadata"].pop("namespace", None)
            if document["kind"] == "EventStream":
                spec = document["spec"]
                for key in ("adapter", "export", "site"):
                    spec.pop(key, None)
                spec["grounding"] = {"format": "json", "topic": namespace.topic(f"in.{document['metadata']['name']}")}
                # Waiting for a killed pod must not count as a silence, in which time would run on.
                spec["time"] = spec.get("time", {}) | {"idleAfter": "never"}
        pipelines = {it["metadata"]["name"]: it for it in documents if it["kind"] == "Pipeline"}
        return [*(it for it in documents if it["kind"] != "Pipeline"), pipelines[self.pipeline]]


def _text(folder: Path) -> str:
    return "\n---\n".join(path.read_text() for path in sorted(folder.glob("*.yaml")))


def examples() -> list[Example]:
    """All but those on Penstock's lifecycle events, which only the operator writes."""
    found = []
    for folder in sorted(path.parent for path in ROOT.glob("deploy/examples/*/tests")):
        documents = [document for document in yaml.load_all(_text(folder), ManifestLoader) if document]
        if not any("lifecycle" in document.get("spec", {}) for document in documents):
            found += [Example(folder, it["metadata"]["name"]) for it in documents if it["kind"] == "Pipeline"]
    return found


def committed(kafka: Kafka, group: str, topic: str) -> int:
    """How many of the topic's records a stage has committed. It copies that to this group afterwards."""
    consumer = Consumer(kafka.settings() | {"group.id": f"{group}.lag", "enable.auto.commit": False})
    try:
        return max(0, int(consumer.committed([TopicPartition(topic, 0)], PATIENCE)[0].offset))
    finally:
        consumer.close()
