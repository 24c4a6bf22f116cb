"""Sorts tables along a curve, and scores their order."""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _keywords, _native
from ._keywords import CurveName, Names, PathName, Paths, Scales, count, typed


@dataclass(frozen=True, kw_only=True)
class SortSummary:
    """What `sort` wrote."""

    rows: int
    row_groups: int
    files: list[Path]
    by: list[str]
    """The sort columns, as the table spells them."""
    spilled_bytes: int
    read_before: float | None
    """The share of the input's rows that 0.1% boxes read, if input and output are Parquet."""
    read_after: float | None
    """The same for the output, if it is Parquet."""


@dataclass(frozen=True, kw_only=True)
class ColumnScore:
    """A column that `score` filtered on."""

    name: str
    groups_without_statistics: int


@dataclass(frozen=True, kw_only=True)
class FilterScore:
    """One size of box on some columns. Every number is a share of the rows, from 0 to 1."""

    by: list[str]
    selectivity: float
    """What the boxes were sized to hold."""
    matched: float
    """What they do hold, on average."""
    read: float
    """What the row groups that they overlap hold."""
    best: float
    """No order with groups of these sizes reads less."""


@dataclass(frozen=True, kw_only=True)
class Score:
    """What `score` found. It prints as the command's table."""

    files: int
    rows: int
    row_groups: int
    sampled_rows: int
    columns: list[ColumnScore]
    filters: list[FilterScore]
    """All the columns together and then each alone, from the smallest box up."""
    _text: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._text


def sort(
    inputs: Paths,
    output: PathName,
    by: Names | None = None,
    *,
    curve: CurveName = "hilbert",
    scale: Scales = "rank",
    row_group_size: int = 122_880,
    rows_per_file: int | None = None,
    compression: str | None = None,
    memory: int | str | None = None,
    temp_dir: PathName | None = None,
    threads: int | None = None,
    no_bbox: bool = False,
    plot: PathName | None = None,
    force: bool = False,
    delimiter: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    type: Mapping[str, Literal["number", "text", "dmy", "mdy"]] | None = None,
) -> SortSummary:
    """Sorts Parquet, Arrow IPC or CSV files along a curve, as `curvefold sort` does.

    The output appears only when it is whole: an error or Ctrl-C before then leaves nothing
    behind. The summary and the picture are made after that.

    Args:
        inputs: A file or folder, or a list of them.
        output: The file or folder to write. Its extension names the format.
        by: One to eight columns; `a.b` is a struct's field. The default is the primary geometry.
        curve: The curve.
        scale: How values spread over an axis: one for all columns, or one for each.
        row_group_size: The most rows in a row group.
        rows_per_file: Write a folder of files, with at most this many rows in each.
        compression: Such as "zstd:3", which is the default for Parquet, "snappy" or "none".
        memory: The most memory to add to the process, in bytes or as in "500MB". The default is
            half of the machine's or the container's.
        temp_dir: Where rows go that do not fit in memory.
        threads: The most threads to use. The default is one for each core.
        no_bbox: Add no bbox column to a GeoParquet file that has nothing to be pruned by.
        plot: Also draw the row groups before and after, as .svg or .png; for Parquet output.
        force: Replace `output` and `plot` if they exist.
        delimiter: The character between CSV fields. The default is the one in the header.
        decimal: The decimal mark in CSV. The default is the one in the first rows.
        encoding: The encoding of CSV. The default is by its BOM, or else UTF-8.
        no_header: The first CSV row is data. Columns are then named by number, from "1".
        type: The types of CSV columns whose values leave a doubt, by name.
    """
    types = {} if type is None else _mapping("type", type)
    options = {
        "row_group_size": count("row_group_size", row_group_size),
        "rows_per_file": None if rows_per_file is None else count("rows_per_file", rows_per_file),
        "compression": None if compression is None else typed("compression", compression, str),
        "memory": memory if isinstance(memory, str | None) else str(count("memory", memory)),
        "temp_dir": None if temp_dir is None else _keywords.path("temp_dir", temp_dir),
        "threads": None if threads is None else count("threads", threads),
        "no_bbox": typed("no_bbox", no_bbox, bool),
        "force": typed("force", force, bool),
        "no_header": typed("no_header", no_header, bool),
        "delimiter": None if delimiter is None else typed("delimiter", delimiter, str),
        "decimal": None if decimal is None else typed("decimal", decimal, str),
        "encoding": None if encoding is None else typed("encoding", encoding, str),
        "types": [f"{name}={kind}" for name, kind in types.items()],
    }
    files, members = _native.sort(
        _keywords.paths("inputs", inputs),
        _keywords.path("output", output),
        _keywords.order(by, curve, scale),
        options,
        None if plot is None else _keywords.path("plot", plot),
    )
    return SortSummary(files=files, **json.loads(members))


