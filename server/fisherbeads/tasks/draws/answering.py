"""Draws to decision in the group model."""

import numpy as np
from numpy.typing import NDArray

from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.group.answers import Cells
from fisherbeads.tasks.beads.answering import lead
from fisherbeads.tasks.contract.answering import Answering, positions
from fisherbeads.tasks.contract.trials import Trials, optional
from fisherbeads.tasks.draws.equations import DRAW


class DrawsAnswering(Answering):
    def readings(self, choices: Floats) -> Floats:
        """1 for deciding on a jar."""
        return np.where(choices == DRAW, 0.0, 1.0)

    def available(self, trials: Trials) -> NDArray[np.bool_]:
        offered = np.ones((len(self.task.possible_answers()[0]), len(trials["bead"])), dtype=bool)
        offered[DRAW] = positions(trials, self.task) != optional(trials, "max_draws")
        return offered

    def cells(self, trials: Trials) -> list[Cells]:
        return [{"position": positions(trials, self.task)}, lead(trials)]
