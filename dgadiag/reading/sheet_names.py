"""What a sheet's name says of its samples."""

import re

from dgadiag.reading import equipment
from dgadiag.reading.dates import names_period
from dgadiag.reading.options import COMPARTMENT, FLUID
from dgadiag.reading.words import phrases, tokens

_DEFAULT = re.compile(r"(sheet|hoja|planilha|feuil|tabelle|лист|page|part) ?\d+", re.I)
_YEAR = r"(?:19|20)\d\d"
_TIME = re.compile(
    rf"\b(?:(?:\d\d? ){{2}}{_YEAR}|(?:0\d|1[0-2]) {_YEAR}|{_YEAR}(?: \d\d?){{0,2}}"
    r"|(?:week|wk|month|quarter|year|fy|round|batch|campaign) ?\d+)\b"
)
_FILLER = set(
    phrases(
        "dga, oil, gas, gases, sample, samples, result, results, data, test, tests, analysis,"
        "report, export, table, all, fleet, unit, units, transformer, transformers, main, tank,"
        "tanks, compartment, compartments, history, archive, previous, earlier, last, this, latest,"
        "current, new, old, year, month, routine, resample, resamples, retest, retests, copy, of,"
        "online, offline, monitor, datos, dados, données, daten, resultados, histórico"
    )
)
_LABORATORY = set(
    phrases(
        "lab, labs, laboratory, labor, laboratorio, laboratoire, лаборатория, doble, sdmyers, sgs,"
        "intertek, veritas, weidmann, tjh2b, eurofins"
    )
)
_QUALIFIER = set(phrases("on, load, hv, lv, circuit, natural, synthetic, filled, fluid, fluids"))
_BOTH = re.compile(r"[&+]|\b(?:and|incl\w*)\b", re.I)


def is_period_or_default(sheet: str) -> bool:
    return names_period(sheet) or bool(_DEFAULT.fullmatch(sheet))


def stated_role(sheet: str) -> str | None:
    """Whether a name is that of other equipment or of a fluid, as "Cable Street" is not."""
    if _BOTH.search(sheet):
        return None
    rest = _telling_words(equipment.without_kinds(sheet))
    only_kind = all(word in _QUALIFIER or re.search(r"\d", word) for word in rest)
    if equipment.is_other_equipment(sheet) and (only_kind or equipment.ends_in_part(sheet)):
        return COMPARTMENT
    return FLUID if only_kind and equipment.is_fluid(sheet) else None


def own_name(sheet: str) -> str | None:
    """What may be a site in a name: "North" in "North DGA 2024", and nothing in "Lab B"."""
    if is_period_or_default(sheet) or stated_role(sheet) == COMPARTMENT:
        return None
    words = _telling_words(sheet)
    if all(map(str.isdigit, words)) or not _LABORATORY.isdisjoint(words):
        return None
    return sheet if words == tokens(sheet) else " ".join(words).title()


def _telling_words(name: str) -> list[str]:
    words = _TIME.sub("", " ".join(tokens(name))).split()
    # The number beside a month is its day or year.
    dated = any(map(names_period, words))
    timeless = (word for word in words if not names_period(word) and not (dated and word.isdigit()))
    return [word for word in timeless if word not in _FILLER]
