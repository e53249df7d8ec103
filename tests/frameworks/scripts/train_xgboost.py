"""Boost a small classifier, and save the history that XGBoost returns."""

import argparse
import json
from pathlib import Path

import numpy as np
import xgboost

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--every", type=int, default=1)
args = parser.parse_args()

points = np.random.default_rng(0).normal(size=(600, 8))
labels = points[:, 0] * points[:, 1] + points[:, 2] > 0
train, valid = (xgboost.DMatrix(points[p], labels[p]) for p in (slice(450), slice(450, None)))
results = {}
xgboost.train(
    {"objective": "binary:logistic", "eval_metric": ["logloss", "auc"], "eta": 0.2, "nthread": 1},
    train,
    num_boost_round=30,
    evals=[(train, "train"), (valid, "valid")],
    evals_result=results,
    verbose_eval=args.every,
)
history = {
    f"{split}-{metric}": list(enumerate(values))
    for split, metrics in results.items()
    for metric, values in metrics.items()
}
Path("history.json").write_text(json.dumps(history))
