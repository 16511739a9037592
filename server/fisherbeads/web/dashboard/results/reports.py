"""Reports that the worker makes: asking for one, showing it, and its files."""

from typing import Any

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Response

from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import JobRow
from fisherbeads.document import drawing
from fisherbeads.document.charts import person_plot
from fisherbeads.document.records import Report
from fisherbeads.processes import run_apart
from fisherbeads.results import reports
from fisherbeads.results.reports import KEPT_REPORTS as KEPT_REPORTS
from fisherbeads.web.dashboard.access import Member, StudyVisit

router = APIRouter()

_MEDIA_TYPES = {"pdf": "application/pdf", "png": "image/png", "csv": "text/csv"}
# A figure is shown as an image. Opened by itself, it needs its own styles and nothing else.
_FIGURE_POLICY = {
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
}


def report_context(
    visit: StudyVisit, kind: str, request: dict[str, Any], follows_data: bool
) -> dict[str, Any]:
    """The stored report and its job, which is asked for if there is no current one."""
    study_id = visit.study.id
    with visit.database.read() as db:
        job = jobs.find(db, kind, study_id, request)

    def outdated(job: JobRow) -> bool:
        return follows_data and job.revision != visit.study.revision

    # The page that a finished job loads must not start the next, or a live study would never rest.
    query = visit.request.query_params
    again = (
        job
        and "ready" not in query
        and (job.state == "failed" or (job.state == "done" and outdated(job)))
    )
    if job is None or again:
        with visit.database.write() as db:
            reports.ask(db, kind, study_id, request)
        visit.services.queues.hurry(kind, study_id, request)
    with visit.database.read() as db:
        job = jobs.find(db, kind, study_id, request)
        if job is None:
            raise HTTPException(409, "The data changed just now. Please reload this page.")
        stored, size = reports.text(db, job), reports.size(db, job)
    address = f"{visit.home}/reports/{job.key}"
    return {
        "job": job,
        "report": Report.model_validate_json(stored) if stored else None,
        "size": size,
        "outdated": outdated(job),
        "address": address,
        # The stamp keeps a browser from showing an image that it holds from before an update.
        "link": lambda item, extension: f"{address}/{item.id}.{extension}?{item.stamp}",
    }


def _job(db: Db, visit: StudyVisit, key: str) -> JobRow:
    if job := reports.job_of(db, visit.study.id, key):
        return job
    raise HTTPException(404, "This report is no longer kept. Open its page again.")


def _stored(visit: StudyVisit, key: str) -> str:
    with visit.database.read() as db:
        if stored := reports.text(db, _job(db, visit, key)):
            return stored
    raise HTTPException(404)


async def _file(visit: StudyVisit, key: str, name: str, extension: str) -> bytes:
    stored = await to_thread.run_sync(_stored, visit, key)
    if content := await run_apart(drawing.report_file, stored, name, extension):
        return content
    raise HTTPException(404)


def _svg(content: str | bytes) -> Response:
    return Response(content, media_type="image/svg+xml", headers=_FIGURE_POLICY)


@router.get("/reports/{key}/progress")
def progress(visit: Member, key: str) -> dict[str, Any]:
    with visit.database.read() as db:
        job = _job(db, visit, key)
        size = reports.size(db, job)
    return {"state": job.state, "share": job.progress, "doing": job.message, "size": size}


@router.get("/reports/{key}/report.html")
async def whole_report(visit: Member, key: str) -> Response:
    def log() -> str:
        with visit.database.write() as db:
            kind = _job(db, visit, key).kind
            visit.log(db, "exported", kind)
        return kind

    page = await run_apart(drawing.report_page, await to_thread.run_sync(_stored, visit, key))
    name = f"{visit.study.slug}-{await to_thread.run_sync(log)}.html"
    saved = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(page, media_type="text/html", headers=saved)


@router.get("/reports/{key}/{name}.svg")
async def figure(visit: Member, key: str, name: str) -> Response:
    def drawn() -> str | None:
        with visit.database.read() as db:
            return reports.figure(db, _job(db, visit, key), name)

    stored = await to_thread.run_sync(drawn)
    return _svg(stored or await _file(visit, key, name, "svg"))


@router.get("/reports/{key}/{name}.{extension}")
async def result_file(visit: Member, key: str, name: str, extension: str) -> Response:
    if extension not in _MEDIA_TYPES:
        raise HTTPException(404)
    return Response(await _file(visit, key, name, extension), media_type=_MEDIA_TYPES[extension])


@router.get("/people/{code}/charts/{step}.svg")
async def person_charts(visit: Member, code: str, step: str) -> Response:
    def stored() -> list[Any]:
        with visit.database.read() as db:
            return reports.charts(db, visit.study.id, code, step)

    if panels := await to_thread.run_sync(stored):
        return _svg(await run_apart(drawing.plot_file, person_plot(panels), "svg"))
    raise HTTPException(404)
