"""Writes one table with other tools: a 32 x 32 grid, in row groups that are bands of y.

Run it in this folder, with the packages of bench/tables/requirements.txt.
"""

import json
import struct

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq

cells = [(float(x), float(y)) for y in range(32) for x in range(32)]
xs, ys = (pa.array(axis) for axis in zip(*cells, strict=True))
plain = pa.table({"x": xs, "y": ys})
wkb = pa.array([struct.pack("<BIdd", 1, 1, x, y) for x, y in cells])


def write(name: str, table: pa.Table, **options: object) -> None:
    pq.write_table(table, f"{name}.parquet", 256, compression="zstd", **options)


def geoparquet(columns: dict[str, pa.Array], **description: object) -> pa.Table:
    shape = {"geometry_types": ["Point"], **description}
    geo = {"version": "1.1.0", "primary_column": "shape", "columns": {"shape": shape}}
    return pa.table(columns, metadata={"geo": json.dumps(geo)})


class Wkb(pa.ExtensionType):
    """pyarrow writes a column of this type as Parquet's own GEOMETRY."""

    def __init__(self) -> None:
        super().__init__(pa.binary(), "geoarrow.wkb")

    def __arrow_ext_serialize__(self) -> bytes:
        return b"{}"

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: pa.DataType, serialized: bytes) -> "Wkb":
        return cls()


write("pyarrow", plain)
polars.DataFrame(plain).write_parquet("polars.parquet", row_group_size=256)
# DuckDB's groups hold at least 2,048 rows, so it gets each cell eight times.
duckdb.sql(
    "COPY (SELECT x, y FROM plain, range(8) ORDER BY y, x) TO 'duckdb.parquet'"
    " (ROW_GROUP_SIZE 2048, COMPRESSION zstd)"
)
seconds = ys.cast(pa.int64()).cast(pa.timestamp("s"))
write("int96", pa.table({"time": seconds}), use_deprecated_int96_timestamps=True)

corners = ["xmin", "ymin", "xmax", "ymax"]
box = pa.StructArray.from_arrays([axis.cast(pa.float32()) for axis in [xs, ys] * 2], corners)
covering = {"bbox": {corner: ["extent", corner] for corner in corners}}
write("covering", geoparquet({"shape": wkb, "extent": box}, encoding="WKB", covering=covering))
write("undeclared", geoparquet({"shape": wkb, "bbox": box}, encoding="WKB"))
points = pa.StructArray.from_arrays([xs, ys], ["x", "y"])
write("point", geoparquet({"shape": points}, encoding="point"))
write("native", pa.table({"shape": pa.ExtensionArray.from_storage(Wkb(), wkb)}))
