"""Runs a command under strace, which can stop it or fail a call at any step."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from helpers import command, missing

# Every call that changes a file or a folder, but for those that open one.
CALLS = "mkdir,rename,renameat,renameat2,linkat,unlink,unlinkat,rmdir,fsync,write,chmod,chown"


def traced(*flags, job="optimize lake"):
    if not shutil.which("strace"):
        missing("strace is not installed")
    return ["strace", "-f", "-o", "trace", *flags, *command(f"{job} --threads 1")]


def each_step(**job):
    """Each call that a run on `lake` makes, as strace counts them. The table is fresh for each."""
    shutil.rmtree("fresh", ignore_errors=True)
    shutil.copytree("lake", "fresh")
    subprocess.run(traced("-e", f"trace={CALLS}", **job), check=True, capture_output=True)
    calls = Counter(re.findall(r"^(\d+) +(\w+)\(", Path("trace").read_text(), re.MULTILINE))
    assert "renameat2" in [call for _, call in calls]
    for call, number in sorted({(c, n + 1) for (_, c), all in calls.items() for n in range(all)}):
        shutil.rmtree("lake")
        shutil.copytree("fresh", "lake")
        yield call, number
    shutil.rmtree("lake")
    shutil.copytree("fresh", "lake")


@contextmanager
def paused(call, number, **job):
    """Gives a run that has stopped after this call. Leaving lets it go on."""
    Path("trace").write_text("")
    flags = ["-e", f"trace={call}", "-e", f"inject={call}:signal=STOP:when={number}"]
    arguments = traced(*flags, **job)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, start_new_session=True) as tracer:
        while "stopped by SIGSTOP" not in Path("trace").read_text() and tracer.poll() is None:
            time.sleep(0.005)
        try:
            yield tracer
        finally:
            while tracer.poll() is None:
                os.killpg(tracer.pid, signal.SIGCONT)
                time.sleep(0.005)
