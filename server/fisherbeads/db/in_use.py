"""Keeps a restore apart from servers and workers, which remember what they have read.

They share a lock that a restore needs for itself. The database holds it, so it is released when
a process dies, and on PostgreSQL it reaches other machines.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, func, select

from fisherbeads.db.engine import UNAVAILABLE, Database
from fisherbeads.errors import InputError

_POSTGRES_LOCK = 0xF15BEAD6
_CHECK_S = 0.5


def serving(database: Database) -> AbstractContextManager[None]:
    """For as long as a server or worker runs."""
    return _lock(database, True, "A backup is being restored. Start again when that has ended.")


def alone(database: Database) -> AbstractContextManager[None]:
    """For as long as a restore runs."""
    refusal = "A server, worker or other restore is using this database. Stop it first."
    return _lock(database, False, refusal)


def _lock(database: Database, shared: bool, refusal: str) -> AbstractContextManager[None]:
    if database.file:
        return _sqlite_lock(database.file.with_suffix(".lock"), shared, refusal)
    return _postgres_lock(database, shared, refusal)


@contextmanager
def _sqlite_lock(path: Path, shared: bool, refusal: str) -> Iterator[None]:
    """An open transaction on an empty database, which locks alike on every operating system."""
    if not path.exists():
        path.touch(mode=0o600)
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
        try:
            connection.execute("PRAGMA journal_mode=MEMORY")
            connection.execute("BEGIN" if shared else "BEGIN EXCLUSIVE")
            connection.execute("SELECT count(*) FROM sqlite_master")
        except sqlite3.OperationalError as error:
            raise InputError(refusal) from error
        yield


@contextmanager
def _postgres_lock(database: Database, shared: bool, refusal: str) -> Iterator[None]:
    take = func.pg_try_advisory_lock_shared if shared else func.pg_try_advisory_lock
    leaving = threading.Event()

    def hold(connection: Connection) -> bool:
        try:
            return bool(connection.scalar(select(take(_POSTGRES_LOCK))))
        finally:
            connection.rollback()

    def keep(connection: Connection) -> None:
        # A restart of PostgreSQL drops the lock. Taking one that is held already does no harm.
        while not leaving.wait(_CHECK_S):
            with suppress(*UNAVAILABLE):
                hold(connection)

    with ExitStack() as stack:
        connection = stack.enter_context(database.engine.connect())
        stack.callback(connection.invalidate)  # back in the pool, it would keep the lock
        if not hold(connection):
            raise InputError(refusal)
        keeper = threading.Thread(target=keep, args=[connection])
        keeper.start()
        stack.callback(keeper.join)
        stack.callback(leaving.set)
        yield
