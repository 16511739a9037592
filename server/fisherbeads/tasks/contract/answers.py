"""What a browser sends for one trial."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Row = dict[str, Any]
Answers = Mapping[int, Row]
EarlyOutcome = Literal["failed_comprehension", "screened_out"]
Milliseconds = Annotated[float, Field(ge=0, le=1e10)]


class Answer(BaseModel):
    """What the browser sends for one trial. The descriptions feed the codebook."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)

    rt_ms: Milliseconds = Field(
        description="Milliseconds from the answer screen's first frame to the answering event"
    )


class WatchedAnswer(Answer):
    """An answer to a stimulus, with the conditions under which it was seen."""

    input: Literal["mouse", "keyboard", "touch"] = Field(
        "mouse", description="How the answer was given: mouse, keyboard or touch"
    )
    refresh_hz: float | None = Field(
        None, ge=1, le=2_000, description="The screen's measured refresh rate"
    )
    interrupted: bool = Field(
        False, description="1 if the page was reloaded during the trial, so that it showed twice"
    )
    hidden: bool = Field(False, description="1 if the tab was hidden during a timed stimulus")
    focus_lost: bool = Field(False, description="1 if the window lost focus during the trial")
