"""The optimiser's moves into adapters, against asyncua and pymodbus."""

import pytest

from servers.devices import Chiller, Plc
from servers.process import HOST
from support.manifests import START, pipeline, read, resource, step
from support.waiting import wait_for

TIME = {"name": "time", "type": "timestamp", "encoding": "epochSeconds"}
NEEDS_ALL = pipeline(read(), step("shown", "log"), name="other", suspend=True)
REGISTERS = {
    "supply": {"inputRegister": 0, "type": "int16", "scale": 0.1},
    "power": {"inputRegister": 1, "type": "float32", "wordOrder": "lowFirst"},
    "hours": {"holdingRegister": 4, "type": "uint32"},
}
# The requests for them, as the chiller notes them.
SUPPLY, SUPPLY_AND_POWER, HOURS = (4, 0, 1), (4, 0, 3), (3, 4, 2)


def plant(plc, **spec):
    """The server has `Heat` in °F, from 98.6."""
    fields = [TIME, {"name": "heat", "type": "float", "unit": "Cel"}]
    fields.append({"name": "flow", "type": "float", "optional": True})
    names = {"heat": "Heat", "flow": "Flow rate"}
    nodes = [{"field": field, "node": f"nsu=urn:test:plant;s=Pump.{name}"} for field, name in names.items()]
    adapter = {"element": "opc-ua", "collect": "needed", "with": {"url": plc.url, "nodes": nodes}}
    return resource("EventStream", "readings", fields=fields, adapter=adapter, **spec)


def polled(chiller, *names, stream="readings"):
    fields = [{"name": name, "type": "float", "optional": True} for name in names]
    registers = [{"field": name, **REGISTERS[name]} for name in names]
    parameters = {"host": HOST, "port": chiller.port, "unitId": 7, "interval": "100ms", "registers": registers}
    adapter = {"element": "modbus", "collect": "needed", "with": parameters}
    return resource("EventStream", stream, fields=fields, adapter=adapter)


def collected(namespace):
    return f"penstock.{namespace.name}.readings.stream"


def results(namespace):
    return step("results", "kafka-publisher", topic=namespace.topic("results"))


def sampled(namespace, every, **spec):
    return pipeline(read(), step("thinned", "sample", every=every), results(namespace), **spec)


def changes(namespace, **spec):
    steps = [step("few", "project", fields=["heat"]), step("moved", "on-change", field="heat", deadband="5 K")]
    return pipeline(read(), *steps, results(namespace), **spec)


def heats(*values, since=1):
    return [["write", "Heat", value, second] for second, value in enumerate(values, since)]


def test_a_server_applies_the_deadband_until_another_reader_needs_more(namespace, kafka, tmp_path):
    topic = collected(namespace)
    with Plc(tmp_path).start() as plc:
        namespace.apply(changes(namespace, suspend=True))
        namespace.apply(plant(plc))
        kafka.events(topic, 1)
        # The band is 9 °F at the server.
        plc.order(["write", "Flow rate", 7.0, 1], *heats(104, 98.6, 122, 123.8, 122, 86))
        expected = [(START, 37.0, None), (START + 3, 50.0, None), (START + 6, 30.0, None)]
        assert [tuple(event.values()) for event in kafka.events(topic, 3)] == expected

        namespace.apply(NEEDS_ALL)
        wait_for("the flow to be collected", lambda: kafka.events(topic)[-1]["flow"] == 7.0)
        plc.order(*heats(87.8, since=7))
        wait_for("a small change to be collected", lambda: kafka.events(topic)[-1]["heat"] == 31.0)


@pytest.mark.full
def test_a_drift_that_the_server_keeps_back_is_found(namespace, kafka, tmp_path):
    with Plc(tmp_path).start() as plc:
        namespace.apply(changes(namespace))
        namespace.apply(plant(plc))
        kafka.events(collected(namespace), 1)
        plc.order(*heats(104, 110, 116, 122))
        assert [event["heat"] for event in kafka.events(namespace.topic("results"), 2)] == [37.0, 50.0]


@pytest.mark.full
def test_a_server_is_asked_to_look_only_as_often_as_the_readers_sample(namespace, kafka, tmp_path):
    """asyncua reports every write whatever it is asked, so this goes by the requests."""

    def looks(milliseconds):
        return [("Pump.Heat", milliseconds), ("Pump.Flow rate", milliseconds)]

    with Plc(tmp_path).start() as plc:
        namespace.apply(sampled(namespace, "4s", suspend=True))
        namespace.apply(plant(plc, time={"maxDelay": "10s"}))
        assert kafka.events(collected(namespace), 1)[0] == {"time": START, "heat": 37.0, "flow": 1.5}
        assert plc.asked()[:2] == looks(2_000)

        namespace.apply(sampled(namespace, "1h", suspend=True))
        wait_for("the interval to grow to `maxDelay`", lambda: plc.asked()[-2:] == looks(10_000))
        namespace.apply(NEEDS_ALL)
        wait_for("the adapter's own interval", lambda: plc.asked()[-2:] == looks(100))


@pytest.mark.full
def test_a_device_is_polled_less_often_until_another_reader_needs_more(namespace, kafka, tmp_path):
    with Chiller(tmp_path).start() as chiller:

        def wait_polls(request, more):
            enough = chiller.asked().count(request) + more
            wait_for(f"{more} more polls for {request}", lambda: chiller.asked().count(request) >= enough)

        namespace.apply(sampled(namespace, "1h"))
        # A stream without a reader keeps its interval, and so is a clock that slows with the machine.
        namespace.apply(polled(chiller, "supply"), polled(chiller, "hours", stream="clock"))
        assert kafka.events(namespace.topic("results"), 1) == [{"supply": -4.5}]
        wait_polls(HOURS, 30)
        assert chiller.asked().count(SUPPLY) == 1

        namespace.apply(NEEDS_ALL)
        wait_polls(SUPPLY, 30)


@pytest.mark.full
def test_a_device_is_asked_only_for_the_registers_that_are_read(namespace, kafka, tmp_path):
    with Chiller(tmp_path).start() as chiller:
        namespace.apply(pipeline(read(), step("few", "project", fields=["supply"]), results(namespace)))
        namespace.apply(polled(chiller, *REGISTERS))
        assert kafka.events(namespace.topic("results"), 3)[:3] == [{"supply": -4.5}] * 3
        assert kafka.events(collected(namespace))[0] == {"supply": -4.5, "power": None, "hours": None}
        assert set(chiller.asked()) == {SUPPLY}

        namespace.apply(NEEDS_ALL)
        whole = {"supply": -4.5, "power": 0.1, "hours": 2**32 - 1}
        wait_for("all fields to be collected", lambda: kafka.events(collected(namespace))[-1] == whole)
        assert set(chiller.asked()) == {SUPPLY, SUPPLY_AND_POWER, HOURS}
