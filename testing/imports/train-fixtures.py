"""Trains models with the real libraries, and records what each predicts for rows on and around its thresholds.

Usage: train-fixtures.py OUTPUT_DIRECTORY. For each case it writes NAME.model, and NAME.json with the rows and the
predictions. A case that must be refused has only NAME.model.
"""

import json
import pickle
import sys
import warnings
from pathlib import Path

import joblib
import lightgbm as lgb
import numpy as np
import onnxruntime
import pandas as pd
import xgboost as xgb
from onnx import TensorProto, helper, numpy_helper
from skl2onnx import to_onnx
from sklearn import ensemble, linear_model, preprocessing, tree
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

warnings.simplefilter("ignore")
OUTPUT_DIRECTORY = Path(sys.argv[1])
ROW_COUNT = 1500
NUMBERS = ["age", "monthly spend", "visits", "balance"]
random = np.random.default_rng(1)

frame = pd.DataFrame({
    "age": random.integers(18, 80, ROW_COUNT).astype(float),
    "monthly spend": np.where(random.random(ROW_COUNT) < 0.15, np.nan, random.lognormal(3, 1, ROW_COUNT)),
    "visits": random.poisson(1, ROW_COUNT).astype(float),
    "balance": np.where(random.random(ROW_COUNT) < 0.3, 0, random.normal(0, 100, ROW_COUNT)),
    "plan": pd.Categorical(random.choice(["basic", "plus", "prémium", "o'neil, jr", None], ROW_COUNT)),
    "store": pd.Categorical(random.integers(0, 45, ROW_COUNT) * 10),
})
signal = (
    (frame["age"] > 40) * 1.0 - frame["monthly spend"].isna() + np.log1p(frame["monthly spend"].fillna(0)) / 3
    - (frame["visits"] == 0) + (frame["balance"] == 0) + frame["balance"] / 100 + (frame["plan"] == "prémium") * 1.5
    - frame["plan"].isna() + (frame["store"].astype(int) % 30 == 0) + random.normal(0, 0.5, ROW_COUNT)
).to_numpy()
TARGETS = {
    "binary": (signal > np.quantile(signal, 0.7)).astype(int),
    "multiclass": np.digitize(signal, np.quantile(signal, [0.3, 0.7])),
    "regression": signal,
    "count": random.poisson(np.exp(signal / 3)) + 0.5,
}
codes = frame.assign(plan=frame["plan"].cat.codes.replace(-1, np.nan), store=frame["store"].cat.codes).astype(float)
complete = frame[NUMBERS].fillna(1)
frame.assign(churn=np.where(TARGETS["binary"], "yes", "no"), tier=np.array(["a", "b", "c"])[TARGETS["multiclass"]], value=signal).to_csv(
    OUTPUT_DIRECTORY / "training.csv", index=False)


def list_neighbors(threshold):
    """The threshold, the float32 numbers around it, the midpoints between those, and the float64 numbers around each."""
    single = np.float32(threshold)
    singles = [float(np.nextafter(single, np.float32(direction))) for direction in (-np.inf, np.inf)]
    centers = [threshold, float(single), *singles, *[(float(single) + other) / 2 for other in singles]]
    return [value for center in centers for value in (center, np.nextafter(center, -np.inf), np.nextafter(center, np.inf))]


def create_rows(training, thresholds, unseen=None, has_missing=True):
    """Training rows in which two cells in five are replaced by a value at a threshold, by 0, or by a missing or unseen one."""
    rows = training.sample(1200, replace=True, random_state=1).reset_index(drop=True).astype(object)
    for name in rows.columns:
        near = [value for threshold in thresholds.get(name, []) if abs(threshold) < 1e30 for value in list_neighbors(threshold)]
        special = (unseen or {}).get(name, [0.0] if near else []) + ([np.nan] if has_missing else [])
        for values, fraction in ((near, 0.3), (special, 0.1)):
            selected = np.flatnonzero(random.random(len(rows)) < fraction) if values else []
            rows.loc[selected, name] = pd.Series([values[random.integers(len(values))] for _ in selected], selected, object)
    return rows.astype({name: "category" if dtype == "category" else object if dtype == object else float for name, dtype in training.dtypes.items()})


