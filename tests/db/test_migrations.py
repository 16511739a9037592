import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect, text

from fisherbeads.assets import MIGRATIONS
from fisherbeads.db.backup import back_up, opened_backup
from fisherbeads.db.migrate import migrate, open_database, stored_revision
from fisherbeads.db.queue import Queues
from fisherbeads.db.tables import Base, TrialRow
from fisherbeads.errors import InputError
from tests.support.file_modes import assert_private
from tests.support.lab import SHORT_BEADS

NEXT = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "next", "{current}"

def upgrade():
    # On SQLite, this drops the table and builds it anew.
    with op.batch_alter_table("sessions") as table:
        table.alter_column("best_models", existing_type=sa.Text, nullable=True)
    op.add_column("studies", sa.Column("funder", sa.Text))
    {more}
"""


def revision(lab):
    with lab.database.read() as db:
        return stored_revision(db)


def has_funder(lab):
    return "funder" in [c["name"] for c in inspect(lab.database.engine).get_columns("studies")]


@pytest.fixture
def next_version(lab, person, tmp_path):
    """The migrations of a later release, for a lab that holds a session."""
    lab.add_study(steps=[SHORT_BEADS])
    person().complete()

    def make(more=""):
        scripts = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
        (scripts / "versions/next.py").write_text(NEXT.format(current=revision(lab), more=more))
        return scripts

    return make


@pytest.mark.both_databases
def test_the_migrations_give_the_tables(lab):
    with lab.database.read() as db:
        assert compare_metadata(MigrationContext.configure(db.connection()), Base.metadata) == []


@pytest.mark.both_databases
def test_an_upgrade_that_rebuilds_a_table_keeps_the_trials(lab, next_version):
    migrate(lab.database, next_version())
    assert revision(lab) == "next" and has_funder(lab)
    assert len(lab.all(TrialRow)) == 11
    with lab.database.write() as db:
        db.execute(text("DELETE FROM sessions"))
    assert not lab.all(TrialRow), "foreign keys must hold again afterwards"


@pytest.mark.both_databases
def test_an_upgrade_that_fails_changes_nothing(lab, next_version):
    before = revision(lab)
    with pytest.raises(ZeroDivisionError):
        migrate(lab.database, next_version("1 / 0"))
    assert revision(lab) == before and not has_funder(lab)


def test_sqlite_is_copied_before_an_upgrade(lab, next_version):
    before = revision(lab)
    migrate(lab.database)
    assert not list(lab.settings.data_dir.glob("*before-upgrade*"))
    migrate(lab.database, next_version())
    (kept,) = lab.settings.data_dir.glob("*before-upgrade*")
    assert_private(kept)
    with closing(sqlite3.connect(kept)) as copy:
        assert copy.execute("SELECT * FROM alembic_version").fetchall() == [(before,)]
        assert copy.execute("SELECT count(*) FROM trials").fetchone() == (11,)


@pytest.mark.both_databases
def test_a_newer_database_is_refused(lab, next_version):
    migrate(lab.database, next_version())
    with pytest.raises(InputError, match="newer Fisherbeads"):
        open_database(lab.settings)


def test_a_newer_backup_is_refused(lab, next_version, tmp_path):
    migrate(lab.database, next_version())
    back_up(lab.database, tmp_path / "newer.db")
    with pytest.raises(InputError, match="newer Fisherbeads"):
        opened_backup(tmp_path / "newer.db", tmp_path).__enter__()


@pytest.mark.both_databases
def test_replicas_make_the_queue_tables_together(settings):
    open_database(settings).close()
    together = Barrier(6)

    def start(_):
        with closing(open_database(settings)) as database:
            together.wait()
            with closing(Queues(database)) as queues:
                return sum(huey.pending_count() for huey in queues.hueys.values())

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(start, range(6))) == [0] * 6
