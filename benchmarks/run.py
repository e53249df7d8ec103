"""Time logbridge beside a careful user's script and the floor, and check what arrived.

    python benchmarks/run.py [CASE...] [--scale 0.1]

Whole processes run back to back on the same data. The output is a Markdown table.
"""

import argparse
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import cases


def prepare_environment(scratch):
    """No process may reach the user's own trackers, and all get byte code as pip compiles it."""
    for name in list(os.environ):
        if name.startswith(("MLFLOW_", "WANDB_", "LOGBRIDGE_", "PYTHONDONTWRITEBYTECODE")):
            del os.environ[name]
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(scratch / "byte-code"))
    os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", WANDB_ERROR_REPORTING="false")


def cells(line):
    def seconds(timing):
        return f"{timing.seconds:.3g} s" if timing else ""

    ratio = line.baseline.seconds / line.ours.seconds
    return (
        line.work,
        seconds(line.ours),
        f"{line.ours.megabytes:.0f} MB",
        f"{line.against}: {seconds(line.baseline)}",
        f"{ratio:.1f}× faster" if ratio >= 1 else f"{1 / ratio:.1f}× as long",
        seconds(line.floor),
    )


def main():
    known = {case.__name__: case for case in cases.CASES}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(known)}")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every size")
    given = parser.parse_args()
    if unknown := set(given.cases) - known.keys():
        parser.error(f"there is no case {min(unknown)}; choose from {', '.join(known)}")

    with tempfile.TemporaryDirectory(prefix="benchmarks-") as scratch, chdir(scratch):
        prepare_environment(Path(scratch))
        cases.warm_up()
        print("| Work | logbridge | Memory | Baseline | Ratio | Floor |\n" + "|---" * 6 + "|")
        for name in given.cases or known:
            with tempfile.TemporaryDirectory(dir=scratch) as folder, chdir(folder):
                for line in known[name](given.scale):
                    print("|", " | ".join(cells(line)), "|", flush=True)


if __name__ == "__main__":
    main()
