"""XGBoost and LightGBM, on labels of any kind. Their trees are saved as plain arrays."""

import json
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

import numpy as np

from dgadiag.errors import InputError
from dgadiag.models.contract import Classifier
from dgadiag.models.model_file.predictor import Predictor
from dgadiag.models.model_file.trees import Boosting, Nodes, Trees

TRIED_ROWS = 200
NOT_PLAIN = "Only plain boosted trees can be saved. Add --set train.save=false."


class Booster(Classifier):
    """Its parameters are those of the library's own classifier."""

    library_class: ClassVar[str]
    aliases: ClassVar[dict[str, Any]] = {}  # Parameters that it takes, but does not list.

    def __init__(self, **parameters: Any) -> None:
        self.parameters = parameters

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return resolve_name(self.library_class)().get_params() | self.aliases | self.parameters

    def set_params(self, **parameters: Any) -> Self:
        self.parameters = self.parameters | parameters
        return self

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.parameters)

    def check_parameters(self) -> None:
        """The library does so when it fits."""

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        X = np.asarray(X)
        parameters = dict(self.parameters)
        if isinstance(weights := parameters.get("class_weight"), dict):
            by_code = (weights.get(name, 1) for name in self.classes_.tolist())
            parameters["class_weight"] = dict(enumerate(by_code))
        self.booster_ = resolve_name(self.library_class)(**parameters).fit(X, codes)
        self.tried_ = X[:TRIED_ROWS]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.booster_.predict_proba(np.asarray(X)).astype(float)

    def freeze(self) -> Predictor:
        # With two classes there are trees for the second only, and the first scores 0.
        columns = np.eye(len(self.classes_))
        columns = columns[1:] if len(columns) == 2 else columns
        each = [
            tree._replace(values=np.outer(tree.values, columns[k])) for k, tree in self._trees()
        ]
        trees, X = Trees.of(each), self.tried_
        offsets = self._margins(X).reshape(len(X), -1) @ columns - trees.total(X)
        boosting = Boosting(trees, np.median(offsets, axis=0))
        if not np.allclose(boosting.probabilities(X), self.predict_proba(X), atol=1e-4):
            raise InputError(NOT_PLAIN)
        return Predictor([], boosting, self.classes_.tolist())

    def _trees(self) -> list[tuple[int, Nodes]]:
        """Each with the number of the score that it adds to."""
        raise NotImplementedError

    def _margins(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class XGBoost(Booster):
    library_class = "xgboost:XGBClassifier"

    def _trees(self) -> list[tuple[int, Nodes]]:
        learner = json.loads(self.booster_.get_booster().save_raw("json"))["learner"]
        model = learner["gradient_booster"].get("model", {})
        if "trees" not in model:
            raise InputError(NOT_PLAIN)
        trees = []
        for score, tree in zip(model["tree_info"], model["trees"], strict=True):
            left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
            splits = np.array(tree["split_conditions"], np.float32)  # A leaf has its value here.
            # It goes right from the split on, once the row is rounded to single precision.
            threshold = (splits.astype(float) + np.nextafter(splits, np.float32(-np.inf))) / 2
            feature = np.array(tree["split_indices"])
            trees.append((score, Nodes(left < 0, feature, threshold, left, right, splits)))
        return trees

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return self.booster_.predict(X, output_margin=True)


class LightGBM(Booster):
    library_class = "lightgbm:LGBMClassifier"
    aliases = dict.fromkeys(
        [
            "verbose",
            "verbosity",
            "max_bin",
            "min_data_in_bin",
            "min_data_in_leaf",
            "feature_fraction",
            "bagging_fraction",
            "bagging_freq",
            "lambda_l1",
            "lambda_l2",
            "min_gain_to_split",
            "path_smooth",
            "extra_trees",
            "deterministic",
            "force_col_wise",
            "force_row_wise",
            "is_unbalance",
        ]
    )

    def _trees(self) -> list[tuple[int, Nodes]]:
        model = self.booster_.booster_.dump_model()
        return [
            (number % model["num_tree_per_iteration"], _flattened(tree["tree_structure"]))
            for number, tree in enumerate(model["tree_info"])
        ]

    def _margins(self, X: np.ndarray) -> np.ndarray:
        return self.booster_.predict(X, raw_score=True)


def _flattened(root: dict[str, Any]) -> Nodes:
    nodes, rows = [root], []
    for node in nodes:  # Grows as it is walked.
        if "leaf_value" in node:
            rows.append((True, 0, 0.0, 0, 0, node["leaf_value"]))
        else:
            left = len(nodes)
            rows.append((False, node["split_feature"], node["threshold"], left, left + 1, 0.0))
            nodes += [node["left_child"], node["right_child"]]
    return Nodes(*map(np.array, zip(*rows, strict=True)))
