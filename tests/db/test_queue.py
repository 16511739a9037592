"""The queue's file is disposable: damage to it stops nothing."""

import sqlite3
from contextlib import closing, suppress

import pytest

from fisherbeads.db.queue import Queues
from tests.support.file_modes import assert_private

DAMAGE = {
    "text": lambda whole: b"not a database" * 500,
    "cut": lambda whole: whole[:5_000],
    "zeroed": lambda whole: whole[:4_096] + bytes(len(whole) - 4_096),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("restart", [True, False])
def test_a_damaged_queue_file_is_replaced(lab, running, damage, restart):
    queues = running(closing(Queues(lab.database)))
    queues.send("sessions", "lost")
    queues.close()
    file = lab.settings.data_dir / "fisherbeads-queue.db"
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    if restart:
        queues = running(closing(Queues(lab.database)))
    # As the sweep does, which tries again after an error.
    with suppress(sqlite3.DatabaseError):
        queues.hueys["sessions"].pending_count()
    for lane, huey in queues.hueys.items():
        queues.send(lane, "key")
        assert huey.dequeue().args == ("key",)
    assert_private(file)
