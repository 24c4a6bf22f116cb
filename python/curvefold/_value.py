"""Equality, hashing, `repr` and pickling, all from the call that makes an object."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any


class Value:
    __slots__ = ()

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Hashable, ...]]:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Value):
            return NotImplemented
        return self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash(self.__reduce__())

    def __repr__(self) -> str:
        make, arguments = self.__reduce__()
        return f"{make.__qualname__}({', '.join(map(repr, arguments))})"
