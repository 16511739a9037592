"""Tables as an Excel workbook, in which text stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from fisherbeads.export import cells, workbook_parts
from fisherbeads.export.about import about, definitions
from fisherbeads.export.dataset import Dataset
from fisherbeads.export.table import Batch, ExportTable, codebook

SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_SHEET_NAME_LENGTH = 31
# Excel keeps no more digits of a number.
_LONG_INTEGER = re.compile(r"-?\d{16,}")
# What XML cannot hold is written as _xHHHH_, so text that looks like that must be escaped too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4})")


def write_workbook(tables: Iterable[ExportTable], path: Path, sheet_rows: int = SHEET_ROWS) -> None:
    """A table that outgrows its sheet goes on in `name 2`, `name 3`, and so on.

    The XML is written here, a column at a time: libraries take a call for each cell, which is
    far slower.
    """
    names: list[str] = []
    strings = _SharedStrings()
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for table in tables:
            pieces = _pieces(table, sheet_rows - 1)
            piece = next(pieces, None)
            for sheet in count():
                ending = f" {sheet + 1}" if sheet else ""
                names.append(table.name[: _SHEET_NAME_LENGTH - len(ending)] + ending)
                with book.open(workbook_parts.sheet_path(len(names)), "w") as file:
                    widths = (min(max(13, len(name) + 2), 255) for name in table.columns)
                    file.write(workbook_parts.sheet_start(widths).encode())
                    file.write(_rows([[name] for name in table.columns], 1, strings, ' s="1"'))
                    while piece and piece[0] == sheet:
                        file.write(_rows(piece[2], piece[1] + 2, strings))
                        piece = next(pieces, None)
                    file.write(workbook_parts.SHEET_END.encode())
                if piece is None:
                    break
        for name, text in workbook_parts.around(names, map(_escaped, strings)).items():
            book.writestr(name, text)


class _SharedStrings(dict[str, int]):
    """A cell holds only the number of its text, in order of first use."""

    def __missing__(self, text: str) -> int:
        return self.setdefault(text, len(self))


def _pieces(table: ExportTable, room: int) -> Iterator[tuple[int, int, Batch]]:
    """Batches that do not cross sheets, each after its sheet and the rows above it there."""
    done = 0
    for batch in table.batches():
        while batch[0]:
            sheet, above = divmod(done, room)
            piece = [column[: room - above] for column in batch]
            yield sheet, above, piece
            done += len(piece[0])
            batch = [column[room - above :] for column in batch]


def _rows(batch: Batch, first: int, strings: _SharedStrings, style: str = "") -> bytes:
    lines = list(map(str, range(first, first + len(batch[0]))))
    parts = [[f'<row r="{line}">' for line in lines]]
    for place, column in enumerate(batch):
        letters = _letters(place)
        parts.append(
            [
                f'<c r="{letters}{line}"{style}{content}</v></c>' if content else ""
                for line, content in zip(lines, _contents(column, strings), strict=True)
            ]
        )
    return ("</row>".join(map("".join, zip(*parts, strict=True))) + "</row>").encode()


def _contents(column: Sequence[Any], strings: _SharedStrings) -> list[str]:
    """For each cell, its XML from its type to its value. Nothing for an empty one."""

    def text(value: str) -> str:
        return f' t="s"><v>{strings[value]}' if value else ""

    def number(digits: str) -> str:
        return text(digits) if _LONG_INTEGER.fullmatch(digits) else f"><v>{digits}"

    if numbers := cells.as_numbers(column):
        forms = {digits: digits and number(digits) for digits in set(numbers)}
        return list(map(forms.__getitem__, numbers))
    return cells.each(column, text, number)


def _letters(place: int) -> str:
    """A, B, ... Z, AA, AB, ..."""
    before, last = divmod(place, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


def _escaped(text: str) -> str:
    return escape(_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:_CELL_CHARACTERS]))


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
