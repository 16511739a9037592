"""Time every page, download and command of a study, at several sizes.

    python -m benchmarks.scale [PEOPLE ...]

Each size is a fresh cohort in the demonstration study (a questionnaire, 141 fisher trials and 40
beads), recruited and listed as on Prolific. Pages are timed over HTTP on a real server.
"""

import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from statistics import median

import httpx2
from sqlalchemy import update

import fisherbeads
from fisherbeads import catalog
from fisherbeads.db.tables import PersonRow, SessionRow
from fisherbeads.people import identities
from fisherbeads.recruiters import submissions
from fisherbeads.recruiters.prolific_api import Submission
from fisherbeads.sessions import demo
from fisherbeads.settings import ServerSettings
from tests.support.lab import Lab, Person, Researcher, prolific_ids
from tests.support.processes import Server, environment, wait_for

HOME = "/dashboard/studies/demo"
PAGE_TARGET_MS, EXPORT_TARGET_S, EXPORT_TARGET_MB = 300, 30, 500
PAGES = (
    *("", "/people", "/people?sort=progress&page=9", "/people?search=bcd", "/groups", "/review"),
    *("/results", "/download", "/planning", "/team", "/setup/steps/1", "/setup/file"),
)
# Above this, only the targets that are set for the largest studies are measured.
MOST_FOR_EVERYTHING = 2_000
MOST_FOR_PLANNING = 200
# A child's peak memory starts at its parent's, so a small process starts each command.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(f"{time.perf_counter() - start:.2f} s, {peak:.0f} MB")
"""


def fill(lab: Lab, count: int) -> float:
    """Returns the seconds that assessing took for each person."""
    with lab.database.write() as db:
        demo.add_demo(db, count, seed=secrets.randbits(30))
        study = catalog.require_study(db, "demo")
        listed = []
        for person in db.query(PersonRow):
            participant_id = secrets.token_hex(12)
            person.lookup = identities.lookup_of(study, participant_id)
            listed.append(Submission(participant_id, secrets.token_hex(12), "AWAITING REVIEW"))
        db.execute(update(SessionRow).values(kind="real", source="prolific"))
        submissions.store(db, study.id, 1, listed)
    start = time.perf_counter()
    lab.work()
    return (time.perf_counter() - start) / count


def command(lab: Lab, *arguments: object) -> str:
    line = [sys.executable, "-c", TIMER, sys.executable, "-m", "fisherbeads", *map(str, arguments)]
    return subprocess.check_output(line, env=environment(lab.settings), text=True).strip()


def seconds(researcher: Researcher, path: str) -> float:
    start = time.perf_counter()
    researcher.get(path)
    return time.perf_counter() - start


def measure(count: int, folder: Path) -> dict[str, str]:
    lab = Lab(ServerSettings(data_dir=folder / "data", database_url=None))
    found = {"assessing, for each person": f"{fill(lab, count) * 1000:.0f} ms"}
    lab.add_user()
    everything = count <= MOST_FOR_EVERYTHING
    out = folder / "out"
    commands = {
        "--help": ["--help"],
        "user list": ["user", "list"],
        "study add": ["study", "add", "other", "--preset", "both"],
        "backup": ["backup", folder / "backup.db"],
        "export csv": ["export", "demo", "--out", out],
    }
    if everything:
        for name in ("xlsx", "mat", "psychds"):
            commands[f"export {name}"] = ["export", "demo", "--out", out / name, "--format", name]
        for task in ("fisher", "beads"):
            commands[f"fit {task}"] = ["fit", task, out / f"{task}_trials.csv", "--out", out / task]
        commands["compare"] = ["compare", out / "fits.csv", "--task", "beads"]
        commands["simulate"] = ["simulate", "fisher", "--people", count, "--out", out / "simulated"]
        commands["restore"] = ["restore", folder / "backup.db", "--replace"]
        commands["report"] = ["report", "demo", "--out", out]
    if count <= MOST_FOR_PLANNING:
        commands["recover"] = ["recover", "beads", "--people", count, "--out", out / "recovered"]
        commands["power"] = ["power", "fisher", "--sample-sizes", count, "--out", out / "power"]
    found |= {f"`{name}`": command(lab, *arguments) for name, arguments in commands.items()}
    if everything:
        start = time.perf_counter()
        cohort = fisherbeads.simulate("beads", count, seed=secrets.randbits(30))
        found["`fisherbeads.simulate`"] = f"{time.perf_counter() - start:.2f} s"
        start = time.perf_counter()
        fisherbeads.fit("beads", cohort.trials)
        found["`fisherbeads.fit`"] = f"{time.perf_counter() - start:.2f} s"

    with (
        Server(lab.settings, "--no-worker") as server,
        httpx2.Client(base_url=server.url, follow_redirects=True, timeout=600) as client,
    ):
        researcher = Researcher(client)
        researcher.get(f"{HOME}/results")
        start = time.perf_counter()
        lab.work()
        wait_for(lambda: "Participant flow" in researcher.get(f"{HOME}/results").text)
        found["the results page's report"] = f"{time.perf_counter() - start:.1f} s"
        person = re.search(r'(/people/[\w-]+)"', researcher.get(f"{HOME}/people").text)[1]
        pages = {path or "overview": HOME + path for path in PAGES}
        for name, path in ({"studies": "/dashboard", "a person": HOME + person} | pages).items():
            typical = median(seconds(researcher, path) for _ in range(5))
            found[f"page {name}"] = f"{typical * 1000:.0f} ms"
        one = Person(lab, client, prolific_ids(1), "demo").begin()
        trials, saves = cycle(one.trials()), []
        for name in ("participants.csv", "csv.zip"):
            with ThreadPoolExecutor(1) as pool:
                download = pool.submit(seconds, researcher, f"{HOME}/files/{name}")
                while not download.done():
                    start = time.perf_counter()
                    one.send([next(trials)])
                    saves.append(time.perf_counter() - start)
                    time.sleep(0.1)
            found[f"download {name}"] = f"{download.result():.1f} s"
        found["the slowest save meanwhile"] = f"{max(saves) * 1000:.0f} ms"
    return found


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or [20, 200, 2_000, 10_000]
    columns = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(measure(size, Path(folder)))
    print(f"| People | {' | '.join(f'{size:,}' for size in sizes)} |")
    print("| --- " * (len(sizes) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(column.get(name, '–') for column in columns)} |")
    print(
        f"\nTargets at 10,000 people: each page under {PAGE_TARGET_MS} ms; `export csv` under "
        f"{EXPORT_TARGET_S} s and {EXPORT_TARGET_MB} MB. Load now: {os.getloadavg()[0]:.1f}."
    )


if __name__ == "__main__":
    main()
