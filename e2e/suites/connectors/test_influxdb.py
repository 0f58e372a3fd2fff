"""The `influxdb` sink, on a real InfluxDB 1."""

import json

import pytest

from servers.broker import PASSWORD, USERNAME
from servers.influxdb import Influxdb
from servers.web import Reply, Web
from suites.connectors.calling import secret
from suites.connectors.storing import ODD_EVENT, ODD_FIELDS, ODD_TEXT, Storing, run_step
from support.manifests import READING_FIELDS, START, reading, step
from support.waiting import wait_for


def parameters(server, **more):
    login = {"url": server.url, "username": USERNAME, "password": secret("password")}
    return login | {"database": "plant", "measurement": "pump room, 1"} | more


def test_any_text_stays_text_and_a_partial_write_names_its_points(tmp_path):
    fields = [field | {"encoding": "epochNanos"} if field["name"] == "time" else field for field in ODD_FIELDS]
    devices = ['a b,c=d"', "C:\\pump", "two\nlines", "", "ends\\"]
    events = [ODD_EVENT | {"device": device, "time": START * 10**9 + at} for at, device in enumerate(devices)]
    with Influxdb(tmp_path) as server:
        server.start()
        outcome = run_step(tmp_path, "influxdb", parameters(server), events, fields)
        assert [letter["original"]["device"] for letter in outcome.letters] == ["ends\\"], outcome.errors
        points = server.query("SELECT * FROM /.*/")
        assert [point["device"] for point in points] == [*devices[:2], "two\\nlines", None]
        assert len({point.pop("penstock_id") for point in points}) == 4
        lists = {name: json.dumps(ODD_EVENT[name], separators=(",", ":")) for name in ("tags", "parts")}
        assert points[1] == {
            **{"time": START * 10**9 + 1, "device": "C:\\pump", "value": 2**63 - 1, "heat": 0.1, "on": True},
            **{"a_b'; drop --, =x": ODD_TEXT, "at.lat": -1e-7, **lists},
        }

        as_text = [*READING_FIELDS, {"name": "heat", "type": "string", "optional": True}]
        events = [reading(at, at, "later") | ({"heat": "text"} if at in (3, 8) else {}) for at in range(10)]
        outcome = run_step(tmp_path, "influxdb", parameters(server), events, as_text)
        assert [letter["original"]["value"] for letter in outcome.letters] == [3, 8], outcome.errors
        assert "field type conflict" in outcome.letters[0]["message"]
        assert len(server.query("SELECT value FROM /.*/ WHERE device = 'later'")) == 8

        outcome = run_step(tmp_path, "influxdb", parameters(server, database="other"), events[:1])
        assert "database not found" in outcome.errors and not outcome.letters


def test_version_2_gets_its_bucket_and_token(tmp_path):
    """On a stand-in, which answers as InfluxDB 2 is documented to."""

    def answer(request):
        if not request.body:
            return Reply(400, {"code": "invalid", "message": "writing requires points"})
        return Reply(422, {"message": "partial write"}) if b"value=1i" in request.body else Reply(204)

    with Web(answer) as web:
        target = {
            "url": web.start().url,
            "org": "a&b",
            "bucket": "c d",
            "token": secret("password"),
            "measurement": "m",
        }
        outcome = run_step(tmp_path, "influxdb", target, [reading(0, value) for value in range(3)])
    assert [letter["original"]["value"] for letter in outcome.letters] == [1], outcome.errors
    assert sum(request.body.count(b"\n") for request in web.accepted()) == 2
    asked = {(request.path, request.headers["authorization"]) for request in web.requests}
    assert asked == {("/api/v2/write?org=a%26b&bucket=c+d&precision=ns", f"Token {PASSWORD}")}


@pytest.mark.full
def test_no_point_is_lost_while_the_server_comes_and_goes(namespace, kafka, tmp_path):
    def wait_values(count):
        wait_for(
            "the points", lambda: [it["value"] for it in server.query("SELECT value FROM /.*/")] == [*range(count)]
        )

    with Influxdb(tmp_path) as server:
        run = Storing(namespace, kafka, step("stored", "influxdb", **parameters(server)))
        run.feed(range(500))
        run.apply()
        run.wait_outage(server.address)
        server.start()
        wait_values(500)
        run.feed(range(500, 2000))
        server.stop()
        run.feed(range(2000, 2500))
        server.start()
        wait_values(2500)
        assert not run.dead_letters()
        run.assert_no_secret_shows()
