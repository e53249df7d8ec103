"""The options that commands share. Each has a `LOGBRIDGE_*` variable of the same name."""

import codecs
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any, get_args

import click

from logbridge import registry
from logbridge.cli import debug_option
from logbridge.cli.config import load_config
from logbridge.errors import UsageError
from logbridge.events import Outcome
from logbridge.options import OnRestart, Options
from logbridge.targets import Target


class _Words(click.types.StringParamType):
    """In a variable, several values are separated and quoted as in a shell."""

    def split_envvar_value(self, rv: str) -> Sequence[str]:
        return shlex.split(rv)


def flag(spelling: str, help: str, *, to: str | None = None, **settings: Any) -> click.Option:
    """`--name METAVAR`, or a switch. `to` is the field of `Options`, if its name differs."""
    name, _, metavar = spelling.partition(" ")
    variable = "LOGBRIDGE_" + name[2:].replace("-", "_").upper()
    if settings.get("multiple"):
        settings.setdefault("type", _Words())
    if metavar:
        settings["metavar"] = metavar
    elif "type" not in settings:
        settings["is_flag"] = True
    return click.Option([name, *filter(None, [to])], help=help, envvar=variable, **settings)


def converted(convert: Callable[[Any], object]) -> Callable[..., object]:
    def callback(ctx: click.Context, parameter: click.Parameter, given: object) -> object:
        try:
            return None if given is None else convert(given)
        except (ValueError, LookupError, OSError) as error:
            raise click.BadParameter(str(error).strip("'\"")) from error

    return callback


def _pairs(given: Sequence[str]) -> dict[str, str]:
    for pair in given:
        if pair.find("=") < 1:
            raise ValueError(f"{pair!r} is not of the form NAME=VALUE")
    return dict(pair.split("=", 1) for pair in given)


def _typed_pairs(given: Sequence[str]) -> dict[str, object]:
    """`8` and `0.1` become numbers, so that trackers can sort by them; `007` stays text."""

    def typed(text: str) -> object:
        if re.fullmatch(r"-?(0|[1-9]\d*)", text):
            return int(text)
        return (
            float(text)
            if re.fullmatch(r"-?(\d\.?\d*[eE]-\d+|(0|[1-9]\d*)\.\d*[1-9])", text)
            else text
        )

    return {name: typed(text) for name, text in _pairs(given).items()}


def moment(text: str) -> datetime:
    try:
        is_seconds = re.fullmatch(r"\d{9,10}(\.\d+)?", text)
        parsed = (
            datetime.fromtimestamp(float(text), UTC) if is_seconds else datetime.fromisoformat(text)
        )
    except ValueError:
        raise ValueError(f"{text!r} is not a date like 2024-03-01T14:30") from None
    if not 1970 < parsed.year < 3000:
        raise ValueError(f"{text!r} is not between 1971 and 2999")
    return parsed


def _zone(text: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    if text.upper() in ("UTC", "Z"):
        return UTC
    if found := re.fullmatch(r"(?:UTC)?([+-])(\d\d?):?(\d\d)?", text):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    try:
        return ZoneInfo(text)
    except (LookupError, ValueError, OSError):
        raise ValueError(f"{text!r} is not a zone like Europe/Berlin, UTC or +05:30") from None


def _encoding(name: str) -> str:
    b"0".decode(name, "ignore")  # refuses codecs that do not give text
    return codecs.lookup(name).name


def _since(text: str) -> datetime:
    if found := re.fullmatch(r"(\d{1,4})([hdw])", text):
        hours = int(found[1]) * {"h": 1, "d": 24, "w": 168}[found[2]]
        return datetime.now(UTC) - timedelta(hours=hours)
    return moment(text)


def _shard(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)):
        raise ValueError(f"{text!r} is not of the form I/N, as in 1/8")
    return int(found[1]), int(found[2])


def paths() -> click.Argument:
    return click.Argument(
        ["paths"], nargs=-1, required=True, metavar="PATH...", type=click.Path(readable=False)
    )


def debug() -> click.Option:
    return flag(
        "--debug", "Show tracebacks.", expose_value=False, is_eager=True, callback=debug_option
    )


def config() -> click.Option:
    return flag(
        "--config FILE",
        "Your formats, and defaults for any option. [default: logbridge.toml]",
        to="formats",
        is_eager=True,
        callback=load_config,
    )


def as_json() -> click.Option:
    return flag("--json", "Print the result as JSON.", to="as_json")


