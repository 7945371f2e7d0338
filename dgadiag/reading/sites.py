"""Gives a site to the samples of files and sheets that have no column for it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dgadiag.data.keys import gas_keys
from dgadiag.data.names import DATE
from dgadiag.reading import identity
from dgadiag.reading.options import SITE, cure
from dgadiag.reading.result import NAME, Reading
from dgadiag.reading.sheet_names import own_name
from dgadiag.text import counted

UNKNOWN = "site not given"
_ONE_ROUND = pd.Timedelta(days=14)  # A crew takes days to get from one site to the next.


def with_sites(
    reading: Reading, parts: np.ndarray, sheets: Sequence[str | None], lacking: np.ndarray
) -> Reading:
    """`parts` numbers each row's file or sheet, and `lacking` marks the rows to be placed."""
    if NAME not in reading.identity or not lacking.any():
        return reading
    names = pd.Series([sheet and own_name(sheet) for sheet in sheets], dtype="str")
    if SITE not in reading.identity and names.isna().all():
        return reading
    notes = list(reading.notes)
    lacking = lacking & identity.is_local(reading.identity) & reading.reasons().isna().to_numpy()
    sites = reading.identity.reindex(columns=[SITE])[SITE].astype("str")
    if names.notna().any():
        by_row = names.take(parts).set_axis(sites.index).where(lacking)
        sites = sites.fillna(_sheet_sites(reading, by_row, sites, notes))
    if sites.notna().any():
        sites = _unknown_sites(_placed(reading, sites), lacking & sites.isna().to_numpy(), notes)
        reading = _placed(reading, sites)
    return replace(reading, notes=notes)


def _placed(reading: Reading, sites: pd.Series) -> Reading:
    return replace(reading, identity=reading.identity.assign(**{SITE: sites}))


def _sheet_sites(
    reading: Reading, names: pd.Series, stated: pd.Series, notes: list[str]
) -> pd.Series:
    """The sheets' names that are sites. In doubt they are: another T1 would hide this one's gas."""
    keys, known = np.split(identity.site_keys(pd.concat([names, stated])), 2)
    rows = pd.DataFrame({"sheet": keys, "id": identity.name_keys(reading.identity[NAME])})
    rows = rows.assign(date=reading.table.get(DATE, pd.NaT), gases=gas_keys(reading.table))
    # A sample that stands in two sheets shows no second site.
    rows = rows[keys >= 0].drop_duplicates().drop_duplicates(["id", "date", "gases"], keep=False)
    shared = rows[rows.groupby("id")["sheet"].transform("nunique") > 1]

    worded = [name for name in names.dropna().unique() if identity.names_site(name)]
    is_site = names.isin(worded).to_numpy() | ((keys >= 0) & np.isin(keys, known))
    sharing = np.isin(keys, shared["sheet"])
    if len(shared) and ((is_site & sharing).any() or _are_at_once(shared)):
        is_site |= sharing
    if sharing.any():
        listed = ", ".join(names[sharing].unique())
        notes.append(
            f"Sheets share ids, and each is read as a site with transformers of its own: {listed}. "
            f"To join them: {cure('column', f'{SITE}=')}."
            if is_site[sharing].all()
            else f"Sheets share ids but follow each other in time, and make one history: {listed}. "
            "If they are different sites, add a column Site."
        )
    return names.where(is_site)


def _are_at_once(rows: pd.DataFrame) -> bool:
    sheets, dates = rows["sheet"].to_numpy(), rows["date"].reset_index(drop=True)
    return bool(identity.shared_at_once(np.zeros_like(sheets), sheets, dates, _ONE_ROUND).any())


def _unknown_sites(reading: Reading, unplaced: np.ndarray, notes: list[str]) -> pd.Series:
    """An id that several sites have does not say whose the sample is."""
    sites = reading.identity[SITE]
    if not unplaced.any():
        return sites
    names, keys = identity.name_keys(reading.identity[NAME]), identity.site_keys(sites)
    doubtful = unplaced & _has_several(names, keys)
    if doubtful.any():  # A unit that has moved is still one.
        doubtful &= _has_several(names, np.where(keys < 0, -1, identity.unit_numbers(reading)))
    if not doubtful.any():
        return sites
    sites = sites.mask(doubtful, identity.filled_from_copies(sites, reading.table, names))
    doubtful &= sites.isna().to_numpy()
    if doubtful.any():
        notes.append(
            f"Kept apart: {counted(doubtful.sum(), 'sample')} without a site, whose id stands at "
            f"several, the first at {reading.place(int(doubtful.argmax()))}. Add a column Site."
        )
    return sites.mask(doubtful, UNKNOWN)


def _has_several(groups: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return pd.Series(keys).where(keys >= 0).groupby(groups).transform("nunique").to_numpy() > 1
