"""The rows that an experiment uses: labelled, complete, and checked for leaks."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dgadiag.data.catalogue import CATALOGUE
from dgadiag.data.features import DERIVED, source_columns
from dgadiag.data.identity import name_keys
from dgadiag.data.leaks import disguised_labels, gas_keys, shared_rows
from dgadiag.data.names import DATE, GASES, ID, KEY_GASES, LABEL, SOURCE, in_class_order
from dgadiag.data.reading import Reading, read_file
from dgadiag.data.splits import joined_groups
from dgadiag.errors import InputError, unknown
from dgadiag.experiments.config import Data
from dgadiag.text import counted

PLACES_KEPT = 20  # Dropped rows that the manifest names, for each reason.
UNRELATED_IDS = "If equal ids in two files are not one transformer, set data.columns: {id: ''}."


@dataclass(frozen=True)
class Dataset:
    name: str
    table: pd.DataFrame  # The gases and what features need; of a table, also words and gaps.
    labels: np.ndarray
    classes: list[str]
    groups: np.ndarray  # Rows of one group stay on one side of every split.
    sources: np.ndarray  # Each row's source, numbered in order of appearance.
    fixed_test: np.ndarray  # True for the rows of `data.test`.
    features: list[str]
    about: dict[str, Any]  # For the manifest.
    has_gases: bool
    positive: str | None  # The class whose precision and recall count. None: all alike.


class Collected(NamedTuple):
    """The rows of all of a data set's files."""

    table: pd.DataFrame
    labels: np.ndarray
    groups: np.ndarray
    sources: np.ndarray
    fixed_test: np.ndarray

    def only(self, chosen: np.ndarray) -> "Collected":
        return self if chosen.all() else Collected._make(column[chosen] for column in self)


def load_dataset(data: Data, wanted: Sequence[str]) -> Dataset:
    names = [*data.source, *(data.test or ())]
    readings = [read_file(name, data.read_options(), need_dates=False) for name in names]
    features = _feature_names(wanted, readings[0])
    needed = list(dict.fromkeys([*KEY_GASES, *source_columns(features)]))
    dropped: list[dict[str, Any]] = []
    files = short_names(names)
    parts = [_complete_rows(*each, needed, dropped) for each in zip(readings, files, strict=True)]
    for number in range(1, len(data.source)):
        if (repeated := shared_rows(parts[number], pd.concat(parts[:number]))).any():
            file, count = files[number], int(repeated.sum())
            dropped.append({"file": file, "reason": "also in an earlier source", "rows": count})
            parts[number] = parts[number][~repeated]
    rows = pd.concat(parts, ignore_index=True)
    fixed_test = np.repeat(np.arange(len(parts)) >= len(data.source), list(map(len, parts)))
    groups = joined_groups(gas_keys(rows), *_transformers(rows))
    table = rows[[*needed, *(gas for gas in GASES if gas in rows and gas not in needed)]]
    labels = rows[LABEL].to_numpy(str)
    notes = [note for r in readings if r.name not in CATALOGUE for note in r.notes]
    collected = Collected(table, labels, groups, rows[SOURCE].to_numpy(), fixed_test)
    dataset = assembled(data, collected, features, dropped, notes)
    refuse_disguised_labels(rows.loc[~fixed_test, source_columns(features)], labels[~fixed_test])
    return dataset


def assembled(
    data: Data,
    rows: Collected,
    features: list[str],
    dropped: list[dict[str, Any]],
    notes: list[str],
) -> Dataset:
    shared = rows.fixed_test & np.isin(rows.groups, rows.groups[~rows.fixed_test])
    if shared.any():
        _check_may_drop(shared, rows.fixed_test, data)
        dropped.append(
            {"file": "data.test", "reason": "also in training", "rows": int(shared.sum())}
        )
    table, labels, groups, files, fixed_test = rows.only(~shared)
    sources, source_names = pd.factorize(files)
    classes = in_class_order(set(labels.tolist()))
    if data.positive_class not in (None, *classes):
        raise unknown("class under data.positive:", str(data.positive_class), classes[:20])
    names = *data.source, *(data.test or ())
    entries = {name: CATALOGUE[name] for name in names if name in CATALOGUE}
    about = {
        "hash": _hash(table, labels, groups, sources, fixed_test),
        "rows": len(labels),
        "groups": len(np.unique(groups)),
        "test_groups": len(np.unique(groups[fixed_test])),
        "classes": {name: int((labels == name).sum()) for name in classes},
        "features": features,
        "sources": source_names.tolist(),
        "dropped": dropped,
        "notes": notes,
        "credits": list(dict.fromkeys(entry.credit(name) for name, entry in entries.items())),
        "catalogue": list(entries),
    }
    return Dataset(
        dataset_name(data),
        table.reset_index(drop=True),
        labels,
        classes,
        groups,
        sources,
        fixed_test,
        features,
        about,
        data.has_gases,
        data.positive_class,
    )


