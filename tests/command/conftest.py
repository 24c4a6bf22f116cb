"""These tests drive the binary, each in a fresh folder."""

import pytest
from helpers import command, run


class Sort:
    def command(self, arguments):
        return command(f"sort {arguments}")

    def __call__(self, arguments, code=0, **options):
        """Runs a sort that must exit with `code`, and gives its standard error."""
        return run(f"sort {arguments}", code, **options).stderr


@pytest.fixture(autouse=True)
def in_fresh_folder(fresh_folder):
    """Every test here has one."""


@pytest.fixture
def sort():
    return Sort()
