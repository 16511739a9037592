"""The personal links that a study has given out."""

from collections.abc import Iterable

from sqlalchemy import Select, select, update

from fisherbeads.db.engine import Db
from fisherbeads.db.tables import IdentityRow, PersonRow, SessionRow, StudyRow
from fisherbeads.db.tokens import new_token
from fisherbeads.people import erasure, identities
from fisherbeads.people.history import lock_history


def listed(study_id: int, search: str = "") -> Select[str, str, str | None, bool]:
    """Label, pseudonym, key and whether it was opened, for any part of a label or pseudonym."""
    opened = select(SessionRow.id).where(SessionRow.person_id == PersonRow.id).exists()
    return (
        select(IdentityRow.value, PersonRow.pseudonym, PersonRow.link_key, opened)
        .join_from(IdentityRow, PersonRow, identities.SAME_PERSON)
        .where(
            PersonRow.study_id == study_id,
            PersonRow.link_key.is_not(None),
            IdentityRow.value.icontains(search, autoescape=True)
            | PersonRow.pseudonym.icontains(search, autoescape=True),
        )
        .order_by(IdentityRow.value)
    )


def all_listed(db: Db, study_id: int, search: str) -> list[tuple[str, str, str | None, bool]]:
    return [(*row,) for row in db.execute(listed(study_id, search))]


def give(db: Db, study: StudyRow, labels: Iterable[str]) -> int:
    """Returns how many links are new. A label that has one keeps it."""
    before = len(all_listed(db, study.id, ""))
    for label in labels:
        identities.give_personal_link(db, study, label)
    return len(all_listed(db, study.id, "")) - before


def holder(db: Db, study_id: int, key: str) -> PersonRow | None:
    theirs = (PersonRow.study_id == study_id, PersonRow.link_key == key)
    return db.scalar(select(PersonRow).where(*theirs))


def replace(person: PersonRow) -> None:
    person.link_key = new_token()


def remove(db: Db, person: PersonRow) -> bool:
    """Someone who came keeps their data. An invitee who never did is erased, which gives True."""
    history = lock_history(db, person.id)
    if not history.sessions:
        erasure.erase_person(db, person.id)
        return True
    person.link_key = None
    erasure.forget_unneeded(db, history)
    return False


def keep_changes(replaced: Db, restored: Db) -> None:
    """In a restore: a link that was replaced or removed since the backup stays so."""
    linked = select(PersonRow.pseudonym).where(PersonRow.link_key.is_not(None))
    keys = dict(replaced.execute(select(PersonRow.pseudonym, PersonRow.link_key)).all())
    for pseudonym in keys.keys() & set(restored.scalars(linked)):
        theirs = update(PersonRow).where(PersonRow.pseudonym == pseudonym)
        restored.execute(theirs.values(link_key=keys[pseudonym]))
