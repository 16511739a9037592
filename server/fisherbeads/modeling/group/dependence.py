"""How much answers that follow each other err alike, and so say less than independent ones would.

Each answer pulls a parameter one way (its score). If the model is right, these pulls are
uncorrelated at a draw from the posterior, and their sums vary between blocks of trials only as much
as their squares imply. How much more they vary is the design effect, and the likelihood is raised
to one over it (the magnitude adjustment of a composite likelihood).
"""

import numpy as np

from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.group.answers import Answers
from fisherbeads.modeling.group.likelihood import Integers
from fisherbeads.modeling.group.study import Study

FEWEST_BLOCKS = 3
STEP = 1e-3
# A design effect counts if it is this many standard errors above 1, and at least this large.
CERTAINTY, SMALLEST = 3.0, 1.15


def blocks_of(occasion: Answers) -> Integers:
    """Each trial's block, from 0: its sequence, or a part of it if there are too few of them."""
    sequence = np.r_[0, np.diff(occasion.sequences) != 0].cumsum()
    lengths = np.bincount(sequence)
    parts = -(-FEWEST_BLOCKS // len(lengths))
    position = np.arange(len(sequence)) - (lengths.cumsum() - lengths)[sequence]
    blocks: Integers = sequence * parts + position * parts // lengths[sequence]
    return blocks


class Dependence:
    def __init__(self, study: Study) -> None:
        self.study, self.count = study, 0
        blocks = [blocks_of(one)[one.trials] for one in study.occasions]
        firsts = [np.flatnonzero(np.diff(own, prepend=-1)) for own in blocks]
        offsets = zip(firsts, study.data.answer_bounds, strict=False)
        self.block_starts = np.concatenate([own + offset for own, offset in offsets])
        self.blocks = np.array([len(own) for own in firsts])
        self.occasion_starts = self.blocks.cumsum() - self.blocks
        # A leaning to one side drifts, which says nothing about the model's own parameters.
        judged = len(study.likelihood.model.free_parameters)
        self.together, self.apart = np.zeros((2, judged, len(study.occasions)))

    def note(self, theta: Floats) -> None:
        here = np.log(self.study.chances(theta))
        for j in range(len(self.together)):
            moved = theta + STEP * (np.arange(theta.shape[1]) == j)
            scores = np.nan_to_num(np.log(self.study.chances(moved)) - here) / STEP
            sums = np.add.reduceat(scores, self.block_starts)
            total, squares = np.add.reduceat([sums, sums**2], self.occasion_starts, axis=1)
            alone = np.add.reduceat(scores**2, self.study.data.answer_bounds[:-1])
            self.together[j] += squares - total**2 / self.blocks
            self.apart[j] += alone * (1 - 1 / self.blocks)
        self.count += 1

    def design_effect(self) -> float:
        """That of the parameter for which it is largest, or 1."""
        # Everyone whose answers say more about a parameter than the guess does counts alike.
        weights = 1 / (self.apart + self.count / self.study.variance[: len(self.apart), None])
        together, apart = weights * self.together, weights * self.apart
        total = apart.sum(axis=1) + 1e-9
        ratios = together.sum(axis=1) / total
        errors = np.sqrt(((together - ratios[:, None] * apart) ** 2).sum(axis=1)) / total
        # On the log scale, because the error grows with the ratio.
        clear = (ratios > SMALLEST) & (ratios * np.log(ratios.clip(min=1)) > CERTAINTY * errors)
        return float(ratios[clear].max(initial=1))
