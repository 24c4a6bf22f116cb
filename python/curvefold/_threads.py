"""Spreads blocks over threads that last for one call, so a forked child inherits no dead pool."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from threading import Thread
from typing import TypeVar

Item = TypeVar("Item")


def for_each(work: Callable[[Item], None], items: Sequence[Item], threads: int) -> None:
    """Raises the error of the first item that fails, whichever thread is quickest.

    The calling thread takes part, and so sees Ctrl-C between two items.
    """
    waiting = list(enumerate(items))[::-1]
    errors: dict[int, Exception] = {}

    def take_items() -> None:
        while not errors:
            try:
                index, item = waiting.pop()
            except IndexError:
                return
            try:
                work(item)
            except Exception as error:
                errors[index] = error

    helpers = []
    try:
        for _ in range(min(threads, len(items)) - 1):
            helper = Thread(target=take_items)
            try:
                helper.start()
            except RuntimeError:
                # The system has no more threads, or Python is shutting down.
                break
            helpers.append(helper)
        take_items()
    finally:
        waiting.clear()
        for helper in helpers:
            helper.join()
    if errors:
        raise errors[min(errors)]
