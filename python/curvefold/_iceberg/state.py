"""The files of one snapshot of a table."""

from collections.abc import Collection
from dataclasses import dataclass, field

import pyarrow.parquet as pq
from pyiceberg.io import FileIO
from pyiceberg.manifest import DataFile, DataFileContent, ManifestEntry, ManifestFile
from pyiceberg.table.snapshots import Snapshot

_FILE_PATH = 2147483546
"""The id of the column in which a position delete names its data file."""


@dataclass
class Manifests:
    """Reads each manifest once, as most stay from one snapshot to the next."""

    io: FileIO
    _entries: dict[str, list[ManifestEntry]] = field(default_factory=dict)

    def of(self, snapshot: Snapshot | None) -> list[ManifestFile]:
        return list(snapshot.manifests(self.io)) if snapshot else []

    def entries(self, manifest: ManifestFile) -> list[ManifestEntry]:
        """The live ones."""
        if manifest.manifest_path not in self._entries:
            self._entries[manifest.manifest_path] = manifest.fetch_manifest_entry(self.io)
        return self._entries[manifest.manifest_path]

    def files(
        self, snapshot: Snapshot | None, content: DataFileContent
    ) -> dict[str, ManifestEntry]:
        """By their locations."""
        entries = (entry for manifest in self.of(snapshot) for entry in self.entries(manifest))
        return {one.data_file.file_path: one for one in entries if one.data_file.content == content}

    def targets(self, deletes: DataFile) -> Collection[str]:
        """The data files that a file of position deletes names."""
        if only := only_target(deletes):
            return [only]
        with self.io.new_input(deletes.file_path).open() as file:
            names: list[str] = pq.read_table(file, columns=["file_path"])[0].unique().to_pylist()
        return names


def only_target(deletes: DataFile) -> str | None:
    """The one data file that a file of position deletes names, if its bounds show that."""
    low, high = (
        (own or {}).get(_FILE_PATH) for own in (deletes.lower_bounds, deletes.upper_bounds)
    )
    return low.decode() if low and low == high else None
