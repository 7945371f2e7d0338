"""The classifiers that a config can name, with the paper's parameters (Table 9)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from dgadiag.errors import InputError, described, require_known
from dgadiag.estimators import Estimator
from dgadiag.libraries import require_modules
from dgadiag.optimizers import Choice, Range
from dgadiag.plugins import look_up


@dataclass(frozen=True)
class ModelKind:
    estimator: str  # An import path, so that naming a model imports nothing.
    parameters: Mapping[str, Any] = field(default_factory=dict)
    tune: Mapping[str, Range | Choice] = field(default_factory=dict)
    # Axes for a baseline, which is tuned only where a config names it as OPTIMISER+MODEL.
    tune_on_request: Mapping[str, Range | Choice] = field(default_factory=dict)
    copies: str | None = None  # The parameter that says how many copies it averages.
    requires: tuple[str, ...] = ()  # Modules that are not always installed.
    revision: int = 1  # Raised by any change that can alter its results.


def _network(name: str) -> ModelKind:
    return ModelKind(
        f"dgadiag.models.lstm:{name}",
        {"attention": True, "networks": 15},
        tune={
            "population": Range(12, 60),  # Na
            "bits": Range(3, 8),  # Le
            "champions": Range(2, 10),  # Wa
            "epochs": Range(50, 200),  # Te
            "learning_rate": Range(0.02, 0.15, log=True),
            "weight_decay": Range(0.05, 1.0, log=True),
            "noise": Range(0.05, 0.4),
            "smoothing": Range(0.0, 0.15),
        },
        copies="networks",
        requires=("tensorflow",),
        revision=2,
    )


MODELS = {
    "lstm": _network("LSTMClassifier"),
    "gru": _network("GRUClassifier"),
    "cnn": _network("CNNClassifier"),
    "ensemble": ModelKind("dgadiag.models.ensemble:EnsembleClassifier", revision=3),
    "mlp": ModelKind(
        "sklearn.neural_network:MLPClassifier",
        {
            "hidden_layer_sizes": 20,
            "learning_rate_init": 0.007,
            "beta_1": 0.6,
            "beta_2": 0.899,
            "epsilon": 1e-6,
            "validation_fraction": 0.1,
        },
    ),
    "knn": ModelKind(
        "sklearn.neighbors:KNeighborsClassifier", {"n_neighbors": 3, "leaf_size": 20, "p": 2}
    ),
    "rf": ModelKind(
        "sklearn.ensemble:RandomForestClassifier",
        {
            "n_estimators": 40,
            "min_samples_leaf": 1,
            "min_samples_split": 2,
            "min_weight_fraction_leaf": 0.0,
        },
        tune_on_request={"max_features": Range(0.05, 1.0), "min_samples_leaf": Range(1, 8)},
    ),
    "nb": ModelKind("sklearn.naive_bayes:GaussianNB"),
    "svm": ModelKind(
        "sklearn.svm:SVC",
        tune={"C": Range(2.0**-5, 2.0**15, log=True), "gamma": Range(2.0**-15, 2.0**3, log=True)},
    ),
    "tree": ModelKind("sklearn.tree:DecisionTreeClassifier"),
    "extra-trees": ModelKind("sklearn.ensemble:ExtraTreesClassifier"),
    # Early stopping would split the rows without regard to their groups.
    "boosting": ModelKind(
        "sklearn.ensemble:HistGradientBoostingClassifier", {"early_stopping": False}
    ),
    "xgboost": ModelKind("dgadiag.models.boosters:XGBoost", {"n_jobs": 1}, requires=("xgboost",)),
    "lightgbm": ModelKind(
        "dgadiag.models.boosters:LightGBM", {"n_jobs": 1, "verbose": -1}, requires=("lightgbm",)
    ),
    "dca": ModelKind("dgadiag.models.dendritic.classifier:DendriticCellClassifier"),
    "gga-dca": ModelKind("dgadiag.models.dendritic.grouping:GroupingDCAClassifier"),
}
# By their import paths these need the same care for labels and for saving.
SYNONYMS = {"xgboost.XGBClassifier": "xgboost", "lightgbm.LGBMClassifier": "lightgbm"}


def model_kind(name: str) -> ModelKind:
    name = SYNONYMS.get(name.replace(":", "."), name)
    found = look_up("model", name, MODELS)
    if isinstance(found, ModelKind):
        return found
    if not all(hasattr(found, method) for method in ("fit", "predict", "get_params")):
        raise InputError(f"{name!r} is not a scikit-learn classifier class.")
    parent = built_in_parent(name)
    return ModelKind(name, copies=MODELS[parent].copies if parent else None)


def built_in_parent(name: str) -> str | None:
    """The built-in model that `name` is, or whose class is its nearest base."""
    name = SYNONYMS.get(name.replace(":", "."), name)
    if name in MODELS:
        return name
    for base in getattr(look_up("model", name, MODELS), "__mro__", ()):
        for parent, kind in MODELS.items():
            module, _, class_name = kind.estimator.partition(":")
            if base.__name__ == class_name and base.__module__.startswith(module):
                return parent
    return None


def new_classifier(name: str, parameters: Mapping[str, Any], **if_taken: Any) -> Any:
    """An unfitted classifier. Raises InputError for a parameter or a value that it lacks.

    `if_taken` holds defaults, such as `random_state`, for those classifiers that have them.
    """
    kind = model_kind(name)
    try:
        classifier = resolve_name(kind.estimator)()
    except TypeError as error:
        raise InputError(
            f"Every parameter of {name!r} needs a default: {described(error)}"
        ) from None
    try:
        known = classifier.get_params()
    except ImportError:
        require_modules(kind.requires)
        raise
    require_known(f"parameter of {name}:", parameters, known)
    if not isinstance(classifier, Estimator):  # Its `scaling`, say, may mean something else.
        known = known.keys() & {"random_state"}
    taken = {key: value for key, value in if_taken.items() if key in known}
    classifier.set_params(**{**taken, **kind.parameters, **parameters})
    if isinstance(classifier, Estimator):
        classifier.check_parameters()
    elif hasattr(classifier, "_parameter_constraints"):
        try:
            classifier._validate_params()
        except ValueError as error:
            raise InputError(str(error)) from None
    return classifier
