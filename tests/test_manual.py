"""The README, the manual and the scripts in examples/ work as written.

CURVEFOLD_BIN names the binary. run_page.py says how a page's blocks are judged.
"""

import os
import re
import shutil
import subprocess
import sys

import pytest
from helpers import BINARY, ROOT

RUN_PAGE = ROOT / "tests/run_page.py"
PAGES = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))
PAGES += ["README.md", "examples/README.md"]
SCRIPTS = sorted(path.name for path in ROOT.glob("examples/*.py"))
NEEDS = {"docs/guides/database.md": "sqlite3", "docs/spark.md": "java"}
BLOCK = re.compile(r"^ *```(.*?)\n.*?^ *```$", re.MULTILINE | re.DOTALL)


@pytest.fixture
def python(tmp_path):
    """Runs Python in a folder that holds only examples/, with the command on its PATH."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = os.pathsep.join([str(BINARY.parent), os.environ["PATH"]])
    spark = {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    options = {"cwd": tmp_path, "env": os.environ | spark | {"PATH": path}, "timeout": 300}
    return lambda *arguments: subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, check=False, **options
    )


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


# Every command on that page is a benchmark.
@pytest.mark.parametrize("page", [page for page in PAGES if page != "docs/performance.md"])
def test_a_pages_examples_run(python, page):
    if page in NEEDS and not shutil.which(NEEDS[page]):
        required = os.environ.get("CURVEFOLD_REQUIRE_ALL")
        (pytest.fail if required else pytest.skip)(f"{NEEDS[page]} is not installed")
    done = python(RUN_PAGE, ROOT / page)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_confirms_its_own_answer(python, script):
    done = python(f"examples/{script}")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("language", "block", "right", "wrong"),
    [
        ("sh", "curvefold encode --point {} | cat\ntrue", "3,5", "3,five"),
        ("console", "$ curvefold encode --point 3,5 --bits 4\n{}", "52", "53"),
        ("console", "$ echo 52; exit {}\n52", "0", "1"),
        ("console", "$ echo error: no; exit {}\nerror: no", "1", "0"),
        ("python", "assert 1 + 1 == {}", "2", "3"),
        ("python", ">>> 1 + 1\n{}", "2", "3"),
    ],
)
def test_a_wrong_example_fails(python, tmp_path, language, block, right, wrong):
    def passes(value):
        skipped = "<!-- skip: next -->\n```sh\nfalse\n```\n"
        (tmp_path / "page.md").write_text(f"{skipped}\n```{language}\n{block.format(value)}\n```\n")
        return python(RUN_PAGE, "page.md").returncode == 0

    assert (passes(right), passes(wrong)) == (True, False)


@pytest.mark.parametrize("page", PAGES)
def test_no_block_escapes_the_tests(page):
    languages = set(BLOCK.findall(read(page)))
    # test_contest.py runs that page's programs.
    programs = {"rust,no_run"} if page == "docs/guides/contest.md" else set()
    assert languages <= {"sh", "console", "python", "rust", "json", "text"} | programs
    assert ("rust" in languages) == (f'../{page}"' in read("crates/cli/src/manual.rs"))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`.*?`", "", BLOCK.sub("", read(page)))
    for file, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', prose):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_every_page_and_script_is_listed():
    assert [page for page in PAGES if page != "README.md" and page not in read("README.md")] == []
    assert [script for script in SCRIPTS if script not in read("examples/README.md")] == []
