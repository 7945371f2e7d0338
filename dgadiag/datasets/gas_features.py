"""The features that a config's `features` stand for, in a file of gases."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dgadiag.datasets.leaks import row_counters
from dgadiag.dga.names import DATE, ID, KEY_GASES, LABEL, SOURCE
from dgadiag.errors import InputError, unknown
from dgadiag.features.formulas import columns_of
from dgadiag.features.sets import NAMED, SETS, source_columns
from dgadiag.reading import Reading


class ChosenFeatures(NamedTuple):
    features: list[str]
    unnamed: set[str]  # Those that only `columns` brought in.
    notes: list[str]


def choose_features(wanted: Sequence[str], reading: Reading) -> ChosenFeatures:
    table = reading.table
    numeric = [
        name
        for name in table.select_dtypes("number")
        if name not in (ID, DATE, LABEL, SOURCE) and table[name].notna().any()
    ]
    others = [name for name in numeric if name not in KEY_GASES and name not in NAMED]
    counters = row_counters(table[others])
    sets = SETS | {"columns": [name for name in others if name not in counters]}
    clean = {header.casefold(): name for name, header in reading.headers.items()}
    clean |= {name.casefold(): name for name in [*table, *NAMED, *sets]}
    names = [each if each in table else clean.get(each.strip().casefold(), each) for each in wanted]
    features: list[str] = []
    for written, name in zip(wanted, names, strict=True):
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
    left_out = [name for name in counters if "columns" in names and name not in names]
    notes = [f"Left out, as they count the rows: {', '.join(left_out)}."] if left_out else []
    unnamed = set(features).intersection(others).difference(names)
    return ChosenFeatures(list(dict.fromkeys(features)), unnamed, notes)


def _check_formula(formula: str, reading: Reading, numeric: list[str]) -> None:
    names_of_label = {LABEL, reading.headers.get(LABEL, LABEL).casefold()}
    if names_of_label.intersection(map(str.casefold, columns_of([formula]))):
        raise InputError(f"{formula!r} reads the label, which is never a feature. Remove it.")
    if not source_columns([formula], numeric):
        raise InputError(f"{formula!r} reads no column, so it is the same in every row.")
