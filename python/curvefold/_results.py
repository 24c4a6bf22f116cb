"""What `sort`, `optimize` and `score` return."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class ColumnChange:
    """What a sort did for filters on one of its columns alone, as `SortSummary` has it for all."""

    name: str
    read_before: float | None
    read_after: float | None
    verdict: Literal["better", "worse"] | None


@dataclass(frozen=True, kw_only=True)
class KindScore:
    """The queries that have the same columns and operators, as `QueryScore` has it for all."""

    kind: str
    count: int
    matched: float
    read: float
    read_before: float | None = None


@dataclass(frozen=True, kw_only=True)
class QueryScore:
    """What your queries match and read. Shares are of the rows, and are means over the queries."""

    count: int
    """The statements that scan the table."""
    unused: int
    """Those that do not, or do not parse."""
    matched: float
    read: float
    read_before: float | None = None
    """After a sort, what they read of its input."""
    files_opened: float | None = None
    """In a score, the share of the files that they open."""
    kinds: list[KindScore]
    """The one that reads most comes first."""
    unused_statements: list[str]
    """Where the first 1,000 are, and why they are of no use."""


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """The share of the rows that a dry run expects the queries to read of one layout."""

    layout: Literal["input", "lexical", "hilbert", "morton", "tree"]
    by: list[str]
    read: float


@dataclass(frozen=True, kw_only=True)
class SortSummary:
    """What `sort` wrote or, in a dry run, would write."""

    rows: int
    rows_without_value: int
    """Those with a null, a NaN or an empty geometry in a sort column. They come last."""
    row_groups: int
    files: list[Path | str]
    """A URL is a `str`, and a local file a `Path`."""
    by: list[str]
    """The sort columns, as the table spells them."""
    layout: str
    """The curve's name. With queries it may also be "tree" or "lexical"."""
    seconds: float = field(compare=False)
    bytes_before: int | None
    """The size of the input, if it was in files."""
    bytes_after: int | None
    spilled_bytes: int
    matched: float | None
    """The share of the rows that the measured boxes hold, if the output is Parquet."""
    read_before: float | None
    """The share of the input's rows that 0.1% boxes read, if input and output are Parquet."""
    read_after: float | None
    """The same for the output, if it is Parquet."""
    verdict: Literal["better", "worse"] | None
    """`None` where the difference is within noise, or was not measured."""
    columns: list[ColumnChange]
    queries: QueryScore | None
    """With queries, `matched`, `read_before` and `read_after` are theirs too."""
    predictions: list[Prediction]
    """Those of a dry run with queries."""
    notes: list[str]
    """The notes and warnings, each of which was also issued as a `UserWarning`."""


@dataclass(frozen=True, kw_only=True)
class OptimizeSummary:
    """What `optimize` did or, in a dry run, would do."""

    rows_rewritten: int
    files_removed: int
    files_added: int
    """In a dry run, an estimate."""
    bytes_removed: int
    bytes_added: int | None
    """`None` in a dry run."""
    reasons: dict[Path | str, Literal["new", "other_order", "deletions", "merged", "full"]]
    """Each file that was removed, and why it was rewritten."""
    seconds: float = field(compare=False)
    notes: list[str]
    """The notes and warnings, each of which was also issued as a `UserWarning`."""


@dataclass(frozen=True, kw_only=True)
class ColumnScore:
    """A column that `score` filtered on."""

    name: str
    groups_without_statistics: int


@dataclass(frozen=True, kw_only=True)
class FilterScore:
    """One size of box on some columns. Every number is a share of the rows, from 0 to 1."""

    by: list[str]
    selectivity: float
    """What the boxes were sized to hold."""
    matched: float
    """What they do hold, on average."""
    read: float
    """What the row groups that they overlap hold."""
    best: float
    """No order with groups of these sizes reads less."""
    files_opened: float
    """The share of the files whose own least and greatest values do not rule a box out."""


@dataclass(frozen=True, kw_only=True)
class Score:
    """What `score` found. It prints as the command's table."""

    files: int
    rows: int
    row_groups: int
    sampled_rows: int
    columns: list[ColumnScore]
    filters: list[FilterScore]
    """All the columns together and then each alone, from the smallest box up."""
    queries: QueryScore | None
    _text: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._text
