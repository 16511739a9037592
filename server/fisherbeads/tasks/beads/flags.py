"""The beads task's quality flags. Those for the answers' pattern only ask for a look."""

import math
from collections.abc import Iterator

import numpy as np

from fisherbeads.tasks.beads.step import BeadsThresholds
from fisherbeads.tasks.contract import flags
from fisherbeads.tasks.contract.assessment import Flag
from fisherbeads.tasks.contract.trials import Trials, Values

# The share of the evidence that is carried on to the next bead. People range from following the
# last bead (0) to counting them all (1), and a value between agrees well with both.
MEMORY = 0.7


def raise_flags(limits: BeadsThresholds, trials: Trials) -> Iterator[Flag]:
    rated = ~np.isnan(trials["rating"])
    yield from flags.amount_flags(limits, rated)
    yield from flags.timing_flags(limits, trials)
    answers = trials["rating"][rated]
    if len(answers) < flags.FEWEST_FOR_PATTERNS:
        return
    evidence = _lead(trials)[rated]
    # Taken around 0.5, not the mean: in a single sequence the side is most of the answer.
    agreement = flags.cosine(answers - 0.5, evidence)
    least = max(limits.min_correlation, limits.min_z / math.sqrt(len(answers)))
    yield from flags.pattern_flags(limits, "review", answers, evidence, agreement, least)


def _lead(trials: Trials) -> Values:
    """After each bead, how far blue leads red in its sequence."""
    leads, lead, current = [], 0.0, None
    for sequence, bead in zip(trials["sequence"].tolist(), trials["bead"].tolist(), strict=True):
        lead = (MEMORY * lead if sequence == current else 0) + 2 * bead - 1
        leads.append(lead)
        current = sequence
    return np.array(leads)
