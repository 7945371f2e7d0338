"""What a file says of the equipment: its site, serial number, compartment, fluid and year."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dgadiag.data.names import DATE, ID
from dgadiag.reading import equipment
from dgadiag.reading.cells import MOST_YEARS, Column
from dgadiag.reading.column_names import INSTALLED, MADE, detail_role
from dgadiag.reading.compartments import AFFIX, NAMED, TITLED
from dgadiag.reading.dates import read_dates
from dgadiag.reading.grid import quoted
from dgadiag.reading.layout import Layout
from dgadiag.reading.options import (
    BUILT,
    DETAILS,
    ROLES,
    SERIAL,
    SITE,
    ReadOptions,
    cure,
)
from dgadiag.reading.result import NAME
from dgadiag.reading.roles import named_column
from dgadiag.reading.sheet_names import stated_role
from dgadiag.reading.words import folded, phrases

_YEAR = set(phrases("year, yr, año, ano, anno, année, jahr, tahun, год, 年份"))


class Details(NamedTuple):
    identity: pd.DataFrame
    descriptions: dict[str, pd.Series]
    age: pd.Series | None


def read_details(
    table: pd.DataFrame,
    columns: dict[str, Column],
    layout: Layout,
    sheet: str | None,
    options: ReadOptions,
    notes: list[str],
) -> Details:
    by_position = {column.position: name for name, column in columns.items()}
    named = {
        role: by_position.get(named_column(layout, role, header)) if header else None
        for role, header in options.columns.items()
        if role in DETAILS
    }
    for name, column in columns.items():
        role = detail_role(column.header)
        if role and not (role == SITE and equipment.names_parts_of_unit(column.text())):
            named.setdefault(role, name)

    identity = table[[]]
    if ID in table and named.get(SERIAL) != ID:
        identity[NAME] = table[ID]
    for role in (SERIAL, SITE):
        if ID in table and (source := named.get(role)) and (role, source) != (SITE, ID):
            identity[role] = table[ID] if source == ID else columns[source].names()

    others = {n: c for n, c in columns.items() if n not in ROLES and n not in named.values()}
    descriptions = _descriptions(table, others)
    for role in NAMED.keys() & named.keys():
        source = named[role]
        cells = columns[source].names() if source else pd.Series(None, table.index, "str")
        descriptions[NAMED[role]] = cells.rename(source)
    if sheet and (stated := stated_role(sheet)) and stated not in named:
        descriptions[TITLED[stated]] = pd.Series(sheet, table.index, "str")
    if equipment.is_other_equipment(layout.affix):
        descriptions[AFFIX] = pd.Series(layout.affix, table.index, "str")

    built = named.get(BUILT) if BUILT in named else _built_column(table, others)
    return Details(identity, descriptions, _age(table, columns[built], notes) if built else None)


def _descriptions(table: pd.DataFrame, others: dict[str, Column]) -> dict[str, pd.Series]:
    """The columns that may name a compartment or fluid, under keys that match other files'."""
    found: dict[str, pd.Series] = {}
    for name, column in others.items():
        tank, is_number = equipment.tank_header(name), table[name].dtype == float
        if tank or not is_number:
            cells = column.names()
            if is_number:  # One program writes phase 1 as 1.0, and another as 1.
                cells = cells.str.replace(r"[.,]0+$", "", regex=True)
            key = tank or folded(name)
            found[f"{key} {column.position}" if key in found else key] = cells.rename(name)
    return found


def _built_column(table: pd.DataFrame, others: dict[str, Column]) -> str | None:
    for words in (MADE, INSTALLED):
        for name, column in others.items():
            if words.search(folded(column.header)):
                years = _years(column)
                if 2 * years.count() > column.names().count():
                    return name
    if ID in table and DATE in table:
        for name, column in others.items():
            # A bare "Year" may be the sample's. That of manufacture stays, and comes earlier.
            if folded(column.header) in _YEAR:
                years = _years(column)
                earlier = (years < table[DATE].dt.year - 1).sum() > years.count() / 2
                if earlier and (years.groupby(table[ID]).nunique() <= 1).mean() > 0.9:
                    return name
    return None


def _years(column: Column) -> pd.Series:
    """The year in each cell, which may be a whole date."""
    codes, words = pd.factorize(column.text())
    written = words.str.extract(r"^(?:\d\d?/)?((?:19|20)\d\d)(?:[.,]0+|年)?$")[0].astype(float)
    years = pd.Series(np.append(written, np.nan)[codes])
    dates = pd.Series(read_dates(column.cells).values(None))
    return years.fillna(dates.dt.year).where(lambda year: year > 1900)  # 1900 stands for unknown.


def _age(table: pd.DataFrame, built: Column, notes: list[str]) -> pd.Series | None:
    if DATE not in table:
        notes.append(f"{quoted(built.header)} gives no age, because the samples have no dates.")
        return None
    notes.append(
        f"Ages are counted from {quoted(built.header)}. To change that: "
        f"{cure('column', f'{BUILT}=HEADER')}."
    )
    age = table[DATE].dt.year - _years(built)
    return age.where(age.between(0, MOST_YEARS))
