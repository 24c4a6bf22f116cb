"""Seeded histories of appends, deletes, schema changes and `optimize`, against a list of rows."""

import random
from datetime import datetime, timedelta
from decimal import Decimal

import curvefold
import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from logged import catalog, data_files, delete_positions, delta_rows, iceberg_rows, rows
from pyiceberg import expressions, types

pytestmark = pytest.mark.usefixtures("fresh_folder")

MIDNIGHT = datetime(2026, 1, 1)
COLUMNS = {
    "id": pa.int64(),
    "day": pa.int64(),
    "number": pa.float64(),
    "text": pa.string(),
    "exact": pa.decimal128(30, 20),
    "at": pa.timestamp("us"),
}
VALUES = {
    "number": lambda draw: draw.choice([float("nan"), float("inf"), -0.0, *range(-20, 20)]) / 3,
    "text": lambda draw: "é" * 40 + draw.choice("abcdefgh") * draw.choice([1, 300]),
    "exact": lambda draw: 1 + Decimal(draw.randrange(50)).scaleb(-20),
    "at": lambda draw: MIDNIGHT + timedelta(microseconds=draw.randrange(1500)),
}


class Delta:
    def __init__(self, schema):
        self.table = DeltaTable.create("lake", schema, partition_by=["day"])

    def append(self, table):
        write_deltalake(self.table, table, mode="append", schema_mode="merge")

    def delete(self, ids, _):
        self.table.delete(f"id IN ({', '.join(map(str, ids))})")
        return ids

    def add_column(self, _):
        """The next append brings it."""

    def version(self):
        return self.table.version()

    def read(self, version):
        return rows(DeltaTable("lake", version).to_pyarrow_table())

    def filtered(self, name, value, sql):
        own = self.table.to_pyarrow_table(filters=[(name, "=", value)])
        return [rows(own), delta_rows("lake", sql)]


class Iceberg:
    def __init__(self, schema):
        self.table = catalog().create_table("db.t", schema)
        self.table.update_spec().add_identity("day").commit()

    def append(self, table):
        self.table.append(table)

    def delete(self, _, draw):
        before, file = (
            self.table.scan().to_arrow()["id"].to_pylist(),
            draw.choice(data_files(self.table)),
        )
        delete_positions(self.table, file, list(range(0, file.record_count, 3)))
        return set(before) - set(self.table.scan().to_arrow()["id"].to_pylist())

    def add_column(self, name):
        self.table.update_schema().add_column(name, types.LongType()).commit()

    def version(self):
        return self.table.current_snapshot().snapshot_id

    def read(self, version):
        return rows(self.table.scan(snapshot_id=version).to_arrow())

    def filtered(self, name, value, sql):
        own = self.table.scan(expressions.EqualTo(name, value)).to_arrow()
        return [rows(own), iceberg_rows(self.table, sql)]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", [Delta, Iceberg])
def test_every_version_has_the_models_rows(kind, seed):
    draw, columns, model, history = random.Random(seed), dict(COLUMNS), [], {}
    lake, ids = kind(pa.schema(columns)), iter(range(10**6))

    def table(some):
        return pa.Table.from_pylist(some, pa.schema(columns))

    def new_row():
        values = {name: make(draw) for name, make in VALUES.items() if draw.random() < 0.9}
        return (
            dict.fromkeys(columns, 7)
            | dict.fromkeys(VALUES)
            | values
            | {"id": next(ids), "day": draw.randrange(2)}
        )

    for step in [
        "append",
        *draw.choices(["append", "delete", "column", "optimize"], [3, 2, 1, 2], k=9),
    ]:
        if step == "column":
            columns[name := f"added{len(columns)}"] = pa.int64()
            lake.add_column(name)
        if step in ("append", "column"):
            more = [new_row() for _ in range(draw.choice([5, 60]))]
            lake.append(table(more))
            model += more
        elif step == "delete":
            gone = lake.delete([row["id"] for row in model[::7]], draw)
            model = [row for row in model if row["id"] not in gone]
        history[lake.version()] = rows(table(model))
        by = draw.sample(list(VALUES), 2) if step == "optimize" or len(history) == 1 else None
        curvefold.optimize(lake.table, by, rows_per_file=8, full=step == "delete")
        history[lake.version()] = rows(table(model))

        assert lake.read(lake.version()) == rows(table(model))
        for name in VALUES:
            value = draw.choice([row[name] for row in model if row[name] == row[name] is not None])
            expected = rows(table([row for row in model if row[name] == value]))
            assert lake.filtered(name, value, f"\"{name}\" = '{value}'") == [expected] * 2, (
                name,
                value,
            )
        above = [row for row in model if row["number"] is not None and not row["number"] <= 100]
        assert lake.filtered("id", -1, "number > 100")[1] == rows(table(above))
    assert all(lake.read(version) == expected for version, expected in history.items())
