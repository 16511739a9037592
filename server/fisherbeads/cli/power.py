"""`fisherbeads power`: power over a range of sample sizes."""

from pathlib import Path
from typing import Any

import click

from fisherbeads.api.options import checked
from fisherbeads.api.planning_options import PowerOptions
from fisherbeads.cli import modelling
from fisherbeads.cli.progress import progress_bar
from fisherbeads.files.output_folder import output_folder


@click.command()
@modelling.task_argument
@modelling.out_option
@modelling.field_options(PowerOptions)
@modelling.study_option
@modelling.preset_option
def command(task: str, out: Path, study: Path | None, preset: str | None, **options: Any) -> None:
    """Estimate the power for a group difference or a trait correlation in one parameter.

    --effect is difference or correlation. This writes power.csv, power.html and its figure.
    """
    from fisherbeads.api import power

    step = modelling.chosen_step(task, study, preset)
    asked = checked(PowerOptions, modelling.given(options))
    with output_folder(out, "power", [study]) as draft, progress_bar() as progress:
        found = power.power(step, progress, **asked.model_dump())
        modelling.write_sections(draft, "power", power.describe(step, asked, found), progress)
        modelling.write_tables(draft, {"power": found})
    click.echo(found.to_string(index=False, float_format="{:.2f}".format))
    click.echo(f"Wrote {out / 'power.html'}.")
