"""How soon the Results page shows something: python -m benchmarks.results_page FOLDER PEOPLE

A real server and worker, at rest, get a researcher's first request for the page. The study is the
demonstration one, with a tenth of its people excluded. It is made in FOLDER unless it is there
already. To compare with release 1.0.0, run this file in a checkout of that release first, and
then here on the same FOLDER.
"""

import secrets
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil
from sqlalchemy import delete, update

from fisherbeads.db.tables import JobRow, SessionRow
from fisherbeads.sessions import demo
from fisherbeads.settings import ServerSettings
from tests.support.lab import Lab, Researcher
from tests.support.processes import Server, wait_for

PAGE = "/dashboard/studies/demo/results"
REST_S = 30


def cpu_seconds(server: Server) -> float:
    """Of the server and all that it has started, ended or not."""
    root, total = psutil.Process(server.process.pid), 0.0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def prepare(folder: Path, people: int) -> Lab:
    new = not folder.exists()
    lab = Lab(ServerSettings(data_dir=folder / "data", database_url=None))
    if new:
        lab.add_user()
        with lab.database.write() as db:
            demo.add_demo(db, people, seed=secrets.randbits(30))
    return lab


def measure(lab: Lab) -> None:
    def at_rest() -> bool:
        time.sleep(2)
        return not lab.all(JobRow, JobRow.state.in_(["owed", "running"]))

    with (
        Server(lab.settings) as server,
        httpx2.Client(base_url=server.url, follow_redirects=True, timeout=600) as client,
    ):
        for _ in range(2):
            time.sleep(REST_S)
            wait_for(at_rest, 7_200)
        with lab.database.write() as db:
            db.execute(delete(JobRow).where(JobRow.kind == "report"))
            db.execute(update(SessionRow).where(SessionRow.id % 10 == 0).values(included=False))
        researcher = Researcher(client)
        started, used = time.perf_counter(), cpu_seconds(server)
        page = researcher.get(PAGE).text
        progress, seen = page.partition('data-job="')[2].partition('"')[0], None
        waiting = {
            "first view": lambda: "Participant flow" in page,
            "findings": lambda: "Participant flow" in page and "is being fitted" not in page,
            "whole report": lambda: "data-job" not in page,
        }
        while waiting:
            time.sleep(0.2)
            job = client.get(progress).json()
            if seen != (seen := (job["state"] in ("done", "failed"), job.get("size"))):
                page = researcher.get(PAGE, ready=1).text
            for name in [name for name, reached in waiting.items() if reached()]:
                seconds, cpu = time.perf_counter() - started, cpu_seconds(server) - used
                print(f"{name}: {seconds:.1f} s ({cpu:.1f} s of CPU)", flush=True)
                del waiting[name]


if __name__ == "__main__":
    measure(prepare(Path(sys.argv[1]), int(sys.argv[2])))
