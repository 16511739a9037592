"""Upload groups, covariates or Prolific's demographics, and see what matches before saving."""

from collections import Counter

from anyio import to_thread
from fastapi import APIRouter, Response
from pydantic import TypeAdapter, ValidationError

from fisherbeads.errors import InputError
from fisherbeads.people import variables
from fisherbeads.recruiters import submissions
from fisherbeads.recruiters.upload import Upload
from fisherbeads.web.dashboard import apart
from fisherbeads.web.dashboard.access import Member, StudyVisit
from fisherbeads.web.dashboard.people.review import review_page

router = APIRouter(prefix="/groups")
_UPLOAD = TypeAdapter(Upload)


@router.get("")
def list_variables(visit: Member) -> Response:
    return _page(visit)


def _page(visit: StudyVisit, problem: str | None = None) -> Response:
    with visit.database.read() as db:
        values = variables.values_by_name(db, visit.study.id)
    return visit.page("groups", 400 if problem else 200, values=values, problem=problem)


@router.post("/check")
async def check_upload(visit: Member) -> Response:
    try:
        async with apart.uploaded_file(visit) as path:
            upload = await apart.run_apart(apart.read_people_table, path, visit.text("id_column"))
        return await to_thread.run_sync(_preview, visit, upload)
    except InputError as error:
        return await to_thread.run_sync(_refuse, visit, str(error))


def _refuse(visit: StudyVisit, problem: str) -> Response:
    if visit.text("for_review"):
        return review_page(visit, visit.number("wave", 1), problem=problem)
    return _page(visit, problem)


def _preview(visit: StudyVisit, upload: Upload) -> Response:
    if visit.text("for_review") and not upload.submissions:
        raise InputError(
            "This file lists no submissions, so it is not Prolific's demographics file. "
            "Other tables go on the Groups page."
        )
    with visit.database.read() as db:
        matched, absent = variables.match(db, visit.study, upload.people)
    return visit.page(
        "groups_check",
        upload=upload,
        # The table travels in the page, so that nothing is stored before the researcher agrees.
        packed=_UPLOAD.dump_json(upload).decode(),
        wave=_wave(visit, upload),
        matched=matched,
        unmatched=[given for given in upload.people if given not in matched],
        absent=absent,
        revoked=[found.participant_id for found in upload.submissions if found.consent_revoked],
        values={
            name: Counter(
                value for given in matched if (value := upload.people[given][name]) is not None
            )
            for name in upload.kinds
        },
    )


def _wave(visit: StudyVisit, upload: Upload) -> int:
    wave = visit.number("wave", variables.EVERY_WAVE, visit.content.recruiting.waves)
    if upload.submissions and not wave and visit.content.recruiting.waves > 1:
        raise InputError("A demographics file belongs to one wave. Choose which.")
    return wave


@router.post("/save")
def save_upload(visit: Member) -> Response:
    try:
        upload = _UPLOAD.validate_json(visit.text("upload"))
    except ValidationError as error:
        raise InputError("The table was damaged on its way. Please upload it again.") from error
    wave = _wave(visit, upload)
    kinds = {name: kind for name, kind in upload.kinds.items() if name in visit.texts("keep")}
    with visit.database.write() as db:
        matched, _ = variables.match(db, visit.study, upload.people)
        by_person = {person_id: upload.people[given] for given, person_id in matched.items()}
        variables.save(db, visit.study.id, wave, kinds, by_person)
        if upload.submissions:
            submissions.store(db, visit.study.id, wave or 1, upload.submissions)
        visit.log(db, "uploaded a table", ", ".join(kinds))
    there = f"review?wave={wave or 1}" if upload.submissions else "groups"
    return visit.go(f"{visit.home}/{there}", f"Saved, with {len(matched):,} matched.")


@router.post("/remove")
def remove_variable(visit: Member) -> Response:
    with visit.database.write() as db:
        variables.remove(db, visit.study.id, visit.text("name"))
        visit.log(db, "removed a variable", visit.text("name")[:200])
    return visit.go(f"{visit.home}/groups", "Removed.")
