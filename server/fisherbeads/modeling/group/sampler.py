"""Draws from the posterior: as many as it takes, and none if they cannot be trusted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.group.chains import CHAINS, SWEEPS, Chains, Window
from fisherbeads.modeling.group.dependence import Dependence
from fisherbeads.modeling.group.diagnostics import effective_draws, r_hat
from fisherbeads.modeling.group.records import UnreliableError
from fisherbeads.modeling.group.state import Chain
from fisherbeads.modeling.group.study import Study
from fisherbeads.modeling.parallel import Progress, part_of

# Lengths are in draws of each chain.
WARM_UP = (8, 12, 20, 30, 50)
FIRST_DRAWS, LONG_RUN, MOST_DRAWS = 100, 3_000, 20_000
# Each chain keeps between half this many draws of each occasion, and this many.
KEPT, KEPT_OF_MANY, MANY = 512, 192, 2_000
DEPENDENCE_DRAWS = 4
# After a long run, this many effective draws of each effect will do.
FEWEST_EFFECTIVE = 100
# The population's means and SDs need this share of the effective draws that effects need.
LESSER_SHARE = 0.25
LARGEST_R_HAT, LARGEST_LESSER_R_HAT = 1.05, 1.1


@dataclass(frozen=True)
class Draws:
    """Each array starts with chains by draws. `theta` has fewer draws than the others.

    effects: by the design's columns and by parameters. covariances: by level.
    """

    effects: Floats
    covariances: Floats
    theta: NDArray[np.float32]
    power: float

    @property
    def sds(self) -> Floats:
        """The population's, for people with the same predictors."""
        sds: Floats = np.sqrt(self.covariances.diagonal(axis1=-1, axis2=-2).sum(axis=2))
        return sds


class _Record:
    """All draws of the population, and an evenly thinned set of the occasions'."""

    def __init__(self, kept: int) -> None:
        self.effects: list[Floats] = []
        self.precisions: list[Floats] = []
        self.theta: list[NDArray[np.float32]] = []
        self.kept, self.every = kept, 1

    def note(self, chain: Chain) -> None:
        if len(self.effects) % self.every == 0:
            self.theta.append(chain.theta.astype(np.float32))
            if len(self.theta) > self.kept:
                self.theta, self.every = self.theta[::2], 2 * self.every
        self.effects.append(chain.effects.copy())
        self.precisions.append(chain.precisions.copy())


def _records(study: Study) -> list[_Record]:
    return [_Record(KEPT if len(study.occasions) < MANY else KEPT_OF_MANY) for _ in range(CHAINS)]


def sample(study: Study, wanted: int, seed: int, progress: Progress) -> Draws:
    """Until every effect has `wanted` effective draws, and the chains agree."""
    chains = Chains(study, np.random.default_rng(seed))
    _warm_up(chains, WARM_UP, part_of(progress, 0, 0.1))
    records, window = _records(study), Window(chains)
    goal, spent, shown = FIRST_DRAWS, 0, 0.1
    while spent < MOST_DRAWS:
        # How long it will take is not known, so each round fills a part of what is left.
        stage = part_of(progress, shown, shown := shown + (1 - shown) / 3)
        for at in range(more := goal - len(records[0].effects)):
            stage(at / more, "Fitting the group model")
            for chain, record in zip(chains.chains, records, strict=True):
                # Ever smaller changes to the proposals leave the posterior as it is.
                chains.advance(chain, SWEEPS, whole=True, learning=2 / (100 + spent + at))
                record.note(chain)
                window.note(chain)
        spent += more
        effects = np.array([record.effects for record in records])
        covariances = np.linalg.inv([record.precisions for record in records]).astype(float)
        needed = wanted if spent < LONG_RUN else min(wanted, FEWEST_EFFECTIVE)
        share, agreed, apart = _judge(effects, covariances, needed)
        if share >= 1 and agreed:
            theta = np.array([record.theta for record in records])
            return Draws(effects, covariances, theta, chains.tuning.power)
        window.retune()
        if apart or window.count > 1_000:
            window = Window(chains)
        if apart:
            # The chains had not arrived, so what they did so far counts as warm-up.
            records = _records(study)
        goal = int(goal * np.clip(1.02 / share, 1.1 if agreed else 1.3, 2))
        goal = min(goal, len(records[0].effects) + max(MOST_DRAWS - spent, FIRST_DRAWS))
    raise UnreliableError(
        f"The group model of {study.likelihood.model.name} did not settle, even after "
        f"{CHAINS * SWEEPS * spent:,} rounds, so it gives no numbers. These answers may say too "
        "little about some parameter. Try a simpler model, or fewer predictors."
    )


