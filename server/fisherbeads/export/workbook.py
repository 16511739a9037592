"""Tables as an Excel workbook, in which text stays text."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from fisherbeads.export.about import about, definitions
from fisherbeads.export.dataset import Dataset
from fisherbeads.export.table import ExportTable, codebook

SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767


def write_workbook(tables: Iterable[ExportTable], path: Path, sheet_rows: int = SHEET_ROWS) -> None:
    """A table that outgrows its sheet goes on in `name 2`, `name 3`, and so on."""
    options = {"constant_memory": True, "use_zip64": True, "tmpdir": path.parent}
    with Workbook(path, options) as book:
        for table in tables:
            sheet, sheets, line = _add_sheet(book, table, table.name), 1, 0
            for row in table.rows():
                line += 1
                if line == sheet_rows:
                    sheets, line = sheets + 1, 1
                    sheet = _add_sheet(book, table, f"{table.name} {sheets}")
                for place, value in enumerate(row):
                    if isinstance(value, str):
                        sheet.write_string(line, place, value)
                    elif value is not None:
                        sheet.write_number(line, place, value)


def _add_sheet(book: Any, table: ExportTable, name: str) -> Any:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for place, column in enumerate(table.columns):
        sheet.set_column(place, place, max(13, len(column) + 2))
        sheet.write_string(0, place, column, bold)
    return sheet


def write(data: Dataset, folder: Path) -> None:
    lines = [
        {"file": name, "line": line[start : start + _CELL_CHARACTERS]}
        for name, text in ({"README": about(data)} | definitions(data)).items()
        for line in text.splitlines()
        for start in range(0, len(line) or 1, _CELL_CHARACTERS)
    ]
    notes = ExportTable("about", {"file": "", "line": ""}, lambda: lines)
    tables = data.tables()
    write_workbook([*tables, codebook(tables), notes], folder / f"{data.study.slug}.xlsx")
