"""Writing a command's files to a folder that may hold other things.

The files are made in a draft folder, so a run that fails changes nothing. A hidden record in the
folder lists what each command wrote there, which is how the next run tells its own older files
from everyone else's.
"""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from fisherbeads.errors import InputError

log = logging.getLogger(__name__)

_DESCRIPTION = "dataset_description.json"
_DATASET_FILES = (_DESCRIPTION, "README.md", "data/study-*_data.csv", "materials/study*.yaml")


@contextmanager
def output_folder(
    folder: Path, command: str, inputs: Iterable[Path | None] = (), names: Iterable[str] = ()
) -> Iterator[Path]:
    """Yield a draft folder. What is written there replaces `command`'s older files in `folder`.

    `inputs` are never replaced or removed. Any other file in the way is kept under a new name.
    `names` are files that the run may write: a clash with an input is then found before the work.
    """
    if _holds_our_dataset(folder):
        raise InputError(
            f"{folder} holds a Psych-DS dataset, which is for sharing. Choose another folder."
        )
    read = [path for path in inputs if path and path.exists()]
    _refuse_replacing(read, folder, names)
    record = folder / f".fisherbeads-{command}.json"
    with _draft(folder, command) as draft:
        yield draft
        new = {name: _digest(draft / name) for name in _files_in(draft)}
        _refuse_replacing(read, folder, new)
        for name in _unchanged(folder, record):
            if not _is_among(folder / name, read):
                (folder / name).unlink()
        for name, digest in new.items():
            if (folder / name).exists() and _digest(folder / name) != digest:
                _keep_aside(folder / name)
        record.write_text(json.dumps(new, indent=0), encoding="utf-8")
        _move(draft, folder)


@contextmanager
def dataset_folder(folder: Path) -> Iterator[Path]:
    """The same for a Psych-DS dataset. It is shared whole, so its folder holds nothing else."""
    with _draft(folder, "dataset") as draft:
        ours = _DATASET_FILES if _holds_our_dataset(folder) else ()
        older = {path for pattern in ours for path in folder.glob(pattern)}
        # Hidden files last, so that the message names one that people can see.
        for name in sorted(_files_in(folder), key=lambda name: name.startswith(".")):
            if folder / name not in older and Path(name).name != ".DS_Store":
                raise InputError(
                    f"{folder} holds {name}, which would be shared with the dataset. "
                    "Choose an empty folder."
                )
        yield draft
        for path in older:
            path.unlink()
        _move(draft, folder)


@contextmanager
def _draft(folder: Path, command: str) -> Iterator[Path]:
    draft = folder / f".fisherbeads-{command}-draft"
    shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
    draft.mkdir(parents=True)
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _holds_our_dataset(folder: Path) -> bool:
    description = folder / _DESCRIPTION
    return description.is_file() and b'"Fisherbeads ' in description.read_bytes()


def _files_in(folder: Path) -> list[str]:
    found = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in found)


def _digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unchanged(folder: Path, record: Path) -> list[str]:
    """The recorded files that nobody has edited since. Without a readable record, none."""
    with suppress(FileNotFoundError, ValueError, AttributeError):
        return [
            name
            for name, digest in json.loads(record.read_bytes()).items()
            if (folder / name).resolve().is_relative_to(folder.resolve())
            and (folder / name).is_file()
            and _digest(folder / name) == digest
        ]
    return []


def _is_among(path: Path, others: list[Path]) -> bool:
    return path.exists() and any(map(path.samefile, others))


def _refuse_replacing(inputs: list[Path], folder: Path, names: Iterable[str]) -> None:
    for name in names:
        if _is_among(folder / name, inputs):
            raise InputError(
                f"The results would replace the input {folder / name}. Choose another folder."
            )


def _keep_aside(path: Path) -> None:
    spare = (path.with_stem(f"{path.stem}-kept{number}") for number in count(1))
    kept = path.rename(next(name for name in spare if not name.exists()))
    log.warning("%s was in the way, and is kept as %s.", path, kept.name)


def _move(draft: Path, folder: Path) -> None:
    for name in _files_in(draft):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft / name, folder / name)
