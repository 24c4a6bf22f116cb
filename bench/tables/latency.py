"""Sorts the points from and to a local MinIO, with and without a delay on every request."""

import argparse
import os
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tables
from compare import TARGET, measured, our_command
from proxy import Proxy
from pyarrow import fs

DELAY, BY = 0.05, ("lon", "lat")


@contextmanager
def minio(program: str, folder: Path) -> Iterator[int]:
    """Gives its port. It has the bucket `lake`."""
    (folder / "lake").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    keys = {"MINIO_ROOT_USER": "tester", "MINIO_ROOT_PASSWORD": "benchmark"}
    offline = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CI_CD": "on"}
    command = [program, "server", "--quiet", "--address", f"127.0.0.1:{port}", str(folder)]
    with subprocess.Popen(command, env=os.environ | keys | offline) as server:
        try:
            time.sleep(5)
            yield port
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--runs", type=int, default=3, help="runs of each; the median counts")
    parser.add_argument("--minio", default="minio", help="conda-forge has it as minio-server")
    parser.add_argument("--binary", type=Path, default=TARGET / "release" / "curvefold")
    args, data = parser.parse_args(), TARGET / "bench-tables" / "data"
    data.mkdir(parents=True, exist_ok=True)
    source, url = tables.points(data, args.rows), "s3://lake/points.parquet"
    local = our_command(args.binary, source, BY, data / "output-curvefold.parquet")
    remote = [args.binary, "sort", url, "-o", "s3://lake/sorted.parquet", *local[5:], "--force"]
    with (
        tempfile.TemporaryDirectory(dir=data) as folder,
        minio(args.minio, Path(folder)) as port,
        Proxy(port) as proxy,
    ):
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            del os.environ[name]
        os.environ["AWS_ENDPOINT_URL"] = proxy.url
        os.environ |= {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "benchmark"}
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        keys = {"access_key": "tester", "secret_key": "benchmark", "region": "us-east-1"}
        store = fs.S3FileSystem(**keys, endpoint_override=f"http://127.0.0.1:{port}")
        fs.copy_files(str(source), "lake/points.parquet", destination_filesystem=store)

        print("| memory | local s | store s | delayed s | ratio | requests | fetched | peak MB |")
        print("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
        for memory in ([], ["--memory", "500MB"], ["--memory", "128MB"]):
            cases = [([*local, "--force"], 0.0), (remote, 0.0), (remote, DELAY)]
            times: list[list[float]] = [[], [], []]
            for _ in range(args.runs):
                for (command, delay), own in zip(cases, times, strict=True):
                    proxy.meddle = lambda _, delay=delay: time.sleep(delay)
                    proxy.log.clear()
                    run = measured([*command, *memory])
                    own.append(run["seconds"])
            near, plain, delayed = map(statistics.median, times)
            fetched = sum(size for *_, size in proxy.log) / source.stat().st_size
            print(
                f"| {memory[-1] if memory else 'default'} | {near:.1f} | {plain:.1f}"
                f" | {delayed:.1f} | {delayed / plain:.2f} | {len(proxy.log):,} | {fetched:.2f}"
                f" | {run['peak'] / 1e6:,.0f} |",
                flush=True,
            )
    (data / "output-curvefold.parquet").unlink()


if __name__ == "__main__":
    main()
