"""The list of studies, and the ways to add one."""

from fastapi import APIRouter, Response

from fisherbeads import catalog
from fisherbeads.accounts import members
from fisherbeads.db import audit
from fisherbeads.db.engine import Db
from fisherbeads.errors import InputError
from fisherbeads.sessions.tallies import statuses_by_study
from fisherbeads.studies import study_file
from fisherbeads.studies.definition import Study
from fisherbeads.studies.presets import PRESETS, from_preset
from fisherbeads.web.dashboard.access import Researcher, Visit, study_home

router = APIRouter()


@router.get("")
def list_studies(visit: Researcher) -> Response:
    with visit.database.read() as db:
        studies = members.studies_of(db, visit.user)
        counts = statuses_by_study(db, studies)
        listed = [(study, catalog.current(db, study), counts[study.id]) for study in studies]
    return visit.page("studies", studies=listed)


@router.api_route("/new", methods=["GET", "POST"])
def new_study(visit: Researcher) -> Response:
    problem = None
    if visit.request.method == "POST":
        try:
            with visit.database.read() as db:
                content = _starting_point(db, visit)
            with visit.database.write() as db:
                study = catalog.add_study(db, visit.text("slug"), content, visit.user.id)
                audit.log(db, study.id, visit.user.email, "created the study")
            return visit.go(study_home(study.slug), "Created. The checklist shows what is left.")
        except InputError as error:
            problem = str(error)
    with visit.database.read() as db:
        slugs = [study.slug for study in members.studies_of(db, visit.user)]
    presets = {name: title for name, (title, _) in PRESETS.items()}
    return visit.page("new", 400 if problem else 200, presets=presets, slugs=slugs, problem=problem)


def _starting_point(db: Db, visit: Visit) -> Study:
    start = visit.text("start")
    if start in PRESETS:
        content = from_preset(start)
    elif start == "file":
        content = study_file.load(study_file.read(visit.file().file))
        if not visit.text("keep_endings"):
            content = content.revised(recruiting=content.recruiting.for_another_study())
        elif catalog.endings_in_use(db, content.recruiting):
            raise InputError(
                "Another study has this file's completion code or credit address, so people could "
                "claim one study's pay with the other. Untick “Keep”, and choose the file again."
            )
    elif original := members.study_of(db, visit.user, visit.text("copy")):
        content = catalog.current(db, original)
        recruiting = content.recruiting.for_another_study().model_copy(update={"waves": 1})
        content = content.revised(recruiting=recruiting, imported=False)
    else:
        raise InputError("Choose what to start from.")
    return content.revised(title=visit.text("title")[:2_000] or content.title)
