"""DuckDB's set-up. It imports no other library, which would count in its peak memory."""

from importlib import resources
from pathlib import Path

import duckdb
from settings import GROUP_ROWS, ZSTD_LEVEL


def connect(**settings: str) -> duckdb.DuckDBPyConnection:
    """A DuckDB that downloads nothing: the spatial extension comes from its PyPI package."""
    offline = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
    database = duckdb.connect(config={**offline, **settings})
    folder = resources.files("duckdb_extension_spatial") / "extensions" / f"v{duckdb.__version__}"
    database.execute(f"LOAD {literal(folder / 'spatial.duckdb_extension')}")
    database.execute("SET enable_progress_bar = false")
    return database


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def copy_statement(query: str, target: Path, *options: str) -> str:
    shared = f"COMPRESSION zstd, COMPRESSION_LEVEL {ZSTD_LEVEL}, ROW_GROUP_SIZE {GROUP_ROWS}"
    return f"COPY ({query}) TO {literal(target)} (FORMAT parquet, {', '.join([shared, *options])})"
