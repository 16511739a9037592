"""What release 1.0.0 stored of uploads and imports."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from fisherbeads import catalog
from fisherbeads.people import variables
from fisherbeads.studies import study_file
from tests.support.lab import Lab

RELEASED = Path(__file__).parents[1] / "released" / "1.0.0" / "fisherbeads.db.gz"


def test_values_stay_as_they_counted_unshared_and_an_import_is_marked(settings):
    settings.data_dir.mkdir(parents=True, exist_ok=True)
    file = settings.data_dir / "fisherbeads.db"
    file.write_bytes(gzip.decompress(RELEASED.read_bytes()))
    with closing(sqlite3.connect(file)) as connection, connection:
        finished = "SELECT person_id FROM sessions WHERE status = 'completed' AND kind = 'real'"
        [person] = connection.execute(finished).fetchone()
        connection.execute("DELETE FROM variables")
        for wave, iq in ((1, 120), (0, 100)):
            row = person, wave, json.dumps({"iq": iq})
            connection.execute("INSERT INTO variables VALUES (?, ?, ?)", row)
        connection.execute(
            """UPDATE studies SET variables = '{"iq": "number"}', state = 'closed'"""
        )
        connection.execute("UPDATE sessions SET source = 'import'")
        [slug] = connection.execute("SELECT slug FROM studies").fetchone()
    lab = Lab(settings)
    with closing(lab.database), lab.database.read() as db:
        study = catalog.require_study(db, slug)
        layers, content = variables.stored(db, study.id)[person], catalog.current(db, study)
        assert (study.variables, study.shared_variables) == ({"iq": "number"}, [])
    assert [variables.in_wave(layers, wave)["iq"] for wave in (1, 2)] == [120, 100]
    text = study_file.dump(content)
    assert content.imported and "fixation_ms" not in text
    assert study_file.dump(study_file.load(text)) == text