def reading() -> list[click.Parameter]:
    """How logs become runs."""
    pairs = {"multiple": True, "callback": converted(_pairs)}
    return [
        flag("--format NAME", "Skip detection; see `logbridge formats`."),
        flag(
            "--pattern PATTERN",
            "Read lines like 'iter {step}: loss {loss}', or a regex with named groups. Repeatable.",
            multiple=True,
        ),
        config(),
        flag("--encoding NAME", "The text's encoding, if not UTF.", callback=converted(_encoding)),
        flag("--step-key NAME", "The column or field that holds the step."),
        flag("--time-key NAME", "The column or field that holds the time."),
        flag("--run-key NAME", "The column or field that tells runs apart."),
        flag(
            "--decimal",
            "The decimal mark, where a table's `1,234` is ambiguous.",
            type=click.Choice(["point", "comma"]),
        ),
        flag(
            "--date-order",
            "Day or month first, where a table's `03/04/2024` is ambiguous.",
            type=click.Choice(["dmy", "mdy"]),
        ),
        flag("--rank RANK", "Whose lines to read, where ranks differ."),
        flag("--include GLOB", "Keep only these series. Repeatable.", multiple=True),
        flag("--exclude GLOB", "Leave these series out. Repeatable.", multiple=True),
        flag("--rename OLD=NEW", "Rename a series. Repeatable.", **pairs),  # type: ignore[arg-type]
        flag(
            "--on-restart",
            "Where steps go back: keep every point (the default), keep the last branch, "
            "split into runs, or continue the numbering.",
            type=click.Choice(get_args(OnRestart)),
        ),
        flag("--start-time DATE", "When a log with no date began.", callback=converted(moment)),
        flag(
            "--timezone ZONE",
            "For clocks with no zone. [default: local]",
            callback=converted(_zone),
        ),
        flag("--name NAME", "The run's name, or a template such as '{dir[0]}/{params.lr}'."),
        flag("--group NAME", "Group the runs, as a sweep is: a name, a template, or '' for none."),
        flag("--manifest FILE", "Names, owners, tags and dates run by run, as CSV or TOML."),
        flag("--tag KEY=VALUE", "Add a tag. Repeatable.", to="tags", **pairs),
        flag(
            "--param KEY=VALUE",
            "Add a parameter. Repeatable.",
            to="params",
            multiple=True,
            callback=converted(_typed_pairs),
        ),
        flag("--strict", "Fail if any line has to be skipped."),
        flag(
            "--since DATE",
            "Only logs modified since then; also as 12h, 7d or 2w.",
            callback=converted(_since),
        ),
        flag(
            "--include-path GLOB",
            "In a folder, only these files and folders. Repeatable.",
            to="include_paths",
            multiple=True,
        ),
        flag(
            "--exclude-path GLOB",
            "In a folder, not these files and folders. Repeatable.",
            to="exclude_paths",
            multiple=True,
        ),
    ]


def tracking() -> list[click.Parameter]:
    """Where runs are, and which they are."""
    trackers = registry.trackers()
    settings = {
        setting.name: flag(
            f"--{setting.name.replace('_', '-')} {setting.metavar or ''}".strip(),
            f"{tracker.name}: {setting.help}",
        )
        for tracker in trackers.values()
        for setting in tracker.settings
    }
    return [
        flag(
            "--to",
            "The tracker. Repeatable.",
            type=click.Choice(list(trackers)),
            multiple=True,
            required=True,
        ),
        *settings.values(),
        flag("--id KEY", "Identify the run by this key instead of by its content."),
        flag(
            "--names",
            "The log's own series names (the default), or those that its framework would log.",
            type=click.Choice(["log", "native"]),
        ),
        retry_for(),
        flag("--max-rate POINTS", "Send or read at most this many points a second.", type=float),
        flag("--report FILE", "Write each run's result as JSON, which `undo` takes."),
        flag("--jobs N", "Work in this many processes.", type=int),
        flag("--shard I/N", "Do only part I of N, counted from 1.", callback=converted(_shard)),
        flag("--scheduler ADDRESS", "Hand the work to this Dask cluster."),
    ]


def retry_for() -> click.Option:
    return flag(
        "--retry-for SECONDS",
        f"How long a failing tracker is tried. [default: {Options.retry_for:g}]",
        type=click.FloatRange(min=0),
    )


def writing() -> list[click.Parameter]:
    return [
        flag(
            "--status",
            "How the run ended, whatever the log says.",
            type=click.Choice(get_args(Outcome), case_sensitive=False),
        ),
        flag("--ci-tags", "Tag runs with the commit, branch and job of GitHub, GitLab or Slurm."),
        flag("--follow", "Keep the tracker in step while the logs grow. `-` is passed through."),
        flag(
            "--idle-timeout SECONDS",
            "Stop following after this long with no news.",
            type=click.FloatRange(min=0, min_open=True),
        ),
        flag("--attach", "Upload the log itself, and a tracker's artifacts."),
        flag("--replace", "Import anew, then remove the stored run."),
        flag("--dry-run", "Show what would happen, and write nothing."),
    ]


def options_from(given: Mapping[str, Any]) -> Options:
    names = (field.name for field in fields(Options))
    options = Options(**{name: given[name] for name in names if given.get(name) is not None})
    registry.own_sources(options)
    if options.format:
        registry.source(options.format, options)
    return options


def targets_from(given: Mapping[str, Any]) -> list[Target]:
    chosen = [registry.tracker(name) for name in dict.fromkeys(given["to"])]
    used = {setting.name for tracker in chosen for setting in tracker.settings}
    source = click.get_current_context().get_parameter_source
    for tracker in registry.trackers().values():
        for name, *_ in tracker.settings:
            if name not in used and source(name) is click.core.ParameterSource.COMMANDLINE:
                raise UsageError(f"--{name.replace('_', '-')} needs --to {tracker.name}")
    return [
        Target(tracker.name, **{name: given[name] or None for name, *_ in tracker.settings})
        for tracker in chosen
    ]
