"""The CI step: its tags, its summary, and the examples' own commands."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from command_line import logbridge, write_log
from places import TensorBoardPlace

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "ci"
GITHUB = {
    "GITHUB_ACTIONS": "true",
    "GITHUB_SHA": "c0ffee",
    "GITHUB_HEAD_REF": "",
    "GITHUB_REF_NAME": "fix/{it}",
    "GITHUB_SERVER_URL": "https://example.org",
    "GITHUB_REPOSITORY": "team/model",
    "GITHUB_RUN_ID": "7",
}
GITLAB = {
    "GITLAB_CI": "true",
    "CI_COMMIT_SHA": "c0ffee",
    "CI_COMMIT_REF_NAME": "main",
    "CI_JOB_URL": "https://example.org/1",
}
TRAINING = """
import json
for step in range(1, 5):
    print(json.dumps({"step": step, "loss": 1 / step}))
raise SystemExit(3)
"""


def only_run():
    (run,) = TensorBoardPlace("runs").runs()
    return run


def bash(*arguments, **variables):
    Path("train.py").write_text(TRAINING)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "LOGBRIDGE_TO": "tensorboard", **variables}
    return subprocess.run(["bash", "-e", *arguments], env=environment, check=False).returncode


def test_tags_arrive_once_and_a_retried_job_adds_nothing():
    command = ["import", write_log("a.jsonl", 1.0), "--to", "tensorboard"]
    logbridge(*command, env=GITHUB)
    assert logbridge(*command, "--ci-tags", env=GITHUB).stdout.startswith("updated")
    assert logbridge(*command, "--ci-tags", env=GITHUB | {"GITHUB_RUN_ID": "8"}).stdout.startswith(
        "unchanged"
    )
    assert {key: text for key, text in only_run().tags.items() if key.startswith("ci.")} == {
        "ci.system": "github",
        "ci.commit": "c0ffee",
        "ci.branch": "fix/{it}",
        "ci.job": "https://example.org/team/model/actions/runs/7",
    }


def test_the_step_summary_is_appended_and_names_stay_text():
    Path("summary.md").write_text("before\n")
    log = write_log("a.jsonl", 1.0, name="a|<img src=x>[b](c)")
    logbridge(
        "import", log, "missing", "--to", "tensorboard", env={"GITHUB_STEP_SUMMARY": "summary.md"}
    )
    before, title, _, *table, _ = Path("summary.md").read_text().splitlines()
    assert (before, sorted(title.split(": ")[1].split(", "))) == (
        "before",
        ["1 created", "1 failed"],
    )
    assert [row.count("|") for row in table] == [7] * 4
    assert not set("<[") & set("".join(table))


def test_every_option_has_its_variable():
    from logbridge.cli import cli

    for name in cli.list_commands(None):
        for option in cli.get_command(None, name).params:
            if option.param_type_name == "option":
                assert option.envvar == "LOGBRIDGE_" + option.opts[0][2:].upper().replace("-", "_")


def test_the_actions_import_step():
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    Path("temp/logbridge").mkdir(parents=True)
    Path("temp/logbridge/bin").symlink_to(Path(sys.executable).parent)
    write_log("my logs/a.jsonl", 1.0)
    variables = {
        "PATHS": "my logs/*.jsonl\n",
        "OUTCOME": "failure",
        "RUNNER_TEMP": "temp",
        "GITHUB_OUTPUT": "out",
    }
    assert bash("-c", step["run"], **variables, **GITHUB) == 0
    assert (only_run().failed, only_run().tags["ci.commit"]) == (True, "c0ffee")
    assert json.loads(Path(Path("out").read_text().strip().removeprefix("report=")).read_text())[
        "ok"
    ]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_action_and_its_example():
    subprocess.run(["git", "init", "-q"], check=True)
    for folder, file in (
        (".github/workflows", EXAMPLES / "github-workflow.yml"),
        ("logbridge", ROOT / "action.yml"),
    ):
        Path(folder).mkdir(parents=True)
        shutil.copy(file, folder)
    assert subprocess.run(["actionlint"], check=False).returncode == 0


def test_the_gitlab_job():
    script = "\n".join(yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_text())["train"]["script"])
    assert bash("-c", script, **GITLAB) == 3
    assert bash("-c", script, **GITLAB | {"CI_JOB_URL": "https://example.org/2"}) == 3
    run = only_run()
    assert (run.failed, len(run.series["loss"]), run.tags["ci.job"]) == (
        True,
        4,
        "https://example.org/1",
    )


def test_the_slurm_job():
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", "init", "-qb", "trunk"], check=True)
    subprocess.run(["git", *author, "commit", "-qm", "x", "--allow-empty"], check=True)
    assert bash(EXAMPLES / "train.sbatch", SLURM_JOB_ID="12") == 3
    run = only_run()
    assert (run.name, run.tags["ci.job"], run.tags["ci.branch"]) == ("train-12", "12", "trunk")


def test_the_slurm_array():
    for number in range(6):
        write_log(f"logs/{number}.jsonl", float(number))
    for task in "12":
        assert (
            bash(
                EXAMPLES / "backfill.sbatch",
                "logs",
                SLURM_ARRAY_TASK_ID=task,
                SLURM_ARRAY_TASK_COUNT="2",
            )
            == 0
        )
    assert sorted(run.series["loss"][0][1] for run in TensorBoardPlace("runs").runs()) == list(
        range(6)
    )
