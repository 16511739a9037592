from contextlib import AbstractContextManager
from pathlib import Path

import click

from fisherbeads import catalog
from fisherbeads.cli.database import opened
from fisherbeads.db import audit
from fisherbeads.export.csv_files import write_csv_for_excel
from fisherbeads.export.dataset import Dataset, Selection
from fisherbeads.export.formats import FORMATS, write_format
from fisherbeads.export.ids import id_table
from fisherbeads.files.output_folder import dataset_folder, output_folder


@click.command()
@click.argument("slug")
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.",
)
@click.option(
    "--format", "name", default="csv", show_default=True, type=click.Choice(list(FORMATS))
)
@click.option("--all", "everything", is_flag=True, help="Add previews and simulated people.")
@click.option("--included-only", is_flag=True, help="Leave out excluded and unfinished sessions.")
@click.option("--wave", type=click.IntRange(1, 9_999), help="Only this wave.")
@click.option("--ids", is_flag=True, help="Write only ids.csv, which links pseudonyms to ids.")
def command(
    slug: str,
    out: Path,
    name: str,
    everything: bool,
    included_only: bool,
    wave: int | None,
    ids: bool,
) -> None:
    """Write a study's data to a folder, under pseudonyms."""
    with opened() as database:
        with database.write() as db:
            study = catalog.require_study(db, slug)
            audit.log(db, study.id, audit.COMMAND_LINE, "exported", "ids" if ids else name)
        with _folder(out, "ids" if ids else name, study.slug) as draft, database.read() as db:
            data = Dataset(db, study, Selection(everything, included_only, wave))
            if ids:
                write_csv_for_excel(id_table(data), draft / "ids.csv")
            else:
                write_format(name, data, draft)
    click.echo(f"Wrote {len(data.sessions):,} sessions to {out}.")
    if not (data.sessions or everything):
        click.echo("Previews and simulated people are left out. --all adds them.", err=True)
    if waiting := sum(s.status == "completed" and not s.model_version for s in data.sessions):
        click.echo(
            f"{waiting:,} have no results yet. A running server or worker adds them.", err=True
        )


def _folder(out: Path, name: str, slug: str) -> AbstractContextManager[Path]:
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    if name == "psychds":
        return dataset_folder(out)
    # A workbook or MATLAB file is named after its study, so several studies can share a folder.
    own = f"-{slug}" if name in ("xlsx", "mat") else ""
    return output_folder(out, f"export-{name}{own}")
