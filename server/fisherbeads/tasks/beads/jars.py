"""What the rating and the draws-to-decision tasks share: jars, sequences of beads, and scales."""

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from fisherbeads.tasks.contract.step import InstructedStep, Question, Row, Settings

Colour = Literal["red", "blue"]
Scale = Literal["likert", "analogue"]

MOST_BEADS = 500
SCALE_POINTS = {"likert": 7, "analogue": 100}
BEAD_COLUMNS = {
    "sequence": "Position of the sequence in the session, from 1",
    "trial": "Position of the bead in its sequence, from 1",
    "bead": "1 for a blue bead, 0 for a red one",
    "majority": "Beads of a jar's main colour in this sequence, out of 100",
    "true_jar": "The jar that a drawn or paid sequence came from: blue or red",
}


def _beads(typed: str) -> str:
    beads = re.sub(r"[\s,;]", "", typed)
    if not re.fullmatch("[01]+", beads):
        raise ValueError("Write 1 for each blue bead and 0 for each red one, such as 0010")
    if len(beads) > MOST_BEADS:
        raise ValueError(f"A sequence can have {MOST_BEADS} beads at most")
    return beads


def _majority(typed: Any) -> Any:
    """Papers write a ratio as 60:40."""
    if ratio := re.fullmatch(r"\s*(\d{1,3}) *[:/] *(\d{1,3})\s*", str(typed)):
        if int(ratio[1]) + int(ratio[2]) != 100:
            raise ValueError("The two sides of a ratio add up to 100, as in 60:40")
        return max(map(int, ratio.groups()))
    return typed


def _pence(typed: Any) -> Any:
    """2.00 would pass for a whole number, and pay a hundredth of what was meant."""
    if isinstance(typed, float) or (isinstance(typed, str) and "." in typed):
        raise ValueError("Give the amount in pence or cents, such as 200 for 2.00")
    return typed


Beads = Annotated[
    str, AfterValidator(_beads), Field(title="Beads", description="1 for blue and 0 for red.")
]
_Ratio = Annotated[int, Field(ge=51, le=99), BeforeValidator(_majority)]
Majority = Annotated[
    _Ratio, Field(title="Jar ratio", description="Beads of a jar's main colour, out of 100.")
]
OwnMajority = Annotated[
    _Ratio | None, Field(title="Own jar ratio", description="Leave empty for the step's.")
]
MemoryAid = Annotated[bool, Field(title="Memory aid: keep earlier beads visible")]
Shuffle = Annotated[bool, Field(title="Show the sequences in random order")]
Money = Annotated[int, Field(ge=0, le=100_000), BeforeValidator(_pence)]


class FixedSequence(Settings):
    beads: Beads
    majority: OwnMajority = None

    def main_colour(self) -> Colour | None:
        blue, red = self.beads.count("1"), self.beads.count("0")
        return None if blue == red else "blue" if blue > red else "red"