def short_names(sources: Sequence[str]) -> list[str]:
    """Files without their folders, and numbered where that would make two alike."""
    names = [Path(source).name for source in sources]
    return [f"{name} ({k})" if names.count(name) > 1 else name for k, name in enumerate(names, 1)]


def _transformers(rows: pd.DataFrame) -> list[np.ndarray]:
    """By id alone: joining two transformers of one name is safe, and parting one is not."""
    return [np.where((keys := name_keys(rows[ID])) < 0, np.nan, keys)] if ID in rows else []


def dataset_name(data: Data) -> str:
    def short(sources: Sequence[str]) -> str:
        return "+".join("stdin" if source == "-" else Path(source).stem for source in sources)

    return data.name or short(data.source) + (f"-to-{short(data.test)}" if data.test else "")


def _feature_names(wanted: Sequence[str], reading: Reading) -> list[str]:
    table = reading.table
    numeric = [
        name
        for name in table.select_dtypes("number")
        if name not in (ID, DATE, LABEL, SOURCE) and table[name].notna().any()
    ]
    sets = {
        "gases": list(KEY_GASES),
        "derived": list(DERIVED),
        "columns": [name for name in numeric if name not in KEY_GASES and name not in DERIVED],
    }
    clean = {header.casefold(): name for name, header in reading.headers.items()}
    clean |= {name.casefold(): name for name in [*table, *DERIVED, *sets]}
    features = []
    for written in wanted:
        name = written if written in table else clean.get(written.strip().casefold(), written)
        if name in (LABEL, ID, DATE, SOURCE):
            role = "the label" if name == LABEL else f"a sample's {name}"
            raise InputError(f"{written!r} is {role}, which is never a feature. Remove it.")
        if name in sets:
            features += sets[name]
        elif name in DERIVED or name in numeric:
            features.append(name)
        elif name in table:
            raise InputError(f"The feature {written!r} holds no numbers in {reading.name}.")
        else:
            raise unknown("feature", written, [*sets, *numeric, *DERIVED])
    if not features:
        raise InputError(f"{reading.name} has no numeric columns beside the five key gases.")
    return list(dict.fromkeys(features))


def _complete_rows(
    reading: Reading, file: str, needed: list[str], dropped: list[dict[str, Any]]
) -> pd.DataFrame:
    """The rows that have a label and every needed value. The others are counted in `dropped`."""
    table = reading.table
    if LABEL not in table:
        raise InputError(
            f"{reading.name} has no label column, and experiments need each sample's fault. "
            "Name it with --set data.label=HEADER, or use `dgadiag diagnose` on unlabelled samples."
        )
    if lacking := [name for name in needed if name not in table.select_dtypes("number")]:
        raise InputError(f"{reading.name} lacks numeric columns that features need: {lacking}.")
    reading.require_readable([*needed, *GASES, LABEL])
    keep = np.ones(len(table), dtype=bool)
    for name in [LABEL, *needed]:
        if len(missing := np.flatnonzero(keep & table[name].isna().to_numpy())):
            places = [reading.place(row) for row in missing[:PLACES_KEPT]]
            reason = f"no {'label' if name == LABEL else name}"
            dropped.append({"file": file, "reason": reason, "rows": len(missing), "first": places})
            keep[missing] = False
    if not keep.any():
        gaps = ", ".join(f"{entry['rows']} with {entry['reason']}" for entry in dropped)
        raise InputError(f"{reading.name} has no complete row ({gaps or 'it is empty'}).")
    return table.assign(**{SOURCE: table[SOURCE].fillna(file) if SOURCE in table else file})[keep]


def _check_may_drop(shared: np.ndarray, fixed_test: np.ndarray, data: Data) -> None:
    if shared.sum() == fixed_test.sum():
        raise InputError(
            "Every test row has the gases or the transformer id of a training row. Give data.test "
            f"other samples. {UNRELATED_IDS}"
        )
    if not data.drop_shared:
        raise InputError(
            f"The test set shares {counted(shared.sum(), 'row')} with the training set (equal "
            "gases, or the same transformer id), which would inflate its scores. To leave them "
            f"out of the test set, add --set data.drop_shared=true. {UNRELATED_IDS}"
        )


def refuse_disguised_labels(columns: pd.DataFrame, labels: np.ndarray) -> None:
    if disguised := disguised_labels(columns, labels):
        raise InputError(
            f"{', '.join(map(repr, disguised))} gives the label away: the class alone tells its "
            "value. List the other columns by name under `features`, or remove it from the file."
        )


def _hash(table: pd.DataFrame, labels: np.ndarray, *numbers: np.ndarray) -> str:
    """Of the values alone, so that the same samples in another format or file hash alike."""
    columns, numeric = sorted(table), table.select_dtypes("number")
    words = table[table.columns.difference(numeric.columns)].fillna("").to_numpy(str).ravel()
    digest = hashlib.sha256("\0".join([*columns, *labels, *words]).encode())
    for array in numeric[sorted(numeric)].fillna(-np.inf), *numbers:
        digest.update((np.ascontiguousarray(array, dtype="<f8") + 0.0).data)
    return digest.hexdigest()
