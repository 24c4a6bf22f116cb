"""Times queries through an index on the key, beside a full scan and an index on (x, y).

    CURVEFOLD_BIN=target/release/curvefold python bench/databases.py [--points N]

It needs psycopg, and PostgreSQL as Debian packages it. The tests share its databases.
"""

import argparse
import csv
import math
import os
import random
import secrets
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

AIRPORTS = Path(__file__).parents[1] / "examples" / "airports.csv"
WORLD = "--bounds=-180:180,-90:90"
COLUMNS = "id integer, x double precision, y double precision, key bigint"
KILOMETRES_A_DEGREE = 6371.0088 * math.pi / 180

Connection = Any  # sqlite3's, psycopg's or DuckDB's
Box = tuple[float, float, float, float]  # west, east, south, north


class NotInstalledError(Exception):
    """A database's programs or its driver are missing."""


def curvefold(*arguments: str | Path, stdin: str | None = None) -> str:
    command = [os.environ["CURVEFOLD_BIN"], *arguments]
    return subprocess.check_output(command, input=stdin, text=True)


def predicate(box: Box, *flags: str) -> str:
    corners = "--box={}:{},{}:{}".format(*box)
    return curvefold("ranges", corners, WORLD, "--format=sql", *flags).strip()


@contextmanager
def sqlite() -> Iterator[Connection]:
    with tempfile.TemporaryDirectory() as folder:
        # No statement is cached, so that every timing includes its planning.
        path = Path(folder, "points.db")
        with closing(sqlite3.connect(path, cached_statements=0)) as connection:
            connection.execute("PRAGMA cache_size = -1000000")
            yield connection


