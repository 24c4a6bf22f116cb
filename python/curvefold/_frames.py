"""Presents a pandas or GeoPandas frame as an Arrow stream, converting a slice at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa

SLICE_BYTES = 4_000_000
# Rows whose size is measured to choose the length of the next slice.
PROBE_ROWS = 64


@contextmanager
def as_stream(frame: Any) -> Iterator[pa.RecordBatchReader]:  # noqa: ANN401
    """An error in converting, or Ctrl-C, is raised as itself and not as the stream's failure."""
    schema, raised = _schema(frame), []

    def batches() -> Iterator[pa.RecordBatch]:
        start, rows = 0, PROBE_ROWS
        try:
            while start < len(frame):
                table = _convert_as(frame.iloc[start : start + rows], frame.index, schema)
                start += rows
                rows = max(1, min(4 * rows, rows * SLICE_BYTES // max(1, table.nbytes)))
                yield from table.to_batches()
        except (Exception, KeyboardInterrupt) as error:
            raised.append(error)
            raise

    try:
        yield pa.RecordBatchReader.from_batches(schema, batches())
    except ValueError as error:
        raise (raised[0] if raised else error) from None


def _convert(part: Any, index: Any) -> pa.Table:  # noqa: ANN401
    counts_rows = isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1)
    plain = part.to_wkb(flavor="iso") if _geometries(part) else part
    stores_index = not counts_rows or index.name is not None
    return pa.Table.from_pandas(plain, preserve_index=stores_index or None, nthreads=1)


def _convert_as(part: Any, index: Any, schema: pa.Schema) -> pa.Table:  # noqa: ANN401
    """A slice of objects may suggest another type, from which a cast would turn "007" into 7."""
    table = _convert(part, index)
    for position, field in enumerate(schema):
        if table.field(position).type not in (field.type, pa.null()):
            values = pa.array(_values(part, position), field.type, from_pandas=True)
            table = table.set_column(position, field, values)
    return table.cast(schema)


def _values(frame: Any, position: int) -> Any:  # noqa: ANN401
    """The levels of the index follow the columns."""
    level = position - len(frame.columns)
    return frame.iloc[:, position] if level < 0 else frame.index.get_level_values(level)


def _geometries(frame: Any) -> list[Any]:  # noqa: ANN401
    is_geo = hasattr(frame, "active_geometry_name")
    return [name for name, dtype in frame.dtypes.items() if is_geo and dtype.name == "geometry"]


def _schema(frame: Any) -> pa.Schema:  # noqa: ANN401
    """Without rows, pyarrow cannot tell the type of a column of objects."""
    schema, geometries = _convert(frame.iloc[:0], frame.index).schema, _geometries(frame)
    for position, field in enumerate(schema):
        if position < len(frame.columns) and frame.columns[position] in geometries:
            kind = pa.binary()
        elif pa.types.is_null(field.type):
            kind = pa.infer_type(_values(frame, position).to_numpy(), from_pandas=True)
        else:
            continue
        schema = schema.set(position, field.with_type(kind))
    if not geometries:
        return schema
    active = frame.active_geometry_name
    geo = {
        "version": "1.1.0",
        "primary_column": str(active if active in geometries else geometries[0]),
        "columns": {str(name): _entry(frame[name].crs) for name in geometries},
    }
    return schema.with_metadata(schema.metadata | {b"geo": json.dumps(geo)})


def _entry(crs: Any) -> dict[str, object]:  # noqa: ANN401
    return {"encoding": "WKB", "geometry_types": [], "crs": crs and crs.to_json_dict()}
