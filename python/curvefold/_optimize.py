"""Keeps a growing table in order."""

import json
from typing import Any, Literal, cast

from . import _keywords, _native
from ._keywords import CurveName, Names, PathName, Queries, Scales, StorageOptions, typed
from ._lakes import LakeTable, is_delta, is_iceberg, located
from ._results import OptimizeSummary


def optimize(
    table: PathName | LakeTable,
    by: Names | None = None,
    *,
    queries: Queries | None = None,
    where: Names | None = None,
    table_name: str | None = None,
    sql_column: str | None = None,
    partition: Names | None = None,
    full: bool = False,
    dry_run: bool = False,
    curve: CurveName | None = None,
    scale: Scales | None = None,
    row_group_size: int = 122_880,
    rows_per_file: int | None = None,
    file_size: int | str = "256MB",
    compression: str | None = None,
    parquet_version: Literal[1, 2] = 1,
    memory: int | str | None = None,
    temp_dir: PathName | None = None,
    threads: int | None = None,
    no_bbox: bool = False,
    storage_options: StorageOptions | None = None,
    anonymous: bool = False,
) -> OptimizeSummary:
    """Orders a folder, a Delta table or an Iceberg table in place, as `curvefold optimize` does.

    It rewrites only new files, and the earlier ones that are small enough to merge with them. A
    partition that fails is left as it is, and the error is raised once the others are done.

    Args:
        table: A local folder of Parquet files; a Delta table, by its path or URL or as a
            `DeltaTable`; or a pyiceberg `Table`. An object is brought up to date.
        by: One to eight columns; `a.b` is a struct's field. The default is the order that the
            files record, or else the primary geometry.
        queries: Fits the order to these, within any columns of `by`.
            It is SQL text, the `Path` of a script or a history, or a list of those.
        where: One query's condition, or a list of them.
        table_name: What the queries call this table, if their columns leave a doubt.
        sql_column: The column of a history that holds the SQL, if several might.
        partition: Only this partition, as in "day=3", or a list of them.
        full: Rewrite every file. With queries, also fit the layout anew.
        dry_run: Write nothing, and tell what would be rewritten and why.
        curve: The default is "hilbert", or without `by` the one that the files record.
        scale: How values spread over an axis: one for all columns, or one for each. The default
            is "rank", or without `by` those that the files record.
        row_group_size: The most rows in a row group.
        rows_per_file: The most rows in a file.
        file_size: The size that files aim for, in bytes or with a unit.
        compression: Such as "zstd:3", which is the default, "snappy" or "none".
        parquet_version: 1 uses the encodings that every reader knows, and 2 also the delta ones.
        memory: The most memory to add to the process, in bytes or as in "500MB". The default is
            half of the machine's or the container's.
        temp_dir: Where rows go that do not fit in memory.
        threads: The most threads to use. The default is one for each core.
        no_bbox: Add no bbox column to GeoParquet that has nothing to be pruned by.
        storage_options: Settings for a URL, as in `sort`, ahead of a table object's own.
        anonymous: Read a URL without credentials, as for a dry run on a public table.
    """
    if is_iceberg(table):
        cast(Any, table).refresh()
    source, stores = located(table, storage_options, anonymous)
    reasons, report = _native.optimize(
        source if is_iceberg(table) else _keywords.location("table", source),
        _keywords.order(by, "hilbert" if curve is None else curve, scale),
        _keywords.queries(queries, where, table_name, sql_column),
        _keywords.layout(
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
        {
            "states_curve": curve is not None,
            "partitions": _keywords.names("partition", partition),
            "full": typed("full", full, bool),
            "dry_run": typed("dry_run", dry_run, bool),
            "stores": stores,
        },
    )
    if is_delta(table) and not dry_run:
        cast(Any, table).update_incremental()
    return OptimizeSummary(
        reasons={_keywords.result_path(file): why for file, why in reasons}, **json.loads(report)
    )
