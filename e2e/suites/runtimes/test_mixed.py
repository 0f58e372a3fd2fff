"""One pipeline through Rust, Python, Flink and Esper."""

import os
import random
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import yaml

from support.commands import load_image, run
from support.deployed import Deployed, assert_same
from support.jvm import load_jvm_image
from support.manifests import READING_FIELDS, pipeline, publish, read, reading, step, stream
from support.python import load_example

DEVICES = ["a", "b", "c"]
MINUTES = 20

RISES = """
select b.device as device, b.windowStart as since, b.value_max - a.value_max as rise, b.value_count as spikes
from pattern [every a=input -> b=input(device = a.device)]
where b.value_max > a.value_max
"""
COLUMNS = [
    {"name": "device", "type": "string"},
    {"name": "since", "type": "timestamp"},
    {"name": "rise", "type": "float", "unit": "K"},
    {"name": "spikes", "type": "integer"},
]
STEPS = [
    read(),
    step("rust", "spike", field="value", limit="18 °F", weight=0.25),
    step("python", "above", field="value", limit="80 Cel"),
    step("flink", "window-aggregate", fields=["value"], functions=["max", "count"], window="1m") | {"runtime": "flink"},
    step("esper", "epl", statement=RISES, output=COLUMNS),
    publish(),
]


def expected(readings):
    """The minutes whose hot spikes peak higher than those of the device's last such minute."""
    means, minutes = {}, defaultdict(lambda: defaultdict(list))
    for device, time, value in (event.values() for event in readings):
        usual = means.get(device, value)
        means[device] = usual + 0.25 * (value - usual)
        if abs(value - usual) > 10 and value > 80:
            minutes[device][time - time % 60].append(value)
    return [
        {"device": device, "since": since, "rise": max(now) - max(before), "spikes": len(now)}
        for device, spikes in minutes.items()
        for (_, before), (since, now) in pairwise(spikes.items())
        if max(now) > max(before)
    ]


def spike():
    program = Path(os.environ["PENSTOCK_BIN"], "examples/spike")
    [element] = filter(None, yaml.safe_load_all(run(program, "describe")))
    element["spec"]["image"] = load_image("spike", program)
    return element


def test_one_pipeline_through_four_runtimes(namespace, kafka, tmp_path):
    chance = random.Random(8)
    readings = [
        reading(second, chance.randrange(200, 400) / 4, device)
        for second in range(0, MINUTES * 60, 5)
        for device in DEVICES
    ]
    # These are too cool to get past Python, so only the time that they bring closes the last windows.
    later = [reading(MINUTES * 60 + 3600, 0.0, device) for device in DEVICES]

    for module in "flink", "esper":
        load_jvm_image(module)
    fields = [*READING_FIELDS[:2], {"name": "value", "type": "float", "unit": "Cel"}]
    documents = [spike(), load_example("above", tmp_path), stream(fields=fields, key=["device"]), pipeline(*STEPS)]
    main = Deployed(namespace, kafka, documents)
    main.send(readings + later)
    main.start()

    rises = expected(readings)
    assert len(rises) > MINUTES
    assert_same(main.results(len(rises)), rises)
    assert list(main.stages().values()) == [["rust"], ["python"], ["flink"], ["esper"], ["results"]]
    assert main.dead_letters() == []
    assert main.status()["plan"]["sinks"] == [{"step": "results", "guarantee": "exactlyOnce"}]
    namespace.wait_condition("pipeline", "main", "Healthy")
