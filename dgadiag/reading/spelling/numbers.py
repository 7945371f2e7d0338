"""Reads each cell with a decimal point and with a decimal comma, then lets the file decide."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dgadiag.dga.names import GASES, KEY_GASES
from dgadiag.reading.grid import Grid, byte_at, cast, distinct, filled, matches, raw_bytes
from dgadiag.reading.words import pattern

# What a cell holds.
PLAIN, BLANK, DASH, UNDETECTED, ABOVE, TEXT = range(6)

_SPACERS = " '’\u00a0\u202f\u2009"
_DASH = "[-‐‑–—−]+"
_BLANK = rf"[?/.]?|[#<]?{pattern('cell.missing')}[.>]?"
_NOT_DETECTED = rf"{pattern('cell.undetected')}\.?"
_UNDETECTED = (
    rf"({_NOT_DETECTED})|(({_NOT_DETECTED})[,; ]*)?\(?(<=?|≤|＜) ?"
    r"([\d.,]*\d(e-?\d+)? ?(ppm)?|lo[dq]|m?dl|l[dqc]|rl|n[gd]|bg)\)?"
)
_LIMIT = r"(?i)(?P<limit>[\d.,]*\d(?:e-?\d+)?)"
_ABOVE = "(>=?|≥|＞) ?"
_DECORATION = rf"(?i)^(=\"|'|{_ABOVE})|(\"| ?(ppm|[µμu]l/l))$"


@dataclass(frozen=True)
class Numbers:
    kinds: np.ndarray
    with_point: np.ndarray  # every cell's value, or NaN; a doubtful cell as with a decimal point
    doubtful: np.ndarray  # the rows that read two ways, as 1,234 does
    with_comma: np.ndarray  # the values of those rows with a decimal comma
    marks: set[str]  # the decimal marks that some cell cannot be read without
    limits: np.ndarray | None = None  # 5 for <5, 0 for ND, else NaN; None if no cell is such

    def is_text(self) -> np.ndarray:
        """The cells that are neither a plain number nor missing."""
        return self.kinds > DASH

    def values(self, mark: str | None) -> np.ndarray:
        """The numbers, not a copy. `mark` settles the doubtful ones; without it they are NaN."""
        if mark != ".":
            self.with_point[self.doubtful] = self.with_comma if mark else np.nan
        return self.with_point


def read_numbers(cells: pa.Array, typed: np.ndarray) -> Numbers:
    """`typed` marks the cells that the file stores as numbers."""
    numbers = _plain_numbers(cells) or _any_numbers(cells)
    if not typed.any():
        return numbers
    # They read one way only, and show nothing about how the text cells are written.
    text = _any_numbers(pc.if_else(typed, "", cells))
    return replace(text, kinds=numbers.kinds, with_point=numbers.with_point)


def cell_kinds(cells: pa.Array) -> np.ndarray:
    return read_numbers(cells, np.zeros(1, bool)).kinds


def agreed_mark(*groups: Iterable[Numbers]) -> str | None:
    """The decimal mark of the first group of columns that shows any, if it shows only one."""
    for group in groups:
        if marks := set().union(*(column.marks for column in group)):
            return marks.pop() if len(marks) == 1 else None
    return None


def key_gases(body: Grid, roles: dict[str, int]) -> pd.DataFrame:
    """The gases as they are written, to judge rows and columns by."""
    numbers = [read_numbers(body.columns[roles[g]], body.typed_in(roles[g])) for g in KEY_GASES]
    mark = agreed_mark(numbers) or "."
    return pd.DataFrame(np.column_stack([column.values(mark) for column in numbers]))


def decimal_marks(
    numbers: dict[str, Numbers], separator: str | None, given: str | None
) -> dict[str, str | None]:
    """For each column, the mark that settles a cell like 1,234, if anything does."""
    doubtful = [name for name, column in numbers.items() if len(column.doubtful)]
    marks: dict[str, str | None] = dict.fromkeys(numbers, given)
    if given or not doubtful:
        return marks
    gases = [numbers[name] for name in numbers if name in GASES]
    in_file = agreed_mark(gases, numbers.values())
    # A point in another column proves nothing about the gases: 03.2024 and 2.1 may be names.
    gas_mark = None if in_file == "." and not agreed_mark(gases) else in_file
    # Where commas separate the cells and no number holds one, a point is a decimal point.
    if separator == "," and not any(map(_holds_comma, numbers.values())):
        in_file = gas_mark = "."
    for name in doubtful:
        elsewhere = gas_mark if name in GASES else in_file
        marks[name] = agreed_mark([numbers[name]]) if numbers[name].marks else elsewhere
    return marks


def _holds_comma(numbers: Numbers) -> bool:
    thousands = np.abs(numbers.with_point[numbers.doubtful]) > np.abs(numbers.with_comma)
    return "," in numbers.marks or bool(thousands.any())


def _plain_numbers(cells: pa.Array) -> Numbers | None:
    """The quick way, for a column of nothing but plain numbers with decimal points."""
    values = cast(cells, pa.float64())
    used = filled(cells)
    if values is None or (np.isfinite(values) != used).any():
        return None
    suspects = np.flatnonzero(byte_at(cells, -4) == ord("."))
    words, codes = distinct(cells.take(suspects))
    with_comma = _read_with(words, ",")[codes]
    two_way = ~np.isnan(with_comma)
    shows_point = np.count_nonzero(raw_bytes(cells) == ord(".")) > two_way.sum()
    kinds = np.where(used, np.int8(PLAIN), np.int8(BLANK))
    marks = {"."} if shows_point else set()
    return Numbers(kinds, values, suspects[two_way], with_comma[two_way], marks)


def _any_numbers(cells: pa.Array) -> Numbers:
    words, codes = distinct(cells)
    with_point, with_comma = _read_with(words, "."), _read_with(words, ",")
    kinds = np.full(len(words), PLAIN, np.int8)
    odd = np.isnan(with_point) & np.isnan(with_comma)
    others = _narrow(words.filter(odd))
    bare = pc.replace_substring(pc.replace_substring_regex(others, _DECORATION, ""), "−", "-")
    with_point[odd], with_comma[odd] = _read_with(bare, "."), _read_with(bare, ",")
    no_point, no_comma = np.isnan(with_point), np.isnan(with_comma)
    number = ~(no_point & no_comma)[odd]
    cases = {
        ABOVE: number & matches(others, _ABOVE + ".*"),
        PLAIN: number,
        BLANK: matches(others, _BLANK),
        DASH: matches(bare, _DASH),
        UNDETECTED: matches(bare, _UNDETECTED),
    }
    kinds[odd] = np.select(list(cases.values()), list(cases), TEXT)
    two_way = np.abs(with_point - with_comma) > 0
    doubtful = np.flatnonzero(two_way.take(codes) if two_way.any() else [])
    needs = {".": no_comma & ~no_point, ",": no_point & ~no_comma}
    marks = {mark for mark, shown in needs.items() if shown.any()}
    limits = _detection_limits(words, kinds == UNDETECTED, marks)
    return Numbers(
        kinds.take(codes),
        np.where(no_point, with_comma, with_point).take(codes),
        doubtful,
        with_comma[codes[doubtful]],
        marks,
        None if limits is None else limits.take(codes),
    )


def _detection_limits(
    words: pa.Array, undetected: np.ndarray, marks: set[str]
) -> np.ndarray | None:
    if not undetected.any():
        return None
    found = pc.extract_regex(_narrow(words.filter(undetected)), _LIMIT)
    digits = pc.struct_field(found, "limit").fill_null("0")
    usual, other = (_read_with(digits, mark) for mark in (",." if marks == {","} else ".,"))
    limits = np.full(len(words), np.nan)
    limits[undetected] = np.nan_to_num(np.where(np.isnan(usual), other, usual))
    return limits


def _narrow(cells: pa.Array) -> pa.Array:
    """Full-width digits as plain ones. Not for every cell, or 10² would become 102."""
    return pc.if_else(matches(cells, "[ -~！-～]*"), pc.utf8_normalize(cells, "NFKC"), cells)


def _read_with(cells: pa.Array, mark: str) -> np.ndarray:
    """The cells' values if `mark` is the decimal mark and the other one groups thousands."""
    other = "," if mark == "." else "."
    grouped = rf"[1-9]\d{{0,2}}([{other}{_SPACERS}]\d{{3}})+"
    lakhs = rf"[1-9]\d?([{other}]\d\d)+[{other}]\d{{3}}"
    number = (
        rf"[+-]?((\d+([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?|({grouped}|{lakhs})([{mark}]\d+)?)"
    )
    valid = matches(cells, number)
    digits = cells.filter(valid)
    for sign in f"{other}+{_SPACERS}":
        if sign.encode()[0] in raw_bytes(digits):
            digits = pc.replace_substring(digits, sign, "")
    values = np.full(len(cells), np.nan)
    values[valid] = pc.replace_substring(digits, mark, ".").cast(pa.float64()).to_numpy()
    return np.where(np.isfinite(values), values, np.nan)
