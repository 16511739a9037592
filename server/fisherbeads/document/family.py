"""A table of tests, with their p values adjusted together."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ParamSpec

from scipy import stats

from fisherbeads.document.records import Cell, Column, Item, Sentence, Table
from fisherbeads.stats.testable import Result, Untestable

ADJUSTED = "p (adjusted)"
Arguments = ParamSpec("Arguments")


@dataclass
class Family:
    """Collects rows. A test that cannot be run leaves a sentence in place of its row.

    `headings` name the leading columns, which say what each row tests.
    """

    id: str
    title: str
    headings: Sequence[str]
    note: str
    # False if the results bring their own adjusted p.
    adjust: bool = True
    rows: list[Result] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    _untested: dict[str, list[str]] = field(default_factory=dict)

    def add(
        self,
        names: Sequence[str],
        test: Callable[Arguments, Result | list[Result]],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> None:
        try:
            outcome = test(*args, **kwargs)
            results = outcome if isinstance(outcome, list) else [outcome]
            cells = (cell for result in results for cell in result.values())
            if not all(math.isfinite(cell) for cell in cells if isinstance(cell, float)):
                raise Untestable("the test has no finite result for these values")
        except Untestable as reason:
            self._untested.setdefault(str(reason), []).append(" and ".join(names))
        else:
            self.rows += [dict(zip(self.headings, names, strict=True)) | r for r in results]

    def items(self) -> list[Item]:
        """The table; or if it has no rows, why; or nothing if no test was added."""
        reasons = [
            f"Not tested, because {reason}{': ' + '; '.join(names) if any(names) else ''}."
            for reason, names in self._untested.items()
        ]
        if not self.rows:
            text = " ".join([f"{self.title}.", *reasons])
            return [Sentence(text=text, notice=True)] if reasons else []
        rows, note = self.rows, self.note
        if self.adjust:
            tested = [row for row in rows if row["p"] is not None]
            adjusted = iter(stats.false_discovery_control([row["p"] for row in tested]))
            rows = [row | {ADJUSTED: None if row["p"] is None else next(adjusted)} for row in rows]
            tests = "1 test" if len(tested) == 1 else f"{len(tested)} tests"
            note += f" Adjusted p: Benjamini-Hochberg over this table’s {tests}."
        return [table(self.id, self.title, rows, [note, *self.remarks, *reasons])]


def table(id: str, title: str, rows: Sequence[Result], notes: Sequence[str] = ()) -> Table:
    """A table from rows that have the same headings, each column styled by what it holds."""
    return Table(
        id=id,
        title=title,
        columns=[_column(heading, [row[heading] for row in rows]) for heading in rows[0]],
        rows=[list(row.values()) for row in rows],
        notes=list(notes),
    )


def _column(heading: str, cells: list[Cell]) -> Column:
    if any(isinstance(cell, str) for cell in cells):
        return Column(label=heading, style="text")
    if heading == "p" or heading.startswith("p ("):
        return Column(label=heading, style="p")
    if all(isinstance(cell, int | None) for cell in cells):
        return Column(label=heading, style="count")
    if heading in {"τ", "rho", "r", "η²", "Partial η²", "CLES", "β", "R²", "W", "Cramér’s V"}:
        return Column(label=heading, style="effect")
    if heading == "U":
        return Column(label=heading, style="exact")
    return Column(label=heading, style="factor" if heading.startswith("BF") else "number")
