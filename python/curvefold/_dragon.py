"""The Heighway dragon, and the count of its squares."""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from . import _native
from ._batch import Kernel
from ._numbers import INT64, UINT64, Integers
from ._source import read_values
from ._value import Value, call

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ._source import Source
    from ._types import Array, Data


class Turn(IntEnum):
    """A quarter turn as seen on a screen. Its value is the change in direction."""

    LEFT = 1
    RIGHT = -1


class Dragon(Value):
    """The dragon of a generation up to 62, whose first step leaves `start` in `direction`.

    Steps count from 0. Batches take them in any order, and work as those of `Curve` do.
    """

    __slots__ = ("_native",)

    def __init__(
        self, generation: int, *, start: Iterable[int] = (0, 0), direction: int = 0
    ) -> None:
        self._native = _native.Dragon(start, direction, generation)
        self._call = call(Dragon, int(generation), start=self.vertex(0), direction=int(direction))

    @property
    def steps(self) -> int:
        """The number of steps, `2**generation`, which is one less than that of the vertices."""
        return self._native.steps()

    def vertex(self, step: int) -> tuple[int, int]:
        """Where the curve is after `step` steps."""
        return self._native.vertex(step)

    def heading(self, step: int) -> int:
        """The direction of step `step`, which leads from vertex `step` to the next."""
        return self._native.heading(step)

    def turn(self, step: int) -> Turn | None:
        """The turn at vertex `step`, or `None` at either end of the curve."""
        change = self._native.turn(step)
        return Turn(change) if change else None

    def vertices(self) -> Iterator[tuple[int, int]]:
        """The start, and then the vertex after each step."""
        return (self._native.vertex(step) for step in range(self.steps + 1))

    def bounding_box(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """The least and the greatest corner of the smallest box that holds every vertex."""
        return self._native.bounding_box()

    def steps_at(self, point: Iterable[int]) -> list[int]:
        """The steps whose vertex is `point`, in order: none, one or two of them."""
        return self._native.steps_at(point)

    def step_between(self, a: Iterable[int], b: Iterable[int]) -> int | None:
        """The step that draws the edge between two neighbouring points, either way, if any does."""
        return self._native.step_between(a, b)

    def vertices_at(
        self, steps: Data, *, out: Array | None = None, threads: int | None = None
    ) -> Array:
        """The `vertex` at each step, as an `(n, 2)` array of int64."""
        kernel = Kernel(
            self._native.vertices_block, _steps_up_to(self.steps), [INT64], 2, interleaves=True
        )
        return kernel.to_points(_read_steps(steps), out, None, threads)

    def headings_at(
        self, steps: Data, *, out: Array | None = None, threads: int | None = None
    ) -> Array:
        """The `heading` of each step, as uint8."""
        kernel = Kernel(self._native.headings_block, _steps_up_to(self.steps - 1), [np.dtype("u1")])
        return kernel.to_values(_read_steps(steps), out, None, threads)

    def turns_at(
        self, steps: Data, *, out: Array | None = None, threads: int | None = None
    ) -> Array:
        """The value of the `turn` at each step, as int8, with 0 at either end of the curve."""
        kernel = Kernel(self._native.turns_block, _steps_up_to(self.steps), [np.dtype("i1")])
        return kernel.to_values(_read_steps(steps), out, None, threads)


def _steps_up_to(last: int) -> Integers:
    return Integers("step", [last], [UINT64])


def _read_steps(steps: Data) -> Source:
    return read_values(steps, "step")._replace(is_single=False)


def count_squares(dragons: Iterable[Dragon]) -> int:
    """The number of unit squares whose four corners each lie on one of the dragons.

    They may have 2**34 steps in all, and start however far apart.
    """
    natives = []
    for dragon in dragons:
        if not isinstance(dragon, Dragon):
            raise TypeError(f"expected dragons, not {type(dragon).__name__}")
        natives.append(dragon._native)
    return _native.count_squares(natives)
