"""Times a call beside a peer's, and prints a row."""

import time
from collections.abc import Callable

import numpy as np

Call = Callable[[], object]
RANDOM = np.random.default_rng(0)
ROUNDS = 7
# A slow peer gets fewer rounds.
SECONDS_A_CASE = 10


def seconds(call: Call) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def report(case: str, rows: int, ours: Call, peer: str, theirs: Call) -> None:
    """Takes turns, so that both meet the same noise. The first round compiles the peer."""
    seconds(ours), seconds(theirs)
    rounds: list[tuple[float, float]] = []
    while len(rounds) < ROUNDS and sum(map(sum, rounds)) < SECONDS_A_CASE:
        rounds.append((seconds(ours), seconds(theirs)))
    our, their = np.min(rounds, axis=0) / rows * 1e9
    print(f"{case:34}{our:8.2f}  {peer:15}{their:8.2f}{their / our:8.1f}x", flush=True)


def report_heading() -> None:
    print(f"The best of up to {ROUNDS} rounds, in ns a point\n")
    print(f"{'case':34}{'ours':>8}  {'peer':15}{'theirs':>8}{'ratio':>9}")
