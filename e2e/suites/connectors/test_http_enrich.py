"""Looking up facts in an HTTP service."""

import time
from collections import Counter

import pytest
from calling import TOKEN, hot, run_live, secret, wait_outage

from servers.web import Reply, Web
from support.deployed import Deployed, assert_same
from support.manifests import START, pipeline, publish, read, reading, step, stream
from support.waiting import wait_for

ADD = [
    {"name": "hall", "path": "site.halls.0", "type": "string"},
    {"name": "limit", "type": "float", "unit": "[degF]"},
    {"name": "serviced", "type": "timestamp", "optional": True},
]
FACTS = {"site": {"halls": ["north"]}, "limit": 176}


def test_facts_are_typed_converted_and_remembered_and_no_value_leaves_its_place_in_the_url(tmp_path):
    replies = {
        "p1": Reply(body=FACTS | {"serviced": "2024-03-01T08:00:00Z"}),
        "a%2Fb%3Fc%23d%40e%20%C3%A4": Reply(body=FACTS),
        "partial": Reply(body={"limit": 176}),
        "mistyped": Reply(body=FACTS | {"limit": TOKEN}),
        "garbled": Reply(body=b"<html>"),
        "odd": Reply(400),
    }
    names = ["p1", "unknown", "a/b?c#d@e ä", "partial", "", "..", "../admin", "mistyped", "garbled", "odd"]
    with Web(lambda request: replies.get(request.path.split("/")[2], Reply(404))).start() as web:
        steps = [
            step("facts", "http-enrich", url=web.url + "/pumps/{device}/facts", token=secret("token"), add=ADD),
            step("hot", "numeric-filter", field="value", operator=">", value={"field": "limit"}),
            step("known", "webhook", url=f"{web.url}/pumps/p1"),
            step("unknown", "webhook", "facts.rejected", url=f"{web.url}/pumps/p1"),
        ]
        events = [hot(name) for name in [*names, "unknown", "p1"]] + [hot("p1", 79.9)]
        outcome = run_live(tmp_path, steps, events, token=TOKEN)
    failed = [(name, "failed") for name in ("..", "../admin", "mistyped", "garbled")]
    assert outcome.reasons() == [*failed, ("odd", "refused")] and "only+for" not in str(outcome.letters)
    known = [(it["device"], it["hall"], it["limit"], it["serviced"]) for it in outcome.events if "hall" in it]
    serviced = ("p1", "north", 176, 1_709_280_000_000)
    assert known == [serviced, (names[2], "north", 176, None), serviced]
    assert [it["device"] for it in outcome.events if "hall" not in it] == ["unknown", "partial", "", "unknown"]
    asked = Counter(request.path for request in web.requests if request.method == "GET")
    assert set(asked) == {f"/pumps/{name}/facts" for name in [*replies, "unknown"]}
    assert (asked["/pumps/p1/facts"], asked["/pumps/unknown/facts"]) == (1, 1)


@pytest.mark.full
def test_nothing_is_lost_or_late_behind_a_service_that_is_down_slow_or_restarted(namespace, kafka):
    is_slow = [True]

    def answer(request):
        # Longer than the time-out, and than the stream takes to count as silent.
        if request.path == "/b/25" and is_slow:
            time.sleep(6)
        return Reply(body=FACTS)

    with Web(answer) as web:
        facts = step("facts", "http-enrich", url=web.url + "/{device}/{value}", add=ADD[:1], timeout="3s")
        counts = step("counts", "window-aggregate", fields=["value"], functions=["count"], window="10s")
        steps = pipeline(read(), facts, counts, publish())
        main = Deployed(namespace, kafka, [stream(key=["device"], idle_after="2s"), steps], partitions=2)
        main.apply()
        assert "cannot be reached" in wait_outage(main)

        # More than one round's worth, so that some results have gone ahead when the service slows down.
        main.send((reading(second // 25, second // 25, "a") for second in range(1000)), partition=0)
        main.send((reading(second // 25, second // 25, "b") for second in range(1000)), partition=1)
        web.start()
        wait_for("a second attempt", lambda: [request.path for request in web.requests].count("/b/25") > 1)
        web.stop()
        is_slow.clear()
        web.start()

        main.send([reading(100, device="a")], partition=0)
        main.send([reading(100, device="b")], partition=1)
        found = [(it["device"], it["windowStart"] - START, it["value_count"]) for it in main.results(8)]
        expected = [(device, start, 250) for device in "ab" for start in range(0, 40, 10)]
        assert_same([it for it in found if it[1] < 100], expected)
        assert main.dead_letters() == []
