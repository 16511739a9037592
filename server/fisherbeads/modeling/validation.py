"""Finds a model's mistakes when it is loaded, by its names and one run in plain Python."""

import math
import traceback
from collections.abc import Callable, Collection, Mapping
from numbers import Real
from typing import Any

from fisherbeads.errors import InputError
from fisherbeads.modeling.functions import arguments
from fisherbeads.modeling.records import Interface, Model


def validate(model: Model, interface: Interface, columns: Collection[str]) -> None:
    """`columns` are those beside which parameters and outputs are written."""
    try:
        _check_names(model, interface, columns)
        _try_once(model, interface)
    except InputError as error:
        raise InputError(f"Model {model.name}: {error}") from None


def _check_names(model: Model, interface: Interface, columns: Collection[str]) -> None:
    belief, response = model.belief, model.response
    names = [parameter.name for parameter in model.all_parameters]
    taken = {*interface.inputs, interface.answer, *columns}
    for name in (*names, *belief.outputs):
        if name in taken or (name in names and name in (*belief.outputs, *interface.predictions)):
            raise InputError(f"the name {name} already has a meaning. Choose another.")
    if len(belief.outputs) < len(interface.predictions):
        raise InputError(f"its outputs must start with {', '.join(interface.predictions)}.")
    if belief.symmetric and len(interface.predictions) > 1:
        raise InputError("this task's models cannot be declared symmetric.")
    given = [*interface.inputs, *(parameter.name for parameter in belief.parameters)]
    if belief.precompute:
        _check_arguments(belief.precompute, given)
        given.append(belief.precompute.__name__)
    _check_arguments(belief.function, [*given, *belief.outputs])
    own = [parameter.name for parameter in response.parameters]
    _check_arguments(response.log_likelihood, [interface.answer, *interface.predictions, *own])
    for function, declared, used in (
        (belief.function, [parameter.name for parameter in belief.parameters], belief.takes),
        (response.log_likelihood, [interface.answer, *own], arguments(response.log_likelihood)),
    ):
        if idle := [name for name in declared if name not in used]:
            raise InputError(f"{function.__name__} must take {idle[0]} as an argument.")
    if interface.needs_priors and (flat := [p for p in model.free_parameters if not p.prior]):
        raise InputError(f"{flat[0].name} needs a prior, since this task's evidence uses priors.")


def _check_arguments(function: Callable[..., Any], known: list[str]) -> None:
    if unknown := [name for name in arguments(function) if name not in known]:
        raise InputError(
            f"{function.__name__} takes {unknown[0]}, which is neither one of its parameters nor "
            f"given by this task. It can take: {', '.join(known)}."
        )


def _try_once(model: Model, interface: Interface) -> None:
    typical = {p.name: min(max(p.population.at(0), p.low), p.high) for p in model.free_parameters}
    outputs = step_in_python(model, {**interface.inputs, **typical, **model.fixed}, None)
    known = dict(zip(interface.predictions, outputs.values(), strict=False))
    known |= {interface.answer: interface.example_answer, **typical, **model.fixed}
    found = _call(model.response.log_likelihood, known)
    _check_numbers(model.response.log_likelihood, found, ["the log likelihood"])


def step_in_python(
    model: Model, known: Mapping[str, float], state: Mapping[str, float] | None
) -> dict[str, float]:
    """The belief's outputs on one trial, uncompiled. No `state` means a sequence's first trial."""
    belief = model.belief
    if state is None:
        starts = {name: belief.start.get(name, 0.0) for name in belief.state}
        state = {name: known[at] if isinstance(at, str) else at for name, at in starts.items()}
    given: dict[str, Any] = {**known, **state}
    if belief.precompute:
        given[belief.precompute.__name__] = _call(belief.precompute, given)
    found = _check_numbers(belief.function, _call(belief.function, given), belief.outputs)
    return dict(zip(belief.outputs, found, strict=True))


def _call(function: Callable[..., Any], known: Mapping[str, Any]) -> Any:
    try:
        return function(*(known[name] for name in arguments(function)))
    except Exception as error:
        raise InputError(f"{function.__name__} stopped with {located(error)}") from None


def _check_numbers(function: Callable[..., Any], found: Any, names: Collection[str]) -> Any:
    values = found if isinstance(found, tuple) and len(names) > 1 else (found,)
    numbers = all(isinstance(value, Real) and not math.isnan(value) for value in values)
    if len(values) != len(names) or not numbers:
        raise InputError(
            f"{function.__name__} must return a number for {' and for '.join(names)}, but gave "
            f"{found!r}." + " Name all of them in `outputs`." * (len(values) == 1 < _size(found))
        )
    return values


def _size(found: object) -> int:
    return len(found) if isinstance(found, tuple) else 1


def located(error: BaseException, file: str | None = None) -> str:
    """The error with the line that raised it, or with the last line of `file` that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == file] if file else frames[1:2]
    what = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return f"{what.rstrip('.')} ({own[-1].filename}, line {own[-1].lineno})." if own else f"{what}."
