import re
from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError

from fisherbeads import catalog
from fisherbeads.analysis.options import ReportOptions
from fisherbeads.analysis.report import build_report
from fisherbeads.cli.database import opened
from fisherbeads.cli.progress import progress_bar
from fisherbeads.db import audit
from fisherbeads.document.html import write_report
from fisherbeads.errors import InputError, first_problem
from fisherbeads.export.dataset import Dataset, Selection
from fisherbeads.export.frames import study_data
from fisherbeads.export.report_options import default_options
from fisherbeads.files.output_folder import output_folder
from fisherbeads.modeling.parallel import part_of
from fisherbeads.results.current import current_results

_CONDITION = re.compile(r"(?P<variable>.+?)\s*(?P<comparison><=|>=|!=|=|<|>)\s*(?P<value>.+)")


def _conditions(_context: Any, _parameter: Any, texts: tuple[str, ...]) -> list[dict[str, str]]:
    matches = [_CONDITION.fullmatch(text.strip()) for text in texts]
    if not all(matches):
        raise click.BadParameter('Write a condition such as "aq_total<26".')
    return [match.groupdict() for match in matches if match]


def _pairs(_context: Any, _parameter: Any, texts: tuple[str, ...]) -> dict[str, str]:
    pairs = {name.strip(): value.strip() for name, _, value in (t.rpartition("=") for t in texts)}
    if not all(pairs):
        raise click.BadParameter("Write it as NAME=VALUE.")
    return pairs


@click.command()
@click.argument("slug")
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.",
)
@click.option("--all", "everything", is_flag=True, help="Add previews and simulated people.")
@click.option("--group", help="The column of participants.csv whose groups are compared.")
@click.option(
    "--level",
    "levels",
    multiple=True,
    callback=_pairs,
    help='Compare only these levels, under these names: "Yes, as a child=autistic".',
)
@click.option("--model", "models", multiple=True, callback=_pairs, help='Such as "beads=HGF4".')
@click.option("--all-waves-only", is_flag=True, help="Only people who count in every wave.")
@click.option("--trait", "traits", multiple=True, help="A score to correlate. Can be repeated.")
@click.option("--covariate", "covariates", multiple=True, help="A covariate. Can be repeated.")
@click.option("--wave", type=int, help="The wave to analyse; 1 by default.")
@click.option(
    "--only", "subset", multiple=True, callback=_conditions, help='Such as "aq_total<26".'
)
def command(slug: str, out: Path, everything: bool, **picked: Any) -> None:
    """Write a study's group results as report.html, with its figures beside it."""
    with opened() as database, output_folder(out, "report") as draft, progress_bar() as progress:
        with database.write() as db:
            study = catalog.require_study(db, slug)
            audit.log(db, study.id, audit.COMMAND_LINE, "exported", "report")
        with current_results(database, study.id, part_of(progress, 0, 0.1)) as db:
            data = Dataset(db, catalog.require_study(db, slug), Selection(everything))
            given = {name: value for name, value in picked.items() if value}
            try:
                options = ReportOptions(**default_options(data.variables).model_dump() | given)
            except ValidationError as error:
                raise InputError(first_problem(error)) from error
            progress(0, "Reading the data")
            frames = study_data(data)
        report = build_report(frames, options, part_of(progress, 0.1, 0.5))
        write_report(report, draft, part_of(progress, 0.5, 1))
    click.echo(f"Wrote {out / 'report.html'}.")
