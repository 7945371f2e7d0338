"""Which gas a header names, and in which measure: ppm, ppb, % and the like."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from dgadiag.dga.names import KEY_GASES
from dgadiag.reading.spelling.equipment import is_main_tank, is_other_equipment
from dgadiag.reading.spelling.thresholds import may_name_limits
from dgadiag.reading.words import is_one_of, known, meanings, tokens

PPM, BARE_PERCENT, BY_MASS = "ppm", "%", "a unit of mass"
# A bare % may be a share of the other gases, and mass does not convert without a density.
NOT_BY_VOLUME = BARE_PERCENT, BY_MASS
# Powers of ten from each measure to ppm by volume.
TO_PPM = {PPM: 0, "ppb": -3, "mL/L": 3, "% by volume": 4, BARE_PERCENT: 4, BY_MASS: 0}
_LONGEST_PHRASE, _MOST_WORDS = 5, 12  # in tokens
_LONGEST_HEADER = 120  # in characters
# Russian files write formulas with the Cyrillic letters that look the same.
_LATIN = str.maketrans("нсо", "hco")


class GasHeader(NamedTuple):
    gas: str | None = None
    measure: str | None = None


@lru_cache(maxsize=4096)
def gas_header(text: str) -> GasHeader:
    """The gas and measure of a header that holds nothing else: "H2 rate" and "CH4/H2" have none."""
    gases, measures, understood = _scan(text[:_LONGEST_HEADER])
    if len(text) > _LONGEST_HEADER or not understood or len(gases) > 1 or len(measures) > 1:
        return GasHeader()
    return GasHeader(next(iter(gases), None), next(iter(measures), None))


def measure_within(text: str) -> str | None:
    """The one measure that any text mentions."""
    measures = _scan(text)[1]
    return measures.pop() if len(measures) == 1 else None


def gases_within(text: str) -> set[str]:
    return _scan(text)[0]


def affixed_gases(headers: Sequence[str]) -> dict[str, dict[int, str]]:
    """For each affix that all key gases have, as in `MAIN: H2`, its columns and their gases."""
    found: dict[str, dict[int, str]] = defaultdict(dict)
    for column, header in enumerate(headers):
        if parts := _split(header):
            found[parts[0]][column] = parts[1]
    return {affix: gases for affix, gases in found.items() if set(KEY_GASES) <= {*gases.values()}}


@lru_cache(maxsize=4096)
def _split(header: str) -> tuple[str, str] | None:
    """A header's affix and gas. Words after a gas may be its unit, so they must name equipment."""
    words = tokens(header)
    if len(words) > _MOST_WORDS or len(gases_within(header)) == 0 or gas_header(header).gas:
        return None
    for cut in range(1, len(words)):
        before, after = " ".join(words[:cut]), " ".join(words[cut:])
        if (gas := gas_header(after).gas) and _is_affix(before):
            return before, gas
    for cut in range(len(words) - 1, 0, -1):
        before, after = " ".join(words[:cut]), " ".join(words[cut:])
        is_equipment = is_main_tank(after) or is_other_equipment(after)
        if is_equipment and (gas := gas_header(before).gas) and _is_affix(after):
            return after, gas
    return None


def _is_affix(text: str) -> bool:
    named = {gas for word in text.split() if not word.isdigit() for gas in gases_within(word)}
    is_derived = any(is_one_of(word, "derived") for word in text.split())
    return not is_derived and not named and not may_name_limits(text)


def _scan(text: str) -> tuple[set[str], set[str], bool]:
    """The gases and measures in `text`, and whether every other word is a filler."""
    words = tokens(text)
    gases, measures = set(), set()
    understood = True
    start = 0
    while start < len(words):
        for end in range(min(len(words), start + _LONGEST_PHRASE), start, -1):
            phrase = "".join(words[start:end])
            is_number = phrase.isdigit() and end == start + 1  # 10-6 is a measure, and 106 is not.
            if gas := meanings("gas").get(phrase.translate(_LATIN), meanings("gas").get(phrase)):
                gases.add(gas)
            elif phrase in meanings("measure") and not is_number:
                measures.add(meanings("measure")[phrase])
            elif phrase not in known("beside_gas"):
                continue
            break
        else:
            understood = False
        start = end
    return gases, measures, understood
