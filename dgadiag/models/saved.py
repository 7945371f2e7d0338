"""The model file: a zip of model.json, which describes it, and the pipeline in skops' format.

Neither holds code. Loading builds only the types listed here and those that skops trusts.
"""

import json
import os
import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dgadiag.data.names import GASES
from dgadiag.errors import InputError
from dgadiag.files import replacing
from dgadiag.models.calibration import Calibration

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

FORMAT = 1
ABOUT, PIPELINE = "model.json", "pipeline.skops"
LARGEST_BYTES = 2**31
TRUSTED = {
    "dgadiag.data.cleaning.Cleaner",
    "dgadiag.data.scaling.Scaler",
    "dgadiag.models.calibration.Calibration",
    "dgadiag.models.dendritic.DendriticCellClassifier",
    "dgadiag.models.ensemble.classifier.EnsembleClassifier",
    "dgadiag.models.ensemble.familiar.Familiar",
    "dgadiag.models.grouping.GroupingDCAClassifier",
    "dgadiag.models.lstm.classifier.LSTMClassifier",
    "dgadiag.models.lstm.sequence.Sequencer",
    "dgadiag.models.pipeline.Features",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.metrics._dist_metrics.ChebyshevDistance64",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.metrics._dist_metrics.MinkowskiDistance64",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
}


@dataclass(frozen=True)
class Model:
    """A trained model. It takes a table as `read_samples` gives it."""

    pipeline: "Pipeline"
    about: dict[str, Any]

    @property
    def columns(self) -> list[str]:
        return self.about["columns"]

    @property
    def classes(self) -> list[str]:
        return self.about["classes"]

    @property
    def calibration(self) -> Calibration | None:
        """A laboratory's, or else the one that the classifier made from its training rows."""
        return self._laboratory_calibration or getattr(self.pipeline[-1], "calibration_", None)

    @property
    def calibrated_on(self) -> str:
        if self._laboratory_calibration:
            return self.about["calibrated_on"]
        return self.about.get("data", {}).get("name", "its training data")

    def predict(self, samples: pd.DataFrame) -> np.ndarray:
        if self._laboratory_calibration:
            return np.array(self.classes)[self.predict_proba(samples).argmax(axis=1)]
        return self.pipeline.predict(self._checked(samples))

    def predict_proba(self, samples: pd.DataFrame) -> np.ndarray:
        """One column for each of `classes`."""
        own, adapted = self.own_probabilities(samples), self._laboratory_calibration
        return adapted.probabilities(own) if adapted else own

    def predict_sets(self, samples: pd.DataFrame) -> np.ndarray:
        """True for the `classes` in each row's 90% set."""
        if not self.calibration:
            raise InputError("The model has no calibration. `dgadiag calibrate` gives it one.")
        return self.calibration.sets(self.predict_proba(samples))

    def own_probabilities(self, samples: pd.DataFrame) -> np.ndarray:
        """As the model was trained, before any laboratory's calibration."""
        from dgadiag.models.pipeline import probabilities

        return probabilities(self.pipeline, self._checked(samples), self.classes)

    def unusual(self, samples: pd.DataFrame) -> np.ndarray | None:
        """Which samples are unlike the training rows; None if the model keeps no such record."""
        return self._familiar.unusual(self._inputs(samples)) if self._familiar else None

    def seen(self, samples: pd.DataFrame) -> np.ndarray | None:
        """Which samples are training rows; None if the model keeps no such record."""
        return self._familiar.seen(self._inputs(samples)) if self._familiar else None

    @property
    def _laboratory_calibration(self) -> Calibration | None:
        return Calibration(**self.about["calibration"]) if "calibration" in self.about else None

    @property
    def _familiar(self) -> Any:
        return getattr(self.pipeline[-1], "familiar_", None)

    def _inputs(self, samples: pd.DataFrame) -> np.ndarray:
        return np.asarray(self.pipeline[:-1].transform(self._checked(samples)))

    def _checked(self, samples: pd.DataFrame) -> pd.DataFrame:
        if lacking := [
            name for name in self.columns if name not in getattr(samples, "columns", ())
        ]:
            raise InputError(
                f"The model needs the columns {', '.join(lacking)}. Give it a table from "
                "read_samples, which finds them by name."
            )
        if hasattr(self.pipeline[0], "means_"):  # Trained on a table, whose gaps it fills.
            return samples
        if gaps := [name for name in self.columns if samples[name].isna().any()]:
            raise InputError(f"Some rows lack {', '.join(gaps)}. Drop them, or fill them in.")
        gases = [name for name in self.columns if name in GASES]
        if negative := [gas for gas in gases if (samples[gas] < 0).any()]:
            raise InputError(f"Some rows have negative {', '.join(negative)}. Correct them.")
        return samples


def packed(pipeline: "Pipeline") -> bytes:
    import skops.io

    return skops.io.dumps(pipeline, compression=zipfile.ZIP_DEFLATED)


def write_model(path: Path, about: dict[str, Any], pipeline: bytes) -> None:
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(ABOUT, json.dumps({"format": FORMAT, **about}, indent=2))
        archive.writestr(PIPELINE, pipeline)


def load_model(path: str | os.PathLike[str], *, trusted: Collection[str] = ()) -> Model:
    """Open a model.dgadiag. `trusted` names further types, such as your own classifier's."""
    import skops.io

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_BYTES:
                raise InputError(f"{path} unpacks to more than 2 GiB, the limit for a model.")
            about = json.loads(archive.read(ABOUT))
            if about["format"] > FORMAT:
                raise InputError(f"{path} was written by a newer dgadiag. Upgrade to open it.")
            pipeline = archive.read(PIPELINE)
        types = skops.io.get_untrusted_types(data=pipeline)
        if foreign := sorted(set(types) - TRUSTED - set(trusted)):
            raise InputError(
                f"{path} holds types that dgadiag does not know. If you trust them, open it in "
                f"Python with load_model(path, trusted={foreign})."
            )
        return _working(Model(skops.io.loads(pipeline, trusted=types), about))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot open the model {path}: {error.strerror}.") from None
    except Exception as error:  # Damage shows in many ways.
        raise InputError(
            f"{path} is damaged or is not a dgadiag model ({error}). If it is a damaged one, "
            "`dgadiag report` on its results folder writes it again."
        ) from error


def _working(model: Model) -> Model:
    """Tries the model, so that a description which does not fit it fails now and not in use."""
    model.predict_proba(pd.DataFrame(1.0, index=[0], columns=list(model.columns)))
    return model
