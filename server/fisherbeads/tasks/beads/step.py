"""The beads task's settings, trial plan and answers."""

from collections.abc import Mapping
from random import Random
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from fisherbeads.tasks.beads.columns import COLUMNS
from fisherbeads.tasks.beads.wording import QUESTIONS, TEXTS
from fisherbeads.tasks.contract.step import (
    InstructedStep,
    Name,
    Paragraphs,
    Question,
    Row,
    Settings,
    WatchedAnswer,
    wording,
)
from fisherbeads.tasks.contract.thresholds import RatingThresholds, Share

SCALE_POINTS = {"likert": 7, "analogue": 100}
BEAD_COLUMNS = {
    "sequence": "Position of the sequence in the session, from 1",
    "trial": "Position of the bead in its sequence, from 1",
    "bead": "1 for a blue bead, 0 for a red one",
}

Beads = Annotated[
    str,
    Field(pattern=r"^[01]{1,500}$", title="Beads", description="1 for blue and 0 for red."),
]
Majority = Annotated[
    int,
    Field(ge=51, le=99, title="Jar ratio", description="Beads of a jar's main colour, out of 100."),
]
MemoryAid = Annotated[bool, Field(title="Memory aid: keep earlier beads visible")]


class BeadSequence(Settings):
    beads: Beads
    jar_change: bool = Field(False, title="The jar seems to change (no final certainty)")


LIKERT_SEQUENCES = [
    BeadSequence(beads="1101111011"),
    BeadSequence(beads="1110000010", jar_change=True),
    BeadSequence(beads="0001111101", jar_change=True),
    BeadSequence(beads="0010000100"),
]
ANALOGUE_SEQUENCES = [BeadSequence(beads="0001000010")]


class BeadsThresholds(RatingThresholds):
    min_correlation: Share = Field(0.26, title="Unrelated: correlation with the evidence under")
    min_z: float = Field(
        1.35,
        ge=0,
        title="Unrelated: correlation × √answers under",
        description="Raises the bar for short designs, where chance gives higher correlations.",
    )
    min_answer_sd: Share = Field(0.04, title="Constant: SD as a share of the scale under")


class BeadsAnswer(WatchedAnswer):
    response: int = Field(
        ge=1,
        description="The raw answer: Likert 1-7 for the blue jar, or analogue 1-100 for the red",
    )


class BeadsStep(InstructedStep):
    title = "Beads task"
    answer_type = BeadsAnswer
    file_columns = COLUMNS
    columns: ClassVar = BEAD_COLUMNS | {
        "jar_change": "1 if the sequence is marked as an apparent change of jar",
        "rating": "The answer as the probability of the blue jar",
    }

    task: Literal["beads"] = "beads"
    name: Name = Field("beads", title="Short name")
    majority: Majority = 80
    scale: Literal["likert", "analogue"] = Field("likert", title="Answer scale")
    memory_aid: MemoryAid = True
    shuffle: bool = Field(True, title="Show the sequences in random order")
    sequences: list[BeadSequence] = Field(
        LIKERT_SEQUENCES, min_length=1, max_length=50, title="Sequences"
    )
    questions: list[Question] = Field(QUESTIONS, max_length=20, title="Comprehension check")
    flags: BeadsThresholds = Field(BeadsThresholds(), title="Flag thresholds")
    texts: Annotated[dict[str, Paragraphs], wording(TEXTS)] = Field({}, title="Wording")

    def length(self) -> int:
        return sum(len(sequence.beads) for sequence in self.sequences)

    def plan(self, random: Random) -> list[Row]:
        order = (
            random.sample(self.sequences, len(self.sequences)) if self.shuffle else self.sequences
        )
        return [
            {"sequence": number, "trial": trial, "bead": int(bead), "jar_change": shown.jar_change}
            for number, shown in enumerate(order, 1)
            for trial, bead in enumerate(shown.beads, 1)
        ]

    def accept(self, index: int, answer: Row) -> Row:
        values = super().accept(index, answer)
        points = SCALE_POINTS[self.scale]
        if values["response"] > points:
            raise ValueError(f"The scale ends at {points}")
        position = (values["response"] - 1) / (points - 1)
        values["rating"] = position if self.scale == "likert" else 1 - position
        return values

    def measures(self) -> Mapping[str, str]:
        return {
            "initial_certainty": "Belief after the first bead in that bead's jar",
            "opening_certainty": "The same over the opening run of one colour, up to three beads",
            "disconfirmatory_updating": (
                "Change of belief in a colour's jar when another follows two or more of its beads"
            ),
            "final_certainty": "Belief after the last bead in the jar of the majority colour",
        }

    def minutes(self) -> float:
        return 2 + self.length() * 4 / 60

    def describe(self) -> str:
        scale = "a 7-point Likert scale" if self.scale == "likert" else "an analogue scale (1-100)"
        count = len(self.sequences)
        order = " in random order" if self.shuffle and count > 1 else ""
        return (
            f"The beads task used jars of {self.majority}:{100 - self.majority} and {count} "
            f"sequence{'s' * (count > 1)}{order} ({self.length()} beads in all). After each bead "
            f"the jar was rated on {scale}, with earlier beads "
            f"{'visible' if self.memory_aid else 'hidden'}."
        )
