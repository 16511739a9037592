"""Reports that the worker makes: asking for one, showing it, and its files."""

from typing import Any

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Response
from sqlalchemy import delete, select

from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import FigureRow, JobRow, ReportRow
from fisherbeads.document.records import Report
from fisherbeads.web.dashboard import apart
from fisherbeads.web.dashboard.access import Member, StudyVisit

router = APIRouter(prefix="/reports/{key}")

KEPT_REPORTS = 20
_KINDS = ("report", "recover", "power")
_IMAGES = {"pdf": "application/pdf", "png": "image/png"}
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
            jobs.owe(db, kind, study_id, [request])
            theirs = select(JobRow.id).where(JobRow.study_id == study_id, JobRow.kind == kind)
            newest = theirs.order_by(JobRow.finished_at.desc().nulls_first(), JobRow.id.desc())
            db.execute(delete(JobRow).where(JobRow.id.in_(newest.offset(KEPT_REPORTS))))
        visit.services.queues.hurry(kind, study_id, request)
    with visit.database.read() as db:
        job = jobs.find(db, kind, study_id, request)
        if job is None:
            raise HTTPException(409, "The data changed just now. Please reload this page.")
        report = _stored(db, job)
    address = f"{visit.home}/reports/{job.key}"
    made = f"{job.finished_at:%H%M%S%f}" if job.finished_at else ""
    return {
        "job": job,
        "report": report,
        "outdated": outdated(job),
        "address": address,
        "link": lambda id, extension: f"{address}/{id}.{extension}?made={made}",
    }


def _job(db: Db, visit: StudyVisit, key: str) -> JobRow:
    mine = (JobRow.study_id == visit.study.id, JobRow.key == key, JobRow.kind.in_(_KINDS))
    if job := db.scalar(select(JobRow).where(*mine)):
        return job
    raise HTTPException(404, "This report is no longer kept. Open its page again.")


def _stored(db: Db, job: JobRow) -> Report | None:
    row = db.get(ReportRow, job.id)
    return Report.model_validate_json(row.report) if row else None


def _finished(visit: StudyVisit, key: str) -> Report:
    with visit.database.read() as db:
        if report := _stored(db, _job(db, visit, key)):
            return report
    raise HTTPException(404)


@router.get("/progress")
def progress(visit: Member, key: str) -> dict[str, Any]:
    with visit.database.read() as db:
        job = _job(db, visit, key)
    return {"state": job.state, "share": job.progress, "doing": job.message}


@router.get("/report.html")
def whole_report(visit: Member, key: str) -> Response:
    from fisherbeads.document.html import html

    with visit.database.read() as db:
        job = _job(db, visit, key)
        report = _stored(db, job)
        figures = select(FigureRow.name, FigureRow.svg).where(FigureRow.job_id == job.id)
        previews = dict(db.execute(figures).all())
    if report is None:
        raise HTTPException(404)
    with visit.database.write() as db:
        visit.log(db, "exported", job.kind)
    saved = {"content-disposition": f'attachment; filename="{visit.study.slug}-{job.kind}.html"'}
    return Response(html(report, previews), media_type="text/html", headers=saved)


@router.get("/{name}.svg")
def figure(visit: Member, key: str, name: str) -> Response:
    with visit.database.read() as db:
        if found := db.get(FigureRow, (_job(db, visit, key).id, name)):
            return Response(found.svg, media_type="image/svg+xml", headers=_FIGURE_POLICY)
    raise HTTPException(404)


@router.get("/{name}.{extension}")
async def result_file(visit: Member, key: str, name: str, extension: str) -> Response:
    report = await to_thread.run_sync(_finished, visit, key)
    plot = report.plot(name)
    if extension == "csv" and (result := plot or report.table(name)):
        return Response(result.csv(), media_type="text/csv")
    if extension in _IMAGES and plot:
        return Response(
            await apart.run_apart(apart.draw, plot, extension), media_type=_IMAGES[extension]
        )
    raise HTTPException(404)
