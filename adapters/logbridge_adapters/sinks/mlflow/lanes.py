"""Keep a server's workers busy with several requests at once.

A series stays in one lane, and a lane sends one request after the other. So whatever fails, the
server holds a beginning of each series, from which the core can tell the rest and its times.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from threading import Event

from mlflow.entities import Metric

REQUEST_POINTS = 1_000


def send_in_lanes(
    metrics: Sequence[Metric], send: Callable[[Sequence[Metric]], object], most_lanes: int
) -> None:
    """When it returns or raises, no request is under way."""
    stopped = Event()

    def drive(lane: Sequence[Metric]) -> None:
        for start in range(0, len(lane), REQUEST_POINTS):
            if not stopped.is_set():
                send(lane[start : start + REQUEST_POINTS])

    count = min(most_lanes, math.ceil(len(metrics) / REQUEST_POINTS))
    if count < 2:
        drive(metrics)
        return
    with ThreadPoolExecutor(count) as pool:
        try:
            drives = [pool.submit(drive, lane) for lane in _shared_out(metrics, count)]
            for ended in wait(drives, return_when=FIRST_EXCEPTION).done:
                ended.result()
        finally:
            stopped.set()


def _shared_out(metrics: Sequence[Metric], count: int) -> list[list[Metric]]:
    series: defaultdict[str, list[Metric]] = defaultdict(list)
    for metric in metrics:
        series[metric.key].append(metric)
    lanes: list[list[Metric]] = [[] for _ in range(count)]
    for points in sorted(series.values(), key=len, reverse=True):
        min(lanes, key=len).extend(points)
    return lanes
