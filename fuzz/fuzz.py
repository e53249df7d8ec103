"""Fuzz the parsers with atheris. See README.md."""

import logging
import os
import random
import shutil
import sys
import tempfile
import time
import traceback
from hashlib import sha256
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

with atheris.instrument_imports(include=["logbridge", "logbridge_adapters"]):
    from logbridge import registry
    from properties import mutations

    registry.sources()

SLOW_SECONDS = 2


def main() -> None:
    findings = Path(sys.argv[1]).resolve()
    findings.mkdir(parents=True, exist_ok=True)
    logging.disable()
    with tempfile.TemporaryDirectory(dir=findings) as folder:
        os.chdir(folder)
        subjects = mutations.subjects()
        if wanted := os.environ.get("ONLY"):
            subjects = [subject for subject in subjects if wanted in str(subject.file)]
        seeds = Path("seeds").resolve()
        seeds.mkdir()
        for number, subject in enumerate(subjects):
            if len(content := subject.file.read_bytes()) < 8000:
                (seeds / str(number)).write_bytes(number.to_bytes(2) + content)

        def split(data: bytes) -> tuple[mutations.Subject, bytes]:
            """Two bytes choose a sample's file, and the rest takes its place."""
            return subjects[int.from_bytes(data[:2]) % len(subjects)], data[2:]

        def mutate(data: bytes, size: int, seed: int) -> bytes:
            chance = random.Random(seed)
            if chance.random() < 0.3:
                return data[:2] + atheris.Mutate(data[2:], size - 2)
            return (data[:2] + mutations.mutated(data[2:], chance))[:size]

        def report(subject: mutations.Subject, content: bytes, place: str, text: str) -> None:
            finding = findings / sha256(place.encode()).hexdigest()[:8]
            if not finding.exists():
                shutil.copytree(subject.copy.parent, finding)
                (finding / subject.file.relative_to(subject.copy.parent)).write_bytes(content)
                finding.with_suffix(".txt").write_text(f"{subject.file}\n{text}", errors="replace")

        def run(data: bytes) -> None:
            subject, content = split(data)
            began = time.process_time()
            try:
                subject.try_with(content)
            except Exception as error:  # keep going, so that one run finds every kind
                frames = traceback.extract_tb(error.__traceback__)
                own = [frame for frame in frames if "logbridge" in frame.filename] or frames
                report(subject, content, f"{own[-1]}{type(error)}", traceback.format_exc())
            if (seconds := time.process_time() - began) > SLOW_SECONDS:
                report(subject, content, str(subject.file), f"slow: {seconds:.1f} s\n")

        flags = ["-max_len=10000", f"-artifact_prefix={findings}/", *sys.argv[2:]]
        atheris.Setup([sys.argv[0], str(seeds), *flags], run, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
