"""A Trainer's console, written the way tqdm and Python's buffers write it, with its true steps.

tests/frameworks holds the same checks against the real Trainer, at the few sizes that a CPU allows.
"""

import math
import random
from dataclasses import dataclass
from statistics import fmean


@dataclass
class Trainer:
    per_epoch: int = 130
    epochs: int = 3
    logging_steps: int = 10
    eval_steps: int = 0
    eval_batches: int = 7
    first_step: bool = False
    version: int = 4
    seconds_per_step: float = 2.0
    """tqdm draws ten times a second at most, so faster steps leave the bar stale."""
    buffer: int = 0
    bar: bool = True
    redraws: bool = True
    resume: int = 0
    stop: int | None = None
    early_stop: int | None = None
    max_steps: int | None = None
    """It ends an epoch, so a run that logs and evaluates by epoch does so there too."""
    sums_own_steps: bool = False
    """As recent versions do in the summary of a resumed launch."""
    seed: int = 0

    def __post_init__(self):
        self.total = self.max_steps or self.per_epoch * self.epochs
        self.loss, self.eval_loss = [], []
        self._out, self._pending, self._random = [], "", random.Random(self.seed)
        self._now = self._drawn_at = 0.0
        self._step = 0
        self._draw()
        self.last = self.stop or self.early_stop or self.total
        for step in range(self.resume + 1, self.last + 1):
            self._step = step
            self._train_one()
        if not self.stop:
            speed = round((self.total - self.resume * self.sums_own_steps) / self._now, 3)
            mean = fmean(value for _, value in self.loss) if self.sums_own_steps else 1.5
            runtime = round(self._now, 4)
            self._log(train_runtime=runtime, train_steps_per_second=speed, train_loss=mean)
        self._out.append(self._pending)
        self._draw()
        self.text = "".join(self._out) + "\n"

    def _train_one(self):
        self._now += self.seconds_per_step
        if self._now - self._drawn_at >= 0.1:
            self._drawn_at = self._now
            self._draw()
        if self._is_due(self.logging_steps) or (self.first_step and self._step == 1):
            self.loss.append((self._step, self._value()))
            rate = 1e-4 * (1 - self._step / self.total)
            self._log(loss=self.loss[-1][1], learning_rate=rate)
        if self.eval_steps and self._is_due(self.eval_steps):
            for done in range(self.eval_batches + 1 if self.bar else 0):
                self._out.append(f"\n\r{bar(done, self.eval_batches, 0)}\x1b[A")
            self.eval_loss.append((self._step, self._value()))
            self._log(eval_loss=self.eval_loss[-1][1], eval_runtime=0.25)

    def _is_due(self, interval):
        return self._step % interval == 0 or self._step == self.max_steps

    def _value(self):
        return round(self._random.uniform(1, 3), 3)

    def _log(self, **values):
        values["epoch"] = self._step / self.per_epoch
        if self.version == 5:
            values = {name: f"{value:.4g}" for name, value in values.items()}
        elif self.bar:
            values["epoch"] = round(values["epoch"], 2)
        self._out.append("\r     \r" if self.bar else "")
        if self.buffer and len(self._pending) > self.buffer:
            self._out.append(self._pending)
            self._pending = ""
        if self.buffer:
            self._pending += f"{values}\n"
        else:
            self._out.append(f"{values}\n")
        if self.redraws:
            self._draw()

    def _draw(self):
        if self.bar:
            self._out.append(f"\r{bar(self._step, self.total, self._now)}")


def bar(done, total, seconds, label=""):
    minutes, second = divmod(math.floor(seconds), 60)
    clock = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else f"{minutes:02}"
    pace = "<01:00,  2.00s/it" if done else "<?, ?it/s"
    return f"{label}{100 * done // total:3}%|██   | {done}/{total} [{clock}:{second:02}{pace}]"
