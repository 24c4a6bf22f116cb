"""Judges a file's layout with pyarrow and NumPy alone, so that curvefold does not mark itself.

The boxes are those of `curvefold score`: centred on a random row, square in rank, and the
smallest that hold 0.1% of the rows. Every file of a table meets the same boxes.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

SAMPLE_ROWS = 200_000
BOXES = 1000
SELECTIVITY = 0.001

Box = list[tuple[Any, Any]]


@dataclass(frozen=True)
class Layout:
    share_read: float
    mean_group_rows: float


def draw_boxes(path: Path, columns: tuple[str, ...]) -> list[Box]:
    table = pq.read_table(path, columns=list(columns))
    random = np.random.default_rng(3)
    rows = min(SAMPLE_ROWS, table.num_rows)
    sample = table.take(random.choice(table.num_rows, rows, replace=False))
    axes = []
    for column in sample.columns:
        values, runs, counts = np.unique(column.to_numpy(), return_inverse=True, return_counts=True)
        ranks = 2 * np.cumsum(counts) - counts
        axes.append((values.tolist(), ranks, ranks[runs].astype(np.int32)))

    wanted = max(1, round(SELECTIVITY * rows))
    boxes = []
    for row in random.integers(0, rows, BOXES):
        distances = np.max([abs(of_rows - of_rows[row]) for _, _, of_rows in axes], axis=0)
        radius = np.partition(distances, wanted - 1)[wanted - 1]
        box = []
        for values, ranks, of_rows in axes:
            start, end = np.searchsorted(ranks, [of_rows[row] - radius, of_rows[row] + radius + 1])
            box.append((values[start], values[end - 1]))
        boxes.append(box)
    return boxes


def extent(group: pq.RowGroupMetaData, columns: tuple[str, ...]) -> Box | None:
    """None for plain WKB, whose statistics say nothing of its place."""
    chunks = {chunk.path_in_schema: chunk for chunk in map(group.column, range(group.num_columns))}
    box = []
    for name in columns:
        if native := chunks[name].geo_statistics:
            box += [(native.xmin, native.xmax), (native.ymin, native.ymax)]
        elif isinstance(chunks[name].statistics.min, bytes):
            return None
        else:
            box.append((chunks[name].statistics.min, chunks[name].statistics.max))
    return box


def overlap(a: Box, b: Box) -> bool:
    return all(low <= end and high >= start for (low, high), (start, end) in zip(a, b, strict=True))


def judge(path: Path, columns: tuple[str, ...], boxes: list[Box]) -> Layout:
    footer = pq.read_metadata(path)
    read = 0
    for group in map(footer.row_group, range(footer.num_row_groups)):
        bounds = extent(group, columns)
        read += group.num_rows * sum(bounds is None or overlap(bounds, box) for box in boxes)
    return Layout(read / len(boxes) / footer.num_rows, footer.num_rows / footer.num_row_groups)
