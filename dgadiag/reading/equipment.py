"""Finds samples that are not mineral oil from a transformer's main tank."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from dgadiag.data.keys import gas_keys
from dgadiag.data.names import DATE, ID
from dgadiag.reading.words import folded, lexicon, phrases, tokens

MOST_KINDS = 40  # A column with more distinct cells holds names or remarks.
_LONGEST_KIND = 6  # words


def _words(listed: str) -> re.Pattern[str]:
    """Finds any of the phrases as whole words. One that ends in * may go on."""
    patterns = [
        " ?".join(tokens(phrase)) + (r"\w*" if phrase.endswith("*") else r"s?\d*")
        for phrase in listed.split(",")
    ]
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


_OTHER_EQUIPMENT = _words(
    "oltc, ltc, ultc, tap chang*, tap switch, diverter, divertor, selector, bushing, bsh, bush,"
    "breaker, ocb, cb, oil switch, switchgear, recloser, cable, ct, vt, pt, cvt, ccvt,"
    "current transformer, voltage transformer, potential transformer, instrument transformer,"
    "regulator, svr, conservator, buchholz, gas relay,"
    "conmutador, cambiador, comutador, cdc, cdbc, bucha, boquilla, pasatapas,"
    "disjuntor, interruptor, changeur, régleur, traversée, disjoncteur, stufenschalter,"
    "laststufenschalter, lastumschalter, durchführung, commutatore, рпн, ввод, выключатель,"
    "контактор, 有载, 分接开关, 套管, 断路器, 互感器"
)
_MAIN_TANK = _words(
    "main*, tank, mt, transformer, transformador, transformateur, transformator, trasformatore,"
    "autotransformer, trafo, xfmr, xfrm, trn, tx, tr, gsu, reactor, principal*, tanque, cuba, cuve,"
    "kessel, hauptkessel, haupttank, бак, трансформатор, 本体, 主变, 变压器, top, bottom"
)
# "Transformer with OLTC" is a transformer, and "Main tank, below the bushing" its tank.
_ONLY_MENTIONED = re.compile(r"^main ?tank|\b(?:with|without|w|no|non|con|sin|com|sem|avec|mit)\b")
_OTHER_FLUID = _words(
    "ester, esther, éster, fr3, envirotemp, midel, biotemp, vegeta*, silicon*, silikon*, askarel,"
    "pyranol, r temp, эфир*, 酯, 硅油, 植物"
)
_MINERAL = _words("mineral*, minérale, naphthenic, paraffinic, nytro, diala, минерал*, 矿物")
_COMMENT = _words(
    "fault*, fail*, defect*, cause, remark, comment*, note, observa*, inspection, finding, action,"
    "diagnos*, recommend*, reason, work, maintenance, manufacturer, make, falla, falha, 故障, 备注"
)
# These head the part that was sampled. Under the first, any two cells are two bodies of oil.
_TANK_HEADERS = lexicon(
    {
        "compartment": "compartment, compartment name, compartment type, tank, tank name, tank no,"
        "tank number, compartimento, compartimiento, compartiment",
        "phase": "phase, fase, фаза, 相别",
    }
)
_KIND_HEADERS = phrases(
    "equipment, equipment type, equipment kind, equipment class, apparatus, apparatus type,"
    "apprtype, asset type, asset class, device type, component, sample point, sampling point,"
    "sample location, sample source, sampled from, tipo de equipo, tipo de equipamento,"
    "punto de muestreo, ponto de coleta, 取样部位, 设备类型"
)
_FLUID_HEADER = _words("fluid*, liquid*, oil, insula*, aceite, óleo, huile, öl*, масл*, 油")
_PART_SUFFIX = r"(?i)[\s_/(-]+(o?ltc|tap[ -]?changer|diverter|selector|bushing ?\w?\d?)\)?$"


def is_other_equipment(text: str) -> bool:
    words = " ".join(tokens(text))
    return bool(_OTHER_EQUIPMENT.search(words)) and not _ONLY_MENTIONED.search(words)


def is_main_tank(text: str) -> bool:
    return _mentions(_MAIN_TANK, text) and not is_other_equipment(text)


def is_other_fluid(text: str) -> bool:
    return _mentions(_OTHER_FLUID, text)


def is_fluid(text: str) -> bool:
    return is_other_fluid(text) or _mentions(_MINERAL, text)


def ends_in_part(text: str) -> bool:
    return bool(re.search(_PART_SUFFIX, text))


def without_kinds(text: str) -> str:
    """What is left of a text without its words for other equipment and for fluids."""
    words = " ".join(tokens(text))
    for kinds in (_OTHER_EQUIPMENT, _OTHER_FLUID, _MINERAL):
        words = kinds.sub("", words)
    return words


def tank_header(header: str) -> str | None:
    """The one word for all the headers of tanks, or for all those of phases."""
    return _TANK_HEADERS.get(folded(header))


def compartment_columns(table: pd.DataFrame, kinds: Sequence[pd.Series]) -> list[pd.Series]:
    """Of the columns that hold a few `kinds`, those that say which part was sampled."""
    return [cells for cells in kinds if _names_compartments(table, str(cells.name), cells)]


def fluid_columns(kinds: Sequence[pd.Series]) -> list[pd.Series]:
    """Those that name another fluid, and then those that name only mineral oil."""
    others, minerals = [], []
    for cells in kinds:
        if _mentions(_COMMENT, str(cells.name)):
            continue
        other, known = where(cells, is_other_fluid), where(cells, is_fluid)
        headed = _mentions(_FLUID_HEADER, str(cells.name))
        mostly_known = known.sum() >= 0.8 * cells.count() and (known & ~other).any()
        if other.any() and (headed or mostly_known or _is_plain_fluid(cells)):
            others.append(cells)
        elif headed and mostly_known:
            minerals.append(cells)
    return others + minerals


def parting_column(
    table: pd.DataFrame, visits: pd.DataFrame, texts: Sequence[pd.Series]
) -> pd.Series | None:
    """A column in unknown words that tells apart the samples which one id has on one date.

    `visits` has each row's id and date, and whatever else is known of its transformer.
    """
    visits = visits.dropna(subset=[ID, DATE])
    repeated = visits[visits.duplicated(keep=False)]
    # Files overlap, and a copy of a sample is no second sample.
    copies = repeated.assign(gases=gas_keys(table.loc[repeated.index])).duplicated()
    repeated = repeated[~copies]
    if repeated.empty:
        return None
    for cells in texts:
        own = repeated[repeated.index.isin(cells.index)]
        samples = (
            visits.index.isin(cells.index).sum() - copies.index[copies].isin(cells.index).sum()
        )
        repeats = own.duplicated().sum()
        if repeats < max(2, samples / 10) or _mentions(_COMMENT, str(cells.name)):
            continue
        recurs = cells.to_frame(0).join(visits[ID]).duplicated().mean() >= 1 / 3
        parted = own.assign(cells=cells).duplicated().sum() <= repeats / 10
        if recurs and parted and cells.notna().mean() > 0.9:
            return cells
    return None


def names_parts_of_unit(cells: pd.Series) -> bool:
    """Whether a "Location" is the main tank or a bushing, and not a place on the map."""
    words = cells.dropna().unique()[:MOST_KINDS]
    return sum(is_main_tank(word) or is_other_equipment(word) for word in words) > 0.7 * len(words)


def named_parts(ids: pd.Series) -> np.ndarray:
    """Which ids are like `T1 OLTC`, beside a `T1`."""
    codes, names = pd.factorize(ids)
    stems = names.str.replace(_PART_SUFFIX, "", regex=True)
    found = stems != names
    if found.any():
        found[found] = stems[found].isin(names)
    return np.append(found, False)[codes]


def where(cells: pd.Series, test: Callable[[str], bool]) -> np.ndarray:
    """Which cells pass a test that is too slow to run on each of them."""
    codes, words = pd.factorize(cells)
    return np.array([*map(test, words), False])[codes]


def _names_compartments(table: pd.DataFrame, name: str, cells: pd.Series) -> bool:
    if tank_header(name):
        # A number that never varies within a transformer counts its phases, and names none.
        if ID in table and all(word.isdigit() for word in cells.dropna().unique()):
            return bool((cells.groupby(table[ID]).nunique() > 1).any())
        return True
    other = where(cells, is_other_equipment)
    return bool(other.any()) and (
        folded(name) in _KIND_HEADERS or _lists_parts(table, name, cells, other)
    )


def _lists_parts(table: pd.DataFrame, name: str, cells: pd.Series, other: np.ndarray) -> bool:
    """Not so a column of remarks, or one that gives each transformer's type of tap changer."""
    wordy = where(cells, lambda text: len(tokens(text)) > _LONGEST_KIND)
    if _mentions(_COMMENT, name) or is_other_equipment(name) or wordy.any():
        return False
    main = where(cells, is_main_tank)
    if main.any() and (main | other).sum() >= 0.8 * cells.count():
        return True
    if ID not in table or cells.notna().mean() < 0.9:
        return False
    ids = table[ID].loc[cells.index]
    also_elsewhere = ids[other].isin(ids[~other & cells.notna()].dropna())
    return also_elsewhere.mean() > 0.5 and cells[~other].nunique() <= 3


def _is_plain_fluid(cells: pd.Series) -> bool:
    fluids = phrases("ester, natural ester, synthetic ester, fr3, silicone, midel 7131")
    return all(folded(word) in fluids for word in cells.dropna().unique())


def _mentions(words: re.Pattern[str], text: str) -> bool:
    return bool(words.search(" ".join(tokens(text))))
