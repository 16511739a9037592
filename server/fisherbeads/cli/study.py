from pathlib import Path

import click

from fisherbeads import catalog
from fisherbeads.cli.database import opened, server_url
from fisherbeads.db import audit
from fisherbeads.sessions.links import recruiting_link, study_link
from fisherbeads.settings import from_environment
from fisherbeads.studies import study_file
from fisherbeads.studies.checklist import gaps
from fisherbeads.studies.presets import PRESETS, from_preset


@click.group()
def command() -> None:
    """Manage studies. The dashboard does all of this, and more."""


@command.command()
@click.argument("slug")
@click.option("--preset", type=click.Choice(list(PRESETS)), help="Start from a preset.")
@click.option(
    "--file",
    "path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read a study file (YAML).",
)
@click.option("--open", "opening", is_flag=True, help="Let people in at once.")
def add(slug: str, preset: str | None, path: Path | None, opening: bool) -> None:
    """Add a study, whose link will end in /s/SLUG."""
    if preset and not path:
        content = from_preset(preset)
    elif path and not preset:
        content = study_file.load(path.read_bytes())
    else:
        raise click.UsageError("Give either --preset or --file.")
    with opened() as database, database.write() as db:
        study = catalog.add_study(db, slug, content)
        if opening:
            catalog.set_state(db, study.id, "open", from_environment().public_url)
        shared = catalog.endings_in_use(db, content.recruiting, but=study.id)
        audit.log(db, study.id, audit.COMMAND_LINE, "created the study")
    click.echo(f"Added “{study.slug}” ({study.state}).")
    click.echo(f"Link:    {recruiting_link(server_url(), study.slug, content.recruiting)}")
    click.echo(f"Preview: {study_link(server_url(), study.slug, preview=study.preview_key)}")
    if shared:
        advice = "Another study has the same completion code or credit address. Give each its own."
        click.echo(f"To do: {advice}", err=True)
    for gap in gaps(content, from_environment().public_url):
        click.echo(f"To do: {gap.advice}", err=True)
