"""What `inspect --explain` prints."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from logbridge.cli.terminal import counted, short_path, shown, styled
from logbridge.options import Options

if TYPE_CHECKING:
    from logbridge.explaining import Explanation, LineShape

_EXAMPLE_CHARACTERS = 200


def explanations_of(paths: Sequence[str], options: Options) -> Iterator[Explanation]:
    from logbridge.explaining import explain  # a plain `inspect` should not wait for it

    return explain(paths, options)


def explanation_lines(explanation: Explanation) -> Iterator[str]:
    source = short_path(explanation.source)
    for title, shapes in (("read", explanation.read), ("not read", explanation.unread)):
        if shapes:
            yield from ("", styled(f"Lines of {source} that were {title}", bold=True))
            for shape in shapes:
                yield from _shape_lines(shape)
    if not explanation.read and not explanation.unread:
        yield from ("", shown(f"{source} has no lines with values"))


def explanation_json(explanation: Explanation) -> dict[str, object]:
    def described(shape: LineShape) -> dict[str, object]:
        return {**vars(shape), "example": _example(shape), "series": list(shape.series)}

    return {
        "source": explanation.source,
        "read": list(map(described, explanation.read)),
        "unread": list(map(described, explanation.unread)),
    }


def _shape_lines(shape: LineShape) -> Iterator[str]:
    yield f"  {counted(shape.count, 'line')} like line {shape.line:,}: {_example(shape)}"
    if shape.steps:
        yield shown(f"    {', '.join(shape.series)} at steps {shape.steps[0]}..{shape.steps[1]}")
    if shape.pattern:
        yield styled(f"    --pattern {shlex.quote(shape.pattern)}", "cyan")


def _example(shape: LineShape) -> str:
    text = shown(shape.example.strip().replace("\t", " "))
    return text if len(text) <= _EXAMPLE_CHARACTERS else f"{text[:_EXAMPLE_CHARACTERS]}..."
