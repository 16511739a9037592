"""Personal links, for people whom a clinic invites."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from fisherbeads import catalog
from fisherbeads.errors import InputError
from fisherbeads.export.csv_files import write_csv_for_excel
from fisherbeads.export.table import ExportTable
from fisherbeads.export.workbook import write_workbook
from fisherbeads.people import personal_links
from fisherbeads.sessions.links import study_link
from fisherbeads.web.dashboard import apart
from fisherbeads.web.dashboard.access import Member
from fisherbeads.web.dashboard.paging import Page, paged
from fisherbeads.web.services import base_url

router = APIRouter(prefix="/links")
MAX_AT_ONCE, MAX_LABEL = 2_000, 200
Search = Annotated[str, Query(max_length=MAX_LABEL)]
_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@router.get("")
def list_links(visit: Member, search: Search = "", page: Page = 1) -> Response:
    with visit.database.read() as db:
        table = paged(db, personal_links.listed(visit.study.id, search.strip()), page)
    return visit.page("links", table=table, search=search.strip())


@router.post("")
def add_links(visit: Member) -> Response:
    labels = [line.strip() for line in visit.text("labels").splitlines() if line.strip()]
    if not 1 <= len(labels) <= MAX_AT_ONCE or max(map(len, labels)) > MAX_LABEL:
        raise InputError(
            f"Give 1 to {MAX_AT_ONCE:,} labels of up to {MAX_LABEL} characters, one per line."
        )
    with visit.database.write() as db:
        if made := personal_links.give(db, catalog.lock_study(db, visit.study.id), labels):
            visit.log(db, "made personal links", str(made))
    had = f" Labels that had one already: {len(labels) - made:,}." if made < len(labels) else ""
    return visit.go(f"{visit.home}/links", f"The links are ready. New: {made:,}.{had}")


@router.post("/change")
def change_link(visit: Member) -> Response:
    """The link is named by its key, so a second click cannot replace the replacement."""
    with visit.database.write() as db:
        study = catalog.lock_study(db, visit.study.id)
        if (person := personal_links.holder(db, study.id, visit.text("key"))) is None:
            return visit.go(f"{visit.home}/links", "That link is already replaced or removed.")
        name, shown = person.pseudonym, ""
        if visit.text("remove"):
            erased = personal_links.remove(db, person)
            visit.log(db, "erased an invitee" if erased else "removed a personal link", name)
            notice = f"{name} is erased." if erased else f"{name} has no link now. Their data stay."
        else:
            personal_links.replace(person)
            visit.log(db, "replaced a personal link", name)
            notice, shown = "The old link no longer works. Send them this one.", f"?search={name}"
    return visit.go(f"{visit.home}/links{shown}", notice)


@router.get("/file")
def links_file(
    visit: Member, search: Search = "", format: Literal["xlsx", "csv"] = "xlsx"
) -> Response:
    with visit.database.write() as db:
        listed = personal_links.all_listed(db, visit.study.id, search.strip())
        visit.log(db, "exported", "personal links")
    site, waves = base_url(visit.request), range(1, visit.content.recruiting.waves + 1)
    rows = [
        {"label": label, "participant": pseudonym, "opened": opened}
        | {f"link_wave{n}": study_link(site, visit.study.slug, n, key=key or "") for n in waves}
        for label, pseudonym, key, opened in listed
    ]
    columns = ("label", "participant", "opened", *(f"link_wave{n}" for n in waves))
    table = ExportTable("links", dict.fromkeys(columns, ""), lambda: rows)
    with apart.scratch_folder(visit) as folder:
        path = Path(folder, f"{visit.study.slug}-links.{format}")
        if format == "xlsx":
            write_workbook([table], path)
        else:
            write_csv_for_excel(table, path)
        saved = {"content-disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), media_type=_MEDIA_TYPES[format], headers=saved)
