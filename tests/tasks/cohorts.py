"""People for the tests of the tasks' numerical side."""

from pathlib import Path
from random import Random

import pandas as pd

REFERENCE = Path(__file__).parents[1] / "reference"


def reference(name):
    return pd.read_csv(REFERENCE / f"{name}.csv")


def stored_rows(step, seed=1, group=0):
    """A simulated person's rows, by the way that a browser's answers take."""
    plan = step.plan(Random(seed))
    sent = step.scoring().respond(step, plan, seed, group)
    answers = {index: step.accept(index, answer) for index, answer in sent.items()}
    assert not step.pending(plan, answers)
    return list(step.rows(plan, answers))


def assess(step, rows):
    return step.scoring().assess(step, rows)


def levels(step, rows):
    return {flag.flag: flag.level for flag in assess(step, rows).flags}


def changed(rows, count=None, **values):
    """The rows, with new values (or functions of the row) in the last `count` of them."""
    kept = 0 if count is None else len(rows) - count
    return rows[:kept] + [
        row | {name: new(row) if callable(new) else new for name, new in values.items()}
        for row in rows[kept:]
    ]
