"""Which samples come from one transformer. Every command asks here."""

import re

import numpy as np
import pandas as pd

from dgadiag.dga.names import DATE, ID, LABEL
from dgadiag.reading.options import ROLES, SERIAL, SITE
from dgadiag.reading.result import NAME, PART, Reading
from dgadiag.reading.words import without

NO_TRANSFORMER = -1
_ASIDE = re.compile(r"\(.*\)")


def transformer_numbers(reading: Reading) -> np.ndarray:
    """A number from 0 for each sample's history, or NO_TRANSFORMER.

    A tap changer, bushing or other fluid under a transformer's id has a number of its own.
    """
    numbers = unit_numbers(reading)
    if PART in reading.identity:
        numbers = np.where(numbers < 0, numbers, _paired(numbers, name_keys(reading.detail(PART))))
    named = numbers >= 0
    numbers[named] = pd.factorize(numbers[named])[0]
    return numbers


def unit_numbers(reading: Reading) -> np.ndarray:
    """A number for each sample's transformer with all its parts, or NO_TRANSFORMER."""
    identity, table = reading.identity, reading.table
    if NAME in identity or SERIAL in identity:
        return _units(identity, table.get(DATE))
    return np.full(len(table), 0 if is_one_log(reading) else NO_TRANSFORMER)


def possible_transformers(identity: pd.DataFrame) -> list[np.ndarray]:
    """Keys for a split: rows that share any of them may be one transformer. NaN joins nothing.

    This joins more than `transformer_numbers`, because joining two is safe and parting one is not.
    """
    names, serials, sites = _keys(identity)
    if SITE in identity:
        initials = identity[SITE].astype("category").map(_site_initials, na_action="ignore")
        sites = np.where(_is_fleet_wide(identity), -1, name_keys(initials))
    # Sites part only names that are local, as T1 is. Any other may have moved or been misspelt.
    by_name = pd.Series(sites).groupby(names)
    are_local = (by_name.transform("nunique") > 1).mean() > 0.5
    placed = are_local & (by_name.transform("min") >= 0).to_numpy()
    located = np.where(names < 0, -1, _paired(names, np.where(placed, sites, -1)))
    keys = [located, serials]
    if NAME in identity and SERIAL in identity:  # One file's id may be another's serial number.
        either = identity[NAME].fillna(identity[SERIAL])
        keys.append(np.where(either.isin(identity[SERIAL]), name_keys(either), -1))
    return [np.where(key < 0, np.nan, key) for key in keys if (key >= 0).any()]


def qualifiers(reading: Reading) -> pd.DataFrame:
    """What tells apart histories with one id, for people to read: site, serial number, part."""
    identity = reading.identity
    shown = identity[[PART] if PART in identity else []]
    if ID not in reading.table:
        return shown
    names, numbers = name_keys(reading.table[ID]), pd.Series(transformer_numbers(reading))
    for role in identity.columns.intersection([SERIAL, SITE]):
        usual = identity[role].groupby(numbers).transform("last").where(numbers >= 0)
        if usual.groupby(names).nunique().max() > 1:
            shown = pd.concat([usual, shown], axis="columns")
    return shown


def name_keys(names: pd.Series) -> np.ndarray:
    """A number for each name, the same for `TR-1` and `tr 1`; -1 where there is none."""
    codes, words = pd.factorize(names.astype("str"))
    plain = words.str.normalize("NFKD").str.casefold()
    plain = plain.str.replace("[\u0300-\u036f]", "", regex=True)
    plain = plain.str.replace(r"[\s_–-]+", " ", regex=True)
    plain = plain.str.replace(r"(\D) ", r"\1", regex=True).str.replace(r" (\D)", r"\1", regex=True)
    return np.append(pd.factorize(plain)[0], -1)[codes]


def is_one_log(reading: Reading) -> bool:
    """Whether a file without ids is one transformer's log, as a monitor writes it.

    A fleet's file has dates that repeat, a text column that may name the transformers, or labels
    that change from each sample to the next.
    """
    table = reading.table
    if PART in reading.identity:
        table = table[reading.identity[PART].isna()]
    if DATE not in table or table[DATE].count() < 2:
        return False
    if LABEL in table:
        labels = table.sort_values(DATE)[LABEL].dropna()
        if (labels != labels.shift()).sum() > max(10, len(labels) / 4):
            return False
    texts = table.drop(columns=list(ROLES), errors="ignore").select_dtypes(["object", "string"])
    repeated = table[DATE].dropna().duplicated().mean()
    return repeated < 0.01 and all(texts[name].nunique() <= 1 for name in texts)


def is_local(reading: Reading) -> np.ndarray:
    """Rows that only a site could tell from another transformer of their name."""
    is_named = reading.detail(NAME).notna() & ~_is_telling(reading.detail(SERIAL))
    return is_named.to_numpy() & ~_is_fleet_wide(reading.identity)


