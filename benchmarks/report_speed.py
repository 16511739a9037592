"""How long a full report takes: python -m benchmarks.report_speed [PEOPLE ...]

The study has both tasks, two questionnaires, two groups, two traits and a covariate. One person in
ten is excluded, so both views are computed. A fresh process does the work, so imports count.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_SECONDS = {200: 15, 2000: 90}


def write(folder: Path) -> None:
    from fisherbeads.analysis.options import ReportOptions
    from fisherbeads.analysis.report import build_report
    from fisherbeads.document.html import write_report

    data = pickle.loads((folder / "study.pickle").read_bytes())
    options = ReportOptions(group="diagnosis", traits=["aq_total", "pdi_total"], covariates=["age"])
    report = build_report(data, options)
    size = write_report(report, folder).stat().st_size / 1e6
    print(f"{len(report.plots())} figures, {len(report.tables())} tables, HTML of {size:.0f} MB")


def measure(people: int) -> bool:
    from fisherbeads.tasks.beads.step import BeadsStep
    from fisherbeads.tasks.fisher.step import FisherStep
    from tests.analysis.simulated import questionnaire, simulate_study

    steps = [
        FisherStep(),
        BeadsStep(),
        questionnaire("aq", "AQ-50"),
        questionnaire("pdi", "PDI-21"),
    ]
    data = simulate_study(steps, people - people // 3, people // 3)
    data.people.loc[::10, ["included", "exclusion"]] = 0, "failed attention check"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.pickle").write_bytes(pickle.dumps(data))
        started, before = time.perf_counter(), os.times()
        subprocess.run([sys.executable, "-m", __spec__.name, "--write", folder], check=True)
        seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{people} people: {seconds:.1f} s ({cpu:.1f} s of CPU)", flush=True)
    return seconds < TARGET_SECONDS.get(people, float("inf"))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        write(Path(sys.argv[2]))
    else:
        met = [measure(int(people)) for people in sys.argv[1:] or TARGET_SECONDS]
        sys.exit(0 if all(met) else "A report took longer than its target.")
