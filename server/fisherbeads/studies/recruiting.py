"""How people arrive, and where each outcome sends them."""

import re
import secrets
from collections.abc import Iterator
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field

from fisherbeads.tasks.contract.settings import Path, Settings, matching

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
PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc={code}"

_CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
_DRAWN_CODE = re.compile(f"C[{_CODE_LETTERS}]{{7}}")
# SONA gives its credit address out with one of these where the person's code belongs.
_SONA_BLANK = re.compile(r"(?<=[?&]survey_code=)(x*|%survey_code%|\[survey_code])(?=&|$)", re.I)
_CREDIT_ADDRESS = re.compile(r"webstudy_credit|credit_token=|cloudresearch\.com/.*/complete", re.I)


def _web_address(address: str) -> str:
    if address and not re.fullmatch(r"https?://[^\s/]+\S*", address):
        raise ValueError("Give a web address that starts with https://")
    return _SONA_BLANK.sub("{participant}", address)


def _code(text: str) -> str:
    """Prolific shows a code inside its address, and people paste the whole of that."""
    code = found[1] if (found := re.search(r"[?&]cc=([\w-]+)", text)) else text
    if "://" in code:
        raise ValueError("Give the code itself here. An address goes under “Send people back to”")
    return code


Code = Annotated[str, Field(max_length=200), AfterValidator(_code)]
Address = Annotated[str, Field(max_length=2_000), AfterValidator(_web_address)]
Parameter = Annotated[str, matching(r"[\w.-]{0,60}", "Give the name alone, such as PROLIFIC_PID")]


class Codes(Settings):
    completed: Code = ""
    no_consent: Code = ""
    screened_out: Code = ""
    unsuitable_device: Code = ""
    failed_comprehension: Code = ""
    withdrawn: Code = ""


def fresh_codes() -> Codes:
    """Random codes, since a code that two studies share lets people claim one without doing it."""
    letters = ("".join(secrets.choice(_CODE_LETTERS) for _ in range(7)) for _ in OUTCOMES)
    return Codes(**{outcome: f"C{code}" for outcome, code in zip(OUTCOMES, letters, strict=True)})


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
    workspace: Annotated[str, matching(r"\w{0,60}", "Give the id alone: letters and digits")] = (
        Field(
            "",
            title="Your Prolific workspace's id",
            description="For secure links. It follows /workspaces/ in Prolific's address bar.",
        )
    )
    codes: Codes = Field(
        Codes(),
        title="Completion codes",
        description="Prolific needs one for each way of ending: enter the same there. For Connect, "
        "give its own code under Completed.",
    )
    redirect: Address = Field(
        "",
        title="Send people back to",
        description="Leave empty for Prolific. Only people who finish are sent to SONA's credit "
        "address or Connect's completion address. {code}, {participant} and {submission} are "
        "filled in.",
    )
    redirects: Redirects = Field(
        Redirects(),
        title="A different address for an outcome",
        description="It takes the place of the address above.",
        json_schema_extra={"more": True},
    )
    parameters: Parameters = Field(
        Parameters(),
        title="Names of the link's parameters",
        description="Leave empty for the recruiter's usual ones.",
        json_schema_extra={"more": True},
    )

    def ending(self, recruiter: str, outcome: str) -> tuple[str, str]:
        """The code and the unfilled address for an outcome. Either can be empty.

        Whatever the settings say, only those who finish get what earns pay or credit.
        """
        code: str = getattr(self.codes, outcome)
        address: str = getattr(self.redirects, outcome) or self.redirect
        if outcome != "completed":
            unknown = recruiter == "connect" and _DRAWN_CODE.fullmatch(code)
            if unknown or code == self.codes.completed:
                code = ""
            if self._earns_credit(recruiter, address):
                address = ""
        if recruiter == "prolific" and code and not address:
            address = PROLIFIC_EXIT
        if recruiter == "prolific" and not code and address == PROLIFIC_EXIT:
            address = ""
        return code, address

    def _earns_credit(self, recruiter: str, address: str) -> bool:
        for_finishers = self.redirects.completed or self.redirect
        if recruiter in ("sona", "connect") and address == for_finishers:
            return True
        paying = {self.codes.completed, *re.findall(r"[?&]cc=([\w-]+)", for_finishers)}
        held = re.findall(r"[?&]cc=([\w-]+)", address)
        return not paying.isdisjoint(held) or _CREDIT_ADDRESS.search(address) is not None

    def slips(self) -> Iterator[tuple[Path, str]]:
        owners: dict[str, str] = {}
        for outcome, code in self.codes if self.recruiter in ("prolific", "connect") else ():
            if code and (first := owners.setdefault(code, outcome)) != outcome:
                advice = (
                    f"This is also the code for “{first.replace('_', ' ')}”. Each needs its own"
                )
                yield ("codes", outcome), advice
        if self.recruiter == "connect" and _DRAWN_CODE.fullmatch(self.codes.completed):
            advice = "Connect does not know this code. Give its own, or none and its address"
            yield ("codes", "completed"), advice
        for outcome, address in self.redirects:
            if address and outcome != "completed" and self._earns_credit(self.recruiter, address):
                yield (
                    ("redirects", outcome),
                    "This gives pay or credit, so it is for finishers only",
                )
        credit = self.redirects.completed or self.redirect
        if self.recruiter == "sona" and credit and "{participant}" not in credit:
            where = ("redirects", "completed") if self.redirects.completed else ("redirect",)
            yield where, "SONA must be told whom to credit: end this in survey_code={participant}"

    def with_suitable_codes(self, before: Self) -> Self:
        """After a change of recruiter: Prolific takes the codes that we draw, and Connect none."""
        codes = self.codes
        if self.recruiter == "connect" != before.recruiter:
            codes = Codes(**{name: code for name, code in codes if not _DRAWN_CODE.fullmatch(code)})
        elif self.recruiter == "prolific" != before.recruiter and codes == Codes():
            codes = fresh_codes()
        return self.model_copy(update={"codes": codes})

    def with_endings_of(self, other: Self) -> Self:
        endings = {name: getattr(other, name) for name in ("codes", "redirect", "redirects")}
        return self.model_copy(update=endings)

    def for_another_study(self) -> Self:
        """Without the codes and addresses, which would give pay or credit for the original."""
        codes = Codes() if self.recruiter == "connect" else fresh_codes()
        return self.with_endings_of(type(self)(codes=codes))

    def shares_endings_with(self, other: Self) -> bool:
        """Whether finishers of both would get the same code, or the same credit address."""
        code, address = self.ending(self.recruiter, "completed")
        other_code, other_address = other.ending(other.recruiter, "completed")
        credit = address and self._earns_credit(self.recruiter, address)
        return bool((code and code == other_code) or (credit and address == other_address))
