"""Decision trees, forests and boosted trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import softmax

from dgadiag.models.model_file.decider import Decider

PATHS_AT_ONCE = 2**15  # Few enough to stay in the processor's cache.


class Nodes(NamedTuple):
    """One tree, root first."""

    is_leaf: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    values: np.ndarray  # (node, class)


@dataclass(frozen=True)
class Trees:
    """The nodes of many trees, end to end. A row goes right if it is above the threshold."""

    roots: np.ndarray
    feature: np.ndarray  # -1 at a leaf.
    threshold: np.ndarray
    children: np.ndarray  # (node, side)
    values: np.ndarray  # (node, class)

    @classmethod
    def of(cls, trees: Sequence[Nodes]) -> Self:
        sizes = [len(tree.is_leaf) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        nodes = Nodes(*map(np.concatenate, zip(*trees, strict=True)))
        children = np.column_stack([nodes.left, nodes.right]) + np.repeat(roots, sizes)[:, None]
        feature = np.where(nodes.is_leaf, -1, nodes.feature)
        values = np.where(nodes.is_leaf[:, None], nodes.values, 0)
        return cls(roots, feature, nodes.threshold, children, values)

    def __post_init__(self) -> None:
        forks = np.flatnonzero(self.feature >= 0)
        if (self.children[forks] <= forks[:, None]).any():
            raise ValueError("a tree has a loop")

    def total(self, X: np.ndarray) -> np.ndarray:
        """For each row, the sum of its leaves' values."""
        total = np.zeros((len(X), self.values.shape[1]))
        for leaves in self._leaves(X):
            total += self.values.take(leaves, axis=0)
        return total

    def _leaves(self, X: np.ndarray) -> Iterator[np.ndarray]:
        """Tree by tree. The paths of several descend together, and those that end drop out."""
        cells, children = np.ravel(X), self.children.ravel()
        together = max(1, PATHS_AT_ONCE // len(X))
        for first in range(0, len(self.roots), together):
            roots = self.roots[first : first + together]
            at = np.repeat(roots, len(X))
            row_starts = np.tile(np.arange(len(X)) * X.shape[1], len(roots))
            paths, leaves = np.arange(len(at)), at.copy()
            while len(paths):
                feature = self.feature.take(at)
                if feature.min() < 0:
                    leaves[paths] = at
                    going = np.flatnonzero(feature >= 0)
                    paths, at = paths.take(going), at.take(going)
                    feature, row_starts = feature.take(going), row_starts.take(going)
                is_above = cells.take(row_starts + feature) > self.threshold.take(at)
                at = children.take(2 * at + is_above)
            yield from leaves.reshape(len(roots), -1)


@dataclass(frozen=True)
class Forest(Decider):
    trees: Trees

    @classmethod
    def of(cls, trees: Sequence[Any], columns: np.ndarray | None = None) -> Self:
        """From scikit-learn's trees. `columns` (their class, our class) widens their answers."""
        nodes = []
        for tree in (estimator.tree_ for estimator in trees):
            values = tree.value[:, 0] if columns is None else tree.value[:, 0] @ columns
            left, right = tree.children_left, tree.children_right
            nodes.append(Nodes(left < 0, tree.feature, tree.threshold, left, right, values))
        return cls(Trees.of(nodes))

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        single = X.astype(np.float32).astype(float)  # The precision that the trees were grown in.
        return self.trees.total(single) / len(self.trees.roots)


@dataclass(frozen=True)
class Boosting(Decider):
    trees: Trees
    baseline: np.ndarray

    @classmethod
    def of(cls, booster: Any) -> Self:
        """With two classes there are trees for the second only, and the first scores 0."""
        baseline = booster._baseline_prediction.ravel()
        columns = np.eye(len(booster.classes_))[-len(baseline) :]
        trees = []
        for stage in booster._predictors:
            for predictor, column in zip(stage, columns, strict=True):
                nodes = predictor.nodes
                split = (nodes[name] for name in ("feature_idx", "num_threshold", "left", "right"))
                values = np.outer(nodes["value"], column)
                trees.append(Nodes._make([nodes["is_leaf"] > 0, *split, values]))
        return cls(Trees.of(trees), baseline @ columns)

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.baseline + self.trees.total(X), axis=1)
