"""Studies in the database: their versions and states."""

import re

from sqlalchemy import Select, delete, select

from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import MemberRow, SessionRow, StudyRow, VersionRow
from fisherbeads.db.tokens import new_token
from fisherbeads.errors import InputError
from fisherbeads.studies.checklist import gaps
from fisherbeads.studies.definition import Study
from fisherbeads.tasks.contract.step import Step

SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,59}")
_CACHED_DEFINITIONS = 200


def find_study(db: Db, slug: str) -> StudyRow | None:
    return db.scalar(select(StudyRow).where(StudyRow.slug == slug.lower()))


def require_study(db: Db, slug: str) -> StudyRow:
    if study := find_study(db, slug):
        return study
    known = ", ".join(db.scalars(select(StudyRow.slug).order_by(StudyRow.slug))) or "none"
    raise InputError(f"There is no study “{slug}”. Studies here: {known}.")


def lock_study(db: Db, study_id: int) -> StudyRow:
    """Writers that touch several of a study's rows take this first, so none waits in a circle."""
    return db.get_one(
        StudyRow, study_id, with_for_update={"key_share": True}, populate_existing=True
    )


def definition(db: Db, study_id: int, version: int) -> Study:
    """A version never changes, so each process parses it once."""
    cache: dict[tuple[int, int], Study] = db.info["definitions"]
    found = cache.get((study_id, version))
    if found is None:
        if len(cache) >= _CACHED_DEFINITIONS:
            cache.clear()
        stored = db.get_one(VersionRow, (study_id, version)).definition
        found = cache[study_id, version] = Study.model_validate(stored)
    return found


def current(db: Db, study: StudyRow) -> Study:
    return definition(db, study.id, study.version)


def begun_with(db: Db, session: SessionRow) -> Study:
    return definition(db, session.study_id, session.version)


def add_study(db: Db, slug: str, content: Study, member_id: int | None = None) -> StudyRow:
    slug = slug.strip().lower()
    if not SLUG.fullmatch(slug):
        raise InputError("A study's short name has up to 60 letters, digits and hyphens.")
    if find_study(db, slug):
        raise InputError(f"The short name “{slug}” is taken.")
    study = StudyRow(slug=slug, version=1, preview_key=new_token(), salt=new_token())
    db.add(study)
    db.flush()
    db.add(VersionRow(study_id=study.id, version=1, definition=content.model_dump(mode="json")))
    if member_id is not None:
        db.add(MemberRow(study_id=study.id, user_id=member_id))
    return study


def edit_study(db: Db, study_id: int, content: Study, edited_version: int | None = None) -> None:
    """Store a new version. Sessions keep theirs, but all are judged by the newest rules."""
    study = lock_study(db, study_id)
    if edited_version not in (None, study.version):
        raise InputError(
            "The study was changed in another window. Save again to overwrite that change."
        )
    before = current(db, study)
    if content.model_dump() == before.model_dump():
        return
    if study.state == "open":
        _require_ready(content, "The study is open, so it must stay complete. Pause it first, or:")
    study.version += 1
    stored = content.model_dump(mode="json")
    db.add(VersionRow(study_id=study.id, version=study.version, definition=stored))
    jobs.note_change(db, study.id)
    if _rules_differ(before, content):
        assessed = (SessionRow.study_id == study.id, SessionRow.model_version.is_not(None))
        jobs.owe_results(db, study.id, db.scalars(select(SessionRow.id).where(*assessed)))


def set_state(db: Db, study_id: int, state: str) -> None:
    study = lock_study(db, study_id)
    if state == "open":
        _require_ready(current(db, study), "The study cannot open yet.")
    study.state = state


def delete_study(db: Db, study_id: int) -> None:
    lock_study(db, study_id)
    collected = (SessionRow.kind == "real", SessionRow.source != "import", ~SessionRow.erased)
    if db.scalar(select(SessionRow.id).where(SessionRow.study_id == study_id, *collected).limit(1)):
        raise InputError("People have taken part in this study, so it cannot be deleted.")
    db.execute(delete(StudyRow).where(StudyRow.id == study_id))


def counted_kinds(study: StudyRow, everything: bool = False) -> tuple[str, ...]:
    """The kinds of session that results and downloads hold."""
    if everything:
        return ("real", "preview", "simulated")
    return ("real", "simulated") if study.demo else ("real",)


def counted_sessions(study: StudyRow, everything: bool = False) -> Select[SessionRow]:
    return select(SessionRow).where(
        SessionRow.study_id == study.id,
        SessionRow.kind.in_(counted_kinds(study, everything)),
        SessionRow.status != "withdrawn",
    )


def all_parts(db: Db, study: StudyRow) -> list[Step]:
    """The parts of each version that anyone met, ending with today's."""
    used = select(SessionRow.version).where(SessionRow.study_id == study.id).distinct()
    versions = sorted({*db.scalars(used), study.version})
    return [part for v in versions for part in definition(db, study.id, v).parts.values()]


def _require_ready(content: Study, lead: str) -> None:
    if blocking := [gap.advice for gap in gaps(content, None) if gap.blocks]:
        raise InputError(" ".join([lead, *blocking]))


def _rules_differ(before: Study, after: Study) -> bool:
    rejudged = (
        step.judged_as(after.steps).model_dump() != step.model_dump() for step in before.steps
    )
    return before.failed_checks != after.failed_checks or any(rejudged)
