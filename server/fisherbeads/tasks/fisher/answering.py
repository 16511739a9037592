"""Fisher answers in the group model."""

from fisherbeads.modeling.group.answers import Observation
from fisherbeads.modeling.group.observations import STEPPED_NORMAL
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.contract.answering import Answering
from fisherbeads.tasks.fisher.models import NOISE, NORMAL


class FisherAnswering(Answering):
    def observation(self, model: Model) -> Observation:
        is_normal = model.response is NORMAL and model.all_parameters[-1].name == NOISE.name
        return STEPPED_NORMAL if is_normal else super().observation(model)
