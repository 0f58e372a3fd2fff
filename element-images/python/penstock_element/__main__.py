"""The program of a module's elements: `python -m penstock_element MODULE [describe | pipe | host ...]`."""

import importlib
import importlib.util
import signal
import sys
from pathlib import Path
from types import ModuleType

from . import _native, _running
from ._definition import Definition, definition_of

USAGE = """usage: python -m penstock_element MODULE [COMMAND]

MODULE is the name or the file of the module that has the elements. The command `help` lists the others."""


def load(name: str) -> ModuleType:
    path = Path(name).absolute()
    if name.endswith(".py") or "/" in name:
        sys.path.insert(0, str(path.parent))
        name = path.stem
    if not name or name.startswith(".") or not importlib.util.find_spec(name.partition(".")[0]):
        sys.exit(f"error: there is no module `{name}`; install its project, or give the path of its file")
    return importlib.import_module(name)


def elements_of(module: ModuleType) -> list[Definition]:
    found = list(dict.fromkeys(filter(None, map(definition_of, vars(module).values()))))
    names = [it.name for it in found]
    if not found:
        sys.exit(f"error: nothing in `{module.__name__}` is decorated with `@element`")
    if twice := [name for name in names if names.count(name) > 1]:
        sys.exit(f"error: two elements are named `{twice[0]}`; rename one with `@element(name=...)`")
    return found


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        print(USAGE, file=sys.stderr)
        return 0 if sys.argv[1:] in (["-h"], ["--help"]) else 2
    module, *arguments = sys.argv[1:]
    # Standard output is for manifests and frames, so what an element prints goes to the log.
    sys.stdout = sys.stderr
    catalog = _running.offer(elements_of(load(module)))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(catalog, [sys.executable, "-m", "penstock_element", module], arguments)


if __name__ == "__main__":
    sys.exit(main())
