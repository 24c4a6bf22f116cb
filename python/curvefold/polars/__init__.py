"""Keys as an expression, for Polars' eager, lazy and streaming queries."""

from ._key import key

__all__ = ["key"]
