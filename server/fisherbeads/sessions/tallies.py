"""How many sessions a study has, for its overview and the list of studies."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select

from fisherbeads import catalog
from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import SessionRow, StudyRow
from fisherbeads.people.consent import AWAITS_ERASURE, COVERED


@dataclass(frozen=True)
class Tally:
    statuses: Counter[str]  # of the kinds of session that count
    counts: Counter[str]  # each kind, and: included, flagged, to_erase, waiting
    only_imported: bool


def statuses_by_study(db: Db, studies: Sequence[StudyRow]) -> dict[int, Counter[str]]:
    keys = SessionRow.study_id, SessionRow.status, SessionRow.kind
    kinds = {study.id: catalog.counted_kinds(study) for study in studies}
    statuses: dict[int, Counter[str]] = defaultdict(Counter)
    theirs = select(*keys, func.count()).where(SessionRow.study_id.in_(kinds)).group_by(*keys)
    for study_id, status, kind, count in db.execute(theirs):
        statuses[study_id][status] += count * (kind in kinds[study_id])
    return statuses


def tally(db: Db, study: StudyRow) -> Tally:
    mine = SessionRow.study_id == study.id
    counted = mine, SessionRow.kind.in_(catalog.counted_kinds(study)), COVERED
    conditions = {
        "included": (*counted, SessionRow.included),
        "flagged": (*counted, SessionRow.flag_level.is_not(None)),
        "to_erase": (mine, AWAITS_ERASURE),
        "waiting": (jobs.results_owed(study.id),),
    }
    counts: Counter[str] = Counter()
    for name, met in conditions.items():
        counts[name] = db.scalar(select(func.count()).where(*met)) or 0
    keys = SessionRow.kind, SessionRow.source
    groups = db.execute(select(*keys, func.count()).where(mine).group_by(*keys)).all()
    for kind, _, count in groups:
        counts[kind] += count
    only_imported = {source for _, source, _ in groups} == {"import"}
    return Tally(statuses_by_study(db, [study])[study.id], counts, only_imported)
