"""Mangled input to each parser of ours gets a result or a message, and never a crash or a hang.

CURVEFOLD_FUZZ multiplies the number of cases.
"""

import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from deltalake import write_deltalake
from helpers import command, run
from lakes import append, as_parquet, points

CASES = 25 * int(os.environ.get("CURVEFOLD_FUZZ", 1))
SCRAPS = [
    *"()[]{}'\"`,;:.-+*/\\%=<>$ \n\t\0é°",
    *["0", "-1", "1e308", "1e-320", "NaN", "null", "true", "9" * 19, "9" * 40, "--", "/*", "%ff"],
]
TYPED = """
SELECT * FROM t WHERE at > now() - INTERVAL '3 days 4 hours' AND x NOT IN (1, 2.5e3, NULL);
WITH u AS (SELECT x AS z FROM t WHERE y < 3 / 4) SELECT * FROM u WHERE z BETWEEN -1 AND 7 % 2;
SELECT 1 FROM t WHERE at >= date_trunc('month', DATE '2024-02-29' + INTERVAL 11 MONTH);
SELECT 1 FROM t WHERE at < date_add('year', 5, TIMESTAMP '2024-01-31 10:00:00.5+02:00');
SELECT 1 FROM t WHERE name LIKE 'a\\_%' ESCAPE '\\' OR id = CAST('12' AS DECIMAL(38, 2)) * 10;
SELECT 1 FROM t WHERE name = $tag$it's$tag$ AND NOT (x IS NULL OR id <> -9223372036854775808);
"""
POLYGON = "MULTIPOLYGON (((0 0, 9 1, 5 8, 0 0), (4 2, 6 2, 5 4, 4 2)), ((20 0, 29 0, 25 8, 20 0)))"


def mangled(text, count=CASES):
    """Copies in which a few words are replaced, dropped or repeated."""
    words = re.findall(r"\w+|\W", text)
    for seed in range(count):
        rng, own = random.Random(seed), list(words)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(own))
            own[at] = rng.choice([rng.choice(SCRAPS), rng.choice(words), "", own[at] * 2])
        yield "".join(own)


def survives(arguments, case):
    done = subprocess.run(command(arguments), capture_output=True, timeout=60)
    assert done.returncode in (0, 1, 2) and b"panicked" not in done.stderr, (case, done.stderr)
    assert done.returncode == 0 or b"error: " in done.stderr, (case, done.stderr)


def typed_table():
    days = pa.array(range(0, 10**17, 10**15), pa.timestamp("ns"))
    pq.write_table(points(0, 100, at=days, name=["a"] * 100), "t.parquet", row_group_size=10)


def test_statements():
    typed_table()
    for statement in TYPED.strip().splitlines():
        rows = (json.dumps({"sql": text}) for text in mangled(statement, 40 * CASES))
        Path("log.jsonl").write_text("\n".join([json.dumps({"sql": statement}), *rows]))
        report = run("score t.parquet --queries log.jsonl --sql-column sql --table t --json")
        assert json.loads(report.stdout)["queries"]["count"] > 1


@pytest.mark.parametrize(
    ("name", "text", "arguments"),
    [
        ("log.sql", TYPED + "-- end; 'open\nSELECT 2 /* ; */", "score t.parquet --queries"),
        ("log.csv", 'user,sql\na,"SELECT 1 FROM t\nWHERE x > 1"\n', "score t.parquet --queries"),
        ("log.json", '[{"q": {"sql": "FROM t WHERE x > 1"}}]', "score t.parquet --queries"),
        ("a.wkt", f"SRID=4326;{POLYGON}", "ranges --scheme s2 --polygon"),
        ("a.json", shapely.to_geojson(shapely.from_wkt(POLYGON)), "ranges --bits 6 --polygon"),
        ("g.csv", f'g\n"{POLYGON}"\nPOINT Z (1 2 3)\n', "sort --geometry g --dry-run"),
        ("d.csv", 'lon,lat\n"9°30\'10""W",S 1.5\n100.5W,2N\n', "encode --by lon,lat --scheme s2"),
        ("t.csv", 'a,b\n1 Feb 2020 1:05 PM,"1,5"\n1/31/20,2\n', "sort --by a,b --dry-run"),
    ],
    ids=lambda value: value[:8],
)
def test_files_of_text(name, text, arguments):
    typed_table()
    for case in mangled(text):
        Path(name).write_text(case)
        survives(f"{arguments} {name}", case)


def test_geometries_in_hexadecimal():
    shape = shapely.set_srid(shapely.from_wkt(f"GEOMETRYCOLLECTION ({POLYGON}, POINT (1 2))"), 4326)
    for seed in range(CASES):
        rng, digits = random.Random(seed), list(shapely.to_wkb(shape, True, include_srid=True))
        digits[rng.randrange(rng.choice([70, len(digits)]))] = rng.choice("0123456789ABCDEF")
        Path("g.csv").write_text(f"g\n{''.join(digits)}\n")
        survives("sort g.csv --geometry g -o g.parquet --force", seed)


@pytest.mark.parametrize(
    "line",
    [
        "ranges --near=2.35,48.86 --within=5.5km --scheme=geohash --level=7",
        "ranges --circle=1,2,3,4 --bits=9,3,20 --bounds=0:9,0:9,-5:5",
        "encode --point=5,6,7 --curve=gilbert --size=9x7x8",
        "solve dragon 2 -3 4 1 6 0 0 2 3 --explain",
    ],
)
def test_values_of_flags(line):
    for case in mangled(line):
        survives(case.replace("\0", "").split(), case)


def test_a_stored_tree():
    append("lake", 0, 2000)
    run(
        [
            "optimize",
            "lake",
            "--where=x < 0.1",
            "--where=y > 0.7 AND x > 0.5",
            "--row-group-size=200",
        ]
    )
    [stored] = Path("lake").iterdir()
    table, footer = (
        pq.read_table(stored),
        json.loads(pq.read_metadata(stored).metadata[b"curvefold"]),
    )
    numbers = list(re.finditer(r"-?[\d.]+", footer["order"]))
    for seed in range(CASES):
        rng, order = random.Random(seed), footer["order"]
        # The tree's links are whole numbers, among far more knots.
        start, end = rng.choice([n for n in numbers if seed % 2 or n[0].isdigit()]).span()
        order = (
            order[:start] + rng.choice(["0", "1", "3", "64", "4294967295", "-1e308"]) + order[end:]
        )
        shutil.rmtree("lake")
        append("lake", 2000, 50)
        metadata = {"curvefold": json.dumps(footer | {"order": order})}
        stored.write_bytes(as_parquet(table.replace_schema_metadata(metadata)))
        survives("optimize lake", order)


def test_a_delta_log():
    write_deltalake("fresh", points(0, 20, day=[1, 2] * 10), partition_by="day")
    name = "_delta_log/00000000000000000000.json"
    for case in mangled(Path("fresh", name).read_text()):
        shutil.rmtree("lake", ignore_errors=True)
        shutil.copytree("fresh", "lake")
        Path("lake", name).write_text(case)
        survives("optimize lake --by x", case)


def test_names_of_partitions():
    for number, case in enumerate(mangled("day=2026-03-01/city=S%C3%A3o Paulo/n=-1.5")):
        folder = Path(f"lake{number}", case.replace("\0", "").replace("..", "").lstrip("/"))
        append(folder, 0, 5)
        where = "--where=day > DATE '2026-01-01' AND n < 0 AND city LIKE 'S%' AND x > 0"
        survives(["score", f"lake{number}", where], case)
