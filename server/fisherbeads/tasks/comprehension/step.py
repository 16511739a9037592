"""The comprehension check that precedes a task. Each of its two tries is a trial."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import ClassVar, Literal, Self

from pydantic import Field

from fisherbeads.tasks.contract.spelling import is_correction, same_options
from fisherbeads.tasks.contract.step import Answer, Answers, EarlyOutcome, Question, Row, Step

TRIES = 2


class ComprehensionAnswer(Answer):
    choices: list[int] = Field(description="The number of the answer chosen for each question")


class ComprehensionStep(Step):
    title = "Comprehension check"
    answer_type = ComprehensionAnswer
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
        failures = sum(not self._passes(answer) for answer in answers.values())
        return "failed_comprehension" if failures == TRIES else None

    def rows(self, plan: Sequence[Row], answers: Answers) -> Iterator[Row]:
        return (row | {"passed": self._passes(row)} for row in super().rows(plan, answers))

    def _passes(self, answer: Row) -> bool:
        """Unlike the stored verdict, this follows a corrected key."""
        return bool(answer["choices"].split() == [str(q.correct) for q in self.questions])

    def _with_rules_of(self, newest: Self) -> Self:
        rekeyed = [_rekeyed(question, newest.questions) for question in self.questions]
        return self.model_copy(update={"questions": rekeyed})

    def rules(self) -> object:
        return self.questions


def _rekeyed(question: Question, newest: Sequence[Question]) -> Question:
    """With the answer that is right now, if that question and answer were both there then."""
    same = [now for now in newest if now.text == question.text]
    for now in same or [now for now in newest if is_correction(question.text, now.text)]:
        place = same_options(now.options, question.options).get(now.correct - 1)
        if place is not None:
            return question.model_copy(update={"correct": place + 1})
    return question
