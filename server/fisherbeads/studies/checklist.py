"""What a study still lacks before people are let in."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import urlsplit

from fisherbeads.studies.definition import Study
from fisherbeads.studies.presets import SAMPLE_CONSENT
from fisherbeads.studies.recruiting import OUTCOMES
from fisherbeads.studies.slips import in_words, slips
from fisherbeads.studies.translation import untranslated
from fisherbeads.tasks.contract.settings import Path
from fisherbeads.tasks.questionnaire.step import QuestionnaireStep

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
    found += [
        Gap(f"Under “{in_words(study, path)}”: {advice}.", True, _section_of(path))
        for path, advice in slips(study).items()
    ]
    if study.imported:
        advice = "The study was imported. To collect data, make a new study as a copy of it."
        found.append(Gap(advice, True, "steps"))
    public = urlsplit(public_url or "").hostname not in (None, "localhost", "127.0.0.1", "::1")
    if not study.consent:
        found.append(Gap("Write the consent text.", True, "text/basics"))
    elif study.consent.split() == SAMPLE_CONSENT.split():
        advice = "The consent text is still the sample. Use the one your ethics board approved."
        found.append(Gap(advice, public, "text/basics"))
    if not study.contact:
        found.append(Gap("Say whom participants can contact.", False, "text/basics"))
    if english := len(untranslated(study)):
        advice = f"The language is “{study.language}”, but texts are still in English: {english}."
        found.append(Gap(advice, False, "text/wording"))
    found += _exit_gaps(study) + _late_screeners(study)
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
    if not public:
        advice = (
            "This server has no public address, so people on other computers cannot reach it. "
            "Whoever runs it sets FISHERBEADS_PUBLIC_URL."
        )
        found.append(Gap(advice, False, None))
    return sorted(found, key=lambda gap: not gap.blocks)


def _section_of(path: Path) -> str:
    if path[0] == "steps":
        return f"steps/{path[1]}"
    return "recruiting" if path[0] == "recruiting" else "text/wording"


def _late_screeners(study: Study) -> list[Gap]:
    """Whoever is screened out after a task has worked without the pay for it."""
    steps = {step.name: step for step in study.steps}
    late: dict[str, str] = {}
    conditions: Sequence[str | None] = study.conditions
    for condition in conditions or [None]:
        for order in study.orders(condition):
            tasks = [name for name in order if not isinstance(steps[name], QuestionnaireStep)]
            after = order[order.index(tasks[0]) + 1 :] if tasks else []
            late |= {name: tasks[0] for name in after if steps[name].screens_people()}
    paid = study.recruiting.recruiter not in ("open", "personal")
    return [
        Gap(f"“{name}” screens people out, so it must always come before “{task}”.", paid, "steps")
        for name, task in late.items()
    ]


def _exit_gaps(study: Study) -> list[Gap]:
    recruiter, ending = study.recruiting.recruiter, study.recruiting.ending
    code, address = ending(recruiter, "completed")
    if recruiter == "sona" and not address:
        return [Gap("Give SONA's credit address, or nobody gets credit.", True, "recruiting")]
    if recruiter == "connect" and not (code or address):
        return [Gap("Give Connect's completion code or address.", True, "recruiting")]
    if recruiter != "prolific":
        return []
    if not (code or address):
        return [Gap("Give the completion code for people who finish.", True, "recruiting")]
    lacking = [outcome for outcome in OUTCOMES if not any(ending(recruiter, outcome))]
    names = ", ".join(outcome.replace("_", " ") for outcome in lacking)
    return [Gap(f"There is no completion code for: {names}.", False, "recruiting")] * bool(lacking)
