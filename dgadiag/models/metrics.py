"""How good predictions are."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import f1_score, recall_score, roc_auc_score

from dgadiag.models.pipeline import one_hot


def mse(truth: np.ndarray, probabilities: np.ndarray, classes: Sequence[str]) -> float:
    """The mean, over rows and classes, of (probability - one-hot label)²."""
    return float(np.mean((probabilities - one_hot(truth, classes)) ** 2))


def scores(
    truth: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray, classes: Sequence[str]
) -> dict[str, float | None]:
    """Balanced accuracy and AUC (one against the rest) average over the classes in `truth`."""
    targets = one_hot(truth, classes)
    present = targets.any(axis=0)
    auc = None
    if present.sum() > 1:
        auc = float(roc_auc_score(targets[:, present], probabilities[:, present]))
    recall = recall_score(truth, predicted, labels=np.unique(truth), average="macro")
    return {
        "accuracy": float(np.mean(truth == predicted)),
        "balanced_accuracy": float(recall),
        "macro_f1": float(f1_score(truth, predicted, average="macro")),
        "auc": auc,
        "mse": mse(truth, probabilities, classes),
    }


def set_scores(truth: np.ndarray, sets: np.ndarray, classes: Sequence[str]) -> dict[str, float]:
    """How often a prediction set (row, class) holds the truth, and its mean size."""
    covered = (sets * one_hot(truth, classes)).sum(axis=1)
    return {"set_coverage": float(covered.mean()), "set_size": float(sets.sum(axis=1).mean())}
