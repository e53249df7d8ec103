"""URLs, against moto's S3 server and Python's HTTP server, both on loopback."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fsspec
import pytest

import logbridge
from backfill.test_walk import write_tar, write_zip
from backfill.trees import log_text, losses, losses_in, state_text, write_log
from logbridge import InputError, Options, Target

TENSORBOARD = Target("tensorboard", logdir="out")


@pytest.fixture
def s3(monkeypatch):
    """The bucket `team`, and the requests made since it was filled."""
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": "absent",
        "AWS_SHARED_CREDENTIALS_FILE": "absent",
        "NO_PROXY": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("AWS_PROFILE", raising=False)
    system = fsspec.filesystem("s3", skip_instance_cache=True)
    system.mkdirs("team", exist_ok=True)
    requests, application = [], server._server.app

    def recording(environ, respond):
        requests.append((environ["PATH_INFO"], environ.get("HTTP_RANGE")))
        return application(environ, respond)

    server._server.app = recording
    yield system, requests
    system.rm("team", recursive=True)
    server.stop()


def test_a_bucket_is_walked_by_heads_and_without_its_weights(s3):
    system, requests = s3
    write_tar("old.tgz", "w:gz", {"b/metrics.jsonl": log_text(3)})
    write_zip("old.zip", {"c/metrics.jsonl": log_text(4)})
    system.pipe(
        {
            "team/2024/x/a/metrics.jsonl": log_text(1).encode(),
            "team/2024/x/hf/checkpoint-2/trainer_state.json": state_text(2, 2).encode(),
            "team/2024/x/hf/checkpoint-4/trainer_state.json": state_text(2, 4).encode(),
            "team/2024/x/hf/checkpoint-4/model.safetensors": bytes(1000),
            "team/2024/x/blob": bytes(8 * 2**20),
            "team/old.tgz": Path("old.tgz").read_bytes(),
            "team/old.zip": Path("old.zip").read_bytes(),
        }
    )
    requests.clear()
    assert logbridge.import_runs("s3://team", to=TENSORBOARD).ok
    assert losses_in("out") == {"a": losses(1), "hf": losses(2, 4), "b": losses(3), "c": losses(4)}
    assert not [path for path, _ in requests if "safetensors" in path]
    ends = [int(span.rpartition("-")[2]) for path, span in requests if "blob" in path and span]
    assert 0 < max(ends) < 2**20

    [one] = logbridge.read("s3://team/2024/*/a/*.jsonl", options=Options(name="{dir}"))
    assert (one.name, one.source) == ("x/a", "s3://team/2024/x/a/metrics.jsonl")
    assert one.end == pytest.approx(system.modified(one.source).timestamp(), abs=1)
    system.pipe("team/2024/x/hf/checkpoint-6/trainer_state.json", state_text(2, 6).encode())
    again = logbridge.import_runs("s3://team/2024/", to=TENSORBOARD, options=Options(jobs=2))
    assert [result.action for result in again.results] == ["unchanged", "appended"]
    for missing in ("s3://team/1999", "s3://no-such-bucket/x"):
        with pytest.raises(InputError, match="no such file or folder"):
            logbridge.read(missing)


def test_a_file_on_a_web_server_is_fetched_once_and_its_signature_is_not_kept():
    write_log("site/a", 1)
    paths = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            paths.append((self.command, self.path.partition("?")[0]))

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory="site")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a/metrics.jsonl"
        [one] = logbridge.read(f"{url}?X-Amz-Signature=abc")
        server.shutdown()
    assert (one.name, one.source, list(one.series["loss"].values)) == ("a", url, losses(1))
    assert paths.count(("GET", "/a/metrics.jsonl")) == 1
    assert {path for _, path in paths} == {"/a/metrics.jsonl"}


def test_other_kinds_of_url():
    folder = write_log("a", 1).parent.absolute()
    write_zip("old.zip", {"exp/b/metrics.jsonl": log_text(2)})
    runs = logbridge.read(folder.as_uri(), f"zip://exp::{Path('old.zip').absolute()}")
    assert [one.name for one in runs] == ["a", "b"]
    with pytest.raises(InputError, match="cannot be opened") as refusal:
        logbridge.read("nonsense://user:hunter2@127.0.0.1/x")
    assert "hunter2" not in str(refusal.value)
