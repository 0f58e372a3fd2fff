"""The elements of `element-images/jvm`, which are built only for the tests that need them."""

import functools
import os
from pathlib import Path

from support.commands import ROOT, run


@functools.cache
def load_jvm_image(module: str) -> str:
    """Puts a module's image on the node, unless it is there, and returns the image's name."""
    return run(ROOT / "e2e/cluster/load", module).strip()


@functools.cache
def jvm_command(module: str) -> tuple[str, ...]:
    """What runs a module's program outside a cluster."""
    run(ROOT / "element-images/jvm/build", module)
    folder = Path(os.environ["PENSTOCK_BIN"], "jvm", module)
    return "java", "-XX:TieredStopAtLevel=1", "-cp", f"{folder}/*", f"@{folder}/java.args"
