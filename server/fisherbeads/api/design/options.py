"""What a researcher asks of a design. Light, because the dashboard shows it as a form."""

from typing import Literal

from pydantic import Field

from fisherbeads.tasks.contract.step import Settings


class DesignOptions(Settings):
    trials: int = Field(
        ge=1,
        le=500,
        title="Trials",
        description="At most this many, not counting practice. Each bead is a trial.",
    )
    model: str = Field("", max_length=40, title="Model", description="If not the task's default.")
    population: Literal["both", "controls", "patients"] = Field(
        "both",
        title="Population",
        description="The default controls, the default patients, or both in equal numbers.",
    )
    seed: int = Field(1, ge=0, le=2**32 - 1, title="Seed of the simulation")


class StudyDesignOptions(DesignOptions):
    """On the server, the pilot is the study itself."""

    pilot: bool = Field(
        False,
        title="Take this study's people as a pilot",
        description="Their parameters then replace the default population.",
    )
