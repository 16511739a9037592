"""A study made ready for the sampler: its answers, who gave them, and the priors."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numba.core.types.function_type import CompileResultWAP

from fisherbeads.modeling.compiled import PREDICT, Floats
from fisherbeads.modeling.group import likelihood as kernels
from fisherbeads.modeling.group.answers import Answers, Likelihood
from fisherbeads.modeling.group.state import Structure

# An effect's prior SD, in SDs of the parameter's guess.
EFFECT_PRIOR = 2.0
# The covariance's prior is centred on half the guess's variance, and counts as this many people.
# With fewer, a few people who answer by a simple rule make it nearly singular.
PRIOR_PEOPLE = 8


@cache
def _pointer(function: Any, signature: Any) -> Any:
    """As a pointer, a function is only an argument, and the sampler is compiled once for all."""
    if signature.args not in function.overloads:
        function.compile(signature)
    return CompileResultWAP(function.overloads[signature.args])


class Study:
    """Each person's occasions must lie side by side. `design` has a row for each occasion."""

    def __init__(
        self,
        likelihood: Likelihood,
        occasions: Sequence[Answers],
        people: Sequence[Hashable],
        design: Floats,
        levels: int | None = None,
    ) -> None:
        self.likelihood, self.occasions, self.people = likelihood, occasions, people
        self.data = likelihood.pack(occasions)
        counts = np.bincount(pd.factorize(pd.Series(people, dtype=object))[0])
        self.levels = levels or (1 if counts.max() == 1 else 2)
        if self.levels == 1:
            counts = np.ones(len(people), dtype=np.int64)
        self.guess = np.array([p.population.mean for p in likelihood.parameters], dtype=float)
        self.variance = np.array(
            [p.population.variance for p in likelihood.parameters], dtype=float
        )
        self.structure = self._structure(np.ascontiguousarray(design), counts)
        self.functions = (
            _pointer(likelihood.predict, PREDICT),
            _pointer(likelihood.observation.chances, kernels.CHANCES),
        )

    def _structure(self, design: Floats, counts: kernels.Integers) -> Structure:
        bounds = np.r_[0, counts.cumsum()].astype(np.int64)
        means = np.add.reduceat(design, bounds[:-1]) / counts[:, None]
        sizes, strata = np.unique(counts, return_inverse=True)
        parts = [means[counts == size] for size in sizes] + [design - means.repeat(counts, axis=0)]
        first = (np.arange(design.shape[1]) == 0)[:, None]
        return Structure(
            design=design,
            bounds=bounds,
            person_design=means,
            strata=strata.astype(np.int64),
            stratum_sizes=sizes.astype(float),
            grams=np.array([part.T @ part for part in parts]),
            prior_mean=first * self.guess,
            prior_precision=np.where(first, 1, EFFECT_PRIOR**-2) / self.variance,
            wishart_scale=PRIOR_PEOPLE * self.variance / 2 / self.levels**2,
            wishart_degrees=float(len(self.guess) + 1 + PRIOR_PEOPLE),
        )

    def log_likelihoods(self, theta: Floats, careful: Floats) -> Floats:
        """Each occasion's. It leaves each answer's chance without lapses in `careful`."""
        found = np.empty(len(theta))
        kernels.evaluate(*self.functions, self.data, theta, careful, found)
        return found

    def chances(self, theta: Floats, data: kernels.Data | None = None) -> Floats:
        """Of each answer, end to end: in this study, or in other `data` of the same model."""
        data = data or self.data
        found = np.empty(data.answer_bounds[-1])
        kernels.answer_chances(*self.functions, data, np.array(theta, dtype=float), found)
        return found

    def part(self, chosen: Sequence[int]) -> "Study":
        occasions = [self.occasions[at] for at in chosen]
        people = [self.people[at] for at in chosen]
        design = self.structure.design[list(chosen)]
        return Study(self.likelihood, occasions, people, design, self.levels)
