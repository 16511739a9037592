from contextlib import suppress

import click

from fisherbeads.cli.database import opened
from fisherbeads.db.in_use import serving
from fisherbeads.settings import from_environment
from fisherbeads.worker.main import work


@click.command()
def command() -> None:
    """Run background jobs only: fits, reports and planning. Several can share a database."""
    with opened() as database, serving(database), suppress(KeyboardInterrupt):
        click.echo("The worker is running (stop it with Ctrl+C).")
        work(from_environment())
