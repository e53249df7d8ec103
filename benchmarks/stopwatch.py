"""Time one whole process.

It is started from this file run as a small program, because a process inherits the peak memory of
the one that starts it.
"""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(*command):
    ended = subprocess.run(
        [sys.executable, "-S", __file__, *map(str, command)], capture_output=True, text=True
    )
    if ended.returncode:
        sys.exit(f"{' '.join(map(str, command))[:300]} failed:\n{ended.stdout}{ended.stderr}")
    *output, figures = ended.stdout.splitlines()
    return Timing(*map(float, figures.split()), "\n".join(output))


if __name__ == "__main__":
    began = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"\n{time.perf_counter() - began} {peak / 1e6}")
    sys.exit(os.waitstatus_to_exitcode(status))
