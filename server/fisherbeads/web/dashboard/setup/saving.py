"""Save an edit of the study without losing anybody's work.

A form names the version that it was drawn from. Only what differs from that version is saved, so
a colleague's change in the meantime stays, unless both changed the same setting.
"""

from pydantic import ValidationError

from fisherbeads import catalog
from fisherbeads.errors import InputError, first_problem
from fisherbeads.studies.definition import Study
from fisherbeads.studies.merging import merged
from fisherbeads.web.dashboard.access import StudyVisit

_ANSWER = "meant."


class Clash(InputError):
    """`content` holds both edits, with the visitor's where they clash."""

    def __init__(self, settings: list[str], content: Study, version: int) -> None:
        super().__init__(
            f"Not saved: this was changed in another window meanwhile: {'; '.join(settings[:8])}. "
            "Save again to replace that with yours. It stays under Versions."
        )
        self.settings, self.content, self.version = settings, content, version


def checked(settings: object) -> Study:
    try:
        return Study.model_validate(settings)
    except ValidationError as error:
        raise InputError(first_problem(error)) from error


def base_version(visit: StudyVisit) -> int:
    if visit.request.method == "GET":
        return visit.study.version
    return visit.number("version", 1, visit.study.version)


def base_of(visit: StudyVisit) -> Study:
    with visit.database.read() as db:
        return catalog.definition(db, visit.study.id, base_version(visit))


def save(visit: StudyVisit, edited: Study, what: str) -> Study:
    """Returns the study as it is now. Raises Clash, AmbiguousEdit or another InputError."""
    base = base_of(visit)
    fields = (name for name in visit.form if name.startswith(_ANSWER))
    answers = {name.removeprefix(_ANSWER): visit.text(name) for name in fields}
    with visit.database.write() as db:
        study = catalog.lock_study(db, visit.study.id)
        settings, clashes = merged(base, edited, catalog.current(db, study))
        content, version = checked(settings), study.version
        if clashes:
            raise Clash(clashes, content, version)
        catalog.edit_study(db, study.id, content, answers, visit.services.settings.public_url)
        if study.version != version:
            visit.log(db, "edited the study", f"{what}, now version {study.version}")
    return content
