"""The download formats. Each is a module with `write(data, folder)`, imported when it is used."""

import gc
from importlib import import_module
from pathlib import Path

from fisherbeads.export.dataset import Dataset

FORMATS = {"csv": "csv_files", "xlsx": "workbook", "mat": "matlab", "psychds": "psychds"}


def write_format(name: str, data: Dataset, folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    writer = import_module(f"fisherbeads.export.{FORMATS[name]}")
    # Millions of rows pass, and form no cycles. Searching them for garbage takes a third longer.
    gc.disable()
    try:
        writer.write(data, folder)
    finally:
        gc.enable()
