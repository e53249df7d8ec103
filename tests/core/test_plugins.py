"""The example plug-in works through its entry points, as an installed package would."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "plugin"


def python(*arguments, entry_points=None):
    declared = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]
    metadata = Path("site/logbridge_example-1.0.dist-info").absolute()
    metadata.mkdir(parents=True, exist_ok=True)
    (metadata / "METADATA").write_text("Name: logbridge-example\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(
        "".join(
            f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in entries.items())
            for group, entries in (entry_points or declared).items()
        )
    )
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(metadata.parent), str(EXAMPLE)]),
    }
    return subprocess.run(
        [sys.executable, "-m", *arguments], env=environment, capture_output=True, text=True
    )


def test_its_format_imports_into_its_tracker():
    Path("a.log").write_text("# ticks\n1700000000 ! 5 ! loss ! 0.5\n# done\n")
    assert python("logbridge", "import", "a.log", "--to", "shelf", "--shelf", "out").returncode == 0
    (held,) = (json.loads(path.read_text()) for path in Path("out").glob("*.json"))
    assert (held["series"], held["outcome"]) == ({"loss": [[5, 0.5, 1.7e9]]}, "finished")


def test_its_sink_passes_the_conformance_suite():
    done = python("pytest", "-q", "-p", "no:cacheprovider", str(EXAMPLE / "test_shelf.py"))
    assert done.returncode == pytest.ExitCode.OK, done.stdout


def test_a_broken_plug_in_costs_only_a_warning():
    done = python(
        "logbridge", "formats", entry_points={"logbridge.sources": {"x": "no_such_module"}}
    )
    assert (done.returncode, "hf-console" in done.stdout) == (0, True)
    assert "no_such_module does not load" in done.stderr
