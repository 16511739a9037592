"""What a study still lacks before people are let in."""

from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import urlsplit

from fisherbeads.studies.definition import Study
from fisherbeads.studies.presets import SAMPLE_CONSENT
from fisherbeads.studies.recruiting import OUTCOMES

EARLY_MINUTES = 5


@dataclass(frozen=True)
class Gap:
    advice: str
    blocks: bool
    section: str | None  # the part of the definition to edit


def gaps(study: Study, public_url: str | None) -> list[Gap]:
    found = [
        Gap(advice, True, f"steps/{place}")
        for place, step in enumerate(study.steps)
        for advice in step.missing()
    ]
    if not study.consent:
        found.append(Gap("Write the consent text.", True, "text/basics"))
    elif study.consent.split() == SAMPLE_CONSENT.split():
        advice = "The consent text is still the sample. Use the one your ethics board approved."
        found.append(Gap(advice, False, "text/basics"))
    if not study.contact:
        found.append(Gap("Say whom participants can contact.", False, "text/basics"))
    found += _exit_gaps(study)
    if study.recruiting.secure_links and not study.recruiting.workspace:
        advice = "Give your Prolific workspace's id, so that only its secure links are let in."
        found.append(Gap(advice, True, "recruiting"))
    before_check = takewhile(lambda step: not step.comprehension_questions(), study.steps)
    minutes = sum(step.minutes() for step in before_check)
    checked = any(step.comprehension_questions() for step in study.steps)
    if checked and minutes > EARLY_MINUTES and study.recruiting.recruiter == "prolific":
        advice = (
            f"The comprehension check comes after about {minutes:.0f} minutes. Prolific wants it "
            "early: put the task first, or pay those who fail it."
        )
        found.append(Gap(advice, False, "steps"))
    if urlsplit(public_url or "").hostname in (None, "localhost", "127.0.0.1", "::1"):
        advice = (
            "This server has no public address, so people on other computers cannot reach it. "
            "Whoever runs it sets FISHERBEADS_PUBLIC_URL."
        )
        found.append(Gap(advice, False, None))
    return sorted(found, key=lambda gap: not gap.blocks)


def _exit_gaps(study: Study) -> list[Gap]:
    recruiting = study.recruiting
    if recruiting.recruiter in ("open", "personal"):
        return []
    lacking = [
        outcome
        for outcome in OUTCOMES
        if not (getattr(recruiting.codes, outcome) or getattr(recruiting.redirects, outcome))
    ]
    if "completed" in lacking:
        return [Gap("Give the completion code for people who finish.", True, "recruiting")]
    if recruiting.recruiter == "sona" and not (
        recruiting.redirects.completed or recruiting.redirect
    ):
        return [Gap("Give SONA's credit address, or nobody gets credit.", True, "recruiting")]
    if recruiting.recruiter == "prolific" and lacking:
        names = ", ".join(outcome.replace("_", " ") for outcome in lacking)
        return [Gap(f"There is no completion code for: {names}.", False, "recruiting")]
    return []
