"""Metropolis moves of each person's parameters, given the population.

The population times a normal stand-in for the likelihood gives a rough posterior. Proposals leave
a Student's t of that shape unchanged (preconditioned Crank-Nicolson; Cotter et al., 2013). They
thus follow the population as it moves, and where the stand-in is good they are independent draws.
"""

import math

import numpy as np

from fisherbeads.modeling.group.algebra import cholesky, kernel, solve_lower, solve_upper
from fisherbeads.modeling.group.likelihood import (
    Chances,
    Data,
    Predict,
    fill_chances,
    log_likelihood,
)
from fisherbeads.modeling.group.state import OWN, PERSON, Chain, Structure, Tuning

DEGREES = 6.0
ACCEPTANCE = 0.25
LEAP_CHANCE, LEAP_CHANCE_IF_SLOW = 0.05, 0.3


@kernel(inline=True)
def accepts(gain: float, random: np.random.Generator) -> bool:
    return gain >= 0 or random.random() < math.exp(gain)


@kernel(inline=True)
def keep_proposal(data: Data, chain: Chain, first: int, last: int, with_chances: bool) -> None:
    for occasion in range(first, last):
        chain.likelihoods[occasion] = chain.new_likelihoods[occasion]
        for j in range(chain.theta.shape[1]):
            chain.theta[occasion, j] = chain.new_theta[occasion, j]
    if with_chances:
        start, end = data.answer_bounds[first], data.answer_bounds[last]
        old, new = chain.careful[start:end], chain.new_careful[start:end]
        for k in range(len(old)):
            old[k] = new[k]


@kernel(inline=True)
def likelihood_gain(
    predict: Predict, chances: Chances, data: Data, chain: Chain, occasion: int, with_chances: bool
) -> float:
    """From `theta` to `new_theta`. The chances stay as they are if only the rates differ."""
    theta, careful = chain.new_theta[occasion], chain.careful
    if with_chances:
        careful = chain.new_careful
        fill_chances(predict, chances, data, occasion, theta, careful)
    chain.new_likelihoods[occasion] = log_likelihood(data, occasion, theta, careful)
    return float(chain.new_likelihoods[occasion] - chain.likelihoods[occasion])


@kernel(inline=True)
def _propose(
    tuning: Tuning,
    chain: Chain,
    level: int,
    unit: int,
    occasions: tuple[int, int],
    block: tuple[int, int],
    trust: float,
    stride: float,
    random: np.random.Generator,
) -> float:
    """Leave a step for a block in `vectors[1]`. Gives its log ratio of priors and proposals."""
    (first, last), (low, size) = occasions, block
    precision, terms, root = chain.precisions[level], chain.terms[level], chain.matrices[0]
    pull, step = chain.vectors[0], chain.vectors[1]
    # The rough posterior's precision and gradient here.
    for i in range(size):
        total = 0.0
        for j in range(len(precision)):
            total += precision[low + i, j] * terms[unit, j]
        pull[i], step[i] = total, -total
        for j in range(size):
            root[i, j] = precision[low + i, low + j]
        for occasion in range(first, last):
            total = tuning.slope[occasion, low + i]
            for j in range(size):
                curvature = tuning.curvature[occasion, low + i, low + j]
                total -= curvature * chain.theta[occasion, low + j]
                root[i, j] += trust * curvature
            step[i] += trust * total
    cholesky(root, size)
    solve_lower(root, step, size)
    # `step` now leads to the centre, in units in which the rough posterior is round.
    before = after = DEGREES
    for i in range(size):
        before += step[i] ** 2
    kept = math.sqrt(1 - stride**2)
    spread = stride * math.sqrt(before / (2 * random.standard_gamma((DEGREES + size) / 2)))
    for i in range(size):
        position = spread * random.standard_normal() - kept * step[i]
        after += position**2
        step[i] += position
    solve_upper(root, step, size)
    gain = (DEGREES + size) / 2 * math.log(after / before)
    for i in range(size):
        total = pull[i]
        for j in range(size):
            total += precision[low + i, low + j] * step[j] / 2
        gain -= step[i] * total
    return gain


@kernel()
def move_people(
    predict: Predict,
    chances: Chances,
    data: Data,
    structure: Structure,
    tuning: Tuning,
    chain: Chain,
    level: int,
    block: int,
    learning: float,
    random: np.random.Generator,
) -> None:
    """Proposals for one block of each term of a level."""
    count, own, step = chain.theta.shape[1], len(data.places), chain.vectors[1]
    low, size = (0, own) if block == OWN else (own, count - own)
    for unit in range(len(structure.bounds) - 1 if level == PERSON else len(chain.theta)):
        first, last = unit, unit + 1
        if level == PERSON:
            first, last = structure.bounds[unit], structure.bounds[unit + 1]
        tries = int(tuning.efforts[first] + random.random()) if block == OWN else 1
        for attempt in range(tries):
            trust, stride = 1.0, tuning.strides[level, block, unit]
            # With less trust in the stand-in, a proposal is a leap that can reach other modes.
            leap = random.random() < (LEAP_CHANCE_IF_SLOW if attempt else LEAP_CHANCE)
            if leap:
                trust, stride = random.random() ** 2, 1.0
            gain = _propose(
                tuning, chain, level, unit, (first, last), (low, size), trust, stride, random
            )
            for occasion in range(first, last):
                for j in range(count):
                    moved = step[j - low] if low <= j < low + size else 0.0
                    chain.new_theta[occasion, j] = chain.theta[occasion, j] + moved
                gain += tuning.power * likelihood_gain(
                    predict, chances, data, chain, occasion, block == OWN
                )
            accepted = accepts(gain, random)
            if accepted:
                keep_proposal(data, chain, first, last, block == OWN)
                for i in range(size):
                    chain.terms[level, unit, low + i] += step[i]
            if learning and not leap:
                longer = stride * (1 + learning * (accepted - ACCEPTANCE))
                tuning.strides[level, block, unit] = min(longer, 1.0)
