"""The numerical side, which only workers and commands import."""

import numpy as np

from fisherbeads.tasks.contract.flags import timing_flags
from fisherbeads.tasks.contract.modelled import ModelledTask
from umbrella_task.models import INTERFACE
from umbrella_task.step import UmbrellaStep


class UmbrellaTask(ModelledTask):
    step_type = UmbrellaStep
    interface = INTERFACE
    answer_column = "decision"

    def possible_answers(self):
        return np.array([0.0, 1.0]), np.ones(2)

    def flags(self, step, trials):
        return timing_flags(step.flags, trials)

    def measures(self, step, trials):
        return {"taken": float(trials["decision"].mean())}


MODELLED = UmbrellaTask()
assess = MODELLED.assess


def respond(step, plan, seed, group):
    answers = MODELLED.typical_answers(step, plan, seed, group)
    decisions = ["take" if code else "leave" for code in answers]
    return {index: {"decision": one, "rt_ms": 900} for index, one in enumerate(decisions)}
