"""Every pipeline among the examples has a test, and passes it."""

import os
import shutil
from xml.etree import ElementTree

import pytest

from support.commands import ROOT, attempt, run

PENSTOCK = os.environ.get("PENSTOCK", "penstock")


@pytest.mark.parametrize("folder", ["deploy/examples", "deploy/gitops"])
def test_every_pipeline_has_a_test_that_passes(folder):
    done = attempt(PENSTOCK, "test", "--every-pipeline", ROOT / folder)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_check_of_a_pull_request_runs_the_tests_in_each_environment(tmp_path):
    repository = shutil.copytree(ROOT / "deploy/gitops", tmp_path / "pipelines")
    git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in ("init --initial-branch=main", "add --all", "commit --no-gpg-sign --message=Begin"):
        run(*git, *command.split())
    limits = repository / "environments/staging/plant/limits.yaml"
    limits.write_text(limits.read_text().replace("60 Cel", "600 Cel"))

    script = 'PATH=$PENSTOCK_BIN:$PATH REPORTS=$1 exec "$0" main'
    done = attempt("bash", "-c", script, repository / "check", tmp_path / "reports")

    assert done.returncode == 1, done.stdout + done.stderr
    failures = {path.stem: ElementTree.parse(path).getroot().get("failures") for path in tmp_path.glob("reports/*")}
    assert failures == {"production-plant": "0", "staging-plant": "1"}
