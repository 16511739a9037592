"""Use the study builder's forms as a browser would."""

from fisherbeads import catalog
from tests.support.forms import form_values

HOME = "/dashboard/studies/study"


def current(lab, slug="study"):
    with lab.database.read() as db:
        return catalog.current(db, catalog.find_study(db, slug))


def opened(researcher, path):
    return researcher.get(f"{HOME}/setup/{path}").text


def submit(researcher, path, page=None, files=None, **changes):
    """Send the form of a page that is open, or else of a fresh one, with some fields changed."""
    values = form_values(page or opened(researcher, path))
    return researcher.post(f"{HOME}/setup/{path}", files, **values | changes)
