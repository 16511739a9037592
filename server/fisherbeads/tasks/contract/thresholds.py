"""Quality thresholds that the timed tasks share."""

from typing import Annotated

from pydantic import Field

from fisherbeads.tasks.contract.step import Settings

Share = Annotated[float, Field(ge=0, le=1)]


class Thresholds(Settings):
    min_usable_share: Share = Field(0.8, title="Too little data: share of usable trials under")
    fast_ms: float = Field(250, ge=0, title="Very fast: an answer counts as fast under (ms)")
    max_fast_share: Share = Field(0.25, title="Very fast: share of fast answers over")
    slow_median_ms: float = Field(10_000, gt=0, title="Very slow: median answer time over (ms)")
    max_disturbed_share: Share = Field(0.1, title="Away or mistimed: share of trials over")


class RatingThresholds(Thresholds):
    """For tasks whose answers are probabilities."""

    min_correlation: Share = Field(0.2, title="Unrelated: correlation with the evidence under")
    min_answer_sd: Share = Field(0.02, title="Constant: SD as a share of the scale under")
    max_one_side_share: Share = Field(0.95, title="One side only: share of answers over")
    max_ends_share: Share = Field(0.95, title="Only the scale's ends: share of answers over")
