"""MATLAB files that hold a matrix of features and a vector of labels."""

import io
from math import prod

import numpy as np

from dgadiag.errors import InputError
from dgadiag.reading.limits import MAX_CELLS, check_shape

MATLAB = b"MATLAB"


def read_matlab(content: bytes, label: str | None) -> tuple[np.ndarray, list[str]]:
    """The variable X, and as text the variable `label`, by default Y."""
    from scipy.io import loadmat, whosmat
    from scipy.sparse import issparse

    try:
        shapes = {name: shape for name, shape, _ in whosmat(io.BytesIO(content))}
        spelt = {name.upper(): name for name in shapes} | {name: name for name in shapes}
        if lacking := [name for name in ("X", label or "Y") if name not in spelt]:
            raise InputError(
                f"has no variable {lacking[0]}. Save the features as X, and the labels as Y or "
                f"under the name in data.label. It has: {', '.join(shapes) or 'nothing'}."
            )
        names = spelt["X"], spelt[label or "Y"]
        for name in names:
            check_shape(prod(shapes[name][:1]), prod(shapes[name][1:]), MAX_CELLS)
        found = loadmat(io.BytesIO(content), variable_names=names)
        X, y = (v.toarray() if issparse(v) else v for v in map(found.get, names))
        labels = ["".join(map(str, np.ravel(cell))).strip() for cell in y.ravel()]
    except InputError:
        raise
    except Exception as error:  # Damage shows in many ways, and version 7.3 is another format.
        raise InputError(
            f"cannot be read as a MAT file ({error}). Save it again with save(..., '-v7')."
        ) from None
    if X.ndim != 2 or X.dtype.kind not in "fiub" or len(X) != len(labels) or not X.size:
        raise InputError(
            f"X must be a matrix of real numbers with one row for each of the {len(labels):,} "
            f"labels, but its shape is {X.shape}."
        )
    if np.isinf(X).any():
        raise InputError("X holds infinite values. Replace them, with NaN if they are missing.")
    return X.astype(float, copy=False), labels
