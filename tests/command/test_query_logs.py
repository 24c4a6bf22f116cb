"""Queries are read as people have them."""

import csv
import gzip
import json
import re
from importlib import resources
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import command, linux_only, measure, peak_memory
from queries import report, run_with

LOG = [
    "SELECT x, 'a;\"b\"' FROM t\nWHERE x < 100",
    "SELECT * FROM t WHERE x >= 700",
    "SELECT * FROM t WHERE x >= 700",
    "SELECT * FROM t WHERE x +",
    "SELECT name FROM users",
]
ROWS = [{"user": "ann", "type": "SELECT", "text": text} for text in LOG]


@pytest.fixture(autouse=True)
def table(fresh_folder):
    pq.write_table(pa.table({"x": range(1000)}), "in.parquet", row_group_size=100)


def write_csv(path, delimiter=",", encoding="utf-8"):
    with open(path, "w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list(ROWS[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(ROWS)


def write_titled(path):
    write_csv(path)
    Path(path).write_bytes(b"Query history\r\n\r\nfrom,2024\r\n" + Path(path).read_bytes())


def write_headless(path):
    write_csv(path)
    Path(path).write_bytes(Path(path).read_bytes().split(b"\n", 1)[1])


def write_folder(path):
    Path(path).mkdir()
    for number, text in enumerate(LOG):
        Path(path, f"{number}.sql").write_text(text)


WRITERS = {
    "log.sql": (lambda path: Path(path).write_text(";\n".join(LOG)), "line 5"),
    "LOG.SQL": (lambda path: Path(path).write_text(";\r\n".join(LOG), "utf-16"), "line 5"),
    "log.txt": (lambda path: Path(path).write_text("\n\n".join(LOG), "utf-8-sig"), "line 8"),
    "log.sql.gz": (
        lambda path: Path(path).write_bytes(gzip.compress(";\n".join(LOG).encode())),
        "line 5",
    ),
    "log.csv": (write_csv, "line 6"),
    "excel.csv": (lambda path: write_csv(path, ";", "utf-8-sig"), "line 6"),
    "log.jsonl": (
        lambda path: Path(path).write_text("\n".join(json.dumps({"job": row}) for row in ROWS)),
        "line 4",
    ),
    "log.json": (lambda path: Path(path).write_text(json.dumps(ROWS, indent=1)), "row 4"),
    "log.parquet": (lambda path: pq.write_table(pa.Table.from_pylist(ROWS), path), "row 4"),
    "titled.csv": (write_titled, "line 9"),
    "headless.csv": (write_headless, "line 5"),
    "api.json": (lambda path: Path(path).write_text(json.dumps({"res": ROWS}, indent=1)), "row 4"),
    "nested.parquet": (lambda path: pq.write_table(pa.table({"job": ROWS}), path), "row 4"),
    "folder": (write_folder, "line 1"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_form_gives_the_same_score(name):
    write, place = WRITERS[name]
    write(name)
    done = run_with(f"score in.parquet --queries {name} --json")
    queries = json.loads(done.stdout)["queries"]
    assert (queries["count"], queries["unused"]) == (3, 2)
    assert queries["read"] == queries["matched"] == pytest.approx((0.1 + 0.3 + 0.3) / 3)
    assert [(kind["kind"], kind["count"]) for kind in queries["kinds"]] == [("x >=", 2), ("x <", 1)]
    assert f"{place}: it does not parse" in done.stderr


def test_a_doubt_about_the_column_or_the_table_is_for_the_user_to_settle():
    rows = {"typed": ["SELECT 1 FROM a WHERE x < 100"], "run": ["SELECT 1 FROM b WHERE x < 200"]}
    pq.write_table(pa.table(rows), "log.parquet")
    assert "--sql-column" in run_with("score in.parquet --queries log.parquet", code=2).stderr
    assert (
        report("score in.parquet --queries log.parquet --sql-column RUN")["queries"]["read"] == 0.2
    )

    Path("log.sql").write_text(";".join(texts[0] for texts in rows.values()))
    assert "--table" in run_with("score in.parquet --queries log.sql", code=2).stderr
    queries = report("score in.parquet --queries log.sql --table a")["queries"]
    assert (queries["count"], queries["unused"], queries["read"]) == (1, 1, 0.1)


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        (["--where", "xx > 1"], 1, 'did you mean "x"'),
        (["--where", "x >"], 2, "does not parse"),
        (["--where", "abs(x) > 1"], 1, "no usable filter"),
        (["--where", "x > DATE '2024-01-01'"], 1, "do not suit its type"),
        (["--queries", "missing.sql"], 1, "missing.sql"),
        (["--queries", "in.parquet"], 2, "--sql-column"),
        (["--table", "t"], 2, "--queries"),
    ],
)
def test_queries_of_no_use_are_an_error_and_nothing_is_written(flags, code, cause):
    assert cause in run_with("sort in.parquet -o out.parquet", *flags, code=code).stderr
    assert not Path("out.parquet").exists()


def test_all_of_tpc_h_works_against_lineitem():
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    database = duckdb.connect(config=offline)
    folder = resources.files("duckdb_extension_tpch") / "extensions" / f"v{duckdb.__version__}"
    database.execute(f"LOAD '{folder / 'tpch.duckdb_extension'}'; CALL dbgen(sf = 0.02)")
    database.execute("COPY lineitem TO 'items.parquet'")
    texts = [text for (text,) in database.sql("SELECT query FROM tpch_queries()").fetchall()]
    Path("tpch.sql").write_text("\n".join(texts))

    done = report("sort items.parquet -o out.parquet --queries tpch.sql --row-group-size 2000")
    queries = done["queries"]
    assert (queries["count"], queries["unused"]) == (17, 5)
    assert all("does not scan" in line for line in queries["unused_statements"])
    kinds = {kind["kind"]: kind["count"] for kind in queries["kinds"]}
    assert kinds == {
        "no usable filter": 7,
        "l_shipdate <=": 1,
        "l_shipdate >": 1,
        "l_shipdate BETWEEN": 4,
        "l_quantity <, l_discount BETWEEN, l_shipdate BETWEEN": 1,
        "l_returnflag =": 1,
        "l_receiptdate BETWEEN, l_shipmode IN": 1,
        "l_quantity BETWEEN, l_shipinstruct =, l_shipmode IN": 1,
    }
    assert queries["read"] < 1.1 * queries["matched"]

    # Alone, a query that only joins lineitem must also find it.
    Path("third.sql").write_text(texts[2])
    third = report("score out.parquet --queries third.sql")["queries"]
    (share,) = database.sql("SELECT avg((l_shipdate > '1995-03-15')::int) FROM lineitem").fetchone()
    assert third["matched"] == pytest.approx(share, abs=0.01)


@linux_only
def test_a_large_log_stays_within_the_memory_that_is_said_to_be_enough():
    with open("log.sql", "w") as log:
        for n in range(30_000):
            values = ", ".join(str(n * 20 + i) for i in range(20))
            log.write(f"WITH c AS (SELECT x FROM t WHERE x IN ({values}))")
            log.write(" SELECT * FROM c a, c b, c d WHERE a.x > 1 AND b.x > 2;\n")
    flags = "sort in.parquet -o out.parquet --queries log.sql --row-group-size 100 --memory"
    code, message, _ = measure(command(f"{flags} 128MB"))
    enough = int(re.search(r"queries are very many.* (\d+)MB is enough", message)[1])
    assert code == 1
    assert peak_memory(command(f"{flags} {enough}MB")) < enough * 1e6


@linux_only
@pytest.mark.parametrize(("statements", "spaces"), [(900_000, 0), (1000, 150_000)])
def test_a_log_is_refused_before_reading_it_passes_the_memory(statements, spaces):
    padding = " " * spaces
    with open("log.sql", "w") as log:
        log.writelines(f"SELECT * FROM t WHERE x > {n};{padding}\n" for n in range(statements))
    flags = "sort in.parquet -o out.parquet --queries log.sql --memory 128MB"
    code, message, peak = measure(command(flags))
    assert (code, "raise --memory" in message, peak < 128e6) == (1, True, True)
