"""What the participant's browser sends."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from fisherbeads.sessions.links import repaired
from fisherbeads.sessions.record import SentTrial
from fisherbeads.studies.definition import Device

MAX_TRIALS = 200
Short = Annotated[str, Field(max_length=200)]


class DeviceReport(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    kind: Device
    width: float = Field(ge=0, le=1e6)
    height: float = Field(ge=0, le=1e6)
    pixel_ratio: float = Field(1, ge=0, le=100)
    refresh_hz: float | None = Field(None, ge=0, le=1e6)
    automated: bool = False


# The query of the link that the person opened.
LinkParameters = Annotated[
    dict[Short, Annotated[str, Field(max_length=8_000)]],
    Field(max_length=100),
    AfterValidator(repaired),
]


class Enrolment(BaseModel):
    parameters: LinkParameters
    browser: str = Field(min_length=32, max_length=200)
    token: Short | None = None
    device: DeviceReport


class Consent(BaseModel):
    """Neither the recruiter's ids nor the device are stored before consent, so they come again."""

    parameters: LinkParameters = {}
    device: DeviceReport | None = None


class Trials(BaseModel):
    trials: list[SentTrial] = Field(max_length=MAX_TRIALS)


class Leaving(BaseModel):
    outcome: Literal["no_consent", "unsuitable_device", "withdrawn"]
    keep_earlier: bool = False
    # The way back to the recruiter needs ids that an erasure removes.
    parameters: LinkParameters = {}


class ScriptError(BaseModel):
    message: str = Field(max_length=2_000)
    screen: Short = ""
