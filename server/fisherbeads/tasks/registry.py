"""The list of tasks. A new task is its folder, its screens, and an entry here."""

from fisherbeads.tasks.beads.step import BeadsStep
from fisherbeads.tasks.contract.step import Step
from fisherbeads.tasks.draws.step import DrawsStep
from fisherbeads.tasks.fisher.step import FisherStep
from fisherbeads.tasks.questionnaire.step import QuestionnaireStep

TASKS: dict[str, type[Step]] = {
    task.model_fields["task"].default: task
    for task in (
        FisherStep,
        BeadsStep,
        DrawsStep,
        QuestionnaireStep,
    )
}
