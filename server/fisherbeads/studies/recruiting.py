"""How people arrive, and where each outcome sends them."""

import re
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from fisherbeads.tasks.contract.step import Settings

Outcome = Literal[
    "completed",
    "no_consent",
    "screened_out",
    "unsuitable_device",
    "failed_comprehension",
    "withdrawn",
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
Recruiter = Literal["prolific", "open", "sona", "connect", "personal"]
RECRUITER_TITLES = {
    "prolific": "Prolific",
    "open": "An open link for volunteers",
    "sona": "SONA",
    "connect": "CloudResearch Connect",
    "personal": "Personal links only",
}


def _web_address(address: str) -> str:
    if address and not re.fullmatch(r"https?://[^\s/]+\S*", address):
        raise ValueError("Give a web address that starts with https://")
    return address


def _code(text: str) -> str:
    """Prolific shows a code inside its address, and people paste the whole of that."""
    code = found[1] if (found := re.search(r"[?&]cc=([\w-]+)", text)) else text
    if "://" in code:
        raise ValueError("Give the code itself here. An address goes under “Send people back to”")
    return code


Code = Annotated[str, Field(max_length=200), AfterValidator(_code)]
Address = Annotated[str, Field(max_length=2_000), AfterValidator(_web_address)]
Parameter = Annotated[str, Field(pattern=r"^[\w.-]{0,60}$")]


class Codes(Settings):
    completed: Code = ""
    no_consent: Code = ""
    screened_out: Code = ""
    unsuitable_device: Code = ""
    failed_comprehension: Code = ""
    withdrawn: Code = ""


class Redirects(Settings):
    completed: Address = ""
    no_consent: Address = ""
    screened_out: Address = ""
    unsuitable_device: Address = ""
    failed_comprehension: Address = ""
    withdrawn: Address = ""


class Parameters(Settings):
    participant: Parameter = Field("", title="Participant id")
    study: Parameter = Field("", title="Study id")
    submission: Parameter = Field("", title="Submission id")


class Recruiting(Settings):
    recruiter: Recruiter = Field(
        "prolific",
        title="People come from",
        description="Personal links work beside any of these.",
        json_schema_extra={"labels": {**RECRUITER_TITLES}},
    )
    cap: int | None = Field(
        None, ge=1, title="Places in each wave", description="Leave empty for no limit."
    )
    idle_minutes: int = Field(
        30,
        ge=1,
        le=100_000,
        title="Free a place after this many silent minutes",
        description="Someone who has consented can still come back and finish.",
    )
    waves: int = Field(
        1, ge=1, le=100, title="Waves", description="Raise this when a follow-up should begin."
    )
    secure_links: bool = Field(
        False,
        title="Check Prolific's secure links",
        description="Only if your Prolific workspace has them switched on.",
    )
    workspace: str = Field(
        "",
        pattern=r"^\w{0,60}$",
        title="Your Prolific workspace's id",
        description="For secure links. It follows /workspaces/ in Prolific's address bar.",
    )
    codes: Codes = Field(
        Codes(),
        title="Completion codes",
        description="One for each way of ending. Enter the same codes in Prolific.",
    )
    redirect: Address = Field(
        "",
        title="Send people back to",
        description="Leave empty for Prolific. {code}, {participant} and {submission} are "
        "filled in.",
    )
    redirects: Redirects = Field(
        Redirects(),
        title="A different address for an outcome",
        description="For SONA, put its credit address under Completed, ending in "
        "survey_code={participant}.",
        json_schema_extra={"more": True},
    )
    parameters: Parameters = Field(
        Parameters(),
        title="Names of the link's parameters",
        description="Leave empty for the recruiter's usual ones.",
        json_schema_extra={"more": True},
    )
