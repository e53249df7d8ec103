"""Read the logs that discovery found into runs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from logbridge import registry
from logbridge.assembly.build import NoPointsError, build_runs
from logbridge.assembly.folders import Piece, join_pieces
from logbridge.assembly.labels import apply_options
from logbridge.discovery.bundles import Bundle, Found
from logbridge.discovery.walk import PathLike, Problem, describe, discover
from logbridge.errors import InputError, LogbridgeError, SkippedError, UsageError
from logbridge.events import Attachment
from logbridge.options import Options
from logbridge.run import Run
from logbridge.sources import Log


def load_all(paths: Iterable[PathLike], options: Options) -> Iterator[Run | Problem]:
    """One bundle's runs at a time, so that memory does not grow with their number."""
    with TemporaryDirectory(prefix="logbridge-") as scratch:
        for found in discover(paths, options, Path(scratch)):
            yield from [found] if isinstance(found, Problem) else load(found, options)


def load(bundle: Bundle, options: Options) -> Iterator[Run | Problem]:
    pieces: list[Piece] = []
    pointless: list[Problem] = []
    for logs in _whole_logs(bundle, options):
        try:
            pieces += _pieces(logs, options)
        except UsageError:
            raise
        except NoPointsError as error:
            pointless.append(Problem(str(logs[0].location), str(error)))
        except (LogbridgeError, OSError) as error:
            yield Problem(str(logs[0].location), describe(error), isinstance(error, SkippedError))
    if not pieces:  # beside a real log, a file with no points is only clutter
        yield from pointless
    for run in join_pieces(pieces):
        try:
            yield apply_options(run, options)
        except InputError as error:
            yield Problem(run.source, str(error))


def _whole_logs(bundle: Bundle, options: Options) -> Iterable[list[Found]]:
    logs: dict[object, list[Found]] = {}
    for found in sorted(bundle.logs, key=lambda found: (found.location.name, str(found.location))):
        joins = found.folder is not None and registry.source(found.format, options).joins
        logs.setdefault((found.format, found.folder) if joins else found, []).append(found)
    return logs.values()


def _pieces(found: list[Found], options: Options) -> list[Piece]:
    source, folder = registry.source(found[0].format, options), found[0].folder
    runs = build_runs(source, [Log(one.location, options, part=one.part) for one in found], folder)
    # A store of many runs is not itself the log of any one of them.
    files = [] if source.parts else [one.location for one in found]
    itself = [Attachment(file.name, file.open) for file in files]
    return [Piece(replace(run, attachments=[*itself, *run.attachments]), folder) for run in runs]
