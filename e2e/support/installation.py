"""A second installation of the chart, for tests that need other values than the cluster's own."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml

from support import operator
from support.commands import ROOT, Document, attempt, run
from support.namespace import SYSTEM, Namespace
from support.pods import Pod
from support.waiting import PATIENCE

CHART = ROOT / "charts/penstock"
RELEASE = "second-penstock"


def render(values: Document, *flags: str) -> list[Document]:
    """The chart's documents."""
    text = run("helm", "template", "penstock", CHART, "--values=-", *flags, stdin=yaml.safe_dump(values))
    return [document for document in yaml.safe_load_all(text) if document]


class Installation:
    """Serves only the namespaces that it is given. The cluster's own operator rests meanwhile, so other pods stay."""

    def __init__(self, home: Namespace, folder: Path, undo: ExitStack) -> None:
        self.home, self.undo = home, undo
        self.served: list[Namespace] = []
        # The CRDs belong to the cluster's own release.
        self.chart = shutil.copytree(CHART, folder / "chart", ignore=shutil.ignore_patterns("crds"))

    @classmethod
    @contextmanager
    def prepared(cls, home: Namespace, folder: Path) -> Iterator["Installation"]:
        with ExitStack() as undo:
            yield cls(home, folder, undo)

    def install(self, *served: Namespace, **values: Document | None) -> None:
        """Installs or upgrades. Without other `kafka` values, it uses the cluster's broker. `None` leaves a key out."""
        if not self.served:
            self.undo.enter_context(operator.scaled(0))
            self.undo.callback(self._remove)
        self.served = list(served)
        defaults = {
            "namespaces": [namespace.name for namespace in served],
            "kafka": {"bootstrapServers": f"penstock-kafka.{SYSTEM.name}.svc:9092"},
        }
        flags = ["--namespace", self.home.name, "--install", "--wait", f"--timeout={PATIENCE}s", "--values=-"]
        stated = {key: value for key, value in (defaults | values).items() if value is not None}
        run("helm", "upgrade", RELEASE, self.chart, *flags, stdin=yaml.safe_dump(stated))

    def uninstall(self) -> str:
        return run("helm", "uninstall", RELEASE, "--namespace", self.home.name, "--wait", "--ignore-not-found")

    def operator(self) -> Pod:
        (pod,) = self.home.pods("app.kubernetes.io/component=operator")
        return pod

    def _remove(self) -> None:
        deletion = ["delete", "pipelines,eventstreams", "--all"]
        for wait in ("--wait=false", "--timeout=60s"):
            for namespace in self.served:
                attempt("kubectl", "--namespace", namespace.name, *deletion, wait)
        self.uninstall()
