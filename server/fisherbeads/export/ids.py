"""The table that links pseudonyms to recruiters' ids. It is never part of another download."""

from sqlalchemy import select

from fisherbeads.db.tables import IdentityRow, PersonRow
from fisherbeads.export.columns import IDENTITY
from fisherbeads.export.dataset import Dataset
from fisherbeads.export.table import ExportTable


def id_table(data: Dataset) -> ExportTable:
    stored = select(IdentityRow.lookup, IdentityRow.value)
    known = dict(data.db.execute(stored.where(IdentityRow.study_id == data.study.id)).all())
    people = select(PersonRow.id, PersonRow.lookup).where(PersonRow.study_id == data.study.id)
    lookups = dict(data.db.execute(people).all())
    records = [
        data.identity[session.id]
        | {
            "recruiter_id": known.get(lookups[session.person_id]),
            "recruiter_study_id": session.recruiter_study_id,
            "submission_id": known.get(session.submission or ""),
        }
        for session in data.sessions
        if session.consented_at
    ]
    described = IDENTITY | {
        "recruiter_id": "The person's id at the recruiter, or the label of their personal link",
        "recruiter_study_id": "The study's id at the recruiter",
        "submission_id": "The submission's id at the recruiter",
    }
    return ExportTable("ids", described, lambda: records)
