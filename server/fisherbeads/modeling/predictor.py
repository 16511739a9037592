"""A model's compiled function with one person's stimuli, to be run at any parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numba import types

from fisherbeads.modeling.compiled import MATRIX, PREDICT, Floats, Predict, compiled
from fisherbeads.modeling.records import Model, Parameter
from fisherbeads.modeling.stimuli import Stimuli


def values_of(model: Model, given: Mapping[str, float]) -> Floats:
    """The `values` that kernels take. A free parameter that is not given is NaN."""
    values = [model.fixed.get(p.name, given.get(p.name, np.nan)) for p in model.all_parameters]
    return np.array(values, dtype=float)


@dataclass(frozen=True)
class Predictor:
    """`kernel` fills `rows` rows, of which the first `predictions` are wanted.

    Points have a column for each of `parameters`, on their natural scales.
    """

    model: Model
    parameters: Sequence[Parameter]
    kernel: Predict
    stimuli: Stimuli
    rows: int
    predictions: int

    def values(self, points: Floats) -> Floats:
        values = np.tile(values_of(self.model, {}), (len(points), 1))
        values[:, [self.model.all_parameters.index(p) for p in self.parameters]] = points
        return values

    def distinct(self, points: Floats) -> Floats:
        """Points by rows by the table's columns."""
        outputs = np.empty((len(points), self.rows, self.stimuli.table.shape[1]))
        _at_each(self.kernel, self.values(points), self.stimuli.table, outputs)
        return outputs

    def __call__(self, points: Floats) -> Floats:
        """Points by trials, or points by predictions by trials if there are several."""
        found = self.distinct(points)[:, : self.predictions, self.stimuli.column]
        return found[:, 0] * self.stimuli.side if self.predictions == 1 else found

    def at(self, parameters: Mapping[str, float]) -> Floats:
        point = np.array([[parameters[p.name] for p in self.parameters]], dtype=float)
        found: Floats = self(point)[0]
        return found


@compiled(types.void(types.FunctionType(PREDICT), MATRIX, MATRIX, types.float64[:, :, ::1]))
def _at_each(kernel: Predict, values: Floats, table: Floats, outputs: Floats) -> None:
    for point in range(len(values)):
        kernel(values[point], table, outputs[point])
