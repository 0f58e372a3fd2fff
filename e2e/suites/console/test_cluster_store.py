"""What saving does to a cluster's objects, and what it leaves alone."""

import subprocess

import pytest
import yaml

from support.commands import ROOT

FACTS = """
apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata:
  name: facts
  labels: {team: pumps}
  annotations: {note: "keep: this"}
spec:
  prefixes: {plant: "https://plant.example/"}
  turtle: |
    # The first pump.
    plant:one a plant:Pump .
"""
ROUTE = "resources/KnowledgeGraph/facts"


def edit(console, route, old, new, **more):
    """The request that saves a resource as it is now, with one change."""
    _, opened = console.ask("GET", route)
    assert old in opened["yaml"], opened["yaml"]
    return {"yaml": opened["yaml"].replace(old, new), "version": opened["version"], **more}


def test_saving_loses_nothing_and_kubectl_goes_on_working(cluster_console, namespace):
    namespace.apply(FACTS)
    namespace.kubectl("label", "knowledgegraph/facts", "audited=yes")
    change = edit(cluster_console, ROUTE, "spec:\n", "spec:\n  description: Added\n")
    owner = {"apiVersion": "v1", "kind": "Namespace", "name": namespace.name}
    owner["uid"] = namespace.get("namespace", namespace.name)["metadata"]["uid"]
    namespace.kubectl(
        "patch",
        "knowledgegraph/facts",
        "--type=merge",
        "-p",
        yaml.safe_dump({"metadata": {"ownerReferences": [owner]}}),
    )
    namespace.wait_condition("knowledgegraph", "facts")

    assert "turtle: |\n    # The first pump.\n" in change["yaml"] and "last-applied" not in change["yaml"]
    assert cluster_console.ask("PUT", ROUTE, change | {"dryRun": True})[0] == 200
    assert "description" not in namespace.get("knowledgegraph", "facts")["spec"]
    assert cluster_console.ask("PUT", ROUTE, change)[0] == 200
    saved = namespace.get("knowledgegraph", "facts")
    assert saved["spec"] == yaml.safe_load(FACTS)["spec"] | {"description": "Added"}
    assert saved["metadata"]["labels"] == {"team": "pumps", "audited": "yes"}
    assert saved["metadata"]["annotations"]["note"] == "keep: this"
    assert saved["metadata"]["ownerReferences"] == [owner]

    namespace.apply(FACTS)
    applied = namespace.get("knowledgegraph", "facts")
    assert applied["spec"] == yaml.safe_load(FACTS)["spec"]
    assert applied["metadata"]["labels"] == saved["metadata"]["labels"]

    assert cluster_console.ask("PUT", ROUTE, edit(cluster_console, ROUTE, "plant:one", "plant:two"))[0] == 200
    namespace.kubectl("apply", "--server-side", "-f-", stdin=FACTS)
    assert namespace.get("knowledgegraph", "facts")["spec"] == applied["spec"]


def test_nobody_overwrites_a_change_that_they_have_not_seen(cluster_console, namespace):
    assert cluster_console.ask("PUT", ROUTE, {"yaml": FACTS})[0] == 200
    assert cluster_console.ask("PUT", ROUTE, {"yaml": FACTS})[1]["conflict"] == "exists"
    mine = edit(cluster_console, ROUTE, "plant:one", "plant:mine")
    namespace.apply(FACTS.replace("plant:one", "plant:theirs"))

    assert cluster_console.ask("PUT", ROUTE, mine)[1]["conflict"] == "changed"
    assert cluster_console.ask("DELETE", f"{ROUTE}?version={mine['version']}")[1]["conflict"] == "changed"
    assert "plant:theirs" in namespace.get("knowledgegraph", "facts")["spec"]["turtle"]
    assert cluster_console.ask("DELETE", ROUTE)[0] == 204
    assert not namespace.get("knowledgegraph", "facts")


@pytest.mark.parametrize(("manager", "tool"), [("kustomize-controller", "Flux"), ("argocd-controller", "Argo CD")])
def test_what_git_manages_gets_a_patch_and_no_write(cluster_console, namespace, tmp_path, manager, tool):
    namespace.kubectl("apply", "--server-side", f"--field-manager={manager}", "-f-", stdin=FACTS)
    _, opened = cluster_console.ask("GET", ROUTE)
    change = edit(cluster_console, ROUTE, "plant:one", "plant:two")

    status, refusal = cluster_console.ask("PUT", ROUTE, change)

    assert (status, refusal["conflict"], opened["managedBy"]["tool"]) == (409, "git", tool)
    (tmp_path / "facts.yaml").write_text(opened["yaml"])
    subprocess.run(["git", "apply"], input=refusal["patch"], text=True, cwd=tmp_path, check=True)
    assert (tmp_path / "facts.yaml").read_text() == change["yaml"]
    assert cluster_console.ask("DELETE", ROUTE)[1]["conflict"] == "git"
    assert namespace.get("knowledgegraph", "facts")["metadata"]["generation"] == 1


@pytest.mark.full
def test_the_operators_warnings_and_exports_are_respected(cluster_console, namespace):
    stream, pipeline = namespace.manifests((ROOT / "deploy/examples/first/pump.yaml").read_text())
    pipeline["spec"]["exports"] = [{"step": "hot", "as": "hot-pumps"}]
    namespace.apply(stream, pipeline)
    namespace.wait_ready("overheating")
    route, export = "resources/Pipeline/overheating", "resources/EventStream/hot-pumps"

    status, refusal = cluster_console.ask("PUT", route, edit(cluster_console, route, "176 °F", "3 bar"))
    assert status == 422 and refusal["diagnostics"][0]["line"] > 1
    status, saved = cluster_console.ask("PUT", route, edit(cluster_console, route, "30s", "60s", dryRun=True))
    assert status == 200 and any("state" in warning["message"] for warning in saved["warnings"])
    assert cluster_console.ask("GET", export)[1]["managedBy"] == {"tool": "Penstock", "source": "Pipeline overheating"}
    assert cluster_console.ask("DELETE", export)[0] == 422
