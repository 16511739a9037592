"""Draws to decision: measures, flags and simulated people. This version has no model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from random import Random
from statistics import fmean

from fisherbeads.tasks.contract.assessment import Assessment
from fisherbeads.tasks.contract.flags import FEWEST_FOR_PATTERNS, timing_flags
from fisherbeads.tasks.contract.pace import paced
from fisherbeads.tasks.contract.step import Row
from fisherbeads.tasks.contract.trials import WATCHED_COLUMNS, from_rows
from fisherbeads.tasks.draws.step import DrawsStep

MOST_DRAWS_OF_A_JUMP = 2
# A simulated person decides once one colour leads by 1, 2, 3 ... beads, with these odds by group.
LEAD_WEIGHTS = ((1, 2, 3, 3, 2, 1), (4, 3, 2, 1, 1, 0))


def assess(step: DrawsStep, rows: Sequence[Row]) -> Assessment:
    decisions = [row["trial"] for row in rows if row["choice"] != "draw"]
    draws = fmean(decisions) if decisions else None
    jumps = None if draws is None else float(draws <= MOST_DRAWS_OF_A_JUMP)
    flags = list(timing_flags(step.flags, from_rows(rows, WATCHED_COLUMNS)))
    if len(rows) < FEWEST_FOR_PATTERNS:
        # One quick press would exclude just those who decide early, which is what is measured.
        flags = [replace(flag, level="review") for flag in flags]
    return Assessment(
        measures={"draws_to_decision": draws, "jumping_to_conclusions": jumps},
        flags=flags,
    )


def respond(step: DrawsStep, plan: Sequence[Row], seed: int, group: int) -> dict[int, Row]:
    weights = LEAD_WEIGHTS[group]
    [needed] = Random(seed).choices(range(1, len(weights) + 1), weights)
    choices = []
    for _, members in groupby(plan, itemgetter("sequence")):
        trials, lead = list(members), 0
        for shown in trials:
            lead += 2 * shown["bead"] - 1
            decides = abs(lead) >= needed or shown is trials[-1]
            choices.append({"choice": ("blue" if lead > 0 else "red") if decides else "draw"})
    answers = paced(choices, seed)
    return {index: answers[index] for index in step.reached(plan, answers)}