def write_case(name, rows, predictions, **extras):
    cells = {column: [None if pd.isna(cell) else cell for cell in rows[column].tolist()] for column in rows.columns}
    document = {"columns": cells, "predictions": np.asarray(predictions, float).reshape(len(rows), -1).tolist(), **extras}
    (OUTPUT_DIRECTORY / f"{name}.json").write_text(json.dumps(document))


def get_model_path(name):
    return OUTPUT_DIRECTORY / f"{name}.model"


def train_lightgbm(name, target, parameters, data=frame, **dataset_options):
    defaults = {"verbose": -1, "num_leaves": 12, "num_threads": 1, "min_data_per_group": 10, "learning_rate": 0.3}
    booster = lgb.train({**defaults, **parameters}, lgb.Dataset(data, TARGETS[target], **dataset_options), 12)
    booster.save_model(get_model_path(name))
    return booster


def write_lightgbm_case(name, target, parameters, data=frame, unseen=None, **dataset_options):
    booster = train_lightgbm(name, target, parameters, data, **dataset_options)
    splits = booster.trees_to_dataframe().query("decision_type == '<='")
    thresholds = {
        column: splits[splits["split_feature"] == column.replace(" ", "_")]["threshold"].astype(float).unique().tolist()
        for column in data.columns if data[column].dtype != "category"
    }
    rows = create_rows(data, thresholds, unseen or {"plan": ["enterprise"], "store": [5, 9990]})
    if parameters.get("zero_as_missing"):
        # The documented exception: of the numbers below 1e-35, only 0 and the thresholds themselves are missing.
        bound = float(np.float32(1e-35))
        rows[NUMBERS] = rows[NUMBERS].mask(rows[NUMBERS].abs() < bound, 0)
    write_case(name, rows, booster.predict(rows), contributions=booster.predict(rows[:20], pred_contrib=True).tolist(),
               gains=booster.feature_importance("gain").tolist())


def create_matrix(data, label=None):
    return xgb.DMatrix(data, label, enable_categorical=True)


def train_xgboost(name, target, parameters, data=frame):
    booster = xgb.train({"max_depth": 4, "nthread": 1, **parameters}, create_matrix(data, TARGETS[target]), 10)
    get_model_path(name).write_bytes(booster.save_raw("json"))
    return booster


def list_xgboost_thresholds(name, data):
    booster = json.loads(get_model_path(name).read_text())["learner"]["gradient_booster"]
    thresholds = {}
    for member in booster.get("gbtree", booster)["model"]["trees"]:
        for left, feature, condition, kind in zip(*[member[key] for key in ("left_children", "split_indices", "split_conditions", "split_type")]):
            if left >= 0 and kind == 0:
                thresholds.setdefault(data.columns[feature], []).append(condition)
    return thresholds


def write_xgboost_case(name, target, parameters, data=frame):
    booster = train_xgboost(name, target, parameters, data)
    # XGBoost rejects a label that it was not trained on; see the case with integer codes.
    rows = create_rows(data, list_xgboost_thresholds(name, data)).astype(data.dtypes)
    gains = booster.get_score(importance_type="total_gain") if name == "xgboost-binary" else None
    extras = gains and {"gains": [gains.get(column, 0) for column in data.columns],
                        "contributions": booster.predict(create_matrix(rows[:20]), pred_contribs=True).tolist()}
    write_case(name, rows, booster.predict(create_matrix(rows)), **(extras or {}))


def write_onnx_case(name, model, data, thresholds=None, unseen=None, has_missing=True):
    get_model_path(name).write_bytes(model.SerializeToString())
    if thresholds is None:
        node = next(node for node in model.graph.node if node.op_type.startswith("TreeEnsemble"))
        attributes = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
        splits = list(zip(attributes["nodes_featureids"], attributes["nodes_values"]))
        thresholds = {column: [value for feature, value in splits if feature == index] for index, column in enumerate(data.columns)}
    rows = create_rows(data, thresholds, unseen, has_missing)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    types = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(int64)": np.int64, "tensor(string)": object}
    inputs = session.get_inputs()
    parts = [rows] if len(inputs) == 1 else [rows[[column]] for column in rows.columns]
    feeds = {item.name: (part.fillna("") if item.type == "tensor(string)" else part).to_numpy(types[item.type]) for item, part in zip(inputs, parts)}
    output = session.run(None, feeds)[-1]
    output = np.array([list(row.values()) for row in output] if isinstance(output, list) else output)
    # For a forest of two classes, ONNX Runtime 1.26 returns -p in place of 1 - p.
    write_case(name, rows, output[:, 1] if output.shape[1] == 2 else output)


