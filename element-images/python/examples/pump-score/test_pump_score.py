import numpy as np
from pump_score import PumpScore

from penstock_element.testing import Stream, run

FIELDS = [
    {"name": "amps", "type": "float", "unit": "A"},
    {"name": "outlet", "type": "float", "unit": "kPa", "optional": True},
    {"name": "motor", "type": "float", "unit": "Cel"},
]


def test_it_finds_the_unusual_reading(tmp_path, monkeypatch):
    folder = tmp_path / "config-maps/usual"
    folder.mkdir(parents=True)
    monkeypatch.setenv("PENSTOCK_VOLUMES", str(tmp_path))
    usual = np.random.default_rng(1).normal([12, 4, 70], [0.5, 0.1, 2], (300, 3))
    np.savetxt(folder / "readings.csv", usual, delimiter=",", header="current,pressure,temperature")
    events = [
        {"amps": 12.1, "outlet": 401, "motor": 71},
        {"amps": 12.0, "outlet": None, "motor": 70},
        {"amps": 11.9, "outlet": 290, "motor": 70},
    ]

    outcome = run(PumpScore, Stream(events, fields=FIELDS), with_={"history": "usual"})

    assert [(event["outlet"], event["unusual"]) for event in outcome.events] == [(4.01, False), (2.9, True)]
    [letter] = outcome.dead_letters
    assert letter["original"] == {"amps": 12.0, "motor": 70.0}
    assert "NaN" in letter["message"]
