"""The participant's routes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from pydantic_core import to_json

from fisherbeads import catalog
from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import SessionRow, StudyRow
from fisherbeads.db.tokens import digest
from fisherbeads.recruiters.secure_link import KeysUnavailable
from fisherbeads.sessions import lifecycle
from fisherbeads.sessions.arrivals import arrival_of
from fisherbeads.sessions.course import course_of
from fisherbeads.sessions.enrol import Visitor, came_with_another_submission, enrol
from fisherbeads.sessions.lifecycle import Caller
from fisherbeads.sessions.links import Arrival, holds_preview_key, study_link
from fisherbeads.sessions.record import Save
from fisherbeads.sessions.refusals import Full, Refusal, unknown_credential
from fisherbeads.studies.definition import Study
from fisherbeads.web.participant import views
from fisherbeads.web.participant.bodies import StorableJsonRoute
from fisherbeads.web.participant.messages import Consent, Enrolment, Leaving, ScriptError, Trials
from fisherbeads.web.participant.state import ParticipantState
from fisherbeads.web.services import address_of, base_url, bearer_token, services_of
from fisherbeads.web.templating import render

router = APIRouter(tags=["participants"], route_class=StorableJsonRoute)


def _json(content: Any) -> Response:
    return Response(to_json(content), media_type="application/json")


def _state(request: Request) -> ParticipantState:
    state: ParticipantState = request.app.state.participants
    return state


def _token(request: Request) -> str:
    token = bearer_token(request)
    if token is None or len(token) > 100:
        raise unknown_credential()
    if not _state(request).calls.allows(token):
        raise Refusal(429, "busy", "Too many requests. Please wait a minute.")
    return token


def _study(db: Db, slug: str) -> tuple[StudyRow, Study]:
    study = catalog.find_study(db, slug)
    if study is None:
        raise HTTPException(404, "There is no study at this address. Please check the link.")
    return study, catalog.current(db, study)


async def _write(request: Request, work: Callable[[], Any]) -> Response:
    """If the study is full, the work is tried again after asking Prolific who has left."""
    state = _state(request)
    try:
        return _json(await to_thread.run_sync(work, limiter=state.writers))
    except Full as full:
        if not await state.look_for_returns(full.study_id, full.wave, full.source):
            raise
    return _json(await to_thread.run_sync(work, limiter=state.writers))


async def _as_participant(request: Request, act: Callable[[Db, Caller], Any]) -> Response:
    token = _token(request)

    def in_transaction() -> Any:
        with services_of(request).database.write() as db:
            return act(db, lifecycle.identify(db, token)) or {}

    return await _write(request, in_transaction)


@router.post("/api/trials")
async def save_trials(request: Request, sent: Trials) -> Response:
    """Store answers. The reply comes once they are on the disk."""
    return _json(await _state(request).commits.save(Save(digest(_token(request)), sent.trials)))


@router.get("/s/{slug}", include_in_schema=False)
def study_page(request: Request, slug: str) -> Response:
    with services_of(request).database.read() as db:
        study, content = _study(db, slug)
    hidden = study.state == "draft" and not holds_preview_key(study, request.query_params)
    pages, key = _state(request).pages, (study.version, hidden)
    if (page := pages.get(study.id)) is None or page[0] != key:
        view = views.study_view(study.slug, content, content)
        if hidden:
            view |= dict.fromkeys(("title", "contact", "consent_html", "debrief_html"), "")
        page = pages[study.id] = key, render("participant.html", study=view).body
    return HTMLResponse(page[1])


@router.post("/s/{slug}/enrol")
async def enrol_participant(request: Request, slug: str, sent: Enrolment) -> Response:
    """Begin or resume a session, and make this tab its active one."""
    state, database = _state(request), services_of(request).database

    def read_arrival() -> tuple[StudyRow, Arrival]:
        with database.read() as db:
            study, content = _study(db, slug)
            if not state.arrivals.allows(address_of(request)):
                raise Refusal(429, "busy", content.texts["busy"])
            arrival = arrival_of(db, study, sent.parameters, sent.browser)
        if not arrival.verified and (signed := sent.parameters.get("prolific_token")):
            link = study_link(base_url(request), study.slug)
            try:
                good = state.secure_links.vouches_for(signed, arrival, link, content.recruiting)
                arrival = replace(arrival, verified=good)
            except KeysUnavailable:
                if sent.token is None:
                    raise Refusal(503, "busy", content.texts["busy"]) from None
        return study, arrival

    def admit(study: StudyRow, arrival: Arrival) -> dict[str, Any]:
        visitor = Visitor(sent.browser, sent.token, sent.device.model_dump())
        with database.write() as db:
            admission = enrol(db, study.id, arrival, visitor)
            doubts.append(came_with_another_submission(admission, arrival))
            return views.admission_view(db, admission, sent.parameters)

    doubts: list[bool] = []
    study, arrival = await to_thread.run_sync(read_arrival)
    reply = await _write(request, partial(admit, study, arrival))
    if any(doubts) and await state.look_for_returns(study.id, arrival.wave, arrival.source):
        return await _write(request, partial(admit, study, arrival))
    return reply


@router.post("/api/consent")
async def give_consent(request: Request, sent: Consent) -> Response:
    """Take a place in the study. The reply has the steps that were drawn for this person."""

    def act(db: Db, caller: Caller) -> dict[str, Any]:
        device = sent.device.model_dump() if sent.device else caller.tab.device
        course = lifecycle.give_consent(db, caller, sent.parameters, device)
        return views.course_view(db, caller.study, caller.session, course)

    return await _as_participant(request, act)


@router.post("/api/finish")
async def finish(request: Request) -> Response:
    """The ending that the stored answers give, or else the trials that are still to be answered."""
    ended: list[SessionRow] = []

    def act(db: Db, caller: Caller) -> dict[str, Any]:
        course = course_of(db, session := caller.session)
        if lifecycle.conclude(db, session, course):
            jobs.owe_results(db, session.study_id, [session.id])
            ended.append(session)
        pending = {name: part.pending() for name, part in course.parts.items()}
        return {"ending": views.ending_view(db, session, {}), "pending": pending}

    reply = await _as_participant(request, act)
    for session in ended:
        queues = services_of(request).queues
        await to_thread.run_sync(queues.hurry, "assess", session.study_id, {"session": session.id})
    return reply


@router.post("/api/leave")
async def leave(request: Request, sent: Leaving) -> Response:
    def act(db: Db, caller: Caller) -> dict[str, Any]:
        lifecycle.leave(db, caller, sent.outcome, sent.keep_earlier)
        return {"ending": views.ending_view(db, caller.session, sent.parameters)}

    return await _as_participant(request, act)


@router.post("/api/errors")
async def report_error(request: Request, sent: ScriptError) -> Response:
    return await _as_participant(
        request,
        lambda db, caller: lifecycle.note_error(db, caller.session, sent.screen, sent.message),
    )
