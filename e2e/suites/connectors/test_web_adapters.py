"""The adapters that take pushes, poll a URL and replay a file."""

import base64
import gzip
import http.client
import json
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from adapting import TIME, Fed, fed
from calling import TOKEN, secret, secrets

from servers.certificates import Certificates
from servers.web import Reply, Web
from support.manifests import START, pipeline, read, step
from support.waiting import wait_for

VALUE = {"name": "value", "type": "float"}
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def service(namespace):
    (listed,) = namespace.wait_condition("eventstream", "readings")["status"]["services"]
    return namespace.get("service", listed["name"])["spec"]["clusterIP"], listed["port"]


def post(address, body, headers=BEARER, path="/", method="POST", context=None):
    """The answer's status and text; 0 if none came."""
    secure = {"context": context} if context else {}
    connection = (http.client.HTTPSConnection if context else http.client.HTTPConnection)(
        *address, timeout=15, **secure
    )
    try:
        connection.request(method, path, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()
    except (OSError, http.client.HTTPException) as error:
        return 0, str(error)
    finally:
        connection.close()


def test_a_push_is_answered_once_it_is_stored_and_leaves_no_credentials(namespace, kafka):
    fields = [{"name": "scale", "type": "string"}, {"name": "shift", "type": "integer"}, VALUE]
    message = {"fields": {"scale": "topic.2", "shift": "header.X-Shift"}}
    weighings = fed("http-push", fields, {"token": secret("token")}, message=message)
    weighings["spec"]["adapter"]["format"] = "csv"
    copy = pipeline(read(), step("out", "kafka-publisher", topic=namespace.topic("out")))
    stream = Fed(namespace, kafka, secrets(token=f"{TOKEN}\n"), weighings, copy)
    address = service(namespace)
    wait_for("the listener", lambda: post(address, b"1", {})[0] == 401)

    for wrong in (TOKEN[:-1], f"{TOKEN}x", ""):
        status, text = post(address, b"1", {"Authorization": f"Bearer {wrong}"})
        assert status == 401 and "Authorization: Bearer TOKEN" in text
    assert post(address, b"1" * 900_001) == (413, "a body may have 900000 bytes; send smaller messages\n")
    assert post(address, iter([b"1" * 500_000] * 4))[0] == 413
    assert post(address, b"")[0] == 400 and post(address, None, method="GET")[0] == 405
    assert post(address, gzip.compress(b"1"), BEARER | {"Content-Encoding": "gzip"})[0] == 415
    assert post(address, b"1", BEARER | {"X-Long": "x" * 40_000})[0] in (0, 431)

    headers = BEARER | {"X-Shift": "2", "Cookie": "session=crumb", "X-Api-Key": "crumb", "X-Again": TOKEN}
    with ThreadPoolExecutor(8) as senders:
        answers = senders.map(lambda n: post(address, f"{n}.5", headers, "/scales/S%C3%BCd%2F1?key=query"), range(50))
        assert set(answers) == {(200, "stored\n")}
    assert len(kafka.records(stream.topic)) == 50
    events = sorted(kafka.events(namespace.topic("out"), at_least=50), key=lambda event: event["value"])
    assert events == [{"scale": "Süd%2F1", "shift": 2, "value": n + 0.5} for n in range(50)]
    shown = stream.all_that_shows()
    assert "x-shift" in shown and not any(private in shown for private in (TOKEN, "crumb", "key=query"))


@pytest.mark.full
def test_pushes_over_tls_that_were_answered_outlast_a_crash(namespace, kafka, tmp_path):
    issued = Certificates(tmp_path)
    files = {"ca": issued.ca, "certificate": issued.certificate, "key": issued.key}
    access = secrets(token=TOKEN, **{key: path.read_text() for key, path in files.items()})
    parameters = {"token": secret("token"), "tls": {key: secret(key) for key in files}}
    stream = Fed(namespace, kafka, access, fed("http-push", [VALUE], parameters))
    address = service(namespace)
    anonymous, known = (ssl.create_default_context(cafile=issued.ca) for _ in range(2))
    anonymous.check_hostname = known.check_hostname = False
    known.load_cert_chain(issued.client_certificate, issued.client_key)

    def send(value):
        wait_for("an answer", lambda: post(address, json.dumps({"value": value}), context=known)[0] == 200)

    send(0)
    assert post(address, b'{"value": -1}', context=anonymous)[0] == post(address, b'{"value": -1}')[0] == 0
    with ThreadPoolExecutor(1) as other:
        crash, sent = other.submit(namespace.pods()[0].crash), 0
        while not crash.done():
            send(sent := sent + 1)
        crash.result()
    send(sent + 1)
    assert {event["value"] for event in stream.landed()} == set(range(sent + 2))


@pytest.mark.full
def test_polling_lands_changes_once_and_waits_as_it_is_told(namespace, kafka):
    now, times = {"value": 1, "tag": '"a"', "busy": False}, []

    def answer(request):
        times.append(time.monotonic())
        if request.headers.get("authorization") != BEARER["Authorization"]:
            return Reply(401)
        if now["busy"]:
            return Reply(429, f"slow down, {TOKEN}".encode(), {"Retry-After": "2"})
        if request.headers.get("if-none-match") == now["tag"]:
            return Reply(304)
        return Reply(200, {"value": now["value"]}, {"ETag": now["tag"], "Set-Cookie": "session=crumb"})

    def wait_polls(status):
        before = len(web.requests)
        wait_for(f"three more of {status}", lambda: [it.status for it in web.requests[before:]].count(status) >= 3)

    with Web(answer) as web:
        parameters = {
            "url": f"{web.url}/v1/now?x=1",
            "token": secret("token"),
            "interval": "100ms",
            "onlyChanges": True,
        }
        stream = Fed(namespace, kafka, secrets(token=TOKEN), fed("http-poll", [VALUE], parameters))
        stream.wait_outage("cannot be reached")
        web.start()
        wait_polls(304)
        now["tag"] = '"same body"'
        wait_polls(304)
        namespace.pods()[0].crash()
        wait_polls(304)
        assert stream.landed() == [{"value": 1}] and len(web.accepted()) == 2

        now["busy"] = True
        wait_polls(429)
        stream.wait_outage("429: slow down")
        assert all(later - earlier >= 2 for earlier, later in pairwise(times[-3:]))
        assert not any(private in stream.all_that_shows() for private in (TOKEN, "crumb"))
        web.stop()
        now.update(value=2, tag='"b"', busy=False)
        web.start()
        assert stream.landed(2) == [{"value": 1}, {"value": 2}]
        assert kafka.records(stream.topic)[0].key() == b"v1/now"
        stream.wait_healthy()


@pytest.mark.full
def test_a_replay_gives_each_row_once_across_a_crash(namespace, kafka):
    rows = "".join(f"{n // 60:02}:{n % 60:02} 13.09.2020;{n},5\r\n" for n in range(600))
    export = gzip.compress(f"Prüfstand 4\r\nTime;Value [°C]\r\n{rows}".encode("cp1252"))
    files = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "files"}}
    files["binaryData"] = {"export.csv.gz": base64.b64encode(export).decode()}
    local = {"name": "time", "type": "timestamp", "pattern": "%H:%M %d.%m.%Y", "timezone": "Europe/Berlin"}
    parameters = {"configMap": "files", "file": "export.csv.gz", "speed": 60}
    replay = fed("file-replay", [local, VALUE | {"unit": "Cel"}], parameters)
    stream = Fed(namespace, kafka, files, replay)
    stream.landed(2)
    namespace.wait_condition("eventstream", "readings")
    namespace.pods()[0].crash()
    assert len(stream.landed()) < 600

    parameters["speed"] = 20_000
    namespace.apply(replay)
    assert [event["value"] for event in stream.landed(600)] == [n + 0.5 for n in range(600)]


@pytest.mark.full
def test_a_file_from_a_url_goes_round_as_if_it_happened_now(namespace, kafka):
    lines = "".join(f'{{"time": {START + n}, "value": {n}}}\n' for n in range(3)) + "broken\n"
    with Web(lambda _: Reply(200, lines.encode())) as web:
        parameters = {"url": f"{web.url}/pump.jsonl?v=1", "speed": 10, "loop": True, "shiftToNow": True}
        stream, begun = Fed(namespace, kafka, fed("file-replay", [TIME, VALUE], parameters)), time.time()
        stream.wait_outage("cannot be reached")
        web.start()
        events = stream.landed(9)[:9]
        assert [event["value"] for event in events] == [0, 1, 2] * 3 and len(web.requests) == 1
        assert begun < events[0]["time"] and events[-1]["time"] < time.time()
        assert {round(later["time"] - earlier["time"], 3) for earlier, later in pairwise(events)} == {0.1}
        (letters,) = (name for name in kafka.topics(f"penstock.{namespace.name}.") if "dead" in name)
        assert kafka.events(letters, at_least=1)[0]["original"] == "broken"
