"""Hilbert and Z-order curves at memory speed: keys, key ranges and sorted tables.

>>> import curvefold
>>> curve = curvefold.Curve.hilbert(2, 4)
>>> curve.encode([3, 5])
52
>>> curve.decode([52, 255]).tolist()
[[3, 5], [15, 0]]
"""

import importlib as _importlib
import typing as _typing

from . import _native

__version__: str = _native.VERSION
__all__ = ["Cover", "Curve", "Grid", "KeyRange", "Region", "Shape", "dragon", "geo"]
__all__ += ["ColumnChange", "ColumnScore", "FilterScore", "Score", "SortSummary"]
__all__ += ["KindScore", "OptimizeSummary", "Prediction", "QueryScore"]
__all__ += ["argsort", "argsort_points", "key", "optimize", "partition", "score", "sort"]

if _typing.TYPE_CHECKING:
    from . import dragon, geo
    from . import polars as polars
    from . import spark as spark
    from ._curve import Curve
    from ._grid import Grid
    from ._key import key
    from ._optimize import optimize
    from ._points import argsort_points, partition
    from ._region import Cover, KeyRange, Region
    from ._results import (
        ColumnChange,
        ColumnScore,
        FilterScore,
        KindScore,
        OptimizeSummary,
        Prediction,
        QueryScore,
        Score,
        SortSummary,
    )
    from ._shape import Shape
    from ._tables import argsort, score, sort
else:
    # Names load on first use, so that the command starts without numpy.
    _SUBMODULES = ("dragon", "geo", "polars", "spark")
    _HOMES = {"Curve": "_curve", "Grid": "_grid", "Shape": "_shape"}
    _HOMES |= dict.fromkeys(["Cover", "KeyRange", "Region"], "_region")
    _HOMES |= dict.fromkeys(
        ["ColumnChange", "ColumnScore", "FilterScore", "OptimizeSummary"], "_results"
    )
    _HOMES |= dict.fromkeys(
        ["KindScore", "Prediction", "QueryScore", "Score", "SortSummary"], "_results"
    )
    _HOMES |= dict.fromkeys(["argsort", "score", "sort"], "_tables")
    _HOMES |= dict.fromkeys(["argsort_points", "partition"], "_points")
    _HOMES |= {"key": "_key", "optimize": "_optimize"}

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return _importlib.import_module(f".{name}", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(_importlib.import_module(f".{_HOMES[name]}", __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
