"""Webhooks, Slack, Teams, e-mail and Alertmanager. Slack and Teams are stand-ins that only keep the requests."""

import base64
import hmac
import json
import time
from datetime import UTC, datetime

import cbor2
import pytest
from calling import FIELDS, PUMPS, TOKEN, all_that_shows, hot, run_live, secret, secrets, wait_outage

from servers.alertmanager import Alertmanager
from servers.broker import PASSWORD, USERNAME
from servers.certificates import Certificates
from servers.smtp import Smtp
from servers.web import Reply, Web
from support.deployed import Deployed
from support.manifests import START, pipeline, read, reading, step, stream
from support.waiting import wait_for

HOSTILE = "<!channel> <at>all</at> [a](http://b) *c* {{DATE(2020-01-01T00:00:00Z)}} =?utf-8?q?x?=\r\nBcc: x@y\n.\n"
WEEK = 7 * 24 * 3600


@pytest.fixture
def certificates(tmp_path):
    return Certificates(tmp_path / "certificates")


def devices(requests):
    return [request.json()["device"] for request in requests]


def ids(web, device):
    return [it.headers["idempotency-key"] for it in list(web.requests) if it.json()["device"] == device]


def test_a_webhook_waits_out_an_outage_and_loses_nothing(namespace, kafka, certificates):
    def answer(request):
        device = request.json()["device"]
        if device == "bad":
            return Reply(422, {"error": "no such pump", "you": request.headers["authorization"], "at": request.path})
        if device == "busy" and len(ids(web, device)) == 1:
            return Reply(429, headers={"Retry-After": "1"})
        return Reply(503 if device == "held" and request.method == "POST" else 200)

    with Web(answer, certificates) as web:
        namespace.apply(secrets(url=f"{web.url}/hooks/only-we-know-this", token=TOKEN, ca=certificates.ca.read_text()))
        hook = step("hook", "webhook", urlFrom=secret("url"), token=secret("token"), tls={"ca": secret("ca")})
        main = Deployed(namespace, kafka, [PUMPS, pipeline(read(), hook)])
        main.apply()
        assert f":{web.port} cannot be reached" in wait_outage(main)

        twin = hot("twin", age=WEEK)
        main.send([twin, hot("bad"), hot("busy"), twin])
        web.start()
        [letter] = main.dead_letters(1)
        assert (letter["reason"], letter["original"]["device"]) == ("refused", "bad")
        assert "422" in letter["message"] and "no such pump" in letter["message"]
        assert devices(web.accepted()) == ["twin", "busy", "twin"]
        assert web.accepted()[0].json() == twin and web.accepted()[0].headers["authorization"] == f"Bearer {TOKEN}"
        assert [len(set(ids(web, device))) for device in ("twin", "busy")] == [2, 1]

        # An edit reaches a step that is waiting, which then takes the same event again.
        web.stop()
        main.send([hot("held"), hot("last")])
        web.start()
        wait_for("an attempt", lambda: ids(web, "held"))
        main.step("hook")["with"]["method"] = "PUT"
        main.apply()
        wait_for("the last event", lambda: "last" in devices(web.accepted()))
        assert devices(web.accepted())[3:] == ["held", "last"] and len(set(ids(web, "held"))) == 1
        shown = all_that_shows(main)
        assert "only+for" not in shown and "only-we-know" not in shown


@pytest.mark.full
def test_ids_outlast_a_crash_and_neither_an_event_nor_an_outage_holds_things_up_for_ever(namespace, kafka):
    statuses = {"held": 503, "cursed": 500}
    with Web(lambda request: Reply(statuses.get(request.json()["device"], 200))).start() as web:
        copy = step("copy", "project", fields=["device", "value"])
        main = Deployed(namespace, kafka, [PUMPS, pipeline(read(), copy, step("hook", "webhook", url=web.url))])
        main.send([hot("first"), hot("held"), hot("cursed"), hot("last")])
        main.start()
        wait_for("an attempt", lambda: ids(web, "held"))
        main.pods("hook")[0].crash()
        del statuses["held"]

        [letter] = main.dead_letters(1)
        assert (letter["reason"], letter["original"]["device"]) == ("refused", "cursed") and "500" in letter["message"]
        assert [device for device in devices(web.accepted()) if device != "first"] == ["held", "last"]
        distinct = [set(ids(web, device)) for device in ("first", "held", "cursed", "last")]
        assert [len(it) for it in distinct] == [1, 1, 1, 1] and len(set.union(*distinct)) == 4

        web.answer = lambda _: Reply(429, headers={"Retry-After": "600"})
        main.send([hot("never")])
        wait_for("the new outage", lambda: "429" in wait_outage(main))
        namespace.kubectl("delete", "pipeline", "main", "--timeout=120s")
        wait_for("its pods to end", lambda: not namespace.find("pods"))
        assert len(ids(web, "never")) == 1


