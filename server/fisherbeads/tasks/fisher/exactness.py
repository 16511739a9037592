"""Answers that are more exact than an eye and a hand allow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from fisherbeads.tasks.contract.assessment import Flag
from fisherbeads.tasks.contract.step import Row

# About two pixels along the ring, on a laptop.
TOLERANCE = 0.003
# Anyone can hit the ring's ends and its marked middle.
LANDMARKS, LANDMARK_WIDTH = (0, 0.5, 1), 0.03
FEWEST_ANSWERS = 20


def exactness_flags(rows: Iterable[Row], limit: float) -> Iterator[Flag]:
    """Only answers aimed with a mouse count. Keys give exact steps, and screen readers numbers."""
    answers: dict[tuple[float, float], list[float]] = defaultdict(list)
    for row in rows:
        aimed = row.get("input") == "mouse" and row.get("counts", {}).get("clicks")
        if aimed and all(abs(row["confidence"] - mark) > LANDMARK_WIDTH for mark in LANDMARKS):
            answers[row["prior"], row["likelihood"]].append(row["confidence"])
    misses = {
        "Bayes' rule": [
            abs(answer - _posterior(*stimulus))
            for stimulus, own in answers.items()
            for answer in own
        ],
        "the answer to the same trial before": [
            abs(later - earlier) for own in answers.values() for earlier, later in pairwise(own)
        ],
    }
    for standard, found in misses.items():
        exact = sum(miss <= TOLERANCE for miss in found)
        if len(found) >= FEWEST_ANSWERS and exact > limit * len(found):
            detail = f"{exact} of {len(found)} answers matched {standard} to {TOLERANCE:.1%}."
            yield Flag("too_exact", "review", exact / len(found), limit, detail)
            return


def _posterior(prior: float, likelihood: float) -> float:
    left = prior * likelihood
    return left / (left + (1 - prior) * (1 - likelihood))
