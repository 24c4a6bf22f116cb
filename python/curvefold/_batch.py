"""Runs a native kernel over a batch, block by block.

A block that is contiguous and of the kernel's type is used where it lies. Any other is converted
by itself, so temporary memory does not grow with the batch.
"""

from __future__ import annotations

import math
import operator
from itertools import pairwise, starmap
from threading import get_ident
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _native
from ._numbers import find_nulls
from ._output import check_apart, prepare, warn_of_rounding, with_mask
from ._source import Column
from ._threads import for_each

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from ._numbers import Reader
    from ._source import Source
    from ._types import Array, DType, Mask, Wanted

# Enough rows to hide the interpreter's work between two calls, and few enough for a prompt Ctrl-C.
DIRECT_ROWS = 1 << 19
# What numpy converts or scans should still be in cache when the kernel reads it.
STAGED_ROWS = 1 << 16
ROWS_PER_THREAD = 1 << 17
# Those counts are for up to so many axes. With more, a row counts for several.
AXES_OF_A_ROW = 8


class Block(NamedTuple):
    inputs: list[Array]
    outputs: list[Array]
    first_row: int


class Kernel(NamedTuple):
    """A native call for blocks, and the three shapes that its results can be given."""

    run: Callable[[Block], None]
    reader: Reader
    results: Sequence[DType]
    """The types that hold every result, with the default first."""
    width: int = 1
    """The values in one result."""
    interleaves: bool = False
    """Whether `run` also takes an array with a point in each row."""

    def to_values(
        self, source: Source, out: Array | None, dtype: Wanted, threads: int | None
    ) -> Array | Any:  # noqa: ANN401
        values = prepare(out, (source.rows,), dtype, self.results)
        nulls = _Batch(self, source, [values], out is not None).run(threads)
        if source.is_single and out is None:
            return _first(values, nulls)
        warn_of_rounding(source, [values], nulls)
        return with_mask(values, nulls, source)

    def to_points(
        self, source: Source, out: Array | None, dtype: Wanted, threads: int | None
    ) -> Array | Any:  # noqa: ANN401
        points = prepare(out, (source.rows, self.width), dtype, self.results)
        plain = np.asarray(points)
        outputs = [plain] if self.interleaves else list(plain.T)
        nulls = _Batch(self, source, outputs, out is not None).run(threads)
        if source.is_single and out is None:
            return _first(points, nulls)
        return with_mask(points, nulls, source)

    def to_columns(
        self, source: Source, out: Sequence[Array] | None, dtype: Wanted, threads: int | None
    ) -> tuple[Array, ...]:
        given: Sequence[Array | None] = [None] * self.width if out is None else out
        if len(given) != self.width:
            raise ValueError(f"out has {len(given)} columns, but must have {self.width}")
        columns = [prepare(column, (source.rows,), dtype, self.results) for column in given]
        if len({column.dtype for column in columns}) > 1:
            raise TypeError("the columns of out must all have one type")
        nulls = _Batch(self, source, columns, out is not None).run(threads)
        warn_of_rounding(source, columns, nulls)
        return tuple(with_mask(column, nulls, source) for column in columns)


def _first(results: Array, nulls: Mask | None) -> object:
    if nulls is not None and nulls[0]:
        return None
    [result] = results.tolist()
    if isinstance(result, bytes):
        return int.from_bytes(result)
    return tuple(result) if isinstance(result, list) else result


