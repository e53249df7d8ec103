"""However a job is spread, the tracker ends up as after a serial import."""

import os
import signal
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
from mlflow import MlflowClient

import logbridge
from backfill.trees import awkward_tree, in_logdir, losses_in, run
from logbridge import Options, Target
from logbridge.backfill.pools import WorkerDiedError, open_pool


@pytest.fixture
def serial():
    expected = awkward_tree(Path("logs"))
    assert logbridge.import_runs("logs", to=Target("tensorboard", logdir="serial")).ok
    assert losses_in("serial") == expected
    return in_logdir("serial")


def test_jobs(serial):
    report = logbridge.import_runs("logs", to="tensorboard", options=Options(jobs=3))
    assert in_logdir("runs") == serial
    sources = [result.source for result in report.results]
    assert sources == sorted(sources)
    verified = logbridge.verify("logs", to="tensorboard", options=Options(jobs=2))
    assert Counter(result.action for result in verified.results) == {"verified": 19}


@pytest.mark.parametrize("shards", [2, 5, 40])
def test_shards_need_no_shared_lock_nor_even_each_others_runs(serial, shards):
    merged, sources = [], []
    for shard in range(shards, 0, -1):
        target = Target("tensorboard", logdir=f"shard{shard}")
        report = logbridge.import_runs("logs", to=target, options=Options(shard=(shard, shards)))
        assert report.ok
        merged += in_logdir(f"shard{shard}").items()
        sources.append([result.source for result in report.results])
    assert sorted(merged) == sorted(serial.items())
    assert sum(map(len, sources)) == len(set().union(*sources)) == 19
    assert max(map(len, sources)) < 19


@pytest.mark.parametrize("wrong", ["--shard=0/2", "--shard=3/2", "--shard=1", "--jobs=0"])
def test_wrong_numbers_are_wrong_usage(wrong):
    assert run("import", ".", "--to", "tensorboard", wrong).exit_code == 2


def test_a_task_that_kills_its_process_fails_alone():
    with open_pool(Options(jobs=2)) as pool:
        fatal, others = pool.submit(os._exit, 1), [pool.submit(abs, -n) for n in range(2)]
        with pytest.raises(WorkerDiedError):
            pool.result(fatal)
        assert [*map(pool.result, others), *pool.map(abs, [-2])] == [0, 1, 2]


@pytest.mark.slow
@pytest.mark.parametrize("uri", ["sqlite:///mlflow.db", "store"])
def test_jobs_into_a_store_that_takes_one_writer(monkeypatch, uri):
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    expected = awkward_tree(Path("logs"))
    target = Target("mlflow", tracking_uri=uri)
    report = logbridge.import_runs("logs", to=target, options=Options(jobs=3, group="all"))
    assert report.ok
    client = MlflowClient(report.targets[0]["settings"]["tracking_uri"])
    stored = [
        (one.info.run_name, [m.value for m in client.get_metric_history(one.info.run_id, "loss")])
        for one in client.search_runs(["0"])
    ]
    assert sorted(stored) == sorted([*expected.items(), ("all", [])])


@pytest.mark.slow
def test_a_dask_cluster_that_loses_a_worker(serial, tmp_path, monkeypatch):
    from distributed import Client, LocalCluster

    home = Path.cwd()
    monkeypatch.chdir(tmp_path)  # the workers' working directory is not the job's
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        monkeypatch.chdir(home)
        pids, stored_at_kill = client.run(os.getpid), []

        def kill_a_busy_worker():
            deadline = time.monotonic() + 300
            while len(list(home.glob("runs/*/logbridge.json"))) < 4:
                assert time.monotonic() < deadline
                time.sleep(0.02)
            busy = max(processing := client.processing(), key=lambda one: len(processing[one]))
            os.kill(pids[busy], signal.SIGKILL)
            stored_at_kill.append(len(list(home.glob("runs/*/logbridge.json"))))

        (killer := threading.Thread(target=kill_a_busy_worker)).start()
        options = Options(scheduler=cluster.scheduler_address, max_rate=12)
        report = logbridge.import_runs("logs", to="tensorboard", options=options)
        killer.join()
    assert stored_at_kill[0] < len(serial)
    assert report.ok
    assert in_logdir("runs") == serial
    logbridge.undo(report)
    assert not in_logdir("runs")
