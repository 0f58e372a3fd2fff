"""Follows a page of the manual as its reader would, block by block. The line that opens a block says what happens:

| opening | the block |
|---|---|
| `sh` | is run by bash, and must succeed. Its folder and exported variables last |
| `sh fails` | likewise, but must fail |
| `sh cluster` | likewise, in the test's namespace; without one, the tutorial ends here |
| `text output` | has lines that the last command printed, in this order; `...` stands for any text |
| `LANGUAGE file=PATH` | is written to that file |
| `LANGUAGE in=PATH` | must be part of that file |

Any other block is passed over, such as one that opens with `sh untested`.
"""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.commands import ROOT, kubectl, run
from support.namespace import Namespace

BLOCK = re.compile(r"^```(\S+) *(.*?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Shell:
    """Commands that follow each other in one terminal."""

    environment: dict[str, str]
    memory: Path

    @classmethod
    def open(cls, folder: Path, namespace: Namespace | None = None, **variables: str) -> "Shell":
        """In a new folder inside `folder`, with `penstock` on the PATH and the checkout in $PENSTOCK_SDK."""
        (folder / "home").mkdir()
        environment = os.environ | {"PWD": str(folder / "home"), "PENSTOCK_SDK": str(ROOT)} | variables
        environment["PATH"] = f"{Path(os.environ['PENSTOCK']).parent}:{environment['PATH']}"
        if namespace:
            config = folder / "kubeconfig"
            config.write_text(kubectl("config", "view", "--raw", "--flatten"))
            run("kubectl", "--kubeconfig", config, "config", "set-context", "--current", "--namespace", namespace.name)
            environment["KUBECONFIG"] = str(config)
        return cls(environment, folder / "environment")

    @property
    def folder(self) -> Path:
        return Path(self.environment["PWD"])

    def run(self, script: str, fails: bool = False) -> str:
        """Returns standard output and standard error together."""
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", f'{script}\nenv -0 >"$0"', self.memory],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=3600,
            check=False,
        )
        assert bool(done.returncode) == fails, f"{script}\nended with {done.returncode}:\n{done.stdout}"
        if not fails:
            self.environment = dict(entry.split("=", 1) for entry in self.memory.read_text().split("\0")[:-1])
        return done.stdout


def follow(page: str, folder: Path, namespace: Namespace | None = None, **variables: str) -> Shell:
    """Follows docs/PAGE, and returns the shell as the reader leaves it."""
    shell, printed = Shell.open(folder, namespace, **variables), None
    for language, manner, text in BLOCK.findall((ROOT / "docs" / page).read_text()):
        if manner == "cluster" and not namespace:
            break
        if language == "sh" and manner in ("", "fails", "cluster"):
            printed = shell.run(text, fails=manner == "fails")
        elif manner == "output":
            assert_shows(printed or "", text)
        elif manner.startswith("file="):
            path = shell.folder / manner.removeprefix("file=")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        elif manner.startswith("in="):
            assert text in (shell.folder / manner.removeprefix("in=")).read_text(), f"not {manner}:\n{text}"
    assert printed is not None, f"{page} has no commands"
    return shell


def assert_shows(printed: str, shown: str) -> None:
    lines = iter(printed.splitlines())
    for wanted in shown.splitlines():
        pattern = ".*".join(map(re.escape, wanted.strip().split("...")))
        assert any(re.fullmatch(pattern, line.strip()) for line in lines), f"no line `{wanted}` in:\n{printed}"
