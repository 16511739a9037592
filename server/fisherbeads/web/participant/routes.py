"""The participant's routes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic_core import to_json

from fisherbeads import catalog
from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import SessionRow, StudyRow, TabRow
from fisherbeads.db.tokens import digest
from fisherbeads.recruiters.secure_link import KeysUnavailable
from fisherbeads.sessions import lifecycle
from fisherbeads.sessions.course import course_of
from fisherbeads.sessions.enrol import Visitor, enrol
from fisherbeads.sessions.links import Arrival, holds_preview_key, read_link, study_link
from fisherbeads.sessions.record import Save
from fisherbeads.sessions.states import Refusal, unknown_credential
from fisherbeads.studies.definition import Study
from fisherbeads.web.participant import views
from fisherbeads.web.participant.bodies import StorableJsonRoute
from fisherbeads.web.participant.messages import Enrolment, Leaving, ScriptError, Trials
from fisherbeads.web.participant.shared import Desk
from fisherbeads.web.services import address_of, base_url, bearer_token, services_of
from fisherbeads.web.templating import render

router = APIRouter(tags=["participants"], route_class=StorableJsonRoute)


def _json(content: Any) -> Response:
    return Response(to_json(content), media_type="application/json")


def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


def _token(request: Request) -> str:
    token = bearer_token(request)
    if token is None or len(token) > 100:
        raise unknown_credential()
    if not _desk(request).calls.allows(token):
        raise Refusal(429, "busy", "Too many requests. Please wait a minute.")
    return token


def _study(request: Request, slug: str) -> tuple[StudyRow, Study]:
    with services_of(request).database.read() as db:
        study = catalog.find_study(db, slug)
        if study is None:
            raise HTTPException(404, "There is no study at this address. Please check the link.")
        return study, catalog.current(db, study)


async def _as_participant(
    request: Request, act: Callable[[Db, TabRow, SessionRow], Any]
) -> Response:
    token = _token(request)

    def in_transaction() -> Any:
        with services_of(request).database.write() as db:
            return act(db, *lifecycle.identify(db, token)) or {}

    return _json(await to_thread.run_sync(in_transaction, limiter=_desk(request).writers))


@router.post("/api/trials")
async def save_trials(request: Request, sent: Trials) -> Response:
    """Store answers. The reply comes once they are on the disk."""
    return _json(await _desk(request).commits.save(Save(digest(_token(request)), sent.trials)))


@router.get("/s/{slug}", include_in_schema=False)
def study_page(request: Request, slug: str) -> Response:
    study, content = _study(request, slug)
    view = views.study_view(study.slug, content)
    if study.state == "draft" and not holds_preview_key(study, request.query_params):
        view |= dict.fromkeys(("title", "contact", "consent_html", "debrief_html"), "")
    return render("participant.html", study=view)


@router.post("/s/{slug}/enrol")
async def enrol_participant(request: Request, slug: str, sent: Enrolment) -> Response:
    """Begin or resume a session, and make this tab its active one."""
    desk, database = _desk(request), services_of(request).database

    def read_arrival() -> tuple[StudyRow, Arrival]:
        study, content = _study(request, slug)
        if not desk.arrivals.allows(address_of(request)):
            raise Refusal(429, "busy", content.texts["busy"])
        arrival = read_link(study, content, sent.parameters)
        if not arrival.verified and (signed := sent.parameters.get("prolific_token")):
            link = study_link(base_url(request), study.slug)
            try:
                good = desk.secure_links.vouches_for(signed, arrival, link, content.recruiting)
                arrival = replace(arrival, verified=good)
            except KeysUnavailable:
                if sent.token is None:
                    raise Refusal(503, "busy", content.texts["busy"]) from None
        return study, arrival

    def admit(study: StudyRow, arrival: Arrival) -> dict[str, Any]:
        visitor = Visitor(sent.browser, sent.token, sent.device.model_dump())
        with database.write() as db:
            admission = enrol(db, study.id, arrival, visitor)
        with database.read() as db:
            return views.admission_view(db, study.slug, admission, course_of(db, admission.session))

    study, arrival = await to_thread.run_sync(read_arrival)
    try:
        return _json(await to_thread.run_sync(admit, study, arrival, limiter=desk.writers))
    except Refusal as refusal:
        if refusal.code != "full" or not await desk.look_for_returns(study.id, arrival):
            raise
    return _json(await to_thread.run_sync(admit, study, arrival, limiter=desk.writers))


@router.post("/api/consent")
async def give_consent(request: Request) -> Response:
    return await _as_participant(request, lifecycle.consent)


@router.post("/api/finish")
async def finish(request: Request) -> Response:
    """The ending that the stored answers give, or else the trials that are still to be answered."""
    ended: list[SessionRow] = []

    def act(db: Db, tab: TabRow, session: SessionRow) -> dict[str, Any]:
        course = course_of(db, session)
        if lifecycle.conclude(session, course):
            jobs.owe_results(db, session.study_id, [session.id])
            ended.append(session)
        pending = {name: part.pending() for name, part in course.parts.items()}
        return {"ending": views.ending_view(db, session), "pending": pending}

    reply = await _as_participant(request, act)
    for session in ended:
        queues = services_of(request).queues
        await to_thread.run_sync(queues.hurry, "assess", session.study_id, {"session": session.id})
    return reply


@router.post("/api/leave")
async def leave(request: Request, sent: Leaving) -> Response:
    def act(db: Db, tab: TabRow, session: SessionRow) -> dict[str, Any]:
        # An erasure takes the id that the way back may need, so the ending is made first.
        lifecycle.leave(db, session, sent.outcome)
        ending = views.ending_view(db, session)
        assert ending
        lifecycle.erase_if_own(db, tab, session)
        return {"ending": ending | {"erased": session.erased}}

    return await _as_participant(request, act)


@router.post("/api/errors")
async def report_error(request: Request, sent: ScriptError) -> Response:
    return await _as_participant(
        request,
        lambda db, tab, session: lifecycle.note_error(db, session, sent.screen, sent.message),
    )
