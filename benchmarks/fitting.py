"""Speed and memory of `fisherbeads fit`, beside a plain SciPy fit with 8 starts.

OPENBLAS_NUM_THREADS=1 python benchmarks/fitting.py [--large]
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest import mock

import compiled_fits
import own_models
import scipy_fits

from fisherbeads.api.trial_files.reader import read_trials
from fisherbeads.cli import main
from fisherbeads.modeling.records import Model
from fisherbeads.tasks import registry
from fisherbeads.tasks.contract.modelled import modelled
from fisherbeads.tasks.contract.observations import Observations
from fisherbeads.tasks.contract.trials import Trials

ROUNDS, PEOPLE, BASELINE_PEOPLE = 3, 1_000, 6


def run(*arguments: object) -> tuple[float, float]:
    """A whole command's seconds on the clock, and its peak memory in MB (on Linux)."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "fisherbeads", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def cohort(task: str, people: int, folder: Path) -> Path:
    run(
        "simulate",
        task,
        "--people",
        people,
        "--seed",
        time.time_ns(),
        "--out",
        folder / str(people),
    )
    return folder / str(people) / f"{task}_trials.csv"


def engine_ms(task: str, file: Path, out: Path) -> float:
    """CPU time per person in all threads, from file to file."""
    started = time.process_time()
    with contextlib.redirect_stdout(None):
        main(["fit", task, str(file), "--out", str(out)], standalone_mode=False)
    return (time.process_time() - started) / PEOPLE * 1000


def baseline_ms(task: str, people: list[Trials]) -> float:
    """CPU time per person in this thread alone, for the estimates alone."""
    models, problem = scipy_fits.TASKS[task]
    started = time.thread_time()
    for trials in people:
        for model in models:
            scipy_fits.lowest(problem(model, trials), starts=8)
    return (time.thread_time() - started) / len(people) * 1000


def compiled_baseline_ms(task: str, people: list[Trials]) -> float:
    """The same search on our compiled objective, with a compiled gradient."""
    (names, problem), scorer = scipy_fits.TASKS[task], modelled(task)[1]
    started = time.thread_time()
    for trials in people:
        data = Observations(scorer, trials)
        for name in names:
            compiled_fits.lowest(scorer.model(name), data, problem(name, trials), starts=8)
    return (time.thread_time() - started) / len(people) * 1000


def without_rivals_ms(task: str, file: Path, out: Path) -> float:
    """The same for just the models that the baseline fits."""
    kept = tuple(m for m in registry.models()[task] if m.name in scipy_fits.TASKS[task][0])
    with mock.patch.object(registry, "models", return_value={task: kept}):
        return engine_ms(task, file, out)


def model_ms(model: Model, people: list[Trials]) -> float:
    """CPU time per person for one model alone, from trials in memory."""
    task = modelled(model.task)[1]
    task.prepare(model)
    started = time.thread_time()
    for trials in people:
        task.fit(model, Observations(task, trials))
    return (time.thread_time() - started) / len(people) * 1000


def measure(task: str, folder: Path) -> None:
    file = cohort(task, PEOPLE, folder)
    people = [visit.trials for visit in read_trials(registry.TASKS[task], file).visits]
    engine_ms(task, file, folder)
    compiled_baseline_ms(task, people[:1])
    rounds = [
        (
            without_rivals_ms(task, file, folder),
            engine_ms(task, file, folder),
            baseline_ms(task, people[at::ROUNDS][:BASELINE_PEOPLE]),
            compiled_baseline_ms(task, people[at::ROUNDS][:BASELINE_PEOPLE]),
        )
        for at in range(ROUNDS)
    ]
    ours, everything, baseline, compiled = map(median, zip(*rounds, strict=True))
    print(f"{task}: {ours:.2f} ms a person; SciPy {baseline:.0f} ms; {baseline / ours:.0f} times")
    print(f"{task}: SciPy on our objective {compiled:.0f} ms; {compiled / ours:.0f} times")
    print(f"{task}: with the rivals {everything:.2f} ms, {everything / ours - 1:+.0%}")
    for own, peer in own_models.PAIRS:
        if own.task == task:
            times = [[model_ms(m, people[:200]) for m in (own, peer)] for _ in range(3)]
            mine, theirs = map(median, zip(*times, strict=True))
            print(f"{task}: {own.name} {mine:.2f} ms, {mine / theirs:.1f} times {peer.name}")
    for count in (200, 20_000) if "--large" in sys.argv else ():
        seconds, megabytes = run("fit", task, cohort(task, count, folder), "--out", folder)
        print(f"{task}: {count:,} people as a whole command: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    for name in scipy_fits.TASKS:
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, Path(scratch))
