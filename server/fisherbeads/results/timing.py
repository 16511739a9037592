"""How a step's trials were timed and seen, in a few numbers."""

from collections.abc import Sequence
from statistics import median

from fisherbeads.tasks.contract.step import Row, Step

_MARKS = {
    "mistimed": "Trials off by more than a frame",
    "hidden": "Trials with the tab hidden",
    "focus_lost": "Trials with focus lost",
    "interrupted": "Trials interrupted by a reload",
}


def timing_summary(step: Step, rows: Sequence[Row]) -> dict[str, float]:
    def values(column: str) -> list[float]:
        return [row[column] for row in rows if row.get(column) is not None]

    medians = {"rt_ms": "Median answer time (ms)", "refresh_hz": "Refresh rate (Hz)"}
    # A stage is timed if the step has a setting of the same name.
    for column in filter(type(step).model_fields.__contains__, step.answer_type.model_fields):
        stage = column.removesuffix("_ms").capitalize()
        medians[column] = f"{stage}: median ms, of {getattr(step, column)} planned"
    summary = {
        label: median(found) for column, label in medians.items() if (found := values(column))
    }
    return summary | {
        label: sum(found) for column, label in _MARKS.items() if (found := values(column))
    }
