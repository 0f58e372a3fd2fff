"""Scores pump readings with a scikit-learn model."""

from dataclasses import field
from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from sklearn.covariance import EllipticEnvelope

from penstock_element import Field, Input, Output, Parameter, element

Floats = NDArray[np.float64]
COLUMNS = ("current", "pressure", "temperature")


class Readings(Input):
    current: Annotated[Floats, Field(unit="A", description="What the motor draws.")]
    pressure: Annotated[Floats, Field(unit="bar", description="Behind the pump.")]
    temperature: Annotated[Floats, Field(unit="Cel", description="Of the motor.")]


class Scores(Output):
    score: Annotated[Floats, Field(description="How many standard deviations it lies from the usual readings.")]
    unusual: NDArray[np.bool_]


@element(title="Pump score", category="detect")
class PumpScore:
    """Says how unusual each reading of a pump is, having learnt from readings of its normal operation."""

    history: Annotated[
        Path,
        Parameter(type="configMap", description="Its readings.csv has the columns current, pressure and temperature."),
    ]
    limit: Annotated[float, Parameter(positive=True, description="The score above which a reading is unusual.")] = 5.0

    model: EllipticEnvelope = field(init=False)

    def __post_init__(self) -> None:
        usual = np.genfromtxt(self.history / "readings.csv", delimiter=",", names=True)
        # With a fixed seed, every replica and every restart learns the same model.
        self.model = EllipticEnvelope(random_state=0).fit(np.column_stack([usual[name] for name in COLUMNS]))

    def on_batch(self, readings: Readings) -> Scores:
        # The model raises an exception for a null, which makes a dead letter of just that reading.
        samples = np.column_stack([readings.current, readings.pressure, readings.temperature])
        scores = np.sqrt(self.model.mahalanobis(samples)).round(2)
        return Scores(score=scores, unusual=scores > self.limit)
