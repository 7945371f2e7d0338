"""A classifier that is not built in. Only its own code can run it, so skops stores it whole."""

import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from dgadiag.errors import InputError
from dgadiag.models.model_file.decider import Decider
from dgadiag.models.model_file.moved import current_name, with_current_names
from dgadiag.models.predictions import one_hot, probabilities

# scikit-learn's own, beyond those that skops trusts.
TRUSTED = {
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


@dataclass
class Foreign(Decider):
    name: str
    archive: np.ndarray  # skops' bytes. They stay bytes until `open`.
    columns: list[str]  # Empty if it was fitted on a plain array.

    @classmethod
    def of(cls, classifier: Any, columns: list[str]) -> Self:
        import skops.io

        name = f"{type(classifier).__module__}.{type(classifier).__name__}"
        try:
            archive = skops.io.dumps(classifier, compression=zipfile.ZIP_DEFLATED)
        except Exception as error:  # Its attributes can be anything.
            raise InputError(
                f"{name} cannot be saved without pickle ({type(error).__name__}). Save another "
                "model with train.save, or none with --set train.save=false."
            ) from error
        foreign = cls(name, np.frombuffer(archive, np.uint8), columns)
        foreign._classifier = classifier
        return foreign

    def open(self, trusted: Collection[str]) -> None:
        import skops.io

        archive = with_current_names(self.archive.tobytes())
        types = skops.io.get_untrusted_types(data=archive)
        unknown = sorted(set(types) - TRUSTED - set(map(current_name, trusted)))
        if unknown:
            raise InputError(
                "It holds types that dgadiag does not know. If you trust them, add "
                f"{' '.join(f'--trust {name}' for name in unknown)}, or in Python open it "
                f"with load_model(path, trusted={unknown})."
            )
        try:
            self._classifier: Any = skops.io.loads(archive, trusted=types)
        except Exception as error:
            raise InputError(
                f"Its classifier, {self.name}, does not load here ({error}). It needs that class, "
                "and the library versions that model.json inside the file lists."
            ) from error

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return probabilities(self._classifier, self._named(X), self._classifier.classes_)

    def answers(self, X: np.ndarray) -> np.ndarray:
        predicted = self._classifier.predict(self._named(X))
        return one_hot(predicted, self._classifier.classes_).argmax(axis=1)

    def _named(self, X: np.ndarray) -> np.ndarray | pd.DataFrame:
        return pd.DataFrame(X, columns=self.columns) if self.columns else X
