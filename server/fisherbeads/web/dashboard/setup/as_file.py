"""The study as a file: download it, edit its text, or replace it."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from starlette.datastructures import UploadFile

from fisherbeads import catalog
from fisherbeads.errors import InputError
from fisherbeads.studies import study_file
from fisherbeads.studies.identity import AmbiguousEdit
from fisherbeads.studies.slips import new_slips
from fisherbeads.web.dashboard.access import Member, StudyVisit
from fisherbeads.web.dashboard.setup.editor import SEE_QUESTION
from fisherbeads.web.dashboard.setup.saving import Clash, base_of, base_version, save

router = APIRouter()


@router.get("/study.yaml")
def download_definition(visit: Member, version: Annotated[int, Query(ge=0)] = 0) -> Response:
    if version > visit.study.version:
        raise HTTPException(404)
    with visit.database.read() as db:
        content = catalog.definition(db, visit.study.id, version or visit.study.version)
    name = f"{visit.study.slug}-version-{version}" if version else visit.study.slug
    headers = {"content-disposition": f'attachment; filename="{name}.yaml"'}
    return Response(study_file.dump(content), media_type="application/yaml", headers=headers)


@router.api_route("/file", methods=["GET", "POST"])
def edit_file(visit: Member) -> Response:
    context: dict[str, Any] = {"version": base_version(visit), "doubts": []}
    if visit.request.method == "GET":
        return visit.page("study_file", text=study_file.dump(visit.content), **context)
    text, upload = "".join(visit.texts("text")), visit.form.get("file")
    try:
        if isinstance(upload, UploadFile) and upload.filename:
            text = study_file.read(upload.file)
        return visit.go(f"{visit.home}/setup/file", _save_text(visit, text))
    except Clash as clash:
        text = study_file.dump(clash.content)
        context |= {"version": clash.version, "problem": str(clash)}
    except AmbiguousEdit as ambiguous:
        context |= {"doubts": ambiguous.doubts, "problem": SEE_QUESTION}
    except InputError as error:
        context["problem"] = str(error)
    return visit.page("study_file", 400, text=text, **context)


def _save_text(visit: StudyVisit, text: str) -> str:
    base, content, notice = base_of(visit), study_file.load(text), "Saved."
    with visit.database.read() as db:
        borrowed = catalog.endings_in_use(db, content.recruiting, but=visit.study.id)
    if borrowed and not content.recruiting.shares_endings_with(base.recruiting):
        content = content.revised(recruiting=content.recruiting.with_endings_of(base.recruiting))
        notice += " The file's codes and addresses are another study's, so this one kept its own."
    if found := new_slips(base, content):
        raise InputError(study_file.by_line(text, found))
    save(visit, content, "file")
    return notice
