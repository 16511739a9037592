"""The bonuses on Review and pay."""

from contextlib import AbstractContextManager, nullcontext

from fastapi import APIRouter, Response

from fisherbeads.db.tables import now
from fisherbeads.errors import InputError
from fisherbeads.recruiters import bonus_payments, bonuses
from fisherbeads.recruiters.prolific_api import Prolific, utc_time
from fisherbeads.web.dashboard.access import Member, StudyVisit
from fisherbeads.web.dashboard.people.review import back_to_review, has_token, review_of

router = APIRouter(prefix="/review/bonuses")
_VERDICTS = {"paid": True, "unpaid": False}


def _ticked(visit: StudyVisit) -> set[str]:
    if not (ticked := set(visit.texts("person"))):
        raise InputError("Tick at least one bonus.")
    return ticked


def _chosen(visit: StudyVisit) -> set[str] | None:
    return None if visit.text("all_ready") else _ticked(visit)


def _prolific_if_any(visit: StudyVisit) -> AbstractContextManager[Prolific | None]:
    return Prolific(visit.services.settings) if has_token(visit) else nullcontext()


@router.post("/quote")
def quote(visit: Member) -> Response:
    review = review_of(visit)
    with Prolific(visit.services.settings) as prolific:
        quoted = bonus_payments.quote(review, prolific, visit.content, _chosen(visit))
    return visit.page("review_quote", quote=quoted, wave=review.wave)


@router.post("/pay")
def pay(visit: Member) -> Response:
    with Prolific(visit.services.settings) as prolific:
        paid = bonus_payments.pay(review_of(visit), prolific, visit.texts("batch"))
    if not paid:
        return back_to_review(visit, "These bonuses were sent before. Nothing was sent again.")
    total = visit.content.money(sum(bonus.amount for bonus in paid))
    return back_to_review(visit, f"Prolific is paying {total} in bonuses. That takes some minutes.")


@router.post("/copy")
def copy(visit: Member) -> Response:
    if not bonuses.hand_out(review_of(visit), _chosen(visit)):
        raise InputError("None of these bonuses is waiting to be paid through Prolific now.")
    return back_to_review(visit, "Your list is under “Outcome unknown”.", "#unknown")


@router.post("/settle")
def settle(visit: Member) -> Response:
    count = bonuses.settle_by_hand(review_of(visit), _ticked(visit))
    return back_to_review(visit, f"Marked as settled: {count:,}.")


@router.post("/reopen")
def reopen(visit: Member) -> Response:
    bonuses.reopen(review_of(visit), visit.text("person"))
    return back_to_review(visit, "Reopened. Check it under “Outcome unknown”.")


@router.post("/check")
def check(visit: Member) -> Response:
    review, began = review_of(visit), now()
    with _prolific_if_any(visit) as prolific:
        findings = bonus_payments.check(review, prolific)
    if not findings:
        return back_to_review(visit, "No outcome is unknown any more.")
    lag = bonus_payments.RECORD_LAG.seconds // 60
    shown = {"findings": findings, "checked_at": began, "lag_minutes": lag}
    return visit.page("review_check", 200, wave=review.wave, **shown)


@router.post("/confirm")
def confirm(visit: Member) -> Response:
    if (checked_at := utc_time(visit.text("checked_at"))) is None:
        raise InputError("Check the bonuses first.")
    answers = dict.fromkeys(visit.texts("unread"), visit.text("others"))
    for verdict in visit.texts("verdict"):
        answer, _, person = verdict.partition(" ")
        answers[person] = answer
    verdicts = {person: _VERDICTS[said] for person, said in answers.items() if said in _VERDICTS}
    with _prolific_if_any(visit) as prolific:
        paid, owed = bonus_payments.confirm(review_of(visit), prolific, verdicts, checked_at)
    if not (paid or owed):
        raise InputError("Nothing was confirmed, so these outcomes stay unknown.")
    return back_to_review(visit, f"Confirmed as paid: {paid:,}. Still to pay: {owed:,}.")
