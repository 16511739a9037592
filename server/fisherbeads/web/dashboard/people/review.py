"""Review and pay: reconcile with Prolific, approve, and ask for returns."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from fisherbeads.errors import InputError
from fisherbeads.recruiters import approvals, bonuses, fetching, reconcile, submissions
from fisherbeads.recruiters.payees import Review, waves_to_review
from fisherbeads.recruiters.prolific_api import Prolific
from fisherbeads.web.dashboard.access import Member, StudyVisit
from fisherbeads.web.dashboard.paging import Page

router = APIRouter(prefix="/review")
_MAX_WAVE, _MAX_REASON = 100, 1_000
Wave = Annotated[int, Query(ge=1, le=_MAX_WAVE)]


def review_of(visit: StudyVisit) -> Review:
    # Not limited to the study's waves: those can be lowered while people are still unpaid.
    wave = visit.number("wave", 1, _MAX_WAVE)
    return Review(visit.database, visit.study.id, wave, visit.user.email)


def has_token(visit: StudyVisit) -> bool:
    return visit.services.settings.prolific_token is not None


def back_to_review(visit: StudyVisit, notice: str, section: str = "") -> Response:
    return visit.go(f"{visit.home}/review?wave={review_of(visit).wave}{section}", notice)


@router.get("")
def review(visit: Member, wave: Wave = 1, page: Page = 1) -> Response:
    study = visit.study
    with visit.database.read() as db:
        entries, earned = bonuses.entries_and_bonuses(db, study, wave)
        facts: dict[str, Any] = {
            "waves": waves_to_review(db, study.id, visit.content.recruiting.waves),
            "prolific_ids": fetching.prolific_study_ids(db, study.id, wave),
            "read_at": fetching.last_read(db, study.id, wave),
        }
    groups = reconcile.by_group(entries)
    ready = groups["ready"]
    return visit.page(
        "review",
        wave=wave,
        page=page,
        has_token=has_token(visit),
        groups=groups,
        ready_ids=[entry.submission_id for entry in ready],
        to_paste=[entry.payee.participant_id for entry in ready if entry.safe_to_paste],
        days_left=reconcile.days_left(ready),
        bonuses=bonuses.by_group(earned),
        lists_to_paste=bonuses.lists_to_paste(earned, visit.user.email),
        **facts,
    )


@router.post("/sync")
def fetch(visit: Member) -> Response:
    # People also paste the study's whole address.
    typed = re.sub(r"\S*/studies/(\w+)\S*", r"\1", visit.text("prolific_ids"))
    prolific_ids = list(dict.fromkeys(re.findall(r"\w+", typed)))
    if not 1 <= len(prolific_ids) <= fetching.MAX_STUDY_IDS:
        raise InputError("Give the study's id on Prolific. It is at the end of its address there.")
    with Prolific(visit.services.settings) as prolific:
        count = fetching.fetch(review_of(visit), prolific, prolific_ids)
    return back_to_review(visit, f"Read {count:,} submission{'s' * (count != 1)}.")


@router.post("/forget")
def forget(visit: Member) -> Response:
    wave = review_of(visit).wave
    with visit.database.write() as db:
        submissions.forget(db, visit.study.id, wave)
        visit.log(db, "forgot Prolific's submissions", f"wave {wave}")
    return back_to_review(visit, "Forgotten, with its demographics. No answers were touched.")


def _ticked(visit: StudyVisit) -> set[str]:
    if not (wanted := set(" ".join(visit.texts("submission")).split())):
        raise InputError("Tick at least one submission.")
    return wanted


def _report(visit: StudyVisit, result: approvals.Result) -> Response:
    counts = "; ".join(f"{count:,} {outcome}" for outcome, count in result.counts.items())
    summary = f"The chosen submissions: {counts}." if counts else ""
    if result.problem or not result.counts.keys() <= approvals.AS_WISHED:
        raise InputError("\n".join(filter(None, (result.problem, summary))))
    return back_to_review(visit, f"{counts}.")


@router.post("/approve")
def approve(visit: Member) -> Response:
    wanted, review = _ticked(visit), review_of(visit)
    if not visit.text("confirmed"):
        return visit.page("review_confirm", wanted=sorted(wanted), wave=review.wave)
    with Prolific(visit.services.settings) as prolific:
        result = approvals.approve(review, prolific, wanted, bool(visit.text("only_ready")))
    return _report(visit, result)


@router.post("/return")
def ask_to_return(visit: Member) -> Response:
    wanted, review, reason = _ticked(visit), review_of(visit), visit.text("reason")
    if not 0 < len(reason) <= _MAX_REASON:
        shown = {"wanted": sorted(wanted), "wave": review.wave, "max_reason": _MAX_REASON}
        return visit.page("review_return", 200, **shown)
    with Prolific(visit.services.settings) as prolific:
        return _report(visit, approvals.ask_to_return(review, prolific, wanted, reason))


@router.post("/settle")
def settle(visit: Member) -> Response:
    approvals.settle_by_hand(review_of(visit), visit.text("person"))
    return back_to_review(visit, "Marked as settled.")
