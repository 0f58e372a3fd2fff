"""Elements that exist to go wrong, each with its image on the node."""

import os
from pathlib import Path

import yaml

from support.commands import ROOT, Document, load_image
from support.manifests import resource


def faulty(name: str) -> Document:
    """`poison`, which dies of a value, or `slow`, which sleeps for as many milliseconds as each says."""
    file = ROOT / "element-images/standard/examples/poison" / ("element.yaml" if name == "poison" else f"{name}.yaml")
    element: Document = yaml.safe_load(file.read_text())
    element["spec"]["image"] = _image("poison")
    return element


def plain() -> Document:
    """A sink that answers its probes, and nothing else."""
    return resource("PipelineElement", "plain", role="sink", image=_image("plain"), inputs=[{"name": "in"}])


def _image(example: str) -> str:
    return load_image(example, Path(os.environ["PENSTOCK_BIN"], "examples", example))
