"""Damage a sample's file, and take it through the whole pipeline. `fuzz/` uses this too."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tarfile
import zipfile
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import NamedTuple

import click
import zstandard

import logbridge
from fixture_logs import CASES, FIXTURES
from logbridge.cli import cli
from logbridge.cli.dumping import _points
from logbridge.discovery.problems import Problem
from logbridge.dump_format import encode_dump
from logbridge.errors import LogbridgeError
from logbridge.loading import load_all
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
_TABLE = FIXTURES / "csv" / "dated.csv"
_CONSOLE = "starting\nstep 1 loss 0.5\nstep 2 loss 0.4\neval 2: acc=0.9 f1=0.8\nstep 3 loss 0.3\n"
_OPTIONS = {
    "manifest.csv": "path,name,status,start_time,tags,params.lr\n*,{file},failed,2024-01-02,k=,1\n",
    "manifest.toml": '[[run]]\npath = "*"\nstart_time = 2024-01-02\ntags = { k = "{path}" }\n',
    "config.toml": """include = ["*"]
timezone = "UTC"
start-time = 2024-01-02
name = "{dir[0]}/{params.lr}"
param = { lr = 0.1 }
[[format]]
name = "mine"
lines = ["step {step} loss {loss}"]
validation = ["eval {step}: {pairs}"]
launch = ["starting"]
samples = [{ line = "step 20 loss 1.5", step = 20, values = { loss = 1.5 } }]
""",
    "pattern.template": "step {step} loss {loss}",
    "pattern.regex": r"step (?P<step>\d+) loss (?P<loss>\S+)",
}
"""Each is named after the option that takes it."""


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
    """Archives, compressed files, and what users give as options."""
    table = _TABLE.read_bytes()
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("a/log.csv"), table, zipfile.ZIP_DEFLATED)
    member = tarfile.TarInfo("a/log.csv")
    member.size = len(table)
    contents = [
        ("runs.zip", zipped.getvalue(), _import),
        ("runs.tar", member.tobuf() + table.ljust(1536, b"\0"), _import),
        ("log.gz", gzip.compress(table, mtime=0), _import),
        ("log.bz2", bz2.compress(table), _import),
        ("log.xz", lzma.compress(table), _import),
        ("log.zst", zstandard.compress(table), _import),
        ("explained.log", _CONSOLE.encode(), lambda log: _inspect(log, "--explain")),
        *((name, text.encode(), _as_option) for name, text in _OPTIONS.items()),
    ]
    found = []
    for name, content, use in contents:
        (file := _alone(name, name)).write_bytes(content)
        found.append(Subject(file, file, use))
    return found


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
        assert "a fault in logbridge" not in (first.message or ""), first.message
        assert first.action == "failed" or not again.written, "it was imported twice"


def _as_option(file):
    (log := file.with_name("run.log")).write_text(_CONSOLE)
    value = file.read_text("utf-8", "replace") if file.stem == "pattern" else file
    _inspect(log, f"--{file.stem}={value}")


def _inspect(*arguments):
    with suppress(click.ClickException, SystemExit), redirect_stdout(io.StringIO()):
        cli.main(["inspect", *map(str, arguments), "--debug"], standalone_mode=False)
