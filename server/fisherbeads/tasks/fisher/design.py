"""The trials from which an efficient fisher design is chosen."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

from fisherbeads.errors import InputError
from fisherbeads.tasks.contract.designing import Pool
from fisherbeads.tasks.contract.step import Row
from fisherbeads.tasks.fisher.step import FisherStep, published_trials

# A prior and a likelihood in hundredths. It stands for that trial and its mirror image.
Cues = tuple[int, int]

LEVELS = range(5, 100, 5)
FEWEST_TRIALS, USUAL_TRIALS = 12, 66

# What `fisherbeads design fisher --trials 66` chose.
SHORT: list[Cues] = [
    *[(55, 5), (55, 5), (55, 25), (55, 35), (55, 35), (55, 60), (55, 65), (55, 75), (55, 95)],
    *[(55, 95), (60, 5), (60, 35), (60, 95), (65, 5), (65, 45), (65, 55), (65, 60), (65, 75)],
    *[(65, 95), (70, 40), (80, 5), (95, 5), (95, 30), (95, 35), (95, 35), (95, 45), (95, 45)],
    *[(95, 55), (95, 55), (95, 65), (95, 65), (95, 70), (95, 95)],
]


def pools(step: FisherStep, trials: int) -> list[Pool]:
    if trials < FEWEST_TRIALS:
        raise InputError(f"A fisher design needs at least {FEWEST_TRIALS} trials.")
    # As in the paper, no trial comes more than twice.
    return [Pool([cues for cues in product(LEVELS, LEVELS) if cues > (50, 50)], trials // 2, 2)]


def settings(step: FisherStep, blocks: Sequence[Cues]) -> Row:
    both_sides = sorted([*blocks, *((100 - prior, 100 - red) for prior, red in blocks)])
    return {"trials": [{"prior": p / 100, "likelihood": red / 100} for p, red in both_sides]}


def standard(step: FisherStep) -> tuple[str, Row]:
    return "The paper's", {"trials": published_trials()}


def listing(step: FisherStep) -> list[Row]:
    times = Counter((trial.prior, trial.likelihood) for trial in step.trials)
    likelihoods: dict[float, list[str]] = {}
    for (prior, likelihood), count in sorted(times.items()):
        shown = f"{likelihood:.2f}" + (f" (×{count})" if count > 1 else "")
        likelihoods.setdefault(prior, []).append(shown)
    return [
        {"Prior": f"{prior:.2f}", "Likelihoods": ", ".join(own)}
        for prior, own in likelihoods.items()
    ]


def notes(step: FisherStep) -> list[str]:
    return [
        "Each trial comes with its mirror image, so that neither lake is favoured.",
        "The simulated people see each cue exactly. Real ones may not tell 0.55 from 0.5, and "
        "would then be measured less well.",
    ]
