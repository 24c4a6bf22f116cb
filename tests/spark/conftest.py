"""One real Spark cluster, of two executors on this machine, for all the tests in this folder."""

import os
import shutil
import sys
from pathlib import Path

import curvefold
import pytest

SETTINGS = {
    "spark.master": "local-cluster[2,1,1024]",
    # So that a test of an error need not wait for retries.
    "spark.task.maxFailures": "1",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
    "spark.sql.shuffle.partitions": "3",
    "spark.sql.session.timeZone": "Asia/Kolkata",
    "spark.sql.geospatial.enabled": "true",
    # The runs are too short for Java's second compiler to pay.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    "spark.executorEnv.PYTHONPATH": str(Path(curvefold.__file__).parents[1]),
}


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    if not ("JAVA_HOME" in os.environ or shutil.which("java")):
        required = os.environ.get("CURVEFOLD_REQUIRE_ALL") == "1"
        (pytest.fail if required else pytest.skip)("Spark needs Java, which is not installed")
    from pyspark.sql import SparkSession

    scratch = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_DIRS", str(scratch))
        builder = SparkSession.builder.config("spark.sql.warehouse.dir", str(scratch / "warehouse"))
        with builder.config(map=SETTINGS).getOrCreate() as session:
            yield session


@pytest.fixture
def frame(spark, tmp_path):
    """Gives a pyarrow table to Spark, as two files."""
    import pyarrow.parquet as pq

    def read(table):
        (tmp_path / "in").mkdir()
        half = len(table) // 2
        for number, part in enumerate([table[:half], table[half:]]):
            pq.write_table(part, tmp_path / "in" / f"{number}.parquet")
        return spark.read.parquet(str(tmp_path / "in"))

    return read
