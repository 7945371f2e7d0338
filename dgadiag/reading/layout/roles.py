"""Decides which column is what. The id is left to `ids`, which looks at all the tables."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from dgadiag.dga.names import DATE, GASES, ID, KEY_GASES, LABEL
from dgadiag.errors import InputError
from dgadiag.reading.grid import Grid, filled, quoted
from dgadiag.reading.options import AGE, BUILT, POSITION, SERIAL, SITE, ReadOptions, option_hint
from dgadiag.reading.spelling.dates import looks_like_date, read_dates, read_years
from dgadiag.reading.spelling.equipment import MAIN_TANK, MOST_KINDS, says_only
from dgadiag.reading.spelling.gases import BARE_PERCENT, NOT_BY_VOLUME, gases_within
from dgadiag.reading.spelling.headers import holds_measures, ranked_role, role_of
from dgadiag.reading.spelling.labels import fault_named
from dgadiag.reading.table import SampleTable
from dgadiag.reading.words import find, folded, has_stem, is_one_of, suggest

_LOOKED_AT = 5000  # rows
_DECIMAL = re.compile(r"\d+[.,]\d+")


def require_named_columns(tables: list[SampleTable], options: ReadOptions) -> None:
    """A header that the user names may be that of only some tables, but not of none."""
    for role, header in options.named_columns.items():
        if not any(_headed(table, header) for table in tables):
            first = tables[0]
            raise InputError(
                f"{first.origin}: no column {header!r}, which is named as {role}."
                f"{suggest(header, first.headers)} {_seen(first)}"
            )


def assign_roles(table: SampleTable, options: ReadOptions) -> None:
    table.roles = _named_roles(table, options)
    settled = {*table.roles, *(role for role, header in options.columns.items() if not header)}
    for gas in GASES:
        if gas not in settled:
            assign(table, gas, _gas_column(table, gas))
    if absent := [gas for gas in KEY_GASES if gas not in table.roles]:
        raise _no_column(table, absent)
    top = replace(table, body=top_rows(table))
    finders = {DATE: _date_column, LABEL: _label_column, AGE: _age_column, BUILT: _built_column}
    for role, finder in (finders | {SITE: _site_column, SERIAL: _serial_column}).items():
        if role not in settled:
            assign(table, role, finder(top, free_columns(table, role)))


def assign(table: SampleTable, role: str, column: int | None) -> None:
    """Gives a column a role, with a note unless its header alone leaves no doubt."""
    if column is None:
        return
    claims = [c for c, header in enumerate(table.headers) if role_of(header) == role]
    claims = [c for c in claims if c == column or c not in table.roles.values()]
    if table.roles.get(SITE) == column:  # A "Location" may name the transformers.
        del table.roles[SITE]
    table.roles[role] = column
    if role in (ID, DATE, LABEL, AGE, BUILT) and claims != [column]:
        name = quoted(table.headers[column] or table.body.column_name(column))
        others = "".join(f", and not {quoted(table.headers[c])}" for c in claims if c != column)
        table.notes.append(
            f"{name} is read as {'the year of manufacture' if role == BUILT else role}{others}. "
            f"To change that: {option_hint('column', f'{role}=HEADER')}, or {role}= for none."
        )


def free_columns(table: SampleTable, role: str) -> list[int]:
    """The columns that may yet get a role: first those whose headers claim it, the best first."""
    taken = {column for other, column in table.roles.items() if other not in (SERIAL, SITE)}
    headers, columns = table.headers, table.body.columns
    free = [
        c for c, h in enumerate(headers) if c not in taken and not holds_measures(h, columns[c])
    ]
    claims = [column for column in free if role_of(headers[column]) == role]
    claims.sort(key=lambda c: (not filled(columns[c]).any(), ranked_role(headers[c])))
    return claims + [column for column in free if column not in claims]


def top_rows(table: SampleTable) -> Grid:
    """Enough of the rows with gases to judge a column by."""
    top = table.body.first(_LOOKED_AT)
    with_gas = [filled(top.columns[table.roles[gas]]) for gas in KEY_GASES]
    return top.take(np.flatnonzero(np.sum(with_gas, axis=0) > 2))


def counts_rows(cells: pd.Series) -> bool:
    """Whether cells are whole numbers that never repeat and leave few gaps."""
    if not len(cells) or not cells.str.fullmatch("[0-9]{1,15}").all() or not cells.is_unique:
        return False
    numbers = cells.astype(int)
    return np.ptp(numbers) < 2 * len(cells) and (len(cells) > 2 or numbers.min() <= 1)


def _named_roles(table: SampleTable, options: ReadOptions) -> dict[str, int]:
    roles: dict[str, int] = {}
    for role, header in options.named_columns.items():
        found = _headed(table, header)
        if len(found) > 1:
            raise _rivals(table, role, found)
        for column in found:
            if role in GASES and re.fullmatch(r"[\d.,]+", table.headers[column]):
                raise InputError("has no header, so its first sample would be lost. Add one.")
            rival = next((other for other in roles if roles[other] == column), SERIAL)
            if SERIAL not in (role, rival):
                raise InputError(f"{header!r} is named as both {rival} and {role}. Keep one.")
            roles[role] = column
    return roles


def _headed(table: SampleTable, wanted: str) -> list[int]:
    """The columns that the user may mean by a header or a position."""
    headers = table.headers
    if found := [c for c, header in enumerate(headers) if header == wanted.strip()]:
        return found
    if POSITION.fullmatch(wanted) and int(wanted[1:]) <= len(headers):
        return [int(wanted[1:]) - 1]
    return [c for c, header in enumerate(headers) if header and folded(header) == folded(wanted)]


def _gas_column(table: SampleTable, gas: str) -> int | None:
    taken = table.roles.values()
    claims = [c for c, named in enumerate(table.gases) if named == gas and c not in taken]
    sure = [column for column in claims if table.measures[column] not in NOT_BY_VOLUME]
    if len(sure) > 1:
        raise _rivals(table, gas, sure)
    if sure or not claims:
        return next(iter(sure), None)
    header, measure = table.headers[claims[0]], table.measures[claims[0]]
    meaning = "per cent of the oil's volume" if measure == BARE_PERCENT else "ppm by volume"
    message = (
        f"column {quoted(header)} is in {measure}, not in ppm by volume. Convert it, or have it "
        f"read as {meaning} by naming it: {option_hint('column', f'{gas}={header!r}')}."
    )
    if gas in KEY_GASES:
        raise InputError(message)
    table.notes.append(f"Not read as {gas}: {message}")
    return None


def _date_column(top: SampleTable, free: list[int]) -> int | None:
    """Of several columns of dates, the sampling is the first that differs between samples."""
    found = []
    for column in free:
        header, cells = top.headers[column], top.body.columns[column]
        if role_of(header) == DATE:
            return column
        if role_of(header) or has_stem(header, "stem.made", "stem.installed", "stem.other_date"):
            continue
        # A spreadsheet's day number is a date only under a header that says so.
        words = [word for word in cells.unique()[:30].to_pylist() if not _DECIMAL.fullmatch(word)]
        if not has_stem(header, "stem.date") and not any(map(looks_like_date, words)):
            continue
        dates = pd.Series(read_dates(cells).values(None)).dropna()
        if len(dates) > 0.6 * filled(cells).sum() and len(dates) >= 0.3 * len(cells):
            found.append((column, has_stem(header, "stem.sampling"), dates))
    most = max((dates.nunique() for _, _, dates in found), default=0)
    ranks = [(not named, 2 * d.nunique() <= most, d.median(), c) for c, named, d in found]
    return min(ranks)[-1] if ranks else None


def _label_column(top: SampleTable, free: list[int]) -> int | None:
    """A column of fault names, unless a label's header stands over something else than codes."""
    claims = [column for column in free if role_of(top.headers[column]) == LABEL]
    for column in free:
        header, cells = top.headers[column], top.body.text(column)
        if column in claims and (cells.str.len() > 3).any():
            return column
        # A method's answers are no inspection's finding.
        if role_of(header) != ID and not has_stem(header, "stem.method"):
            is_headed = column in claims or bool(find(header, "word.finding"))
            if 2 * len(cells) >= len(top.body) and _are_faults(cells, is_headed):
                return column
    return next(iter(claims), None)


