"""Lists what goes into a project's image, as JSON: this Python, the project's module, and the packages that it needs.

`penstock element pack` runs it in the project's folder, with the name of a folder for files that it has to make.
"""

import json
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from contextlib import redirect_stdout
from importlib import metadata
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path

from .__main__ import elements_of, load

HOME = Path("/opt/element")
UNUSED = {"site-packages", "dist-packages", "test", "idlelib", "tkinter", "turtledemo", "ensurepip", "lib2to3"}
REQUIREMENT = re.compile(r"\s*([\w.-]+)\s*(?:\[(.*?)\])?(?:\s*@\s*\S+|[^;]*)\s*;?(.*)")

Files = Iterator[tuple[Path, Path]]


def files_in(folder: Path, left_out: set[str]) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if entry.name not in {"__pycache__", *left_out} and not entry.name.startswith("."):
            yield from files_in(entry, set()) if entry.is_dir() else filter(Path.is_file, [entry])


def standard_library() -> Files:
    """It stays where it is, since that is where the interpreter looks for it."""
    folders = {Path(os.__file__).parent, *(Path(it) for it in sys.path if it.endswith("lib-dynload"))}
    for folder in sorted(it.resolve() for it in folders if it.is_dir()):
        unused = UNUSED | {it.name for pattern in ("config-*", "lib-dynload") for it in folder.glob(pattern)}
        yield from ((it, it) for it in files_in(folder, unused) if not it.name.startswith(("_tkinter", "_test")))


def packages(requirements: list[str], extras: set[str], seen: set[tuple[str, str]]) -> Files:
    """The installed versions, which are those that the project was tested with."""
    for found in filter(None, map(REQUIREMENT.match, requirements)):
        name, its_extras, marker = found.groups("")
        only_for = set(re.findall(r"""extra\s*==\s*["'](.*?)["']""", marker))
        if (only_for and not only_for & extras) or (name, its_extras) in seen:
            continue
        seen.add((name, its_extras))
        try:
            package = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            if marker:
                continue
            sys.exit(f"error: `{name}` is not installed for {sys.executable}; run `pip install -e .` first")
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if not package.files or origin.get("dir_info", {}).get("editable"):
            sys.exit(f"error: the files of `{name}` are not known; install it with pip, and without `-e`")
        inside = (it for it in package.files if ".." not in it.parts and it.parent.name != "__pycache__")
        yield from ((Path(it.locate()), HOME / it) for it in inside if Path(it.locate()).is_file())
        yield from packages(package.requires or [], set(re.findall(r"[\w.-]+", its_extras)), seen)


def bytecode(files: dict[Path, Path], scratch: Path) -> Files:
    """An image's files have no times, so Python must be told to trust their bytecode. Compiling takes seconds."""
    for number, (target, source) in enumerate(files.items()):
        if source.suffix == ".py" and (cache := Path(cache_from_source(str(source)))).is_file():
            code, status = cache.read_bytes(), source.stat()
            stamp = b"".join((int(it) % 2**32).to_bytes(4, "little") for it in (0, status.st_mtime, status.st_size))
            if code.startswith(MAGIC_NUMBER + stamp):
                # The flags of PEP 552: based on a hash, which is not checked.
                (copy := scratch / f"{number}.pyc").write_bytes(MAGIC_NUMBER + (1).to_bytes(12, "little") + code[16:])
                yield copy, target.parent / "__pycache__" / cache.name


def main(scratch: Path) -> dict[str, object]:
    try:
        settings = tomllib.loads(Path("pyproject.toml").read_text())
        project, named = settings["project"], settings.get("tool", {}).get("flit", {}).get("module", {})
        name = named.get("name") or re.sub("[-.]", "_", project["name"])
    except (tomllib.TOMLDecodeError, KeyError) as error:
        sys.exit(f"error: pyproject.toml needs a [project] with a name: {error}")
    module = load(name)
    elements_of(module)
    path = Path(module.__file__ or "")
    own = files_in(path.parent, set()) if path.stem == "__init__" else [path]
    root = path.parents[path.stem == "__init__"]
    needed = packages(["penstock-element", *project.get("dependencies", [])], set(), set())
    pairs = [*standard_library(), *needed, *((it, HOME / it.relative_to(root)) for it in own)]
    files = {target: source for source, target in pairs}
    _check_imports(set(files.values()))
    interpreter = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    files |= {target: source for source, target in bytecode(files, scratch)} | {interpreter: interpreter}
    return {
        "module": name,
        "home": str(HOME),
        "interpreter": str(interpreter),
        "files": {str(target): str(source) for target, source in files.items()},
    }


def _check_imports(packed: set[Path]) -> None:
    """A package may import what it can do without, so only a warning is certain to be right."""
    tops = {name: getattr(it, "__file__", None) for name, it in list(sys.modules.items()) if "." not in name}
    for name, file in tops.items():
        if file and not name.startswith(("_", "sitecustomize")) and not {Path(file), Path(file).resolve()} & packed:
            print(f"warning: `{name}` is imported, but not packed; add it to `dependencies`", file=sys.stderr)


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        layout = main(Path(sys.argv[1]))
    print(json.dumps(layout))
