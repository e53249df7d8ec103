"""What a CI system or scheduler says of the job that is running."""

import os
from collections.abc import Mapping
from functools import cache

# Each system: the variable that gives it away, and each tag as a template over its variables.
# The first template whose variables are all set is used.
_SYSTEMS = {
    "github": (
        "GITHUB_ACTIONS",
        {
            "commit": ["{GITHUB_SHA}"],
            "branch": ["{GITHUB_HEAD_REF}", "{GITHUB_REF_NAME}"],
            "job": ["{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}"],
        },
    ),
    "gitlab": (
        "GITLAB_CI",
        {
            "commit": ["{CI_COMMIT_SHA}"],
            "branch": ["{CI_COMMIT_REF_NAME}"],
            "job": ["{CI_JOB_URL}", "{CI_PIPELINE_URL}"],
        },
    ),
    "slurm": (
        "SLURM_JOB_ID",
        {
            "job": ["{SLURM_ARRAY_JOB_ID}_{SLURM_ARRAY_TASK_ID}", "{SLURM_JOB_ID}"],
            "job_name": ["{SLURM_JOB_NAME}"],
            "cluster": ["{SLURM_CLUSTER_NAME}"],
        },
    ),
}


def ci_tags() -> dict[str, str]:
    """`ci.system`, `ci.commit`, `ci.branch`, `ci.job` and so on; nothing outside a known system."""
    variables = {name: value for name, value in os.environ.items() if value}
    for system, (telltale, templates) in _SYSTEMS.items():
        if telltale in variables:
            folder = variables.get("SLURM_SUBMIT_DIR", os.getcwd())
            tags = {"system": system, **({} if "commit" in templates else _checkout(folder))}
            for key, choices in templates.items():
                filled = filter(None, (_filled(template, variables) for template in choices))
                tags[key] = next(filled, "")
            return {f"ci.{key}": text for key, text in tags.items() if text}
    return {}


def _filled(template: str, variables: Mapping[str, str]) -> str | None:
    try:
        return template.format_map(variables)
    except KeyError:
        return None


@cache
def _checkout(folder: str) -> dict[str, str]:
    """Slurm knows no commit, but the folder from which the job was submitted may."""
    import subprocess

    command = ["git", "-C", folder, "rev-parse", "HEAD", "--abbrev-ref", "HEAD"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return {}
    return dict(zip(("commit", "branch"), answer.stdout.split(), strict=False))
