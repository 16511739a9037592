"""People, known to the rest of the product by pseudonym."""

from collections.abc import Iterable

from sqlalchemy import and_, select

from fisherbeads.db.engine import Db
from fisherbeads.db.tables import IdentityRow, PersonRow, SessionRow, StudyRow
from fisherbeads.db.tokens import digest, new_name, new_token

SAME_PERSON = and_(
    IdentityRow.study_id == PersonRow.study_id, IdentityRow.lookup == PersonRow.lookup
)


def lookup_of(study: StudyRow, participant_id: str) -> str:
    return digest(f"{study.salt} {participant_id.strip().casefold()}")


def find_person(db: Db, study: StudyRow, lookup: str) -> PersonRow | None:
    mine = (PersonRow.study_id == study.id, PersonRow.lookup == lookup)
    return db.scalar(select(PersonRow).where(*mine))


def add_person(db: Db, study: StudyRow, lookup: str) -> PersonRow:
    person = PersonRow(study_id=study.id, lookup=lookup, pseudonym=new_name("P-"))
    db.add(person)
    db.flush()
    return person


def identity_of(
    db: Db, study: StudyRow, lookup: str, wave: int, participant_id: str
) -> IdentityRow:
    """The person's row in the table of recruiter ids, added if it is not there."""
    identity = db.get(IdentityRow, (study.id, lookup, wave))
    if identity is None:
        identity = IdentityRow(
            study_id=study.id, lookup=lookup, wave=wave, participant_id=participant_id
        )
        db.add(identity)
    return identity


def give_personal_link(db: Db, study: StudyRow, label: str) -> PersonRow:
    """Asking again for the same label gives the same link."""
    lookup = lookup_of(study, label)
    person = find_person(db, study, lookup) or add_person(db, study, lookup)
    person.link_key = person.link_key or new_token()
    identity_of(db, study, lookup, 1, label)
    return person


def imported_ids(db: Db, sessions: Iterable[SessionRow]) -> dict[int, str]:
    """By person, the id that an imported file gave them. A recruiter's id is never among these."""
    imported = [session.person_id for session in sessions if session.source == "import"]
    named = select(PersonRow.id, IdentityRow.participant_id).join(IdentityRow, SAME_PERSON)
    return dict(db.execute(named.where(PersonRow.id.in_(imported))).all())