def _are_faults(cells: pd.Series, is_headed: bool) -> bool:
    counts = cells.value_counts()[:MOST_KINDS]
    known = [word for word in counts.index if fault_named(word)]
    # T1, T2 and T3 alone may be transformers.
    telling = [word for word in known if is_headed or not re.fullmatch(r"t\d", folded(word))]
    has_fault = any(fault_named(word) != "N" for word in telling)
    return has_fault and counts[known].sum() >= 0.8 * len(cells)


def _age_column(top: SampleTable, free: list[int]) -> int | None:
    return next((column for column in free if role_of(top.headers[column]) == AGE), None)


def _site_column(top: SampleTable, free: list[int]) -> int | None:
    """A "Location" may be the main tank or a bushing, and no place on the map."""
    for column in (column for column in free if is_one_of(top.headers[column], "header.site")):
        words = top.body.text(column).unique()[:MOST_KINDS]
        if 3 * sum(says_only(w, *MAIN_TANK, "equipment.part") for w in words) < max(len(words), 1):
            return column
    return None


def _serial_column(top: SampleTable, free: list[int]) -> int | None:
    """A "Serial no" may count the rows."""
    headed = (column for column in free if is_one_of(top.headers[column], "header.serial"))
    return next((column for column in headed if not counts_rows(top.body.text(column))), None)


def _built_column(top: SampleTable, free: list[int]) -> int | None:
    stems = "stem.made", "stem.installed"
    headed = (c for stem in stems for c in free if has_stem(top.headers[c], stem))
    years = ((c, read_years(top.body.columns[c])) for c in headed)
    return next((c for c, year in years if 2 * year.count() > len(top.body.text(c))), None)


def _rivals(table: SampleTable, role: str, columns: list[int]) -> InputError:
    headers = [table.headers[column] for column in columns]
    names = [f"{quoted(table.headers[c])} ({table.body.column_name(c)})" for c in columns[:5]]
    choice = repr(headers[0] if headers.count(headers[0]) == 1 else f"#{columns[0] + 1}")
    return InputError(
        f"{' and '.join(names)} each claim to be {role}. "
        f"Choose one with {option_hint('column', f'{role}={choice}')}."
    )


def _no_column(table: SampleTable, absent: list[str]) -> InputError:
    gas = absent[0]
    near = [repr(header) for header in table.headers if gases_within(header) == {gas}]
    choice = near[0] if near else "NAME"
    hint = ""
    if len(absent) == len(KEY_GASES):
        hint = " For experiments on a table without gases, set data.kind to table."
    return InputError(
        f"no column for {', '.join(absent)}. {_seen(table)} "
        f"Name a column with {option_hint('column', f'{gas}={choice}')}.{hint}"
    )


def _seen(table: SampleTable, shown: int = 15) -> str:
    named = [quoted(header) for header in table.headers if header]
    return f"The headers are {', '.join(named[:shown])}{', ...' if len(named) > shown else '.'}"
