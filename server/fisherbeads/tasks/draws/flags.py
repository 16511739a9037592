"""The quality flags of draws to decision. Deciding early is what it measures, and raises none."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fisherbeads.tasks.contract import flags
from fisherbeads.tasks.contract.assessment import Flag
from fisherbeads.tasks.contract.thresholds import Thresholds
from fisherbeads.tasks.contract.trials import Trials, running_total
from fisherbeads.tasks.draws.equations import BLUE, DRAW

# Guessing goes against the beads in half of the decisions, and swapping the jars in all.
MOST_AGAINST = 0.3


def raise_flags(limits: Thresholds, trials: Trials) -> Iterator[Flag]:
    if not len(trials["choice"]):
        yield from flags.amount_flags(limits, np.empty(0, dtype=bool))
    # One quick press would exclude just those who decide early.
    few = len(trials["choice"]) < flags.FEWEST_FOR_PATTERNS
    for flag in flags.timing_flags(limits, trials):
        yield replace(flag, level="review") if few else flag
    lead = running_total(2 * trials["bead"] - 1, trials["sequence"])
    informed = (trials["choice"] != DRAW) & (lead != 0)
    if informed.sum() >= flags.FEWEST_FOR_PATTERNS:
        against = flags.share(((trials["choice"] == BLUE) != (lead > 0))[informed])
        detail = "{value:.0%} of the decisions were for the colour that had come up less often."
        yield from flags.over("against_the_beads", "review", against, MOST_AGAINST, detail)
