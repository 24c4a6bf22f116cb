"""Sorts Spark DataFrames along a curve, and computes keys in them. It needs Spark 4.1 or later."""

try:
    import pyarrow  # noqa: F401

    # This, and `repartitionById`, came with Spark 4.1.
    from pyspark.sql.functions import arrow_udf  # type: ignore[attr-defined]  # noqa: F401
except ImportError as error:
    raise ImportError(
        "curvefold.spark needs pyspark 4.1 or later, with pyarrow: pip install 'curvefold[spark]'"
    ) from error

from ._key import key
from ._sort import sort

__all__ = ["key", "sort"]
