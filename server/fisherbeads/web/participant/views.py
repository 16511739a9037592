"""What the participant's browser is told. It never includes a stored answer."""

from typing import Any

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import IdentityRow, PersonRow, SessionRow
from fisherbeads.sessions.course import Course
from fisherbeads.sessions.enrol import Admission
from fisherbeads.sessions.links import way_out
from fisherbeads.sessions.states import has_ended
from fisherbeads.studies.definition import Study, check_name
from fisherbeads.tasks.contract.markdown import to_html

_SHOWN = {"title", "language", "direction", "contact", "texts", "devices", "fullscreen"}


def study_view(slug: str, content: Study) -> dict[str, Any]:
    return content.model_dump(include=_SHOWN) | {
        "slug": slug,
        "consent_html": to_html(content.consent),
        "debrief_html": to_html(content.debrief),
        "minutes": content.minutes(),
    }


def ending_view(db: Db, session: SessionRow) -> dict[str, Any] | None:
    """The only place where a code leaves the server: for the outcome that is stored."""
    if not has_ended(session.status):
        return None
    lookup = db.get_one(PersonRow, session.person_id).lookup
    identity = db.get(IdentityRow, (session.study_id, lookup, session.wave))
    recruiting = catalog.begun_with(db, session).recruiting
    code, redirect = way_out(recruiting, session.source, session.status, identity)
    return {"outcome": session.status, "code": code, "redirect": redirect, "erased": session.erased}


def admission_view(db: Db, slug: str, admission: Admission, course: Course) -> dict[str, Any]:
    session = admission.session
    names = [name for name in session.step_order.split() if name in course.parts]
    return {
        "token": admission.token,
        "session": session.code,
        "kind": session.kind,
        "anonymous": session.source == "open",
        "consented": session.consented_at is not None,
        "seen_elsewhere": admission.seen_elsewhere,
        "study": study_view(slug, course.study),
        "steps": [_step_view(course, name, session.kind == "simulated") for name in names],
        "ending": ending_view(db, session),
    }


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
