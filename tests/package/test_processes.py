"""Threads, forks, Ctrl-C, and the command that comes with the package."""

import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from curvefold import Curve, Grid, __version__, _threads

COMMAND = [sys.executable, "-m", "curvefold"]
CURVE = Curve.hilbert(2, 16)
ROWS = 700_001


def python(code):
    """What the code prints in a new process."""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.mark.parametrize("dtype", ["uint32", "float64"])
@pytest.mark.parametrize("threads", [None, 1, 5])
def test_threads_change_neither_keys_nor_errors(threads, dtype):
    points = CURVE.decode(np.arange(ROWS), threads=threads).astype(dtype)
    assert tuple(points[-1]) == CURVE.decode(ROWS - 1)
    assert (CURVE.encode(points, threads=threads) == np.arange(ROWS)).all()
    masked = np.ma.array(points, mask=points == 999)
    assert (CURVE.encode(masked, threads=threads).mask == masked.mask.any(axis=1)).all()
    points[420_000:, 1] = 65536
    with pytest.raises(ValueError, match="row 420000: coordinate 65536 on axis 1"):
        CURVE.encode(points, threads=threads)


@pytest.mark.parametrize("order", "CF")
def test_nan_is_masked_in_any_block_and_hides_no_error(order):
    grid, points = Grid([(0, 4)] * 2, 2), np.full((ROWS, 2), 1.5, order=order)
    points[[0, 70_000, ROWS - 1], 1] = np.nan
    xs, ys = grid.cell_columns(points.T, threads=2)
    assert np.flatnonzero(xs.mask).tolist() == [0, 70_000, ROWS - 1]
    assert xs.sum() == ys.sum() == ROWS - 3
    points[600_000] = 5
    with pytest.raises(ValueError, match="row 600000: coordinate 5.0 on axis 0 is outside"):
        grid.cell(points, threads=2)


def test_blocks_run_side_by_side():
    barrier, arrivals = threading.Barrier(3, timeout=30), []
    _threads.for_each(lambda _: arrivals.append(barrier.wait()), range(3), threads=3)
    assert sorted(arrivals) == [0, 1, 2]


def test_the_gil_is_released():
    """With no timed switches, the other thread can only count while a kernel runs."""
    code = """
import sys, threading, time, numpy, curvefold
curve, keys, ticks = curvefold.Curve.gilbert(999, 999), numpy.arange(500_000), [0]
def count():
    while True:
        ticks[0] += 1
        time.sleep(0.001)
curve.decode([0])
sys.setswitchinterval(1000)
threading.Thread(target=count, daemon=True).start()
before = ticks[0]
while ticks[0] == before:
    curve.decode(keys, threads=1)
print("counted")
"""
    assert python(code) == "counted"


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_child_has_threads_too():
    code = """
import multiprocessing, numpy, curvefold
def total(curve):
    return int(curve.encode(curve.decode(numpy.arange(10**6), threads=4), threads=4).sum())
curve = curvefold.Curve.hilbert(2, 16)
with multiprocessing.get_context("fork").Pool(total(curve) > 0) as pool:
    print(pool.apply(total, [curve]))
"""
    assert python(code) == str(sum(range(10**6)))


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_long_batch(threads):
    code = f"""
import _thread, signal, threading, numpy, curvefold
signal.signal(signal.SIGINT, signal.default_int_handler)
curve = curvefold.Curve.gilbert(2**32 - 1, 2**32 - 1)
keys, out = numpy.broadcast_to(numpy.uint64(5), 10**8), numpy.zeros((10**8, 2), "u4")
try:
    threading.Timer(0.1, _thread.interrupt_main).start()
    curve.decode(keys, out=out, threads={threads})
except KeyboardInterrupt:
    print("stopped", out[-1].any())
"""
    assert python(code) == "stopped False"


def test_ctrl_c_stops_a_count_of_squares_before_it_has_a_result():
    """Python would also raise just after the native call, so C code stores what that returns."""
    code = """
import _thread, functools, operator, signal, threading
from curvefold import _native, dragon
signal.signal(signal.SIGINT, signal.default_int_handler)
native_count, gate, returned = _native.count_squares, threading.Lock(), []
def interrupt():
    with gate:
        _thread.interrupt_main()
def count(dragons):
    # No bytecode runs between these two, so the other thread waits until the count is under way.
    returned.extend(map(operator.call, [gate.release, functools.partial(native_count, dragons)]))
_native.count_squares = count
gate.acquire()
threading.Thread(target=interrupt, daemon=True).start()
try:
    dragon.count_squares([dragon.Dragon(34)])
except KeyboardInterrupt:
    print("stopped with", returned)
"""
    assert python(code) == "stopped with [None]"


def test_only_what_is_needed_is_imported():
    code = """
import sys, curvefold.__main__
assert "numpy" not in sys.modules
import numpy
before = set(sys.modules)
curvefold.Curve.hilbert(2, 4).encode([[3, 5]])
print({"numpy.ma", "numpy.typing", "pyarrow", "pandas"} & set(sys.modules) - before)
"""
    assert python(code) == "set()"


def test_arrow_data_is_read_without_pyarrow():
    code = """
import sys
sys.modules["pyarrow"] = None
import curvefold, pandas, polars
for frame in polars.DataFrame, pandas.DataFrame:
    print(curvefold.Curve.hilbert(2, 4).encode(frame({"x": [3, None], "y": [5, 0]})).tolist())
"""
    assert python(code).splitlines() == ["[52, None]"] * 2


@pytest.mark.parametrize("command", [COMMAND, [Path(sys.executable).with_name("curvefold")]])
def test_the_command_runs(command):
    def run(*args):
        return subprocess.run([*command, *args], capture_output=True, text=True, timeout=60)

    assert run("encode", "--point", "3,5", "--bits", "4").stdout == "52\n"
    assert run("--version").stdout.startswith(f"curvefold {__version__} ")
    assert run("encode", "missing.csv", "--by", "x,y").returncode == 1
    wrong = run("encode", "--nonsense")
    assert (wrong.returncode, "Usage: curvefold encode" in wrong.stderr) == (2, True)


@pytest.mark.parametrize("stop", ["interrupt", "close"])
def test_the_command_ends_quietly_on_ctrl_c_or_a_closed_pipe(stop):
    endless = ["ranges", "--box", "1:2147483646,1:2147483646", "--max-ranges", "0"]
    with subprocess.Popen(
        [*COMMAND, *endless],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell's background jobs ignore the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == b"start,end,inside\n"
            if stop == "interrupt":
                process.send_signal(signal.SIGINT)
            else:
                process.stdout.close()
            assert process.wait(30) == (-signal.SIGINT if stop == "interrupt" else 0)
            assert process.stderr.read() == b""
        finally:
            process.kill()
