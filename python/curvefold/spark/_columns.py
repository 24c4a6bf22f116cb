"""Chooses the columns that go through Python, and sends them there."""

from collections.abc import Callable, Sequence

import pyarrow as pa
from pyspark.sql import Column, DataFrame, types
from pyspark.sql import functions as sf

from .. import _native
from .._keywords import Order

# Rust takes a column with this mark for a geometry.
_GEOMETRY = {"ARROW:extension:name": "geoarrow.wkb"}

# Types that Spark can hash, and whose values have the order of their Arrow form.
_SIMPLE = (
    types.NumericType,
    types.BooleanType,
    types.StringType,
    types.CharType,
    types.VarcharType,
    types.BinaryType,
    types.DatetimeType,
    types.AnsiIntervalType,
    types.NullType,
)


def by_position(df: DataFrame) -> DataFrame:
    """No name that a user chose can then be ambiguous, clash with ours or need quoting."""
    return df.toDF(*(f"c{i}" for i in range(len(df.columns))))


def sort_columns(
    schema: types.StructType, order: Order, queries: object
) -> tuple[list[Column], list[bool], _native.Filters | None]:
    """The columns that the order depends on, which of them are geometries, and any filters."""

    def outline(unordered: pa.DataType) -> pa.Table:
        return pa.schema([_outline(field, unordered) for field in schema]).empty_table()

    # A column without an order is an error in `by`, but in a query it only skips nothing.
    filters = _native.Filters.find(outline(pa.list_(pa.null())), order, queries)
    paths = filters.columns if filters else _native.find_sort_columns(outline(pa.null()), order)
    found = [_at(schema, path) for path in paths]
    return [column for column, _ in found], [is_geometry for _, is_geometry in found], filters


def to_table(arrays: list[pa.Array], geometries: list[bool]) -> pa.Table:
    """The sort columns' values and then any salts, as `_native.Plan` takes them."""
    heads = [(str(i), _GEOMETRY if is_marked else None) for i, is_marked in enumerate(geometries)]
    pairs = zip(arrays, [*heads, ("salt", None)], strict=False)
    schema = pa.schema([pa.field(name, array.type, metadata=mark) for array, (name, mark) in pairs])
    return pa.Table.from_arrays(arrays, schema=schema)


def in_python(function: Callable[..., object], kind: str, inputs: Sequence[str | Column]) -> Column:
    """Has the executors call `function` on Arrow batches of `inputs`. Its annotations say how."""
    column: Column = sf.arrow_udf(function, kind)(*inputs)  # type: ignore[attr-defined]
    return column


def row_hash(rows: DataFrame) -> Column:
    hashable = [sf.col(field.name) for field in rows.schema if _can_hash(field.dataType)]
    return sf.xxhash64(sf.lit(0), *hashable)


def _outline(field: types.StructField, unordered: pa.DataType) -> pa.Field:
    """An Arrow field that tells only what finding a column by name needs."""
    kind = field.dataType
    if isinstance(kind, types.StructType):
        return pa.field(field.name, pa.struct([_outline(child, unordered) for child in kind]))
    if isinstance(kind, types.SpatialType):
        return pa.field(field.name, pa.binary(), metadata=_GEOMETRY)
    return pa.field(field.name, pa.null() if isinstance(kind, _SIMPLE) else unordered)


def _at(schema: types.StructType, path: list[int]) -> tuple[Column, bool]:
    field, column = schema[path[0]], sf.col(f"c{path[0]}")
    for position in path[1:]:
        assert isinstance(field.dataType, types.StructType)
        field = field.dataType[position]
        column = column.getField(field.name)
    kind = field.dataType
    if isinstance(kind, types.SpatialType) and len(path) == 1:
        return sf.st_asbinary(column), True
    if not isinstance(kind, _SIMPLE):
        raise ValueError(
            f"column {field.name!r} has the type {kind.simpleString()}, which has no order; sort "
            "by numbers, times, strings, a struct's field (as in a.b) or a geometry"
        )
    if isinstance(kind, types.StringType | types.CharType | types.VarcharType):
        # Parquet's statistics compare bytes, whatever the collation.
        return column.cast("binary"), False
    if isinstance(kind, types.YearMonthIntervalType):
        return column.cast("long"), False
    return column, False


def _can_hash(kind: types.DataType) -> bool:
    if isinstance(kind, types.StructType):
        return all(_can_hash(field.dataType) for field in kind)
    if isinstance(kind, types.ArrayType):
        return _can_hash(kind.elementType)
    return isinstance(kind, _SIMPLE)
