"""Trains one large model with each library into a directory, and times its loading and scoring on one thread."""

import json
import sys
import time
from pathlib import Path

import lightgbm as lgb
import numpy as np
import onnxruntime
import xgboost as xgb
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestClassifier

directory = Path(sys.argv[1])
random = np.random.default_rng(1)
training, rows = random.normal(size=(2, 30_000, 20)).round(3)
target = (np.sin(training[:, :5]).sum(1) + training[:, 5] * training[:, 6] + random.normal(size=len(training)) > 0).astype(int)
rows.T.copy().tofile(directory / "columns.bin")

lgb.train({"objective": "binary", "num_leaves": 255, "learning_rate": 0.01, "verbose": -1, "num_threads": 1}, lgb.Dataset(training, target), 1000).save_model(directory / "LightGBM")
booster = xgb.train({"objective": "binary:logistic", "max_depth": 8, "eta": 0.02, "nthread": 1}, xgb.DMatrix(training, target), 1000)
(directory / "XGBoost").write_bytes(booster.save_raw("json"))
forest = RandomForestClassifier(100, random_state=1).fit(training, target)
(directory / "ONNX").write_bytes(to_onnx(forest, training[:1].astype(np.float32), options={"zipmap": False}).SerializeToString())

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
PEERS = {
    "LightGBM": (lambda path: lgb.Booster(model_file=path), lambda model: model.predict(rows, num_threads=1)),
    "XGBoost": (lambda path: xgb.Booster({"nthread": 1}, model_file=bytearray(path.read_bytes())), lambda model: model.inplace_predict(rows)),
    "ONNX": (lambda path: onnxruntime.InferenceSession(path, options), lambda model: model.run(None, {"X": rows.astype(np.float32)})[1][:, 1]),
}


def measure(function, argument):
    seconds = []
    for _ in range(3):
        start = time.thread_time()
        result = function(argument)
        seconds.append(time.thread_time() - start)
    return result, min(seconds)


results = []
for name, (load, predict) in PEERS.items():
    model, load_seconds = measure(load, directory / name)
    predictions, predict_seconds = measure(predict, model)
    results.append({"name": name, "loadSeconds": load_seconds, "predictSeconds": predict_seconds, "predictions": predictions.tolist()})
(directory / "results.json").write_text(json.dumps(results))
