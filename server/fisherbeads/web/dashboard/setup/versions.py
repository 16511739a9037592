"""A study's versions: what each changed, and a way back to it."""

from typing import Any

from fastapi import APIRouter, Response

from fisherbeads import catalog
from fisherbeads.errors import InputError
from fisherbeads.studies.identity import AmbiguousEdit
from fisherbeads.studies.merging import changes
from fisherbeads.web.dashboard.access import Member, StudyVisit
from fisherbeads.web.dashboard.paging import Page, paged
from fisherbeads.web.dashboard.setup.editor import SEE_QUESTION
from fisherbeads.web.dashboard.setup.saving import base_version, save

router = APIRouter(prefix="/versions")


@router.get("")
def list_versions(visit: Member, page: Page = 1) -> Response:
    return _page(visit, page, doubts=[])


@router.post("")
def restore_version(visit: Member) -> Response:
    number = visit.number("restore", 1, visit.study.version)
    if base_version(visit) != visit.study.version:
        raise InputError("Not restored: the study has changed meanwhile. Look at the list again.")
    with visit.database.read() as db:
        earlier = catalog.definition(db, visit.study.id, number)
    # Old codes, addresses or waves would strand the people who are being recruited now.
    content = earlier.revised(recruiting=visit.content.recruiting)
    try:
        save(visit, content, f"restored version {number}")
    except AmbiguousEdit as ambiguous:
        return _page(visit, 1, 400, doubts=ambiguous.doubts, restore=number, problem=SEE_QUESTION)
    return visit.go(f"{visit.home}/setup/versions", f"Restored version {number}.")


def _page(visit: StudyVisit, page: int, status: int = 200, **context: Any) -> Response:
    with visit.database.read() as db:
        table = paged(db, catalog.version_list(visit.study), page)
        changed = {
            number: changes(
                *(catalog.definition(db, visit.study.id, n) for n in (number - 1, number))
            )
            for number, *_ in table.rows
            if number > 1
        }
    return visit.page("versions", status, table=table, changed=changed, **context)
