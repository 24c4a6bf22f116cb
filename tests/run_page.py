"""Runs the examples of one Markdown page, in order, in the current folder.

| Block | Passes if |
| --- | --- |
| `sh` | every command succeeds |
| `console` | each `$ ` command prints the lines below it, and fails just if they start "error:" |
| `python` | it raises nothing, or passes as a doctest if it starts with `>>>` |

`...` in a result stands for any text. `<!-- skip: next -->` marks a block that cannot run here.
`rust` blocks are the doctests of crates/cli/src/manual.rs.
"""

import doctest
import re
import subprocess
import sys
from pathlib import Path

from sybil import Sybil
from sybil.parsers.markdown import CodeBlockParser, PythonCodeBlockParser, SkipParser


def bash(script):
    command = ["bash", "-euo", "pipefail", "-c", script]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, text=True, check=False, **pipes)


def run_script(example):
    done = bash(example.parsed)
    return done.returncode and f"exit code {done.returncode}:\n{done.stdout}"


def run_session(example):
    before, *steps = re.split(r"^\$ ", example.parsed, flags=re.MULTILINE)
    if before:
        return "a console block must start with `$ `"
    for step in steps:
        command, expected = re.split(r"(?<!\\)\n", step, maxsplit=1)
        done = bash(command)
        if not doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS):
            return f"$ {command}\nprinted:\n{done.stdout}\nand not:\n{expected}"
        if bool(done.returncode) != expected.startswith("error:"):
            return f"$ {command}\nexit code {done.returncode}"
    return None


if __name__ == "__main__":
    parsers = [
        CodeBlockParser("sh", run_script),
        CodeBlockParser("console", run_session),
        PythonCodeBlockParser(doctest_optionflags=doctest.ELLIPSIS),
        SkipParser(),
    ]
    for example in Sybil(parsers).parse(Path(sys.argv[1])).examples():
        example.evaluate()
