"""The Python SDK, installed from the library that was built with the other binaries."""

import os
import sys
import sysconfig
from pathlib import Path

import yaml

from support.commands import ROOT, Document, run

SDK = ROOT / "element-images/python"
EXAMPLES = SDK / "examples"


def offline() -> dict[str, str]:
    """Variables under which pip needs neither cargo nor a network, and finds the tools' packages in any venv."""
    return {
        "PENSTOCK_PYTHON_LIBRARY": str(Path(os.environ["PENSTOCK_BIN"], "libpenstock_python.so")),
        "PYTHONPATH": sysconfig.get_path("purelib"),
        "PIP_NO_INDEX": "1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        # pip reads this one backwards.
        "PIP_NO_BUILD_ISOLATION": "0",
    }


def install_sdk(folder: Path) -> list[str]:
    """Builds its wheel and installs it in a folder. Returns words to put before a command that needs it."""
    variables = [f"{name}={value}" for name, value in offline().items()]
    run("env", *variables, sys.executable, "-m", "pip", "install", "--target", folder, SDK)
    return ["env", f"PYTHONPATH={folder}"]


def program(sdk: list[str], example: str) -> list[str]:
    """The command of one of the SDK's examples, to which `describe`, `pipe` or `host` may be added."""
    return [*sdk, sys.executable, "-m", "penstock_element", str(EXAMPLES / example / f"{example.replace('-', '_')}.py")]


def load_example(example: str, folder: Path) -> Document:
    """Packs `above` or `pump-score`, puts its image on the node, and returns its PipelineElement."""
    run(*install_sdk(folder / "sdk"), os.environ["PENSTOCK"], "element", "pack", EXAMPLES / example, "--to", folder)
    run(ROOT / "e2e/cluster/load", folder / f"{example}.tar")
    (folder / f"{example}.tar").unlink()
    return dict(yaml.safe_load((folder / f"{example}.yaml").read_text()))
