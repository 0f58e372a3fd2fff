"""A git repository laid out as deploy/gitops, and what Flux and Argo CD do with one."""

import json
import shutil
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

import yaml

from support.commands import ROOT, Document, attempt, kubectl, run
from support.namespace import Namespace

LAYOUT = ROOT / "deploy/gitops"


class Repository:
    def __init__(self, folder: Path, namespace: Namespace) -> None:
        """The namespace `plant`, and its topics, become the test's."""
        self.folder, self.namespace = shutil.copytree(LAYOUT, folder / "pipelines"), namespace
        for path in self.folder.rglob("*.yaml"):
            text = path.read_text().replace("namespace: plant", f"namespace: {namespace.name}")
            path.write_text(text.replace("topic: plant.", f"topic: {namespace.topic('')}"))
        self.git("init", "--initial-branch=main")
        self.commit()

    def git(self, *arguments: str) -> str:
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        return run("git", "-C", self.folder, *author, *arguments)

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--message=Change the plant")

    def edit(self, file: str, old: str, new: str) -> None:
        text = (self.folder / file).read_text()
        assert old in text, text
        (self.folder / file).write_text(text.replace(old, new))

    def check(self) -> CompletedProcess[str]:
        """The pull-request check, of the work tree against `main`."""
        return attempt("bash", "-c", 'PATH=$PENSTOCK_BIN:$PATH exec "$0" main 2>&1', self.folder / "check")

    def build(self) -> list[Document]:
        """Production, from a fresh clone: only what is committed counts."""
        clone = self.folder.with_name("clone")
        shutil.rmtree(clone, ignore_errors=True)
        run("git", "clone", self.folder, clone)
        return list(yaml.safe_load_all(kubectl("kustomize", clone / "environments/production/plant")))

    def sync(self, documents: list[Document] | None = None) -> None:
        """Applies on the server's side, without forcing conflicts, and prunes."""
        command = ["kubectl", "--namespace", self.namespace.name, "apply", "--filename=-", "--server-side"]
        flags = ["--field-manager=gitops", "--prune", "--applyset=configmap/gitops"]
        run("env", "KUBECTL_APPLYSET=true", *command, *flags, stdin=yaml.safe_dump_all(documents or self.build()))


def argo_health(resource: Document) -> str:
    """`STATUS: MESSAGE`, by the script that the component gives Argo CD for this kind, in as bare a Lua 5.1."""
    files = yaml.safe_load((LAYOUT / "argocd/health/kustomization.yaml").read_text())["configMapGenerator"][0]["files"]
    script = dict(file.split("=") for file in files)[f"resource.customizations.health.penstock.dev_{resource['kind']}"]
    program = f"""
        local script = assert(loadfile({_lua(str(LAYOUT / "argocd/health" / script))}))
        getmetatable("").__index = nil
        local health = setfenv(script, {{obj = {_lua(resource)}, ipairs = ipairs, pairs = pairs}})()
        io.write(health.status, ": ", health.message)
    """
    return run("lua", "-", stdin=program)


def _lua(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"[{_lua(key)}]={_lua(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "{" + ",".join(map(_lua, value)) + "}"
    return "nil" if value is None else json.dumps(value, ensure_ascii=False)
