"""Checks the types of the keywords that the functions on tables share. Rust checks the values."""

import operator
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

Names: TypeAlias = str | Iterable[str]
CurveName: TypeAlias = Literal["hilbert", "morton"]
ScaleName: TypeAlias = Literal["rank", "linear", "isotropic"]
Scales: TypeAlias = ScaleName | Iterable[ScaleName]
PathName: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathName | Iterable[PathName]
Queries: TypeAlias = PathName | Iterable[PathName]
"""A `str` is SQL, and a `Path` is a file or a folder."""
StorageOptions: TypeAlias = Mapping[str, str | bool | int | None]
Stores: TypeAlias = tuple[bool, list[tuple[str, str]], list[tuple[str, str]]]
"""Whether to read without credentials, the user's settings, and those of a table object."""
Order: TypeAlias = tuple[list[str], str, list[str]]

T = TypeVar("T")


def wrong_type(keyword: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"`{keyword}` must be {wanted}, not {type(value).__name__}")


def typed(keyword: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise wrong_type(keyword, f"a {kind.__name__}", value)
    return value


def count(keyword: str, value: int, most: int = 2**63 - 1) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise wrong_type(keyword, "an int", value)
    number = operator.index(value)
    if not 1 <= number <= most:
        limit = "at least 1" if number < 1 else f"at most {most}"
        raise ValueError(f"`{keyword}` must be {limit}, not {number}")
    return number


def names(keyword: str, value: Names | None) -> list[str]:
    """One name or several. A set is refused, as its order changes from run to run."""
    if value is None:
        return []
    if isinstance(value, str):
        return [value]
    if isinstance(value, set | frozenset) or not isinstance(value, Iterable):
        raise wrong_type(keyword, "a str or a list of them", value)
    return [typed(f"{keyword}[{i}]", name, str) for i, name in enumerate(value)]


def size(keyword: str, value: int | str | None) -> str | None:
    return value if isinstance(value, str | None) else str(count(keyword, value))


def path(keyword: str, value: object) -> str:
    name = location(keyword, value)
    if "://" in name:
        raise ValueError(f"`{keyword}` must be a local path, not a URL")
    return name


def location(keyword: str, value: object) -> str:
    """A path or a URL."""
    if not isinstance(value, str | os.PathLike):
        raise wrong_type(keyword, "a str or a path", value)
    name = os.fsdecode(value)
    # To the command line, "-" is a pipe.
    return os.path.join(os.curdir, name) if name == "-" else name


def result_path(name: str) -> Path | str:
    """A `Path` would not keep the two slashes of a URL."""
    return name if "://" in name else Path(name)


def locations(keyword: str, value: Paths) -> list[str]:
    # A table can be iterated too, and its column names are no paths.
    is_table = hasattr(value, "__arrow_c_stream__")
    if isinstance(value, str | bytes) or not isinstance(value, Iterable) or is_table:
        return [location(keyword, value)]
    return [location(f"{keyword}[{i}]", one) for i, one in enumerate(value)]


def mapping(keyword: str, value: Mapping[str, T] | None) -> Mapping[str, T]:
    if not isinstance(value, Mapping | None):
        raise wrong_type(keyword, "a dict", value)
    return value or {}


def order(by: Names | None, curve: CurveName, scale: Scales | None) -> Order:
    return names("by", by), typed("curve", curve, str), names("scale", scale)


def settings(options: StorageOptions | None) -> list[tuple[str, str]]:
    settings = []
    for name, value in mapping("storage_options", options).items():
        if not isinstance(value, str | int | None):
            raise wrong_type(f"storage_options[{name!r}]", "a str", value)
        text = "" if value is None else str(value).lower() if isinstance(value, int) else value
        settings.append((typed("a key of storage_options", name, str), text))
    return settings


def layout(
    row_group_size: int,
    rows_per_file: int | None,
    file_size: int | str | None,
    compression: str | None,
    parquet_version: int,
    memory: int | str | None,
    temp_dir: PathName | None,
    threads: int | None,
    no_bbox: bool,
) -> dict[str, object]:
    return {
        "row_group_size": count("row_group_size", row_group_size),
        "rows_per_file": None if rows_per_file is None else count("rows_per_file", rows_per_file),
        "file_size": size("file_size", file_size),
        "compression": None if compression is None else typed("compression", compression, str),
        "parquet_version": str(count("parquet_version", parquet_version)),
        "memory": size("memory", memory),
        "temp_dir": None if temp_dir is None else path("temp_dir", temp_dir),
        "threads": None if threads is None else count("threads", threads),
        "no_bbox": typed("no_bbox", no_bbox, bool),
    }


def queries(
    given: Queries | None, where: Names | None, table: str | None, sql_column: str | None
) -> dict[str, object]:
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    entries = list(given) if several else [] if given is None else [given]  # type: ignore[arg-type]
    if several and not entries:
        raise ValueError("`queries` is empty")
    scripts = [entry for entry in entries if isinstance(entry, str)]
    for script in scripts:
        if len(script.split()) == 1 and "." in script:
            raise ValueError(f"a str in `queries` is SQL; for a file, pass Path({script!r})")
    return {
        "files": [path("queries", entry) for entry in entries if not isinstance(entry, str)],
        "scripts": scripts,
        "conditions": names("where", where),
        "table": None if table is None else typed("table_name", table, str),
        "sql_column": None if sql_column is None else typed("sql_column", sql_column, str),
    }
