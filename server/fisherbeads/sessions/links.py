"""The link that brings a person, and the address that takes them back."""

import hmac
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from fisherbeads.db.tables import StudyRow
from fisherbeads.people.identities import RecruiterIds
from fisherbeads.sessions.refusals import Refusal
from fisherbeads.studies.definition import Study
from fisherbeads.studies.recruiting import Recruiting

# For each id, the recruiter's usual parameter and the placeholder that it fills in.
# Connect appends its parameters by itself.
_USUAL: dict[str, dict[str, tuple[str, str | None]]] = {
    "prolific": {
        "participant": ("PROLIFIC_PID", "{{%PROLIFIC_PID%}}"),
        "study": ("STUDY_ID", "{{%STUDY_ID%}}"),
        "submission": ("SESSION_ID", "{{%SESSION_ID%}}"),
    },
    "sona": {"participant": ("survey_code", "%SURVEY_CODE%")},
    "connect": {
        "participant": ("participantId", None),
        "study": ("projectId", None),
        "submission": ("assignmentId", None),
    },
}
_FILLED_ID = re.compile(r"[\w.@+=-]{1,200}")
_WAVE = re.compile(r"[1-9][0-9]?|100")
# Where a recruiter has put its own "?name=value" after a link that had a query already.
_SECOND_QUERY = re.compile(r"\?(?=[\w.-]+=)")
_PROLIFIC_ID = re.compile(r"[0-9a-fA-F]{24}")


@dataclass(frozen=True)
class Arrival:
    kind: str
    source: str
    wave: int
    participant_id: str | None = None
    recruiter_study_id: str | None = None
    submission_id: str | None = None
    link_key: str | None = None
    step: str | None = None
    condition: str | None = None  # which a researcher's preview may ask for
    # A researcher's own preview, which works whatever the study's state.
    trusted: bool = False
    # False while a secure link is still to be checked.
    verified: bool = True


def repaired(parameters: Mapping[str, str]) -> dict[str, str]:
    """A link's parameters as they were meant, before a recruiter or a mail program damaged it."""
    pairs = []
    for name, value in parameters.items():
        own, *appended = _SECOND_QUERY.split(value)
        pairs += [(name, own), *(pair.partition("=")[::2] for pair in appended)]
    return {re.sub(r"^(amp;|\?)+", "", name): value.strip() for name, value in pairs}


def parameter_names(recruiting: Recruiting) -> dict[str, str]:
    usual = {role: name for role, (name, _) in _USUAL.get(recruiting.recruiter, {}).items()}
    return usual | {role: name for role, name in recruiting.parameters if name and usual}


def holds_preview_key(study: StudyRow, parameters: Mapping[str, str]) -> bool:
    sent = parameters.get("preview", "").encode(errors="replace")
    return hmac.compare_digest(sent, study.preview_key.encode())


def read_link(
    study: StudyRow, content: Study, recruiting: Recruiting, parameters: Mapping[str, str]
) -> Arrival:
    broken = Refusal(400, "broken_link", content.texts["broken_link"])
    sent = {name.lower(): value for name, value in parameters.items()}
    if not _WAVE.fullmatch(sent.get("wave", "1")):
        raise broken
    wave = int(sent.get("wave", "1"))

    if "preview" in parameters or "simulated" in parameters:
        trusted = holds_preview_key(study, parameters)
        guarded = recruiting.secure_links or recruiting.recruiter == "personal"
        if "simulated" in parameters:
            # Bots are sent the whole definition, screening rules included.
            guarded |= any(step.screens_people() for step in content.steps)
        if guarded and not trusted:
            raise Refusal(403, "not_verified", content.texts["not_verified"])
        step = parameters.get("step")
        if step and step not in [known.name for known in content.steps]:
            raise broken
        kind = "simulated" if "simulated" in parameters else "preview"
        # Anyone can ask for these, so only a researcher's own whole preview ends as a real one.
        own = trusted and kind == "preview"
        source = "step" if step else recruiting.recruiter if own else "visitor"
        condition = parameters.get("condition") if own else None
        return Arrival(kind, source, wave, step=step or None, condition=condition, trusted=trusted)
    if key := parameters.get("key"):
        return Arrival("real", "personal", wave, link_key=key)
    if recruiting.recruiter == "open":
        return Arrival("real", "open", wave)

    ids = {
        role: value
        for role, name in parameter_names(recruiting).items()
        if _FILLED_ID.fullmatch(value := sent.get(name.lower(), ""))
    }
    if "participant" not in ids:
        raise broken
    on_prolific = recruiting.recruiter == "prolific"
    previewing = on_prolific and not _PROLIFIC_ID.fullmatch(ids["participant"])
    return Arrival(
        "preview" if previewing else "real",
        recruiting.recruiter,
        wave,
        ids["participant"],
        ids.get("study"),
        ids.get("submission"),
        verified=not (on_prolific and recruiting.secure_links),
    )


def study_link(base_url: str, slug: str, wave: int = 1, **query: str) -> str:
    pairs = ({"wave": str(wave)} if wave > 1 else {}) | query
    tail = "&".join(f"{name}={value}" for name, value in pairs.items())
    return f"{base_url}/s/{slug}{'?' if tail else ''}{tail}"


def recruiting_link(base_url: str, slug: str, recruiting: Recruiting, wave: int = 1) -> str:
    """The link to paste into the recruiter's site."""
    names = parameter_names(recruiting)
    usual = _USUAL.get(recruiting.recruiter, {})
    filled = {names[role]: marker for role, (_, marker) in usual.items() if marker}
    return study_link(base_url, slug, wave, **filled)


def way_out(
    recruiting: Recruiting, source: str, outcome: str, ids: RecruiterIds
) -> tuple[str | None, str | None]:
    """The completion code and the address for an outcome."""
    if source not in (*_USUAL, "open"):
        return None, None
    code, address = recruiting.ending(source, outcome)
    fillings = {
        "{code}": code,
        "{participant}": ids.participant,
        "{submission}": ids.submission,
    }
    for marker, value in fillings.items():
        address = address.replace(marker, quote(value or "", safe=""))
    # Volunteers and SONA's students have nowhere to enter a code.
    return (code or None) if source in ("prolific", "connect") else None, address or None
