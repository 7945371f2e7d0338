"""Reads each cell with a decimal point and with a decimal comma, then lets the file decide."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dgadiag.data.reading.grid import cast, distinct, filled, matches

# What a cell holds.
PLAIN, BLANK, DASH, UNDETECTED, ABOVE, TEXT = range(6)

_SPACERS = " '’\u00a0\u202f\u2009"
_DASH = "[-‐‑–—−]+"
_BLANK = r"|n\.?/?a\.?|#n/a|<na>|nan|null|none|missing|\?|/|\.|n\.?/?m\.?|not (measured|tested)|н/д"
_NOT_DETECTED = (
    r"n\.? ?/?d\.?|b\.?d\.?l\.?|lod|loq|blq|nil|n\.? ?n\.?|tr\.?|traces?|(not?|non|un)[ -]?detect(ed)?"
    r"|no detectado|n[aã]o detec?tado|non d[eé]tect[eé]|nicht nachweisbar|н[./] ?о\.?"
    r"|не обн(\.|аружено?)?|отс(\.|утствует)?|следы|未检出|未检测到|痕量"
)
_UNDETECTED = (
    rf"({_NOT_DETECTED})|(({_NOT_DETECTED})[,; ]*)?\(?(<=?|≤|＜) ?"
    r"([\d.,]*\d(e-?\d+)? ?(ppm)?|lo[dq]|m?dl|l[dqc]|rl|n[gd]|bg)\)?"
)
_ABOVE = "(>=?|≥|＞) ?"
_DECORATION = rf"(?i)^(=\"|'|{_ABOVE})|(\"| ?(ppm|[µμu]l/l))$"


@dataclass(frozen=True)
class Numbers:
    """A column's cells, read both ways. Each reading is NaN where it is impossible."""

    with_point: np.ndarray
    with_comma: np.ndarray
    kinds: np.ndarray

    def marks(self) -> set[str]:
        """The decimal marks that some cell cannot be read without."""
        no_point, no_comma = np.isnan(self.with_point), np.isnan(self.with_comma)
        needs = {".": no_comma & ~no_point, ",": no_point & ~no_comma}
        return {mark for mark, cells in needs.items() if cells.any()}

    def two_way(self) -> np.ndarray:
        return np.abs(self.with_point - self.with_comma) > 0

    def values(self, mark: str | None) -> np.ndarray:
        """The numbers. `mark` settles those that read two ways; without it they are NaN."""
        values = np.fmax(self.with_point, self.with_comma)
        if (doubt := self.two_way()).any():
            settled = {".": self.with_point, ",": self.with_comma}
            values[doubt] = settled[mark][doubt] if mark else np.nan
        return values


def read_numbers(cells: pa.Array, typed: np.ndarray) -> Numbers:
    """`typed` marks the cells that the file stores as numbers, which read one way only."""
    numbers = _plain_numbers(cells) or _any_numbers(cells)
    numbers.with_comma[typed] = numbers.with_point[typed]
    return numbers


def agreed_mark(*groups: Iterable[Numbers]) -> str | None:
    """The decimal mark of the first group of columns that shows any, if it shows only one."""
    for group in groups:
        if marks := set().union(*(column.marks() for column in group)):
            return marks.pop() if len(marks) == 1 else None
    return None


def _plain_numbers(cells: pa.Array) -> Numbers | None:
    """The quick way, for a column of nothing but plain numbers with decimal points."""
    values = cast(cells, pa.float64())
    used = filled(cells)
    if values is None or not np.isfinite(values[used]).all():
        return None
    point = pc.find_substring(cells, ".").to_numpy()
    with_comma = np.where(point < 0, values, np.nan)
    three_decimals = (point > 0) & (pc.binary_length(cells).to_numpy() - point == 4)
    with_comma[three_decimals] = _read_with(cells.filter(three_decimals), ",")
    return Numbers(values, with_comma, np.where(used, PLAIN, BLANK).astype(np.int8))


def _any_numbers(cells: pa.Array) -> Numbers:
    words, codes = distinct(cells)
    with_point, with_comma = _read_with(words, "."), _read_with(words, ",")
    kinds = np.full(len(words), PLAIN, np.int8)
    odd = np.isnan(with_point) & np.isnan(with_comma)
    others = words.filter(odd)
    bare = pc.replace_substring(pc.replace_substring_regex(others, _DECORATION, ""), "−", "-")
    with_point[odd], with_comma[odd] = _read_with(bare, "."), _read_with(bare, ",")
    number = ~np.isnan(np.fmax(with_point[odd], with_comma[odd]))
    cases = {
        ABOVE: number & matches(others, _ABOVE + ".*"),
        PLAIN: number,
        BLANK: matches(others, _BLANK),
        DASH: matches(bare, _DASH),
        UNDETECTED: matches(bare, _UNDETECTED),
    }
    kinds[odd] = np.select(list(cases.values()), list(cases), TEXT)
    return Numbers(with_point[codes], with_comma[codes], kinds[codes])


def _read_with(cells: pa.Array, mark: str) -> np.ndarray:
    """The cells' values if `mark` is the decimal mark and the other one groups thousands."""
    other = "," if mark == "." else "."
    grouped = rf"[1-9]\d{{0,2}}([{other}{_SPACERS}]\d{{3}})+"
    lakhs = rf"[1-9]\d?([{other}]\d\d)+[{other}]\d{{3}}"
    number = (
        rf"[+-]?((\d+([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?|({grouped}|{lakhs})([{mark}]\d+)?)"
    )
    valid = matches(cells, number)
    digits = pc.replace_substring_regex(cells.filter(valid), f"[{other}+{_SPACERS}]", "")
    values = np.full(len(cells), np.nan)
    values[valid] = pc.replace_substring(digits, mark, ".").cast(pa.float64()).to_numpy()
    return np.where(np.isfinite(values), values, np.nan)
