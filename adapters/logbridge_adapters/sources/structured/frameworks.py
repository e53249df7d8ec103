"""The frameworks whose logs differ only in their columns."""

from collections.abc import Iterable, Iterator

from logbridge.events import End, Note
from logbridge.options import Options
from logbridge.sources import Location
from logbridge_adapters.sources._native import lightning_native, ultralytics_native
from logbridge_adapters.sources.structured._tables.cells import count, number
from logbridge_adapters.sources.structured._tables.evidence import is_training_log
from logbridge_adapters.sources.structured._tables.framework import Framework
from logbridge_adapters.sources.structured._tables.layout import Known, find_step
from logbridge_adapters.sources.structured._tables.rows import Item
from logbridge_adapters.sources.structured._tables.sample import Sample
from logbridge_adapters.sources.structured._tables.words import INDEX


def _is_plain_log(sample: Sample, step: str) -> bool:
    """A home-made table can have the same columns. This one has no finer counter and one run."""
    layout = find_step(sample, Options(), Known())
    return set(layout.roles()) <= {step, INDEX} and is_training_log(sample, Options())


def _like_detectron2(sample: Sample, _: Location) -> bool:
    ours = not sample.columns.keys().isdisjoint({"total_loss", "eta_seconds", "bbox/AP"})
    in_order = all(list(record) == sorted(record) for record in sample.records)
    return ours and in_order and not find_step(sample, Options(), Known()).labels()


def _like_keras(sample: Sample, _: Location) -> bool:
    first, *metrics = sample.columns
    ours = first == "epoch" and "loss" in metrics and any(n.startswith("val_") for n in metrics)
    named = [name for name in metrics if name not in ("lr", "learning_rate")]
    return ours and named == sorted(named) and _is_plain_log(sample, "epoch")


def _like_lightning(sample: Sample, folder: Location) -> bool:
    """Its columns are sorted, or in old versions have a metric first, and its rows have gaps."""
    shapes = {tuple(record) for record in sample.records if record}
    ordered = all(list(s) == sorted(s) or s[0] not in ("epoch", "step") for s in shapes)
    ours = ordered and (len(shapes) > 1 or (folder / "hparams.yaml").is_file())
    return ours and {"epoch", "step"} <= sample.columns.keys() and _is_plain_log(sample, "step")


def _llamafactory_ending(items: Iterable[Item]) -> Iterator[Item]:
    """When training ends it logs a row with no loss; a row short of the total means it stopped."""
    outcome = None
    for item in items:
        if isinstance(item, tuple):
            record = item[0]
            measured = any(number(v) is not None for n, v in record.items() if "loss" in n)
            done, total = count(record.get("current_steps")), count(record.get("total_steps"))
            stopped_short = measured and done is not None and total is not None and done < total
            outcome = End("killed" if stopped_short else "finished")
        yield item
    yield outcome or End()


def _swift_ending(items: Iterable[Item]) -> Iterator[Item]:
    ending = End()
    for item in items:
        if isinstance(item, tuple):
            record, line = item
            if "log_history" in record or "model_parameter_info" in record:
                yield Note("a summary that repeats the history was left out", line.number)
                continue
            done, _, total = str(record.get("global_step/max_steps", "")).partition("/")
            if "train_loss" in record or total:
                ending = End("finished" if "train_loss" in record or done == total else "killed")
        yield item
    yield ending


_FRAMEWORKS = (
    Framework(
        name="detectron2-json",
        summary="Detectron2's metrics.json",
        times="the seconds per iteration, as an estimate",
        syntax="jsonl",
        file_name="metrics.json",
        columns=Known(step=["iteration"], pace="time", one_run=True),
        looks_right=_like_detectron2,
        settings=["config.yaml"],
    ),
    Framework(
        name="keras-csv",
        summary="Keras's CSVLogger",
        syntax="csv",
        file_name="training.log",
        columns=Known(step=["epoch"], one_run=True),
        looks_right=_like_keras,
    ),
    Framework(
        name="lightning-csv",
        summary="Lightning's CSVLogger (metrics.csv)",
        syntax="csv",
        file_name="metrics.csv",
        columns=Known(step=["step"]),
        looks_right=_like_lightning,
        settings=["hparams.yaml"],
        native=lightning_native,
    ),
    Framework(
        name="llamafactory-jsonl",
        summary="LLaMA-Factory's trainer_log.jsonl",
        times="`elapsed_time`, and the folder's name if it has a date",
        syntax="jsonl",
        file_name="trainer_log.jsonl",
        columns=Known(
            step=["current_steps"],
            elapsed="elapsed_time",
            bookkeeping=["total_steps", "percentage", "remaining_time"],
            one_run=True,
        ),
        marks=["remaining_time", "percentage"],
        settings=["adapter_config.json", "training_args.yaml"],
        dated_folder=True,
        prepare=_llamafactory_ending,
    ),
    Framework(
        name="sb3-csv",
        summary="Stable-Baselines3's progress.csv",
        times="`time/time_elapsed`",
        syntax="csv",
        file_name="progress.csv",
        columns=Known(step=["time/total_timesteps"], elapsed="time/time_elapsed", one_run=True),
        marks=["time/total_timesteps"],
    ),
    Framework(
        name="swift-jsonl",
        summary="ms-swift's logging.jsonl",
        times="`elapsed_time`, from the date in the folder's name",
        syntax="jsonl",
        file_name="logging.jsonl",
        columns=Known(
            step=["global_step/max_steps", "global_step", "step"],
            elapsed="elapsed_time",
            bookkeeping=["percentage", "remaining_time"],
            closing="train_loss",
            one_run=True,
        ),
        marks=["global_step/max_steps", "train_speed(iter/s)"],
        settings=["sft_args.json", "args.json"],
        dated_folder=True,
        prepare=_swift_ending,
    ),
    Framework(
        name="timm-csv",
        summary="timm's summary.csv",
        times="the date in the folder's name",
        syntax="csv",
        file_name="summary.csv",
        columns=Known(step=["epoch"], one_run=True),
        marks=["eval_top1"],
        settings=["args.yaml"],
        dated_folder=True,
    ),
    Framework(
        name="ultralytics-csv",
        summary="results.csv of Ultralytics YOLO and YOLOv5",
        times="`time`, the seconds since the start, in recent versions",
        syntax="csv",
        file_name="results.csv",
        columns=Known(step=["epoch"], elapsed="time", one_run=True),
        marks=["train/box_loss", "val/cls_loss", "lr/pg0", "metrics/accuracy_top1"],
        settings=["hyp.yaml", "opt.yaml", "args.yaml"],
        native=ultralytics_native,
    ),
)

SOURCES = [framework.source() for framework in _FRAMEWORKS]
