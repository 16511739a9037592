"""A Psych-DS dataset for sharing: no recruiter ids, free text or exact times."""

import json
from pathlib import Path

from fisherbeads import __version__, catalog
from fisherbeads.export.about import about, definitions
from fisherbeads.export.csv_files import write_csv, write_texts
from fisherbeads.export.dataset import Dataset
from fisherbeads.export.table import codebook
from fisherbeads.files.csv_text import as_text


def write(data: Dataset, folder: Path) -> None:
    data = data.for_sharing()
    tables = [table.shareable() for table in data.tables()]
    for name in ("data", "materials"):
        (folder / name).mkdir(exist_ok=True)
    meanings: dict[str, dict[str, None]] = {}
    # The codebook is a data file too, because the standard wants every CSV header declared.
    for table in (*tables, codebook(tables)):
        # A file name is made of keyword-value pairs, whose values hold only letters and digits.
        task, is_trials, _ = table.name.partition("_trials")
        pairs = f"task-{task}" if is_trials else f"description-{table.name}"
        study = "".join(filter(str.isalnum, data.study.slug))
        write_csv(table, folder / "data" / f"study-{study}_{pairs}_data.csv")
        for column, meaning in table.columns.items():
            meanings.setdefault(as_text(column), {})[meaning] = None
    description = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": catalog.current(data.db, data.study).title,
        "description": about(data),
        "measurementTechnique": f"Fisherbeads {__version__}",
        "variableMeasured": [
            {"@type": "PropertyValue", "name": column, "description": " | ".join(texts)}
            for column, texts in meanings.items()
        ],
    }
    text = json.dumps(description, indent=2, ensure_ascii=False)
    write_texts({"dataset_description.json": text, "README.md": about(data)}, folder)
    write_texts(definitions(data, for_sharing=True), folder / "materials")
