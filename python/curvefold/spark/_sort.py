"""Fits a plan to a sample on the driver, and has the executors send each row to its partition."""

import warnings
from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import Column, DataFrame, types
from pyspark.sql import functions as sf

from .. import _keywords, _native
from .._keywords import CurveName, Names, Queries, Scales
from . import _columns

SAMPLE_ROWS = 65_536
# A partition has at most 1.25 times the mean in the sample. With this many rows for each, 1.5 times
# the mean in the table is five standard deviations away.
SAMPLE_ROWS_PER_PARTITION = 512
MAX_PARTITIONS = 32_768
# For a setting that is no number, such as the "auto" of some platforms.
SPARKS_OWN_PARTITIONS = 200
# Not a likely one: a sample with the seed of a column made by `rand` holds only its least values.
SEED = 0x63_7572_7665
# Copies of one row are dealt into this many piles a partition, so that a cut can fall between two.
PILES_PER_PARTITION = 8


def sort(
    df: DataFrame,
    by: Names | None = None,
    *,
    queries: Queries | None = None,
    where: Names | None = None,
    table_name: str | None = None,
    sql_column: str | None = None,
    partitions: int | None = None,
    curve: CurveName = "hilbert",
    scale: Scales = "rank",
) -> DataFrame:
    """Gives the same rows and schema, split into disjoint ranges of keys and ordered within each.

    The call itself counts and samples `df`. The sort runs when the result is written.

    Args:
        df: The rows. Cache them first if they are costly to compute.
        by: One to eight columns; `a.b` is a struct's field. The default is the first geometry.
        queries: Fits the partitions to these, within any columns of `by`.
            It is SQL text, the `Path` of a script or a history, or a list of those.
        where: One query's condition, or a list of them.
        table_name: What the queries call this table, if their columns leave a doubt.
        sql_column: The column of a history that holds the SQL, if several might.
        partitions: How many to make, up to 32,768. The default is `spark.sql.shuffle.partitions`.
        curve: The curve.
        scale: How values spread over an axis: one for all columns, or one for each.
    """
    _check(df)
    if partitions is None:
        setting = df.sparkSession.conf.get("spark.sql.shuffle.partitions") or ""
        partitions = int(setting) if setting.isdigit() else SPARKS_OWN_PARTITIONS
    partitions = _keywords.count("partitions", partitions, MAX_PARTITIONS)
    order = _keywords.order(by, curve, scale)
    columns, geometries, filters = _columns.sort_columns(
        df.schema, order, _keywords.queries(queries, where, table_name, sql_column)
    )
    _warn_of_int96(_columns.by_position(df).select(*columns))
    by_position = ([str(i) for i in range(len(columns))], *order[1:])

    wanted = max(SAMPLE_ROWS, SAMPLE_ROWS_PER_PARTITION * partitions)
    fraction = min(1.0, wanted / max(1, df.count()))
    for rows, salts in _saltings(_columns.by_position(df), partitions):
        inputs = [column.alias(f"in{i}") for i, column in enumerate([*columns, *salts])]
        sample = rows.sample(fraction=fraction, seed=SEED).select(*inputs).toArrow()
        plan = _native.Plan.fit(
            _columns.to_table(sample.columns, geometries), by_position, partitions, filters
        )
        if plan.is_balanced:
            break

    placed = rows.withColumn("place", _place(plan, [*columns, *salts], geometries))
    placed = placed.select(*rows.columns, "place.partition", "place.key")
    within = columns[int(plan.columns[0])].asc_nulls_last() if plan.is_plain else sf.col("key")
    ordered = placed.repartitionById(partitions, "partition").sortWithinPartitions(within)
    return ordered.select(*rows.columns).toDF(*df.columns)


def _check(df: DataFrame) -> None:
    if not isinstance(df, DataFrame):
        raise _keywords.wrong_type("df", "a Spark DataFrame", df)
    if df.isStreaming:
        raise ValueError("a stream cannot be sorted; sort each of its batches, in foreachBatch")
    # With Spark Connect, the server may be older than pyspark.
    version = df.sparkSession.version
    if [int(part) for part in version.split(".")[:2]] < [4, 1]:
        raise ValueError(f"curvefold.spark needs Spark 4.1 or later, and this is {version}")


def _warn_of_int96(sort_columns: DataFrame) -> None:
    setting = "spark.sql.parquet.outputTimestampType"
    has_timestamp = any(isinstance(f.dataType, types.TimestampType) for f in sort_columns.schema)
    if has_timestamp and str(sort_columns.sparkSession.conf.get(setting)).upper() == "INT96":
        warnings.warn(
            "Spark writes timestamps to Parquet as INT96, which has no statistics, so filters on "
            f'them will skip nothing; call spark.conf.set("{setting}", "TIMESTAMP_MICROS") first',
            stacklevel=3,
        )


def _saltings(rows: DataFrame, partitions: int) -> Iterator[tuple[DataFrame, list[Column]]]:
    """Ways to tell apart the rows of one key, from the cheapest to the one that always works.

    A task that is retried may get its rows in another order, and must still send each where it went
    before. So no salt is random, or counts rows.
    """
    yield rows, []
    yield rows, [_columns.row_hash(rows)]
    # Spark's round robin sorts its input first, and so deals the same piles on every attempt.
    yield rows.repartition(PILES_PER_PARTITION * partitions), [sf.spark_partition_id().cast("long")]


def _place(plan: _native.Plan, inputs: list[Column], geometries: list[bool]) -> Column:
    """A struct of each row's partition and key. Only `inputs` go through Python."""
    text = plan.to_json()

    def place(batches: Iterator[tuple[pa.Array, ...]]) -> Iterator[pa.Array]:
        plan = _native.Plan(text)
        for batch in batches:
            # A single input comes bare, whatever the annotation says.
            arrays = list(batch) if isinstance(batch, tuple) else [batch]
            places = plan.place(_columns.to_table(arrays, geometries))
            yield pa.StructArray.from_arrays(list(map(pa.array, places)), ["partition", "key"])

    return _columns.in_python(place, "partition int, key long", inputs)
