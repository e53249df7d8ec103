"""The benchmarks' inputs. Each is seeded, so that what must arrive can be computed again."""

import json
import random
import struct

NAMES = ("loss", "grad_norm", "lr", "accuracy", "perplexity", "entropy", "kl", "reward")
START = 1_700_000_000
STEPS_A_DICT = 100

_BLOCKS = " ▏▎▍▌▋▊▉"


def rows(points, seed=0):
    """(step, time, values), with eight series. The runs of a sweep start 10 s apart."""
    draw = random.Random(seed)
    for step in range(1, points // len(NAMES) + 1):
        yield step, START + 10 * seed + step / 2, {name: draw.random() for name in NAMES}


def points_of(rows):
    return ((name, step, value) for step, _, values in rows for name, value in values.items())


def float32(points):
    single = struct.Struct("f")
    return ((name, step, single.unpack(single.pack(value))[0]) for name, step, value in points)


def write_json_lines(path, rows):
    with path.open("w") as log:
        for step, time, values in rows:
            log.write(json.dumps({"step": step, "timestamp": time, **values}) + "\n")
    return path


def write_event_file(path, rows):
    """An event for each value, as `add_scalar` writes them."""
    from tensorboard.compat.proto.event_pb2 import Event

    from logbridge_adapters._tfrecord import frame

    with path.open("wb") as log:
        log.write(frame(Event(wall_time=START, file_version="brain.Event:2").SerializeToString()))
        for step, time, values in rows:
            for place, (name, value) in enumerate(values.items()):
                event = Event(wall_time=time + place / 10_000, step=step)
                event.summary.value.add(tag=name, simple_value=value)
                log.write(frame(event.SerializeToString()))
    return path


def trainer_rows(steps):
    draw = random.Random(0)
    for step in range(STEPS_A_DICT, steps + 1, STEPS_A_DICT):
        loss, rate = round(draw.random(), 4), 1e-4 * (1 - step / steps)
        yield step, None, {"loss": loss, "learning_rate": rate, "epoch": round(3 * step / steps, 2)}


def write_trainer_console(path, steps):
    """A bar that is drawn at every step, some 72 bytes each time, and now and then a dict."""

    def clock(seconds):
        hours, rest = divmod(seconds, 3600)
        return f"{f'{hours}:' if hours else ''}{rest // 60:02}:{rest % 60:02}"

    def bar(step):
        full, part = divmod(80 * step // steps, 8)
        glyphs = ("█" * full + _BLOCKS[part])[:10]
        times = f"{clock(step // 9)}<{clock((steps - step) // 9)}"
        return f"\r{100 * step // steps:3}%|{glyphs:10}| {step}/{steps} [{times},  9.00it/s]"

    with path.open("w", encoding="utf-8", newline="") as log:
        log.write(f"\r  0%|{'':10}| 0/{steps} [00:00<?, ?it/s]")
        for step, _, values in trainer_rows(steps):
            log.writelines(map(bar, range(step - STEPS_A_DICT + 1, step + 1)))
            log.write(f"\r{'':70}\r{values}\n{bar(step)}")
        log.write("\n")
    return path
