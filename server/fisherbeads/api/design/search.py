"""The blocks that together say most: taken one by one, then exchanged while that helps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.special import expit

from fisherbeads.api.design.information import Information
from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.parallel import Progress
from fisherbeads.tasks.contract.designing import Pool

ROUNDS = 4
# Blocks that are tried in full, in a round. The loss's gradient says which are worth trying.
TRIED_IN_A_ROUND = 400
# How much telling the models apart counts, beside measuring the parameters.
MODELS_WEIGHT = 0.4
# The extra cost of reliability below the standard design's, and over what range it sets in.
BEHIND_WEIGHT, SMOOTHING = 8.0, 0.01
# Fisher information only approximates a reliability, so the aim is a little higher.
MARGIN = 0.03

# From people's posterior variances: the loss, and its gradient.
Loss = Callable[[Floats], tuple[float, Floats]]


@dataclass(frozen=True)
class Goal:
    information: Information
    loss: Loss

    def posterior(self, taken: Floats) -> Floats:
        """Each person's precision. `taken` says how often each block is."""
        blocks, used = self.information.blocks, np.flatnonzero(taken)
        return self.information.prior + np.tensordot(taken[used], blocks[used], 1)

    def loss_at(self, precision: Floats) -> float:
        return self.loss(_variances(precision))[0]

    def gradient(self, precision: Floats) -> Floats:
        """By how often each block is taken."""
        covariance = np.linalg.inv(precision)
        weights = self.loss(_variances(precision))[1]
        return -np.tensordot(self.information.blocks, covariance * weights[:, None] @ covariance, 3)


def estimation_error(population_variances: Floats, standard: Information) -> Loss:
    """The sum of the parameters' root mean square errors, each in SDs of the population.

    Falling behind the standard design costs extra, so that no parameter is given up for others.
    """
    reached = _variances(standard.prior + standard.blocks.sum(axis=0)).mean(axis=0)

    def loss(variances: Floats) -> tuple[float, Floats]:
        means = variances.mean(axis=0)
        errors = np.sqrt(means / population_variances)
        behind = ((means - reached) / population_variances + MARGIN) / SMOOTHING
        gradient = 1 / (2 * errors) + BEHIND_WEIGHT * expit(behind)
        return (
            np.sum(errors + BEHIND_WEIGHT * SMOOTHING * np.logaddexp(0, behind)),
            np.broadcast_to(gradient / population_variances / len(variances), variances.shape),
        )

    return loss


def _variances(precision: Floats) -> Floats:
    return np.asarray(np.linalg.inv(precision).diagonal(0, 1, 2), dtype=float)


def confusion(variances: Floats) -> tuple[float, Floats]:
    """The log of Bhattacharyya's bound on the chance that a rival is taken for the true model."""
    chances, gradient = np.exp(-1 / (8 * variances[:, 0])), np.zeros(variances.shape)
    total = chances.sum() + 1e-3
    gradient[:, 0] = chances / (8 * variances[:, 0] ** 2) / total
    return MODELS_WEIGHT * np.log(total), MODELS_WEIGHT * gradient


def best_blocks(pools: Sequence[Pool], goals: Sequence[Goal], progress: Progress) -> list[int]:
    """Their places among all the pools' blocks, end to end."""
    sizes = [len(pool.blocks) for pool in pools]
    pool_of = np.repeat(range(len(pools)), sizes)
    most = np.repeat([max(p.repeats, ceil(p.count / len(p.blocks))) for p in pools], sizes)
    places = [at for at, pool in enumerate(pools) for _ in range(pool.count)]
    tried = max(2, TRIED_IN_A_ROUND // len(places))
    chosen: dict[int, int] = {}
    taken = np.zeros(len(pool_of))
    for done in range(ROUNDS):
        before = dict(chosen)
        for place, pool in enumerate(places):
            progress((done + place / len(places)) / ROUNDS, "Choosing trials")
            held = [chosen[place]] if place in chosen else []
            taken[held] -= 1
            rest = [(goal, goal.posterior(taken)) for goal in goals]
            order = np.argsort(sum(goal.gradient(precision) for goal, precision in rest))
            allowed = order[((pool_of == pool) & (taken < most))[order]]
            losses = {
                block: sum(goal.loss_at(own + goal.information.blocks[block]) for goal, own in rest)
                for block in dict.fromkeys([*held, *allowed[:tried].tolist()])
            }
            chosen[place] = min(losses, key=losses.__getitem__)
            taken[chosen[place]] += 1
        if chosen == before:
            break
    return sorted(chosen.values())
