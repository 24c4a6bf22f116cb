"""Drives the binary that CURVEFOLD_BIN names, or else the release build, in a fresh folder."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[4]
BINARY = Path(os.environ.get("CURVEFOLD_BIN", ROOT / "target/release/curvefold")).resolve()


class Sort:
    def command(self, arguments):
        return [str(BINARY), "sort", *arguments.split()]

    def __call__(self, arguments, code=0, **options):
        """Runs a sort that must exit with `code`, and gives its standard error."""
        command = self.command(arguments)
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert done.returncode == code, done.stderr
        return done.stderr


@pytest.fixture
def sort(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Sort()
