"""Review and pay: reconcile with Prolific, and approve."""

import re
from collections import Counter
from contextlib import closing
from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlalchemy import func, select

from fisherbeads.db.tables import SubmissionRow
from fisherbeads.db.tables.submissions import AWAITING
from fisherbeads.errors import InputError
from fisherbeads.recruiters import submissions
from fisherbeads.recruiters.prolific_api import Prolific
from fisherbeads.recruiters.reconcile import reconcile
from fisherbeads.web.dashboard.access import Member, StudyVisit
from fisherbeads.web.dashboard.paging import Page

router = APIRouter(prefix="/review")
_MAX_STUDY_IDS = 50


@router.get("")
def review(
    visit: Member, wave: Annotated[int, Query(ge=1, le=100)] = 1, page: Page = 1
) -> Response:
    return review_page(visit, wave, page)


def review_page(
    visit: StudyVisit, wave: int, page: int = 1, problem: str | None = None
) -> Response:
    with visit.database.read() as db:
        latest = select(func.max(SubmissionRow.listed_at))
        return visit.page(
            "review",
            400 if problem else 200,
            problem=problem,
            wave=wave,
            page=page,
            groups=reconcile(db, visit.study, wave),
            prolific_ids=submissions.prolific_study_ids(db, visit.study.id, wave),
            synced_at=db.scalar(latest.where(*submissions.in_wave(visit.study.id, wave))),
            has_token=visit.services.settings.prolific_token is not None,
        )


def _wave(visit: StudyVisit) -> int:
    return visit.number("wave", 1, visit.content.recruiting.waves)


@router.post("/sync")
def sync(visit: Member) -> Response:
    prolific_ids = re.findall(r"\w+", visit.text("prolific_ids"))
    if not 1 <= len(prolific_ids) <= _MAX_STUDY_IDS:
        raise InputError("Give the study's id on Prolific. It is at the end of its address there.")
    with closing(Prolific(visit.services.settings)) as prolific:
        listed = submissions.sync(
            visit.database, prolific, visit.study.id, _wave(visit), prolific_ids
        )
    with visit.database.write() as db:
        visit.log(db, "read Prolific's submissions", " ".join(prolific_ids))
    return visit.go(
        f"{visit.home}/review?wave={_wave(visit)}", f"Read {len(listed):,} submissions."
    )


@router.post("/forget")
def forget(visit: Member) -> Response:
    with visit.database.write() as db:
        submissions.forget(db, visit.study.id, _wave(visit))
        visit.log(db, "forgot Prolific's submissions", f"wave {_wave(visit)}")
    return visit.go(
        f"{visit.home}/review?wave={_wave(visit)}", "Forgotten. No answers were touched."
    )


@router.post("/approve")
def approve(visit: Member) -> Response:
    wanted, wave = set(" ".join(visit.texts("submission")).split()), _wave(visit)
    if not wanted:
        raise InputError("Tick at least one submission.")
    if not visit.text("confirmed"):
        return visit.page("review_confirm", wanted=sorted(wanted), wave=wave)
    with closing(Prolific(visit.services.settings)) as prolific:
        statuses = submissions.approve(
            visit.database, prolific, visit.study.id, wave, wanted, visit.user.email
        )
    tally = Counter(statuses.get(submission, "NOT LISTED") for submission in wanted)
    notice = (
        f"Prolific now says: {', '.join(f'{n:,} {status.lower()}' for status, n in tally.items())}."
    )
    if AWAITING in tally:
        notice += " It approves in the background, so fetch again in a minute."
    if tally.keys() - {AWAITING, "APPROVED"}:
        notice += " Only submissions that await review can be approved from here."
    return visit.go(f"{visit.home}/review?wave={wave}", notice)
