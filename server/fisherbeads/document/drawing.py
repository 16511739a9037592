"""Stored records as files. The web process names these for another to run, and stays small."""

from typing import Any, get_args

from fisherbeads.document.records import Format, Plot, Report


def report_file(stored: str, name: str, extension: str) -> bytes | None:
    """A figure or table of a report, which is given as JSON. None if it has no such file."""
    report = Report.model_validate_json(stored)
    plot = report.plot(name)
    if extension == "csv" and (result := plot or report.table(name)):
        return result.csv().encode()
    format: Any = extension
    return plot_file(plot, format) if plot and extension in get_args(Format) else None


def report_page(stored: str) -> str:
    """The whole report, as HTML that stands alone."""
    from fisherbeads.document.figures import previews
    from fisherbeads.document.html import html

    report = Report.model_validate_json(stored)
    return html(report, previews(report.plots()))


def plot_file(plot: Plot, format: Format) -> bytes:
    from fisherbeads.document.figures import render

    return render(plot, format)
