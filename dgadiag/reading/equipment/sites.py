"""Whether an id that stands in several files or sheets is one transformer.

Every substation has its T1, and one T1's clean oil would hide another's arc. So where nothing
says which it is, the user is asked.
"""

import re
from collections import defaultdict
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

from dgadiag.dga.keys import gas_keys
from dgadiag.dga.names import DATE, ID, KEY_GASES
from dgadiag.errors import InputError
from dgadiag.reading.equipment import identity
from dgadiag.reading.grid import quoted
from dgadiag.reading.options import SITE
from dgadiag.reading.result import NAME, Reading
from dgadiag.reading.spelling.titles import own_name, period_of
from dgadiag.reading.words import find, folded, without

_SITE_WORDS = "title.substation", "header.site"
# Oil keeps its gas unless it is treated. Half of this much, in ppm, does not vanish by chance.
_TELLING = pd.Series({"gas": 100, "c2h2": 4})


def with_sheet_sites(reading: Reading) -> Reading:
    """A sheet is a site if it is named like `North substation`, or as a site in another table."""
    names = pd.Series([own_name(source.title or "") for source in reading.sources])
    keys = identity.site_keys(pd.concat([names, reading.detail(SITE).drop_duplicates()]))
    is_stated = np.isin(keys[: len(names)], keys[len(names) :])
    is_worded = [bool(find(name, *_SITE_WORDS) and without(name, *_SITE_WORDS)) for name in names]
    sites = names.where(is_stated | is_worded)
    if sites.isna().all():
        return reading
    note = f"Each of these sheets is read as a site: {', '.join(sites.dropna().unique())}."
    return _placed(reading, sites.tolist()).with_notes(note)


def with_separate_ids(reading: Reading) -> Reading:
    """Each table is a site. "North 2024" and "North 2025" are one, unless they too clash."""
    titles = _titles(reading)
    placed = _placed(reading, [own_name(title) or title for title in titles])
    return _placed(reading, titles) if find_clash(reading, placed) else placed


def refuse_unknown_sites(reading: Reading) -> None:
    """In a table without sites, an id that stands at several may be any of them."""
    if SITE not in reading.identity:
        return
    units = pd.Series(identity.unit_numbers(reading)).where(reading.detail(SITE).notna())
    counts = units.groupby(identity.name_keys(reading.detail(NAME))).transform("nunique")
    for row in np.flatnonzero(_are_open(reading) & (counts > 1)).tolist():
        raise InputError(
            f"{reading.place(row)} gives no site for {quoted(reading.table[ID][row])}, and several "
            "sites have one. Add a column Site there. If its transformers are none of the others, "
            "add --ids separate."
        )


def refuse_shortened_sites(reading: Reading) -> None:
    """`Hill Rd` in one table may be `Hill Road` in another, if they have an id in common."""
    if SITE not in reading.identity:
        return
    rows = pd.DataFrame({"site": reading.detail(SITE), "table": reading.source_numbers})
    rows["name"] = identity.name_keys(reading.detail(NAME))
    rows = rows[identity.is_local(reading)].dropna().drop_duplicates()
    names, tables = (
        rows.groupby("site")[column].agg(set).to_dict() for column in ("name", "table")
    )
    words = {str(site): identity.site_name(str(site)) for site in names}
    by_initials = defaultdict(list)
    for site in words:
        if " " in words[site]:  # One word within another is common, as Norton is in Northampton.
            by_initials[re.sub(r"(?<=\w)[^\W\d]", "", words[site])].append(site)
    for alike in by_initials.values():
        for short, whole in permutations(alike, 2):
            share_only_ids = names[short] & names[whole] and not tables[short] & tables[whole]
            if share_only_ids and _shortens(words[short], words[whole]):
                raise InputError(
                    f"The site {quoted(short)} may be {quoted(whole)}, which has the same ids. "
                    "If it is, spell them alike. If not, add --ids separate."
                )


def _shortens(short: str, whole: str) -> bool:
    """Whether the one is the other with letters left out."""
    letters = iter(whole)
    return short != whole and all(letter in letters for letter in short)


def with_named_logs(reading: Reading, ids: str | None) -> Reading:
    """Logs without ids are one transformer's, or else each is named after its sheet or file."""
    sources, known = reading.sources, reading.table.get(ID, reading.detail(NAME))
    unnamed = np.unique(reading.source_numbers[~reading.in_tables_with(known)])
    logs = [n for n in unnamed if _is_log(reading.only(reading.source_numbers == n))]
    if not logs:
        return reading
    titles = _titles(reading)
    own_sheets = [source.sheet and own_name(source.title or "") for source in sources]
    if len(logs) == len(sources) and ids != "separate":
        are_lone = len(reading.table) == len(sources) and not all(map(period_of, titles))
        as_one = reading.with_details({NAME: "log"})
        if ids or not (are_lone or any(own_sheets) or find_clash(as_one, as_one)):
            return reading
    names = {n: str(sources[n].title) if own_sheets[n] else titles[n] for n in logs}
    given = reading.by_source([names.get(n) for n in range(len(sources))])
    named = reading.with_columns({ID: known.fillna(given)})
    return named.with_details({NAME: reading.detail(NAME).fillna(given)}).with_notes(
        f"Without ids, so each read as one transformer of that name: {', '.join(names.values())}. "
        "To join or part them otherwise, add an id column."
    )


