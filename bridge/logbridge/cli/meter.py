"""How far a job has come: one line that is redrawn on a terminal, and plain lines elsewhere."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Self

import click

from logbridge.cli.terminal import counted, shown
from logbridge.progress import Progress
from logbridge.report import Result

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_PLAIN_LINE_SECONDS = 5.0
_BAR_WIDTH = 20


class Meter(Progress):
    def __init__(self) -> None:
        self.logs = 0
        """How many the job has; 0 while they are still being looked for."""
        self._found = self._logs_done = self._runs = self._points = 0
        self._name, self._due, self._sent = "", 0, 0
        self._on_terminal = sys.stderr.isatty()
        self._began = time.monotonic()
        self._show_at = self._began + (_QUIET_SECONDS if self._on_terminal else _PLAIN_LINE_SECONDS)
        self._drawn = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def found(self, logs: int) -> None:
        self._found = logs
        self._show()

    def planned(self, logs: int) -> None:
        self.logs, self._began = logs, time.monotonic()

    def writing(self, name: str, points: int) -> None:
        self._name, self._due, self._sent = shown(name), points, 0

    def wrote(self, points: int) -> None:
        self._sent += points
        self._show()

    def finished(self, result: Result) -> None:
        self._runs += result.tracker is not None
        self._points += result.points if result.action == "verified" else result.written
        self._due = self._sent = 0

    def advanced(self) -> None:
        self._logs_done += 1
        if self._logs_done < self.logs:
            self._show()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Make room for other output."""
        was_drawn = self._drawn
        self.close()
        yield
        if was_drawn:
            self._draw()

    def close(self) -> None:
        if self._drawn:
            click.echo("\r\x1b[K", err=True, nl=False)
            self._drawn = False

    def _show(self) -> None:
        if (now := time.monotonic()) >= self._show_at:
            self._show_at = now + (_REDRAW_SECONDS if self._on_terminal else _PLAIN_LINE_SECONDS)
            if self._on_terminal:
                self._draw()
            else:
                click.echo(self._text(), err=True)

    def _draw(self) -> None:
        filled = round(_BAR_WIDTH * self._share())
        line = f"[{'#' * filled:-<{_BAR_WIDTH}}] {self._text()}"
        click.echo(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}", err=True, nl=False)
        self._drawn = True

    def _share(self) -> float:
        current = self._sent / self._due if self._due else 0
        return min(1.0, (self._logs_done + current) / max(1, self.logs))

    def _text(self) -> str:
        if not (self.logs or self._due):
            return f"looking for logs: {self._found:,} found"
        elapsed, share = max(0.001, time.monotonic() - self._began), self._share()
        parts = [
            f"{self._logs_done:,} of {self.logs:,} logs, {counted(self._runs, 'run')}"
            if self.logs > 1
            else f"{self._name}: {self._sent:,} of {self._due:,} points",
            f"{(self._points + self._sent) / elapsed:,.0f} points/s",
        ]
        if share:
            parts.append(f"{timedelta(seconds=round(elapsed / share - elapsed))} left")
        return ", ".join(parts)
