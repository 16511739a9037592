"""What the participant's browser is told. It never includes a stored answer."""

from collections.abc import Mapping
from typing import Any

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import SessionRow, StudyRow
from fisherbeads.people import consent, identities
from fisherbeads.people.bonus import due_after
from fisherbeads.people.statuses import has_ended
from fisherbeads.sessions.arrivals import recruiting_for
from fisherbeads.sessions.course import Course, course_of
from fisherbeads.sessions.enrol import Admission
from fisherbeads.sessions.links import way_out
from fisherbeads.studies.definition import Study, check_name
from fisherbeads.tasks.contract.markdown import to_html

_SHOWN = {"title", "language", "direction", "contact", "texts", "fullscreen", "currency"}


def study_view(slug: str, shown: Study, current: Study) -> dict[str, Any]:
    """The words of the session's own version, and the devices that are allowed now."""
    return shown.model_dump(include=_SHOWN) | {
        "slug": slug,
        "devices": current.devices,
        "consent_html": to_html(shown.consent),
        "debrief_html": to_html(shown.debrief),
        "minutes": shown.minutes(),
    }


def ending_view(
    db: Db, session: SessionRow, parameters: Mapping[str, str]
) -> dict[str, Any] | None:
    """The only place where a code leaves the server: for the outcome that is stored."""
    if not has_ended(session.status):
        return None
    ids = identities.ids_of(db, session, parameters.values())
    code, redirect = way_out(recruiting_for(db, session), session.source, session.status, ids)
    withdrew = session.status == "withdrawn"
    return {
        "outcome": session.status,
        "code": code,
        "redirect": redirect,
        **_bonus(db, session),
        "erased": withdrew and not consent.withdrawal_is_pending(db, session.person_id),
        "kept_earlier": withdrew and consent.has_earlier_wave(db, session),
    }


def _bonus(db: Db, session: SessionRow) -> dict[str, Any]:
    """What a finisher will be paid, if any of their steps offered a bonus."""
    shown = catalog.begun_with(db, session)
    offered = any(shown.parts[name].max_bonus() for name in session.step_order.split())
    if not (offered and session.status == "completed"):
        return {"bonus": None, "bonus_is_earlier": False}
    due = due_after(db, session)
    return {"bonus": shown.money(due), "bonus_is_earlier": due != session.bonus}


def admission_view(db: Db, admission: Admission, parameters: Mapping[str, str]) -> dict[str, Any]:
    session = admission.session
    course = course_of(db, session) if session.consented_at else None
    return course_view(db, admission.study, session, course) | {
        "token": admission.token,
        "session": session.code,
        "kind": session.kind,
        "anonymous": session.source == "open",
        "consented": session.consented_at is not None,
        "earlier": session.wave > 1 and consent.has_earlier_wave(db, session),
        "seen_elsewhere": admission.seen_elsewhere,
        "ending": ending_view(db, session, parameters),
    }


def course_view(
    db: Db, study: StudyRow, session: SessionRow, course: Course | None
) -> dict[str, Any]:
    """The study's words, and the person's steps. There are none before consent."""
    simulated, steps = session.kind == "simulated", []
    if course:
        names = [name for name in session.step_order.split() if name in course.parts]
        steps = [_step_view(course, name, simulated) for name in names]
    shown = catalog.begun_with(db, session)
    return {"study": study_view(study.slug, shown, catalog.current(db, study)), "steps": steps}


def _step_view(course: Course, name: str, simulated: bool) -> dict[str, Any]:
    part, check = course.parts[name], course.parts.get(check_name(name))
    view = {
        "name": name,
        "task": part.step.task,
        "settings": part.step.for_browser(),
        "plan": part.step.plan_for_browser(part.plan),
        "pending": part.pending(),
        "check": check and {"name": check.step.name, "pending": check.pending()},
    }
    # Bots answer from the models, which takes the whole of the settings.
    return view | ({"definition": part.step.model_dump(mode="json")} if simulated else {})
