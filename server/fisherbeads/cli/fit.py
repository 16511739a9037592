"""`fisherbeads fit`: fits, measures and flags for any lab's file of trials."""

from pathlib import Path
from typing import Any

import click

import fisherbeads
from fisherbeads.api.fitting import FitOptions
from fisherbeads.cli import modelling, reading
from fisherbeads.cli.progress import progress_bar
from fisherbeads.errors import InputError

OUTPUTS = ("fits", "quality", "measures", "pooled")


@click.command()
@modelling.task_argument
@click.argument("files", nargs=-1, required=True, type=reading.PATH)
@modelling.out_option
@modelling.study_option
@modelling.field_options(FitOptions)
@reading.options
def command(
    task: str, files: tuple[Path, ...], out: Path, study: Path | None, **options: Any
) -> None:
    """Fit all of a task's models to each person in FILES (CSV, TSV, xlsx or folders).

    A file has a row per trial, with the columns participant, prior, likelihood and confidence
    (fisher), or participant, sequence, bead and rating (beads). This writes fits.csv and
    quality.csv, measures.csv for beads, and with --pool also pooled.csv.
    """
    for file in files:
        if file.resolve() in [(out / f"{name}.csv").resolve() for name in OUTPUTS]:
            raise InputError(f"The results would replace {file}. Choose another folder for --out.")
    step = modelling.chosen_step(task, study)
    # Made first, so that a folder that cannot be written does not waste a long fit.
    out.mkdir(parents=True, exist_ok=True)
    with progress_bar() as progress:
        results = fisherbeads.fit(step, files, progress=progress, **reading.given(options))
    for note in results.notes:
        click.echo(note)
    tables = {"fits": results.fits, "quality": results.quality}
    if step.measures():
        tables["measures"] = results.measures
    if len(results.pooled):
        tables["pooled"] = results.pooled
    modelling.write_tables(out, tables)
    for name in set(OUTPUTS) - tables.keys():
        if (out / f"{name}.csv").exists():
            click.echo(f"Note: {out / name}.csv is from an earlier run.", err=True)
    who = list(results.measures.columns.intersection(results.quality.columns))
    flagged = results.quality.groupby(who)["level"].agg(lambda levels: "exclude" in set(levels))
    click.echo(
        f"People: {len(results.measures):,}. Flagged to exclude: {int(flagged.sum()):,}; "
        f"to review: {len(flagged) - int(flagged.sum()):,}."
    )
    if incomplete := (results.fits["status"] != "ok").sum():
        click.echo(f"Fits without an estimate or evidence: {incomplete:,}. See their status.")
    click.echo(f"Wrote {', '.join(f'{name}.csv' for name in tables)} to {out}.")
