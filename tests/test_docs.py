"""The manual's commands work, its links lead somewhere, and its generated parts are current."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from logbridge.cli import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/*/README.md")]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def _examples():
    shutil.copytree(ROOT / "examples", "examples")


def test_generated_pages_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "run `python docs/generate.py`"


@pages_with("console")
@pytest.mark.usefixtures("_examples")
def test_commands_with_a_prompt_succeed(page):
    commands = re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.M)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = ["bash", "-eo", "pipefail", "-c", "\n".join(commands)]
    done = subprocess.run(script, env={**os.environ, "PATH": path}, capture_output=True, text=True)
    assert (bool(commands), done.returncode) == (True, 0), done.stderr


@pages_with("python")
@pytest.mark.usefixtures("_examples")
def test_python_examples_run(page):
    done = subprocess.run(
        [sys.executable, "-c", "".join(blocks(page, "python"))], capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


def test_commands_on_the_readers_own_files_use_real_options():
    """They cannot run here, but they can be parsed."""
    text = "".join(block for page in PAGES for block in blocks(page, "(?:sh)?")).replace(
        "\\\n", " "
    )
    uses = re.findall(r"logbridge (import|verify|inspect|dump|undo) ([^|>&#\n]*)", text)
    assert len(uses) > 10
    for name, arguments in uses:
        known = {flag for option in cli.get_command(None, name).params for flag in option.opts}
        assert {word for word in shlex.split(arguments) if word.startswith("--")} <= known


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", prose)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
