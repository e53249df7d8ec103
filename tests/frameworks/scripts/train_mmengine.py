"""Train a small classifier with MMEngine's local, MLflow and TensorBoard backends on."""

import argparse
import os

import torch
from mmengine.config import Config
from mmengine.evaluator import BaseMetric
from mmengine.model import BaseModel
from mmengine.registry import DATASETS, METRICS, MODELS
from mmengine.runner import Runner

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--by", choices=["epoch", "iteration"], default="epoch")
parser.add_argument("--epochs", type=int, default=4)
parser.add_argument("--accumulate", type=int, default=1)
parser.add_argument("--resume", action="store_true")
args = parser.parse_args()


@MODELS.register_module()
class Classifier(BaseModel):
    def __init__(self, hidden):
        super().__init__()
        self.net = torch.nn.Sequential(
            torch.nn.Linear(8, hidden), torch.nn.ReLU(), torch.nn.Linear(hidden, 2)
        )

    def forward(self, points, labels, mode):
        scores = self.net(points)
        if mode == "loss":
            return {"loss": torch.nn.functional.cross_entropy(scores, labels)}
        return (scores.argmax(1) == labels).tolist()


@DATASETS.register_module()
class Points(torch.utils.data.TensorDataset):
    def __init__(self, size):
        points = torch.randn(size, 8)
        super().__init__(points, (points[:, 0] * points[:, 1] + points[:, 2] > 0).long())


@METRICS.register_module()
class Accuracy(BaseMetric):
    default_prefix = "accuracy"

    def process(self, batch, hits):
        self.results += hits

    def compute_metrics(self, hits):
        return {"top1": 100 * sum(hits) / len(hits)}


def loader(size):
    return {
        "batch_size": 16,
        "dataset": {"type": "Points", "size": size},
        "sampler": {"type": "DefaultSampler", "shuffle": True},
        "collate_fn": {"type": "default_collate"},
    }


BATCHES = 22
by_epoch = args.by == "epoch"
every = 1 if by_epoch else BATCHES
native_mlflow = {"type": "MLflowVisBackend", "tracking_uri": os.environ["MLFLOW_TRACKING_URI"]}
config = {
    "work_dir": "mlp",
    "model": {"type": "Classifier", "hidden": 16},
    "train_dataloader": loader(16 * BATCHES),
    "val_dataloader": loader(96),
    "optim_wrapper": {
        "optimizer": {"type": "SGD", "lr": 0.1, "momentum": 0.9},
        "accumulative_counts": args.accumulate,
    },
    "train_cfg": {
        "by_epoch": by_epoch,
        "max_epochs" if by_epoch else "max_iters": args.epochs * every,
        "val_interval": every,
    },
    "val_cfg": {},
    "val_evaluator": {"type": "Accuracy"},
    "log_processor": {"by_epoch": by_epoch},
    "default_hooks": {
        "logger": {"type": "LoggerHook", "interval": 5, "log_metric_by_epoch": by_epoch},
        "checkpoint": {"type": "CheckpointHook", "interval": every, "by_epoch": by_epoch},
    },
    "visualizer": {
        "type": "Visualizer",
        "vis_backends": [
            {"type": "LocalVisBackend"},
            {"type": "TensorboardVisBackend"},
            native_mlflow,
        ],
    },
    "randomness": {"seed": 0},
    "resume": args.resume,
}
Runner.from_cfg(Config(config)).train()
