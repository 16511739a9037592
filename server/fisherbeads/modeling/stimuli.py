"""A person's trials as a table of distinct stimuli, so that no prediction is computed twice.

The table has a row for each of the task's inputs. For `kernels.likelihood_kernel` a row of answers
follows. For a belief with a state, a stimulus is a whole history, and the last row holds the
column of the same history without its last trial, or -1.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fisherbeads.modeling.compiled import Floats


@dataclass(frozen=True)
class Stimuli:
    """`column` is each trial's, and `side` is -1 where that column holds its mirror image."""

    table: Floats
    column: NDArray[np.intp]
    side: Floats

    @property
    def key(self) -> bytes:
        """Equal for people who had the same design, in any order."""
        return self.table.tobytes()

    def totals(self, values: Floats) -> Floats:
        """The sum of the trials' values in each column."""
        sums = np.bincount(self.column, values, self.table.shape[1])
        return sums.astype(float, copy=False)


def distinct_trials(inputs: Floats, side: Floats) -> Stimuli:
    """`inputs` has a column for each trial. The table is sorted, by its first rows first."""
    order = np.lexsort(inputs[::-1])
    ordered = inputs[:, order]
    first = np.ones(len(order), dtype=bool)
    first[1:] = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)
    column = np.empty(len(order), dtype=np.intp)
    column[order] = first.cumsum() - 1
    return Stimuli(np.ascontiguousarray(ordered[:, first]), column, side)


def distinct_histories(inputs: Floats, side: Floats, starts: NDArray[np.intp]) -> Stimuli:
    """`starts` has the first trial of each sequence."""
    trials = list(map(tuple, inputs.T.tolist()))
    bounds = pairwise([*starts.tolist(), len(trials)])
    sequences = sorted((trials[start:end], start) for start, end in bounds)
    histories: dict[tuple[float, ...], int] = {}
    column = [0] * len(trials)
    # Position by position, so that the processor can work on several sequences at once.
    for position in range(max((len(own) for own, _ in sequences), default=0)):
        for own, start in sequences:
            if position < len(own):
                history = (*own[position], column[start + position - 1] if position else -1)
                column[start + position] = histories.setdefault(history, len(histories))
    table = np.array(list(histories), dtype=float).reshape(-1, len(inputs) + 1).T.copy()
    return Stimuli(table, np.array(column, dtype=np.intp), side)