def convert_estimator(estimator, target, dtype=np.float32, **options):
    return to_onnx(estimator.fit(complete.to_numpy(dtype), target), complete[:1].to_numpy(dtype), **options)


def create_onnx_model(operator, opset, element_type, **attributes):
    node = helper.make_node(operator, ["X"], ["Y"], domain="ai.onnx.ml", **attributes)
    graph = helper.make_graph([node], "model", [helper.make_tensor_value_info("X", element_type, [None, 3])],
                              [helper.make_tensor_value_info("Y", element_type, [None, None])])
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid("ai.onnx.ml", opset)])


def write_lightgbm_cases():
    write_lightgbm_case("lightgbm-binary", "binary", {"objective": "binary"})
    write_lightgbm_case("lightgbm-sigmoid", "binary", {"objective": "binary", "sigmoid": 0.7})
    write_lightgbm_case("lightgbm-cross-entropy", "binary", {"objective": "cross_entropy"})
    write_lightgbm_case("lightgbm-multiclass", "multiclass", {"objective": "multiclass", "num_class": 3})
    write_lightgbm_case("lightgbm-regression", "regression", {"objective": "regression"})
    write_lightgbm_case("lightgbm-quantile", "regression", {"objective": "quantile", "alpha": 0.8})
    write_lightgbm_case("lightgbm-poisson", "count", {"objective": "poisson"})
    write_lightgbm_case("lightgbm-tweedie", "count", {"objective": "tweedie"})
    write_lightgbm_case("lightgbm-ranking", "multiclass", {"objective": "lambdarank"}, group=[30] * 50)
    write_lightgbm_case("lightgbm-zero-missing", "binary", {"objective": "binary", "zero_as_missing": True})
    write_lightgbm_case("lightgbm-no-missing", "binary", {"objective": "binary", "use_missing": False})
    write_lightgbm_case("lightgbm-dart", "binary", {"objective": "binary", "boosting": "dart", "drop_rate": 0.5})
    bagging = {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.6}
    write_lightgbm_case("lightgbm-forest", "multiclass", {"objective": "multiclass", "num_class": 3, **bagging})
    write_lightgbm_case("lightgbm-stump", "regression", {"objective": "regression", "min_gain_to_split": 1e9})
    write_lightgbm_case("lightgbm-codes", "binary", {"objective": "binary"}, codes, {"plan": [-1, 7], "store": [-3, 45, 1000]},
                        categorical_feature=["plan", "store"])
    banded = frame.assign(age=pd.cut(frame["age"], [0, 30, 40, 60, 99], labels=["young", "adult", "middle", "old"]))
    write_lightgbm_case("lightgbm-ordered", "binary", {"objective": "binary"}, banded, {"age": ["child"]})
    train_lightgbm("refused-linear-tree", "regression", {"linear_tree": True}, complete)
    train_lightgbm("refused-sqrt", "count", {"reg_sqrt": True})
    booster = train_lightgbm("refused-one-vs-all", "multiclass", {"objective": "multiclassova", "num_class": 3})
    train_lightgbm("refused-custom", "regression", {"objective": lambda scores, data: (scores - data.get_label(), np.ones(len(scores)))})
    get_model_path("refused-lightgbm-dump").write_text(json.dumps(booster.dump_model()))
    get_model_path("refused-pickle").write_bytes(pickle.dumps(booster))
    joblib.dump(booster, get_model_path("refused-joblib"), compress=3)