class DrawnSet(Settings):
    count: int = Field(6, ge=1, le=100, title="Sequences")
    length: int = Field(20, ge=1, le=MOST_BEADS, title="Beads in each")
    majority: OwnMajority = None

    def true_jars(self, random: Random) -> list[Colour]:
        """Each colour equally often, in random order. Chance decides an odd one."""
        pair: list[Colour] = ["red", "blue"]
        jars = pair * (self.count // 2) + random.sample(pair, self.count % 2)
        return random.sample(jars, len(jars))


DrawnSets = Annotated[
    list[DrawnSet],
    Field(
        max_length=10,
        title="Sequences drawn for each person",
        description="Their beads are drawn at random from a true jar, which is red for half of "
        "each set and blue for the other half. Unless shuffled, they follow the fixed sequences.",
    ),
]


def rating_of(scale: Scale, response: int) -> float:
    """A raw answer as the probability of the blue jar."""
    points = SCALE_POINTS[scale]
    if response > points:
        raise ValueError(f"The scale ends at {points}")
    position = (response - 1) / (points - 1)
    return position if scale == "likert" else 1 - position


def response_of(scale: Scale, rating: float) -> int:
    """The raw answer that is nearest to a probability of the blue jar."""
    position = rating if scale == "likert" else 1 - rating
    return 1 + round(position * (SCALE_POINTS[scale] - 1))


def scale_in_words(scale: Scale) -> str:
    return "a 7-point Likert scale" if scale == "likert" else "an analogue scale (1-100)"


class _Round(NamedTuple):
    sequence: FixedSequence
    true_jar: Colour | None


class JarsStep(InstructedStep):
    """A step whose trials are the beads of fixed sequences, and of ones drawn for each person."""

    # Each task declares the fields, with its own defaults and at its own place in the form.
    if TYPE_CHECKING:
        majority: int
        shuffle: bool
        drawn: list[DrawnSet]
        texts: dict[str, str]

    def fixed(self) -> Sequence[FixedSequence]:
        raise NotImplementedError

    def bonus_question(self) -> Question:
        """Asked besides the step's own questions, if it pays a bonus."""
        raise NotImplementedError

    @model_validator(mode="before")
    @classmethod
    def _drawn_replace_the_default_sequences(cls, given: Any) -> Any:
        return (
            {"sequences": []} | given if isinstance(given, dict) and given.get("drawn") else given
        )

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if not self.lengths():
            raise ValueError("Give a fixed sequence, or have some drawn for each person")
        if self.length() > 25_000:
            raise ValueError("A step can have 25,000 beads at most")
        tied = [sequence.beads for sequence in self.fixed() if not sequence.main_colour()]
        if tied and self.max_bonus():
            raise ValueError(
                f"A bonus needs a true jar, but {tied[0]} has as many red beads as blue. Change a "
                "bead, or have the sequences drawn for each person"
            )
        return self

    def lengths(self) -> list[int]:
        """Of each sequence, before any shuffling."""
        drawn = [own.length for own in self.drawn for _ in range(own.count)]
        return [len(sequence.beads) for sequence in self.fixed()] + drawn

    def majorities(self) -> list[int]:
        """Each jar ratio that is used, the clearest first."""
        own = [sequence.majority for sequence in self.fixed()] + [s.majority for s in self.drawn]
        return sorted({majority or self.majority for majority in own}, reverse=True)

    def length(self) -> int:
        return sum(self.lengths())

    def plan(self, random: Random) -> list[Row]:
        paid = self.max_bonus() > 0
        rounds = [_Round(own, own.main_colour() if paid else None) for own in self.fixed()]
        rounds += self._drawn_rounds(random)
        order = random.sample(rounds, len(rounds)) if self.shuffle else rounds
        return [
            {
                "sequence": number,
                "trial": trial,
                "bead": int(bead),
                "majority": sequence.majority or self.majority,
                "true_jar": true_jar,
            }
            | self._marks(sequence)
            for number, (sequence, true_jar) in enumerate(order, 1)
            for trial, bead in enumerate(sequence.beads, 1)
        ]

    def _marks(self, sequence: FixedSequence) -> Row:
        """The task's own columns for each trial of a sequence."""
        raise NotImplementedError

    def _drawn_rounds(self, random: Random) -> Iterator[_Round]:
        for own in self.drawn:
            majority = own.majority or self.majority
            for jar in own.true_jars(random):
                colours = "10" if jar == "blue" else "01"
                beads = random.choices(colours, (majority, 100 - majority), k=own.length)
                yield _Round(FixedSequence(beads="".join(beads), majority=majority), jar)

    def plan_defaults(self) -> Row:
        return {"majority": self.majority, "true_jar": None}

    def plan_for_browser(self, plan: list[Row]) -> list[Row]:
        return [
            {name: value for name, value in self.shown(planned).items() if name != "true_jar"}
            for planned in plan
        ]

    def comprehension_questions(self) -> Sequence[Question]:
        return [*self.questions, self.bonus_question()] if self.max_bonus() else self.questions

    def for_browser(self) -> Row:
        return super().for_browser() | {
            "majorities": self.majorities(),
            "questions": [question.model_dump() for question in self.comprehension_questions()],
        }

    def _design_in_words(self) -> str:
        ratios = " and ".join(f"{majority}:{100 - majority}" for majority in self.majorities())
        count = len(self.lengths())
        order = " in random order" if self.shuffle and count > 1 else ""
        design = f"jars of {ratios} and {count} sequence{'s' * (count > 1)}{order}"
        if drawn := count - len(self.fixed()):
            which = "drawn" if drawn == count else f"{drawn} of them drawn"
            design += f", {which} for each person from a true jar of counterbalanced colour"
        return design
