"""A comprehension check has no measures, and simulated people pass it."""

from collections.abc import Sequence

from fisherbeads.tasks.comprehension.step import ComprehensionStep
from fisherbeads.tasks.contract.assessment import Assessment
from fisherbeads.tasks.contract.step import Row


def assess(step: ComprehensionStep, rows: Sequence[Row]) -> Assessment:
    return Assessment()


def respond(step: ComprehensionStep, plan: Sequence[Row], seed: int, group: int) -> dict[int, Row]:
    return {0: {"rt_ms": 15_000.0, "choices": [question.correct for question in step.questions]}}
