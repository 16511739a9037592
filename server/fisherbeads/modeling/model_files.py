"""Reads a researcher's Python file of models. It comes from the command line, never an upload."""

import sys
from functools import lru_cache
from pathlib import Path
from types import ModuleType

from fisherbeads.errors import InputError
from fisherbeads.modeling.functions import fingerprint
from fisherbeads.modeling.records import Model
from fisherbeads.modeling.validation import located


def models_in(holder: object) -> list[Model]:
    """The models in a module or a list, in their order."""
    values = vars(holder).values() if isinstance(holder, ModuleType) else [holder]
    items = (i for value in values for i in (value if isinstance(value, list | tuple) else [value]))
    return list(dict.fromkeys(item for item in items if isinstance(item, Model)))


def read_models(path: Path) -> list[Model]:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the file of models {path}: {error.strerror}.") from None
    return models_in(_run(path.resolve(), source))


@lru_cache(maxsize=32)
def _run(path: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"fisherbeads_models_{fingerprint(str(path))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # The file can import its neighbours, but they hide no installed package.
    sys.path.append(str(path.parent))
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        where = f"{error.filename or path}, line {error.lineno or 1}"
        raise InputError(f"This is not valid Python: {error.msg} ({where}).") from None
    except Exception as error:
        raise InputError(located(error, str(path))) from error
    finally:
        sys.path.remove(str(path.parent))
    return module
