"""Rows with gas values that may be no sample: totals, means and limits.

A word never drops a row. Only values that sum up other rows do; any other suspect stays, in doubt.
"""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dgadiag.dga.names import DATE, GASES, ID, LABEL
from dgadiag.reading.grid import Grid, distinct, filled, has_digit_at, matches
from dgadiag.reading.problems import Problem
from dgadiag.reading.spelling import thresholds
from dgadiag.reading.spelling.dates import looks_like_date
from dgadiag.reading.spelling.numbers import key_gases
from dgadiag.reading.words import pattern, shape_of

_STATISTICS = "sum", "mean", "min", "max", "median", "std", "count"
_ONLY_STATISTIC = rf"{pattern('row.statistic')}[.:]?( ?\(.*\))?"
_WITH_STATISTIC = rf"(.*\PL)?{pattern('row.statistic')}(\PL.*)?"  # "T1 Average"
_CODE = r"^\d+$|[^\W\d][-#_]?\d|\b[A-Z]{1,3} \d"  # "TX4" and "North T2", but not "Condition 4"
_EDGE = 20  # rows at either end of a table, where footers and limits stand

# A mask of the rows whose values show a statistic, and by row the problem of each other suspect.
Summaries = tuple[np.ndarray, dict[int, tuple[Problem, str]]]


class _Edge(NamedTuple):
    """One of the rows at either end of a table, which are few enough to look at one by one."""

    row: int
    name: str
    gases: np.ndarray
    has_id: bool
    is_dated: bool
    has_label: bool
    is_bare: bool  # It lacks all that the samples are known by.


def find_summaries(body: Grid, roles: dict[str, int]) -> Summaries:
    names = _row_names(body, roles)
    proven, doubts = _named_statistics(body, roles, names)
    edges = _edge_rows(body, roles, names)
    for edge in edges:
        if _holds_limits(edge, edges, ID in roles):
            doubts[edge.row] = Problem.LIMITS, edge.name or body.row_name(edge.row)
    samples = ~proven
    samples[list(doubts)] = False
    last = [edge for edge in edges[-_EDGE:] if samples[edge.row]]
    footer = list(takewhile(lambda edge: _may_sum_up(edge, edges), reversed(last)))
    gases = key_gases(body, roles) if footer else pd.DataFrame()
    for edge in reversed(footer):
        if statistic := _statistic_of(gases[: edge.row][samples[: edge.row]], edge):
            samples[edge.row] = False
            # Where no sample has a name, only a sum is beyond chance.
            proven[edge.row] = edge.is_bare or (statistic == "sum" and not edge.name)
            doubts[edge.row] = Problem.STATISTIC, statistic
    return proven, {row: why for row, why in doubts.items() if not proven[row]}


def described(cells: Sequence[str], roles: dict[str, int]) -> list[str]:
    """The id, the date and the label among a row's cells."""
    return [cells[roles[role]] if role in roles else "" for role in (ID, DATE, LABEL)]


def _row_names(body: Grid, roles: dict[str, int]) -> pa.Array:
    """Each row's id or else its first filled cell."""
    names = body.columns[roles.get(ID, 0)]
    for column in body.columns:
        if (used := filled(names)).all():
            break
        names = pc.if_else(used, names, column)
    return names


def _named_statistics(body: Grid, roles: dict[str, int], names: pa.Array) -> Summaries:
    """Rows named like a statistic. A transformer may be called Max, but then it has a date."""
    bare = ~has_digit_at(body.columns[roles[DATE]] if DATE in roles else names, -1)
    if DATE in roles and bare.any():
        bare &= ~has_digit_at(body.columns[roles[DATE]], 0)
    if LABEL in roles and bare.any():
        labels, codes = distinct(body.columns[roles[LABEL]])
        bare &= matches(labels, rf"{_ONLY_STATISTIC}|[-–—]*")[codes]
    words, codes = distinct(names.filter(bare))
    is_worded = matches(words, _WITH_STATISTIC)[codes]
    rows, codes = np.flatnonzero(bare)[is_worded], codes[is_worded]
    proven = np.zeros(len(body), bool)
    if not len(rows):
        return proven, {}

    gases = key_gases(body, roles)
    is_sample = ~gases.index.isin(rows)
    # A block is a run of samples, and the suspects that follow it.
    blocks = np.cumsum(is_sample & ~np.r_[False, is_sample[:-1]])
    own, samples = gases.iloc[rows].to_numpy(), gases[is_sample]
    fits = np.zeros(len(rows), bool)
    for groups in (blocks, np.zeros_like(blocks)):
        grouped = samples.groupby(groups[is_sample])
        for statistic in _STATISTICS:
            fits |= _agree(own, grouped.agg(statistic).reindex(groups[rows]).to_numpy(float))
    # The maximum may be one sample's own values, and so may a second sample.
    is_copy = pd.MultiIndex.from_frame(gases.iloc[rows]).isin(pd.MultiIndex.from_frame(samples))
    sure = fits & ~is_copy & ((own > 0).sum(axis=1) >= 3) & (len(samples) > 1)
    proven[rows] = fits & (np.isin(blocks[rows], blocks[rows][sure]) | np.isin(codes, codes[sure]))

    # "Average" among the samples is a grade or a name, and then it is one at the edges too.
    inside = (blocks[rows] > 0) & (blocks[rows] < blocks.max())
    among = np.isin(codes, codes[inside & ~fits])
    dated = DATE in roles and filled(body.columns[roles[DATE]]).sum() > 0.9 * len(samples)
    doubted = rows[matches(words, _ONLY_STATISTIC)[codes] & (dated | ~among)].tolist()
    return proven, {row: (Problem.NAMED_STATISTIC, names[row].as_py()) for row in doubted}


