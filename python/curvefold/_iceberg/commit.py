"""Commits a `replace` snapshot, however many other writers come first."""

import random
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from pyiceberg.exceptions import CommitFailedException
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    write_manifest,
    write_manifest_list,
)
from pyiceberg.schema import Schema
from pyiceberg.table import Table, update
from pyiceberg.table.metadata import TableMetadata
from pyiceberg.table.refs import MAIN_BRANCH, SnapshotRefType
from pyiceberg.table.snapshots import (
    Operation,
    Snapshot,
    SnapshotSummaryCollector,
    Summary,
    update_snapshot_summaries,
)

from .state import Manifests

_REFUSALS = 5
"""How often a catalog may refuse a commit though the table has not moved on."""


@dataclass
class Piece:
    """Files of one partition, and those that have their live rows."""

    removed: list[DataFile]
    added: list[DataFile]


def commit(
    table: Table, start: TableMetadata, manifests: Manifests, pieces: list[Piece]
) -> list[str | None]:
    """Gives for each piece what another writer did that keeps it out, or `None` if it is in."""
    refusals = 0
    # Each snapshot that was sent, with its new files and the result if it went through.
    sent: list[tuple[int, set[str], list[str | None]]] = []

    def arrived() -> list[str | None] | None:
        """A reply may be lost or be wrong, and a catalog need not show every snapshot."""
        for snapshot_id, _, result in sent:
            if table.snapshot_by_id(snapshot_id):
                return result
        if not sent:
            return None
        live = manifests.files(table.current_snapshot(), DataFileContent.DATA).keys()
        return next((result for _, added, result in sent if added & live), None)

    table.refresh()
    while True:
        if (result := arrived()) is not None:
            return result
        before = table.metadata
        _check_still(start, before)
        conflicts = _conflicts(
            start.current_snapshot(), table.current_snapshot(), manifests, pieces
        )
        sound = [piece for piece, conflict in zip(pieces, conflicts, strict=True) if not conflict]
        if not sound:
            return conflicts
        snapshot = _Writer(table, start, manifests).snapshot(sound)
        added = {file.file_path for piece in sound for file in piece.added}
        sent.append((snapshot.snapshot_id, added, conflicts))
        try:
            table.catalog.commit_table(table, *_request(before, snapshot))
        except Exception as error:
            is_known = _try_to_refresh(table)
            if (result := arrived()) is not None:
                return result
            # A commit to another branch takes our sequence number, which pyiceberg's own
            # catalogs report as a wrong value.
            is_overtaken = table.metadata.next_sequence_number() > before.next_sequence_number()
            is_refused = isinstance(error, CommitFailedException) or (
                is_overtaken and isinstance(error, ValueError)
            )
            refusals = refusals + 1 if table.metadata == before else 0
            if not (is_known and is_refused) or refusals == _REFUSALS:
                error.add_note(
                    "The commit was not confirmed. If it arrives after all, it is whole."
                )
                raise
            time.sleep(random.uniform(0, 0.02 * 4**refusals))
            table.refresh()
        else:
            _try_to_refresh(table)
            return conflicts


def _try_to_refresh(table: Table) -> bool:
    """A catalog that is down must not hide what became of a commit."""
    try:
        table.refresh()
    except Exception:
        return False
    return True


def _check_still(start: TableMetadata, now: TableMetadata) -> None:
    members = {
        "identity": "table_uuid",
        "format version": "format_version",
        "schema": "current_schema_id",
    }
    for name, member in members.items():
        if getattr(start, member) != getattr(now, member):
            raise ValueError(
                f"another writer changed the table's {name} meanwhile, so this was not committed; "
                "run it again"
            )


def _conflicts(
    start: Snapshot | None, now: Snapshot | None, manifests: Manifests, pieces: list[Piece]
) -> list[str | None]:
    live = manifests.files(now, DataFileContent.DATA)
    earlier, later = (
        manifests.files(one, DataFileContent.POSITION_DELETES) for one in (start, now)
    )
    # Deletes that have gone, as in a rollback, bring back rows that our files lack.
    changed = [(earlier | later)[location].data_file for location in earlier.keys() ^ later.keys()]
    touched = {target for deletes in changed for target in manifests.targets(deletes)}

    def conflict(piece: Piece) -> str | None:
        locations = {file.file_path for file in piece.removed}
        if not locations <= live.keys():
            return "removed or rewrote one of its files"
        return "deleted rows from one of its files" if locations & touched else None

    return [conflict(piece) for piece in pieces]