def write_xgboost_cases():
    write_xgboost_case("xgboost-binary", "binary", {"objective": "binary:logistic"})
    write_xgboost_case("xgboost-multiclass", "multiclass", {"objective": "multi:softprob", "num_class": 3})
    write_xgboost_case("xgboost-vector-leaves", "multiclass", {"objective": "multi:softprob", "num_class": 3, "multi_strategy": "multi_output_tree"}, frame[NUMBERS])
    write_xgboost_case("xgboost-regression", "regression", {"objective": "reg:squarederror"})
    write_xgboost_case("xgboost-absolute", "regression", {"objective": "reg:absoluteerror"})
    write_xgboost_case("xgboost-base-score", "binary", {"objective": "reg:logistic", "base_score": 0.9})
    write_xgboost_case("xgboost-poisson", "count", {"objective": "count:poisson"})
    write_xgboost_case("xgboost-gamma", "count", {"objective": "reg:gamma"})
    write_xgboost_case("xgboost-dart", "binary", {"objective": "binary:logistic", "booster": "dart", "rate_drop": 0.4})
    write_xgboost_case("xgboost-forest", "multiclass", {"objective": "multi:softprob", "num_class": 3, "num_parallel_tree": 2, "subsample": 0.7})
    write_xgboost_case("xgboost-pruned", "regression", {"tree_method": "exact", "gamma": 8}, frame[NUMBERS])

    types = {"feature_types": ["q"] * 4 + ["c"] * 2, "enable_categorical": True}
    booster = xgb.train({"objective": "binary:logistic", "max_depth": 4}, xgb.DMatrix(codes.to_numpy(), TARGETS["binary"], **types), 10)
    get_model_path("xgboost-codes").write_bytes(booster.save_raw("json"))
    rows = create_rows(codes, list_xgboost_thresholds("xgboost-codes", codes), {"plan": [7], "store": [45, 1000]})
    write_case("xgboost-codes", rows, booster.predict(xgb.DMatrix(rows.to_numpy(), **types)))

    stopped = xgb.XGBClassifier(learning_rate=0.9, early_stopping_rounds=5, n_jobs=1)
    stopped.fit(complete[:300], TARGETS["binary"][:300], eval_set=[(complete[300:], TARGETS["binary"][300:])], verbose=False)
    stopped.save_model(OUTPUT_DIRECTORY / "stopped.json")
    (OUTPUT_DIRECTORY / "stopped.json").rename(get_model_path("xgboost-early-stopping"))
    write_case("xgboost-early-stopping", complete, stopped.predict_proba(complete))

    train_xgboost("refused-gblinear", "regression", {"booster": "gblinear"}, complete)
    train_xgboost("refused-quantiles", "regression", {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9]})
    booster = train_xgboost("refused-cox", "count", {"objective": "survival:cox"})
    get_model_path("refused-ubjson").write_bytes(booster.save_raw("ubj"))
    booster.dump_model(get_model_path("refused-xgboost-dump"), dump_format="json")


