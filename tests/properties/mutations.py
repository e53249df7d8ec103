"""Damage a sample's file, and take it through the whole pipeline. `fuzz/` uses this too."""

import io
import re
import shutil
import tarfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import logbridge
from fixture_logs import CASES, FIXTURES
from logbridge.cli import cli
from logbridge.cli.dumping import _points
from logbridge.discovery.problems import Problem
from logbridge.dump_format import encode_dump
from logbridge.errors import LogbridgeError
from logbridge.loading import load_all
from logbridge.manifest import Manifest
from logbridge.progress import Progress
from logbridge.sync.destination import Destination
from logbridge.sync.reconcile import reconcile
from logbridge.testing import MemorySink
from logbridge_adapters import _tfrecord, _wandb_file

_VALUE = re.compile(rb'-?\d+(?:\.\d+)?(?:e-?\d+)?|"[^"\n]*"|\[[^][]*\]|\{[^{}]*\}|\w+')
_EXTREMES = [
    *b"0 -1 0.0 00 1e308 -1e308 1e999 1e-320 1e18 1e15 nan NaN inf Infinity -Infinity".split(),
    *b'null true [] {} [[1]] [null] {"a":{}} "" "nan" "\\ud800" "\\u0000" \'\' None *a &a'.split(),
    *(b"9" * digits for digits in (9, 12, 18, 19, 400, 4400)),
    *(text.encode() for text in ("", " ", "²", "٣", "½", "\0", "\r", "\n", "\u2028", '"', "\x1c")),
    b'"0001-01-01T00:00:00+14:00"',
    b'"9999-12-31 23:59:59"',
]
_BINARY_EXTREMES = [b"\xff" * 8, b"\0" * 8, b"\0\0\0\0\0\0\xf0\x7f", b"\x7f" * 8, b"\0\0\xc0\x7f"]
_SETTINGS = {
    "manifest.csv": "path,name,status,start_time,tags,params.lr\na,{file},failed,2024-01-02,k=,1\n",
    "manifest.toml": '[[run]]\npath = "a*"\nstart_time = 2024-01-02\ntags = { k = "{path}" }\n',
    "logbridge.toml": 'include = ["loss"]\ntimezone = "UTC"\ntag = { k = "v" }\n[[format]]\n'
    'name = "mine"\nlines = ["step {step} loss {loss}"]\n',
}


class Subject(NamedTuple):
    copy: Path
    """What the user would name: `file` itself, or a folder above it."""
    file: Path
    use: Callable[[Path], object]

    def try_with(self, content):
        """Only a fault in logbridge raises."""
        original = self.file.read_bytes()
        self.file.write_bytes(content)
        try:
            with suppress(LogbridgeError):
                self.use(self.copy)
        finally:
            self.file.write_bytes(original)


def subjects():
    """Every file of every sample, copied below the working directory."""
    return [*(one for case in CASES for one in subjects_of(case)), *other_subjects()]


def subjects_of(case):
    copy = _alone(f"{case.parent.name}-{case.name}", case.name)
    (shutil.copytree if case.is_dir() else shutil.copy)(case, copy)
    files = sorted(path for path in [copy, *copy.rglob("*")] if path.is_file())
    return [Subject(copy, file, _import) for file in files]


def other_subjects():
    """Archives, and the files in which users give their options."""
    found = []
    for name, text in _SETTINGS.items():
        (file := _alone(name, name)).write_text(text)
        found.append(Subject(file, file, Manifest if "manifest" in name else _configure))
    log = FIXTURES / "csv" / "dated.csv"
    with zipfile.ZipFile(zipped := _alone("zip", "runs.zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("a/log.csv"), log.read_bytes())
    with tarfile.open(packed := _alone("tar", "runs.tar"), "w") as archive:
        member = tarfile.TarInfo("a/log.csv")
        member.size = log.stat().st_size
        archive.addfile(member, io.BytesIO(log.read_bytes()))
    packed.write_bytes(packed.read_bytes()[:2048])
    return [*found, *(Subject(file, file, _import) for file in (zipped, packed))]


def mutated(data, random):
    """Checksums are put right, so that the damage reaches the decoder."""
    framing = _wandb_file if data.startswith(_wandb_file.MAGIC) else _tfrecord
    records = []
    with suppress(_tfrecord.BadRecord):
        records += framing.records(io.BytesIO(data))
    if not records:
        return _with_bytes(data, random) if data.count(0) > 20 else _with_words(data, random)
    at = random.randrange(len(records))
    records[at] = _with_bytes(records[at], random)
    if framing is _tfrecord:
        return b"".join(map(_tfrecord.frame, records))
    writer = _wandb_file.Writer(stream := io.BytesIO())
    for record in records:
        writer.write(record)
    return stream.getvalue()


def _with_words(data, random):
    if random.random() < 0.2 and (lines := data.splitlines(keepends=True)):
        lines.insert(random.randrange(len(lines)), random.choice(lines))
        del lines[random.randrange(len(lines))]
        return b"".join(lines)
    if not (values := list(_VALUE.finditer(data, random.choice([0, 1, len(data) // 2])))):
        return data
    numbers = [value for value in values if value[0][-1:].isdigit()]
    found = random.choice(random.choice([values, numbers or values]))
    extreme = random.choice(_EXTREMES)
    if random.random() < 0.2:
        return data.replace(found[0], extreme, 50)
    return data[: found.start()] + extreme + data[found.end() :]


def _with_bytes(data, random):
    """Of the same length, since most binary formats state their lengths."""
    at = random.choice([at for at, byte in enumerate(data) if byte] or [0])
    new = random.choice([random.randbytes(1), random.choice(_BINARY_EXTREMES + _EXTREMES[:30])])
    return (data[:at] + new + data[at + len(new) :])[: len(data)]


def _alone(folder, name):
    Path(folder).mkdir()
    return Path(folder, name)


def _import(path):
    options, sink = logbridge.Options(), MemorySink()
    for loaded in load_all([path], options):
        if isinstance(loaded, Problem):
            assert "a fault in logbridge" not in loaded.message, loaded.message
            continue
        list(encode_dump(loaded)), list(_points(loaded))
        first, again = (
            reconcile(loaded, Destination("memory", sink, options, Progress())) for _ in range(2)
        )
        assert first.action == "failed" or not again.written, "it was imported twice"


def _configure(path):
    import click

    arguments = ["inspect", str(FIXTURES / "csv" / "dated.csv"), "--config", str(path)]
    with suppress(click.ClickException, SystemExit):
        cli.main([*arguments, "--debug"], standalone_mode=False)
