"""Versions that release 1.0.0 stored get the ids of their steps and items."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from fisherbeads import catalog
from tests.support.lab import Lab

RELEASED = Path(__file__).parents[1] / "released" / "1.0.0" / "fisherbeads.db.gz"


def test_renamed_steps_are_joined_and_replaced_ones_kept_apart(settings):
    settings.data_dir.mkdir(parents=True, exist_ok=True)
    file = settings.data_dir / "fisherbeads.db"
    file.write_bytes(gzip.decompress(RELEASED.read_bytes()))
    with closing(sqlite3.connect(file)) as connection, connection:
        [stored] = connection.execute("SELECT definition FROM study_versions").fetchone()
        content = json.loads(stored) | {"counterbalance": []}
        scale, beads = content["steps"][0], content["steps"][3]
        first, second, *rest, last = scale["wording"]
        edits = [
            {"name": "sure", "wording": [second, first, *rest, last.replace("sure", "shure")]},
            {"wording": [f"Something else, number {number}" for number in range(20)]},
        ]
        beads["name"] = "jars"
        for version, edit in enumerate(edits, 3):
            scale.update(edit)
            row = (version, json.dumps(content))
            connection.execute("INSERT INTO study_versions VALUES (1, ?, ?, '2026-01-01')", row)
        connection.execute("UPDATE studies SET version = 4")
    lab = Lab(settings)
    with closing(lab.database), lab.database.read() as db:
        second, third, fourth = (catalog.definition(db, 1, version).steps for version in (2, 3, 4))
    assert [step.key for step in second] == [step.key for step in third]
    assert third[0].item_ids == {"item1": "item2", "item2": "item1"}
    assert [step.key for step in fourth] == ["sure", "pdi", "fisher", "beads", "draws"]
