"""The form that makes a wave's draft study on Prolific."""

from fastapi import APIRouter, Response
from pydantic import ValidationError

from fisherbeads.errors import InputError, field_messages
from fisherbeads.recruiters import drafts
from fisherbeads.recruiters.prolific_api import Prolific, ProlificError
from fisherbeads.web.dashboard.access import Member
from fisherbeads.web.dashboard.people.review import Wave, has_token, review_of
from fisherbeads.web.services import base_url

router = APIRouter(prefix="/review/draft")


@router.get("")
def draft_form(visit: Member, wave: Wave = 1) -> Response:
    content, projects, problem = visit.content, [], None
    if has_token(visit):
        try:
            with Prolific(visit.services.settings) as prolific:
                projects = prolific.projects()
        except ProlificError as error:
            problem = str(error)
    with visit.database.read() as db:
        draft = drafts.draft_of(db, visit.study.id, wave)
        invited = len(drafts.invitees(db, visit.study.id, wave))
    return visit.page(
        "review_draft",
        problem=problem,
        wave=wave,
        has_token=has_token(visit),
        projects=projects,
        draft=draft,
        invited=invited,
        values=drafts.suggested_terms(content, projects, invited),
        labels={name: field.title for name, field in drafts.Terms.model_fields.items()},
    )


@router.post("")
def make_draft(visit: Member) -> Response:
    review, fields = review_of(visit), drafts.Terms.model_fields
    try:
        terms = drafts.Terms.model_validate({n: visit.text(n) for n in fields if visit.text(n)})
    except ValidationError as error:
        found = field_messages(error).items()
        lines = (f"{fields[str(path[0])].title}: {message}." for path, message in found)
        raise InputError("\n".join(lines)) from error
    with Prolific(visit.services.settings) as prolific:
        is_new = drafts.make(review, prolific, visit.content, base_url(visit.request), terms)
    notice = "The draft is on Prolific." if is_new else "It was there already. No second was made."
    return visit.go(f"{visit.home}/review/draft?wave={review.wave}", notice)
