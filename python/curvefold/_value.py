"""Equality, hashing, `repr` and pickling, all from the call that makes an object."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple


class Call(NamedTuple):
    make: Callable[..., Any]
    arguments: tuple[Hashable, ...]
    keywords: tuple[tuple[str, Hashable], ...]


def call(make: Callable[..., Any], *arguments: Hashable, **keywords: Hashable) -> Call:
    return Call(make, arguments, tuple(keywords.items()))


class Value:
    __slots__ = ("_call",)
    _call: Call

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Hashable, ...]]:
        make, arguments, keywords = self._call
        return partial(make, **dict(keywords)), arguments

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Value):
            return NotImplemented
        return self._call == other._call

    def __hash__(self) -> int:
        return hash(self._call)

    def __repr__(self) -> str:
        make, arguments, keywords = self._call
        texts = [*map(repr, arguments), *(f"{name}={value!r}" for name, value in keywords)]
        return f"{make.__qualname__}({', '.join(texts)})"
