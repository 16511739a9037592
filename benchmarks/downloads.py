"""Time the CSV, Excel and MATLAB exports beside release 1.0.0.

    python -m benchmarks.downloads [--share 0.1] [--rounds 3] [--old FOLDER]

The release is taken from this repository's history and installed apart. It simulates and fits 500
people in the demonstration study. This version gets an upgraded copy of that database, with its
own results. Both are then enlarged by repeating those people. Times are CPU seconds of the whole
command, start-up included: the least of the rounds, which alternate between the two.
"""

import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.release import install_release
from fisherbeads.db.tables import StudyRow
from fisherbeads.results import outdated
from fisherbeads.results.current import pool_if_behind
from fisherbeads.settings import ServerSettings
from tests.support.lab import Lab

DISTINCT = 500
SPEED_TARGET, MATLAB_TARGET_MB = 3, 1_024
# The release is left out of the last, where it needs several gigabytes.
CASES = [("xlsx", 2_000, True), ("mat", 2_000, True), ("csv", 10_000, True), ("mat", 10_000, False)]
FILL = """
from benchmarks.scale import Lab, ServerSettings, fill
fill(Lab(ServerSettings()), {})
"""
# A child's peak memory starts at its parent's, so a small process starts each command.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def environment(data: Path) -> dict[str, str]:
    return os.environ | {"FISHERBEADS_DATA_DIR": str(data), "FISHERBEADS_DATABASE_URL": ""}


def upgrade(data: Path) -> None:
    lab = Lab(ServerSettings(data_dir=data, database_url=None))
    with closing(lab.database):
        with lab.database.write() as db:
            outdated.owe_all(db)
        lab.work()
        # As the worker would have. Otherwise the first export would be timed doing it.
        pool_if_behind(lab.database, lab.all(StudyRow)[0].id, lambda *_: None)


def enlarge(data: Path, people: int, distinct: int) -> None:
    """Repeat the first people, with all their rows, under new ids and names."""
    with closing(sqlite3.connect(data / "fisherbeads.db")) as db, db:
        tables = {
            table: [column[1] for column in db.execute(f"PRAGMA table_info({table})")]
            for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        }
        for shift in range(
            db.execute("SELECT count(*) FROM people").fetchone()[0], people, distinct
        ):
            for table, columns in tables.items():
                own = ["id"] if table in ("people", "sessions") else []
                if keys := [name for name in (*own, "session_id", "person_id") if name in columns]:
                    changed = {"id": "NULL"} | {key: f"{key} + {shift}" for key in keys}
                    for name in ("pseudonym", "code", "lookup") if own else ():
                        changed[name] = f"substr({name}, 1, 9) || '{shift // distinct:03}'"
                    values = ", ".join(changed.get(name, f'"{name}"') for name in columns)
                    db.execute(
                        f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {keys[0]} <= ?",
                        [distinct],
                    )


def export(python: Path | str, data: Path, name: str) -> tuple[float, float]:
    """CPU seconds, and the peak of memory in MB."""
    with tempfile.TemporaryDirectory(dir=data.parent) as out:
        command = [python, "-m", "fisherbeads", "export", "demo", "--format", name, "--out", out]
        used = subprocess.check_output([python, "-c", METER, *command], env=environment(data))
    seconds, megabytes = map(float, used.split())
    return seconds, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="of the sizes, for a quick look")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--old", type=Path, help="where the release is, or will be, installed")
    asked, met = parser.parse_args(), True
    distinct = round(DISTINCT * asked.share)
    with tempfile.TemporaryDirectory() as folder:
        release, old, new = asked.old or Path(folder, "1.0.0"), Path(folder, "a"), Path(folder, "b")
        python = install_release(release.resolve())
        fill = [python, "-c", FILL.format(distinct)]
        subprocess.run(fill, cwd=release, env=environment(old), check=True)
        upgrade(shutil.copytree(old, new))
        print("| Export | People | 1.0.0 | Now | Times as fast |\n" + "| --- " * 5 + "|")
        for name, size, compared in CASES:
            people = size // DISTINCT * distinct
            sides = [(python, old)] * compared + [(sys.executable, new)]
            for _, data in sides:
                enlarge(data, people, distinct)
            rounds = [[export(*side, name) for side in sides] for _ in range(asked.rounds)]
            best = [min(side) for side in zip(*rounds, strict=True)]
            cells = [f"{seconds:.1f} s, {megabytes:.0f} MB" for seconds, megabytes in best]
            ratio = best[0][0] / best[-1][0]
            cells = [*cells, f"{ratio:.1f}"] if compared else ["–", *cells, "–"]
            print(f"| {name} | {people:,} | {' | '.join(cells)} |", flush=True)
            met &= ratio >= SPEED_TARGET if compared else best[0][1] <= MATLAB_TARGET_MB
    print(
        f"\nTargets: {SPEED_TARGET} times as fast; MATLAB for 10,000 in {MATLAB_TARGET_MB:,} MB. "
        f"Load now: {os.getloadavg()[0]:.1f}."
    )
    sys.exit(not met)


if __name__ == "__main__":
    main()
