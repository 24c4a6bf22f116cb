"""surface/find_breaks.py tells a break from an addition."""

import shutil
import subprocess
import sys

import pytest
from helpers import ROOT

RELEASE = ROOT / "surface/released/8f2356e"
LAST_FLAG = "curvefold sort --type"


@pytest.fixture
def find_breaks(tmp_path):
    """Checks a released listing in which some text is replaced, against that release alone."""
    shutil.copytree(RELEASE, tmp_path / "released" / RELEASE.name)
    script = shutil.copy(ROOT / "surface/find_breaks.py", tmp_path)

    def run(part, old, new):
        listing = (RELEASE / f"{part}.txt").read_text()
        assert old in listing
        (tmp_path / "listing").write_text(listing.replace(old, new))
        command = [sys.executable, script, part, tmp_path / "listing"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return done.returncode, done.stderr

    return run


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        ("rust", "pub mod curvefold\n", "pub mod curvefold\npub mod curvefold::peano\n"),
        ("rust", "impl curvefold::Grid", "impl Default for curvefold::Grid\nimpl curvefold::Grid"),
        ("python", "curvefold.geo\n", "curvefold.geo\ncurvefold.merge(inputs, output)\n"),
        ("python", "*, plot=None", "*, queries=None, plot=None"),
        ("python", "plot=None, force=False", "force=False, plot=None"),
        ("python", "walk(self)", "walk(self, *, start=0)"),
        ("python", "sort(inputs, output,", "sort(inputs, output=None,"),
        ("flags", LAST_FLAG, f"curvefold sort --queries <FILE>\n{LAST_FLAG}"),
        ("flags", LAST_FLAG, f"curvefold add\ncurvefold add #1 <TABLE> required\n{LAST_FLAG}"),
        ("flags", "values=rank|linear", "values=rank|log|linear"),
        ("flags", "default=one for each core", "default=all cores"),
        ("flags", "keep a key within 63 bits", "fit a key of 63 bits"),
        ("flags", "--output <OUT> -o required", "--output <OUT> -o"),
        ("flags", "<INPUT>... required", "[INPUT]..."),
        ("flags", "--plot <PICTURE>", "--plot <OUT>"),
        ("flags", "--rows-per-file <N>", "--rows-per-file <N> -r default=no limit"),
        ("flags", "--temp-dir <FOLDER>", "--spill-dir <FOLDER> alias=temp-dir"),
    ],
)
def test_an_addition_is_no_break(find_breaks, part, old, new):
    assert find_breaks(part, old, new) == (0, "")


@pytest.mark.parametrize(
    ("part", "old", "new", "reason"),
    [
        ("rust", "impl Send for curvefold::Grid\n", "", "impl Send for curvefold::Grid: is gone"),
        ("rust", "last_key(&self) -> u128", "last_key(&self) -> u64", "last_key"),
        ("python", "curvefold.Score.rows\n", "", "Score.rows: is gone"),
        ("python", "curvefold.Curve.walk(self)\n", "", "walk(self): is gone"),
        ("python", "Curve.key_bits", "Curve.key_bits(self)", "key_bits: is gone"),
        ("python", "Curve.walk(self)", "Curve.walk", "walk(self): is gone"),
        ("python", "start, end, is_inside", "start, end, is_inside, rows", "KeyRange"),
        ("python", "LEFT = 1", "LEFT = 2", "LEFT"),
        ("python", "no_bbox=False, ", "", "no_bbox is gone"),
        ("python", "size=122880", "size=100000", "no longer defaults to 122880"),
        ("python", "clamp=False", "clamp", "clamp no longer defaults"),
        ("python", "(width, height)", "(height, width)", "width cannot be passed"),
        ("python", "(width, height)", "(width, height, /)", "width cannot be passed"),
        ("python", "by=None, *,", "*, by=None,", "by cannot be passed"),
        ("python", "walk(self)", "walk(self, start)", "start is new and required"),
        ("python", "walk(self)", "walk(self, *, start)", "start is new and required"),
        ("flags", "curvefold help\n", "", "curvefold help: is gone"),
        ("flags", "curvefold sort --force\n", "", "sort --force: is gone"),
        ("flags", "curvefold solve #2 [FILE]\n", "", "solve #2: is gone"),
        ("flags", "<OUT> -o required", "<OUT> required", "no longer takes -o"),
        ("flags", "csv|json|sql", "csv|sql", "no longer takes json"),
        ("flags", "default=122880", "default=100000", "no longer defaults to 122880"),
        ("flags", "default=hilbert", "default=morton", "no longer defaults to hilbert"),
        ("flags", "default=hilbert", "default=the best one", "no longer defaults to hilbert"),
        ("flags", "default=zstd:3 for", "default=zstd:5 for", "no longer defaults to zstd:3"),
        ("flags", " default=standard input", "", "no longer defaults to standard input"),
        ("flags", "<COLUMN=TYPE> repeats", "<COLUMN=TYPE>", "--type: no longer repeats"),
        ("flags", "<AXIS> repeats split=,", "<AXIS> repeats", "--wrap: reads its value"),
        ("flags", "score --json", "score --json <STYLE>", "--json: reads its value"),
        ("flags", "--order <N>", "--order <N> required", "--order: has become required"),
        ("flags", LAST_FLAG, f"curvefold sort --mode <M> required\n{LAST_FLAG}", "new and req"),
        ("flags", LAST_FLAG, f"curvefold sort #2 <OUT> required\n{LAST_FLAG}", "#2: is new"),
    ],
)
def test_a_break_is_named(find_breaks, part, old, new, reason):
    code, message = find_breaks(part, old, new)
    assert code == 1
    assert message.startswith("This breaks release 8f2356e")
    assert reason in message
