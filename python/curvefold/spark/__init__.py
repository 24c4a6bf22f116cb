"""Sorts Spark DataFrames along a curve, and computes keys in them. It needs Spark 4.1 or later."""

try:
    import pyarrow

    # This, and `repartitionById`, came with Spark 4.1.
    from pyspark.sql.functions import arrow_udf  # type: ignore[attr-defined]
except ImportError as error:
    raise ImportError(
        "curvefold.spark needs pyspark 4.1 or later, with pyarrow: pip install 'curvefold[spark]'"
    ) from error
else:
    del pyarrow, arrow_udf

from ._key import key
from ._sort import sort

__all__ = ["key", "sort"]
