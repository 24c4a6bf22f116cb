"""Iceberg tables, through pyiceberg. It reads and writes the metadata, and the engine the rows.

| Module | Job |
| --- | --- |
| `storage` | A table's locations and storage settings, as the engine takes them |
| `state` | The files of one snapshot |
| `metrics` | A new file's entry |
| `commit` | The `replace` snapshot, and what keeps a piece out of it |
| `table` | What the engine is told, and its questions |
"""

from .table import IcebergTable

__all__ = ["IcebergTable"]
