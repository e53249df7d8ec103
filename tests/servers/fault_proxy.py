"""A proxy in front of an MLflow server that fails on request.

with FaultProxy(server.url) as proxy:
    proxy.faults = [Fault("runs/create", "lose"), Fault("log-batch", 429, retry_after="1")]
"""

import http.client
import json
import random
import threading
import time
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

_HOP_HEADERS = {"connection", "content-length", "host", "keep-alive", "transfer-encoding"}


@dataclass
class Fault:
    request: str
    """Text that the request's path or body must hold: `runs/create`, or `"metrics"`."""
    effect: int | str
    """A status to answer with; `reset` or `hang` without passing the request on; after the write
    took effect, `lose` the reply, `cut` it in half, `stall` it or turn it into a `504`."""
    times: int = 1
    """-1 for ever."""
    after: int = 0
    """How many matching requests pass first."""
    chance: float = 1.0
    retry_after: str | None = None
    body: str = "<html>the proxy failed</html>"


class Exchange(NamedTuple):
    time: float
    path: str
    body: bytes
    effect: int | str | None


class FaultProxy(ThreadingHTTPServer):
    """With `values_a_write` and `params_a_run`, it refuses what a hosted server would."""

    def __init__(self, upstream, *, values_a_write=None, params_a_run=None, seed=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.upstream = urlsplit(upstream).netloc
        self.values_a_write, self.params_a_run = values_a_write, params_a_run
        self.faults = []
        self.exchanges = []
        self.closing = threading.Event()
        self._params = defaultdict(set)
        self._random = random.Random(seed)
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def failed(self):
        return [exchange for exchange in self.exchanges if exchange.effect]

    def choose_fault(self, path, body):
        with self._lock:
            fault = self._scripted(path.encode() + body) or self._refusal(path, body)
            self.exchanges.append(Exchange(time.monotonic(), path, body, fault and fault.effect))
            return fault

    def _scripted(self, request):
        for fault in self.faults:
            if fault.times and fault.request.encode() in request:
                fault.after -= 1
                if fault.after < 0 and self._random.random() < fault.chance:
                    fault.times -= 1
                    return fault
        return None

    def _refusal(self, path, body):
        if not path.endswith("log-batch"):
            return None
        batch = json.loads(body)
        values = len(batch.get("metrics", ()))
        params = self._params[batch["run_id"]] | {one["key"] for one in batch.get("params", ())}
        if self.values_a_write and values > self.values_a_write:
            text = f"Metric values per batch: Size={values}, Limit={self.values_a_write}"
        elif self.params_a_run and len(params) > self.params_a_run:
            text = f"Parameters per run: Size={len(params)}, Limit={self.params_a_run}"
        else:
            self._params[batch["run_id"]] = params
            return None
        error = {"error_code": "INVALID_PARAMETER_VALUE", "message": f"Limit exceeded. {text}"}
        return Fault(path, 400, body=json.dumps(error))


class _Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = self.server.choose_fault(self.path, body)
        effect = fault and fault.effect
        if isinstance(effect, int):
            headers = {"Retry-After": fault.retry_after} if fault.retry_after else {}
            self._answer(effect, headers, fault.body.encode())
            return
        reply = None if effect in ("reset", "hang") else self._forward(body)
        if effect in ("hang", "stall"):
            self.server.closing.wait()
        elif effect == "504":
            self._answer(504, {}, fault.body.encode())
        elif reply and effect != "lose":
            self._answer(*reply, cut=effect == "cut")

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_request

    def handle(self):
        with suppress(ConnectionError):  # the importer was killed
            super().handle()

    def log_message(self, *_):
        pass

    def _forward(self, body):
        try:
            with closing(http.client.HTTPConnection(self.server.upstream)) as upstream:
                upstream.request(self.command, self.path, body, _end_to_end(self.headers))
                reply = upstream.getresponse()
                return reply.status, _end_to_end(reply.headers), reply.read()
        except (OSError, http.client.HTTPException):
            return 502, {}, b"Bad Gateway"

    def _answer(self, status, headers, body, cut=False):
        self.send_response_only(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut else body)


def _end_to_end(headers):
    return {name: value for name, value in headers.items() if name.lower() not in _HOP_HEADERS}
