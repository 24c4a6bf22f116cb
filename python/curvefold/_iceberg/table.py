"""What the engine is told of a table, and the answers to its questions."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from pyiceberg.manifest import DataFile, DataFileContent, FileFormat, ManifestEntry
from pyiceberg.table import Table
from pyiceberg.table.name_mapping import MappedField
from pyiceberg.table.snapshots import ancestors_of
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import BinaryType, FixedType, UUIDType

from . import metrics, storage
from .commit import Piece, commit, schema_for
from .state import Manifests, only_target


class IcebergTable:
    """The main branch, as the table has it now."""

    def __init__(self, table: Table, has_own_settings: bool) -> None:
        self._table, self._start, self._manifests = table, table.metadata, Manifests(table.io)
        self._name = ".".join(table.name())
        if table.format_version > 2:
            raise self._refusal(f"is of Iceberg format version {table.format_version}")
        self.settings = storage.settings(table, has_own_settings)
        files, deletes, equality = (
            self._manifests.files(table.current_snapshot(), content) for content in DataFileContent
        )
        if equality:
            raise self._refusal("has equality deletes")
        listed = self._manifests.of(table.current_snapshot())
        if sum(len(self._manifests.entries(one)) for one in listed) > len(files) + len(deletes):
            raise self._refusal("lists a file twice")
        entries = [*files.values(), *deletes.values()]
        for file in (entry.data_file for entry in entries):
            if file.file_format != FileFormat.PARQUET or file.key_metadata:
                raise self._refusal(
                    f"has {'encrypted' if file.key_metadata else file.file_format.name} files"
                )
        self._files = [entry.data_file for entry in entries]
        self._locations: dict[str, str] = {}

        described = [_file(number, entry) for number, entry in enumerate(entries)]
        groups: dict[tuple[int, str], list[dict[str, Any]]] = {}
        for one in sorted(described[: len(files)], key=lambda one: one["sequence_number"]):
            own = self._files[one["id"]]
            groups.setdefault((own.spec_id, repr(own.partition)), []).append(one)
        targets = ((one, only_target(self._files[one["id"]])) for one in described[len(files) :])
        mapping = table.name_mapping()
        self.description = json.dumps(
            {
                "name": self._name,
                "schema": json.loads(table.schema().model_dump_json()),
                "aliases": dict(_aliases(mapping.root if mapping else [])),
                "partitions": self._partitions(groups.values()),
                "deletes": [one for one, target in targets if target is None or target in files],
                "without_bounds": metrics.without_bounds(table.metadata),
            }
        )

    def _refusal(self, what: str) -> ValueError:
        return ValueError(
            f"{self._name} {what}, which curvefold cannot read; use the table's own engine"
        )

    def _partitions(self, groups: Iterable[list[dict[str, Any]]]) -> list[dict[str, Any]]:
        described = ((*self._values(self._files[files[0]["id"]]), files) for files in groups)
        return [dict(zip(["label", "identities", "files"], one, strict=True)) for one in described]

    def _values(self, file: DataFile) -> tuple[list[tuple[str, str | None]], dict[int, str | None]]:
        """Its partition's values for people, and those that are a column's own, for the engine."""
        spec = self._start.specs()[file.spec_id]
        types = spec.partition_type(schema_for(self._start, file.spec_id)).fields
        is_current = file.spec_id == self._start.default_spec_id
        label: list[tuple[str, str | None]] = [] if is_current else [("_spec", str(file.spec_id))]
        identities: dict[int, str | None] = {}
        for position, field in enumerate(spec.fields):
            value, kind = file.partition[position], types[position].field_type
            text = None if value is None else field.transform.to_human_string(kind, value)
            label.append((field.name, text))
            if isinstance(field.transform, IdentityTransform):
                is_bytes = isinstance(kind, BinaryType | FixedType | UUIDType)
                spelt = getattr(value, "bytes", value) if is_bytes else (text or "").encode()
                identities[field.source_id] = None if value is None else spelt.hex()
        return label, identities

    def answer(self, request: str) -> str:
        match json.loads(request):
            case {"locate": [sibling, name]}:
                return json.dumps(storage.path(self._locate(self._files[sibling], name)))
            case "last_written":
                return json.dumps(self._last_written())
            case members:
                pieces = [self._piece(**one) for one in members["commit"]]
                return json.dumps(commit(self._table, self._start, self._manifests, pieces))

    def _last_written(self) -> tuple[str, int] | None:
        for snapshot in ancestors_of(self._start.current_snapshot(), self._start):
            if snapshot.summary and snapshot.summary.get("engine-name") == "curvefold":
                for entry in self._manifests.files(snapshot, DataFileContent.DATA).values():
                    if entry.snapshot_id == snapshot.snapshot_id:
                        file = entry.data_file
                        return storage.path(file.file_path), file.file_size_in_bytes
        return None

    def _locate(self, sibling: DataFile, name: str) -> str:
        spec, schema = (
            self._start.specs()[sibling.spec_id],
            schema_for(self._start, sibling.spec_id),
        )
        folders = spec.partition_to_path(sibling.partition, schema)
        below = f"{folders}/{name}" if folders else name
        self._locations[name] = self._table.location_provider().new_data_location(below)
        return self._locations[name]

    def _piece(self, removed: list[int], added: list[dict[str, Any]]) -> Piece:
        old = [self._files[number] for number in removed]
        new = [
            metrics.data_file(self._start, one, self._locations[one["name"]], old[0])
            for one in added
        ]
        return Piece(old, new)


def _file(number: int, entry: ManifestEntry) -> dict[str, Any]:
    file = entry.data_file
    return {
        "id": number,
        "location": file.file_path,
        "path": storage.path(file.file_path),
        "bytes": file.file_size_in_bytes,
        "rows": file.record_count,
        "sequence_number": entry.sequence_number or 0,
    }


def _aliases(fields: list[MappedField]) -> Iterator[tuple[int, list[str]]]:
    for field in fields:
        if field.field_id is not None:
            yield field.field_id, field.names
        yield from _aliases(field.fields)
