"""Turns a file's bytes into a clean table."""

import io

import numpy as np
import pandas as pd

from dgadiag.data.names import CLASSES, DATE, GASES, ID, KEY_GASES, LABEL
from dgadiag.data.reading.options import ROLES, ReadOptions, cure
from dgadiag.data.reading.result import Reading, in_row_order, remarks
from dgadiag.errors import InputError


def read_content(name: str, content: bytes, options: ReadOptions, need_dates: bool) -> Reading:
    stream = io.BytesIO(content)
    packed = content.startswith(b"PK")
    raw = pd.read_excel(stream, engine="calamine") if packed else pd.read_csv(stream, dtype="str")
    known = {role: role for role in ROLES} | {"act": LABEL, "label": LABEL, "case_id": ID}
    headers = {known[h.lower()]: h for h in raw if h.lower() in known} | options.columns
    for gas in KEY_GASES:
        if headers.get(gas) not in raw:
            raise InputError(f"no column for {gas}. Name it with {cure('column', gas + '=NAME')}.")
    table = raw.rename(columns={header: role for role, header in headers.items()})
    problems = []
    for column in table.columns.difference([ID, DATE, LABEL]):
        values = pd.to_numeric(table[column], errors="coerce").astype(float)
        if column in GASES:
            values = values.mask(table[column] == "ND", 0).mask(values < 0)
            bad = np.flatnonzero(values.isna() & table[column].notna())
            said = [f"row {r + 2}, column {column}: cannot read {table[column][r]!r}" for r in bad]
            problems.append(remarks(bad, column, said))
            table[column] = values.mask(values <= 0.01, 0)
        elif values.notna().any():
            table[column] = values
    if headers.get(LABEL) == "act":
        table[LABEL] = table[LABEL].map(lambda code: CLASSES[int(code)]).astype("str")
    dates = table.get(DATE)
    if dates is not None:
        table[DATE] = pd.to_datetime(dates, errors="coerce", format="ISO8601")
    places = np.arange(len(table)) + 2
    return Reading(name, table, places, dates, in_row_order(problems), remarks(), headers, [])
