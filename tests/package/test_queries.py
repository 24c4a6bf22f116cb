"""`queries=` in `sort`, `score` and `argsort`. The command's own tests cover the rest."""

from pathlib import Path

import curvefold
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

QUERIES = [f"SELECT * FROM t WHERE x BETWEEN {n / 50} AND {n / 50 + 0.01}" for n in range(50)]
QUERIES += ["SELECT * FROM t WHERE y > 0.99"] * 20


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, y = np.random.default_rng(1).random((2, 100_000))
    return pa.table({"id": np.arange(100_000), "x": x, "y": y})


def test_text_lists_paths_and_argsort_give_one_order(table):
    Path("log.sql").write_text(";\n".join(QUERIES))
    summary = curvefold.sort(table, "out.parquet", queries=QUERIES, row_group_size=2000)
    assert (summary.layout, summary.queries.count) == ("tree", 70)
    for queries in [";".join(QUERIES), Path("log.sql")]:
        for rows in [table, table.to_pandas()]:
            order = curvefold.argsort(rows, queries=queries, row_group_size=2000)
            assert table.take(order) == pq.read_table("out.parquet")
    score = curvefold.score("out.parquet", queries=QUERIES).queries
    assert score.read == summary.read_after < 0.04
    assert [kind.kind for kind in score.kinds] == ["x BETWEEN", "y >"]


def test_a_dry_run_predicts_and_writes_nothing(table):
    summary = curvefold.sort(table, None, where="y > 0.9", row_group_size=2000, dry_run=True)
    assert [one.layout for one in summary.predictions] == ["input", "lexical", "hilbert", "tree"]
    assert summary.read_after == pytest.approx(0.1, rel=0.1)
    assert summary.files == list(Path().iterdir()) == []


def test_what_is_wrong_is_named_by_its_keyword(table):
    with pytest.raises(ValueError, match=r"pass Path\('log.sql'\)"):
        curvefold.sort(table, "out.parquet", queries="log.sql")
    twins = "SELECT 1 FROM a WHERE x > 0.5; SELECT 1 FROM b WHERE x < 0.5"
    with pytest.raises(ValueError, match="`table_name="):
        curvefold.sort(table, "out.parquet", queries=twins)
    with pytest.raises(ValueError, match="`table_name="):
        curvefold.argsort(table, queries=twins)
    with pytest.warns(UserWarning, match="line 1: it does not scan"):
        curvefold.argsort(pd.DataFrame({"x": [1.0]}), queries=twins, table_name="a")
