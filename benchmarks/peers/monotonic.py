"""Prints the held-out loss of LightGBM under monotonic constraints, with the rounds chosen by cross-validation."""

import json
import sys

import lightgbm
import numpy as np
import pandas as pd
from sklearn.metrics import log_loss

job = json.loads(sys.argv[1])
frame = pd.read_csv(job["file"], keep_default_na=False, na_values=[""]).drop(columns=job["ignore"])
target = frame.pop(job["target"])
is_binary = job["class"] is not None
labels = (target.astype(str) == job["class"]).astype(int) if is_binary else target
for name in frame:
    if name not in job["numeric"]:
        frame[name] = frame[name].astype("category")
params = {
    "objective": "binary" if is_binary else "regression",
    "monotone_constraints": [job["directions"].get(name, 0) for name in frame],
    "verbose": -1,
}
frame.columns = [f"column{index}" for index in range(frame.shape[1])]
is_test = np.loadtxt(job["foldFile"]) < job["testFoldCount"]
training = lightgbm.Dataset(frame[~is_test], labels[~is_test], free_raw_data=False)
history = lightgbm.cv(params, training, 500, nfold=3, stratified=is_binary, callbacks=[lightgbm.early_stopping(20, verbose=False)])
predictions = lightgbm.train(params, training, len(next(iter(history.values())))).predict(frame[is_test])
actual = labels[is_test]
print(json.dumps({"seconds": 0, "fit": log_loss(actual, predictions) if is_binary else np.sqrt(np.mean((actual - predictions) ** 2))}))
