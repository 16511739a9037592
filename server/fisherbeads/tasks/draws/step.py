"""The beads task as draws to decision: its settings, trial plan and answers."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from fisherbeads.tasks.beads.step import BEAD_COLUMNS, Beads, Majority, MemoryAid
from fisherbeads.tasks.beads.wording import QUESTIONS
from fisherbeads.tasks.contract.step import (
    Answers,
    InstructedStep,
    Name,
    Paragraphs,
    Question,
    Row,
    WatchedAnswer,
    wording,
)
from fisherbeads.tasks.contract.thresholds import Thresholds
from fisherbeads.tasks.draws.columns import COLUMNS
from fisherbeads.tasks.draws.wording import TEXTS


class DrawsAnswer(WatchedAnswer):
    choice: Literal["draw", "blue", "red"] = Field(
        description="draw for another bead, or the jar that was chosen: blue or red"
    )


class DrawsStep(InstructedStep):
    title = "Beads task, draws to decision"
    answer_type = DrawsAnswer
    file_columns = COLUMNS
    columns: ClassVar = BEAD_COLUMNS

    task: Literal["draws"] = "draws"
    name: Name = Field("draws", title="Short name")
    majority: Majority = 85
    memory_aid: MemoryAid = True
    sequences: list[Beads] = Field(
        ["00010000101110111101"],
        min_length=1,
        max_length=50,
        title="Sequences",
        description="One per line, with 1 for blue and 0 for red. The last bead forces a choice.",
    )
    questions: list[Question] = Field(QUESTIONS, max_length=20, title="Comprehension check")
    flags: Thresholds = Field(Thresholds(), title="Flag thresholds")
    texts: Annotated[dict[str, Paragraphs], wording(TEXTS)] = Field({}, title="Wording")

    def _trials(self) -> list[Row]:
        return [
            {"sequence": number, "trial": trial, "bead": int(bead)}
            for number, beads in enumerate(self.sequences, 1)
            for trial, bead in enumerate(beads, 1)
        ]

    def reached(self, plan: Sequence[Row], answers: Answers) -> Iterator[int]:
        """The trials that no earlier choice of a jar has cut off."""
        decided = set()
        for index, shown in enumerate(plan):
            if shown["sequence"] not in decided:
                yield index
                if index in answers and answers[index]["choice"] != "draw":
                    decided.add(shown["sequence"])

    def length(self) -> int:
        return sum(map(len, self.sequences))

    def plan(self, random: Random) -> list[Row]:
        return self._trials()

    def accept(self, index: int, answer: Row) -> Row:
        values = super().accept(index, answer)
        shown = self._trials()[index]
        last = len(self.sequences[shown["sequence"] - 1])
        if values["choice"] == "draw" and shown["trial"] == last:
            raise ValueError("No bead is left to draw")
        return values

    def pending(self, plan: Sequence[Row], answers: Answers) -> list[int]:
        return [index for index in self.reached(plan, answers) if index not in answers]

    def rows(self, plan: Sequence[Row], answers: Answers) -> Iterator[Row]:
        return (plan[i] | answers[i] for i in self.reached(plan, answers) if i in answers)

    def measures(self) -> Mapping[str, str]:
        return {
            "draws_to_decision": "Beads seen before choosing a jar (mean over sequences)",
            "jumping_to_conclusions": "1 if that is two or fewer",
        }

    def minutes(self) -> float:
        return 2 + len(self.sequences) / 2

    def describe(self) -> str:
        return (
            f"The draws-to-decision beads task used jars of {self.majority}:{100 - self.majority}. "
            f"After each of up to {max(map(len, self.sequences))} beads, people drew again or "
            f"chose a jar, with earlier beads {'visible' if self.memory_aid else 'hidden'}."
        )
