"""Where runs go, by the SDK's own variables and files. Offline imports never load the SDK."""

import configparser
import os
import re
from pathlib import Path
from typing import NamedTuple

from logbridge.errors import UsageError

_PROJECT_NAME = r"[^/\\#?%:]{1,128}"


class Place(NamedTuple):
    project: str
    entity: str
    """Empty for the account's default."""
    mode: str
    folder: Path
    """The `wandb` folder."""
    settings_file: Path
    """The user's own, as `wandb login --host` writes it."""


def find_place(project: str | None, entity: str | None) -> Place:
    root = Path(os.environ.get("WANDB_DIR", "")).expanduser().absolute()
    folder = root / (".wandb" if (root / ".wandb").exists() else "wandb")
    settings_file = Path(
        os.environ.get("WANDB_CONFIG_DIR") or "~/.config/wandb", "settings"
    ).expanduser()
    files = configparser.ConfigParser(interpolation=None)
    try:
        files.read([settings_file, folder / "settings"], "utf-8")
    except (configparser.Error, UnicodeError) as error:
        raise UsageError(f"W&B's settings cannot be read: {error}") from error

    def setting(name: str) -> str:
        return os.environ.get(f"WANDB_{name.upper()}") or files.get("default", name, fallback="")

    project = project or setting("project") or "uncategorized"
    if not re.fullmatch(_PROJECT_NAME, project):
        raise UsageError(f"a W&B project has up to 128 characters, none of /\\#?%: ({project!r})")
    if (mode := setting("mode")) == "disabled":
        raise UsageError("W&B is disabled here: unset WANDB_MODE, or run `wandb enabled`")
    return Place(project, entity or setting("entity"), mode, folder, settings_file)
