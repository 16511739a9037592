"""Long jobs. Each runs in a process of its own, which only reads; the worker stores the output."""

import logging
import os
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from sqlalchemy import delete

from fisherbeads import catalog
from fisherbeads.db.engine import Database, Db, database_url
from fisherbeads.db.tables import FigureRow, JobRow, ReportRow, StudyRow
from fisherbeads.document.records import Report, View
from fisherbeads.errors import InputError
from fisherbeads.results import pooled
from fisherbeads.settings import ServerSettings
from fisherbeads.worker import processes

log = logging.getLogger(__name__)

Progress = Callable[[float, str], None]
TIME_LIMIT_S = 2 * 3600
_DRAWING_SHARE = 0.3


def run_apart(settings: ServerSettings, job: JobRow, progress: Progress) -> Any:
    receiver, sender = processes.CONTEXT.Pipe(duplex=False)
    child = processes.start(_child, settings, job.kind, job.study_id, job.request, sender)
    sender.close()
    deadline = time.monotonic() + TIME_LIMIT_S
    try:
        while time.monotonic() < deadline:
            if job.claim is None:
                raise InputError("This was cancelled.")
            if not receiver.poll(1):
                continue
            tag, content = receiver.recv()
            if tag == "progress":
                progress(*content)
            elif tag == "output":
                return content
            else:
                raise content
        raise InputError("This took more than two hours, and was stopped.")
    except EOFError:
        raise RuntimeError("the job's process died") from None
    finally:
        receiver.close()
        child.kill()
        child.join()


def store(db: Db, job: JobRow, output: Any) -> None:
    if job.kind == "pool":
        pooled.store(db, job.study_id, output)
        return
    report, figures = output
    db.merge(ReportRow(job_id=job.id, report=report))
    db.execute(delete(FigureRow).where(FigureRow.job_id == job.id))
    db.add_all(FigureRow(job_id=job.id, name=name, svg=svg) for name, svg in figures.items())


def _child(
    settings: ServerSettings, kind: str, study_id: int, request: dict[str, Any], pipe: Connection
) -> None:
    if hasattr(os, "nice"):
        os.nice(10)  # participants' saves come first
    try:
        database = Database(database_url(settings))
        output = _compute(
            database, kind, study_id, request, lambda *at: pipe.send(("progress", at))
        )
        pipe.send(("output", output))
    except InputError as error:
        pipe.send(("error", InputError(str(error))))
    except Exception as error:
        log.exception("A %s job failed", kind)
        pipe.send(("error", RuntimeError(f"{type(error).__name__}: {error}")))


def _compute(
    database: Database, kind: str, study_id: int, request: dict[str, Any], progress: Progress
) -> Any:
    with database.read() as db:
        study = db.get_one(StudyRow, study_id)
        if kind == "pool":
            return pooled.estimate(db, study, progress)

    def computing(share: float, doing: str) -> None:
        progress(share * (1 - _DRAWING_SHARE), doing)

    def drawing(share: float, doing: str) -> None:
        progress(1 - _DRAWING_SHARE + share * _DRAWING_SHARE, doing)

    from fisherbeads.document.figures import previews

    make = _group_report if kind == "report" else _planning_report
    report = make(database, study, kind, request, computing)
    return report.model_dump_json(), previews(report, drawing)


def _group_report(
    database: Database, study: StudyRow, kind: str, request: dict[str, Any], progress: Progress
) -> Report:
    from fisherbeads.analysis.options import ReportOptions
    from fisherbeads.analysis.report import build_report
    from fisherbeads.export.dataset import Dataset, Selection
    from fisherbeads.export.frames import study_data

    progress(0, "Reading the data")
    with database.read() as db:
        data = study_data(Dataset(db, study, Selection(everything=request["everything"])))
    return build_report(data, ReportOptions.model_validate(request["options"]), progress)


def _planning_report(
    database: Database, study: StudyRow, kind: str, request: dict[str, Any], progress: Progress
) -> Report:
    from fisherbeads.api import planning
    from fisherbeads.api.planning_options import PowerOptions

    with database.read() as db:
        step = catalog.definition(db, study.id, request["version"]).parts[request["step"]]
    options = request["options"]
    if kind == "recover":
        sections = planning.recovery_sections(step, options["people"], options["seed"], progress)
    else:
        sections = planning.power_sections(step, PowerOptions.model_validate(options), progress)
    title = f"{step.title}: {'recovery' if kind == 'recover' else 'power'}"
    return Report(title=title, views=[View(key=kind, label=title, sections=sections)])
