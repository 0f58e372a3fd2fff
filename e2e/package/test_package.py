"""The command line installs, and works, away from the checkout."""

import json
import os
import shutil

import pytest

from support.commands import ROOT, run


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """An empty working folder, whose `bin` comes first on the PATH."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    return tmp_path


def assert_runs_the_demo(folder, *command):
    assert shutil.which("penstock") == str(folder / "bin/penstock")
    shutil.copy(ROOT / "deploy/examples/demo.yaml", folder)
    readings = [
        {"pump": "cool", "time": "2024-01-01T00:00:00Z", "temperature": 79.5},
        {"pump": "hot", "time": "2024-01-01T00:00:01Z", "temperature": 80.5},
    ]
    (folder / "readings.jsonl").write_text("".join(json.dumps(reading) + "\n" for reading in readings))

    alerts = run(*command, "run", "demo.yaml", "--input", "demo-pumps=readings.jsonl", "--print", "hot")

    assert [json.loads(line) for line in alerts.splitlines()] == [readings[1] | {"temperature_avg": 80.5}]


def test_the_tarball_gives_the_command_and_the_kubectl_plugin(elsewhere):
    tarball = run(ROOT / "deploy/package", elsewhere / "dist").strip()
    run("tar", "-xzf", tarball, "--strip-components=1")

    assert_runs_the_demo(elsewhere, "penstock")
    assert_runs_the_demo(elsewhere, "kubectl", "penstock")


@pytest.mark.full
def test_cargo_installs_the_last_commit_from_a_git_url(elsewhere, monkeypatch):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(ROOT / os.environ.get("CARGO_TARGET_DIR", "target")))
    monkeypatch.delenv("PENSTOCK_PAGE", raising=False)

    run("cargo", "install", "--git", ROOT.as_uri(), "--locked", "--root", elsewhere, "penstock")

    assert_runs_the_demo(elsewhere, "penstock")
