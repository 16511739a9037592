"""All of the researcher's routes. Access is checked here, so that no page can forget it."""

from fastapi import APIRouter, Depends

from fisherbeads.web.dashboard.access import administrator, researcher, study_member
from fisherbeads.web.dashboard.admin import account, entrance, lab, team
from fisherbeads.web.dashboard.people import (
    bonuses,
    groups,
    links,
    listing,
    person,
    prolific_draft,
    review,
)
from fisherbeads.web.dashboard.results import downloads, findings, planning, reports
from fisherbeads.web.dashboard.setup import builder, importing, overview, steps, studies

router = APIRouter(include_in_schema=False)
router.include_router(entrance.router)
router.include_router(lab.router, prefix="/dashboard/lab", dependencies=[Depends(administrator)])
for _pages in (studies, importing, account):
    router.include_router(_pages.router, prefix="/dashboard", dependencies=[Depends(researcher)])
for _pages in (
    *(overview, listing, person, builder, steps, links, groups),
    *(review, bonuses, prolific_draft, findings, planning, reports, downloads, team),
):
    router.include_router(
        _pages.router, prefix="/dashboard/studies/{slug}", dependencies=[Depends(study_member)]
    )
