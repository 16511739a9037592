"""The sheets of an xlsx workbook, as rows of text."""

import re
import string
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from fisherbeads.errors import InputError
from fisherbeads.files.padding import padded_cells

MOST_UNPACKED_BYTES = 250_000_000
MOST_CELLS = 10_000_000
CELL_ADDRESS = re.compile(rb"""\sr=["']([A-Z]{1,7})(\d{1,10})["']""")


def read_sheets(path: Path) -> dict[str, CalamineSheet]:
    try:
        _check_size(path)
        with (
            path.open("rb") as file,
            CalamineWorkbook.from_filelike(file) as workbook,
        ):
            return {
                name: workbook.get_sheet_by_name(name, load_merged_cells=False)
                for name in workbook.sheet_names
            }
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise _unreadable(error) from error


def sheet_rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """Every row from the sheet's first, so that they can be counted as Excel numbers them."""
    return (
        ([cell_text(cell) for cell in row] for row in sheet.iter_rows())
        if sheet.height
        else iter(())
    )


def shown_rows(path: Path, sheet: CalamineSheet) -> Iterator[list[str]]:
    """`sheet_rows`, with the leading zeros that Excel shows."""
    padded: dict[int, list[tuple[int, str, int]]] = defaultdict(list)
    try:
        with zipfile.ZipFile(path) as archive:
            for address, before, width in padded_cells(archive, sheet.name):
                letters = address.rstrip(string.digits)
                column = _column_number(letters.encode())
                padded[int(address[len(letters) :])].append((column, before, width))
    except (ParseError, KeyError, ValueError) as error:
        raise _unreadable(error) from error
    # Rows start at the first column that holds anything.
    first_column = sheet.start[1] + 1 if sheet.start else 1
    for number, row in enumerate(sheet_rows(sheet), 1):
        for column, before, width in padded.get(number, ()):
            if 0 <= (at := column - first_column) < len(row) and row[at].isdecimal():
                row[at] = before + row[at].zfill(width)
        yield row


def sheet_names(path: Path) -> list[str]:
    """Of the sheets that hold anything. A text file has none."""
    sheets = read_sheets(path) if zipfile.is_zipfile(path) else {}
    return [name for name, sheet in sheets.items() if sheet.height]


def _unreadable(error: Exception) -> InputError:
    return InputError(f"This is not an xlsx workbook that can be read ({error}).")


def cell_text(cell: object) -> str:
    # Excel keeps the id 7 as the number 7.0.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _check_size(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far out can exhaust the memory."""
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to over {MOST_UNPACKED_BYTES // 10**6} MB. Save it as CSV."
            )
        cells = 0
        for part in archive.infolist():
            columns, rows, end = {b""}, 0, b""
            with archive.open(part) as content:
                while block := content.read(1 << 20):
                    addresses = CELL_ADDRESS.findall(end + block)
                    columns.update(letters for letters, _ in addresses)
                    rows = max([rows, *(int(row) for _, row in addresses)])
                    end = block[-32:]
            cells += rows * max(map(_column_number, columns))
    if cells > MOST_CELLS:
        raise InputError(
            f"The workbook's sheets span over {MOST_CELLS:,} cells. Delete stray cells far below "
            "or beside the table, or save it as CSV."
        )


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number
