"""Equality, hashing, `repr` and pickling, all from the call that makes an object."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple

Reduced = tuple[Callable[..., Any], tuple[Any, ...]]


class Call(NamedTuple):
    make: Callable[..., Any]
    arguments: tuple[Hashable, ...]
    keywords: tuple[tuple[str, Hashable], ...]

    def reduced(self) -> Reduced:
        return partial(self.make, **dict(self.keywords)), self.arguments

    def __str__(self) -> str:
        keywords = (f"{name}={value!r}" for name, value in self.keywords)
        return f"{self.make.__qualname__}({', '.join([*map(repr, self.arguments), *keywords])})"


def call(make: Callable[..., Any], *arguments: Hashable, **keywords: Hashable) -> Call:
    return Call(make, arguments, tuple(keywords.items()))


class Value:
    __slots__ = ("_call",)
    _call: Call

    def __reduce__(self) -> Reduced:
        return self._call.reduced()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Value):
            return NotImplemented
        return self._call == other._call

    def __hash__(self) -> int:
        return hash(self._call)

    def __repr__(self) -> str:
        return str(self._call)