def _units(identity: pd.DataFrame, dates: pd.Series | None) -> np.ndarray:
    """Every substation has its T1, and a replacement inherits the name but not the serial."""
    names, serials, sites = _keys(identity)
    located = names
    if SITE in identity:
        located = np.where(names < 0, -1, _paired(names, filled_within(names, sites)))
    if SERIAL not in identity:
        return located
    serials = filled_within(located, serials, dates)
    # A serial number follows a unit that is renamed or moved, unless two units use it at once.
    names = filled_within(serials, names, dates)
    by_serial = _paired(serials, np.where(_shared_at_once(serials, names, dates), names, -1))
    if SITE in identity and dates is not None:
        seen = (serials >= 0) & (sites >= 0) & dates.notna().to_numpy()
        apart = by_serial[seen][_shared_at_once(by_serial[seen], sites[seen], dates[seen])]
        sites = np.where(np.isin(by_serial, apart), filled_within(by_serial, sites), -1)
        by_serial = _paired(by_serial, sites)
    return np.where(serials < 0, located, by_serial + located.max() + 1)


def _keys(identity: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Numbers for each row's name, serial number and site."""
    given = identity.reindex(columns=[NAME, SERIAL, SITE]).astype("str")
    name, serial = given[NAME], given[SERIAL]
    if SERIAL in identity:
        telling = _is_telling(serial)
        weak = serial.notna() & ~telling
        is_serial = _are_serials(name, serial.where(telling)) & ~weak
        name, serial = name.mask(is_serial), serial.mask(is_serial, name)
        name = name.fillna(serial.where(weak))
        local = name + " " + given[SITE].fillna("") + " " + serial
        serial = serial.mask(weak, local)
    sites = site_keys(given[SITE])
    if SITE in identity:
        sites[_is_fleet_wide(identity)] = -1
    return name_keys(name), name_keys(serial), sites


def _is_telling(serials: pd.Series) -> pd.Series:
    """Not so TBD, 0 and 1, which stand on many nameplates and tell apart only units of one name."""
    return serials.str.contains("[1-9]") & (serials.str.len() > 2)


def _are_serials(name: pd.Series, serial: pd.Series) -> np.ndarray:
    """Names that are another row's serial number: one file heads it Serial, another Transformer."""
    bare = (name.notna() & serial.isna()).to_numpy()
    if not bare.any():
        return bare
    names, serials = np.split(name_keys(pd.concat([name, serial])), 2)
    names_another = names[(serials >= 0) & (serials != names)]
    return bare & np.isin(names, serials) & ~np.isin(names, names_another)


def _is_fleet_wide(identity: pd.DataFrame) -> np.ndarray:
    """Rows named by an asset number, which is the same unit's wherever it stands."""
    if NAME not in identity:
        return np.zeros(len(identity), bool)
    return identity[NAME].str.contains(r"\d{5}").to_numpy(bool)


def site_keys(sites: pd.Series) -> np.ndarray:
    """`SÃO BRÁS` is `Sao Bras (SBR)`, but `Mill (East)` is not `Mill (West)`."""
    codes, words = pd.factorize(sites)
    whole = pd.Series([site_name(word) for word in words], dtype="str")
    stems = pd.Series([site_name(_ASIDE.sub("", word[:300])) for word in words], dtype="str")
    asides = whole.where(whole != stems).groupby(stems).transform("nunique")
    return np.append(name_keys(stems.where(asides < 2, whole)), -1)[codes]


def site_name(text: str) -> str:
    return " ".join(without(text, "title.substation")) or text


def _site_initials(text: str) -> str:
    """Alike for sites that may be one: their first letters, and their numbers."""
    name = site_name(_ASIDE.sub("", text[:300]))
    return " ".join([re.sub(r"[\s\d]", "", name)[:4], *re.findall(r"\d+", name)])


def filled_within(
    groups: np.ndarray, keys: np.ndarray, dates: pd.Series | None = None
) -> np.ndarray:
    """`keys`, with each gap filled from the row before it in its group, or else the row after."""
    known = pd.Series(keys).where(keys >= 0)
    if dates is not None:
        known = known.iloc[np.argsort(dates.to_numpy(), kind="stable")]
    group = groups[known.index]
    filled = known.groupby(group).ffill().groupby(group).bfill().sort_index()
    return np.where(groups < 0, keys, filled.fillna(-1).to_numpy(int))


def _shared_at_once(groups: np.ndarray, keys: np.ndarray, dates: pd.Series | None) -> np.ndarray:
    """Rows whose group has several keys, in periods that are not seen to be apart."""
    if dates is None:
        return np.ones(len(groups), bool)
    spans = dates.groupby([groups, keys]).agg(["min", "max"]).sort_values("min")
    ended = spans["max"].groupby(level=0).cummax().groupby(level=0).shift()
    clash = (spans["min"] <= ended) | spans["min"].isna()
    return np.isin(groups, spans.index.get_level_values(0)[clash])


def _paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each pair of keys."""
    return pd.factorize(first * (second.max(initial=0) + 2) + second + 1)[0]
