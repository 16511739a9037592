"""The few kinds of array that a download needs, in MATLAB's file format (version 5).

SciPy's writer copies each variable several times, and is slow with many small arrays. Here an
array is a list of chunks of bytes, which are compressed as they are written.
"""

import re
import struct
import zlib
from collections.abc import Iterable, Sequence
from itertools import count
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fisherbeads.errors import InputError

HEADER = b"MATLAB 5.0 MAT-file, written by Fisherbeads".ljust(116) + bytes(8) + b"\x00\x01IM"

_INT8, _INT32, _UINT32, _DOUBLE, _MATRIX, _COMPRESSED, _UTF8 = 1, 5, 6, 9, 14, 15, 16
_CELL_CLASS, _STRUCT_CLASS, _CHAR_CLASS, _DOUBLE_CLASS = 1, 2, 4, 6
_NAME_BYTES = 64
_MOST_BYTES = 2**31 - 1

Chunks = list[bytes | memoryview]


class Array(NamedTuple):
    kind: int
    rows: int
    columns: int
    content: Chunks

    def encoded(self, name: str = "") -> Chunks:
        head = struct.pack("<8I", _UINT32, 8, self.kind, 0, _INT32, 8, self.rows, self.columns)
        return _element(_MATRIX, [head, *_element(_INT8, [name.encode()]), *self.content])

    def packed(self) -> bytes:
        """In one piece, for a small array that others hold."""
        return b"".join(self.encoded())


def doubles(values: NDArray[np.float64]) -> Array:
    """A matrix, or of one dimension a column."""
    by_column = np.ascontiguousarray(values.T, "<f8").reshape(-1).view(np.uint8).data
    width = values.shape[1] if values.ndim == 2 else 1
    return Array(_DOUBLE_CLASS, len(values), width, _element(_DOUBLE, [by_column]))


def text(value: str) -> Array:
    return Array(_CHAR_CLASS, 1 if value else 0, len(value), _element(_UTF8, [value.encode()]))


def char_matrix(levels: Sequence[str], codes: NDArray[np.int32]) -> Array:
    """A row for each code, holding that level padded with spaces."""
    width = max(map(len, levels))
    points = np.array([[*map(ord, level.ljust(width))] for level in levels], "<u4")
    columns: Chunks = [at[codes].tobytes().decode("utf-32-le").encode() for at in points.T]
    return Array(_CHAR_CLASS, len(codes), width, _element(_UTF8, columns))


def cell_column(levels: Sequence[str], codes: NDArray[np.int32]) -> Array:
    packed = [text(level).packed() for level in levels]
    return Array(_CELL_CLASS, len(codes), 1, [b"".join(map(packed.__getitem__, codes.tolist()))])


def struct_of(fields: Iterable[tuple[str, Array]]) -> Array:
    named = list(fields)
    content = [chunk for _, array in named for chunk in array.encoded()]
    return struct_column([name for name, _ in named], 1, content)


def struct_column(names: Sequence[str], length: int, content: Chunks) -> Array:
    """`content` holds each element's encoded fields in turn."""
    listed = b"".join(name.encode().ljust(_NAME_BYTES, b"\0") for name in _legal(names))
    name_length = struct.pack("<HHi", _INT32, 4, _NAME_BYTES)
    return Array(_STRUCT_CLASS, length, 1, [name_length, *_element(_INT8, [listed]), *content])


def write_variable(file: BinaryIO, name: str, array: Array) -> None:
    compressor = zlib.compressobj(1)
    packed = [*map(compressor.compress, array.encoded(*_legal([name]))), compressor.flush()]
    file.write(struct.pack("<II", _COMPRESSED, sum(map(len, packed))))
    file.writelines(packed)


def _element(kind: int, chunks: Chunks) -> Chunks:
    size = sum(map(len, chunks))
    if size > _MOST_BYTES:
        raise InputError("A table is too large for a MATLAB file. Download one wave at a time.")
    return [struct.pack("<II", kind, size), *chunks, bytes(-size % 8)]


def _legal(names: Iterable[str]) -> list[str]:
    """Names that MATLAB takes, all different."""
    legal: dict[str, None] = {}
    for name in names:
        name = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"\W", "_", name, flags=re.ASCII))[:60]
        spare = (f"{name}{number}" for number in count(len(legal)))
        legal[next(n for n in spare if n not in legal) if name in legal else name] = None
    return list(legal)
