"""Times curvefold.spark.sort beside Spark's orderBy on the same columns.

    python bench/spark.py [--rows 5000000] [--runs 3]

Both read one Parquet table of clustered points, sort it into as many partitions, and write Parquet,
on a local cluster of two executors with one core each. It needs Java, and curvefold[spark].
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import curvefold
import curvefold.spark
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession

BY = ["lon", "lat"]
FILES = 4
TOWNS = 5000


def write_points(folder: Path, rows: int) -> None:
    """Points around towns whose sizes follow Zipf's law, with an id, a time, a text and a float."""
    random = np.random.default_rng(0)
    centres = random.uniform([-180, -60], [180, 70], (TOWNS, 2))
    sizes = 1 / np.arange(1, TOWNS + 1)
    regions = pa.array([f"region {town % 200}" for town in range(TOWNS)])
    folder.mkdir()
    for number, ids in enumerate(np.array_split(np.arange(rows), FILES)):
        towns = random.choice(TOWNS, len(ids), p=sizes / sizes.sum())
        lon, lat = (centres[towns] + random.normal(0, 0.05, (len(ids), 2))).T
        table = {
            "id": ids,
            "lon": lon,
            "lat": lat,
            "time": pa.array(random.integers(0, 10**15, len(ids)), pa.timestamp("us", "UTC")),
            "region": regions.take(towns),
            "value": random.random(len(ids)),
        }
        pq.write_table(pa.table(table), folder / f"{number}.parquet")


def start_spark(scratch: Path, partitions: int) -> SparkSession:
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.master": "local-cluster[2,1,2048]",
        "spark.executor.memory": "2g",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.sql.shuffle.partitions": str(partitions),
        "spark.sql.adaptive.coalescePartitions.enabled": "false",
    }
    return SparkSession.builder.config(map=dict(settings)).getOrCreate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--partitions", type=int, default=16)
    parser.add_argument("--runs", type=int, default=3, help="after one that warms Java up")
    arguments = parser.parse_args()
    sorts: dict[str, Callable[[DataFrame], DataFrame]] = {
        "orderBy": lambda df: df.orderBy(*BY),
        "curvefold": lambda df: curvefold.spark.sort(df, by=BY),
    }
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_points(scratch / "points", arguments.rows)
        seconds: dict[str, list[float]] = {tool: [] for tool in sorts}
        with start_spark(scratch, arguments.partitions) as spark:
            df = spark.read.parquet(str(scratch / "points"))
            for _ in range(1 + arguments.runs):
                for tool, sort in sorts.items():
                    start = time.perf_counter()
                    sort(df).write.parquet(str(scratch / tool), mode="overwrite")
                    seconds[tool].append(time.perf_counter() - start)

        medians = {tool: statistics.median(runs[1:]) for tool, runs in seconds.items()}
        print("| sort | seconds | time against orderBy | files | rows read by 0.1% boxes |")
        print("| --- | --- | --- | --- | --- |")
        for tool, median in medians.items():
            score = curvefold.score(scratch / tool, by=BY)
            assert score.rows == arguments.rows
            ratio, read = median / medians["orderBy"], score.filters[0].read
            print(f"| {tool} | {median:.1f} | {ratio:.2f}× | {score.files} | {read:.1%} |")


if __name__ == "__main__":
    main()
