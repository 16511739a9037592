"""Work that the web process hands to another, to stay small and to keep saves quick.

The functions here run in that other process, so they import the heavy libraries themselves.
"""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from fisherbeads.db.engine import Database, database_url
from fisherbeads.db.tables import StudyRow
from fisherbeads.export.dataset import Dataset, Selection
from fisherbeads.processes import run_apart as run_apart
from fisherbeads.results.current import current_results
from fisherbeads.settings import SCRATCH_PREFIX, ServerSettings
from fisherbeads.web.dashboard.access import Visit


def scratch_folder(visit: Visit) -> TemporaryDirectory[str]:
    """Inside the data folder, which is private."""
    return TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=visit.services.settings.data_dir.resolve())


def write_download(
    settings: ServerSettings, study_id: int, selection: Selection, name: str, folder: Path
) -> Path:
    from fisherbeads.export.downloads import WITH_POOLED, write_named

    with (
        closing(Database(database_url(settings))) as database,
        current_results(database, study_id, with_pooled=name in WITH_POOLED) as db,
    ):
        return write_named(Dataset(db, db.get_one(StudyRow, study_id), selection), name, folder)
