"""The probability of an occasion's answers, with lapses and repeats. All of it is compiled.

An occasion has a table of stimuli, which the belief function reads, and a table of answers with a
column for each. The tables of all occasions lie end to end in one array.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from fisherbeads.modeling.compiled import MATRIX, VECTOR, Floats, compiled
from fisherbeads.modeling.group.algebra import kernel

Integers = NDArray[np.int64]
Lookup = NDArray[np.float32]
Predict = Callable[[Floats, Floats, Floats], None]
# chances(values, predictions, answers, lookup, out): each answer's chance, if given with care.
Chances = Callable[[Floats, Floats, Floats, Lookup, Floats], None]
CHANCES = types.void(VECTOR, MATRIX, MATRIX, types.float32[::1], VECTOR)

# The rows of a table of answers. COLUMN is the stimulus's, and SIDE is -1 for its mirror image.
# BY_CHANCE is the chance that a lapse gives this answer. FIRST and SECOND are the response model's.
ANSWER_ROWS = 7
COLUMN, SIDE, BY_CHANCE, CAN_REPEAT, REPEATS, FIRST, SECOND = range(ANSWER_ROWS)
IDENTITY, LOG, LOGIT = range(3)
# A product of CHUNK chances, each of at least LEAST_CHANCE, cannot underflow.
CHUNK, LEAST_CHANCE = 32, 1e-9


class Data(NamedTuple):
    """`theta` holds an occasion's parameters on their unbounded scales.

    Its first `len(places)` go into `values`. Then comes the lapse rate, and the repeat rate if any.
    """

    stimuli: Floats
    stimulus_bounds: Integers
    stimulus_rows: int
    answers: Floats
    answer_bounds: Integers
    lookup: Lookup
    places: Integers
    links: Integers
    limits: Floats
    # Room to work in. `values` also holds the model's fixed values.
    values: Floats
    predictions: Floats
    prediction_rows: int


# Code that counts no references cannot return an array, so this one is pasted into its callers.
@compiled(inline="always")
def table_of(tables: Floats, rows: int, start: int, end: int) -> Floats:
    return tables[rows * start : rows * end].reshape((rows, end - start))


@kernel(inline=True)
def fill_chances(
    predict: Predict, chances: Chances, data: Data, occasion: int, theta: Floats, out: Floats
) -> None:
    """Fill this occasion's part of `out`, which has an entry for everyone's every answer."""
    for j in range(len(data.places)):
        value = theta[j]
        if data.links[j] == LOG:
            value = math.exp(value)
        elif data.links[j] == LOGIT:
            value = 1 / (1 + math.exp(-value))
        data.values[data.places[j]] = min(max(value, data.limits[j, 0]), data.limits[j, 1])
    start, end = data.stimulus_bounds[occasion], data.stimulus_bounds[occasion + 1]
    predictions = table_of(data.predictions, data.prediction_rows, 0, end - start)
    predict(data.values, table_of(data.stimuli, data.stimulus_rows, start, end), predictions)
    start, end = data.answer_bounds[occasion], data.answer_bounds[occasion + 1]
    answers = table_of(data.answers, ANSWER_ROWS, start, end)
    chances(data.values, predictions, answers, data.lookup, out[start:end])


@kernel(inline=True)
def _rates(data: Data, theta: Floats) -> tuple[float, float]:
    first = len(data.places)
    repeat = 1 / (1 + math.exp(-theta[first + 1])) if len(theta) > first + 1 else 0.0
    return 1 / (1 + math.exp(-theta[first])), repeat


@kernel(inline=True)
def _mixed(
    careful: float, by_chance: float, can_repeat: float, repeats: float, lapse: float, repeat: float
) -> float:
    fresh = lapse * by_chance + (1 - lapse) * careful
    return repeat * repeats + (1 - repeat * can_repeat) * fresh + LEAST_CHANCE


@kernel(inline=True)
def log_likelihood(data: Data, occasion: int, theta: Floats, careful: Floats) -> float:
    """From the chances that `fill_chances` gave, so that new rates cost almost nothing."""
    lapse, repeat = _rates(data, theta)
    start, end = data.answer_bounds[occasion], data.answer_bounds[occasion + 1]
    count, base, total, product = end - start, ANSWER_ROWS * start, 0.0, 1.0
    for first in range(0, count, CHUNK):
        own = careful[start + first : start + min(first + CHUNK, count)]
        by_chance = data.answers[base + BY_CHANCE * count + first :]
        can_repeat = data.answers[base + CAN_REPEAT * count + first :]
        repeats = data.answers[base + REPEATS * count + first :]
        part = 1.0
        for k in range(len(own)):
            part *= _mixed(own[k], by_chance[k], can_repeat[k], repeats[k], lapse, repeat)
        # A logarithm costs as much as a chunk, so one is taken only when underflow is near.
        if min(part, product) < 1e-150:
            total, product = total + math.log(product), 1.0
        product *= part
    total += math.log(product)
    return total if total < math.inf else -math.inf


@kernel()
def evaluate(
    predict: Predict, chances: Chances, data: Data, theta: Floats, careful: Floats, out: Floats
) -> None:
    """Every occasion's log likelihood."""
    for occasion in range(len(theta)):
        fill_chances(predict, chances, data, occasion, theta[occasion], careful)
        out[occasion] = log_likelihood(data, occasion, theta[occasion], careful)


@kernel()
def answer_chances(
    predict: Predict, chances: Chances, data: Data, theta: Floats, out: Floats
) -> None:
    """Every answer's chance, given the answer before it."""
    for occasion in range(len(theta)):
        fill_chances(predict, chances, data, occasion, theta[occasion], out)
        lapse, repeat = _rates(data, theta[occasion])
        start, end = data.answer_bounds[occasion], data.answer_bounds[occasion + 1]
        table = table_of(data.answers, ANSWER_ROWS, start, end)
        for k in range(end - start):
            marks = table[BY_CHANCE, k], table[CAN_REPEAT, k], table[REPEATS, k]
            out[start + k] = _mixed(out[start + k], marks[0], marks[1], marks[2], lapse, repeat)
