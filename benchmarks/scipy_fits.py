"""The models once more, in plain NumPy and SciPy, sharing no code with the engine.

With 8 starts this is the baseline for speed. With many, it is the check on the engine's optima.
"""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaln, expit, logit

Trials = Mapping[str, np.ndarray]

FISHER = {"SB": [], "WB": ["w_p", "w_s"]} | dict.fromkeys(
    ("CII", "CINI"), ("a_p", "a_s", "w_p", "w_s")
)
BEADS = {
    "HGF1": ["omega", "nu"],
    "HGF2": ["omega", "sigma2_0", "nu"],
    "HGF3": ["omega", "phi", "nu"],
    "HGF4": ["omega", "sigma2_0", "phi", "nu"],
    "HGF5": ["omega", "kappa1", "nu"],
    "HGF6": ["omega", "sigma2_0", "kappa1", "nu"],
}
RIVALS = {
    "LOGIT": ["b_0", "b_p", "b_s"],
    "IDEAL": ["nu"],
    "WEIGHTED": ["w_prior", "w_bead", "nu"],
    "HAZARD": ["hazard", "w_bead", "nu"],
}
DRAWS = {"COSTED": ["cost", "temperature"], "FREE": ["temperature"]}
# The mean and variance on the fitted scale, and the functions to and from that scale.
PRIORS = {
    "omega": (-2, 16, float, float),
    "sigma2_0": (math.log(0.8), 0.5, math.log, math.exp),
    "phi": (logit(0.1), 2, logit, expit),
    "kappa1": (0, 1, math.log, math.exp),
    "nu": (4.85, 1, math.log, math.exp),
    "w_prior": (0, 0.25, math.log, math.exp),
    "w_bead": (0, 1, math.log, math.exp),
    "hazard": (logit(0.1), 2, logit, expit),
    "cost": (0, 4, math.log, math.exp),
    "temperature": (math.log(4), 2, math.log, math.exp),
}


@dataclass(frozen=True)
class Problem:
    objective: Callable[[np.ndarray], float]
    start: Callable[[np.random.Generator], np.ndarray]
    bounds: list[tuple[float, float]]
    # From named parameters to the objective's argument.
    point: Callable[[Mapping[str, float]], np.ndarray]


def _f(value: np.ndarray, weight: float) -> np.ndarray:
    if weight >= 1:
        return value
    more, less = math.log((1 + weight) / 2), math.log((1 - weight) / 2)
    return np.logaddexp(more + value, less) - np.logaddexp(less + value, more)


def fisher_problem(model: str, trials: Trials) -> Problem:
    names, given = (FISHER | RIVALS)[model], ~np.isnan(trials["confidence"])
    prior, likelihood = logit(trials["prior"][given]), logit(trials["likelihood"][given])
    answers, limit = logit(trials["confidence"][given].clip(0.01, 0.99)), logit(0.99)

    def objective(x: np.ndarray) -> float:
        a_p, a_s, w_p, w_s = *[0, 0, 1, 1][: 4 - len(x)], *x
        first, second = prior, likelihood
        if len(x) == 4:
            echoes = _f(60 * a_p * prior, w_p), _f(60 * a_s * likelihood, w_s)
            first = prior + (sum(echoes) if model == "CII" else echoes[0])
            second = likelihood + (sum(echoes) if model == "CII" else echoes[1])
        predicted = (_f(first, w_p) + _f(second, w_s)).clip(-limit, limit)
        return np.mean((predicted - answers) ** 2) + 0.00005 * (a_p**2 + a_s**2)

    if model == "LOGIT":
        cues = np.array([np.ones(len(prior)), prior, likelihood])
        return Problem(
            lambda x: np.mean(((x @ cues).clip(-limit, limit) - answers) ** 2),
            lambda random: random.normal([0, 1, 1]),
            [(-math.inf, math.inf)] * 3,
            lambda parameters: np.array([parameters[name] for name in names]),
        )
    # Cubing draws most reverberations from the low values, where the surface has its detail.
    powers = np.array([3 if name.startswith("a") else 1 for name in names])
    return Problem(
        objective,
        lambda random: random.random(len(names)) ** powers,
        [(0, 1)] * len(names),
        lambda parameters: np.array([parameters[name] for name in names]),
    )


def _with_priors(names: list[str], loss: Callable[[dict[str, float]], float]) -> Problem:
    means, variances, forth, back = zip(*(PRIORS[name] for name in names), strict=True)
    means, variances = np.array(means), np.array(variances)

    def objective(x: np.ndarray) -> float:
        named = {name: float(undo(at)) for name, undo, at in zip(names, back, x, strict=True)}
        return loss(named) + ((x - means) ** 2 / variances + np.log(math.tau * variances)).sum() / 2

    return Problem(
        objective,
        lambda random: random.normal(means, 1.5 * np.sqrt(variances)),
        [(-30, 16)] * len(names),
        lambda named: np.array([do(named[name]) for name, do in zip(names, forth, strict=True)]),
    )


