"""Where tasks run: here, in processes or on a Dask cluster. Each is a `concurrent.futures` pool."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple, cast

from logbridge.errors import LogbridgeError, missing_extra
from logbridge.options import Options
from logbridge.secrets import redact

_SCHEDULER_SECONDS = 15
_LEAST_CLUSTER_DEPTH = 8
"""Workers may still be on their way when the job starts."""


class WorkerDiedError(LogbridgeError):
    def __init__(self) -> None:
        super().__init__("the process that worked on it died each time, perhaps for lack of memory")


class Call(NamedTuple):
    future: Future[Any]
    function: Callable[[Any], Any]
    argument: Any


class Pool:
    """Tasks must be safe to repeat: one whose worker dies is run again."""

    width: int
    """How many tasks run at a time."""
    _executor: Executor

    @property
    def depth(self) -> int:
        """How many tasks to hand out, so that no worker waits for its next one."""
        return 2 * self.width

    def submit(self, function: Callable[[Any], Any], argument: Any) -> Call:
        return Call(self._executor.submit(function, argument), function, argument)

    def result(self, call: Call) -> Any:
        return call.future.result()

    def map(self, function: Callable[[Any], Any], arguments: Iterable[Any]) -> Iterator[Any]:
        """In order, and never far ahead of the reader."""
        calls: deque[Call] = deque()
        for argument in arguments:
            calls.append(self.submit(function, argument))
            if len(calls) > self.depth:
                yield self.result(calls.popleft())
        while calls:
            yield self.result(calls.popleft())

    def on_each_machine(self, function: Callable[[], None]) -> None:
        """For cleaning up after the job, in workers that outlive it."""

    def close(self) -> None:
        raise NotImplementedError


class _Processes(Pool):
    def __init__(self, width: int) -> None:
        self.width = width
        self._executor = _processes(width)

    def submit(self, function: Callable[[Any], Any], argument: Any) -> Call:
        try:
            return super().submit(function, argument)
        except BrokenExecutor:
            self._executor = _processes(self.width)
            return super().submit(function, argument)

    def result(self, call: Call) -> Any:
        with suppress(BrokenExecutor):
            return call.future.result()
        # One death fails every task of the pool. Only a task that dies alone is to blame.
        with _processes(1) as alone, suppress(BrokenExecutor):
            return alone.submit(call.function, call.argument).result()
        raise WorkerDiedError

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)

    def abandon(self) -> None:
        """An import may be killed at any instant, so there is no need to wait for one."""
        for process in list((getattr(self._executor, "_processes", None) or {}).values()):
            process.kill()


def _processes(width: int) -> ProcessPoolExecutor:
    # A fork would share the trackers' open connections and the S3 client's event loop.
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(width, context, initializer=_follow_parent)


def _follow_parent() -> None:
    """The parent hears Ctrl-C for all; and if it is killed, no worker goes on writing."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


class _Cluster(Pool):
    def __init__(self, address: str, width: int | None) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise missing_extra("--scheduler", "dask") from error
        try:
            client = Client(  # type: ignore[no-untyped-call]
                address, timeout=_SCHEDULER_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise LogbridgeError(f"no Dask scheduler answers at {redact(address)}") from error
        self._client = cast(Any, client)
        self._executor = self._client.get_executor(pure=False)
        self._given = width
        self.width = width or max(1, len(self._client.nthreads()))

    @property
    def depth(self) -> int:
        """`--jobs` caps the tasks under way, however large the cluster is."""
        return self._given or max(_LEAST_CLUSTER_DEPTH, 2 * self.width)

    def submit(self, function: Callable[[Any], Any], argument: Any) -> Call:
        # Dask looks into a list or tuple for tasks of its own, so it is shown none.
        return Call(self._executor.submit(_apply, _Sealed(function, argument)), function, argument)

    def result(self, call: Call) -> Any:
        from distributed import KilledWorker

        try:
            return call.future.result()
        except KilledWorker as error:
            raise WorkerDiedError from error

    def on_each_machine(self, function: Callable[[], None]) -> None:
        with suppress(OSError):
            self._client.run(function, on_error="ignore")

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


class _Sealed:
    def __init__(self, function: Callable[[Any], Any], argument: Any) -> None:
        self.function, self.argument = function, argument


def _apply(sealed: _Sealed) -> Any:
    return sealed.function(sealed.argument)


@contextmanager
def open_pool(options: Options) -> Iterator[Pool | None]:
    """None where the work is done in this process."""
    if options.scheduler:
        with closing(_Cluster(options.scheduler, options.jobs)) as cluster:
            yield cluster
    elif options.jobs and options.jobs > 1:
        with closing(_Processes(options.jobs)) as processes:
            try:
                yield processes
            except BaseException:
                processes.abandon()
                raise
    else:
        yield None
