"""Empirical Bayes: learn the population from the cohort, then give each person's posterior.

The population is normal, with a full covariance, on the scales of the parameters' `spread`.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.engine import Likelihood
from fisherbeads.modeling.links import from_link
from fisherbeads.modeling.parallel import Progress
from fisherbeads.modeling.predictor import values_of
from fisherbeads.modeling.problem import AXIS, LINK_CODES
from fisherbeads.modeling.records import Model, Parameter
from fisherbeads.modeling.sampling import walk

# More people than this would hardly sharpen the population.
MOST_TEACHERS = 1_000
SWEEPS, STEPS_PER_SWEEP = 360, 15
WARM_UP, DRAWS = 1_000, 6_000
# Half the variance of `spread` is the guess at the population's, and counts as this many people.
# With fewer, a small cohort's population gets such long tails that they pull the means far out.
GUESS_WEIGHT = 6


@dataclass(frozen=True)
class Population:
    mean: Floats
    covariance: NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Posterior:
    parameter: str
    estimate: float
    low: float
    high: float


class Pooler:
    def __init__(self, model: Model) -> None:
        self.model, self.free = model, model.free_parameters
        axes = [
            (
                *(model.all_parameters.index(p), LINK_CODES[p.link], -np.inf, np.inf),
                *(p.population.mean, 1 / p.population.variance, 2),
            )
            for p in self.free
        ]
        self.axes = np.array(axes, dtype=AXIS)
        self.guess = Population(self.axes["mean"].copy(), np.diag(1 / self.axes["precision"]))

    def learn(self, tables: Sequence[Likelihood], progress: Progress) -> Population:
        """Where a new person would lie, by Gibbs sampling of the people and the population in turn.

        What a small cohort leaves unknown about the population widens the result.
        """
        if not tables:
            return self.guess
        # Sorted by content, so that the order of the file does not matter.
        chains = _Chains(self, sorted(tables, key=_fingerprint)[:MOST_TEACHERS])
        random, population, drawn = np.random.default_rng(0), self.guess, []
        for sweep in range(SWEEPS):
            chains.advance(population, STEPS_PER_SWEEP, seed=sweep)
            population = self._draw_population(chains.positions, population.mean, random)
            drawn.append(population)
            if sweep % 20 == 0:
                progress(sweep / SWEEPS, "Learning the population")
        kept = drawn[SWEEPS // 3 :]
        means = np.array([population.mean for population in kept])
        covariance = np.mean([population.covariance for population in kept], axis=0)
        return Population(means.mean(axis=0), covariance + np.cov(means.T))

    def posterior(self, table: Likelihood, population: Population) -> list[Posterior]:
        """Means (geometric for what tests take as logs) and central 95% intervals."""
        chain, seed = _Chains(self, [table]), _fingerprint(table)
        draws = chain.advance(population, WARM_UP + DRAWS, seed)[0, WARM_UP:]
        return list(map(_summary, self.model.parameters, draws.T))

    def _draw_population(
        self, people: Floats, mean: Floats, random: np.random.Generator
    ) -> Population:
        """From conjugate posteriors: inverse Wishart for the covariance, normal for the mean."""
        count, size = people.shape
        scatter = (people - mean).T @ (people - mean) + GUESS_WEIGHT * self.guess.covariance / 2
        freedom = count + GUESS_WEIGHT + size + 1
        draws = random.normal(size=(freedom, size)) @ np.linalg.cholesky(np.linalg.inv(scatter)).T
        precision = draws.T @ draws
        guessed = np.linalg.inv(self.guess.covariance)
        doubt = np.linalg.inv(guessed + count * precision)
        centre = doubt @ (guessed @ self.guess.mean + precision @ people.sum(axis=0))
        mean = centre + np.linalg.cholesky(doubt) @ random.normal(size=size)
        return Population(mean, np.linalg.inv(precision))


class _Chains:
    """One Markov chain for each person."""

    def __init__(self, pooler: Pooler, tables: Sequence[Likelihood]) -> None:
        first, values = tables[0], values_of(pooler.model, {})
        joined = np.hstack([own.table for own in tables]), np.hstack([t.answers for t in tables])
        bounds = np.cumsum([0, *(own.table.shape[1] for own in tables)], dtype=np.int64)
        room = np.empty((first.rows, bounds[-1]))
        self._problem = (-1, first.predict, first.loss, values, pooler.axes, *joined, room, bounds)
        self.positions = np.tile(pooler.guess.mean, (len(tables), 1))
        self._strides = np.tile(0.2 * np.eye(len(pooler.free)), (len(tables), 1, 1))
        self._steps = 0

    def advance(self, population: Population, steps: int, seed: int) -> Floats:
        visited = np.empty((len(self.positions), steps, len(population.mean)))
        normal = population.mean, np.linalg.cholesky(population.covariance).astype(float)
        walk(*self._problem, *normal, self.positions, self._strides, self._steps, seed, visited)
        self._steps += steps
        return visited


def _summary(parameter: Parameter, draws: Floats) -> Posterior:
    values = np.clip(from_link(draws, parameter.link), parameter.low, parameter.high)
    mean = np.exp(np.log(values).mean()) if parameter.log_for_tests else values.mean()
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    return Posterior(parameter.name, float(mean), low, high)


def _fingerprint(table: Likelihood) -> int:
    return zlib.crc32(table.table.astype(np.float32).tobytes())
