"""How to read another lab's file of trials. Light, because the dashboard shows it as a form."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from fisherbeads.tasks.contract.step import Settings

ENDS = re.compile(r"(-?\d{1,9}(?:\.\d+)?)\s*(?:-|–|to)\s*(-?\d{1,9}(?:\.\d+)?)")


def scale_ends(scale: str) -> tuple[float, float]:
    """The values that stand for the probabilities 0 and 1."""
    found = ENDS.fullmatch(scale)
    if not found or float(found[1]) == float(found[2]):
        raise ValueError("Give the scale's two ends, such as 0-100 or 1-7")
    return float(found[1]), float(found[2])


def _checked(scale: str) -> str:
    scale_ends(scale)
    return scale


Scale = Annotated[str, AfterValidator(_checked)]


def _column(holds: str, usual: str) -> Any:
    return Field("", max_length=200, title=f"Column of {holds}", description=f"If not {usual}.")


class ReadOptions(Settings):
    participant_column: str = _column("participant ids", "participant")
    answer_column: str = _column("answers", "confidence (fisher) or rating (beads)")
    scale: Scale = Field(
        "0-1",
        title="Answer scale",
        description="Its ends, such as 0-100 or 1-7. The second is sure of the left lake or the "
        "blue jar, so 100-1 is an analogue scale for the red jar.",
    )
    prior_column: str = _column("priors (fisher)", "prior")
    likelihood_column: str = _column("likelihoods (fisher)", "likelihood")
    stimulus_scale: Scale = Field(
        "0-1", title="Scale of priors and likelihoods (fisher)", description="Such as 0-100."
    )
    bead_column: str = _column("bead colours (beads)", "bead")
    sequence_column: str = _column("sequences (beads)", "sequence")
    sequence_length: int | None = Field(
        None,
        ge=1,
        title="Sequence length (beads)",
        description="Beads per sequence, for a file without a column of sequences.",
    )
    session_column: str = _column("visits", "session")
    trial_column: str = _column("trial numbers", "trial")
    rt_column: str = _column("response times in ms", "rt_ms")
    missing: str = Field(
        "",
        max_length=40,
        title="Code for a missing answer",
        description="Such as -99. Empty cells, NA and NaN always count as missing.",
    )
    sheet: str = Field("", max_length=200, title="Sheet", description="If a workbook has several.")
    encoding: str = Field(
        "utf-8", max_length=40, title="Text encoding", description="Such as cp1252 or utf-16."
    )


class FitOptions(ReadOptions):
    shrink: float | None = Field(
        None,
        gt=0,
        le=1,
        title="Shrink (beads)",
        description="Draws ratings towards 0.5 before the fit: 0.95 by default, 1 for not at all.",
    )
    pool: bool = Field(False, title="Add pooled estimates with 95% intervals")
    pool_model: str = Field("", title="Model to pool", description="If not the task's default.")
