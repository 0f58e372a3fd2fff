"""The command line, as one user of one namespace runs it."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.commands import attempt, kubectl_json
from support.namespace import Namespace

PENSTOCK = os.environ.get("PENSTOCK", "penstock")


@dataclass(frozen=True)
class Running:
    """A command in the background."""

    process: subprocess.Popen[bytes]
    stdout: Path
    stderr: Path

    def lines(self) -> list[Any]:
        """The whole lines of JSON that it has printed."""
        return [json.loads(line) for line in self.stdout.read_text().split("\n")[:-1]]

    def said(self, words: str) -> int:
        return self.stderr.read_text().count(words)


@dataclass(frozen=True)
class Cli:
    namespace: Namespace
    flags: tuple[str, ...] = ()

    def command(self, *arguments: str | Path) -> list[str | Path]:
        return [PENSTOCK, *arguments, "--namespace", self.namespace.name, *self.flags]

    def run(self, *arguments: str | Path, status: int = 0, stdin: str = "") -> subprocess.CompletedProcess[str]:
        done = attempt(*self.command(*arguments), stdin=stdin)
        assert done.returncode == status, f"status {done.returncode}: {done.stdout}{done.stderr}"
        return done

    def json(self, *arguments: str | Path, status: int = 0, stdin: str = "") -> Any:
        return json.loads(self.run(*arguments, "--output=json", status=status, stdin=stdin).stdout)

    def letters(self, pipeline: str, *flags: str) -> list[Any]:
        lines = self.run("dead-letters", pipeline, "--output=json", *flags).stdout
        return [json.loads(line) for line in lines.splitlines()]

    @contextmanager
    def start(self, folder: Path, *arguments: str | Path) -> Iterator[Running]:
        stdout, stderr = folder / "stdout", folder / "stderr"
        with stdout.open("w") as out, stderr.open("w") as err:
            process = subprocess.Popen(self.command(*arguments), stdout=out, stderr=err)
        try:
            yield Running(process, stdout, stderr)
        finally:
            process.kill()
            process.wait()

    def as_user(self, folder: Path, *roles: str) -> "Cli":
        """With the kubeconfig of a new account that has these of the chart's roles in the namespace."""
        name = "-".join(roles)
        self.namespace.kubectl("create", "serviceaccount", name)
        for role in roles:
            binding = [f"--clusterrole=penstock-{role}", f"--serviceaccount={self.namespace.name}:{name}"]
            self.namespace.kubectl("create", "rolebinding", f"{name}.{role}", *binding)
        config = kubectl_json("config", "view", "--minify", "--flatten")
        config["users"][0]["user"] = {"token": self.namespace.kubectl("create", "token", name).strip()}
        path = folder / f"{name}.kubeconfig"
        path.write_text(json.dumps(config))
        return Cli(self.namespace, ("--kubeconfig", str(path)))
