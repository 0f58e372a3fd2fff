"""Under faults, a pipeline gives the very events that it gives undisturbed. $CHAOS_SEED picks events and faults."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from chaos.storm import Storm
from chaos.workload import PARTITIONS, STREAMS, Feed, windows_and_join
from support.deployed import Deployed, difference
from support.waiting import wait_for

SEED = int(os.environ.get("CHAOS_SEED", "1"))
SHORT = {"kill": 2, "freeze": 2, "cut": 2, "restart operator": 1, "restart broker": 1}
LONG = {"kill": 36, "freeze": 26, "cut": 26, "restart operator": 8, "restart broker": 4}


@pytest.fixture
def damage(namespace, kafka):
    def run(readings, faults, step=None, cue=lambda: None, **spec):
        """What the disturbed pipeline lost, doubled or got wrong."""
        disturbed = Deployed(namespace, kafka, [*STREAMS, windows_and_join("disturbed", 2, **spec)], PARTITIONS)
        disturbed.start()
        feed = Feed(disturbed, readings, SEED)
        with ThreadPoolExecutor() as background:
            feeding = background.submit(feed.run)
            try:
                Storm(disturbed, feed, SEED).run(faults, step, cue)
            finally:
                feed.share = 1
            feeding.result()

        calm = Deployed(namespace, kafka, [windows_and_join("calm", 1)])
        calm.apply()
        expected = calm.results(feed.results(), "calm")
        windows = {(each["left"]["device"], each["left"]["windowStart"]): each["left"] for each in expected}
        assert sum(window["value_count"] for window in windows.values()) == feed.readings
        assert len(expected) == feed.results()

        def complete():
            found = disturbed.results(len(expected), "disturbed")
            kinds = difference(found, expected)
            # Where results are doubled, having as many is not yet having all.
            assert "lost" not in kinds or "wrong" in kinds, f"{len(kinds['lost'])} lost, such as {kinds['lost'][0]}"
            return found

        kinds = difference(wait_for("every result", complete), expected)
        assert disturbed.dead_letters() == []
        summary = ", ".join(f"{len(events):,} {kind}" for kind, events in kinds.items()) or "all the same"
        print(f"seed {SEED}: {readings:,} events, {sum(faults.values())} faults, {len(expected):,} results: {summary}")
        return {kind: events[:3] for kind, events in kinds.items()}

    return run


def test_a_few_faults_of_each_kind_change_nothing(damage):
    assert damage(40_000, SHORT) == {}


@pytest.mark.full
def test_a_hundred_faults_in_a_million_events_change_nothing(damage):
    assert damage(1_000_000, LONG) == {}


def test_the_same_check_fails_under_at_least_once(damage, namespace, kafka):
    # Results come in bursts. A pod is killed as one comes out, and commits seldom, so they are not committed yet.
    burst = partial(kafka.wait_for_more, namespace.topic("disturbed"))
    assert set(damage(30_000, {"kill": 3}, "join", burst, delivery="atLeastOnce", commitInterval="2s")) == {"doubled"}
