"""A table that is written row by row, with what its columns mean."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from fisherbeads.tasks.contract.step import Row


@dataclass(frozen=True)
class ExportTable:
    name: str
    columns: Mapping[str, str]
    records: Callable[[], Iterable[Row]]
    # Free text and exact times, which a shared dataset leaves out.
    private: frozenset[str] = frozenset()

    def rows(self) -> Iterator[list[Any]]:
        """Values in the order of the columns, with booleans as 0 and 1."""
        names = list(self.columns)
        for record in self.records():
            yield [1 if v is True else 0 if v is False else v for v in map(record.get, names)]

    def shareable(self) -> "ExportTable":
        columns = {name: text for name, text in self.columns.items() if name not in self.private}
        return ExportTable(self.name, columns, self.records)


def codebook(tables: Iterable[ExportTable]) -> ExportTable:
    entries = [
        {"table": table.name, "column": name, "meaning": meaning}
        for table in tables
        for name, meaning in table.columns.items()
    ]
    columns = {"table": "The table", "column": "Its column", "meaning": "What the column holds"}
    return ExportTable("codebook", columns, lambda: entries)