class _Batch:
    def __init__(
        self, kernel: Kernel, source: Source, outputs: list[Array], is_given: bool
    ) -> None:
        if is_given:
            check_apart(outputs, source)
        self.kernel, self.outputs, self.refuses_nulls = kernel, outputs, is_given
        self.rows, self.columns = source.rows, source.columns
        self.dtype = kernel.reader.choose([column.dtype for column in self.columns])
        self.weight = math.ceil(max(len(source.columns), kernel.width) / AXES_OF_A_ROW)
        self.staged_rows = max(1, STAGED_ROWS // self.weight)
        points = source.interleaved
        if kernel.interleaves and points is not None and self._is_lossless(points):
            self.columns = [Column([(points, None)])]
        self.null_blocks: list[tuple[int, Mask]] = []
        self.buffers: dict[tuple[int, int], Array] = {}

    def run(self, threads: int | None) -> Mask | None:
        """Returns the null rows, unless the input has no mask and no null."""
        threads = _count_threads(threads, self.rows * self.weight)
        chunks = [chunk for column in self.columns for chunk in column.chunks]
        is_masked = any(mask is not None for _, mask in chunks)
        is_direct = (
            not is_masked
            and all(_is_ready(values) and values.dtype == self.dtype for values, _ in chunks)
            and all(_is_ready(output) and output.dtype.kind in "iuf" for output in self.outputs)
        )
        direct_rows = min(max(1, DIRECT_ROWS // self.weight), self.rows // threads + 1)
        step = direct_rows if is_direct else self.staged_rows
        edges = {start for column in self.columns for start in column.starts}
        edges.update(range(0, self.rows, step), [self.rows])
        blocks = list(starmap(slice, pairwise(sorted(edges))))
        for_each(self._run_direct if is_direct else self._run_staged, blocks, threads)

        if self.refuses_nulls or not (is_masked or self.null_blocks):
            return None
        nulls = np.zeros(self.rows, bool)
        for start, block in self.null_blocks:
            nulls[start : start + len(block)] = block
        return nulls

    def _run_direct(self, rows: slice) -> None:
        inputs = [_as_native(column.cut(rows)[0]) for column in self.columns]
        try:
            return self.kernel.run(Block(inputs, [out[rows] for out in self.outputs], rows.start))
        except ValueError:
            if self.dtype.kind != "f":
                raise
        # Kernels refuse NaN, so only now is it worth a pass to look for it.
        for start in range(rows.start, rows.stop, self.staged_rows):
            self._run_staged(slice(start, min(start + self.staged_rows, rows.stop)))

    def _run_staged(self, rows: slice) -> None:
        inputs, nulls = [], None
        for axis, column in enumerate(self.columns):
            values, mask = column.cut(rows)
            if self._is_lossless(values) and not (_is_ready(values) and values.dtype == self.dtype):
                values, original = self._buffer(axis, values.shape, self.dtype), values
                values[...] = original
            inputs.append(values)
            for found in (mask, find_nulls(values)):
                if found is not None and found.any():
                    nulls = found if nulls is None else nulls | found
        if nulls is not None:
            if self.refuses_nulls:
                row = rows.start + int(nulls.argmax())
                raise ValueError(f"row {row} is null or NaN, and out= cannot hold a masked row")
            self.null_blocks.append((rows.start, nulls))
            if nulls.all():
                return
            # The first real row stands in for the null ones, so it is also the first to be refused.
            first = int(nulls.argmin())
            inputs = [np.where(nulls, values[first:][:1], values)[first:] for values in inputs]
            rows = slice(rows.start + first, rows.stop)
        self._convert_and_run(inputs, rows)

    def _convert_and_run(self, inputs: list[Array], rows: slice) -> None:
        block = Block([], [], rows.start)
        for axis, values in enumerate(inputs):
            values = self.kernel.reader.convert(values, self.dtype, axis, rows.start)
            block.inputs.append(_as_native(values if _is_ready(values) else values.copy()))
        unready = []
        for index, output in enumerate(self.outputs):
            results = output[rows]
            if not _is_ready(results):
                results = self._buffer(~index, results.shape, results.dtype.newbyteorder("="))
                unready.append((output, results))
            block.outputs.append(_as_native(results))
        self.kernel.run(block)
        for output, results in unready:
            output[rows] = results

    def _is_lossless(self, values: Array) -> bool:
        # numpy calls a cast to raw bytes safe, though it only copies them.
        are_numbers = values.dtype.kind in "iuf" and self.dtype.kind != "V"
        return are_numbers and np.can_cast(values.dtype, self.dtype)

    def _buffer(self, slot: int, shape: tuple[int, ...], dtype: DType) -> Array:
        """This thread's room for a column. New pages for each block would cost more than keys."""
        key = (get_ident(), slot)
        if key not in self.buffers:
            self.buffers[key] = np.empty((min(self.rows, self.staged_rows), *shape[1:]), dtype)
        return self.buffers[key][: shape[0]]


def _count_threads(threads: int | None, rows: int) -> int:
    if threads is not None and operator.index(threads) < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    useful = rows // ROWS_PER_THREAD
    return min(useful, threads or _native.cores()) if useful > 1 else 1


def _is_ready(array: Array) -> bool:
    flags = array.flags
    return flags.c_contiguous and flags.aligned and array.dtype.isnative


def _as_native(array: Array) -> Array:
    return array.view(np.uint8) if array.dtype.kind == "V" else array
