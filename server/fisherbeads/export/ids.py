"""The table that links pseudonyms to recruiters' ids. It is never part of another download."""

from sqlalchemy import select

from fisherbeads.db.tables import IdentityRow, PersonRow
from fisherbeads.export.columns import IDENTITY
from fisherbeads.export.dataset import Dataset
from fisherbeads.export.table import ExportTable
from fisherbeads.people.identities import SAME_PERSON


def id_table(data: Dataset) -> ExportTable:
    known = select(PersonRow.id, IdentityRow).join(IdentityRow, SAME_PERSON)
    found = data.db.execute(known.where(PersonRow.study_id == data.study.id)).all()
    # A personal link's label is stored once, and holds for every wave.
    own_id = {person_id: identity.participant_id for person_id, identity in found}
    in_wave = {(person_id, identity.wave): identity for person_id, identity in found}
    records = []
    for session in data.sessions:
        identity = in_wave.get((session.person_id, session.wave))
        ids = {
            "recruiter_id": own_id.get(session.person_id),
            "recruiter_study_id": identity and identity.recruiter_study_id,
            "submission_id": identity and (identity.arrived_with or identity.submission_id),
        }
        records.append(data.identity[session.id] | ids)
    described = IDENTITY | {
        "recruiter_id": "The person's id at the recruiter, or the label of their personal link",
        "recruiter_study_id": "The study's id at the recruiter",
        "submission_id": "The submission's id at the recruiter",
    }
    return ExportTable("ids", described, lambda: records)