@contextmanager
def postgresql() -> Iterator[Connection]:
    """A server of its own on 127.0.0.1, which is gone afterwards."""
    try:
        import psycopg
    except ImportError as error:
        raise NotInstalledError("psycopg is not installed") from error
    servers = Path("/usr/lib/postgresql").glob("*/bin/postgres")
    server = max(servers, key=lambda path: float(path.parts[-3]), default=None)
    if server is None:
        raise NotInstalledError("Debian's postgresql package is not installed")

    with tempfile.TemporaryDirectory() as folder:
        password, port = secrets.token_hex(), free_port()
        Path(folder, "password").write_text(password)
        process: dict[str, Any] = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            process |= {"user": "postgres", "group": "postgres", "extra_groups": []}
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, "postgres")
        flags = "-D data -U test -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
        subprocess.run([server.with_name("initdb"), *flags.split()], check=True, **process)

        settings = "--unix_socket_directories= --fsync=off --shared_buffers=1GB --jit=off"
        settings += " --log_min_messages=fatal"
        command = [server, "-D", "data", "-h", "127.0.0.1", "-p", str(port), *settings.split()]
        with subprocess.Popen(command, **process) as running:
            try:
                ready = [server.with_name("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port)]
                deadline = time.monotonic() + 60
                while subprocess.run(ready, check=False).returncode != 0:
                    if running.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError("PostgreSQL did not start")
                    time.sleep(0.1)
                with psycopg.connect(
                    f"hostaddr=127.0.0.1 port={port} dbname=postgres user=test",
                    password=password,
                    autocommit=True,
                    prepare_threshold=None,
                ) as connection:
                    yield connection
            finally:
                running.send_signal(signal.SIGINT)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def load(connection: Connection, table: str, columns: str, path: Path) -> None:
    """Creates a table in SQLite or PostgreSQL from a CSV file with a header."""
    connection.execute(f"CREATE TABLE {table} ({columns})")
    with path.open(newline="") as file:
        if isinstance(connection, sqlite3.Connection):
            rows = csv.reader(file)
            marks = ", ".join("?" * len(next(rows)))
            connection.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
            connection.commit()
        else:
            with connection.cursor().copy(f"COPY {table} FROM STDIN CSV HEADER") as copy:
                shutil.copyfileobj(file, copy)


def near_airports(count: int, seed: int) -> Iterator[tuple[float, float]]:
    """Points as uneven as a population."""
    with AIRPORTS.open(newline="") as file:
        places = [(float(row["longitude"]), float(row["latitude"])) for row in csv.DictReader(file)]
    generator = random.Random(seed)
    for _ in range(count):
        x, y = generator.choice(places)
        yield max(-180.0, min(180.0, generator.gauss(x, 0.5))), generator.gauss(y, 0.5)


class Query(NamedTuple):
    ranges: str
    """The predicate on the key."""
    exact: str
    """The filter. It starts with the shape's box, which is all that an index on (x, y) can use."""


def in_box(box: Box) -> str:
    return "x BETWEEN {} AND {} AND y BETWEEN {} AND {}".format(*box)


def square(x: float, y: float, side: float) -> Query:
    box = (x - side / 2, x + side / 2, y - side / 2, y + side / 2)
    return Query(predicate(box), in_box(box))


def circle(x: float, y: float, kilometres: float) -> Query:
    flags = [f"--near={x},{y}", f"--within={kilometres}km", WORLD, "--format=sql"]
    angle, cosine = math.radians(kilometres / KILOMETRES_A_DEGREE), math.cos(math.radians(y))
    high, wide = math.degrees(angle), math.degrees(math.asin(math.sin(angle) / cosine))
    haversine = (
        f"power(sin(radians(y - ({y})) / 2), 2)"
        f" + {cosine} * cos(radians(y)) * power(sin(radians(x - ({x})) / 2), 2)"
    )
    box = in_box((x - wide, x + wide, y - high, y + high))
    return Query(
        curvefold("ranges", *flags), f"{box} AND {haversine} <= {math.sin(angle / 2) ** 2}"
    )


def corridor(x: float, y: float, reach: float, width: float) -> Query:
    """It runs to the north-east, `reach` degrees either way on each axis."""
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    ring = ", ".join(f"{x + a * reach} {y + a * reach + b * width / 2}" for a, b in corners)
    ranges = curvefold("ranges", "--polygon=-", WORLD, "--format=sql", stdin=f"POLYGON(({ring}))")
    box = in_box((x - reach, x + reach, y - reach - width / 2, y + reach + width / 2))
    return Query(ranges, f"{box} AND abs(y - x - ({y - x})) <= {width / 2}")


SHAPES = {
    "0.1° box": lambda x, y: square(x, y, 0.1),
    "1° box": lambda x, y: square(x, y, 1),
    "5° box": lambda x, y: square(x, y, 5),
    "5 km circle": lambda x, y: circle(x, y, 5),
    "50 km circle": lambda x, y: circle(x, y, 50),
    "corridor": lambda x, y: corridor(x, y, reach=1, width=0.1),
}


def time_queries(
    connection: Connection, table: str, queries: list[Query], by_key: bool
) -> tuple[float, list[Any]]:
    """The mean milliseconds of a query in the best of three rounds, and the answers."""
    statements = [
        f"SELECT count(*), sum(id) FROM {table} WHERE {ranges if by_key else 'true'} AND {exact}"
        for ranges, exact in queries
    ]
    rounds = []
    for _ in range(3):
        start = time.perf_counter()
        answers = [connection.execute(statement).fetchall() for statement in statements]
        rounds.append(time.perf_counter() - start)
    return min(rounds) * 1000 / len(queries), answers


def compare(name: str, connection: Connection, points: Path) -> None:
    centres = list(near_airports(10, seed=2))
    workloads = [[shape(x, y) for x, y in centres] for shape in SHAPES.values()]

    def measure(method: str, table: str, by_key: bool) -> list[list[Any]]:
        connection.execute(f"ANALYZE {table}")
        results = [time_queries(connection, table, queries, by_key) for queries in workloads]
        times = " | ".join(f"{milliseconds:.2f}" for milliseconds, _ in results)
        print(f"| {name} | {method} | {times} |", flush=True)
        return [answers for _, answers in results]

    load(connection, "points", COLUMNS, points)
    expected = measure("full scan", "points", by_key=False)
    for columns in ("x, y", "key"):
        connection.execute(f"CREATE TABLE sorted AS SELECT * FROM points ORDER BY {columns}")
        for table, order in (("points", "random"), ("sorted", "index")):
            connection.execute(f"CREATE INDEX lookup ON {table} ({columns})")
            method = f"index on ({columns}), rows in {order} order"
            if measure(method, table, by_key=columns == "key") != expected:
                raise SystemExit(f"{name}: the {method} disagrees with the full scan")
            connection.execute("DROP INDEX lookup")
        connection.execute("DROP TABLE sorted")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--points", type=int, default=5_000_000)
    count = parser.parse_args().points
    with tempfile.TemporaryDirectory() as folder:
        plain, keyed = Path(folder, "plain.csv"), Path(folder, "keyed.csv")
        with plain.open("w") as file:
            file.write("id,x,y\n")
            points = enumerate(near_airports(count, seed=1))
            file.writelines(f"{row},{x:.6f},{y:.6f}\n" for row, (x, y) in points)
        curvefold("encode", plain, "--by=x,y", WORLD, "-o", keyed)

        print("| database | method |", *(f"{shape}, ms |" for shape in SHAPES))
        print("| --- " * (2 + len(SHAPES)) + "|")
        for name, database in (("SQLite", sqlite), ("PostgreSQL", postgresql)):
            with database() as connection:
                compare(name, connection, keyed)


if __name__ == "__main__":
    main()
