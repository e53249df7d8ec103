"""Fuzz the parsers with atheris. See README.md."""

import logging
import os
import pkgutil
import random
import re
import shutil
import sys
import time
import traceback
from hashlib import sha256
from importlib import import_module
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

with atheris.instrument_imports(include=["logbridge", "logbridge_adapters"]):
    # What is imported later, as much of logbridge is, would not guide the fuzzer.
    for package in map(import_module, ["logbridge", "logbridge_adapters.sources"]):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.startswith(("logbridge.__main__", "logbridge.testing")):
                import_module(module.name)
    from properties import mutations

MOST_BYTES = 10_000
SLOW_SECONDS = 2


def main() -> None:
    findings = Path(sys.argv[1]).resolve()
    (findings / "work/corpus").mkdir(parents=True)
    os.chdir(findings / "work")
    logging.disable()
    wanted = os.environ.get("ONLY", "")
    subjects = [one for one in mutations.subjects() if re.search(wanted, str(one.file))]
    for number, subject in enumerate(subjects):
        seed = number.to_bytes(2) + subject.file.read_bytes()
        Path("corpus", str(number)).write_bytes(seed[:MOST_BYTES])

    def mutate(data: bytes, size: int, seed: int) -> bytes:
        chance = random.Random(seed)
        if chance.random() < 0.3:
            return data[:2] + atheris.Mutate(data[2:], size - 2)
        return (data[:2] + mutations.mutated(data[2:], chance))[:size]

    def report(subject: mutations.Subject, content: bytes, kind: str, text: str) -> None:
        finding = findings / sha256(kind.encode(errors="replace")).hexdigest()[:8]
        if not finding.exists():
            shutil.copytree(subject.copy.parent, finding)
            (finding / subject.file.relative_to(subject.copy.parent)).write_bytes(content)
            finding.with_suffix(".txt").write_text(f"{subject.file}\n{text}", errors="replace")

    def run(data: bytes) -> None:
        """Two bytes choose a sample's file, and the rest takes its place."""
        subject, content = subjects[int.from_bytes(data[:2]) % len(subjects)], data[2:]
        began = time.process_time()
        try:
            subject.try_with(content)
        except Exception as error:  # keep going, so that one run finds every kind
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if "logbridge" in frame.filename]
            kind = f"{own[-1]}{type(error)}" if own else f"{subject.file}{str(error)[:50]}"
            report(subject, content, kind, traceback.format_exc())
        if (seconds := time.process_time() - began) > SLOW_SECONDS:
            report(subject, content, str(subject.file), f"slow: {seconds:.1f} s\n")

    flags = [f"-max_len={MOST_BYTES}", f"-artifact_prefix={findings}/", *sys.argv[2:]]
    atheris.Setup([sys.argv[0], "corpus", *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
