"""The `elasticsearch` sink on a real OpenSearch, and on a stand-in for replies that it cannot be made to give."""

import json
import signal
import time

import pytest

from servers.broker import PASSWORD
from servers.opensearch import OpenSearch
from servers.web import Reply, Web
from suites.connectors.calling import secret
from suites.connectors.storing import ODD_EVENT, ODD_FIELDS, Storing, run_step
from support.manifests import reading, step
from support.waiting import wait_for


def test_only_what_a_bulk_reply_puts_off_is_sent_again(tmp_path):
    bulks, times = [], []

    def answer(request):
        if request.method != "POST":
            return Reply(403, {"error": {"type": "security_exception"}})
        lines = [json.loads(line) for line in request.body.splitlines()]
        bulks.append({it["value"]: head["create"]["_id"] for head, it in zip(lines[::2], lines[1::2], strict=True)})
        times.append(time.monotonic())
        if len(bulks) == 2:
            return Reply(429, headers={"Retry-After": "1"})
        errors = (
            {1: (429, "es_rejected_execution_exception"), 3: (400, "index_closed_exception")} if len(bulks) == 1 else {}
        )
        errors |= {2: (400, "document_parsing_exception"), 4: (409, "version_conflict_engine_exception")}
        outcomes = (errors.get(value, (201, "")) for value in bulks[-1])
        return Reply(200, {"items": [{"create": {"status": it, "error": {"type": why}}} for it, why in outcomes]})

    with Web(answer) as web:
        parameters = {"url": web.start().url, "index": "readings", "apiKey": secret("password")}
        outcome = run_step(tmp_path, "elasticsearch", parameters, [reading(0, value) for value in range(5)])
    assert [list(bulk) for bulk in bulks] == [[0, 1, 2, 3, 4], [1, 3], [1], [3]], outcome.errors
    assert bulks[3][3] == bulks[0][3] and times[2] - times[1] >= 1
    assert [letter["original"]["value"] for letter in outcome.letters] == [2]
    assert {request.headers["authorization"] for request in web.requests} == {f"ApiKey {PASSWORD}"}


@pytest.mark.full
def test_opensearch_gets_each_document_once_while_it_comes_and_goes(namespace, kafka, tmp_path):
    def wait_values(count):
        def values():
            return sorted(document["value"] for document in server.documents("read-ings").values())

        wait_for("the documents", lambda: len(set(values())) == count)
        assert values() == [*range(count)]

    with OpenSearch(tmp_path) as server:
        run = Storing(namespace, kafka, step("stored", "elasticsearch", url=server.url, index="read-ings"))
        run.feed(range(500))
        run.apply()
        run.wait_outage(server.address)
        server.start()
        wait_values(500)
        (mapping,) = server.ask("read-ings/_mapping").values()
        assert mapping["mappings"]["properties"]["heat"] == {"type": "double", "meta": {"unit": "Cel"}}

        # Somebody else's index, in which `value` is too small for some. The server takes requests of 256 kB.
        server.ask("theirs", "PUT", {"mappings": {"properties": {"value": {"type": "byte"}}}})
        odd = ODD_EVENT | {"value": 1}
        large = [reading(0, value) | {"tags": ["x" * size]} for value, size in ((2, 300_000), (3, 50_000))]
        events = [odd, reading(0, 999), *large]
        outcome = run_step(tmp_path, "elasticsearch", {"url": server.url, "index": "theirs"}, events)
        misfit, too_large = (letter["message"] for letter in outcome.letters)
        assert "mapper_parsing_exception" in misfit and "too large" in too_large
        first, last = sorted(server.documents("theirs").values(), key=lambda document: document["value"])
        assert first == odd | dict.fromkeys(["time", "@timestamp"], "2020-09-13T13:00:00Z") and last["value"] == 3
        assert server.ask("theirs/_mapping")["theirs"]["mappings"]["properties"]["device"]["type"] == "keyword"
        fields = [field | {"unit": "°F"} if field["name"] == "heat" else field for field in ODD_FIELDS]
        outcome = run_step(tmp_path, "elasticsearch", {"url": server.url, "index": "theirs"}, [odd], fields)
        assert "holds `heat` in Cel" in outcome.errors

        run.feed(range(500, 3000))
        server.stop(signal.SIGKILL)
        run.feed(range(3000, 3500))
        server.start()
        wait_values(3500)
        assert not run.dead_letters()
