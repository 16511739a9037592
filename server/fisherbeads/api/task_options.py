"""Names the options that tasks declare in the signatures of the functions that read trials."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from fisherbeads.api.trial_files.options import options_for
from fisherbeads.tasks.registry import TASKS

Function = TypeVar("Function", bound=Callable[..., Any])


def naming_task_options(function: Function) -> Function:
    """In place of `**task_options`, help() and a notebook's completion then show each keyword.

    They cannot be written out, since an installed task brings its own.
    """
    readable = [task for task in TASKS.values() if task.file_columns]
    names = [
        name for task in readable for name in options_for(tuple(task.file_columns)).model_fields
    ]
    names += [option.name for task in readable for option in task.fit_options()]
    signature = inspect.signature(function)
    own = {name: p for name, p in signature.parameters.items() if p.kind is not p.VAR_KEYWORD}
    declared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
        for name in dict.fromkeys(names)
        if name not in own
    ]
    vars(function)["__signature__"] = signature.replace(parameters=[*own.values(), *declared])
    return function
