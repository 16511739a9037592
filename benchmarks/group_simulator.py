"""Simulated studies for the group model's benchmarks. It shares no code with the product."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import special, stats

LIKERT = ["1101111011", "1110000010", "0001111101", "0010000100"]
ANALOGUE = ["0001000010"]
EXTREME = {(1, 1), (1, 2), (2, 1), (9, 9), (9, 8), (8, 9), (5, 5)}
CUES = np.array(
    [
        (prior / 10, likelihood / 10)
        for prior in range(1, 10)
        for likelihood in range(1, 10)
        if (prior, likelihood) not in EXTREME
        for _ in range(2 if {prior, likelihood} & {3, 4, 6, 7} else 1)
    ]
)
# Mean and SD on the unbounded scales, close to the default populations of controls.
POPULATIONS = {
    "beads": {"omega": (-2.3, 2), "sigma2_0": (0.87, 0.73), "kappa1": (-0.8, 0.9), "nu": (2.8, 1)},
    "fisher": {
        "a_p": (-2.66, 1),
        "a_s": (-3.35, 1),
        "w_p": (0.5, 0.92),
        "w_s": (1.28, 0.9),
        "noise": (-0.22, 0.35),
    },
}


@dataclass(frozen=True)
class Case:
    """How the second group differs, and what else is true of the study."""

    people: tuple[int, int] = (111, 56)
    shifts: dict[str, float] = field(default_factory=dict)
    # The chances in the first and the second group.
    lapses: tuple[float, float] = (0, 0)
    repeats: tuple[float, float] = (0, 0)
    # Lapses rise with the trait: 1% at -1 SD, 5% at its mean, 18% at +1 SD.
    trait_lapses: bool = False
    skewed: bool = False
    sd_ratio: float = 1
    # Beads: normal on the logit. Fisher: Student's t with 3 degrees of freedom.
    other_noise: bool = False
    # The correlation of each answer's noise with the one before.
    carry_over: float = 0
    design: str = "usual"


# The studies that NumPyro and the product both fit.
_CARELESS = {"lapses": (0.02, 0.1), "repeats": (0.1, 0.2)}
REFERENCE_CASES = {
    "beads": Case(shifts={"kappa1": 0.5, "nu": -0.7}, **_CARELESS),
    "fisher": Case(shifts={"a_p": 0.5, "w_s": 0.5}, **_CARELESS),
}
REFERENCE_SEED = 2024


def study(task, case, seed):
    """The trials, and a row for each person with the group, the trait and the true parameters."""
    random = np.random.default_rng(seed)
    second = np.repeat([0, 1], case.people)
    count = len(second)
    people = pd.DataFrame(
        {
            "participant": [f"p{at:05}" for at in range(count)],
            "group": np.where(second, "patient", "control"),
            "trait": random.normal(size=count),
        }
    )
    for name, (mean, sd) in POPULATIONS[task].items():
        scores = (random.gamma(2, size=count) - 2) / 2**0.5 if case.skewed else None
        scores = random.normal(size=count) if scores is None else scores
        people[name] = mean + sd * case.sd_ratio**second * scores
        people[name] += case.shifts.get(name, 0) * second
    trials, answer, steps = (beads if task == "beads" else fisher)(people, case, random)
    lapse = special.expit(-3 + 1.5 * people["trait"].to_numpy()) * case.trait_lapses
    lapse = lapse + np.take(case.lapses, second)
    careless = random.random(answer.shape) < lapse[:, None]
    answer = np.where(careless, random.integers(steps, size=answer.shape) / (steps - 1), answer)
    repeats = random.random(answer.shape) < np.take(case.repeats, second)[:, None]
    repeats &= trials["trial"] > 1
    for at in range(1, answer.shape[1]):
        answer[:, at] = np.where(repeats[:, at], answer[:, at - 1], answer[:, at])
    trials["rating" if task == "beads" else "confidence"] = answer
    table = {name: np.broadcast_to(cells, answer.shape).ravel() for name, cells in trials.items()}
    ids = people["participant"].to_numpy().repeat(answer.shape[1])
    return pd.DataFrame({"participant": ids} | table), people


def normal_noise(shape, case, random):
    noise = random.normal(size=shape)
    for at in range(1, shape[1]):
        fresh = (1 - case.carry_over**2) ** 0.5 * noise[:, at]
        noise[:, at] = case.carry_over * noise[:, at - 1] + fresh
    return noise


def beads(people, case, random):
    sequences = ANALOGUE if case.design == "analogue" else LIKERT
    steps = 100 if case.design == "analogue" else 7
    shown = np.array([[int(bead) for bead in sequence] for sequence in sequences])
    shown = np.tile(shown, (len(people), 1, 1))
    if case.design == "personal":
        jars = random.random((*shown.shape[:2], 1)) < 0.5
        shown = ((random.random(shown.shape) < 0.8) == jars).astype(int)
    drift, start, kappa, nu = np.exp(people[list(POPULATIONS["beads"])].to_numpy().T)[..., None]
    belief, variance, beliefs = 0, start, np.empty(shown.shape)
    for at in range(shown.shape[2]):
        expected = special.expit(kappa * belief)
        variance = 1 / (1 / (variance + drift) + kappa**2 * expected * (1 - expected))
        beliefs[..., at] = belief = belief + kappa * variance * (shown[..., at] - expected)
    beliefs = beliefs.reshape(len(people), -1)
    noise = normal_noise(beliefs.shape, case, random)
    if case.other_noise:
        rating = special.expit(beliefs + noise * 2.2 / np.sqrt(nu))
    else:
        mean = special.expit(beliefs).clip(1e-9, 1 - 1e-9)
        drawn = special.betaincinv(mean * nu, (1 - mean) * nu, special.ndtr(noise))
        rating = (0.5 + (drawn - 0.5) / 0.95).clip(0, 1)
    trials = {
        "sequence": np.arange(beliefs.shape[1]) // 10 + 1,
        "trial": np.arange(beliefs.shape[1]) % 10 + 1,
        "bead": shown.reshape(beliefs.shape),
    }
    return trials, (rating * (steps - 1)).round() / (steps - 1), steps


def fisher(people, case, random):
    order = random.permuted(np.tile(np.arange(len(CUES)), (len(people), 1)), axis=1)
    prior, likelihood = CUES[order, 0], CUES[order, 1]
    a_p, a_s, w_p, w_s, noise = people[list(POPULATIONS["fisher"])].to_numpy().T[..., None]

    def counted(cue, log_a, logit_w):
        def weigh(logit):
            return 2 * np.arctanh(special.expit(logit_w) * np.tanh(logit / 2))

        logit = special.logit(cue)
        return weigh(logit + weigh(60 * np.exp(log_a.clip(max=0)) * logit))

    belief = (counted(prior, a_p, w_p) + counted(likelihood, a_s, w_s)).clip(-4.595, 4.595)
    errors = normal_noise(belief.shape, case, random)
    if case.other_noise:
        errors = stats.t.rvs(3, size=belief.shape, random_state=random) * 0.75
    trials = {"trial": np.arange(len(CUES)) + 1, "prior": prior, "likelihood": likelihood}
    return trials, special.expit(belief + np.exp(noise) * errors).round(4), 101
