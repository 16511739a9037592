"""A report as one self-contained HTML file, with its figures beside it."""

import os
from base64 import b64encode
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fisherbeads.assets import STATIC, TEMPLATES
from fisherbeads.document.figures import render_all
from fisherbeads.document.records import Format, Plot, Report, Table
from fisherbeads.modeling.parallel import Progress, silent

# Matplotlib holds the GIL. Starting a process costs about as much as drawing four figures.
PLOTS_PER_PROCESS = 8
MOST_PROCESSES = 4

_templates = Environment(
    loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined
)


def html(report: Report, previews: Mapping[str, str]) -> str:
    """The page, given each plot's SVG text by id. Its SVG and CSV downloads are inside it."""

    def link(item: Table | Plot, extension: str) -> str | None:
        if extension == "svg":
            return _data_url("image/svg+xml", previews[item.id])
        return _data_url("text/csv", item.csv()) if extension == "csv" else None

    style = (STATIC / "report.css").read_text(encoding="utf-8")
    page = _templates.get_template("report/document.html")
    return page.render(report=report, link=link, style=style)


def write_report(
    report: Report,
    folder: Path,
    progress: Progress = silent,
    name: str = "report",
    in_parallel: bool = True,
) -> Path:
    """Write `<name>.html`, and under `figures/` each plot as SVG, PDF, PNG and CSV.

    `in_parallel` may start processes, which a script can only do under `if __name__ == "__main__"`.
    """
    figures = folder / "figures"
    figures.mkdir(parents=True, exist_ok=True)
    plots, formats = report.plots(), get_args(Format)
    processes = min(os.cpu_count() or 1, len(plots) // PLOTS_PER_PROCESS, MOST_PROCESSES)
    if in_parallel and processes > 1:
        with ProcessPoolExecutor(processes, get_context("spawn")) as pool:
            drawn = render_all(plots, formats, progress, pool.map)
    else:
        drawn = render_all(plots, formats, progress)
    for plot in plots:
        for extension, content in (*drawn[plot.id].items(), ("csv", plot.csv().encode())):
            (figures / f"{plot.id}.{extension}").write_bytes(content)
    previews = {id: files["svg"].decode() for id, files in drawn.items()}
    path = folder / f"{name}.html"
    path.write_text(html(report, previews), encoding="utf-8")
    return path


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type};charset=utf-8;base64,{b64encode(text.encode()).decode()}"
