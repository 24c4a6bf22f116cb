"""The table objects of deltalake and pyiceberg, as the native module takes them."""

import sys
from typing import Any, Protocol
from urllib.parse import unquote

from . import _keywords, _native
from ._keywords import StorageOptions, Stores


class LakeTable(Protocol):
    """A `deltalake.DeltaTable` or a `pyiceberg.table.Table`, neither of which need be installed."""

    def history(self) -> object: ...


def is_instance(value: object, module: str, *kinds: str) -> bool:
    """Asks without importing: a package that is not loaded has made no table."""
    loaded = sys.modules.get(module)
    return loaded is not None and any(isinstance(value, getattr(loaded, kind)) for kind in kinds)


def is_delta(table: object) -> bool:
    return is_instance(table, "deltalake", "DeltaTable")


def is_iceberg(table: object) -> bool:
    return is_instance(table, "pyiceberg.table", "Table")


def check_latest(table: Any) -> None:  # noqa: ANN401
    """A Delta table is read through its log, so an object at an earlier version would mislead."""
    if not is_delta(table):
        return
    options = getattr(table, "_storage_options", None)
    latest = type(table)(table.table_uri, storage_options=options).version()
    if table.version() != latest:
        raise ValueError(
            f"the DeltaTable is at version {table.version()}, but only the latest, {latest}, can "
            "be read; call its `update_incremental()`, or for the earlier rows pass "
            "`to_pyarrow_dataset().scanner().to_reader()` to `sort`"
        )


def located(table: Any, options: StorageOptions | None, anonymous: bool) -> tuple[Any, Stores]:  # noqa: ANN401
    """Turns a Delta table into its location, and an Iceberg table into its description.

    The settings are the user's `options`, and then the table's own.
    """
    given, anonymous = _keywords.settings(options), _keywords.typed("anonymous", anonymous, bool)
    own: dict[str, str] = {}
    if is_iceberg(table):
        from ._iceberg import IcebergTable

        table = IcebergTable(table, has_own_settings=bool(given))
        own = table.settings
    elif is_delta(table):
        own, uri = getattr(table, "_storage_options", None) or {}, unquote(table.table_uri)
        table = uri.removeprefix("file://")
    return table, (
        anonymous,
        given,
        [pair for pair in own.items() if _native.is_store_setting(pair[0])],
    )
