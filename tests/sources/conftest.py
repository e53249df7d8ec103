from pathlib import Path

import pytest

import logbridge
from places import MlflowPlace, TensorBoardPlace
from twin_folders import Tracker


@pytest.fixture(params=["tensorboard", "mlflow"])
def tracker(request):
    if request.param == "tensorboard":
        return Tracker(TensorBoardPlace("runs"), logbridge.Target("tensorboard"))
    uri = f"sqlite:///{Path('mlflow.db').absolute()}"
    return Tracker(MlflowPlace(uri, "Default"), logbridge.Target("mlflow", tracking_uri=uri))
