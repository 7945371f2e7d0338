"""Whether a model is to be used on the fleet of its training rows, or on another."""

import numpy as np

from dgadiag.catalogue import published_names
from dgadiag.datasets.dataset import Dataset
from dgadiag.datasets.runs import Run
from dgadiag.models.calibration import Fleet


def fleet_of(run: Run) -> Fleet:
    """Public data is nobody's own fleet, except where it is tested on a part of itself."""
    dataset = run.dataset
    if run.tests_other_sources:
        return "other"
    if run.is_test.any() and not dataset.fixed_test.any():
        return "own"
    return "other" if is_public(dataset) else "own"


def is_public(dataset: Dataset) -> bool:
    """Whether any training row is from a file of the catalogue."""
    sources = {dataset.about["sources"][k] for k in np.unique(dataset.sources[~dataset.fixed_test])}
    return dataset.has_gases and bool(sources & published_names())
