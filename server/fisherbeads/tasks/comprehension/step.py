"""The comprehension check that precedes a task. Each of its two tries is a trial."""

from collections.abc import Sequence
from random import Random
from typing import ClassVar, Literal

from pydantic import Field

from fisherbeads.tasks.contract.step import Answer, Answers, EarlyOutcome, Question, Row, Step

TRIES = 2


class ComprehensionAnswer(Answer):
    choices: list[int] = Field(description="The number of the answer chosen for each question")


class ComprehensionStep(Step):
    title = "Comprehension check"
    answer_type = ComprehensionAnswer
    repeatable = True
    columns: ClassVar = {"trial": "First or second try", "passed": "1 if every answer was right"}

    task: Literal["comprehension"] = "comprehension"
    name: str
    questions: list[Question]

    def length(self) -> int:
        return TRIES

    def plan(self, random: Random) -> list[Row]:
        return [{"trial": trial} for trial in range(1, TRIES + 1)]

    def minutes(self) -> float:
        return len(self.questions) / 4

    def accept(self, index: int, answer: Row) -> Row:
        values = super().accept(index, answer)
        chosen = list(zip(values["choices"], self.questions, strict=True))
        if not all(1 <= choice <= len(question.options) for choice, question in chosen):
            raise ValueError("There is no such answer")
        values["passed"] = all(choice == question.correct for choice, question in chosen)
        values["choices"] = " ".join(map(str, values["choices"]))
        return values

    def pending(self, plan: Sequence[Row], answers: Answers) -> list[int]:
        passed = any(answer["passed"] for answer in answers.values())
        return [] if passed else super().pending(plan, answers)

    def early_outcome(self, answers: Answers) -> EarlyOutcome | None:
        failures = sum(not answer["passed"] for answer in answers.values())
        return "failed_comprehension" if failures == TRIES else None
