"""The build backend: a wheel of the package and the Rust library.

It runs cargo, unless $PENSTOCK_PYTHON_LIBRARY names a libpenstock_python.so that is built already.
"""

import base64
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def _library() -> Path:
    if built := os.environ.get("PENSTOCK_PYTHON_LIBRARY"):
        if not Path(built).is_file():
            sys.exit(f"error: PENSTOCK_PYTHON_LIBRARY is {built}, which is no file; give an absolute path, or unset it")
        return Path(built)
    if not shutil.which("cargo"):
        sys.exit("error: cargo is not on the PATH; install Rust with rustup, or install a wheel of penstock-element")
    # All packages, so that dependencies get the features that they have in `make build`, and are built once.
    cargo = ["cargo", "build", "--workspace", "--lib", "--locked", "--release"]
    printed = subprocess.check_output([*cargo, "--message-format=json-render-diagnostics"], cwd=ROOT, text=True)
    files = (Path(file) for line in printed.splitlines() for file in json.loads(line).get("filenames", []))
    return next(file for file in files if file.stem == "libpenstock_python")


def _metadata(version: str) -> str:
    project = tomllib.loads((HERE / "pyproject.toml").read_text())["project"]
    lines = ["Metadata-Version: 2.1", f"Name: {project['name']}", f"Version: {version}"]
    lines += [f"Summary: {project['description']}", f"License: {project['license']}"]
    lines += [f"Requires-Python: {project['requires-python']}"]
    for extra, requirements in project["optional-dependencies"].items():
        lines += [f"Provides-Extra: {extra}", *(f'Requires-Dist: {it}; extra == "{extra}"' for it in requirements)]
    return "\n".join([*lines, ""])


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    version = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
    name, tag = f"penstock_element-{version}", f"cp311-abi3-{re.sub('[-.]', '_', sysconfig.get_platform())}"
    sources = sorted(it for it in (HERE / "penstock_element").iterdir() if it.suffix in (".py", ".pyi", ".typed"))
    files = {str(source.relative_to(HERE)): source.read_bytes() for source in sources} | {
        "penstock_element/_native.abi3.so": _library().read_bytes(),
        f"{name}.dist-info/LICENSE": (ROOT / "LICENSE").read_bytes(),
        f"{name}.dist-info/METADATA": _metadata(version).encode(),
        f"{name}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
    }
    record = "".join(f"{path},sha256={_digest(content)},{len(content)}\n" for path, content in files.items())
    files[f"{name}.dist-info/RECORD"] = f"{record}{name}.dist-info/RECORD,,\n".encode()
    with zipfile.ZipFile(Path(wheel_directory, f"{name}-{tag}.whl"), "w") as wheel:
        for path, content in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return f"{name}-{tag}.whl"
