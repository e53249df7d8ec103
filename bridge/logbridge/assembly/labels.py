"""Apply what the user asked for: filters, renamings, labels and the outcome."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from logbridge import registry, templates
from logbridge.assembly.attachments import without_secrets
from logbridge.assembly.history import digest
from logbridge.assembly.notes import Notes, listed
from logbridge.assembly.params import as_params, storable
from logbridge.ci import ci_tags
from logbridge.errors import InputError
from logbridge.events import Attachment, Note
from logbridge.options import Options
from logbridge.run import Run


def apply_options(run: Run, options: Options) -> Run:
    notes = Notes(run.notes)
    kept = _selected(run, options, notes)
    renamed = _renamed(kept, options.rename, notes)
    params = as_params([options.params], notes)
    given = [options.name, *map(str, options.tags.values())]
    by_place = run._asked.by_place or any(map(templates.is_template, given))
    options = _filled(options, replace(run, params={**run.params, **params}))
    tags = {key: str(value) for key, value in as_params([options.tags], notes).items()}
    job = ci_tags() if options.ci_tags else {}
    attachments = _attached(run, options, notes) if options.attach else ()
    if options.strict and (warnings := [str(note) for note in notes if note.warning]):
        raise InputError(f"--strict refuses it: {'; '.join(warnings)}")
    identity = run._identity
    suffixes = [identity.part, f"attempt {identity.branch + 1}" if identity.branch else ""]
    return replace(
        run,
        name=storable(" ".join(filter(None, [options.name, *suffixes])))
        if options.name
        else run.name,
        group=run.group if options.group is None else storable(options.group) or None,
        series={renamed.get(name, name): run.series[name] for name in kept},
        params={**run.params, **params},
        tags={**job, **run.tags, **tags},
        notes=list(notes),
        attachments=attachments,
        _asked=replace(
            run._asked,
            name=bool(options.name),
            tags=tuple(tags),
            once=tuple(job),
            status=options.status,
            by_place=by_place,
            left_out={name: run.series[name] for name in sorted(run.series.keys() - kept)},
        ),
        _identity=replace(
            identity,
            given_id=options.id,
            naming=digest(sorted(renamed.items()), length=8) if renamed else "",
        ),
    )


def _attached(run: Run, options: Options, notes: Notes) -> Sequence[Attachment]:
    """A tracker's artifacts may be code or a vocabulary, which redacting would break."""
    source = registry.source(run.format, options)
    if source.parts or source.owns_folder:
        return run.attachments
    return [without_secrets(log, notes) for log in run.attachments]


def _filled(options: Options, run: Run) -> Options:
    def fill(template: str) -> str:
        return templates.fill(template, run, options.timezone)

    return replace(
        options,
        name=options.name and fill(options.name),
        group=options.group and fill(options.group),
        tags={key: fill(str(text)) for key, text in options.tags.items()},
    )


def _selected(run: Run, options: Options, notes: Notes) -> list[str]:
    def matches(name: str, patterns: Sequence[str]) -> bool:
        return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)

    kept = [
        name
        for name in run.series
        if (not options.include or matches(name, options.include))
        and not matches(name, options.exclude)
    ]
    if run.series and not kept:
        raise InputError(
            f"--include and --exclude leave none of its series: {listed(run.series, 12)}"
        )
    if len(kept) < len(run.series):
        left_out = listed(sorted(run.series.keys() - kept))
        notes.add(Note(f"series were left out on request: {left_out}"))
    return kept


def _renamed(names: Sequence[str], wishes: Mapping[str, str], notes: Notes) -> dict[str, str]:
    renamed = {name: wishes[name] for name in names if wishes.get(name, name) != name}
    for name, count in Counter(renamed.get(name, name) for name in names).items():
        if count > 1:
            raise InputError(f"--rename would make one series {name!r} out of {count}")
    if renamed:
        pairs = listed(f"{old} to {new}" for old, new in renamed.items())
        notes.add(Note(f"series were renamed on request: {pairs}"))
    if absent := sorted(wishes.keys() - names):
        notes.add(Note(f"--rename found no series called {listed(absent)}"))
    return renamed
