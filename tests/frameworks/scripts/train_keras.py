"""Fit a small Keras classifier, and save the history that `fit` returns."""

import argparse
import json
from pathlib import Path

import keras
import numpy as np

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--verbose", type=int, default=1)
parser.add_argument("--initial-epoch", type=int, default=0)
args = parser.parse_args()

keras.utils.set_random_seed(0)
points = np.random.default_rng(0).normal(size=(400, 8)).astype("float32")
labels = (points[:, 0] * points[:, 1] + points[:, 2] > 0).astype("int32")
model = keras.Sequential(
    [keras.Input((8,)), keras.layers.Dense(16, "relu"), keras.layers.Dense(2, "softmax")]
)
model.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy", metrics=["accuracy"])
fitted = model.fit(
    points,
    labels,
    validation_split=0.2,
    epochs=6,
    initial_epoch=args.initial_epoch,
    verbose=args.verbose,
    callbacks=[keras.callbacks.LearningRateScheduler(lambda epoch: 0.01 * 0.5**epoch)],
)
model.evaluate(points, labels, verbose=args.verbose)
history = {
    name: [[epoch + 1, value] for epoch, value in zip(fitted.epoch, values, strict=True)]
    for name, values in fitted.history.items()
}
Path("history.json").write_text(json.dumps(history))
