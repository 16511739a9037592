from pathlib import Path

import click

from fisherbeads.cli.database import opened
from fisherbeads.db import audit
from fisherbeads.db.backup import back_up, holds_data, restore
from fisherbeads.db.in_use import alone
from fisherbeads.db.tables import now
from fisherbeads.settings import from_environment


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Overwrite a database that already holds data.")
def command(file: Path, replace: bool) -> None:
    """Load a backup into the configured database, SQLite or PostgreSQL. Stop the server first."""
    folder = from_environment().data_dir
    with opened() as database, alone(database):
        with database.read() as db:
            overwriting = replace and holds_data(db)
        if overwriting:
            kept = folder / f"before-restore-{now():%Y%m%d-%H%M%S}.db"
            back_up(database, kept)
            click.echo(f"The data that are there now are kept in {kept}.")
        restore(database, file, folder, replace)
        with database.write() as db:
            audit.log(db, None, audit.COMMAND_LINE, "restored a backup", file.name)
    click.echo(f"Restored {file}.")
