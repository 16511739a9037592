"""One arrival, beside release 1.0.0: python -m benchmarks.arrivals [--old FOLDER]

An arrival fetches the page and its files on a new connection, enrols in a capped study and
consents. The rounds alternate between the two versions, each with its own server and clients.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.release import install_release

ROUNDS, TARGET_REQUESTS, TARGET_RATIO = 3, 10, 3
# Runs in either version. It prints an arrival's requests, its CPU in ms, and the median wait in ms.
RUSH = """
import asyncio, psutil, random, statistics, time
from contextlib import closing
from benchmarks.load_client import Browser, cpu_seconds, serving
from fisherbeads.assets import STATIC
from fisherbeads.web import static_files
from tests.support.lab import prolific_ids

ARRIVALS, SECONDS = 500, 10
apart = [
    path.relative_to(STATIC).as_posix()
    for folder in ("participant", "tasks/fisher", "tasks/beads")
    for path in (STATIC / folder).iterdir()
    if path.suffix in (".js", ".css")
]
files = getattr(static_files, "ARRIVAL_FILES", [*apart, "icon.svg"])

async def arrive(number, port, delay):
    await asyncio.sleep(delay)
    start = time.perf_counter()
    with closing(Browser(port)) as browser:
        for address in ("/s/rush", *map(static_files.static_url, files)):
            await browser.call(address)
        await browser.begin(prolific_ids(number), "rush")
    return time.perf_counter() - start

async def rush(server):
    await arrive(ARRIVALS, server.port, 0)
    web = psutil.Process(server.process.pid)
    cpu = sum(web.cpu_times()[:2])
    delays = [random.uniform(0, SECONDS) for _ in range(ARRIVALS)]
    waits = await asyncio.gather(*(arrive(n, server.port, at) for n, at in enumerate(delays)))
    cost = (sum(web.cpu_times()[:2]) - cpu) / ARRIVALS
    print(len(files) + 3, 1000 * cost, 1000 * statistics.median(waits))

with serving(False) as (lab, server, pids):
    lab.add_study("rush", recruiting={"cap": ARRIVALS + 1})
    before = -1.0
    while (used := cpu_seconds(pids)) - before > 0.3:  # until the worker has loaded its models
        before = used
        time.sleep(2)
    asyncio.run(rush(server))
"""


def rush(python: Path | str, folder: Path) -> list[float]:
    printed = subprocess.check_output([python, "-c", RUSH], cwd=folder, text=True)
    return [float(figure) for figure in printed.split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--old", type=Path, help="A folder to keep release 1.0.0 in")
    with tempfile.TemporaryDirectory() as spare:
        folder = (parser.parse_args().old or Path(spare)).resolve()
        python = install_release(folder)
        rounds = [(rush(python, folder), rush(sys.executable, Path.cwd())) for _ in range(ROUNDS)]
    old, new = (
        [statistics.median(v) for v in zip(*own, strict=True)] for own in zip(*rounds, strict=True)
    )
    for name, (requests, cpu, wait) in (("1.0.0", old), ("This version", new)):
        print(f"{name}: {requests:.0f} requests, {cpu:.1f} ms of CPU, median wait {wait:.0f} ms")
    print(f"CPU ratio {old[1] / new[1]:.2f} (target {TARGET_RATIO})")
    raise SystemExit(new[0] > TARGET_REQUESTS or old[1] / new[1] < TARGET_RATIO)


if __name__ == "__main__":
    main()
