"""The models that stored fits were made with, which may have changed or gone since."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Select, select

from fisherbeads.db.engine import Db, upsert
from fisherbeads.db.tables import FitRow, ModelRow
from fisherbeads.tasks.contract.assessment import Fit
from fisherbeads.tasks.contract.step import Row, Step


def stored_ids(db: Db, task: str, fits: Sequence[Fit]) -> list[int]:
    """The row of each fit's model, which is added when the model is first used."""
    of_task = select(ModelRow.name, ModelRow.fingerprint, ModelRow.id).where(ModelRow.task == task)
    keys = [(fit.model, fit.fingerprint) for fit in fits]
    known = {(name, fingerprint): id_ for name, fingerprint, id_ in db.execute(of_task)}
    if known.keys() >= set(keys):
        return [known[key] for key in keys]
    rows = [
        {"task": task, "name": fit.model, "fingerprint": fit.fingerprint}
        | {"version": fit.version, "description": fit.description}
        for fit in fits
    ]
    db.execute(upsert(db, ModelRow.__table__).on_conflict_do_nothing(), rows)
    return stored_ids(db, task, fits)


def versions(db: Db) -> dict[int | None, str]:
    """By a fit's `model_id`. Fits from before models had rows are all of version 1."""
    return {None: "1", **dict(db.execute(select(ModelRow.id, ModelRow.version)).all())}


def descriptions(
    db: Db, steps: Iterable[Step], sessions: Iterable[int] | Select[int]
) -> dict[tuple[str, str], Row]:
    """By task and name: these steps' models, then any others that these sessions have fits of."""
    found = {(s.task, model.name): model.description for s in steps for model in s.models()}
    used = select(FitRow.model_id).where(FitRow.session_id.in_(sessions)).distinct()
    for row in db.scalars(
        select(ModelRow).where(ModelRow.id.in_(used)).order_by(ModelRow.id.desc())
    ):
        found.setdefault((row.task, row.name), row.description)
    return found
