"""Names for annotations. Import this under `TYPE_CHECKING`: `numpy.typing` is slow to load."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


class ArrowArray(Protocol):
    def __arrow_c_array__(self) -> object: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Mask: TypeAlias = NDArray[np.bool_]
Wanted: TypeAlias = DTypeLike | None
Bounds: TypeAlias = tuple[tuple[float, float], ...]

Data: TypeAlias = ArrayLike | ArrowArray | ArrowStream | Sequence[Any]
"""One point or key, a column, or a table, as Python, numpy or Arrow holds it."""
