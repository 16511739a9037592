"""Moves of the population: Gibbs draws given the people, and moves that carry the people along.

The first kind is quick where answers say much about a parameter, and the second where they say
little (interweaving; Yu and Meng, 2011).
"""

import math

import numpy as np

from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.group.algebra import (
    cholesky,
    draw_normal,
    kernel,
    solve_lower,
    solve_upper,
)
from fisherbeads.modeling.group.likelihood import Chances, Data, Predict
from fisherbeads.modeling.group.people_moves import accepts, keep_proposal, likelihood_gain
from fisherbeads.modeling.group.state import OCCASION, PERSON, Chain, Structure, Tuning

ACCEPTANCE = 0.3
# The kinds of move that carry people along. Each level has two, from RESHAPE on.
SHIFT, RESHAPE = range(2)


@kernel()
def _given_mean(chain: Chain, occasions: float, root: Floats) -> None:
    """The Cholesky root of the precision of a person's term, given so many occasions."""
    count = chain.theta.shape[1]
    for i in range(count):
        for j in range(count):
            root[i, j] = (
                chain.precisions[PERSON, i, j] + occasions * chain.precisions[OCCASION, i, j]
            )
    cholesky(root, count)


@kernel()
def _stratum_precision(structure: Structure, chain: Chain, stratum: int, out: Floats) -> None:
    """The precision of a person's mean theta, or for the last stratum of deviations from it."""
    count, root, column = chain.theta.shape[1], chain.matrices[2], chain.vectors[1]
    within = stratum == len(structure.stratum_sizes)
    for i in range(count):
        for j in range(count):
            out[i, j] = chain.precisions[-1 if within else PERSON, i, j]
    if within or len(chain.precisions) == 1:
        return
    # Woodbury's identity for inverse(person's covariance + occasion's covariance / occasions).
    _given_mean(chain, structure.stratum_sizes[stratum], root)
    for j in range(count):
        for i in range(count):
            column[i] = chain.precisions[PERSON, i, j]
        solve_lower(root, column, count)
        solve_upper(root, column, count)
        for i in range(count):
            for k in range(count):
                out[i, j] -= chain.precisions[PERSON, i, k] * column[k]


@kernel()
def draw_effects(structure: Structure, chain: Chain, random: np.random.Generator) -> None:
    """Given theta, with the people's terms integrated out."""
    rows, count = chain.effects.shape
    joint, precision, drawn, sums = (
        chain.matrices[0],
        chain.matrices[1],
        chain.vectors[0],
        chain.sums,
    )
    sums[:] = 0
    for person in range(len(structure.strata)):
        first, last = structure.bounds[person], structure.bounds[person + 1]
        for occasion in range(first, last):
            for a in range(rows):
                mean = structure.person_design[person, a]
                share, deviation = mean / (last - first), structure.design[occasion, a] - mean
                for j in range(count):
                    sums[structure.strata[person], a, j] += share * chain.theta[occasion, j]
                    sums[-1, a, j] += deviation * chain.theta[occasion, j]
    joint[:] = 0
    for a in range(rows):
        for j in range(count):
            joint[a * count + j, a * count + j] = structure.prior_precision[a, j]
            drawn[a * count + j] = structure.prior_precision[a, j] * structure.prior_mean[a, j]
    for stratum in range(len(sums)):
        _stratum_precision(structure, chain, stratum, precision)
        for a in range(rows):
            for i in range(count):
                for j in range(count):
                    drawn[a * count + i] += precision[i, j] * sums[stratum, a, j]
                    for b in range(a + 1):
                        gram = structure.grams[stratum, a, b]
                        joint[a * count + i, b * count + j] += gram * precision[i, j]
    cholesky(joint, rows * count)
    draw_normal(joint, drawn, rows * count, random)
    for a in range(rows):
        for j in range(count):
            chain.effects[a, j] = drawn[a * count + j]


@kernel()
def draw_terms(structure: Structure, chain: Chain, random: np.random.Generator) -> None:
    """Split what the effects leave of theta between people and occasions."""
    rows, count = chain.effects.shape
    rest, root, drawn = chain.terms[-1], chain.matrices[0], chain.vectors[0]
    for occasion in range(len(chain.theta)):
        for j in range(count):
            total = chain.theta[occasion, j]
            for a in range(rows):
                total -= structure.design[occasion, a] * chain.effects[a, j]
            rest[occasion, j] = total
    if len(chain.terms) == 1:
        return
    occasions = 0
    for person in range(len(structure.strata)):
        first, last = structure.bounds[person], structure.bounds[person + 1]
        if last - first != occasions:
            occasions = last - first
            _given_mean(chain, float(occasions), root)
        for i in range(count):
            drawn[i] = 0
            for occasion in range(first, last):
                for j in range(count):
                    drawn[i] += chain.precisions[OCCASION, i, j] * rest[occasion, j]
        draw_normal(root, drawn, count, random)
        for j in range(count):
            chain.terms[PERSON, person, j] = drawn[j]
            for occasion in range(first, last):
                rest[occasion, j] -= drawn[j]


