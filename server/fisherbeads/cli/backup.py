from pathlib import Path

import click

from fisherbeads.cli.database import opened
from fisherbeads.db import audit
from fisherbeads.db.backup import back_up, holds_data
from fisherbeads.db.migrate import opening
from fisherbeads.errors import InputError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Copy the whole database to FILE. This is safe while the server runs."""
    with opening(), opened() as database:
        with database.read() as db:
            # A nightly job in the wrong folder would otherwise copy nothing, and report success.
            if not holds_data(db):
                raise InputError(
                    f"{database.url} holds no data. "
                    "Check FISHERBEADS_DATA_DIR and FISHERBEADS_DATABASE_URL."
                )
        back_up(database, file)
        with database.write() as db:
            audit.log(db, None, audit.COMMAND_LINE, "made a backup", file.name)
    click.echo(f"Wrote {file}. It holds recruiter ids and all answers: keep it private.")
