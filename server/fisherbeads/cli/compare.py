"""`fisherbeads compare`: random-effects model selection from a table of log evidences."""

from pathlib import Path
from typing import Any

import click

from fisherbeads.api.compare import compare
from fisherbeads.files.csv_text import as_text


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--task", help="The task to compare, if the file has several.")
@click.option("--step", help="The step to compare, if the task came several times.")
@click.option("--wave", help="The wave to compare, if the file has several.")
@click.option("--model", "among", multiple=True, help="Compare only these. Can be repeated.")
@click.option("--sheet", help="The sheet to read, if a workbook has several such tables.")
@click.option("--encoding", default="utf-8", show_default=True, help="A text file's encoding.")
def command(file: Path, **options: Any) -> None:
    """Compare models across people, by random-effects Bayesian model selection.

    FILE has the columns participant, model and log_evidence, as a fits.csv does. The result goes
    to standard output as CSV. People who lack a model's evidence, or whose column `included` is
    0, are left out and named. So is a model that was fitted to nobody.
    """
    found = compare(file, **options)
    for reason, names in found.left_out.items():
        click.echo(f"Left out for {reason}: {', '.join(names)}", err=True)
    table = found.table.assign(model=found.table["model"].map(as_text))
    click.echo(table.to_csv(index=False, float_format="%.8g", lineterminator="\n"), nl=False)
