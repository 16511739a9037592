"""The settings, the plan of trials and the answers. The web server imports this: keep it light."""

from typing import ClassVar, Literal

from pydantic import Field

from fisherbeads.files.columns import WATCHED_COLUMNS, Column, Level, Option
from fisherbeads.tasks.contract.step import Answer, Name, Step
from fisherbeads.tasks.contract.thresholds import Thresholds

TAKE = Level("take", 1, Option("take", "Label of taking the umbrella"))
LEAVE = Level("leave", 0, Option("leave", "Label of leaving it"))


class UmbrellaAnswer(Answer):
    decision: Literal["take", "leave"] = Field(description="What was done with the umbrella")


class UmbrellaStep(Step):
    title = "Umbrella task"
    answer_type = UmbrellaAnswer
    columns: ClassVar = {"trial": "Position, from 1", "forecast": "The chance of rain"}
    file_columns = (
        Column("forecast", "stimulus"),
        Column("decision", "category", "answer_column", "decisions", levels=(TAKE, LEAVE)),
        *WATCHED_COLUMNS,
    )

    task: Literal["umbrella"] = "umbrella"
    name: Name = "umbrella"
    days: int = Field(40, ge=1, le=500, title="Forecasts")
    flags: Thresholds = Field(Thresholds(), title="Flag thresholds")

    def length(self):
        return self.days

    def plan(self, random):
        return [{"trial": n + 1, "forecast": random.randint(1, 9) / 10} for n in range(self.days)]

    def minutes(self):
        return self.days / 20

    def describe(self):
        return f"People saw {self.days} forecasts of rain."

    def measures(self):
        return {"taken": "The share of days with an umbrella"}
