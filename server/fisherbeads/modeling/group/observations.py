"""Response models seen through the steps of a scale.

The published densities take a 7 on a Likert scale as one exact value. It stands for all values
that round to 7, and intervals that ignore this miss the truth far too often.
"""

import math
from functools import cache, lru_cache

import numpy as np
from numba import njit
from scipy.special import betainc, expit

from fisherbeads.modeling.compiled import Floats, Predict
from fisherbeads.modeling.group.algebra import kernel
from fisherbeads.modeling.group.answers import Observation, Scale
from fisherbeads.modeling.group.likelihood import COLUMN, FIRST, SECOND, SIDE, Lookup

NO_LOOKUP = np.zeros(0, dtype=np.float32)
# The beta table's grid: log nu, and x / (BEND + |x|) for the logit x of the mean.
PRECISIONS, LEAST_LOG_NU, LOG_NU_STEP = 61, -3.0, 0.2
MEANS, BEND = 256, 3.0
# Beyond this logit the chances no longer change, and the grid stays finite.
FARTHEST = 200.0
# In logits. Some people copy a cue exactly, and without a floor they would seem to be measured so
# well, and to lie so far out, that the population would be about them alone.
LEAST_NOISE = 0.1


@kernel()
def _beta_chances(
    values: Floats, predictions: Floats, answers: Floats, lookup: Lookup, out: Floats
) -> None:
    """Interpolated, which keeps the steps' chances summing to one."""
    row = (math.log(values[-1]) - LEAST_LOG_NU) / LOG_NU_STEP
    row = min(max(row, 0.0), PRECISIONS - 1.000001)
    near = lookup[int(row) * MEANS :]
    far, up = near[MEANS:], row - int(row)
    for k in range(len(out)):
        x = answers[SIDE, k] * predictions[0, np.uint32(answers[COLUMN, k])]
        bounded = FARTHEST if x > FARTHEST else x if x > -FARTHEST else -FARTHEST
        place = (bounded / (BEND + abs(bounded)) + 1) * ((MEANS - 1) / 2)
        along, at = place - np.floor(place), np.uint32(answers[FIRST, k] + place)
        beside = np.uint32(at + 1)
        left = near[at] + up * (far[at] - near[at])
        right = near[beside] + up * (far[beside] - near[beside])
        out[k] = left + along * (right - left) if x == x else math.nan


@lru_cache(maxsize=8)
def _beta_table(scale: Scale) -> tuple[Floats, Lookup]:
    """By step, precision and mean. The scale is symmetric, so half of it gives the rest."""
    steps = len(scale.values)
    bent = np.linspace(-1, 1, MEANS).clip(-0.99, 0.99)
    logits = BEND * bent / (1 - np.abs(bent))
    nu = np.exp(LEAST_LOG_NU + LOG_NU_STEP * np.arange(PRECISIONS))[:, None]
    edges = scale.edges[: steps // 2, None, None]
    below = betainc(nu * expit(logits), nu * expit(-logits), edges)
    lower = np.diff(below, axis=0, prepend=0)
    middle = [1 - below[-1] - below[-1, :, ::-1]] if steps % 2 else []
    table = np.stack([*lower, *middle, *lower[::-1, :, ::-1]]).clip(min=1e-20)
    starts = np.arange(steps) * PRECISIONS * MEANS
    return np.array([starts, np.zeros(steps)]), table.astype(np.float32).ravel()


# A beta distribution whose mean's logit is the prediction, and whose precision is the last value.
STEPPED_BETA = Observation(_beta_chances, _beta_table)


@kernel(inline=True)
def _normal_tail(z: float) -> float:
    """The mass beyond |z|, to 1.5e-7 (Abramowitz and Stegun, 26.2.19). It vectorises."""
    x = min(abs(z), 40.0)
    base = 4.88906e-5 + 5.383e-6 * x
    base = 1 + x * (
        0.049867347 + x * (0.0211410061 + x * (0.0032776263 + x * (3.80036e-5 + x * base)))
    )
    for _ in range(4):
        base *= base
    return 0.5 / base


@kernel()
def _normal_chances(
    values: Floats, predictions: Floats, answers: Floats, lookup: Lookup, out: Floats
) -> None:
    precision, bias = 1 / max(values[-2], LEAST_NOISE), values[-1]
    for k in range(len(out)):
        out[k] = answers[SIDE, k] * predictions[0, np.uint32(answers[COLUMN, k])] + bias
    for k in range(len(out)):
        lower = (answers[FIRST, k] - out[k]) * precision
        upper = (answers[SECOND, k] - out[k]) * precision
        one, other = _normal_tail(lower), _normal_tail(upper)
        chance = 1 - one - other if lower * upper < 0 else abs(one - other)
        out[k] = chance if out[k] == out[k] else math.nan


def _edges(scale: Scale) -> tuple[Floats, Lookup]:
    """All that lies beyond the scale counts to its ends."""
    return np.array([[-1e6, *scale.edges], [*scale.edges, 1e6]]), NO_LOOKUP


# A normal distribution around the prediction plus a bias, whose SD is the model's last value.
STEPPED_NORMAL = Observation(_normal_chances, _edges, biased=True)


def _widths(scale: Scale) -> tuple[Floats, Lookup]:
    return np.array([scale.values, scale.widths]), NO_LOOKUP


@cache
def as_written(response: Predict, predicted: int) -> Observation:
    """Any response model: its chance of a choice, or its density times the step's width.

    `response` is its `response_kernel`, which takes `predicted` of the belief's outputs.
    """

    def chances(
        values: Floats, predictions: Floats, answers: Floats, lookup: Lookup, out: Floats
    ) -> None:
        table, logs = np.empty((1 + predicted, len(out))), out.reshape((1, len(out)))
        for k in range(len(out)):
            table[0, k] = answers[FIRST, k]
            for row in range(predicted):
                table[1 + row, k] = answers[SIDE, k] * predictions[row, int(answers[COLUMN, k])]
        response(values, table, logs)
        for k in range(len(out)):
            out[k] = np.minimum(math.exp(out[k]) * answers[SECOND, k], 1.0)

    return Observation(njit(nogil=True, error_model="numpy")(chances), _widths)
