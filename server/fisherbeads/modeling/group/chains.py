"""Markov chains on a study, and how they learn to move quickly."""

import numpy as np

from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.group.diagnostics import effective_draws
from fisherbeads.modeling.group.records import UnreliableError
from fisherbeads.modeling.group.state import Chain, Tuning
from fisherbeads.modeling.group.study import Study
from fisherbeads.modeling.group.sweep import sweep

CHAINS = 2
STARTS = 30
MOST_EFFORT = 10
# If an effective draw of a parameter's population takes more sweeps than this, the population
# starts to carry people along in it. Such moves are cheap for rates, and dear for the others.
SLOW, SLOW_RATE = 60, 12
# Between two draws.
SWEEPS = 5


class Chains:
    def __init__(self, study: Study, random: np.random.Generator) -> None:
        self.study, self.random = study, random
        occasions, rows = study.structure.design.shape
        count = len(study.guess)
        self.rates = np.arange(count) >= len(study.data.places)
        self.tuning = Tuning(
            power=1.0,
            curvature=np.zeros((occasions, count, count)),
            slope=np.zeros((occasions, count)),
            efforts=np.ones(occasions),
            strides=np.full((study.levels, 2, occasions), 0.3),
            frequencies=np.where(self.rates, 0.3, 0.0),
            shift_shapes=np.tile(np.eye(rows), (count, 1, 1)),
            population_strides=np.full((count, 1 + 2 * study.levels), occasions**-0.5),
        )
        self.chains = [self._start() for _ in range(CHAINS)]

    def _start(self) -> Chain:
        """Each occasion at the best of a few draws from the guess, which differ between chains."""
        study, structure = self.study, self.study.structure
        shape = len(structure.design), len(study.guess)
        careful = np.empty(study.data.answer_bounds[-1])
        theta, best = np.tile(study.guess, (shape[0], 1)), np.full(shape[0], -np.inf)
        for _ in range(STARTS):
            scores = self.random.normal(size=shape) * ~self.rates
            drawn = study.guess + np.sqrt(study.variance) * scores
            found = study.log_likelihoods(drawn, careful)
            theta[found > best], best = drawn[found > best], np.maximum(found, best)
        if not np.isfinite(best).all():
            raise UnreliableError(
                f"{study.likelihood.model.name} gives no probability to someone's answers, at any "
                "of the parameter values that were tried. Check its equations and its priors."
            )
        size = structure.prior_mean.size
        return Chain(
            theta=theta,
            effects=structure.prior_mean.copy(),
            terms=np.zeros((study.levels, *shape)),
            precisions=np.tile(np.diag(study.levels / study.variance), (study.levels, 1, 1)),
            careful=careful,
            likelihoods=study.log_likelihoods(theta, careful),
            new_theta=theta.copy(),
            new_careful=careful.copy(),
            new_likelihoods=best,
            matrices=np.zeros((3, size, size)),
            vectors=np.zeros((2, size)),
            sums=np.zeros((len(structure.grams), *structure.prior_mean.shape)),
        )

    def temper(self, change: float) -> None:
        """Multiply the power to which the likelihood is raised."""
        tuning = self.tuning
        curvature, slope = change * tuning.curvature, change * tuning.slope
        self.tuning = tuning._replace(power=change * tuning.power, curvature=curvature, slope=slope)

    def advance(self, chain: Chain, times: int, whole: bool, learning: float) -> None:
        given = *self.study.functions, self.study.data, self.study.structure, self.tuning
        sweep(*given, chain, times, whole, learning, self.random)


