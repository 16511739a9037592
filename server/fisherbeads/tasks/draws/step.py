"""The beads task as draws to decision: its settings, trial plan and answers."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from random import Random
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_serializer, model_validator

from fisherbeads.tasks.beads.jars import (
    BEAD_COLUMNS,
    DrawnSets,
    FixedSequence,
    JarsStep,
    Majority,
    MemoryAid,
    Money,
    Shuffle,
    rating_of,
    scale_in_words,
)
from fisherbeads.tasks.beads.wording import QUESTIONS
from fisherbeads.tasks.contract.step import (
    Answers,
    Milliseconds,
    Name,
    Paragraphs,
    Question,
    Row,
    Settings,
    WatchedAnswer,
    wording,
)
from fisherbeads.tasks.contract.thresholds import Thresholds
from fisherbeads.tasks.draws.columns import COLUMNS
from fisherbeads.tasks.draws.wording import TEXTS


class DrawsSequence(FixedSequence):
    """Written as its beads alone, unless it has a ratio of its own."""

    @model_validator(mode="before")
    @classmethod
    def _from_beads(cls, given: Any) -> Any:
        return {"beads": given} if isinstance(given, str | int) else given

    @model_serializer
    def _as_written(self) -> str | Row:
        return {"beads": self.beads, "majority": self.majority} if self.majority else self.beads


class DrawsIncentive(Settings):
    endowment: Money = Field(
        0,
        title="Endowment for a sequence (pence or cents)",
        description="0 for no bonus. A sequence never earns less than nothing.",
    )
    price: Money = Field(0, title="Price of each bead after the first")
    penalty: Money = Field(0, title="Penalty for the wrong jar")
    paid_sequences: int | None = Field(
        None, ge=1, title="Sequences that are paid", description="Picked at random. Empty for all."
    )

    @model_validator(mode="after")
    def _has_something_at_stake(self) -> Self:
        if bool(self.endowment) != bool(self.price or self.penalty):
            raise ValueError("A bonus needs an endowment, and a price or a penalty to take from it")
        return self

    def earned(self, beads: int, wrong: bool) -> int:
        return max(0, self.endowment - self.price * (beads - 1) - self.penalty * wrong)


class DrawsAnswer(WatchedAnswer):
    choice: Literal["draw", "blue", "red"] = Field(
        description="draw for another bead, or the jar that was chosen: blue or red"
    )
    response: int | None = Field(
        None,
        ge=1,
        description="The raw rating: Likert 1-7 for the blue jar, or analogue 1-100 for the red",
    )
    rating_rt_ms: Milliseconds | None = Field(
        None, description="Milliseconds from the bead to its rating. rt_ms then starts after that"
    )


class DrawsStep(JarsStep):
    title = "Beads task, draws to decision"
    answer_type = DrawsAnswer
    file_columns = COLUMNS
    columns: ClassVar = BEAD_COLUMNS | {
        "max_draws": "The sequence's length. At its last bead, a jar must be chosen",
        "rating": "The rating before the choice, if any, as the probability of the blue jar",
    }

    task: Literal["draws"] = "draws"
    name: Name = Field("draws", title="Short name")
    majority: Majority = 85
    memory_aid: MemoryAid = True
    scale: Literal["none", "likert", "analogue"] = Field(
        "none", title="Rating after each bead", description="It comes before the choice."
    )
    shuffle: Shuffle = False
    sequences: list[DrawsSequence] = Field(
        [DrawsSequence(beads="00010000101110111101")],
        max_length=50,
        title="Sequences",
        description="One per line, with 1 for blue and 0 for red. A ratio of its own can follow: "
        "0010110 60:40. The last bead forces a choice.",
        json_schema_extra={"widget": "rows"},
    )
    drawn: DrawnSets = Field([])
    incentive: DrawsIncentive = Field(DrawsIncentive(), title="Bonus")
    questions: list[Question] = Field(QUESTIONS, max_length=20, title="Comprehension check")
    flags: Thresholds = Field(Thresholds(), title="Flag thresholds")
    texts: Annotated[dict[str, Paragraphs], wording(TEXTS)] = Field({}, title="Wording")

    @model_validator(mode="after")
    def _shuffled_are_alike(self) -> Self:
        # An answer is checked by its index alone, so every person's sequences must end alike.
        if self.shuffle and len(set(self.lengths())) > 1:
            raise ValueError("Sequences in random order must all have the same number of beads")
        return self

    @cached_property
    def _ends(self) -> list[int]:
        """The index after each sequence's last bead."""
        return list(accumulate(self.lengths()))

    def fixed(self) -> Sequence[FixedSequence]:
        return self.sequences

    def _marks(self, sequence: FixedSequence) -> Row:
        return {"max_draws": len(sequence.beads)}

    def shown(self, planned: Row) -> Row:
        shown = super().shown(planned)
        if shown and "max_draws" not in shown:
            shown["max_draws"] = self.lengths()[shown["sequence"] - 1]
        return shown

    def reached(self, plan: Sequence[Row], answers: Answers) -> Iterator[int]:
        """The trials that no earlier choice of a jar has cut off."""
        decided = set()
        for index, planned in enumerate(plan):
            trial = planned or answers.get(index, {})
            if (sequence := trial.get("sequence")) not in decided:
                yield index
                if index in answers and answers[index]["choice"] != "draw":
                    decided.add(sequence)

    def accept(self, index: int, answer: Row) -> Row:
        values = super().accept(index, answer)
        if values["choice"] == "draw" and index + 1 in self._ends:
            raise ValueError("No bead is left to draw")
        if (values["response"] is None) != (self.scale == "none"):
            raise ValueError("A rating is needed exactly where the step asks for one")
        rating = None if self.scale == "none" else rating_of(self.scale, values["response"])
        return values | {"rating": rating}

    def may_end(self, index: int, values: Row) -> bool:
        return values["choice"] != "draw" and index >= self.length() - self.lengths()[-1]

    def pending(self, plan: Sequence[Row], answers: Answers) -> list[int]:
        return [index for index in self.reached(plan, answers) if index not in answers]

    def rows(self, plan: Sequence[Row], answers: Answers) -> Iterator[Row]:
        reached = self.reached(plan, answers)
        return super().rows(plan, {index: answers[index] for index in reached if index in answers})

    def _paid_sequences(self) -> int:
        count = len(self.lengths())
        return min(self.incentive.paid_sequences or count, count)

    def max_bonus(self) -> int:
        return self.incentive.endowment * self._paid_sequences()

    def bonus(self, plan: Sequence[Row], answers: Answers, seed: int) -> int:
        if not self.max_bonus():
            return 0
        numbers = range(1, len(self.lengths()) + 1)
        picked = Random(f"{seed} {self.name} bonus").sample(numbers, self._paid_sequences())
        return sum(
            self.incentive.earned(row["trial"], wrong=row["choice"] != row["true_jar"])
            for row in self.rows(plan, answers)
            if row["choice"] != "draw" and row["sequence"] in picked
        )

    def bonus_question(self) -> Question:
        options = [self.texts[f"bonus_answer_{name}"] for name in ("beads", "jar", "both")]
        correct = bool(self.incentive.price) + 2 * bool(self.incentive.penalty)
        return Question(text=self.texts["bonus_question"], options=options, correct=correct)

    def for_browser(self) -> Row:
        paid = self._paid_sequences() if self.max_bonus() else 0
        return super().for_browser() | {"paid": paid, "lengths": self.lengths()}

    def notes(self) -> list[str]:
        needed = self.incentive.penalty + self.incentive.price * (max(self.lengths()) - 1)
        if self.incentive.endowment >= needed:
            return []
        return [
            f"A sequence cannot earn less than nothing, so with an endowment under {needed}, late "
            "beads and wrong jars cost less than you have set."
        ]

    def measures(self) -> Mapping[str, str]:
        return {
            "draws_to_decision": "Beads seen before choosing a jar (mean over sequences)",
            "jumping_to_conclusions": "1 if that is two or fewer",
        }

    def minutes(self) -> float:
        return 2 + len(self.lengths()) * (0.5 if self.scale == "none" else 0.8)

    def describe(self) -> str:
        rated = (
            "" if self.scale == "none" else f"rated the jar on {scale_in_words(self.scale)}, and "
        )
        incentive = self.incentive
        bonus = (
            f" {self._paid_sequences()} of the sequences, picked at random, each earned a bonus of "
            f"{incentive.endowment} pence or cents, less {incentive.price} for each bead after the "
            f"first and {incentive.penalty} for the wrong jar, and never below zero."
        )
        return (
            f"The draws-to-decision beads task used {self._design_in_words()}. After each of up to "
            f"{max(self.lengths())} beads, people {rated}drew again or chose a jar, with earlier "
            f"beads {'visible' if self.memory_aid else 'hidden'}."
        ) + (bonus if self.max_bonus() else "")
