"""Real databases, each gone after its test. The servers listen on 127.0.0.1."""

import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager

import duckdb
import pymysql
from helpers import ROOT, missing
from servers import server

sys.path.insert(0, str(ROOT / "bench"))
from databases import (
    AIRPORTS,
    WORLD,
    NotInstalledError,
    curvefold,
    load,
    postgresql,
    predicate,
    sqlite,
)

__all__ = ["AIRPORTS", "WORLD", "connect", "curvefold", "load", "predicate"]


class MySql:
    """Has `execute`, as the other drivers' connections do."""

    def __init__(self, connection):
        self.cursor = connection.cursor()

    def execute(self, statement):
        self.cursor.execute(statement)
        return self.cursor


@contextmanager
def mysql():
    program = ROOT / "target/mysql/bin/mysqld"
    if not program.exists():
        raise NotInstalledError(
            "run: micromamba create -p ./target/mysql -c conda-forge mysql-server"
        )
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "--no-defaults", "--user=root", f"--datadir={folder}/data"]
        command += ["--skip-log-bin", "--innodb-flush-method=nosync", "--performance-schema=OFF"]
        subprocess.run([*command, "--initialize-insecure"], check=True, capture_output=True)
        command += ["--mysqlx=OFF", f"--socket={folder}/socket", "--bind-address=127.0.0.1"]
        with (
            server([*command, "--port"]) as port,
            pymysql.connect(host="127.0.0.1", port=port, user="root", autocommit=True) as link,
        ):
            connection = MySql(link)
            connection.execute("CREATE DATABASE test")
            connection.execute("USE test")
            yield connection


def offline_duckdb():
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    return closing(duckdb.connect(config=offline))


@contextmanager
def connect(engine):
    start = {"sqlite": sqlite, "postgresql": postgresql, "duckdb": offline_duckdb, "mysql": mysql}
    with ExitStack() as stack:
        try:
            connection = stack.enter_context(start[engine]())
        except NotInstalledError as error:
            missing(str(error))
        yield connection