def _request(
    now: TableMetadata, snapshot: Snapshot
) -> tuple[tuple[update.TableRequirement, ...], tuple[update.TableUpdate, ...]]:
    branch = now.refs[MAIN_BRANCH]
    requirements = (
        update.AssertTableUUID(uuid=now.table_uuid),
        update.AssertRefSnapshotId(ref=MAIN_BRANCH, snapshot_id=branch.snapshot_id),
        update.AssertCurrentSchemaId(current_schema_id=now.current_schema_id),
    )
    move = update.SetSnapshotRefUpdate(
        ref_name=MAIN_BRANCH,
        type=SnapshotRefType.BRANCH,
        snapshot_id=snapshot.snapshot_id,
        max_ref_age_ms=branch.max_ref_age_ms,
        max_snapshot_age_ms=branch.max_snapshot_age_ms,
        min_snapshots_to_keep=branch.min_snapshots_to_keep,
    )
    return requirements, (update.AddSnapshotUpdate(snapshot=snapshot), move)


def schema_for(metadata: TableMetadata, spec_id: int) -> Schema:
    """The latest that has all of a spec's columns, which may have been dropped since."""
    sources = {field.source_id for field in metadata.specs()[spec_id].fields}
    schemas = [metadata.schema(), *reversed(metadata.schemas)]
    return next((one for one in schemas if sources <= one.field_ids), schemas[0])


class _Writer:
    """Writes the manifests of one attempt."""

    def __init__(self, table: Table, start: TableMetadata, manifests: Manifests) -> None:
        self.table, self.start, self.manifests = table, start, manifests
        self.id = table.metadata.new_snapshot_id()

    def snapshot(self, pieces: list[Piece]) -> Snapshot:
        metadata, parent = self.table.metadata, self.table.current_snapshot()
        removed = {file.file_path for piece in pieces for file in piece.removed}
        added = sorted((file for piece in pieces for file in piece.added), key=lambda f: f.spec_id)
        listed = [
            self._manifest(spec_id, map(self._added, files))
            for spec_id, files in groupby(added, lambda file: file.spec_id)
        ]
        for manifest in self.manifests.of(parent):
            entries = self.manifests.entries(manifest)
            if any(entry.data_file.file_path in removed for entry in entries):
                carried = (
                    self._carried(one, one.data_file.file_path in removed) for one in entries
                )
                listed.append(self._manifest(manifest.partition_spec_id, carried))
            elif entries:
                listed.append(manifest)

        location, number = (
            self._location(f"snap-{self.id}-0-{uuid.uuid4()}"),
            metadata.next_sequence_number(),
        )
        output, parent_id = self.table.io.new_output(location), metadata.current_snapshot_id
        with write_manifest_list(
            metadata.format_version, output, self.id, parent_id, number, "deflate"
        ) as writer:
            writer.add_manifests(listed)
        return Snapshot(
            snapshot_id=self.id,
            parent_snapshot_id=parent_id,
            manifest_list=location,
            sequence_number=number,
            summary=self._summary(pieces, parent),
            schema_id=metadata.current_schema_id,
        )

    def _added(self, file: DataFile) -> ManifestEntry:
        # With the starting snapshot's number, an equality delete that came since applies to it.
        start = self.start.current_snapshot()
        return ManifestEntry.from_args(
            status=ManifestEntryStatus.ADDED,
            snapshot_id=self.id,
            sequence_number=start.sequence_number if start else None,
            data_file=file,
        )

    def _carried(self, entry: ManifestEntry, is_removed: bool) -> ManifestEntry:
        return ManifestEntry.from_args(
            status=ManifestEntryStatus.DELETED if is_removed else ManifestEntryStatus.EXISTING,
            snapshot_id=self.id if is_removed else entry.snapshot_id,
            sequence_number=entry.sequence_number,
            file_sequence_number=entry.file_sequence_number,
            data_file=entry.data_file,
        )

    def _location(self, name: str) -> str:
        return self.table.location_provider().new_metadata_location(f"{name}.avro")

    def _manifest(self, spec_id: int, entries: Iterable[ManifestEntry]) -> ManifestFile:
        metadata, output = (
            self.table.metadata,
            self.table.io.new_output(self._location(f"{uuid.uuid4()}-m0")),
        )
        spec, schema = metadata.specs()[spec_id], schema_for(metadata, spec_id)
        with write_manifest(
            metadata.format_version, spec, schema, output, self.id, "deflate"
        ) as writer:
            for entry in entries:
                writer.add_entry(entry)
        return writer.to_manifest_file()

    def _summary(self, pieces: list[Piece], parent: Snapshot | None) -> Summary:
        metadata, counts = self.table.metadata, SnapshotSummaryCollector()
        for piece in pieces:
            spec_id = piece.removed[0].spec_id
            where = schema_for(metadata, spec_id), metadata.specs()[spec_id]
            for file in piece.removed:
                counts.remove_file(file, *where)
            for file in piece.added:
                counts.add_file(file, *where)
        # pyiceberg adds up the totals for an overwrite, but not for a replace.
        overwrite = Summary(Operation.OVERWRITE, **counts.build())
        totals = update_snapshot_summaries(overwrite, parent.summary if parent else None)
        return Summary(
            Operation.REPLACE, **totals.additional_properties, **{"engine-name": "curvefold"}
        )
