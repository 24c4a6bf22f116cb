"""Delta and Iceberg tables, as their own libraries and DuckDB write and read them."""

import importlib
import json
import struct
import uuid
import zlib
from contextlib import closing
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg import manifest
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import update
from pyiceberg.table.snapshots import Operation, Snapshot, Summary


def duck(query):
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with closing(duckdb.connect(config=offline)) as connection:
        for name in ["avro", "iceberg"] if "iceberg_scan" in query else ["delta"]:
            package = Path(importlib.import_module(f"duckdb_extension_{name}").__file__).parent
            connection.load_extension(str(next(package.rglob("*.duckdb_extension"))))
        return connection.execute(query).to_arrow_table()


def rows(table):
    """In a form that is equal for equal rows, NaN included, in any order."""
    columns = [table[name] for name in sorted(table.column_names)]
    times = [c.cast(pa.int64()) if pa.types.is_timestamp(c.type) else c for c in columns]
    return sorted(map(repr, zip(*(column.to_pylist() for column in times), strict=True)))


def delta_rows(folder, where="true"):
    return rows(duck(f"SELECT * FROM delta_scan('{folder}') WHERE {where}"))


def iceberg_rows(table, where="true"):
    return rows(duck(f"SELECT * FROM iceberg_scan('{table.metadata_location}') WHERE {where}"))


def commits(folder):
    return sorted(Path(folder, "_delta_log").glob("?" * 20 + ".json"))


def actions(folder, kind, version=-1):
    lines = commits(folder)[version].read_text().splitlines()
    return [action[kind] for action in map(json.loads, lines) if kind in action]


def write_commit(folder, *more):
    version = int(commits(folder)[-1].stem) + 1
    text = "".join(json.dumps(action) + "\n" for action in more)
    Path(folder, f"_delta_log/{version:020}.json").write_text(text)


def with_features(folder, features, readers=(), **properties):
    """Gives a table just these features, and more properties."""
    [metadata] = actions(folder, "metaData", 0)
    metadata["configuration"] |= {f"delta.{name}": value for name, value in properties.items()}
    protocol = {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": list(readers)}
    protocol["writerFeatures"] = [*features, *readers]
    write_commit(folder, {"protocol": protocol}, {"metaData": metadata})


def with_vector(folder, add, positions):
    """The actions that delete up to 4,096 of a file's first 65,536 rows."""
    roaring = struct.pack(
        f"<IIHHI{len(positions)}H", 12346, 1, 0, len(positions) - 1, 16, *positions
    )
    data, name = (
        struct.pack("<IQI", 1681511377, 1, 0) + roaring,
        Path(folder, f"{uuid.uuid4()}.bin"),
    )
    name.write_bytes(struct.pack(">BI", 1, len(data)) + data + struct.pack(">I", zlib.crc32(data)))
    vector = {"storageType": "p", "pathOrInlineDv": name.resolve().as_uri(), "offset": 1}
    vector |= {"sizeInBytes": len(data), "cardinality": len(positions)}
    remove = {name: add[name] for name in ["path", "deletionVector"] if name in add}
    return {"remove": remove | {"dataChange": True}}, {
        "add": add | {"deletionVector": vector, "dataChange": True}
    }


def catalog(**properties):
    here = Path.cwd()
    properties = {"uri": f"sqlite:///{here}/catalog.db", "warehouse": f"file://{here}"} | properties
    made = SqlCatalog("test", **properties)
    made.create_namespace_if_not_exists("db")
    return made


def data_files(table):
    return [task.file for task in table.refresh().scan().plan_files()]


class DeletesWriter(manifest.ManifestWriterV2):
    def content(self):
        return manifest.ManifestContent.DELETES

    @property
    def _meta(self):
        return super()._meta | {"content": "deletes"}


def delete_positions(table, file, positions, content=manifest.DataFileContent.POSITION_DELETES):
    """pyiceberg reads such deletes, but writes none."""
    parent, new = table.refresh().current_snapshot(), f"{table.location()}/{uuid.uuid4()}"
    columns = [("file_path", pa.string(), 2147483546), ("pos", pa.int64(), 2147483545)]
    schema = pa.schema(pa.field(n, t, False, {"PARQUET:field_id": str(i)}) for n, t, i in columns)
    output = table.io.new_output(f"{new}.parquet")
    with output.create() as stream:
        pq.write_table(
            pa.table([[file.file_path] * len(positions), positions], schema=schema), stream
        )
    deletes = manifest.DataFile.from_args(
        content=content,
        file_path=output.location,
        file_format=manifest.FileFormat.PARQUET,
        partition=file.partition,
        record_count=len(positions),
        file_size_in_bytes=len(output),
    )
    ours, number = table.metadata.new_snapshot_id(), table.metadata.next_sequence_number()
    output = table.io.new_output(f"{new}-m.avro")
    with DeletesWriter(
        table.specs()[file.spec_id], table.schema(), output, ours, "deflate"
    ) as writer:
        writer.add(manifest.ManifestEntry.from_args(data_file=deletes))
    output = table.io.new_output(f"{new}.avro")
    with manifest.write_manifest_list(
        2, output, ours, parent.snapshot_id, number, "deflate"
    ) as all:
        all.add_manifests([writer.to_manifest_file(), *parent.manifests(table.io)])
    snapshot = Snapshot(
        snapshot_id=ours,
        parent_snapshot_id=parent.snapshot_id,
        sequence_number=number,
        manifest_list=output.location,
        summary=Summary(Operation.DELETE),
        schema_id=table.schema().schema_id,
    )
    move = update.SetSnapshotRefUpdate(ref_name="main", type="branch", snapshot_id=ours)
    SqlCatalog.commit_table(
        table.catalog, table, (), (update.AddSnapshotUpdate(snapshot=snapshot), move)
    )
    table.refresh()
