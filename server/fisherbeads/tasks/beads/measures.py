"""The beads task's model-free measures."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile
from statistics import fmean

from fisherbeads.tasks.contract.trials import Trials, marked

LONGEST_OPENING = 3


@dataclass(frozen=True)
class RatedSequence:
    beads: str
    ratings: list[float]
    jar_change: bool

    def belief(self, position: int, colour: str) -> float:
        """After the bead at this position, in the jar of this colour."""
        return self.ratings[position] if colour == "1" else 1 - self.ratings[position]


def rated_sequences(trials: Trials, jar_changes: Collection[str] = ()) -> list[RatedSequence]:
    """`jar_changes` lists the beads of such sequences, for trials that lack the mark."""
    beads = "".join("1" if bead else "0" for bead in trials["bead"].tolist())
    ratings, marks = trials["rating"].tolist(), marked(trials, "jar_change").tolist()
    sequences, start = [], 0
    for _, members in groupby(trials["sequence"].tolist()):
        part = slice(start, start := start + len(list(members)))
        changes = any(marks[part]) if "jar_change" in trials else beads[part] in jar_changes
        sequences.append(RatedSequence(beads[part], ratings[part], changes))
    return sequences


def measure(sequences: list[RatedSequence]) -> dict[str, float | str | None]:
    rules = {
        "initial_certainty": _initial,
        "opening_certainty": _opening,
        "disconfirmatory_updating": _disconfirmatory,
        "final_certainty": _final,
    }
    found: dict[str, float | str | None] = {}
    for name, rule in rules.items():
        values = [value for shown in sequences for value in rule(shown) if not math.isnan(value)]
        found[name] = fmean(values) if values else None
    return found


def _initial(shown: RatedSequence) -> Iterator[float]:
    yield shown.belief(0, shown.beads[0])


def _opening(shown: RatedSequence) -> Iterator[float]:
    """One mean for each sequence, so that a longer run does not count for more."""
    run = takewhile(shown.beads[0].__eq__, shown.beads[:LONGEST_OPENING])
    beliefs = [shown.belief(position, colour) for position, colour in enumerate(run)]
    if given := [belief for belief in beliefs if not math.isnan(belief)]:
        yield fmean(given)


def _disconfirmatory(shown: RatedSequence) -> Iterator[float]:
    for position in range(2, len(shown.beads)):
        if shown.beads[position - 2 : position + 1] in ("001", "110"):
            earlier = shown.beads[position - 1]
            yield shown.belief(position, earlier) - shown.belief(position - 1, earlier)


def _final(shown: RatedSequence) -> Iterator[float]:
    lead = shown.beads.count("1") - shown.beads.count("0")
    if lead and not shown.jar_change:
        yield shown.belief(-1, "1" if lead > 0 else "0")
