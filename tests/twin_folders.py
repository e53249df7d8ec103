"""A run folder with a console log and another file, and a tracker to import it to."""

import json
from pathlib import Path

import logbridge

LOSSES = [0.9134, 0.7421, 0.6218, 0.5533, 0.4871, 0.4419, 0.4102, 0.3877, 0.3615, 0.3391]
CONSOLE, FOLDER = "exp/train.log", "exp"


class Tracker:
    def __init__(self, place, target):
        self.place, self.target = place, target

    def send(self, path, **options):
        return logbridge.import_runs(path, to=self.target, options=logbridge.Options(**options))

    def holds_after(self, *paths):
        for path in paths:
            assert (report := self.send(path)).ok, report.results
        for path in paths:
            assert {result.action for result in self.send(path).results} == {"unchanged"}
            assert logbridge.verify(path, to=self.target).ok
        return self.place.runs()


def write(console, name, text):
    Path(FOLDER).mkdir(exist_ok=True)
    Path(CONSOLE).write_text("".join(f"{line}\n" for line in console))
    Path(FOLDER, name).write_text(text)


def records(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def points(run, name):
    return sorted((step, round(value, 4)) for step, value, _ in run.series[name])


def detectron2_console(losses):
    return [
        f"[05/04 10:00:{n:02}] d2.utils.events INFO:  eta: 0:01:00  iter: {20 * n + 19}  "
        f"total_loss: {loss:.4f}  time: 0.8346  lr: 0.002  max_mem: 3143M"
        for n, loss in enumerate(losses)
    ]


def dated(day, epochs):
    lines = (f"2021-03-{day} 10:0{n}:07 INFO Epoch {n} loss: {LOSSES[n - 1]}" for n in epochs)
    return ["nohup: ignoring input", *lines]
