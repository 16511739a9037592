"""The option `--models`, for every command that fits, simulates or shows models."""

import os
from pathlib import Path

import click


def _load(context: click.Context, _: click.Parameter, paths: tuple[Path, ...]) -> None:
    from fisherbeads.tasks import registry

    if paths:
        before = os.environ.get(registry.MODEL_FILES, "")
        context.find_root().call_on_close(lambda: os.environ.update({registry.MODEL_FILES: before}))
        os.environ[registry.MODEL_FILES] = os.pathsep.join([before, *map(str, paths)])
    # A mistake stops the command now, and not in a worker later.
    registry.models()


models_option = click.option(
    "--models",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    metavar="FILE.py",
    callback=_load,
    expose_value=False,
    help="A Python file with more models. It is run, so it must be one that you trust.",
)
