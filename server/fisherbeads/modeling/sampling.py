"""A Metropolis sampler of people's parameters under a normal population."""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from fisherbeads.modeling.compiled import MATRIX, VECTOR, Floats, Loss, Predict, compiled
from fisherbeads.modeling.problem import PROBLEM, Axes, Problem, loss_at

CUBE = types.float64[:, :, ::1]
TARGET_ACCEPTANCE = 0.25
# Every so many steps a fresh draw from the population is proposed, which can reach other modes.
LEAP_EVERY = 5


@compiled()
def _distance(x: Floats, mean: Floats, root: Floats, scores: Floats) -> float:
    """Half the squared Mahalanobis distance, where the covariance is root root'."""
    total = 0.0
    for i in range(len(x)):
        scores[i] = x[i] - mean[i]
        for j in range(i):
            scores[i] -= root[i, j] * scores[j]
        scores[i] /= root[i, i]
        total += scores[i] ** 2
    return total / 2


@compiled()
def _adapt(stride: Floats, push: Floats, step: Floats, surplus: float) -> None:
    """Stretch the proposals along the last step if it was easily accepted (Vihola, 2012)."""
    length = 0.0
    for j in range(len(push)):
        length += push[j] ** 2
    stretch = (math.sqrt(1 + surplus) - 1) / length
    for i in range(len(push)):
        for j in range(len(push)):
            stride[i, j] += stretch * step[i] * push[j]


@compiled(
    types.void(
        *PROBLEM, types.int64[::1], VECTOR, MATRIX, MATRIX, CUBE, types.int64, types.int64, CUBE
    )
)
def walk(
    noise_index: int,
    predict: Predict,
    loss: Loss,
    values: Floats,
    axes: Axes,
    tables: Floats,
    answers: Floats,
    outputs: Floats,
    bounds: NDArray[np.int64],
    mean: Floats,
    root: Floats,
    positions: Floats,
    strides: Floats,
    steps_before: int,
    seed: int,
    visited: Floats,
) -> None:
    """Move each person on from `positions`, and note each step in `visited[person, step]`.

    `tables` has the people's tables side by side, and `bounds` says where each begins. `strides`
    holds the shape of each person's proposals, which adapts ever more slowly.
    """
    np.random.seed(seed)
    size = len(mean)
    push, step, trial, scores = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    for person in range(len(positions)):
        own = slice(bounds[person], bounds[person + 1])
        table, given, room = tables[:, own].copy(), answers[:, own].copy(), outputs[:, own].copy()
        problem = Problem(
            noise_index, predict, loss, values, axes, table, given, room, np.empty((0, 0))
        )
        x, stride = positions[person], strides[person]
        cost, distance = loss_at(problem, x), _distance(x, mean, root, scores)
        for taken in range(visited.shape[1]):
            leap = taken % LEAP_EVERY == 0
            for i in range(size):
                push[i] = np.random.standard_normal()
            for i in range(size):
                step[i] = 0
                for j in range(size):
                    step[i] += (root[i, j] if leap else stride[i, j]) * push[j]
                trial[i] = (mean[i] if leap else x[i]) + step[i]
            new_cost, new_distance = loss_at(problem, trial), _distance(trial, mean, root, scores)
            gain = cost - new_cost + (0 if leap else distance - new_distance)
            acceptance = math.exp(min(gain, 0)) if new_cost < math.inf else 0
            if np.random.random() < acceptance:
                cost, distance = new_cost, new_distance
                for i in range(size):
                    x[i] = trial[i]
            if not leap:
                rate = min(1, size * (steps_before + taken + 1) ** (-2 / 3))
                _adapt(stride, push, step, rate * (acceptance - TARGET_ACCEPTANCE))
            for i in range(size):
                visited[person, taken, i] = x[i]
