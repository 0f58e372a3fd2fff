"""Elements that exist to go wrong, each with its image on the node."""

import os
from pathlib import Path

import yaml

from support.commands import ROOT, Document, load_image
from support.manifests import resource

FORMER = os.environ.get("PENSTOCK_FORMER", "")
FORMER_VERSION = FORMER and yaml.safe_load(Path(FORMER, "charts/penstock/Chart.yaml").read_text())["version"]


def faulty(name: str) -> Document:
    """`poison` dies of a value, `slow` sleeps for as many milliseconds as each says, `liar` breaks its promises."""
    return _described("element.yaml" if name == "poison" else f"{name}.yaml", _image("poison"))


def former_poison() -> Document:
    """As the former release built it."""
    element = _described("element.yaml", load_image("former-poison", Path(FORMER, "target/release/examples/poison")))
    del element["spec"]["contractVersion"]
    return element


def plain() -> Document:
    """A sink that answers its probes, and nothing else."""
    return resource("PipelineElement", "plain", role="sink", image=_image("plain"), inputs=[{"name": "in"}])


def _image(example: str) -> str:
    return load_image(example, Path(os.environ["PENSTOCK_BIN"], "examples", example))


def _described(file: str, image: str) -> Document:
    element: Document = yaml.safe_load((ROOT / "element-images/standard/examples/poison" / file).read_text())
    element["spec"]["image"] = image
    return element
