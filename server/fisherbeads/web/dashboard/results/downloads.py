"""The download page, and the files themselves."""

from pathlib import Path
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from fisherbeads import catalog
from fisherbeads.export.dataset import Selection
from fisherbeads.web.dashboard import apart
from fisherbeads.web.dashboard.access import Member

router = APIRouter()


@router.get("/download")
def download_page(visit: Member) -> Response:
    with visit.database.read() as db:
        tasks = {part.task: part.title for part in catalog.all_parts(db, visit.study)}
    return visit.page("download", tasks=tasks)


@router.get("/files/{download}")
async def download_file(
    visit: Member,
    download: str,
    everything: Annotated[bool, Query(alias="all")] = False,
    included_only: bool = False,
    wave: Annotated[int, Query(ge=0, le=9_999)] = 0,
) -> Response:
    def log() -> None:
        with visit.database.write() as db:
            visit.log(db, "exported", download)

    selection = Selection(everything, included_only, wave or None)
    # Should anything fail, the folder goes when this object does.
    folder = apart.scratch_folder(visit)
    settings, study = visit.services.settings, visit.study
    path = await apart.run_apart(
        apart.write_download, settings, study.id, selection, download, Path(folder.name)
    )
    await to_thread.run_sync(log)
    name = f"{study.slug}-{download}"
    return FileResponse(path, filename=name, background=BackgroundTask(folder.cleanup))
