"""The plain solutions in docs/guides/contest.md give the answers of `solve`."""

import json
import random
import re
import subprocess

import pytest
from helpers import ROOT, run

PROGRAMS = re.findall(
    r"```rust,no_run\n(.*?)```", (ROOT / "docs/guides/contest.md").read_text(), re.DOTALL
)
CASES = (ROOT / "crates/cli/tests/data/contest.jsonl").read_text().splitlines()


def z(rng, order):
    return f"{order} {rng.randrange(2**order)} {rng.randrange(2**order)}"


def walk(rng, order):
    return f"{2**order} {rng.randint(1, 4**order)}"


def streets(rng, order):
    return "20" + "".join(
        f"\n{order} {rng.randint(1, 4**order)} {rng.randint(1, 4**order)}" for _ in range(20)
    )


def dragon(rng, generation):
    starts = [f"\n{rng.randint(-9, 9)} {rng.randint(-9, 9)} {rng.randrange(4)}" for _ in range(3)]
    return "3" + "".join(f"{start} {rng.randint(0, generation)}" for start in starts)


# The orders that the page says each program reaches.
ORDERS = {z: range(65), walk: range(64), streets: range(1, 60), dragon: range(14)}


@pytest.mark.parametrize(
    ("make", "program"),
    list(zip(ORDERS, PROGRAMS, strict=True)),
    ids=[make.__name__ for make in ORDERS],
)
def test_a_plain_solution_agrees_with_solve(tmp_path, make, program):
    (tmp_path / "main.rs").write_text(program)
    subprocess.run(["rustc", "--edition=2021", "-Dwarnings", "main.rs"], cwd=tmp_path, check=True)
    rng, cases = random.Random(1), map(json.loads, CASES)
    inputs = [make(rng, order) for order in ORDERS[make] for _ in range(2)]
    inputs += [
        case["input"]
        for case in cases
        if case["problem"] == make.__name__ and case["kind"] in ("sample", "contest")
    ]
    for text in inputs:
        plain = subprocess.check_output([tmp_path / "main"], input=text, text=True)
        assert plain == run(["solve", make.__name__], input=text).stdout, text
