"""The rows of `data.kind: table`. Gaps stay, to be filled from each run's training rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from dgadiag.catalogue import CATALOGUE
from dgadiag.config.schema import Data
from dgadiag.datasets.about import Dropped
from dgadiag.datasets.dataset import (
    Collected,
    Dataset,
    assemble,
    check_columns,
    short_names,
)
from dgadiag.datasets.naming import find_namings
from dgadiag.datasets.origins import places_of
from dgadiag.errors import InputError, unknown
from dgadiag.features.sets import SETS
from dgadiag.reading import PlainTable, names_data_set, read_table
from dgadiag.splits import joined_groups

EVERY_COLUMN = "columns", *SETS  # A table has no gases to single out.


def load_table(data: Data, *wanted: Sequence[str]) -> list[Dataset]:
    """One for each list of `wanted` features, all with the same rows."""
    names = [*data.source, *(data.test or ())]
    parts = [_read(name, data) for name in names]
    choices = [_feature_names(each, parts[0].features, names[0]) for each in wanted]
    features = list(dict.fromkeys(name for each in choices for name in each))
    tables = [_columns(part, features, parts[0], n) for part, n in zip(parts, names, strict=True)]
    labels = pd.concat([part.labels for part in parts], ignore_index=True)
    files = np.repeat(np.arange(len(parts)), list(map(len, tables)))
    dropped: list[Dropped] = [
        {"file": Path(name).name, "reason": "no label", "rows": int(part.labels.isna().sum())}
        for name, part in zip(names, parts, strict=True)
        if part.labels.hasnans
    ]
    if any(part.labels.isna().all() for part in parts):
        raise InputError("The label column is empty. Name the right one as data.label.")
    places = [
        places_of(file, part.places, part.groups)
        for file, part in zip(short_names(names), parts, strict=True)
    ]
    rows = Collected(
        pd.concat(tables, ignore_index=True),
        labels.fillna("").to_numpy(str),
        joined_groups(pd.concat([part.groups for part in parts], ignore_index=True)),
        np.array(short_names(names))[files],
        files >= len(data.source),
        pd.concat(places, ignore_index=True),
    ).only(labels.notna().to_numpy())
    notes = [
        n for name, p in zip(names, parts, strict=True) if name not in CATALOGUE for n in p.notes
    ]
    namings = []
    if not data.has_known_ids:
        columns = [_codes(part.features)[part.labels.notna()] for part in parts]
        namings = find_namings(columns, rows.labels, [rows.groups])
    if namings:
        rows = rows._replace(groups=joined_groups(rows.groups, *(each.key for each in namings)))
    dataset = assemble(data, rows, features, dropped, notes, namings)
    if not data.is_public:
        unnamed = {n for own, each in zip(choices, wanted, strict=True) for n in {*own} - {*each}}
        check_columns(dataset, list(_codes(dataset.table)), unnamed)
    return [dataset.with_features(each, each) for each in choices]


def _codes(table: pd.DataFrame) -> pd.DataFrame:
    """The columns of words, or of few or whole numbers.

    A measurement may well decide the class: that is what such a table is for.
    """
    values = np.sort(table.select_dtypes("number").to_numpy(float), axis=0)
    is_whole = (np.nan_to_num(values) % 1 == 0).all(axis=0)
    has_few = (np.diff(values, axis=0) > 0).sum(axis=0) < len(values) / 10
    return table.drop(columns=table.select_dtypes("number").columns[~(is_whole | has_few)])


def _read(name: str, data: Data) -> PlainTable:
    options = data.table_options()
    if not names_data_set(name):
        return read_table(name, options)
    entry = CATALOGUE[name]
    if entry.table is None:
        raise InputError(f"{name} holds gases. Remove `kind: table` from its entry under `data`.")
    if options.group is None:
        options = replace(options, group=entry.table.group)
    table = read_table(str(entry.fetch()[0]), replace(options, labels={}))
    # The catalogue's names for the classes first, so that data.labels can merge those.
    return table._replace(labels=table.labels.replace(entry.table.labels).replace(data.labels))


def _feature_names(wanted: Sequence[str], table: pd.DataFrame, file: str) -> list[str]:
    columns = table.columns.tolist()
    if not columns:
        raise InputError(f"{file} has no column of features beside the label.")
    features: list[str] = []
    for name in wanted:
        if name not in table and name not in EVERY_COLUMN:
            raise unknown("feature", name, ["columns", *columns[:50]])
        features += [name] if name in table else columns
    return list(dict.fromkeys(features))


def _columns(part: PlainTable, features: list[str], first: PlainTable, file: str) -> pd.DataFrame:
    if lacking := pd.Index(features).difference(part.features.columns).tolist():
        raise InputError(f"{file} has no values in columns that the first file has: {lacking[:5]}.")
    differs = part.features.dtypes[features] != first.features.dtypes[features]
    if differs.any():
        raise InputError(
            f"{differs.idxmax()!r} holds numbers in one file and words in another ({file}). "
            "Correct it, or list it under data.categorical."
        )
    return part.features[features]
