"""The optimiser on a cluster: the same results from fewer bytes, later edits, and sites."""

import pytest

from support.commands import kubectl
from support.deployed import Deployed, assert_same
from support.manifests import START, pipeline, publish, read, reading, step, stream
from support.waiting import wait_for

DEVICES = ["one", "two", "three", "four"]
SITE = "penstock.dev/site"


def readings(seconds):
    return [reading(second, second % 10, device) for second in seconds for device in DEVICES]


def sums(name):
    """Behind a repartition, since the stream does not promise to be partitioned by its key."""
    window = step(name, "window-aggregate", "readings", fields=["value"], functions=["sum"], window="100s")
    return window | {"where": "value >= 8"}


def expected(device, windows):
    bounds = ({"windowStart": START + at * 100, "windowEnd": START + at * 100 + 100} for at in windows)
    return [{"device": device, **each, "value_sum": 170} for each in bounds]


def only(device, topic):
    return publish(topic) | {"where": f"device == '{device}'"}


def test_the_same_results_cross_a_repartition_in_fewer_bytes(namespace, kafka):
    plain = pipeline(read(), sums("sums"), only("one", "plain"), name="plain", optimisation="none")
    documents = [stream(key=["device"]), plain, pipeline(read(), sums("sums"), only("one", "results"))]
    main = Deployed(namespace, kafka, documents, partitions=2)
    # The last is late, and would not have met the sink's condition.
    main.send([*readings(range(1005)), reading(0, 9, "two")])
    main.start()

    assert_same(main.results(10), expected("one", range(10)))
    assert_same(main.results(10, "plain"), main.results())
    assert [(letter["reason"], letter["step"]) for letter in main.dead_letters(1)] == [("late", "sums")]

    def size(name):
        return sum(len(each.value()) for each in kafka.records(f"penstock.{namespace.name}.{name}.in.sums.in"))

    assert size("main") < size("plain") / 3

    # The device that is admitted now has its whole window.
    main.step("results")["where"] = "device == 'two'"
    main.start()
    main.send(readings(range(1005, 1105)))
    assert main.results(11)[10:] == expected("two", [10])


@pytest.mark.full
def test_a_wider_condition_behind_a_join_holds_for_later_events(namespace, kafka):
    pairs = step("pairs", "join", "readings", "again", within="500ms")
    steps = [read(), read() | {"name": "again"}, pairs, publish() | {"where": "left.value > 8.0"}]
    main = Deployed(namespace, kafka, [stream(key=["device"]), pipeline(*steps)], partitions=2)
    main.send(readings(range(15)))
    main.start()
    assert [pair["left"]["value"] for pair in main.results(4)] == [9] * 4

    main.step("results")["where"] = "left.value > 7.0"
    main.start()
    main.send(readings(range(15, 25)))
    assert_same([pair["left"] for pair in main.results(12)], readings([9, 18, 19]))


@pytest.mark.full
def test_a_stream_comes_to_be_read_at_its_site_in_the_middle_of_a_window(namespace, kafka):
    # A step with a selector of its own stays where it is, and gets the stream from the site.
    window = sums("sums") | {"nodeSelector": {"kubernetes.io/os": "linux"}, "where": "true"}
    source = stream(key=["device"], site=namespace.name)
    main = Deployed(namespace, kafka, [source, pipeline(read(), window, only("one", "results"))])
    main.send(readings(range(150)))
    kubectl("label", "nodes", "--all", "--overwrite", f"{SITE}={namespace.name}")
    try:
        main.start()
        main.results(1)
        for condition, stages, end in [("value >= 0", ["readings", "sums"], 250), ("true", ["sums"], 350)]:
            main.step("sums")["where"] = condition
            main.start()
            assert list(main.stages()) == stages
            main.send(readings(range(end - 100, end)))
            main.results(end // 100)
        assert main.results(3) == [each | {"value_sum": 450} for each in expected("one", range(3))]
    finally:
        kubectl("label", "nodes", "--all", f"{SITE}-")


@pytest.mark.full
def test_equal_steps_are_parted_in_the_middle_of_a_window(namespace, kafka):
    steps = [read(), sums("first"), only("one", "results"), sums("second"), only("two", "others")]
    main = Deployed(namespace, kafka, [stream(key=["device"]), pipeline(*steps)], partitions=2)
    main.send(readings(range(150)))
    main.start()
    assert main.results(1, "others") == expected("two", [0])
    assert list(main.stages()) == ["readings", "first"]
    [pod] = main.pods("second")
    assert pod.metrics().total("penstock_step_events_out_total", step="second") == len(DEVICES)

    main.step("second")["where"] = "value > 7"
    main.start()
    main.send(readings(range(150, 205)))
    assert main.results(2) == expected("one", [0, 1])
    assert main.results(2, "others") == expected("two", [0, 1])
    assert list(main.stages()) == ["readings", "first", "second"]


def test_what_reduces_a_stream_runs_on_the_nodes_of_its_site(namespace, kafka):
    high = step("high", "numeric-filter", field="value", operator=">", value=8)
    everything = publish("everything") | {"from": ["readings"]}
    documents = [stream(site=namespace.name), pipeline(read(), high, publish(), everything)]
    main = Deployed(namespace, kafka, documents)
    main.send([b"broken", *readings(range(10))])
    main.apply()

    def spec_of(step):
        return namespace.get("pod", wait_for(f"the pod of {step}", lambda: main.pods(step))[0].name)["spec"]

    assert spec_of("high")["nodeSelector"] == {SITE: namespace.name} and "nodeName" not in spec_of("high")
    assert "nodeSelector" not in spec_of("results")
    kubectl("label", "nodes", "--all", "--overwrite", f"{SITE}={namespace.name}")
    try:
        assert main.results(4) == readings([9])
        assert main.results(40, "everything") == readings(range(10))
        assert [letter["reason"] for letter in main.dead_letters(1)] == ["undecodable"]
    finally:
        kubectl("label", "nodes", "--all", f"{SITE}-")