def watched(effects: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    """What must be accurate, as chains by draws by quantities: effects, then means and log SDs."""
    variances = covariances.diagonal(axis1=-1, axis2=-2)
    lesser = np.concatenate([effects[:, :, :1], np.log(variances) / 2], axis=2)
    shape = (*effects.shape[:2], -1)
    return effects.reshape(shape)[:, :, effects.shape[3] :], lesser.reshape(shape)


def _judge(effects: Floats, covariances: Floats, needed: int) -> tuple[float, bool, bool]:
    """The worst quantity's share of the draws that it needs, and whether the chains agree or lie
    far apart.
    """
    main, lesser = watched(effects, covariances)
    everything = np.concatenate([main, lesser], axis=2)
    is_main = np.arange(everything.shape[2]) < main.shape[2]
    shares = effective_draws(everything) / np.where(is_main, needed, LESSER_SHARE * needed)
    disagreement = r_hat(everything)
    agreed = (disagreement <= np.where(is_main, LARGEST_R_HAT, LARGEST_LESSER_R_HAT)).all()
    return float(shares.min()), bool(agreed), bool(disagreement.max() > 1.5)


def _warm_up(chains: Chains, lengths: tuple[int, ...], progress: Progress) -> None:
    """It goes on for as long as the allowance for dependence keeps changing."""
    left, done = list(lengths), 0
    while left:
        length, window, dependence = left.pop(0), Window(chains), Dependence(chains.study)
        for at in range(length):
            progress(min(done / sum(lengths), 1), "Preparing the group model")
            done += 1
            for chain in chains.chains:
                chains.advance(chain, SWEEPS, whole=True, learning=0.2 if length < 25 else 0.1)
                if at >= length // 4:
                    window.note(chain)
                if length >= 30 and (length - 1 - at) % (length // DEPENDENCE_DRAWS + 1) == 0:
                    dependence.note(chain.theta)
        window.retune()
        if dependence.count:
            change = 1 / dependence.design_effect() / chains.tuning.power
            chains.temper(change)
            if abs(np.log(change)) > 0.1 and not left and done < 3 * sum(lengths):
                left.append(length)


def follow(study: Study, population: Draws, effort: int, seed: int) -> NDArray[np.float32]:
    """Draws of theta for people who take the population as given, and do not shape it."""
    chains = Chains(study, np.random.default_rng(seed))
    chains.temper(population.power)
    effects = population.effects.reshape(-1, *population.effects.shape[2:])
    precisions = np.linalg.inv(
        population.covariances.reshape(-1, *chains.chains[0].precisions.shape)
    )

    def advance(chain: Chain, learning: float) -> None:
        drawn = chains.random.integers(len(effects))
        chain.effects[:], chain.precisions[:] = effects[drawn], precisions[drawn]
        chains.advance(chain, 2 * SWEEPS * effort, whole=False, learning=learning)

    for length in WARM_UP:
        window = Window(chains)
        for chain in chains.chains * length:
            advance(chain, 0.1 / effort)
            window.note(chain)
        window.retune()
    shape = population.theta.shape[:2]
    theta = np.empty((*shape, *chains.chains[0].theta.shape), dtype=np.float32)
    for number, at in np.ndindex(shape):
        advance(chains.chains[number], 0.0)
        theta[number, at] = chains.chains[number].theta
    return theta
