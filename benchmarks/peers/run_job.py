"""Times one job with scikit-learn, LightGBM or pandas, and prints the measurement."""

import json
import resource
import sys
import time

import numpy as np


def measure_time(operation):
    start = time.perf_counter()
    result = operation()
    return result, time.perf_counter() - start


def load_cells(job):
    """Column-major float32 is the layout that both libraries use without a copy."""
    shape = job["shape"]
    cells = np.fromfile(job["file"]).reshape(shape["columns"] + 1, shape["rows"])
    return cells[:-1].astype(np.float32).T, cells[-1].astype(np.int32 if shape["classes"] else np.float64)


def run_scikit_learn(job):
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    options = job["options"]
    x, y = load_cells(job)
    if options["algorithm"] == "forest":
        model = RandomForestClassifier(options["trees"], n_jobs=job["threads"], random_state=0)
    elif job["shape"]["classes"]:
        model = DecisionTreeClassifier(criterion=options.get("criterion", "gini"), max_depth=options.get("maxDepth"), random_state=0)
    else:
        model = DecisionTreeRegressor(max_depth=options.get("maxDepth"), random_state=0)
    _, seconds = measure_time(lambda: model.fit(x, y))
    if job["operation"] == "predict":
        by_row = np.ascontiguousarray(x)
        seconds = min(measure_time(lambda: model.predict_proba(features))[1] for features in (x, by_row))
    leaves = sum(int(tree.get_n_leaves()) for tree in getattr(model, "estimators_", [model]))
    return {"seconds": seconds, "leaves": leaves, "fit": model.score(x, y)}


def run_lightgbm(job):
    import lightgbm

    options = job["options"]
    x, y = load_cells(job)
    settings = {"objective": "binary", "num_threads": job["threads"], "verbose": -1, "force_col_wise": True}
    if options["algorithm"] == "cart":
        depth = options["maxDepth"]
        settings.update(max_depth=depth, num_leaves=2**depth, min_data_in_leaf=1, learning_rate=1)
    else:
        settings.update(num_leaves=31, min_data_in_leaf=20, learning_rate=0.1, lambda_l2=1)
    model, seconds = measure_time(lambda: lightgbm.train(settings, lightgbm.Dataset(x, y), options.get("trees", 1)))
    if job["operation"] == "reasons":
        _, seconds = measure_time(lambda: model.predict(x, pred_contrib=True, num_threads=job["threads"]))
    leaves = sum(tree["num_leaves"] for tree in model.dump_model()["tree_info"])
    return {"seconds": seconds, "leaves": leaves, "fit": float(((model.predict(x) > 0.5) == y).mean())}


def run_pandas(job):
    import pandas

    frame, seconds = measure_time(lambda: pandas.read_csv(job["file"]))
    return {"seconds": seconds, "fit": len(frame)}


peer = {"scikit-learn": run_scikit_learn, "LightGBM": run_lightgbm, "pandas": run_pandas}[sys.argv[1]]
measurement = peer(json.loads(sys.argv[2]))
print(json.dumps({**measurement, "peakMegabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}))