class Window:
    """A stretch of the warm-up, from which the next stretch's proposals are shaped."""

    def __init__(self, chains: Chains) -> None:
        self.chains, self.count = chains, 0
        occasions, size = chains.tuning.slope.shape
        self.sums = np.zeros((occasions, 2 * size))
        self.products = np.zeros((occasions, 2 * size, 2 * size))
        self.effects: list[Floats] = []
        self.precisions: list[Floats] = []
        self.latest: dict[int, Floats] = {}
        self.jumps = np.zeros((occasions, size))

    def note(self, chain: Chain) -> None:
        """Each theta, and how hard the population pulls it back."""
        both = np.hstack([chain.theta, chain.terms[-1] @ chain.precisions[-1]])
        self.count += 1
        self.sums += both
        self.products += both[:, :, None] @ both[:, None, :]
        self.effects.append(chain.effects.copy())
        self.precisions.append(chain.precisions.copy())
        self.jumps += (chain.theta - self.latest.get(id(chain), chain.theta)) ** 2
        self.latest[id(chain)] = chain.theta.copy()

    def retune(self) -> None:
        tuning, size = self.chains.tuning, len(self.chains.rates)
        means = self.sums / self.count
        moments = self.products / self.count - means[:, :, None] * means[:, None, :]
        precision = np.mean(self.precisions, axis=0)[-1]
        for block in map(np.flatnonzero, (~self.chains.rates, self.chains.rates)):
            both, square = np.r_[block, size + block], (slice(None), block[:, None], block)
            prior, curvature = precision[np.ix_(block, block)], tuning.curvature[square]
            # How theta scatters around the centre of its rough posterior, which itself moves.
            rough = np.linalg.inv(prior + curvature)
            weights = np.concatenate([rough @ curvature, rough], axis=2)
            scatter = weights @ moments[:, both[:, None], both] @ weights.mT
            # A stuck chain says nothing, so the old shape counts as a few draws.
            scatter = (self.count * scatter + 0.5 * rough) / (self.count + 0.5)
            tuning.curvature[square] = curvature = _beyond(np.linalg.inv(scatter), prior)
            centres = np.einsum("oij,oj->oi", curvature, means[:, block])
            tuning.slope[:, block] = centres + means[:, size + block]
        self._carry_slow_parameters()
        self._shape_shifts()
        self._share_effort(moments.diagonal(axis1=1, axis2=2)[:, :size])

    def _carry_slow_parameters(self) -> None:
        frequencies, rates = self.chains.tuning.frequencies, self.chains.rates
        variances = np.linalg.inv(self.precisions).diagonal(axis1=2, axis2=3)
        noted = np.concatenate([self.effects, np.log(variances)], axis=1)
        draws = noted.reshape(-1, CHAINS, *noted.shape[1:]).swapaxes(0, 1)
        if draws.shape[1] >= 20:
            sweeps = SWEEPS * len(noted) / effective_draws(draws).min(axis=0)
            wanted = np.where(
                rates, (sweeps / SLOW_RATE) ** 0.5 - 0.7, (sweeps - SLOW) / (4 * SLOW)
            )
            frequencies[:] = np.maximum(0.7 * frequencies, wanted.clip(0, np.where(rates, 3, 1)))

    def _share_effort(self, variances: Floats) -> None:
        """More proposals for those who move slowly, where that leaves the population uncertain."""
        efforts, own = self.chains.tuning.efforts, ~self.chains.rates
        # One less the correlation of successive draws, and from it the proposals that one takes.
        renewed = (self.jumps / (2 * self.count * variances + 1e-12)).clip(0.01, 0.9)
        slowness = efforts[:, None] / -np.log1p(-renewed)
        weights = variances / (variances.mean(axis=0) + 1e-12)
        need = (slowness * weights)[:, own].max(axis=1, initial=1e-12) ** 0.5
        efforts[:] = (need / np.quantile(need, 0.4)).clip(0.5, MOST_EFFORT)

    def _shape_shifts(self) -> None:
        """Like the effects' posterior, with a length of one."""
        for shape, drawn in zip(
            self.chains.tuning.shift_shapes, np.array(self.effects).T, strict=True
        ):
            covariance = np.atleast_2d(np.cov(drawn))
            covariance = covariance / covariance.trace() + 0.01 * np.eye(len(shape)) / len(shape)
            shape[:] = np.linalg.cholesky(covariance)


def _beyond(precisions: Floats, prior: Floats) -> Floats:
    """What each precision has more than the prior's, in the directions in which it has more."""
    root = np.linalg.cholesky(prior)
    inverse = np.linalg.inv(root)
    sizes, directions = np.linalg.eigh(inverse @ precisions @ inverse.T)
    directions = root @ directions
    extra: Floats = (directions * (sizes - 1).clip(min=0)[:, None, :]) @ directions.mT
    return extra
