"""From a fitted pipeline to the plain numbers that predict as it does."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from dgadiag.dga.names import KEY_GASES
from dgadiag.estimators import library_of
from dgadiag.models.committee import Committee
from dgadiag.models.contract import Classifier
from dgadiag.models.fingerprints import Fingerprints
from dgadiag.models.model_file.foreign import Foreign
from dgadiag.models.model_file.predictor import CONVERTERS, Mean, Predictor
from dgadiag.models.model_file.probe import TOLERANCE
from dgadiag.models.predictions import probabilities

TRIED_ROWS = 1000


def freeze(pipeline: Pipeline, training: pd.DataFrame) -> Predictor:
    """The result recognises the `training` rows."""
    predictor = _converted(pipeline, training)
    if predictor.familiar and set(KEY_GASES) <= set(predictor.familiar.columns):
        return predictor
    return replace(predictor, fingerprints=Fingerprints.of(training))


def _converted(pipeline: Pipeline, samples: pd.DataFrame) -> Predictor:
    """The conversion is tried on `samples`. A classifier that it does not suit is stored whole."""
    tried = samples.iloc[:: len(samples) // TRIED_ROWS + 1]
    own = _freeze_classifier(pipeline[-1], pipeline[:-1].transform(tried))
    return replace(own, steps=[*(step.freeze() for _, step in pipeline.steps[:-1]), *own.steps])


def _freeze_classifier(classifier: Any, X: Any) -> Predictor:
    classes, name = classifier.classes_.tolist(), type(classifier).__name__
    columns = list(getattr(X, "columns", ()))
    if isinstance(classifier, Committee):
        members = [_freeze_classifier(member, X) for member in classifier.fitted_]
        return Predictor([], Mean(columns, members), classes)
    # A subclass may predict in any way, so only the very classes are converted.
    if library_of(classifier) == "dgadiag" and isinstance(classifier, Classifier):
        return classifier.freeze()
    if library_of(classifier) == "sklearn" and name in CONVERTERS:
        with suppress(AttributeError):  # A later scikit-learn may keep its numbers elsewhere.
            decider = CONVERTERS[name](classifier)
            expected = probabilities(classifier, X, classes)
            if np.allclose(decider.probabilities(np.asarray(X)), expected, rtol=0, atol=TOLERANCE):
                return Predictor([], decider, classes)
    return Predictor([], Foreign.of(classifier, columns), classes)
