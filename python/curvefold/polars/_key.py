"""The key of `curvefold.key` as a Polars expression."""

from collections.abc import Iterable, Sequence

import polars as pl

from .._key import NAME, polars_type, to_polars
from .._keyer import Bits, KeyBounds, Keyer, axes_of
from .._keywords import CurveName


def key(
    by: str | pl.Expr | Iterable[str | pl.Expr],
    *,
    curve: CurveName = "hilbert",
    bits: Bits | None = None,
    bounds: KeyBounds | None = None,
    clamp: bool = False,
    scheme: str | None = None,
    level: int | None = None,
) -> pl.Expr:
    """Gives each row's key, in a column named `key`. `by` has a name or expression for each axis.

    The keywords and the keys are those of `curvefold.key`. An error counts rows within its batch.
    """
    columns = [pl.col(c) if isinstance(c, str) else c for c in axes_of(by, (str, pl.Expr))]
    for column in columns:
        # Polars would call us once for each column, and give each a key of its own.
        if isinstance(column, pl.Expr) and column.meta.has_multiple_outputs():
            raise ValueError(f"`by` must list the axes one by one, but {column} selects several")
    keyer = Keyer(len(columns), curve, bits, bounds, clamp, scheme, level)

    def keys(batch: Sequence[pl.Series]) -> pl.Series:
        rows = next((len(series) for series in batch if len(series) != 1), 1)
        # A literal comes as one row.
        batch = [each if len(each) == rows else each.new_from_index(0, rows) for each in batch]
        # Polars runs a query's batches on its own threads.
        return to_polars(*keyer.keys(batch, threads=1))

    return pl.map_batches(columns, keys, polars_type(keyer.dtype), is_elementwise=True).alias(NAME)
