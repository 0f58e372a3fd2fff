"""Who gets into the chart's console, and that Kubernetes' RBAC holds for all that they do there."""

import pytest

from suites.console.consoles import token
from suites.console.visitors import EVENTS, PUMPS, Visitor, read_until_events
from support.namespace import SYSTEM
from support.waiting import wait_for

FACTS = """
apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: facts}
spec: {description: The recipe}
"""


def test_nobody_gets_in_without_a_login(chart_console, namespace):
    stranger, valid = Visitor(chart_console), token(namespace, "author")

    assert stranger.get("/api/session")["login"] == {"token": True, "oidc": False}
    for method, route in [("GET", "resources/Pipeline"), ("GET", "rights"), ("GET", EVENTS), ("POST", "check")]:
        assert stranger.ask(method, route)[0] == 401
    assert stranger.ask("PUT", "resources/KnowledgeGraph/facts", {"yaml": FACTS})[0] == 401
    assert stranger.ask("GET", "rights", Cookie=f"penstock-session={valid}")[0] == 401
    for wrong in ["", " ", "guess", valid[:-4], "two\nlines"]:
        assert stranger.ask("POST", "/api/login", {"token": wrong})[0] == 401
    assert stranger.ask("POST", "/api/login", {"token": valid}, Origin="https://elsewhere.example")[0] == 403
    assert not stranger.cookies


def test_a_login_is_a_cookie_that_hides_the_token_and_ends_with_the_logout(chart_console, namespace):
    user, secret = Visitor(chart_console), token(namespace, "viewer")
    with user.open("POST", "/api/login", {"token": secret}) as response:
        cookie, *attributes = response.headers["Set-Cookie"].split("; ")

    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes) and len(cookie) < 100
    session = user.get("/api/session")
    assert session["user"].startswith(f"system:serviceaccount:{namespace.name}:viewer")
    assert (session["namespace"], session["namespaces"]) == (namespace.name, [namespace.name])

    assert user.ask("POST", "/api/logout")[0] == 204
    assert Visitor(chart_console).ask("GET", "rights", Cookie=cookie)[0] == 401
    log = SYSTEM.kubectl("logs", "deployment/penstock-console")
    assert session["user"] in log and secret not in log and cookie.split("=")[1] not in log


def test_a_viewer_cannot_write_and_nobody_sees_another_namespace(chart_console, namespace, new_namespace):
    author, viewer = (Visitor(chart_console, token(namespace, role)) for role in ("author", "viewer"))
    neighbour = Visitor(chart_console, token(new_namespace(), "author", "troubleshooter"))
    route = "resources/KnowledgeGraph/facts"

    assert viewer.ask("PUT", route, {"yaml": FACTS})[0] == 403
    assert author.ask("PUT", route, {"yaml": FACTS})[0] == 200
    opened = viewer.get(route)
    change = {"yaml": opened["yaml"].replace("recipe", "end"), "version": opened["version"]}
    assert viewer.ask("PUT", route, change)[0] == viewer.ask("DELETE", route)[0] == 403
    assert namespace.get("knowledgegraph", "facts")["spec"] == {"description": "The recipe"}
    assert not any(viewer.get("rights")["write"].values())
    rights = author.get("rights")
    assert rights["write"]["Pipeline"] and not (rights["write"]["PipelineElement"] or rights["watch"])

    # What the author has just read is not there for the next.
    assert author.ask("POST", "check", {"yaml": ""}) == (200, {"diagnostics": []})
    assert neighbour.ask("POST", "check", {"yaml": ""})[0] == 403
    assert neighbour.ask("GET", route)[0] == neighbour.ask("GET", "resources/Pipeline")[0] == 403
    assert neighbour.ask("GET", EVENTS)[0] == 403


def test_a_watcher_sees_events_until_the_logout_and_a_viewer_does_not(chart_console, namespace):
    namespace.apply(PUMPS)
    watcher, viewer = (Visitor(chart_console, token(namespace, role)) for role in ("watcher", "viewer"))
    namespace.wait_condition("eventstream", "pumps")

    status, refusal = viewer.ask("GET", EVENTS)
    assert status == 403 and "penstock-watcher" in refusal["help"]
    assert watcher.get("rights")["watch"] and not watcher.get("rights")["repair"]
    assert watcher.ask("POST", "running/EventStream/pumps/letters", {})[0] == 403
    with watcher.following(EVENTS) as messages:
        read_until_events(messages)
        assert viewer.ask("GET", EVENTS)[0] == 403
        watcher.ask("POST", "/api/logout")
        assert all("events" in message for message in messages)


@pytest.mark.full
@pytest.mark.parametrize("role", ["watcher", "troubleshooter"])
def test_withdrawn_access_ends_a_stream(chart_console, namespace, role):
    namespace.apply(PUMPS)
    user = Visitor(chart_console, token(namespace, "viewer", role))
    namespace.wait_condition("eventstream", "pumps")
    (binding,) = (it for it in namespace.find("rolebindings") if it["roleRef"]["name"] == f"penstock-{role}")

    with user.following(EVENTS) as messages:
        read_until_events(messages)
        namespace.kubectl("delete", "rolebinding", binding["metadata"]["name"])
        *_, last = messages

    assert last == {"message": "you may no longer see the events of `pumps`"}
    assert user.ask("GET", EVENTS)[0] == 403


@pytest.mark.full
def test_a_login_ends_with_its_token(chart_console, namespace):
    user = Visitor(chart_console, token(namespace, "viewer"))
    namespace.kubectl("delete", "serviceaccount", user.get("/api/session")["user"].rpartition(":")[2])

    wait_for("the login to end", lambda: user.ask("GET", "resources/Pipeline")[0] == 401)
    assert "login" in user.get("/api/session")


def test_a_vocabulary_that_a_viewer_may_not_read_is_only_missing(chart_console, namespace):
    namespace.kubectl("create", "configmap", "terms", "--from-literal=terms.ttl=<urn:a> <urn:b> <urn:c> .")
    namespace.apply(FACTS.replace("description: The recipe", "documents: [configMap: {name: terms, key: terms.ttl}]"))

    status, answer = Visitor(chart_console, token(namespace, "viewer")).ask("POST", "check", {"yaml": ""})

    assert status == 200
    assert 'cannot get resource "configmaps"' in str(answer["diagnostics"])
