"""The list of studies, and the ways to add one."""

from collections import Counter, defaultdict

from fastapi import APIRouter, Response
from sqlalchemy import func, select

from fisherbeads import catalog
from fisherbeads.accounts.members import visible_studies
from fisherbeads.db import audit
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import SessionRow, StudyRow
from fisherbeads.errors import InputError
from fisherbeads.studies import study_file
from fisherbeads.studies.definition import Study
from fisherbeads.studies.presets import PRESETS, fresh_codes, from_preset
from fisherbeads.web.dashboard.access import Researcher, Visit, study_home

router = APIRouter()


@router.get("")
def list_studies(visit: Researcher) -> Response:
    with visit.database.read() as db:
        studies = db.scalars(visible_studies(visit.user).order_by(StudyRow.id.desc())).all()
        keys = SessionRow.study_id, SessionRow.status, SessionRow.kind
        kinds = {study.id: catalog.counted_kinds(study) for study in studies}
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        mine = select(*keys, func.count()).where(SessionRow.study_id.in_(kinds)).group_by(*keys)
        for study_id, status, kind, count in db.execute(mine):
            counts[study_id][status] += count * (kind in kinds[study_id])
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
        slugs = [study.slug for study in db.scalars(visible_studies(visit.user))]
    presets = {name: title for name, (title, _) in PRESETS.items()}
    return visit.page("new", 400 if problem else 200, presets=presets, slugs=slugs, problem=problem)


def _starting_point(db: Db, visit: Visit) -> Study:
    start = visit.text("start")
    if start in PRESETS:
        content = from_preset(start)
    elif start == "file":
        content = study_file.load(visit.file().file.read(study_file.MAX_BYTES + 1))
    elif original := db.scalar(
        visible_studies(visit.user).where(StudyRow.slug == visit.text("copy"))
    ):
        content = catalog.current(db, original)
        recruiting = content.recruiting.model_copy(update={"codes": fresh_codes(), "waves": 1})
        content = content.revised(recruiting=recruiting)
    else:
        raise InputError("Choose what to start from.")
    return content.revised(title=visit.text("title")[:2_000] or content.title)
