"""Algebra on small matrices, in place. At this size a call into LAPACK costs more than the work."""

import math
from collections.abc import Callable

import numpy as np

from fisherbeads.modeling.compiled import ANY_ORDER, Floats, Function, compiled


def kernel(inline: bool = False) -> Callable[[Function], Function]:
    """Compile code that allocates nothing. Counting references would take half of its time."""
    return compiled(fastmath={*ANY_ORDER, "arcp", "nsz"}, forceinline=inline, _nrt=False)


@kernel(inline=True)
def cholesky(matrix: Floats, size: int) -> None:
    """Replace the lower triangle of the leading block by L, where the block was L L'."""
    for j in range(size):
        for i in range(j, size):
            total = matrix[i, j]
            for k in range(j):
                total -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = math.sqrt(total) if i == j else total / matrix[j, j]


@kernel(inline=True)
def solve_lower(root: Floats, vector: Floats, size: int) -> None:
    """Replace v by the solution of L x = v."""
    for i in range(size):
        total = vector[i]
        for k in range(i):
            total -= root[i, k] * vector[k]
        vector[i] = total / root[i, i]


@kernel(inline=True)
def solve_upper(root: Floats, vector: Floats, size: int) -> None:
    """Replace v by the solution of L' x = v."""
    for i in range(size - 1, -1, -1):
        total = vector[i]
        for k in range(i + 1, size):
            total -= root[k, i] * vector[k]
        vector[i] = total / root[i, i]


@kernel()
def draw_normal(root: Floats, vector: Floats, size: int, random: np.random.Generator) -> None:
    """Replace v by a draw from the normal with precision P = L L' and mean inverse(P) v."""
    solve_lower(root, vector, size)
    for i in range(size):
        vector[i] += random.standard_normal()
    solve_upper(root, vector, size)