def write_onnx_cases():
    words = np.array(["low", "middle", "top"])[TARGETS["multiclass"]]
    small = {"n_estimators": 8, "max_depth": 4, "random_state": 1}
    for name, estimator, target in [
        ("tree", tree.DecisionTreeClassifier(max_depth=4, random_state=1), np.where(TARGETS["binary"], "yes", "no")),
        ("regression-tree", tree.DecisionTreeRegressor(max_depth=4, random_state=1), signal),
        ("forest-binary", ensemble.RandomForestClassifier(**small), TARGETS["binary"]),
        ("forest-multiclass", ensemble.ExtraTreesClassifier(**small), words),
        ("forest-regression", ensemble.RandomForestRegressor(**small), signal),
        ("boosting-binary", ensemble.GradientBoostingClassifier(**small), TARGETS["binary"]),
        ("boosting-multiclass", ensemble.GradientBoostingClassifier(**small), words),
        ("boosting-regression", ensemble.GradientBoostingRegressor(**small), signal),
    ]:
        write_onnx_case(f"onnx-{name}", convert_estimator(estimator, target), complete)

    forest = ensemble.RandomForestClassifier(**small)
    get_model_path("onnx-scikit-learn").write_bytes(convert_estimator(forest, TARGETS["binary"]).SerializeToString())
    write_case("onnx-scikit-learn", complete, forest.predict_proba(complete.to_numpy()))

    mixed = frame.astype({**dict.fromkeys(NUMBERS, np.float32), "store": np.int64}).assign(plan=frame["plan"].astype(object).fillna("basic").astype(object))
    scaler = make_pipeline(SimpleImputer(), preprocessing.StandardScaler())
    encoders = [("scaled", scaler, NUMBERS[:3]), ("one-hot", preprocessing.OneHotEncoder(handle_unknown="ignore"), ["plan"]),
                ("codes", preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), ["plan"]),
                ("kept", "passthrough", ["balance"]), ("stores", preprocessing.OneHotEncoder(handle_unknown="ignore"), ["store"])]
    pipeline = make_pipeline(ColumnTransformer(encoders, sparse_threshold=0), ensemble.GradientBoostingClassifier(**small)).fit(mixed, TARGETS["binary"])
    fitted = pipeline[0].named_transformers_["scaled"][1]
    members = [member.tree_ for member in pipeline[1].estimators_[:, 0]]
    thresholds = {column: [threshold * fitted.scale_[index] + fitted.mean_[index] for member in members for threshold in member.threshold[member.feature == index]]
                  for index, column in enumerate(NUMBERS[:3])}
    model = to_onnx(pipeline, mixed[:1])
    missing = {column: [np.nan] for column in NUMBERS}
    write_onnx_case("onnx-pipeline", model, mixed, thresholds, {**missing, "plan": ["enterprise", np.nan], "store": [5]}, has_missing=False)

    data = codes[["balance", "monthly spend", "store"]]
    thresholds = {"balance": [0, -20.1, 35.3], "monthly spend": [12.7, 30]}
    modes = ["BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_EQ", "BRANCH_NEQ"]
    write_onnx_case("onnx-modes", create_onnx_model(
        "TreeEnsembleRegressor", 3, TensorProto.FLOAT, n_targets=1, aggregate_function="AVERAGE", base_values=[0.25],
        nodes_treeids=[0] * 7 + [1] * 6, nodes_nodeids=[*range(7), *range(6)],
        nodes_modes=modes[:3] + ["LEAF"] * 4 + modes[3:] + ["LEAF"] * 3, nodes_featureids=[0, 1, 0, 0, 0, 0, 0, 2, 2, 2, 0, 0, 0],
        nodes_values=[0.0, 12.7, 35.3, 0, 0, 0, 0, 3, 7, 9, 0, 0, 0], nodes_truenodeids=[1, 3, 5, 0, 0, 0, 0, 3, 3, 4, 0, 0, 0],
        nodes_falsenodeids=[2, 4, 6, 0, 0, 0, 0, 1, 2, 5, 0, 0, 0], nodes_missing_value_tracks_true=[1, 1] + [0] * 11,
        target_treeids=[0] * 4 + [1] * 3, target_nodeids=[3, 4, 5, 6, 3, 4, 5], target_ids=[0] * 7, target_weights=[1.0, 2, 3, 4, 10, 20, 30],
    ), data, thresholds, {"store": [99]})
    create_tensor = lambda values, dtype=np.float64: numpy_helper.from_array(np.array(values, dtype))
    write_onnx_case("onnx-opset-5", create_onnx_model(
        "TreeEnsemble", 5, TensorProto.DOUBLE, n_targets=1, tree_roots=[0, 3], nodes_modes=create_tensor([0, 6, 1, 3], np.uint8),
        nodes_featureids=[0, 2, 1, 1], nodes_splits=create_tensor([-20.1, 0, 30, 12.7]), membership_values=create_tensor([3, 7, 11, np.nan]),
        nodes_truenodeids=[1, 0, 2, 4], nodes_trueleafs=[0, 1, 1, 1], nodes_falsenodeids=[2, 1, 3, 5], nodes_falseleafs=[0, 1, 1, 1],
        nodes_missing_value_tracks_true=[1, 0, 0, 1], leaf_targetids=[0] * 6, leaf_weights=create_tensor([1, 2, 3, 4, 10, 20]),
    ), data, thresholds, {"store": [99]})

    boosting = ensemble.GradientBoostingClassifier(**small)
    for name, model in [
        ("logistic", convert_estimator(linear_model.LogisticRegression(), TARGETS["binary"])),
        ("adaboost", convert_estimator(ensemble.AdaBoostClassifier(n_estimators=3), TARGETS["binary"])),
        ("normalizer", convert_estimator(make_pipeline(preprocessing.Normalizer(), boosting), TARGETS["binary"])),
        ("raw-scores", convert_estimator(boosting, TARGETS["binary"], options={"raw_scores": True})),
        ("two-targets", convert_estimator(tree.DecisionTreeRegressor(max_depth=2), np.c_[signal, -signal])),
    ]:
        get_model_path(f"refused-{name}").write_bytes(model.SerializeToString())


write_lightgbm_cases()
write_xgboost_cases()
write_onnx_cases()