@pytest.mark.full
def test_a_run_completes_only_once_its_sink_has_delivered(namespace, kafka):
    with Web() as web:
        until = datetime.fromtimestamp(START + 3, UTC).isoformat()
        steps = pipeline(read(), step("hook", "webhook", url=web.url), until=until)
        main = Deployed(namespace, kafka, [stream(idle_after="1s"), steps])
        main.send(reading(second) for second in range(6))
        main.apply()
        wait_outage(main)
        web.start()
        namespace.wait_condition("pipeline", "main", reason="Completed")
        assert [request.json() for request in web.requests] == [reading(second) for second in range(3)]


def test_a_webhook_sends_any_format_or_a_text_and_signs_it(tmp_path):
    key = b"0123456789abcdef01234567"
    headers = [{"name": "X-Site", "value": "north"}, {"name": "X-Key", "valueFrom": secret("token")}]
    with Web().start() as web:
        signed = step("signed", "webhook", url=f"{web.url}/a", format="cbor", signingKey=secret("key"), headers=headers)
        text = step("text", "webhook", "readings", url=f"{web.url}/b", text="{device}: {convert(value, '[degF]')}")
        text["with"] |= {"username": USERNAME, "password": secret("token")}
        entries = {"token": TOKEN, "key": f"whsec_{base64.b64encode(key).decode()}"}
        assert run_live(tmp_path, [signed, text], [hot("p1")], **entries).reasons() == []
    first, second = sorted(web.requests, key=lambda request: request.path)
    assert cbor2.loads(first.body)["value"] == 81.3
    assert {"content-type": "application/cbor", "x-site": "north", "x-key": TOKEN}.items() <= first.headers.items()
    content = f"{first.headers['webhook-id']}.{first.headers['webhook-timestamp']}.".encode() + first.body
    assert first.headers["webhook-signature"] == f"v1,{base64.b64encode(hmac.digest(key, content, 'sha256')).decode()}"
    assert second.body.decode() == "p1: 178.34 °F"
    assert base64.b64decode(second.headers["authorization"].removeprefix("Basic ")).decode() == f"{USERNAME}:{TOKEN}"


def test_slack_gets_plain_text_and_neither_a_backlog_nor_a_flood(tmp_path):
    events = [hot("old", age=WEEK), hot("p1"), hot("p1"), hot(HOSTILE), hot("p1"), hot("🔥" * 5000), hot("crowded")]
    with Web().start() as web:
        post = step("post", "slack", urlFrom=secret("url"), rateLimit={"each": 1, "total": 3})
        outcome = run_live(tmp_path, [post], events, url=web.url)
    assert outcome.reasons() == [(device, "refused") for device in ("old", "p1", "p1", "crowded")]
    causes = zip(["`maxAge` of 1h", "`each`", "`each`", "`total`"], outcome.letters, strict=True)
    assert all(cause in letter["message"] for cause, letter in causes)
    plain, hostile, long = (request.json() for request in web.requests)
    title, text = (block["text"]["text"] for block in plain["blocks"])
    assert title == "main: p1" and text.startswith("device: p1\ntime: 20") and text.endswith(" UTC\nvalue: 81.3 °C")
    assert {block["text"]["type"] for block in hostile["blocks"]} == {"plain_text"}
    assert "<" not in hostile["text"] and hostile["mrkdwn"] is False
    assert len(long["blocks"][0]["text"]["text"].encode("utf-16-le")) <= 2 * 150


