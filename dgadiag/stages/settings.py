"""The settings that units of several stages depend on.

After a revision is raised, its units are no longer reused. Methods and kinds of unit have theirs
where they are defined. tests/experiments/test_revisions.py fails if results change and none does.
"""

from dgadiag.config.schema import Config
from dgadiag.datasets.dataset import Dataset
from dgadiag.datasets.runs import split_of
from dgadiag.execution.units import Json
from dgadiag.models.preparation import Preparation

PROCEDURES = {
    "splits": 1,  # Outer and inner splits, and seeds.
    "features": 1,  # Derived features, cleaning and scaling.
    "smote": 2,
    "search": 1,  # The driver of every optimiser, and its spaces.
}


def revision_of(procedure: str) -> Json:
    return {f"revision.{procedure}": PROCEDURES[procedure]}


def shared_settings(dataset: Dataset, config: Config) -> Json:
    """What every unit on a data set depends on."""
    settings: Json = {"data": dataset.about["hash"], "seed": config.seed}
    if wider := dataset.about.get("wider_classes"):
        settings["data.wider_classes"] = wider
    return settings | {"split": split_of(dataset, config)}


def model_settings(dataset: Dataset, config: Config) -> Json:
    """What every unit that fits a classifier depends on."""
    return {
        **shared_settings(dataset, config),
        "data.kind": "gases" if dataset.has_gases else "table",
        "data.positive": dataset.positive,
        "features": dataset.features,
        **config.model_dump(include={"scaling", "preprocess", "scores"}),
        **revision_of("features"),
    }


def preparation_of(config: Config) -> Preparation:
    cleaning = config.preprocess.model_dump(exclude_defaults=True)
    return Preparation(config.data[0].has_gases, cleaning, config.scaling)