def beads_problem(model: str, trials: Trials) -> Problem:
    given = ~np.isnan(trials["rating"])
    ratings = 0.5 + 0.95 * (trials["rating"][given] - 0.5)
    log_ratings, log_complements = np.log(ratings), np.log1p(-ratings)
    firsts = (np.diff(trials["sequence"], prepend=np.nan) != 0).tolist()
    steps = list(zip(firsts, trials["bead"].tolist(), strict=True))

    def hgf(p: dict[str, float]) -> list[float]:
        p = {"sigma2_0": 0.006, "phi": 0, "kappa1": 1} | p
        drift, keep, kappa1, beliefs = math.exp(p["omega"]), 1 - p["phi"], p["kappa1"], []
        for first, bead in steps:
            if first:
                mu2, sigma2 = 0.0, p["sigma2_0"]
            muhat1 = 0.5 + math.tanh(kappa1 * keep * mu2 / 2) / 2
            sigma2 = 1 / (1 / (sigma2 + drift) + kappa1**2 * muhat1 * (1 - muhat1))
            mu2 = keep * mu2 + kappa1 * sigma2 * (bead - muhat1)
            beliefs.append(mu2)
        return beliefs

    def rival(p: dict[str, float]) -> list[float]:
        evidence, beliefs = (2 * trials["bead"] - 1) * logit(trials["majority"] / 100), []
        for first, weight in zip(firsts, evidence.tolist(), strict=True):
            belief = 0.0 if first else beliefs[-1]
            if "hazard" in p:
                blue = expit(belief)
                belief = logit(blue * (1 - p["hazard"]) + (1 - blue) * p["hazard"])
            beliefs.append(p.get("w_prior", 1) * belief + p.get("w_bead", 1) * weight)
        return beliefs

    def loss(p: dict[str, float]) -> float:
        rated = np.array(hgf(p) if model in BEADS else rival(p))[given].clip(-500, 500)
        alpha, beta = expit(rated) * p["nu"], expit(-rated) * p["nu"]
        density = (alpha - 1) * log_ratings + (beta - 1) * log_complements - betaln(alpha, beta)
        return -density.sum()

    return _with_priors((BEADS | RIVALS)[model], loss)


def draws_problem(model: str, trials: Trials) -> Problem:
    """`choice` is 0 for red, 1 for blue and 2 for a draw."""
    seen: dict[tuple[float, int], list[tuple[int, int, int]]] = {}
    for sequence in np.unique(trials["sequence"]):
        own = {name: values[trials["sequence"] == sequence] for name, values in trials.items()}
        blue, choices = own["bead"].cumsum().astype(int), own["choice"].astype(int)
        setting = own["majority"][0] / 100, int(own["max_draws"][0])
        seen.setdefault(setting, []).extend(zip(itertools.count(1), blue, choices))
    indices = {setting: tuple(np.transpose(states)) for setting, states in seen.items()}

    def loss(p: dict[str, float]) -> float:
        total = 0.0
        for (q, last), states in indices.items():
            policy, values = np.zeros((last + 1, last + 1, 3)), np.zeros(last + 2)
            for n in range(last, 0, -1):
                blue = expit((2 * np.arange(n + 1) - n) * logit(q))
                b = blue * q + (1 - blue) * (1 - q)
                draw = -p.get("cost", 0) + b * values[1:] + (1 - b) * values[:-1]
                actions = np.array([-100 * blue, -100 * (1 - blue), draw][: 2 + (n < last)])
                scaled = (actions - actions.max(axis=0)) / p["temperature"]
                chances = scaled - np.log(np.exp(scaled).sum(axis=0))
                policy[n, : n + 1, : len(actions)] = chances.T
                values = (np.exp(chances) * actions).sum(axis=0)
            total -= policy[states].sum()
        return total

    return _with_priors(DRAWS[model], loss)


# The models that the speed targets are for, and how to set each up.
TASKS = {
    "fisher": (FISHER, fisher_problem),
    "beads": (BEADS, beads_problem),
    "draws": (DRAWS, draws_problem),
}


def lowest(problem: Problem, starts: int, polish: bool = False) -> float:
    """The best of so many L-BFGS-B runs, and with `polish` a Nelder-Mead run from there."""
    if not problem.bounds:
        return problem.objective(np.empty(0))
    random = np.random.default_rng(0)
    runs = (
        minimize(problem.objective, problem.start(random), method="L-BFGS-B", bounds=problem.bounds)
        for _ in range(starts)
    )
    best = min(runs, key=lambda run: run.fun)
    if polish:
        settings = {"method": "Nelder-Mead", "options": {"xatol": 1e-7, "fatol": 1e-9}}
        best = minimize(problem.objective, best.x, bounds=problem.bounds, **settings)
    return float(best.fun)
