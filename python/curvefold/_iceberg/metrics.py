"""A new file's entry. Readers skip files by its bounds, which may be loose but never wrong."""

import struct
from typing import Any

from pyiceberg import types
from pyiceberg.io.pyarrow import MetricModeTypes, MetricsMode, match_metrics_mode
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.table.metadata import TableMetadata

_PACKING: dict[type, str] = {
    types.BooleanType: "<?",
    types.IntegerType: "<i",
    types.DateType: "<i",
    types.LongType: "<q",
    types.TimeType: "<q",
    types.TimestampType: "<q",
    types.TimestamptzType: "<q",
    types.FloatType: "<f",
    types.DoubleType: "<d",
}
_WITH_BOUNDS = (MetricModeTypes.TRUNCATE, MetricModeTypes.FULL)


def _mode(table: TableMetadata, column: str | None) -> MetricsMode:
    default = table.properties.get("write.metadata.metrics.default", "truncate(16)")
    own = table.properties.get(f"write.metadata.metrics.column.{column}", default)
    return match_metrics_mode(own)


def without_bounds(table: TableMetadata) -> list[str]:
    names = table.schema().column_names
    return [name for name in names if _mode(table, name).type not in _WITH_BOUNDS]


def data_file(
    table: TableMetadata, written: dict[str, Any], location: str, sibling: DataFile
) -> DataFile:
    """`written` is the engine's account of the file, which is in the partition of `sibling`."""
    schema = table.schema()
    columns: list[dict[str, Any]] = []
    lower: dict[int, bytes] = {}
    upper: dict[int, bytes] = {}
    for column in written["columns"]:
        mode = _mode(table, schema.find_column_name(column["id"]))
        if mode.type != MetricModeTypes.NONE:
            columns.append(column)
        if column["bounds"] and mode.type in _WITH_BOUNDS:
            bounds = _bounds(column["bounds"], schema.find_type(column["id"]), mode.length)
            if bounds:
                lower[column["id"]], upper[column["id"]] = bounds

    def counts(name: str) -> dict[int, int]:
        return {one["id"]: one[name] for one in columns if one[name] is not None}

    file = DataFile.from_args(
        content=DataFileContent.DATA,
        file_path=location,
        file_format=FileFormat.PARQUET,
        partition=sibling.partition,
        record_count=written["rows"],
        file_size_in_bytes=written["bytes"],
        column_sizes=counts("bytes"),
        value_counts={one["id"]: written["rows"] for one in columns},
        null_value_counts=counts("nulls"),
        nan_value_counts=counts("nans"),
        lower_bounds=lower,
        upper_bounds=upper,
    )
    file.spec_id = sibling.spec_id
    return file


def _bounds(
    texts: list[str], kind: types.IcebergType, length: int | None
) -> tuple[bytes, bytes] | None:
    low, high = (_binary(text, kind) for text in texts)
    if isinstance(kind, types.StringType):
        return low.decode()[:length].encode(), _text_above(high.decode(), length).encode()
    if isinstance(kind, types.BinaryType):
        return low[:length], _bytes_above(high, length)
    is_cut = isinstance(kind, types.FixedType) and min(len(low), len(high)) < len(kind)
    return None if is_cut else (low, high)


def _binary(text: str, kind: types.IcebergType) -> bytes:
    """The engine gives a number as its digits, and all else in hexadecimal."""
    if isinstance(kind, types.DecimalType):
        digits = int(text)
        return digits.to_bytes(max(digits, ~digits).bit_length() // 8 + 1, signed=True)
    if packing := _PACKING.get(type(kind)):
        return struct.pack(packing, float(text) if packing in ("<f", "<d") else int(text))
    return bytes.fromhex(text)


def _text_above(text: str, length: int | None) -> str:
    start = text[:length].rstrip("\ud7ff\U0010ffff")
    return start[:-1] + chr(ord(start[-1]) + 1) if start and text[:length] != text else text


def _bytes_above(data: bytes, length: int | None) -> bytes:
    start = data[:length].rstrip(b"\xff")
    return start[:-1] + bytes([start[-1] + 1]) if start and data[:length] != data else data