def _agree(written: np.ndarray, exact: np.ndarray) -> np.ndarray:
    """Whether each row is `exact`, rounded to as many decimals as the row shows."""
    decimals = sum((written.round(n) != written) & ~np.isnan(written) for n in range(3))
    rounding = 0.5001 * 10.0 ** -np.max(decimals, axis=1, keepdims=True)
    close = np.abs(written - exact) <= np.maximum(rounding, 1e-4 * written)
    return (close | np.isnan(written)).all(axis=1) & (close.sum(axis=1) >= 3)


def _edge_rows(body: Grid, roles: dict[str, int], names: pa.Array) -> list[_Edge]:
    rows = sorted({*range(len(body))[:_EDGE], *range(len(body))[-_EDGE:]})
    gases, lines = key_gases(body.take(np.array(rows)), roles).to_numpy(), body.rows(rows)
    # The columns that the samples are known by, such as their number or their label.
    known_by = {0, *(roles.get(role, 0) for role in (ID, DATE, LABEL))} - {*map(roles.get, GASES)}
    known_by = {column for column in known_by if lines[0][column]}
    edges = []
    for row, cells, ppm in zip(rows, lines, gases, strict=True):
        own, date, label = described(cells, roles)
        name = own or (names[row].as_py() if re.search(r"[^\W\d_]{2}", names[row].as_py()) else "")
        is_bare = bool(known_by) and not name and not any(cells[column] for column in known_by)
        is_dated = date.isdigit() or looks_like_date(date)
        edges.append(_Edge(row, name, ppm, bool(own), is_dated, bool(label), is_bare))
    return edges


def _holds_limits(edge: _Edge, edges: list[_Edge], has_ids: bool) -> bool:
    if edge.is_dated or edge.has_label:
        return False
    if thresholds.names_limits(edge.name):
        return True
    is_code, dated = re.search(_CODE, edge.name), [each.row for each in edges if each.is_dated]
    if is_code and _count_alike(edge, edges) > 1:
        return False
    if thresholds.are_published(edge.gases):
        return bool(edge.name or dated or has_ids)
    if not thresholds.are_round(edge.gases) or (dated and dated[0] < edge.row < dated[-1]):
        return False
    lacks_date = 5 * len(dated) >= len(edges) and not is_code
    return lacks_date or (edge.has_id and thresholds.may_name_limits(edge.name))


def _may_sum_up(edge: _Edge, edges: list[_Edge]) -> bool:
    if edge.is_dated or edge.has_label:
        return False
    is_odd = any(each.is_dated for each in edges) or _count_alike(edge, edges) <= len(edges) / 4
    # Its neighbours almost always rule out an extreme, which spares reading a long file twice.
    near = np.nan_to_num([each.gases for each in edges[-_EDGE:]])
    is_extreme = bool((near <= edge.gases).all() or (near >= edge.gases).all())
    return is_odd or edge.is_bare or (is_extreme and not edge.name)


def _statistic_of(above: pd.DataFrame, edge: _Edge) -> str | None:
    # 1 + 2 = 3 happens by chance, and one sample may have the most of every gas.
    is_copy = (above == edge.gases).all(axis=1).any() and not edge.is_bare
    if ((above > 0).sum() > 2).sum() < 3 or is_copy:
        return None
    names = _STATISTICS if edge.is_bare else _STATISTICS[:4]
    fits = (n for n in names if _agree(edge.gases[None], above.agg(n).to_numpy()[None])[0])
    return next(fits, None)


def _count_alike(edge: _Edge, edges: list[_Edge]) -> int:
    return sum(shape_of(each.name) == shape_of(edge.name) for each in edges)
