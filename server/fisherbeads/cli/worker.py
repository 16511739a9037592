from contextlib import suppress

import click

from fisherbeads.cli.model_files import models_option
from fisherbeads.cli.service import in_service
from fisherbeads.settings import from_environment
from fisherbeads.worker.main import work


@click.command()
@models_option
def command() -> None:
    """Run background jobs only: fits, reports and planning. Several can share a database."""
    with in_service(), suppress(KeyboardInterrupt):
        click.echo("The worker is running (stop it with Ctrl+C).")
        work(from_environment())