@kernel()
def draw_precision(
    structure: Structure, chain: Chain, level: int, random: np.random.Generator
) -> None:
    """From its Wishart posterior, by Bartlett's decomposition."""
    count, root, column = chain.theta.shape[1], chain.matrices[0], chain.vectors[0]
    units = len(structure.strata) if level == PERSON else len(chain.theta)
    terms, precision = chain.terms[level], chain.precisions[level]
    for i in range(count):
        for j in range(i + 1):
            total = structure.wishart_scale[i] if i == j else 0.0
            for unit in range(units):
                total += terms[unit, i] * terms[unit, j]
            root[i, j] = total
    cholesky(root, count)
    precision[:] = 0
    for k in range(count):
        for i in range(count):
            column[i] = random.standard_normal() if i > k else 0.0
        column[k] = math.sqrt(
            2 * random.standard_gamma((structure.wishart_degrees + units - k) / 2)
        )
        solve_upper(root, column, count)
        for i in range(count):
            for j in range(count):
                precision[i, j] += column[i] * column[j]


@kernel()
def _carried(
    predict: Predict,
    chances: Chances,
    data: Data,
    tuning: Tuning,
    chain: Chain,
    parameter: int,
    kind: int,
    gain: float,
    learning: float,
    random: np.random.Generator,
) -> bool:
    """Whether everyone goes to `new_theta`. `gain` is what the priors say to that."""
    with_chances = parameter < len(data.places)
    for occasion in range(len(chain.theta)):
        gain += tuning.power * likelihood_gain(
            predict, chances, data, chain, occasion, with_chances
        )
    accepted = accepts(gain, random)
    if accepted:
        keep_proposal(data, chain, 0, len(chain.theta), with_chances)
    tuning.population_strides[parameter, kind] *= 1 + learning * (accepted - ACCEPTANCE)
    return accepted


@kernel()
def shift(
    predict: Predict,
    chances: Chances,
    data: Data,
    structure: Structure,
    tuning: Tuning,
    chain: Chain,
    parameter: int,
    learning: float,
    random: np.random.Generator,
) -> None:
    """Propose other effects on one parameter, with all terms as they are."""
    rows, count = chain.effects.shape
    step, gain = chain.vectors[0], 0.0
    step[:] = 0
    for b in range(rows):
        push = tuning.population_strides[parameter, SHIFT] * random.standard_normal()
        for a in range(rows):
            step[a] += tuning.shift_shapes[parameter, a, b] * push
    for a in range(rows):
        away = chain.effects[a, parameter] - structure.prior_mean[a, parameter]
        gain -= structure.prior_precision[a, parameter] * step[a] * (away + step[a] / 2)
    for occasion in range(len(chain.theta)):
        for j in range(count):
            chain.new_theta[occasion, j] = chain.theta[occasion, j]
        for a in range(rows):
            chain.new_theta[occasion, parameter] += structure.design[occasion, a] * step[a]
    if _carried(predict, chances, data, tuning, chain, parameter, SHIFT, gain, learning, random):
        for a in range(rows):
            chain.effects[a, parameter] += step[a]


@kernel()
def reshape(
    predict: Predict,
    chances: Chances,
    data: Data,
    structure: Structure,
    tuning: Tuning,
    chain: Chain,
    parameter: int,
    level: int,
    shear: bool,
    learning: float,
    random: np.random.Generator,
) -> None:
    """Propose another covariance, with one parameter's standardised residuals as they are.

    Its term is a regression on the others' terms, plus a residual. A shear changes the slopes, and
    otherwise the residual's SD changes.
    """
    count, kind = chain.theta.shape[1], RESHAPE + 2 * level + shear
    terms, precision, others = chain.terms[level], chain.precisions[level], chain.matrices[0]
    # The residual is old @ terms, and will be new @ terms.
    old, new, stride = (
        chain.vectors[0],
        chain.vectors[1],
        tuning.population_strides[parameter, kind],
    )
    sharpness, factor = precision[parameter, parameter], 1.0
    for i in range(count):
        old[i] = new[i] = precision[parameter, i] / sharpness
    if shear:
        for i in range(count):
            for j in range(count):
                others[i, j] = precision[i, j] - sharpness * old[i] * old[j]
        others[parameter, parameter] = 1
        cholesky(others, count)
        for j in range(count):
            push = stride * random.standard_normal()
            for i in range(j, count):
                new[i] += 0.0 if parameter in (i, j) else others[i, j] * push
    else:
        factor = math.exp(stride * random.standard_normal())
    gain = -(structure.wishart_degrees + count - 1) * math.log(factor)
    for i in range(count):
        gain -= structure.wishart_scale[i] * sharpness * ((new[i] / factor) ** 2 - old[i] ** 2) / 2
    for person in range(len(structure.strata)):
        for occasion in range(structure.bounds[person], structure.bounds[person + 1]):
            change = 0.0
            for j in range(count):
                chain.new_theta[occasion, j] = chain.theta[occasion, j]
                term = terms[person if level == PERSON else occasion, j]
                change += (factor * old[j] - new[j]) * term
            chain.new_theta[occasion, parameter] += change
    if _carried(predict, chances, data, tuning, chain, parameter, kind, gain, learning, random):
        for unit in range(len(terms)):
            change = 0.0
            for j in range(count):
                change += (factor * old[j] - new[j]) * terms[unit, j]
            terms[unit, parameter] += change
        for i in range(count):
            for j in range(count):
                precision[i, j] += sharpness * (new[i] * new[j] / factor**2 - old[i] * old[j])
