"""One model and one person's answers, as the compiled search sees them, and a point's loss."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import from_dtype, types
from numpy.typing import NDArray

from fisherbeads.modeling.compiled import (
    LOSS,
    MATRIX,
    PREDICT,
    VECTOR,
    Floats,
    Loss,
    Predict,
    compiled,
)
from fisherbeads.modeling.parameters import Link

IDENTITY, LOG, LOGIT = range(3)
LINK_CODES: dict[Link, int] = {"identity": IDENTITY, "log": LOG, "logit": LOGIT}

# One free parameter: its index in `values`, and on its link's scale its limits, a normal penalty
# and the longest step that a search takes.
AXIS = np.dtype(
    [(name, np.int64) for name in ("index", "link")]
    + [(name, np.float64) for name in ("low", "high", "mean", "precision", "max_step")]
)
Axes = NDArray[Any]


class Problem(NamedTuple):
    # The index in `values` of the loss's noise, or -1 if it has none.
    noise_index: int
    predict: Predict
    loss: Loss
    values: Floats
    axes: Axes
    table: Floats
    answers: Floats
    # Room for what the two functions fill.
    outputs: Floats
    derivatives: Floats


# The types of all but the last field, with which compiled entry points start.
PROBLEM = (
    types.int64,
    types.FunctionType(PREDICT),
    types.FunctionType(LOSS),
    VECTOR,
    from_dtype(AXIS)[::1],
    MATRIX,
    MATRIX,
    MATRIX,
)


@compiled()
def inverse_link(x: float, link: int) -> float:
    if link == LOG:
        return math.exp(x)
    return 1 / (1 + math.exp(-x)) if link == LOGIT else x


@compiled()
def loss_at(problem: Problem, x: Floats) -> float:
    """The loss at a point, without the penalty. NaN counts as infinite."""
    values, axes = problem.values, problem.axes
    for j in range(len(x)):
        values[axes[j].index] = inverse_link(x[j], axes[j].link)
    problem.predict(values, problem.table, problem.outputs)
    noise = values[problem.noise_index] if problem.noise_index >= 0 else 0.0
    loss = problem.loss(problem.outputs[0], noise, problem.answers, problem.derivatives)
    return loss if math.isfinite(loss) else math.inf


@compiled()
def cholesky(matrix: Floats) -> bool:
    """Factor the lower triangle in place. False if the matrix is not positive definite."""
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            if i == j and not 0 < rest < math.inf:
                return False
            matrix[i, j] = math.sqrt(rest) if i == j else rest / matrix[j, j]
    return True
