"""The sequences from which an efficient beads design is chosen."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import product
from math import ceil

from fisherbeads.errors import InputError
from fisherbeads.tasks.beads.step import ANALOGUE_SEQUENCES, LIKERT_SEQUENCES, BeadsStep
from fisherbeads.tasks.contract.designing import Pool
from fisherbeads.tasks.contract.step import Row

# Beads from the blue jar, and its ratio. It stands for that sequence and its colour swap.
Drawn = tuple[str, int]

SHORTEST, LONGEST = 5, 10
MOST_PAIRS, USUAL_TRIALS = 25, 40
# The jar itself must give at least so many odd beads, and so long a run of them, this often.
CHANCE_OF_COUNT, CHANCE_OF_RUN = 0.15, 0.05
# So many odd beads in a row look like another jar.
APPARENT_CHANGE = 3
_SWAP = str.maketrans("01", "10")

# The preset beads-efficient, as the search chose it for HGF6.
EFFICIENT: list[Drawn] = [("1111111000", 80), ("0001111111", 80)]


def pools(step: BeadsStep, trials: int) -> list[Pool]:
    """The step's jar ratios take turns. Sequences differ in length by one bead at most."""
    ratios = step.majorities()
    fewest, most = 2 * SHORTEST * len(ratios), 2 * LONGEST * MOST_PAIRS
    if not fewest <= trials <= most:
        raise InputError(f"With this step's jars, a design can have {fewest} to {most} beads.")
    pairs = max(ceil(trials // 2 / LONGEST), len(ratios))
    length, longer = divmod(trials // 2, pairs)
    kinds = Counter((length + (at < longer), ratios[at % len(ratios)]) for at in range(pairs))
    return [
        Pool([(beads, majority) for beads in believable(length, majority)], count)
        for (length, majority), count in kinds.items()
    ]


@cache
def believable(length: int, majority: int) -> list[str]:
    """Sequences that are mostly blue, and would surprise nobody as draws from the blue jar."""
    every = ["".join(beads) for beads in product("10", repeat=length)]
    blue = majority / 100
    chances = [blue ** beads.count("1") * (1 - blue) ** beads.count("0") for beads in every]

    def within(measures: list[int], least_chance: float) -> int:
        """The largest value that real draws reach with at least this chance."""
        reached = (
            value
            for value in range(length)
            if sum(p for p, own in zip(chances, measures, strict=True) if own >= value)
            >= least_chance
        )
        return max(reached)

    most_odd = within([beads.count("0") for beads in every], CHANCE_OF_COUNT)
    longest_run = within(list(map(_odd_run, every)), CHANCE_OF_RUN)
    return [
        beads
        for beads in every
        if beads.count("0") <= min(most_odd, (length - 1) // 2) and _odd_run(beads) <= longest_run
    ]


def _odd_run(beads: str) -> int:
    return max(map(len, beads.split("1")))


def settings(step: BeadsStep, blocks: Sequence[Drawn]) -> Row:
    sequences = [
        {
            "beads": beads.translate(_SWAP) if swapped else beads,
            "majority": None if majority == step.majority else majority,
            "jar_change": _odd_run(beads) >= APPARENT_CHANGE,
        }
        # So that a sequence is far from its colour swap, and the jars alternate, if not shuffled.
        for half in (0, 1)
        for at, (beads, majority) in enumerate(blocks)
        for swapped in [(at + half) % 2]
    ]
    return {"majority": step.majority, "scale": step.scale, "sequences": sequences, "drawn": []}


def standard(step: BeadsStep) -> tuple[str, Row]:
    sequences = LIKERT_SEQUENCES if step.scale == "likert" else ANALOGUE_SEQUENCES
    return "The default", {"sequences": sequences, "drawn": []}


def listing(step: BeadsStep) -> list[Row]:
    return [
        {
            "Beads (B for blue, R for red)": own.beads.translate(str.maketrans("10", "BR")),
            "Jars": f"{majority}:{100 - majority}",
            "The jar seems to change": "Yes" if own.jar_change else "No",
        }
        for own in step.sequences
        for majority in [own.majority or step.majority]
    ]


def notes(step: BeadsStep) -> list[str]:
    found = [
        "Each sequence comes with its colour swap, and is one that its jar could well have given.",
        "The default sequences follow the paper's description of its own.",
    ]
    if all(own.jar_change for own in step.sequences):
        found.append("The jar seems to change in each, so final certainty is not measured.")
    return found
