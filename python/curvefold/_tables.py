"""Sorts tables along a curve, and scores their order."""

import json
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from . import _keywords, _native
from ._keywords import (
    CurveName,
    Names,
    PathName,
    Paths,
    Queries,
    Scales,
    StorageOptions,
    count,
    typed,
)
from ._lakes import LakeTable, check_latest, is_iceberg, is_instance, located
from ._results import (
    ColumnChange,
    ColumnScore,
    FilterScore,
    KindScore,
    Prediction,
    QueryScore,
    Score,
    SortSummary,
)


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...  # noqa: ANN401


def sort(
    inputs: Paths | ArrowStream | LakeTable,
    output: PathName | None,
    by: Names | None = None,
    *,
    queries: Queries | None = None,
    where: Names | None = None,
    table_name: str | None = None,
    sql_column: str | None = None,
    dry_run: bool = False,
    geometry: Names | None = None,
    crs: PathName | None = None,
    curve: CurveName = "hilbert",
    scale: Scales = "rank",
    row_group_size: int = 122_880,
    rows_per_file: int | None = None,
    file_size: int | str | None = None,
    compression: str | None = None,
    parquet_version: Literal[1, 2] = 1,
    memory: int | str | None = None,
    temp_dir: PathName | None = None,
    threads: int | None = None,
    no_bbox: bool = False,
    plot: PathName | None = None,
    force: bool = False,
    storage_options: StorageOptions | None = None,
    anonymous: bool = False,
    delimiter: str | None = None,
    quote: Literal["double", "backslash", "none"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    type: Mapping[str, Literal["number", "text", "dmy", "mdy", "ymd"]] | None = None,
) -> SortSummary:
    """Sorts files or a table along a curve, as `curvefold sort` does.

    The output appears only when it is whole: an error or Ctrl-C before then leaves nothing
    behind. The picture is drawn after that.

    Args:
        inputs: The path or URL of a file or folder of Parquet, Arrow IPC or CSV, or a list of them.
            Or a pyarrow, Polars, pandas or GeoPandas table, or any with `__arrow_c_stream__`.
            Or a Delta table, by its location or as a `DeltaTable`.
        output: The path or URL to write. Its extension names the format. A dry run takes `None`.
        by: One to eight columns; `a.b` is a struct's field. The default is the primary geometry.
        queries: Fits the order to these, within any columns of `by`.
            It is SQL text, the `Path` of a script or a history, or a list of those.
        where: One query's condition, or a list of them.
        table_name: What the queries call this table, if their columns leave a doubt.
        sql_column: The column of a history that holds the SQL, if several might.
        dry_run: Write nothing, and predict from a sample what queries would read.
        geometry: Makes the primary geometry, of two columns of x and y or one of WKT or WKB.
        crs: Its CRS: a PROJJSON file, or "unknown". The default is longitude and latitude.
        curve: The curve.
        scale: How values spread over an axis: one for all columns, or one for each.
        row_group_size: The most rows in a row group.
        rows_per_file: Write a folder of files, with at most this many rows in each.
        file_size: Write a folder of files of about this size, in bytes or as in "256MB".
        compression: Such as "zstd:3", which is the default for Parquet, "snappy" or "none".
        parquet_version: 1 uses the encodings that every reader knows, and 2 also the delta ones.
        memory: The most memory to add to the process, in bytes or as in "500MB". The default is
            half of the machine's or the container's.
        temp_dir: Where rows go that do not fit in memory.
        threads: The most threads to use. The default is one for each core.
        no_bbox: Add no bbox column to a GeoParquet file that has nothing to be pruned by.
        plot: Also draw the row groups before and after, as .svg or .png; for Parquet output.
        force: Replace `output` and `plot` if they exist.
        storage_options: Settings for URLs, such as `aws_region`, ahead of the environment's.
        anonymous: Read URLs without credentials, as from a public bucket.
        delimiter: The character between CSV fields. The default is the one in the header.
        quote: How a CSV value holds a quote. The default is "double", or "none" for a
            tab-separated file that cannot be read with quotes.
        decimal: The decimal mark in CSV. The default is the one in the first rows.
        encoding: The encoding of CSV. The default is by its BOM, or else UTF-8.
        no_header: The first CSV row is data. Columns are then named by number, from "1".
        type: The types of CSV columns whose values leave a doubt, by name.
    """
    if is_iceberg(inputs):
        raise TypeError(
            "`sort` takes no Iceberg table; `optimize` it, or pass `scan().to_arrow_batch_reader()`"
        )
    check_latest(inputs)
    inputs, stores = located(inputs, storage_options, anonymous)
    types = _keywords.mapping("type", type)
    options = {
        "layout": _keywords.layout(
            row_group_size,
            rows_per_file,
            file_size,
            compression,
            parquet_version,
            memory,
            temp_dir,
            threads,
            no_bbox,
        ),
        "stores": stores,
        "geometry": _keywords.names("geometry", geometry),
        "crs": None if crs is None else _keywords.path("crs", crs),
        "quote": None if quote is None else typed("quote", quote, str),
        "force": typed("force", force, bool),
        "no_header": typed("no_header", no_header, bool),
        "delimiter": None if delimiter is None else typed("delimiter", delimiter, str),
        "decimal": None if decimal is None else typed("decimal", decimal, str),
        "encoding": None if encoding is None else typed("encoding", encoding, str),
        "types": [f"{name}={kind}" for name, kind in types.items()],
    }
    with _opened(inputs) as source:
        files, report = _native.sort(
            source,
            None if typed("dry_run", dry_run, bool) else _keywords.location("output", output),
            _keywords.order(by, curve, scale),
            _keywords.queries(queries, where, table_name, sql_column),
            options,
            None if plot is None else _keywords.path("plot", plot),
        )
    members = json.loads(report)
    members["columns"] = [ColumnChange(**column) for column in members["columns"]]
    members["queries"] = _query_score(members["queries"])
    members["predictions"] = [Prediction(**one) for one in members["predictions"]]
    return SortSummary(files=[_keywords.result_path(file) for file in files], **members)


def score(
    inputs: Paths | LakeTable,
    by: Names | None = None,
    *,
    queries: Queries | None = None,
    where: Names | None = None,
    table_name: str | None = None,
    sql_column: str | None = None,
    plot: PathName | None = None,
    force: bool = False,
    storage_options: StorageOptions | None = None,
    anonymous: bool = False,
) -> Score:
    """Measures how much of a Parquet table queries read, as `curvefold score` does.

    Args:
        inputs: The path or URL of a Parquet file or folder from any writer, or a list of them.
            Or a Delta table, by its location or as a `DeltaTable`; or a pyiceberg `Table`.
        by: The columns that queries filter on. The default is the primary geometry, or else the
            columns that curvefold sorted the table by.
        queries: Measures these, and random boxes only on any `by`.
            It is SQL text, the `Path` of a script or a history, or a list of those.
        where: One query's condition, or a list of them.
        table_name: What the queries call this table, if their columns leave a doubt.
        sql_column: The column of a history that holds the SQL, if several might.
        plot: Also draw the row groups' boxes over a sample of the rows, as .svg or .png.
        force: Replace `plot` if it exists.
        storage_options: Settings for URLs, such as `aws_region`, ahead of the environment's.
        anonymous: Read URLs without credentials, as from a public bucket.
    """
    check_latest(inputs)
    source, stores = located(inputs, storage_options, anonymous)
    report, text = _native.score(
        source if is_iceberg(inputs) else _keywords.locations("inputs", source),
        _keywords.names("by", by),
        _keywords.queries(queries, where, table_name, sql_column),
        None if plot is None else _keywords.path("plot", plot),
        typed("force", force, bool),
        stores,
    )
    members = json.loads(report)
    members["columns"] = [ColumnScore(**column) for column in members["columns"]]
    members["filters"] = [FilterScore(**box) for box in members["filters"]]
    members["queries"] = _query_score(members["queries"])
    return Score(**members, _text=text)


def argsort(
    table: object,
    by: Names | None = None,
    *,
    queries: Queries | None = None,
    where: Names | None = None,
    table_name: str | None = None,
    sql_column: str | None = None,
    row_group_size: int = 122_880,
    curve: CurveName = "hilbert",
    scale: Scales = "rank",
    threads: int | None = None,
) -> NDArray[np.int64]:
    """Gives the positions of a table's rows, in the order that `sort` gives to the same rows.

    Apply them with `table.take(order)` in pyarrow and pandas, or `table[order]` in Polars.

    Args:
        table: A pyarrow, Polars, pandas or GeoPandas table, or any with `__arrow_c_stream__`.
        by: One to eight columns; `a.b` is a struct's field. The default is the primary geometry.
        queries: Fits the order to these, within any columns of `by`.
            It is SQL text, the `Path` of a script or a history, or a list of those.
        where: One query's condition, or a list of them.
        table_name: What the queries call this table, if their columns leave a doubt.
        sql_column: The column of a history that holds the SQL, if several might.
        row_group_size: The most rows in the groups that an order for queries is fitted to.
        curve: The curve.
        scale: How values spread over an axis: one for all columns, or one for each.
        threads: The most threads to use. The default is one for each core.
    """
    if is_instance(table, "numpy", "ndarray"):
        remedy = "for an array of points, use curvefold.argsort_points"
        raise TypeError(f"expected a pyarrow, Polars or pandas table, not ndarray; {remedy}")
    threads = None if threads is None else count("threads", threads)
    columns = _keywords.names("by", by)
    conditions = _keywords.names("where", where)
    has_queries = queries is not None or bool(conditions)
    if not columns and not has_queries and is_instance(table, "geopandas", "GeoDataFrame"):
        columns = _active_geometry(table)
    return _native.argsort(
        _convertible(table) if has_queries else _narrowed(table, columns),
        _keywords.order(columns, curve, scale),
        _keywords.queries(queries, conditions, table_name, sql_column),
        count("row_group_size", row_group_size),
        threads,
    )


def _query_score(members: dict[str, Any] | None) -> QueryScore | None:
    if members is None:
        return None
    members["kinds"] = [KindScore(**kind) for kind in members["kinds"]]
    return QueryScore(**members)


def _opened(inputs: Any) -> AbstractContextManager[object]:  # noqa: ANN401
    if is_instance(inputs, "pandas", "DataFrame"):
        # It needs pyarrow, as pandas' own stream does.
        from ._frames import as_stream

        return as_stream(inputs)
    if is_instance(inputs, "polars", "LazyFrame"):
        raise TypeError("`sort` takes no lazy frame; `collect()` it, or sink it to a file first")
    is_table = hasattr(inputs, "__arrow_c_stream__")
    return nullcontext(inputs if is_table else _keywords.locations("inputs", inputs))


def _active_geometry(frame: Any) -> list[str]:  # noqa: ANN401
    name = frame.active_geometry_name
    return [] if name is None else [str(name)]


def _narrowed(table: Any, by: list[str]) -> object:  # noqa: ANN401
    """The table without the columns that `by` cannot mean, which may be costly to convert."""
    if is_instance(table, "pandas", "DataFrame"):
        wanted = _native.columns_for([str(name) for name in table.columns], by)
        return _convertible(table.iloc[:, wanted])
    if by and is_instance(table, "polars", "DataFrame"):
        return table[:, _native.columns_for(table.columns, by)]
    if by and is_instance(table, "pyarrow", "Table", "RecordBatch"):
        return table.select(_native.columns_for(table.schema.names, by))
    return table


def _convertible(table: Any) -> object:  # noqa: ANN401
    if not is_instance(table, "pandas", "DataFrame"):
        return table
    frame = table.reset_index(drop=True).rename(columns=str)
    return frame.to_arrow() if is_instance(frame, "geopandas", "GeoDataFrame") else frame
