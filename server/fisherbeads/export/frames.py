"""A study's tables as data frames, for the report."""

from itertools import islice

import pandas as pd
from sqlalchemy import func, select, tuple_

from fisherbeads import catalog
from fisherbeads.analysis.data import StudyData
from fisherbeads.db.tables import SessionRow
from fisherbeads.export.dataset import Dataset
from fisherbeads.export.table import ExportTable

_ROWS_AT_ONCE = 20_000


def frame(table: ExportTable) -> pd.DataFrame:
    rows, names = table.rows(), list(table.columns)
    batches = iter(lambda: list(islice(rows, _ROWS_AT_ONCE)), [])
    pieces = [pd.DataFrame(batch, columns=names) for batch in batches]
    whole = pd.concat(pieces, ignore_index=True) if pieces else pd.DataFrame(columns=names)
    # A column that is empty throughout, or in one piece, would otherwise hold objects.
    empty = [name for name in names if whole[name].isna().all()]
    return whole.astype(dict.fromkeys(empty, float)).infer_objects()


def study_data(data: Dataset) -> StudyData:
    study, people = data.study, data.participants()
    staying = catalog.counted_sessions(study, data.selection.everything)
    visit = SessionRow.person_id, SessionRow.wave
    withdrawn = select(SessionRow.wave, func.count(SessionRow.person_id.distinct())).where(
        tuple_(*visit).not_in(staying.with_only_columns(*visit).correlate(None)),
        SessionRow.study_id == study.id,
        SessionRow.withheld.is_not(None),
        SessionRow.kind.in_(catalog.counted_kinds(study, data.selection.everything)),
    )
    content = catalog.current(data.db, study)
    versions = {session.version: catalog.begun_with(data.db, session) for session in data.sessions}
    # A step that has been removed still has its results.
    steps = list(content.steps)
    for version in sorted(versions, reverse=True):
        steps += [old for old in versions[version].steps if not any(map(old.same_as, steps))]
    return StudyData(
        title=content.title,
        steps=steps,
        people=frame(people),
        measures={step.name: data.measure_columns(step) for step in steps},
        trials={step.task: frame(data.trials(step.task)) for step in steps if not step.repeatable},
        fits=frame(data.fits()),
        labels=people.columns,
        withdrawn=dict(data.db.execute(withdrawn.group_by(SessionRow.wave)).all()),
        met={
            session.code: () if session.source == "import" else versions[session.version].steps
            for session in data.sessions
        },
    )
