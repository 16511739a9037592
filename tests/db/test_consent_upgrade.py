"""The upgrade keeps the promises that 1.0.0 made, to people whom it had stored."""

import sqlite3
from contextlib import closing
from pathlib import Path

from fisherbeads.db.tables import SessionRow, TrialRow, VariablesRow
from tests.support.lab import Lab, prolific_ids
from tests.test_released_formats import unpack

RELEASE = Path(__file__).parents[1] / "released/1.0.0"
# Sessions 1 and 7 are one person's two waves, and session 8 is that of Prolific's number 3.
AS_IF = """
UPDATE sessions SET status = 'withdrawn' WHERE id = 7;
UPDATE identities SET status = 'RETURNED' WHERE participant_id = '{2:024x}';
UPDATE identities SET consent_revoked = 1 WHERE participant_id = '{7:024x}';
UPDATE sessions SET status = 'no_consent', consented_at = NULL WHERE id = 8;
UPDATE identities SET status = 'RETURNED' WHERE participant_id = '{3:024x}';
""".format(*range(8))


def test_withdrawals_returns_and_refusals_take_effect(settings):
    file = unpack(RELEASE / "fisherbeads.db.gz", settings.data_dir / "fisherbeads.db")
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(AS_IF)
        [trials] = connection.execute("SELECT count(*) FROM trials").fetchone()
    lab = Lab(settings)
    with closing(lab.database):
        withheld = {s.id: s.withheld for s in lab.all(SessionRow) if s.withheld and not s.erased}
        assert withheld == {1: "withdrawn", 7: "withdrawn", 2: "returned", 3: "revoked"}
        assert len(lab.all(TrialRow)) == trials
        assert not lab.stored_ids() & {*prolific_ids(3).values()}
        assert {row.person_id for row in lab.all(VariablesRow)} == {1, 2}
