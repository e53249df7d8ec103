import itertools

import pytest

from logbridge.sinks import Limits
from logbridge.testing import MemoryPlace, SinkConformance
from places import MlflowPlace, TensorBoardPlace


class TestMemory(SinkConformance):
    examples = 100

    @pytest.fixture
    def new_place(self):
        return MemoryPlace


class TestMemoryWithTightLimits(SinkConformance):
    @pytest.fixture
    def new_place(self):
        limits = Limits(
            batch_points=3,
            illegal_characters="[^a-z0-9_/.]",
            name_length=40,
            param_length=250,
            tag_length=250,
            lock_is_complete=True,
        )
        return lambda: MemoryPlace(limits)


class TestTensorBoard(SinkConformance):
    @pytest.fixture
    def new_place(self, tmp_path):
        numbers = itertools.count()
        return lambda: TensorBoardPlace(tmp_path / f"logdir-{next(numbers)}")


class TestMlflowOnSqlite(SinkConformance):
    examples = 5

    @pytest.fixture(scope="class")
    @staticmethod
    def new_place(tmp_path_factory):
        uri = f"sqlite:///{tmp_path_factory.mktemp('mlflow')}/mlflow.db"
        return lambda: MlflowPlace(uri)


class TestMlflowFileStore(SinkConformance):
    examples = 5

    @pytest.fixture
    def new_place(self, tmp_path, monkeypatch):
        monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
        numbers = itertools.count()
        return lambda: MlflowPlace(str(tmp_path / f"mlruns-{next(numbers)}"))
