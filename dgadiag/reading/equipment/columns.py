"""The columns that may say which tank and which fluid a sample is of."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa

from dgadiag.categories import as_categories
from dgadiag.dga.names import LABEL
from dgadiag.reading.grid import matches, quoted
from dgadiag.reading.options import FLUID, ROLES, option_hint
from dgadiag.reading.problems import Problem
from dgadiag.reading.result import PART, Reading
from dgadiag.reading.spelling.equipment import NO_NAME
from dgadiag.reading.spelling.headers import role_of
from dgadiag.reading.spelling.titles import stated_role
from dgadiag.reading.words import folded, is_one_of
from dgadiag.text import counted

TANK_HEADERS = "header.tank", "header.phase"


def text_columns(reading: Reading) -> list[pd.Series]:
    """Each under its header. Those that two files head alike, as Phase and Fase, are one."""
    found: dict[str, pd.Series] = {}
    for name, cells in reading.table.items():
        header = reading.headers.get(name) or name
        tank = next((kind for kind in TANK_HEADERS if is_one_of(header, kind)), None)
        # Remarks that mostly name faults are read as the label.
        has_role = name in ROLES and (name != LABEL or role_of(header) == LABEL)
        if has_role or (cells.dtype == float and not tank):
            continue
        cells = as_categories(cells) if tank else cells.astype("str")
        key = tank or folded(header)
        found[key] = found[key].fillna(cells) if key in found else cells.rename(header)
    columns = (cells.astype("category") for cells in found.values())  # Most have few words.
    return [cells.mask(cells.str.fullmatch(NO_NAME, case=False)) for cells in columns]


def where(cells: pd.Series, test: Callable[[str], object], containing: str = "") -> np.ndarray:
    """Which cells pass a slow test. It runs once on each text `containing` a pattern."""
    codes, words = pd.factorize(cells)
    passed = matches(pa.array(words.astype("str")), f"(?s).*{containing}.*").copy()
    passed[passed] = [bool(test(word)) for word in words[passed]]
    return np.append(passed, False)[codes]


def titled(reading: Reading, role: str) -> list[pd.Series]:
    """If a sheet's name is a compartment's or a fluid's, one column with those names."""
    titles = [source.title or "" for source in reading.sources]
    names = [title if stated_role(title) == role else None for title in titles]
    return [reading.by_source(names)] if any(names) else []


def with_part(reading: Reading, role: str, part: pd.Series, is_other: np.ndarray) -> Reading:
    """Rows with another `part` get a history of their own, and those of `is_other` no verdict."""
    source = "A sheet's name" if part.name is None else quoted(str(part.name))
    count = counted(is_other.sum(), "sample")
    note = (
        f"{source} is read as the {role}, which sets "
        f"{f'{count} out of scope' if is_other.any() else 'histories apart'}. "
        f"If it is not: {option_hint('column', f'{role}=')}."
    )
    joined = part = part.astype("str")
    if (known := reading.identity.get(PART)) is not None:
        joined = (known + ", " + part).fillna(known).fillna(part)
    reading = reading.with_details({PART: joined})
    kind = Problem.OTHER_FLUID if role == FLUID else Problem.OTHER_EQUIPMENT
    return reading.with_problems(kind, part[is_other]).with_notes(note)