def score(
    inputs: Paths, by: Names | None = None, *, plot: PathName | None = None, force: bool = False
) -> Score:
    """Measures how much of a Parquet table box queries read, as `curvefold score` does.

    Args:
        inputs: A Parquet file or folder from any writer, or a list of them.
        by: The columns that queries filter on. The default is the primary geometry.
        plot: Also draw the row groups' boxes over a sample of the rows, as .svg or .png.
        force: Replace `plot` if it exists.
    """
    report, text = _native.score(
        _keywords.paths("inputs", inputs),
        _keywords.names("by", by),
        None if plot is None else _keywords.path("plot", plot),
        typed("force", force, bool),
    )
    members = json.loads(report)
    members["columns"] = [ColumnScore(**column) for column in members["columns"]]
    members["filters"] = [FilterScore(**box) for box in members["filters"]]
    return Score(**members, _text=text)


def argsort(
    table: object,
    by: Names | None = None,
    *,
    curve: CurveName = "hilbert",
    scale: Scales = "rank",
    threads: int | None = None,
) -> NDArray[np.int64]:
    """Gives the positions of a table's rows, in the order that `sort` gives to the same rows.

    Apply them with `table.take(order)` in pyarrow and pandas, or `table[order]` in Polars.

    Args:
        table: A pyarrow, Polars, pandas or GeoPandas table, or any with `__arrow_c_stream__`.
        by: One to eight columns; `a.b` is a struct's field. The default is the primary geometry.
        curve: The curve.
        scale: How values spread over an axis: one for all columns, or one for each.
        threads: The most threads to use. The default is one for each core.
    """
    if _is(table, "numpy", "ndarray"):
        remedy = "for an array of points, use np.argsort(curve.encode(grid.cell(points)))"
        raise TypeError(f"expected a pyarrow, Polars or pandas table, not ndarray; {remedy}")
    threads = None if threads is None else count("threads", threads)
    columns = _keywords.names("by", by)
    if not columns and _is(table, "geopandas", "GeoDataFrame"):
        columns = _active_geometry(table)
    order = _keywords.order(columns, curve, scale)
    return _native.argsort(_narrowed(table, columns), order, threads)


def _mapping(keyword: str, value: object) -> Mapping[str, str]:
    if not isinstance(value, Mapping):
        raise _keywords.wrong_type(keyword, "a dict", value)
    return value


def _is(table: object, package: str, *kinds: str) -> bool:
    """Asks without importing: a package that is not loaded has made no table."""
    module = sys.modules.get(package)
    return module is not None and any(isinstance(table, getattr(module, kind)) for kind in kinds)


def _active_geometry(frame: Any) -> list[str]:  # noqa: ANN401
    name = frame.active_geometry_name
    return [] if name is None else [str(name)]


def _narrowed(table: Any, by: list[str]) -> object:  # noqa: ANN401
    """The table without the columns that `by` cannot mean, which may be costly to convert."""
    if _is(table, "pandas", "DataFrame"):
        wanted = _native.columns_for([str(name) for name in table.columns], by)
        frame = table.iloc[:, wanted].reset_index(drop=True).rename(columns=str)
        return frame.to_arrow() if _is(frame, "geopandas", "GeoDataFrame") else frame
    if by and _is(table, "polars", "DataFrame"):
        return table[:, _native.columns_for(table.columns, by)]
    if by and _is(table, "pyarrow", "Table", "RecordBatch"):
        return table.select(_native.columns_for(table.schema.names, by))
    return table
