"""`Healthy` names the step and the cause, and rests while nothing changes."""

import time

import pytest

from suites.operations.sensors import sensors, wait_fault
from support import operator
from support.deployed import Deployed
from support.faults import cut_off
from support.manifests import READING_FIELDS, pipeline, publish, read, step, stream
from support.operator import condition, wait_event
from support.waiting import wait_for

ONE_HERTZ = {"frequency": "1 Hz"}
MAIN, READINGS = "pipeline/main", "eventstream/readings"


def written(namespace):
    objects = namespace.find("pipelines,eventstreams,configmaps,events")
    ours = (it for it in objects if it["kind"] != "Event" or it["source"].get("component") == "penstock")
    return {(it["kind"], it["metadata"]["name"]): it["metadata"]["resourceVersion"] for it in ours}


def test_a_fleet_is_held_to_its_declaration_and_only_by_its_own_namespace(new_namespace, kafka):
    plant, visitors = new_namespace(), new_namespace()
    fields = [*READING_FIELDS[:2], READING_FIELDS[2] | {"range": {"max": 100}}]
    fleet = stream(fields=fields, key=["device"], quality=ONE_HERTZ, readers=[visitors.name])
    main = Deployed(plant, kafka, [fleet, pipeline(read(), publish())])
    plant.apply(main.documents[0])
    visitors.apply(pipeline({"name": "theirs", "stream": f"{plant.name}/readings"}, step("out", "log")))
    assert "1 Hz" in wait_fault(plant, READINGS, "Silent")["message"], "a stream needs no reader to be missed"

    with sensors(kafka, plant.topic("readings"), "north", "south") as devices:
        visitors.wait_condition("pipeline", "main", "Healthy")
        devices.extra = {"value": 101, "colour": "red"}
        assert wait_fault(visitors, MAIN, "OutOfRange", "101")["step"] == "theirs"
        wait_fault(visitors, MAIN, "SchemaDrift", "`colour`")
        plant.wait_condition("eventstream", "readings", "Healthy")

        main.start()
        wait_fault(plant, READINGS, "OutOfRange", "101")
        main.send([b"not JSON"])
        devices.devices = ["north"]
        assert wait_fault(plant, MAIN, "DeadLetters", "`undecodable`")["step"] == "readings"
        assert "north" not in wait_fault(plant, READINGS, "SilentMembers", "`south`")["message"]

    healthy = condition(plant.wait_condition("pipeline", "main", "Healthy", "False", "Silent"), "Healthy")
    assert healthy["message"].startswith("step `readings`: the stream `readings` is silent")
    assert "south" in wait_event(plant, "SilentMembers")
    plant.wait_ready("main")


@pytest.mark.full
def test_a_stream_that_stops_shows_within_fifteen_seconds_and_recovers_once(namespace, kafka):
    main = Deployed(namespace, kafka, [stream(quality=ONE_HERTZ), pipeline(read(), publish())], partitions=2)

    def reasons():
        return [condition(it, "Healthy")["reason"] for it in namespace.find("pipelines,eventstreams")]

    with sensors(kafka, namespace.topic("readings"), "one") as devices:
        main.start()
        wait_for("both to be healthy", lambda: reasons() == ["Healthy"] * 2)
        devices.devices = []
        wait_for("both to be silent", lambda: reasons() == ["Silent"] * 2, timeout=15)

        time.sleep(2)
        before = written(namespace)
        for _ in range(3):
            main.send([{"device": "one", "time": int(time.time()), "value": 1}])
            time.sleep(8)
        assert written(namespace) == before, "a sensor that stutters made the status flap"

        devices.devices = ["one"]
        wait_for("both to recover", lambda: reasons() == ["Healthy"] * 2)
        wait_event(namespace, "Healthy")


@pytest.mark.full
def test_rate_latency_and_the_broker(namespace, kafka):
    declared = stream(quality=ONE_HERTZ | {"latency": "4s"})
    main = Deployed(namespace, kafka, [declared, pipeline(read(), publish())])
    with sensors(kafka, namespace.topic("readings"), "one") as devices:
        main.start()
        namespace.wait_condition("pipeline", "main", "Healthy")
        with cut_off(main.pods("results")[0]):
            assert wait_fault(namespace, MAIN, "BrokerUnreachable")["stage"] == "results"
        namespace.wait_condition("pipeline", "main", "Healthy")

        devices.period, devices.delay = 2, 12
        for resource in (MAIN, READINGS):
            wait_fault(namespace, resource, "LatencyTooHigh", "4s")
            wait_fault(namespace, resource, "RateOutOfRange", "slower than the 1 Hz")


@pytest.mark.full
def test_the_status_says_which_standby_is_in_use(namespace, kafka):
    # The spare declares no frequency, so only the events that go on tell whether it stands in.
    streams = [stream("readings", "10s", quality=ONE_HERTZ), stream("spare", "10s")]
    first = read() | {"standby": ["spare"], "failover": {"after": "6s", "backAfter": "5s"}}
    main = Deployed(namespace, kafka, [*streams, pipeline(first, publish())])

    def wait_in_use(name):
        wait_for(f"{name} to be in use", lambda: main.status()["standbys"][0].get("inUse") == [name])

    with (
        sensors(kafka, namespace.topic("readings"), "one") as own,
        sensors(kafka, namespace.topic("spare"), "one") as spare,
    ):
        main.start()
        wait_in_use("readings")
        own.devices = []
        wait_in_use("spare")
        namespace.wait_condition("pipeline", "main", "Healthy", "True", "OnStandby")
        namespace.wait_condition("eventstream", "readings", "Healthy", "False", "Silent")
        assert "`spare` in place of `readings`" in wait_event(namespace, "OnStandby")

        own.devices = ["one"]
        namespace.wait_condition("pipeline", "main", "Healthy", "True", "Healthy")
        assert "reads `readings` again" in wait_event(namespace, "OffStandby")

        own.devices = spare.devices = []
        namespace.wait_condition("pipeline", "main", "Healthy", "False", "Silent")
        wait_for("no stream to be in use", lambda: "inUse" not in main.status()["standbys"][0])
    times = [event["time"] for event in main.results()]
    assert times == sorted(set(times))


@pytest.mark.full
@pytest.mark.alone
def test_a_new_operator_writes_nothing_about_the_healthy_or_the_sick(namespace, kafka):
    count = step("count", "moving-aggregate", fields=["value"], functions=["count"], window="1m")
    documents = [
        stream("dead", quality=ONE_HERTZ),
        stream(),
        pipeline(read("dead"), step("out", "log"), name="sick"),
        pipeline(read(), count, publish()),
    ]
    Deployed(namespace, kafka, documents).start()
    for kind, name in [("pipeline", "sick"), ("eventstream", "dead")]:
        namespace.wait_condition(kind, name, "Healthy", "False", "Silent")
    for kind, name in [("pipeline", "main"), ("eventstream", "readings")]:
        namespace.wait_condition(kind, name, "Healthy")
    time.sleep(3)
    before = written(namespace)

    with operator.scaled(0):
        pass

    gauge = {"namespace": namespace.name, "name": "main", "reason": "Healthy"}
    assert operator.leader().metrics().total("penstock_operator_healthy", **gauge) == 1
    # Longer than it takes for a silence to be taken back.
    time.sleep(25)
    assert written(namespace) == before
