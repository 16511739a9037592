"""Tables as CSV files."""

import re
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from fisherbeads.export import cells
from fisherbeads.export.about import about, definitions
from fisherbeads.export.dataset import Dataset
from fisherbeads.export.table import Batch, ExportTable, codebook
from fisherbeads.files.csv_text import as_text

_BLOCK = 1 << 20
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def write_csv(table: ExportTable, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(map(_text, table.columns)) + "\r\n")
        for batch in table.batches():
            lines = map(",".join, zip(*_fields(batch), strict=True))
            file.write("\r\n".join(lines) + "\r\n")


def _fields(batch: Batch) -> Iterator[list[str]]:
    """The columns as text. Neighbouring numbers come as one, which saves making each a string."""
    for _, neighbours in groupby(batch, lambda column: isinstance(column[0], str)):
        columns = list(neighbours)
        if numbers := cells.as_numbers(*columns):
            yield numbers
        else:
            yield from (cells.as_numbers(one) or cells.each(one, _text, str) for one in columns)


def _text(text: str) -> str:
    text = as_text(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def write_csv_for_excel(table: ExportTable, path: Path) -> None:
    """Excel garbles accents in a file without a byte-order mark, and some other programs trip on
    the mark. So only a file that needs one gets it."""
    write_csv(table, path)
    with path.open("rb") as plain:
        if all(block.isascii() for block in iter(lambda: plain.read(_BLOCK), b"")):
            return
        plain.seek(0)
        with (marked := path.with_suffix(".part")).open("wb") as file:
            file.write(BOM_UTF8)
            shutil.copyfileobj(plain, file)
    marked.replace(path)


def write_texts(texts: dict[str, str], folder: Path) -> None:
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")


def write(data: Dataset, folder: Path) -> None:
    tables = data.tables()
    for table in (*tables, codebook(tables)):
        write_csv_for_excel(table, folder / f"{table.name}.csv")
    write_texts({"README.txt": about(data)} | definitions(data), folder)
