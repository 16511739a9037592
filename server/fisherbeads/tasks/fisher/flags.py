"""The fisher task's quality flags."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fisherbeads.tasks.contract import flags
from fisherbeads.tasks.contract.assessment import Flag
from fisherbeads.tasks.contract.trials import Trials, Values, marked
from fisherbeads.tasks.fisher.step import FisherThresholds


def usable(trials: Trials) -> NDArray[np.bool_]:
    """Answered trials whose baskets were shown once, and in full."""
    return ~(np.isnan(trials["confidence"]) | marked(trials, "hidden", "interrupted"))


def raise_flags(limits: FisherThresholds, trials: Trials) -> Iterator[Flag]:
    kept = usable(trials)
    yield from flags.amount_flags(limits, kept)
    yield from flags.timing_flags(limits, trials)
    answers = trials["confidence"][kept]
    if len(answers) < flags.FEWEST_FOR_PATTERNS:
        return
    prior, likelihood = trials["prior"][kept] - 0.5, trials["likelihood"][kept] - 0.5
    evidence = prior + likelihood
    agreement = flags.correlation(answers, evidence)
    found = list(
        flags.pattern_flags(limits, "exclude", answers, evidence, agreement, limits.min_correlation)
    )
    yield from found
    if not any(flag.level == "exclude" for flag in found):
        yield from _ignored_cue(limits, answers, prior, likelihood)


def _ignored_cue(
    limits: FisherThresholds, answers: Values, prior: Values, likelihood: Values
) -> Iterator[Flag]:
    """Compare the two cues' slopes in a regression of the answers on both."""
    cues = np.array([prior, likelihood])
    cues -= cues.mean(axis=1, keepdims=True)
    (first, shared), (_, second) = (cues @ cues.T).tolist()
    with_prior, with_likelihood = (cues @ answers).tolist()
    # Both slopes lack the same divisor, which is zero if the design cannot tell the cues apart.
    slopes = {
        "prior (the baskets)": second * with_prior - shared * with_likelihood,
        "sensory evidence (the lakes)": first * with_likelihood - shared * with_prior,
    }
    weaker, stronger = sorted(slopes, key=slopes.__getitem__)
    if first * second - shared**2 > 1e-9 and slopes[stronger] > 0:
        ratio = slopes[weaker] / slopes[stronger]
        effect = "practically no effect" if ratio > -limits.min_cue_ratio else "a reversed effect"
        detail = f"The {weaker} had {effect}: {{value:z.0%}} of the other cue's."
        yield from flags.under("cue_ignored", "review", ratio, limits.min_cue_ratio, detail)
