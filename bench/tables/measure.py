"""Runs a command, and prints its seconds, CPU seconds, peak resident bytes and output as JSON.

A child's peak starts at its parent's size, so the parent has to be a process as small as this.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    child = subprocess.run(sys.argv[1:], capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if child.returncode:
        sys.exit(f"{' '.join(sys.argv[1:])}\nended with {child.returncode}: {child.stderr}")
    unit = 1 if sys.platform == "darwin" else 1024
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit
    print(json.dumps({"seconds": seconds, "cpu": cpu, "peak": peak, "output": child.stdout}))
