"""What a researcher asks of a power analysis. Light, because the dashboard shows it as a form."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from fisherbeads.tasks.contract.step import Settings

MOST_SIMULATED = 100_000
FEWEST_TO_RECOVER, MOST_TO_RECOVER = 5, 5_000


class PowerOptions(Settings):
    parameter: str = Field(
        "", max_length=40, title="Parameter", description="Such as a_p or kappa1; else the first."
    )
    model: str = Field("", max_length=40, title="Model", description="If not the task's default.")
    effect: Literal["difference", "correlation"] = Field(
        "difference",
        title="Kind of effect",
        description="A difference between two groups, or a correlation with a trait.",
    )
    size: float = Field(
        0.5,
        ge=-5,
        le=5,
        title="Size of the effect",
        description="Cohen's d or r, in the true parameter. Fitting noise makes it look smaller.",
    )
    sample_sizes: list[Annotated[int, Field(ge=10, le=5_000)]] = Field(
        [40, 80, 120, 160, 240, 320, 400],
        min_length=1,
        max_length=20,
        title="Sample sizes",
        description="People in the whole study.",
    )
    second_share: float = Field(
        0.5,
        ge=0.1,
        le=0.9,
        title="Share of people in the second group",
        description="0.33 for two controls to each patient.",
    )
    lapse: float = Field(
        0,
        ge=0,
        le=0.4,
        title="Share of answers given at random",
        description="The mean over people, such as 0.05.",
    )
    extra_lapse: float = Field(
        0,
        ge=0,
        le=0.4,
        title="Further share at random in the second group",
        description="Patients are often more careless than controls.",
    )
    repeat: float = Field(
        0,
        ge=0,
        le=0.8,
        title="Share of answers that repeat the one before",
        description="About 0.2 in real ratings of a sequence.",
    )
    alpha: float = Field(0.05, gt=0, lt=1, title="Significance level, two-sided")
    seed: int = Field(1, ge=0, title="Seed of the simulation")

    @model_validator(mode="after")
    def _correlation_is_possible(self) -> Self:
        if self.effect == "correlation" and abs(self.size) > 1:
            raise ValueError("A correlation lies between -1 and 1")
        return self


class StudyPowerOptions(PowerOptions):
    """On the server, the pilot is the study itself."""

    pilot: bool = Field(
        False,
        title="Take this study's people as a pilot",
        description="Their parameters, lapses and repeats then replace the default population.",
    )
