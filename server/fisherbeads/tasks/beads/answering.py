"""Bead ratings in the group model."""

import numpy as np

from fisherbeads.modeling.group.answers import Cells, Observation
from fisherbeads.modeling.group.observations import STEPPED_BETA
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.beads.models import BETA, NU
from fisherbeads.tasks.contract.answering import Answering, positions
from fisherbeads.tasks.contract.trials import Trials, running_total


def lead(trials: Trials) -> Cells:
    """How many more blue than red beads have been seen."""
    return {"lead": running_total(2 * trials["bead"] - 1, trials["sequence"]).astype(int)}


class BeadsAnswering(Answering):
    def observation(self, model: Model) -> Observation:
        is_beta = model.response is BETA and model.all_parameters[-1].name == NU.name
        return STEPPED_BETA if is_beta else super().observation(model)

    def cells(self, trials: Trials) -> list[Cells]:
        places = positions(trials, self.task)
        shown = np.split(trials["bead"].astype(int), np.flatnonzero(places == 1)[1:])
        names = np.repeat(["".join(map(str, beads)) for beads in shown], list(map(len, shown)))
        return [{"sequence": names, "position": places}, lead(trials)]
