"""What a model's Python function takes and refers to. Nothing here runs or compiles it."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

# Numba has its own versions of what these offer.
_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "scipy"}


def arguments(function: Callable[..., Any]) -> tuple[str, ...]:
    code = function.__code__
    return code.co_varnames[: code.co_argcount]


def is_helper(value: object) -> bool:
    """Whether this is a plain function that must be compiled along with its caller."""
    return isinstance(value, FunctionType) and (
        (value.__module__ or "").partition(".")[0] not in _LIBRARIES
    )


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that the code names, in its comprehensions too."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def fingerprint(*parts: object) -> str:
    """A digest that changes with the code of any function among the parts, or of its helpers."""
    return hashlib.sha256(repr(_content(parts, (), ())).encode()).hexdigest()[:16]


def _content(value: Any, names: tuple[str, ...], within: tuple[object, ...]) -> Any:
    """`names` are the attributes that may be read from a module."""
    value = getattr(value, "py_func", value)
    if any(value is outer for outer in within):
        return "itself"
    if is_helper(value):
        names = tuple(names_in(value.__code__))
        used = [value.__globals__[name] for name in names if name in value.__globals__]
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        parts = value.__code__, value.__defaults__, used, enclosed
        return _content(parts, names, (*within, value))
    if isinstance(value, ModuleType):
        used = [vars(value)[name] for name in names if name in vars(value)]
        return value.__name__, _content(used, names, (*within, value))
    if isinstance(value, CodeType):
        constants = _content(value.co_consts, names, within)
        return value.co_code, value.co_names, value.co_varnames, constants
    if isinstance(value, tuple | list):
        return [_content(item, names, within) for item in value]
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if callable(value):
        # Its repr may hold its address.
        return getattr(value, "__name__", type(value).__name__)
    return (value.shape, value.tobytes()) if hasattr(value, "shape") else repr(value)
