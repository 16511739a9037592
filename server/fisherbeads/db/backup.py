"""Backups. One is always a SQLite file, whichever database it came from or goes to."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import delete, func, insert, select
from sqlalchemy.exc import DBAPIError

from fisherbeads.db.engine import Database, Db, sqlite_url
from fisherbeads.db.migrate import copy_sqlite, migrate, stored_revision
from fisherbeads.db.tables import Base, StudyRow, UserRow
from fisherbeads.errors import InputError
from fisherbeads.settings import SCRATCH_PREFIX

_ROWS_AT_ONCE = 2_000


def back_up(database: Database, target: Path) -> None:
    if target.exists():
        raise InputError(f"{target} exists already. Choose another name.")
    # Built beside its place and then renamed, so that a half-written backup never has its name.
    with TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, "backup.db")
        if database.file:
            copy_sqlite(database.file, draft)
        else:
            rows = Path(folder, "rows.db")
            with closing(Database(sqlite_url(rows))) as copy:
                migrate(copy)
                with database.read() as old, copy.write() as new:
                    _copy_rows(old, new)
            copy_sqlite(rows, draft)
        draft.rename(target)


def holds_data(db: Db) -> bool:
    return any(db.scalar(select(table.id).limit(1)) for table in (UserRow, StudyRow))


def restore(database: Database, backup: Path, scratch: Path, replace: bool = False) -> None:
    """Load a backup in one transaction. The backup itself is left as it is."""
    with TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=scratch) as folder:
        copy = Path(folder, "backup.db")
        with closing(Database(sqlite_url(copy))) as source:
            _open_backup(backup, source)
            with source.read() as old, database.write() as new:
                if holds_data(new) and not replace:
                    raise InputError(
                        "The database already holds data. Use --replace to overwrite it."
                    )
                for table in reversed(Base.metadata.sorted_tables):
                    new.execute(delete(table))
                _copy_rows(old, new)
                if database.file is None:
                    _continue_sequences(new)


def _open_backup(backup: Path, copy: Database) -> None:
    assert copy.file
    refusal = InputError(f"{backup} is not a whole Fisherbeads backup.")
    try:
        copy_sqlite(backup, copy.file)
        with copy.read() as db:
            whole = db.connection().exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
            if not whole or stored_revision(db) is None:
                raise refusal
    except (DBAPIError, copy.engine.dialect.loaded_dbapi.Error) as error:
        raise refusal from error
    migrate(copy)


def _copy_rows(old: Db, new: Db) -> None:
    for table in Base.metadata.sorted_tables:
        rows = old.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)).mappings()
        for batch in rows.partitions():
            new.execute(insert(table), [dict(row) for row in batch])


def _continue_sequences(db: Db) -> None:
    for table in Base.metadata.sorted_tables:
        if "id" in table.c:
            sequence = func.pg_get_serial_sequence(table.name, "id")
            db.execute(select(func.setval(sequence, func.coalesce(func.max(table.c.id), 1))))
