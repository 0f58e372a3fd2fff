"""Logging in at a real OpenID provider, which the cluster's API server trusts."""

import os
import shutil

import pytest
import yaml
from playwright.sync_api import expect

from servers.oidc import AUTHENTICATION, Provider
from servers.process import free_port
from suites.console.browsing import screenshot
from suites.console.consoles import Console, listening, token
from suites.console.visitors import EVENTS, PUMPS, Visitor, read_until_events
from support.commands import run
from support.installation import CHART
from support.waiting import PATIENCE, wait_for

pytestmark = pytest.mark.full


def install_console(namespace, provider, port):
    """The chart's console alone, beside the cluster's own."""
    namespace.kubectl("create", "secret", "generic", "oidc", f"--from-literal=clientSecret={provider.secret}")
    namespace.kubectl("create", "configmap", "authorities", f"--from-file={provider.certificates.ca}")
    console = {
        "enabled": True,
        "url": f"http://127.0.0.1:{port}",
        "tokenLogin": False,
        "watchers": False,
        "offerNamespaces": ["default", namespace.name],
        "authorities": "authorities",
        "oidc": {"issuer": provider.issuer, "clientId": provider.client, "secret": "oidc"},
    }
    parts = [f"--show-only=templates/{name}.yaml" for name in ("console-rbac", "console")]
    flags = [f"--namespace={namespace.name}", "--values=-", *parts]
    namespace.apply(run("helm", "template", "penstock", CHART, *flags, stdin=yaml.safe_dump({"console": console})))
    namespace.kubectl("rollout", "status", "deployment/penstock-console", f"--timeout={PATIENCE}s")
    return listening(
        "kubectl", "port-forward", f"--namespace={namespace.name}", "service/penstock-console", f"{port}:8080"
    )


def test_a_user_logs_in_at_the_provider_and_stays_while_it_vouches_for_them(browser, namespace, running, tmp_path):
    if not AUTHENTICATION.exists():
        pytest.skip("only the `namespaces` driver lets a test configure the API server")
    port = free_port()
    # The console renews a token 30 s before it expires.
    provider = running.enter_context(Provider(tmp_path, f"http://127.0.0.1:{port}/login/callback", 40)).start()
    console = Console(running.enter_context(install_console(namespace, provider, port)), namespace.name)
    namespace.kubectl("create", "rolebinding", "ada", "--clusterrole=penstock-troubleshooter", "--user=oidc:ada")
    namespace.apply(PUMPS)
    # The suite's own browser reaches nothing but loopback, and the provider is at the node's address.
    program = shutil.which(os.environ.get("PENSTOCK_CHROMIUM", "chromium"))
    chromium = running.enter_context(browser.browser_type.launch(executable_path=program, args=["--no-proxy-server"]))
    page = chromium.new_page(ignore_https_errors=True)

    def ask(route):
        return page.request.get(f"{console.origin}/api/{route}")

    def log_in():
        page.goto(f"{console.origin}/login/oidc?next=/{namespace.name}/streams")
        return page.url == console.url("streams")

    log_in()
    page.get_by_label("User").fill("ada")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_text("the cluster does not accept its word")).to_be_visible()
    screenshot(page, "login-refused")
    assert ask("session").json()["login"] == {"token": False, "oidc": True}

    running.enter_context(provider.trusted())
    wait_for("the API server to trust the provider", log_in, every=2)
    session = ask("session").json()
    assert (session["user"], session["namespaces"]) == ("oidc:ada", [namespace.name])
    assert ask(f"namespaces/{namespace.name}/resources/Pipeline").status == 200
    assert ask("namespaces/default/resources/Pipeline").status == 403
    assert "penstock" not in page.evaluate("document.cookie")

    # An answer that belongs to another browser's attempt, and a way back to another site, get nowhere.
    other = Visitor(console)
    for cookie in ("", "penstock-login=mine."):
        assert b"in another browser" in other.open("GET", "/login/callback?code=a&state=b", Cookie=cookie).read()
    assert other.ask("POST", "/api/login", {"token": token(namespace, "viewer")})[0] == 403
    page.goto(f"{console.origin}/login/oidc?next=//localhost:{port}/")
    assert page.url.startswith(console.origin)

    # A live stream does not outlast the token that opened it. It ends without a complaint, so the page opens the next.
    namespace.wait_condition("eventstream", "pumps")
    cookies = "; ".join(f"{it['name']}={it['value']}" for it in page.context.cookies(console.origin))
    with other.following(EVENTS, Cookie=cookies) as messages:
        assert all("events" in message for message in messages)
    with other.following(EVENTS, Cookie=cookies) as messages:
        read_until_events(messages)

    wait_for("two renewals", lambda: ask("session").json()["user"] and len(provider.grants("refresh_token")) >= 2)
    log = namespace.kubectl("logs", "deployment/penstock-console")
    grants = provider.grants("authorization_code") + provider.grants("refresh_token")
    secrets = [provider.secret, *(grant[key] for grant in grants for key in ("id_token", "refresh_token"))]
    assert "oidc:ada" in log and not any(secret in log for secret in secrets)

    # A restart makes the provider forget everybody.
    provider.stop()
    provider.start()
    wait_for("the login to end", lambda: "login" in ask("session").json())
