"""Tables as Excel, R, SPSS and MATLAB save them, read as text so that ids stay as typed."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count, islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fisherbeads.errors import InputError, OptionName
from fisherbeads.files.cells import tidy
from fisherbeads.files.workbooks import cell_text, read_sheets, sheet_rows, shown_rows

MOST_BYTES = 2_000_000_000
MOST_COLUMNS = 20_000
# `read_table` holds all cells as text. `read_chunks` has no such limit.
MOST_TABLE_CELLS = 5_000_000
CHUNK_CELLS = 200_000
HEADER_WITHIN_ROWS = 60
SEPARATORS = "\t;,| "

QUALTRICS_LABELS = {("StartDate", "Start Date"), ("ResponseId", "Response ID")}

Cells = list[str]

# jsPsych can keep a picture or a mouse trace in one cell.
csv.field_size_limit(50_000_000)


class EmptyFile(InputError):
    pass


def column_key(name: object) -> str:
    """A column's name without what programs and people change: case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", str(name)).casefold()


def read_table(
    path: Path | str, hint: Collection[str] = (), sheet: str | None = None, encoding: str = "utf-8"
) -> pd.DataFrame:
    """The table's cells as tidied text, indexed by the row numbers that the user sees.

    `hint` names columns by which to find the header and the sheet. Title rows above the header,
    blank rows and unnamed columns are left out. The file's content decides its format.
    """
    return whole_table(read_chunks(path, hint, sheet, encoding))


def whole_table(chunks: Iterable[pd.DataFrame], number_repeats: bool = False) -> pd.DataFrame:
    """With `number_repeats`, a second column Q3 becomes Q3_2. Otherwise it is refused."""
    parts, cells = [], 0
    for chunk in chunks:
        cells += chunk.size
        if cells > MOST_TABLE_CELLS:
            raise InputError(f"The table has over {MOST_TABLE_CELLS:,} cells.")
        names = [tidy(str(name)) for name in chunk.columns]
        if not number_repeats and (
            twice := [n for n, times in Counter(names).items() if times > 1]
        ):
            raise InputError(f"Two columns are called {twice[0]!r}. Rename one.")
        columns = {name: _tidied(chunk.iloc[:, at]) for at, name in enumerate(_numbered(names))}
        parts.append(pd.DataFrame(columns, chunk.index, dtype=object))
    table = pd.concat(parts).fillna("").astype(str)
    return table if table.index.is_unique else table.set_axis(range(1, len(table) + 1))


def _tidied(cells: pd.Series) -> NDArray[np.object_]:
    codes, found = pd.factorize(cells)
    texts = [tidy(cell_text(cell)) for cell in found.tolist()]
    tidied: NDArray[np.object_] = np.array([*texts, ""], dtype=object)[codes]
    return tidied


def _numbered(names: Sequence[str]) -> Iterator[str]:
    taken, seen = set(names), Counter[str]()
    for name in names:
        seen[name] += 1
        if seen[name] > 1:
            name = next(f"{name}_{n}" for n in count(seen[name]) if f"{name}_{n}" not in taken)
            taken.add(name)
        yield name


def read_chunks(
    path: Path | str, hint: Collection[str] = (), sheet: str | None = None, encoding: str = "utf-8"
) -> Iterator[pd.DataFrame]:
    """`read_table` piece by piece and untidied, for files too large to hold as text."""
    path, keys = Path(path), set(map(column_key, hint))
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"The file is over {MOST_BYTES // 10**9} GB. Split it by participant.")
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"PK\3\4":
        yield from _chunks(_workbook_rows(path, keys, sheet), keys)
    elif start in (b"\xd0\xcf\x11\xe0", b"$FL2", b"$FL3", b"MATL"):
        raise InputError("This is an xls, SPSS, MATLAB or locked file. Save it as CSV or xlsx.")
    else:
        yield from _chunks(_text_rows(path, keys, encoding), keys)


def _workbook_rows(path: Path, keys: set[str], wanted: str | None) -> Iterator[Cells]:
    sheets = read_sheets(path)
    if wanted:
        if wanted not in sheets:
            raise InputError(f"There is no sheet {wanted!r}, only {', '.join(sheets)}.")
        return shown_rows(path, sheets[wanted])
    matches = {
        name: _most_matches(islice(sheet_rows(sheet), HEADER_WITHIN_ROWS), keys)
        for name, sheet in sheets.items()
        if sheet.height
    }
    best = [name for name, count in matches.items() if count == max(matches.values())]
    if len(best) > 1 and matches[best[0]]:
        raise InputError(
            f"The sheets {best[0]!r} and {best[1]!r} both hold such a table. Name one with ",
            OptionName("sheet"),
            ".",
        )
    return shown_rows(path, sheets[best[0]]) if best else iter(())