def test_teams_gets_a_card_without_markdown_and_within_its_size(tmp_path):
    with Web(lambda _: Reply(202)).start() as web:
        post = step("post", "teams", urlFrom=secret("url"), title="It is {value}", text="{device}")
        events = [hot(HOSTILE), hot('"\n' * 9000), hot("€" * 9000)]
        assert run_live(tmp_path, [post], events, url=web.url).reasons() == []
    assert len(web.requests) == 3 and all(len(request.body) < 28_000 for request in web.requests)
    [attachment] = web.requests[0].json()["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    blocks = attachment["content"]["body"]
    assert {(block["type"], run["type"]) for block in blocks for run in block["inlines"]} == {
        ("RichTextBlock", "TextRun")
    }
    assert blocks[0]["inlines"][0]["text"] == "It is 81.3 °C" and "{{DATE(" not in json.dumps(blocks)


def mail(smtp, **more):
    login = {"username": USERNAME, "password": secret("password"), "tls": {"ca": secret("ca")}}
    addresses = {"from": "Süd, Hall 2 <penstock@plant.example>", "to": ["shift@plant.example"]}
    return step("mail", "email", url=smtp.url, **login | addresses | more)


def mail_secrets(certificates):
    files = {"ca": certificates.ca, "certificate": certificates.client_certificate, "key": certificates.client_key}
    return {"password": PASSWORD} | {key: path.read_text() for key, path in files.items()}


def test_mail_keeps_values_out_of_headers_and_tells_a_delay_from_a_refusal(tmp_path, certificates):
    tried = []

    def answer(message):
        tried.append(message["Message-ID"])
        return (
            "451 try later" if len(tried) == 1 else "554 looks like spam" if "spam" in message["Subject"] else "250 OK"
        )

    with Smtp(certificates, "starttls").start() as smtp:
        smtp.answer = answer
        events = [hot(HOSTILE), hot("spam"), hot("p3")]
        steps = [mail(smtp, subject="{device} is at {value}", text="{device}End")]
        assert run_live(tmp_path, steps, events, **mail_secrets(certificates)).reasons() == [("spam", "refused")]
        assert tried[0] == tried[1] and len(set(tried)) == 3 and tried[0].endswith("@plant.example>")
        (recipients, hostile), (_, plain) = smtp.mail
        assert recipients == ["shift@plant.example"] and "Bcc" not in hostile and "utf-8?q?x" in hostile["Subject"]
        assert hostile.get_content().splitlines() == [*HOSTILE.splitlines(), "End"]
        assert (plain["Subject"], plain["From"].addresses[0].display_name) == ("p3 is at 81.3 °C", "Süd, Hall 2")

        outcome = run_live(tmp_path, [mail(smtp, to=["gone@plant.example", "shift@plant.example"])], [hot("p4")])
        assert outcome.reasons() == [("p4", "refused")] and "gone@plant.example" in outcome.letters[0]["message"]
        assert smtp.mail[2][0] == ["shift@plant.example"]
        outcome = run_live(tmp_path, [mail(smtp, to=["gone@plant.example"])], [hot("p5")])
        assert "refuses every recipient" in outcome.errors and (outcome.succeeded, outcome.letters) == (False, [])


def test_a_password_travels_in_the_clear_only_if_asked(tmp_path, certificates):
    with Smtp(certificates, "smtps").start() as smtp:
        tls = {key: secret(key) for key in ("ca", "certificate", "key")}
        assert run_live(tmp_path, [mail(smtp, tls=tls)], [hot("p1")], **mail_secrets(certificates)).reasons() == []
        assert len(smtp.mail) == 1
    with Smtp(certificates, "starttls").start() as smtp:
        assert "certificate" in run_live(tmp_path, [mail(smtp, tls={"ca": secret("certificate")})], [hot("p1")]).errors
        assert smtp.logins == 0
    with Smtp(certificates, "none").start() as smtp:
        assert "does not offer STARTTLS" in run_live(tmp_path, [mail(smtp)], [hot("p1")]).errors
        assert smtp.logins == 0
        assert run_live(tmp_path, [mail(smtp, plaintext=True)], [hot("p1")]).reasons() == []
        assert (smtp.logins > 0, len(smtp.mail)) == (True, 1)


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        (step("out", "webhook", url="http://me:hunter2@erp/"), "password"),
        (step("out", "webhook", url="http://erp/", headers=[{"name": "A", "value": "b\r\nC: d"}]), "one line"),
        (step("out", "email", url="smtp://mail", to="a@b\r\nBcc: c@d", **{"from": "a@b"}), "`to`"),
        (step("out", "alertmanager", url="http://am", labels=[{"name": "a-b", "value": "c"}]), "`labels.name`"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_sent(tmp_path, wrong, complaint):
    outcome = run_live(tmp_path, [wrong], [])
    assert not outcome.succeeded and complaint in outcome.errors and "invalid-parameter" in outcome.errors


@pytest.mark.full
def test_mail_waits_for_its_server_and_its_login_but_not_beyond_its_age(namespace, kafka, certificates):
    with Smtp(certificates, "starttls").start() as smtp:
        namespace.apply(secrets(**mail_secrets(certificates) | {"password": "a-mistyped-one"}))
        main = Deployed(namespace, kafka, [PUMPS, pipeline(read(), mail(smtp, rateLimit={"each": 1, "per": "5s"}))])
        main.apply()
        assert "refuses the login" in wait_outage(main)
        assert "mistyped" not in all_that_shows(main)

        smtp.stop()
        namespace.apply(secrets(**mail_secrets(certificates)))
        [pod] = main.pods("mail")
        pod.hurry()
        main.send([hot("ageing", age=3600 - 8), hot("p1"), hot("p1")])
        wait_for("the outage", lambda: "cannot be reached" in pod.fetch("/findings"))
        time.sleep(8)
        smtp.start()
        aged, held = main.dead_letters(2)
        assert "`maxAge`" in aged["message"] and "`rateLimit`" in held["message"]

        time.sleep(5)
        main.send([hot("p1", 90)])
        wait_for("the next mail", lambda: len(smtp.mail) == 2)
        assert "held back 1 message like this" in smtp.mail[1][1].get_content()


def alert(alertmanager):
    labels = [{"name": "severity", "value": "page"}]
    resolve = 'value < quantity("80 °C")'
    return step("alarm", "alertmanager", url=alertmanager.url, labels=labels, title="{value}", resolveWhen=resolve)


def test_repeated_events_renew_one_alert_until_one_resolves_it(tmp_path):
    first = hot(HOSTILE, age=60)
    events = [first, hot("p2", age=50), hot("old", age=WEEK), hot(HOSTILE, 85.25, age=40), hot("p2", 20), hot("p3", 20)]
    with Alertmanager(tmp_path / "alertmanager").start() as alertmanager:
        assert run_live(tmp_path, [alert(alertmanager)], events).reasons() == [("old", "refused")]
        [firing] = alertmanager.firing()
    labels = {"alertname": "alarm", "namespace": "default", "pipeline": "main", "device": HOSTILE, "severity": "page"}
    assert (firing["labels"], firing["annotations"]["summary"]) == (labels, "85.25 °C")
    starts, ends = (datetime.fromisoformat(firing[key]).timestamp() for key in ("startsAt", "endsAt"))
    assert round(starts * 1000) == first["time"] and ends - starts >= 60 + 15 * 60


@pytest.mark.full
def test_alerts_wait_for_alertmanager(namespace, kafka, tmp_path):
    def firing():
        alerts = [found["labels"] for found in alertmanager.firing()]
        assert all(labels["pipeline"] == "main" and "oil" in labels.values() for labels in alerts)
        return {labels["hall_2_unit"] for labels in alerts}

    name = "hall 2: unit"
    key = [name, "pipeline"]
    pumps = stream(key=key, fields=[*({"name": part, "type": "string"} for part in key), *FIELDS])
    with Alertmanager(tmp_path) as alertmanager:
        main = Deployed(namespace, kafka, [pumps, pipeline(read(), alert(alertmanager))])
        main.apply()
        assert alertmanager.address in wait_outage(main)
        for unit in "ab":
            main.send([hot("p1") | {name: unit, "pipeline": "oil"}])
            wait_for("an attempt", lambda: "cannot be reached" in main.pods("alarm")[0].fetch("/findings"))
            alertmanager.start()
            wait_for("the alert", lambda unit=unit: unit in firing())
            alertmanager.stop()
        alertmanager.start()
        namespace.wait_condition("pipeline", "main", "Healthy")
        assert main.dead_letters() == []
