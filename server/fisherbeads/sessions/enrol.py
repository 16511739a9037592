"""Let a person in: to a new session, or back into theirs."""

import secrets
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import PersonRow, PlanRow, SessionRow, StudyRow, TabRow, now
from fisherbeads.db.tokens import digest, new_name, new_token
from fisherbeads.people import identities
from fisherbeads.sessions import places
from fisherbeads.sessions.links import Arrival
from fisherbeads.sessions.states import Refusal, has_ended
from fisherbeads.studies.definition import Plan, Study

MAX_TABS = 2_000


@dataclass(frozen=True)
class Visitor:
    """The browser that opened the link."""

    browser: str
    token: str | None
    device: dict[str, Any]


@dataclass(frozen=True)
class Admission:
    session: SessionRow
    token: str
    seen_elsewhere: bool


def enrol(db: Db, study_id: int, arrival: Arrival, visitor: Visitor) -> Admission:
    study = catalog.lock_study(db, study_id)
    content = catalog.current(db, study)
    session = _session_of_token(db, study, arrival, visitor.token)
    if arrival.kind == "preview":
        if not arrival.verified and (session is None or session.kind != "preview"):
            raise Refusal(403, "not_verified", content.texts["not_verified"])
        if session is None or not _same_preview(session, study, arrival):
            person = identities.add_person(db, study, new_token())
            session = _begin(db, study, content, person, arrival, attempt=1)
    else:
        session = _own_session(db, study, content, arrival, visitor, session)
    return _open_tab(db, session, visitor)


def add_session(
    db: Db, study: StudyRow, person: PersonRow, plan: Plan, **fields: Any
) -> SessionRow:
    session = SessionRow(
        code=new_name("S-"),
        study_id=study.id,
        version=study.version,
        person_id=person.id,
        planned=sum(map(len, plan.values())),
        **fields,
    )
    db.add(session)
    db.flush()
    db.add(PlanRow(session_id=session.id, plan=plan))
    return session


def _session_of_token(
    db: Db, study: StudyRow, arrival: Arrival, token: str | None
) -> SessionRow | None:
    if token is None:
        return None
    held = (TabRow.token_hash == digest(token), SessionRow.study_id == study.id)
    return db.scalar(select(SessionRow).join(TabRow).where(*held, SessionRow.wave == arrival.wave))


def _same_preview(session: SessionRow, study: StudyRow, arrival: Arrival) -> bool:
    """A reload resumes a preview. One that has ended, or shows an older version, starts anew."""
    return (
        session.kind == "preview"
        and not has_ended(session.status)
        and session.source == arrival.source
        and arrival.step in (None, session.step_order)
        and (session.version == study.version or arrival.participant_id is not None)
    )


def _own_session(
    db: Db,
    study: StudyRow,
    content: Study,
    arrival: Arrival,
    visitor: Visitor,
    token_session: SessionRow | None,
) -> SessionRow:
    if arrival.link_key:
        mine = (PersonRow.study_id == study.id, PersonRow.link_key == arrival.link_key)
        person = db.scalar(select(PersonRow).where(*mine))
        if person is None:
            raise Refusal(400, "broken_link", content.texts["broken_link"])
    else:
        lookup = identities.lookup_of(
            study, arrival.participant_id or f"{arrival.kind} {visitor.browser}"
        )
        person = identities.find_person(db, study, lookup) or identities.add_person(
            db, study, lookup
        )
    if not arrival.verified and (token_session is None or token_session.person_id != person.id):
        raise Refusal(403, "not_verified", content.texts["not_verified"])

    latest = db.scalar(
        select(SessionRow)
        .where(SessionRow.person_id == person.id, SessionRow.wave == arrival.wave)
        .order_by(SessionRow.attempt.desc())
        .limit(1)
        .with_for_update()
    )
    if latest is None or latest.retake_granted:
        return _begin(db, study, content, person, arrival, latest.attempt + 1 if latest else 1)
    other_device = latest.status == "unsuitable_device" and _elsewhere(db, latest, visitor)
    if latest.consented_at is None and (latest.status == "abandoned" or other_device):
        places.readmit(db, study, content, latest)
    elif latest.status == "abandoned":
        latest.status = "started"
    return latest


def _begin(
    db: Db, study: StudyRow, content: Study, person: PersonRow, arrival: Arrival, attempt: int
) -> SessionRow:
    invited = arrival.trusted or attempt > 1
    order = places.take_place(db, study, content, arrival.wave, arrival.kind, invited)
    if arrival.step:
        order = [arrival.step]
    if arrival.participant_id:
        identity = identities.identity_of(
            db, study, person.lookup, arrival.wave, arrival.participant_id
        )
        identity.recruiter_study_id = identity.recruiter_study_id or arrival.recruiter_study_id
        identity.arrived_with = arrival.submission_id
    seed = secrets.randbits(53)
    return add_session(
        db,
        study,
        person,
        content.plan(order, seed),
        wave=arrival.wave,
        attempt=attempt,
        kind=arrival.kind,
        source=arrival.source,
        seed=seed,
        step_order=" ".join(order),
        status="started" if arrival.step else "arrived",
        consented_at=now() if arrival.step else None,
    )


def _elsewhere(db: Db, session: SessionRow, visitor: Visitor) -> bool:
    active = (TabRow.session_id == session.id, TabRow.number == session.active_tab)
    last = db.scalar(select(TabRow.browser_hash).where(*active))
    return last not in (None, digest(visitor.browser))


def _open_tab(db: Db, session: SessionRow, visitor: Visitor) -> Admission:
    if session.active_tab >= MAX_TABS:
        raise Refusal(403, "invalid", "This link was opened too many times.")
    admission = Admission(session, new_token(), _elsewhere(db, session, visitor))
    session.active_tab += 1
    session.seen_at = now()
    db.add(
        TabRow(
            token_hash=digest(admission.token),
            session_id=session.id,
            number=session.active_tab,
            browser_hash=digest(visitor.browser),
            device={} if has_ended(session.status) else visitor.device,
        )
    )
    return admission
