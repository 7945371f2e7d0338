"""The rows of gas data that an experiment uses: labelled, complete, and each in one source."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from dgadiag.config.schema import Data
from dgadiag.data.catalogue import CATALOGUE
from dgadiag.data.copies import copy_groups, near_copies
from dgadiag.data.keys import gas_keys
from dgadiag.data.leaks import shared_rows
from dgadiag.data.names import CLASSES, DATE, GASES, ID, KEY_GASES, LABEL, SOURCE
from dgadiag.data.splits import joined_groups
from dgadiag.datasets.about import Dropped
from dgadiag.datasets.dataset import (
    Collected,
    Dataset,
    assemble,
    refuse_disguised_labels,
    short_names,
)
from dgadiag.datasets.origins import places_of
from dgadiag.errors import InputError, unknown
from dgadiag.features.formulas import columns_of
from dgadiag.features.sets import NAMED, SETS, source_columns
from dgadiag.features.swaps import swap_notes
from dgadiag.reading import FILE, Reading, class_of, possible_transformers, read_file

PLACES_KEPT = 20  # Dropped rows that the manifest names, for each reason.


def load_gases(data: Data, *wanted: Sequence[str]) -> list[Dataset]:
    """One for each list of `wanted` features, all with the same rows."""
    names = [*data.source, *(data.test or ())]
    readings = [read_file(name, data.read_options(), need_dates=False) for name in names]
    choices = [_feature_names(each, readings[0]) for each in wanted]
    features = list(dict.fromkeys(name for each in choices for name in each))
    read_by = partial(source_columns, columns=readings[0].table.columns)
    sources = read_by(features)
    needed = list(dict.fromkeys([*KEY_GASES, *sources]))
    dropped: list[Dropped] = []
    files = short_names(names)
    parts = [
        _keep_complete_rows(*each, needed, dropped) for each in zip(readings, files, strict=True)
    ]
    for number in range(1, len(data.source)):
        repeated = shared_rows(parts[number], pd.concat(parts[:number]))
        if repeated.any():
            file, count = files[number], int(repeated.sum())
            dropped.append({"file": file, "reason": "also in an earlier source", "rows": count})
            parts[number] = parts[number][~repeated]
    rows = pd.concat(parts, ignore_index=True)
    fixed_test = np.repeat(np.arange(len(parts)) >= len(data.source), list(map(len, parts)))
    identities = (r.identity.loc[part.index] for r, part in zip(readings, parts, strict=True))
    transformers = possible_transformers(pd.concat(identities, ignore_index=True))
    groups = _joined_to_training(rows, copy_groups(rows, *transformers), fixed_test)
    table = rows[[*needed, *(gas for gas in GASES if gas in rows and gas not in needed)]]
    labels = rows[LABEL].to_numpy(str)
    notes = [note for r in readings if r.name not in CATALOGUE for note in r.notes]
    places = pd.concat(map(_places, readings, files, parts), ignore_index=True)
    collected = Collected(table, labels, groups, rows[SOURCE].to_numpy(), fixed_test, places)
    if (near := _near_training_rows(rows, transformers, groups, fixed_test)).any():
        reason = "near-copies of training rows"
        dropped.append({"file": "data.test", "reason": reason, "rows": int(near.sum())})
    swaps = [
        f"{file}: {note}"
        for reading, file in zip(readings, files, strict=True)
        for note in swap_notes(reading)
    ]
    dataset = assemble(data, collected.only(~near), features, dropped, notes + swaps)
    if swaps:
        dataset.about["swaps"] = swaps
    refuse_disguised_labels(rows.loc[~fixed_test, sources], labels[~fixed_test])
    if merged := _merged_classes(data, dataset.classes):
        dataset.about["merged"] = merged
    gases = table.columns.intersection(GASES)
    return [
        dataset.with_features(each, list(dict.fromkeys([*gases, *read_by(each)])))
        for each in choices
    ]


def _places(reading: Reading, file: str, kept: pd.DataFrame) -> pd.DataFrame:
    files = reading.origins.get(FILE, file)
    return places_of(files, reading.places, reading.table.get(ID)).loc[kept.index]


def _merged_classes(data: Data, classes: list[str]) -> dict[str, list[str]]:
    """The usual classes that data.labels did away with, by the class that took their rows."""
    merged: dict[str, list[str]] = {}
    for text, name in data.labels.items():
        old, new = (class_of(word.strip(), {}, dgalab_codes=False) for word in (text, name))
        if old in CLASSES and old not in classes and new in classes:
            merged.setdefault(new, []).append(old)
    return merged


def _joined_to_training(rows: pd.DataFrame, groups: np.ndarray, is_test: np.ndarray) -> np.ndarray:
    """Groups grow only so far by near-copies. Every test row that is one joins a training group."""
    if not is_test.any():
        return groups
    near = groups[is_test][near_copies(rows[is_test], rows[~is_test])]
    missed = np.setdiff1d(near, groups[~is_test])
    return np.where(np.isin(groups, missed), groups[~is_test][0], groups)


def _near_training_rows(
    rows: pd.DataFrame, transformers: list[np.ndarray], groups: np.ndarray, is_test: np.ndarray
) -> np.ndarray:
    """Test rows that only a near-copy links to training. None, if no test row would be left."""
    same = joined_groups(gas_keys(rows), *transformers)
    linked = np.isin(groups, groups[~is_test])
    return linked & ~np.isin(same, same[~is_test]) & ~linked.all()


def _feature_names(wanted: Sequence[str], reading: Reading) -> list[str]:
    table = reading.table
    numeric = [
        name
        for name in table.select_dtypes("number")
        if name not in (ID, DATE, LABEL, SOURCE) and table[name].notna().any()
    ]
    others = [name for name in numeric if name not in KEY_GASES and name not in NAMED]
    sets = SETS | {"columns": others}
    clean = {header.casefold(): name for name, header in reading.headers.items()}
    clean |= {name.casefold(): name for name in [*table, *NAMED, *sets]}
    features: list[str] = []
    for written in wanted:
        name = written if written in table else clean.get(written.strip().casefold(), written)
        if name in (LABEL, ID, DATE, SOURCE):
            role = "the label" if name == LABEL else f"a sample's {name}"
            raise InputError(f"{written!r} is {role}, which is never a feature. Remove it.")
        if name in sets:
            features += sets[name]
        elif name in NAMED or name in numeric:
            features.append(name)
        elif name in table:
            raise InputError(f"The feature {written!r} holds no numbers in {reading.name}.")
        elif re.search(r"[-+*/(^]", written):
            _check_formula(written, reading, numeric)
            features.append(written)
        else:
            raise unknown("feature", written, [*sets, *numeric, *NAMED])
    if not features:
        raise InputError(f"{reading.name} has no numeric columns beside the five key gases.")
    return list(dict.fromkeys(features))


def _check_formula(formula: str, reading: Reading, numeric: list[str]) -> None:
    names_of_label = {LABEL, reading.headers.get(LABEL, LABEL).casefold()}
    if names_of_label.intersection(map(str.casefold, columns_of([formula]))):
        raise InputError(f"{formula!r} reads the label, which is never a feature. Remove it.")
    if not source_columns([formula], numeric):
        raise InputError(f"{formula!r} reads no column, so it is the same in every row.")


def _keep_complete_rows(
    reading: Reading, file: str, needed: list[str], dropped: list[Dropped]
) -> pd.DataFrame:
    """The rows with a label, every needed value and some gas. `dropped` counts the others."""
    table = reading.table
    cure = "Name it with --set data.label=HEADER, or use `dgadiag diagnose` on unlabelled samples."
    reading.require_labelled(needed, "an experiment", cure)
    reading.require_readable(GASES)
    keep = np.ones(len(table), dtype=bool)
    lacks = {f"no {name}": table[name].isna() for name in needed}
    lacks = {"no label": table[LABEL].isna(), **lacks}
    lacks["no gas detected"] = (table[list(KEY_GASES)] == 0).all(axis="columns")
    for reason, is_lacking in lacks.items():
        missing = np.flatnonzero(keep & is_lacking.to_numpy())
        if len(missing):
            places = [reading.place(row) for row in missing[:PLACES_KEPT]]
            dropped.append({"file": file, "reason": reason, "rows": len(missing), "first": places})
            keep[missing] = False
    if not keep.any():
        gaps = ", ".join(f"{entry['rows']} with {entry['reason']}" for entry in dropped)
        raise InputError(f"{reading.name} has no complete row ({gaps or 'it is empty'}).")
    return table.assign(**{SOURCE: table[SOURCE].fillna(file) if SOURCE in table else file})[keep]