def find_clash(reading: Reading, placed: Reading) -> str | None:
    """Says where a transformer of `placed` may be two, in the tables that `reading` gives no site.

    It takes each transformer's tables in the order of time, and compares each with the one before.
    """
    titles = _titles(reading)
    rows = _own_samples(reading, identity.transformer_numbers(placed))
    tables = rows.groupby("table")[DATE].agg(first="min", last="max")
    tables["place"] = [folded(own_name(titles[number])) for number in tables.index]
    tables["period"] = [period_of(titles[number]) for number in tables.index]
    by_table = rows.groupby(["unit", "table"])
    runs = by_table.last().assign(start=by_table[DATE].min(), is_open=by_table["is_open"].any())
    runs = runs.reset_index().join(tables, on="table").sort_values(DATE, kind="stable")
    before = runs.groupby("unit").shift().dropna(subset="table")
    now = runs.loc[before.index]

    # Names that differ in a time say that the tables are one history. Other words suggest places.
    two_places, two_periods = (
        (before[name] != now[name]) & (before[name] != "") & (now[name] != "")
        for name in ("place", "period")
    )
    interleaved = ~(now["start"] > before[DATE])  # as it may be without dates
    overlapping = (now["first"] <= before["last"]) & (before["first"] <= now["last"])
    at_once = (interleaved & ~two_periods) | (two_places & (interleaved | overlapping))
    is_lost = before[_TELLING.index] > (2 * now[_TELLING.index]).clip(_TELLING, axis="columns")
    hides = is_lost.any(axis="columns") & now[DATE].notna() & (two_places | interleaved)
    clashes = now.index[(at_once | hides) & (now["is_open"] | before["is_open"].astype(bool))]
    if clashes.empty:
        return None
    first, second = (reading.sources[int(run["table"][clashes[0]])] for run in (before, now))
    why = " over the same period" if at_once[clashes[0]] else ", with far less gas in the later"
    name = str(reading.detail(NAME)[now["row"][clashes[0]]])
    return f"{quoted(name)} stands in {first} and in {second}{why}"


def _own_samples(reading: Reading, units: np.ndarray) -> pd.DataFrame:
    """The samples in the order of time. Of copies, only the one in the largest table."""
    table = reading.table
    # A sheet that continues another is one table with it.
    sources = [(source.file, source.title) for source in reading.sources]
    tables = np.array([sources.index(source) for source in sources])[reading.source_numbers]
    rows = table.reindex(columns=[DATE, "c2h2"]).astype({DATE: "M8[us]"})
    rows["gas"] = table[list(KEY_GASES)].sum(axis="columns", min_count=1)
    rows = rows.assign(row=table.index, unit=units, table=tables, is_open=_are_open(reading))
    rows = rows.assign(key=gas_keys(table), size=np.bincount(tables)[tables])
    rows = rows[(units >= 0) & reading.reasons().isna()].sort_values("size", kind="stable")
    copies = rows.groupby(["unit", rows[DATE].dt.normalize(), "key"], dropna=False)
    return rows[copies["table"].transform("last") == rows["table"]].sort_values(DATE)


def _is_log(own: Reading) -> bool:
    is_dated = DATE in own.table and own.table[DATE].notna().any()
    return is_dated and (len(own.table) == 1 or identity.is_one_log(own))


def _placed(reading: Reading, sites: list[str]) -> Reading:
    """The reading with a site for each of the tables that give none."""
    stated = reading.detail(SITE)
    placed = stated.where(reading.in_tables_with(stated), reading.by_source(sites))
    return reading.with_details({SITE: placed})


def _are_open(reading: Reading) -> np.ndarray:
    """The samples in scope that lack the site which would tell them from others of their name."""
    lack_site = ~reading.in_tables_with(reading.detail(SITE))
    return lack_site & reading.reasons().isna().to_numpy() & identity.is_local(reading)


def _titles(reading: Reading) -> list[str]:
    """What tells the tables apart in their paths and in their sheets' names."""
    paths = [Path(source.file).absolute().with_suffix("").parts for source in reading.sources]
    shared = set(paths[0]).intersection(*paths)
    files = [[part for part in path if part not in shared] for path in paths]
    sheets = [[source.title or ""] if source.sheet else [] for source in reading.sources]
    return [" ".join(f + s) or p[-1] for f, s, p in zip(files, sheets, paths, strict=True)]
