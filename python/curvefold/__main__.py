"""The `curvefold` command."""

import signal
import sys

from ._native import run_command


def main() -> None:
    """Runs the command line, and ends the process with its exit code."""
    # Python's handler only sets a flag, which nothing would read until the command had finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(run_command(["curvefold", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