def _text_rows(path: Path, keys: set[str], encoding: str) -> Iterator[Cells]:
    try:
        with path.open(encoding=encoding, newline="") as file:
            # Where files were joined, each brings its byte-order mark.
            lines = (line.removeprefix("\ufeff") for line in file)
            opening = list(islice(lines, HEADER_WITHIN_ROWS))
            separator = max(SEPARATORS, key=lambda mark: _merit(opening, mark, keys))
            rows = _split(chain(opening, lines), separator, strict=True)
            # R's write.table numbers its rows in a column that the header leaves out.
            if separator in "\t " and _has_row_names(list(_split(opening, separator))):
                yield ["", *next(rows)]
            yield from rows
    except UnicodeError as error:
        raise InputError(
            f"The file's encoding is not {encoding}. Save it as CSV UTF-8 or as xlsx, or give ",
            OptionName("encoding"),
            ", such as cp1252 or utf-16.",
        ) from error
    except LookupError as error:
        raise InputError(f"There is no text encoding called {encoding!r}.") from error
    except csv.Error as error:
        raise InputError(f"The file has a stray or unclosed quote mark ({error}).") from error


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[Cells]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _merit(lines: Sequence[str], separator: str, keys: set[str]) -> tuple[int, int]:
    """How well a separator fits: the known names that it reveals, then the rows of one width."""
    rows = list(_split(lines, separator))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    matches = _most_matches(rows, keys)
    if separator == " ":
        # Titles and column names hold spaces too, so it takes a table of one width to count.
        # Even then it yields to any separator that reveals a name: "Participant id" has two.
        return (1, -1) if matches > 1 and len(widths) <= 2 else (-1, -1)
    return matches, max(widths.values(), default=0)


def _has_row_names(rows: list[Cells]) -> bool:
    return len(rows) > 1 and all(len(row) == len(rows[0]) + 1 and row[-1] for row in rows[1:])


def _matches(row: Cells, keys: set[str]) -> int:
    return len(keys.intersection(map(column_key, row))) if keys else 0


def _most_matches(rows: Iterable[Cells], keys: set[str]) -> int:
    return max((_matches(row, keys) for row in rows), default=0)


def _header_position(opening: list[Cells], keys: set[str]) -> int:
    """The first row with the most known names among the rows that are too full to be titles."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in opening]
    if not any(filled):
        raise EmptyFile("The file is empty.")
    return max(
        range(len(opening)),
        key=lambda at: (_matches(opening[at], keys), filled[at] > max(filled) / 2),
    )


def _label_rows(opening: list[Cells], position: int) -> tuple[int, int]:
    """The header's position, and how many rows below it describe the columns, as Qualtrics' do."""
    filled = [at for at, row in enumerate(opening) if "".join(row).strip()]
    own = filled.index(position)
    for at in range(max(own, 2), min(own + 3, len(filled))):
        if any(cell.startswith('{"ImportId"') for cell in opening[filled[at]]):
            return filled[at - 2], filled[at] - filled[at - 2]
    # Its workbooks have the questions' wording, but no row of import ids.
    for above, below in pairwise(filled[max(own - 1, 0) : own + 2]):
        if QUALTRICS_LABELS & set(zip(opening[above], opening[below], strict=False)):
            return above, below - above
    return position, 0


class _Header:
    def __init__(self, cells: Cells, keys: set[str]) -> None:
        self.width = len(cells)
        if self.width > MOST_COLUMNS:
            raise InputError(f"The table has over {MOST_COLUMNS:,} columns.")
        self._places = [place for place, name in enumerate(cells) if name.strip()]
        self._names = [cells[place].strip() for place in self._places]
        self._cells = cells
        self._known = [cell for cell in cells if column_key(cell) in keys]
        # Looking for one cell is quick enough to do in every row.
        self.anchor = (self._known or [cells[self._places[0]]])[0]

    def comes_again(self, row: Cells) -> bool:
        """As it does where files were joined, perhaps with other columns or in another order."""
        again = set(self._known).intersection(row)
        return sorted(row) == sorted(self._cells) or len(again) > max(len(self._known) / 2, 1)

    def frame(self, cells: Cells, row_numbers: list[int]) -> pd.DataFrame:
        block = np.array(cells, dtype=object).reshape(-1, self.width)[:, self._places]
        return pd.DataFrame(block, np.array(row_numbers, dtype=int), self._names, dtype=object)


def _chunks(rows: Iterator[Cells], keys: set[str]) -> Iterator[pd.DataFrame]:
    opening = list(islice(rows, HEADER_WITHIN_ROWS))
    position, labels = _label_rows(opening, _header_position(opening, keys))
    heading, start = opening[position], position + 1 + labels
    header = _Header(heading, keys)
    cells: Cells = []
    row_numbers: list[int] = []
    for number, row in enumerate(chain(opening[start:], rows), start + 1):
        if not "".join(row).strip() or row == heading or (labels and row in opening[:start]):
            continue
        another = header.anchor in row and header.comes_again(row)
        if another or len(cells) >= CHUNK_CELLS:
            yield header.frame(cells, row_numbers)
            cells, row_numbers = [], []
        if another:
            heading, header = row, _Header(row, keys)
            continue
        if len(row) != header.width:
            if "".join(row[header.width :]).strip():
                raise InputError(
                    f"Row {number} has more cells than the header's {header.width}. "
                    "A cell that holds the separator needs quote marks."
                )
            row = (row + [""] * header.width)[: header.width]
        cells += row
        row_numbers.append(number)
    yield header.frame(cells, row_numbers)
