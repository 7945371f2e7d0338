"""Finds the columns that could name the transformer, by what they hold and whatever their headers.

With one transformer on both sides of a split, a model need only recognise it, and not its fault.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from dgadiag.dga.copies import copy_keys
from dgadiag.dga.names import DATE, GASES, ID, KEY_GASES, LABEL, SOURCE
from dgadiag.reading import Reading, possible_transformers
from dgadiag.splits import joined_groups

FEWEST_NAMES, NAMES_PER_CLASS = 20, 5  # With fewer, a column may as well describe the fault.
FEWEST_PAIRS, PAIRED_SHARE = 10, 0.1  # Of a file's rows. Fewer equal values may be chance.
COMMONEST_SHARE = 0.1  # Of the rows, under one name.
# Cohen's kappa between the labels of two rows with one name; or its lead over neighbouring names.
SAME_LABEL, LEAD = 0.8, 0.25
SAME_GASES = 0.4  # Their distance, as a share of that between other rows of a class.
MOST_PARTS = 8  # Columns of words that are also tried in pairs, as a site and a position.


class Naming(NamedTuple):
    headers: list[str]  # The files may head it differently.
    names: np.ndarray  # A number for each row's name, or -1.
    is_words: bool = False
    is_pair: bool = False

    @property
    def key(self) -> np.ndarray:
        return np.where(self.names < 0, np.nan, self.names)

    @property
    def remark(self) -> str:
        headers = (" and " if self.is_pair else " or ").join(map(repr, self.headers))
        return f"Rows with one {headers} stay together, as they may be of one transformer."


def transformer_keys(
    readings: Sequence[Reading], parts: Sequence[pd.DataFrame], has_known_ids: bool
) -> tuple[list[np.ndarray], list[Naming]]:
    """Keys for the rows of `parts`, each a part of its reading's table, and the columns found."""
    identities = (r.identity.loc[part.index] for r, part in zip(readings, parts, strict=True))
    keys, rows = possible_transformers(pd.concat(identities, ignore_index=True)), pd.concat(parts)
    if has_known_ids or rows.empty:
        return keys, []
    files = [part.drop(columns=[*GASES, DATE, LABEL, SOURCE], errors="ignore") for part in parts]
    found = find_namings(files, rows[LABEL].to_numpy(str), keys, rows[list(KEY_GASES)])
    return keys + [naming.key for naming in found], found


def find_namings(
    files: Sequence[pd.DataFrame],
    labels: np.ndarray,
    known: Sequence[np.ndarray],
    gases: pd.DataFrame | None = None,
) -> list[Naming]:
    """Those of the `files`' columns that link rows which the `known` keys do not.

    `labels`, `known` and the key `gases` cover the rows of all the files, in order.
    """
    classes, keys, found = pd.factorize(labels)[0], list(known), []
    groups = joined_groups(np.arange(len(classes)) if gases is None else copy_keys(gases), *keys)
    fewest_names = max(FEWEST_NAMES, NAMES_PER_CLASS * (classes.max() + 1))
    fewest_pairs = max(FEWEST_PAIRS, PAIRED_SHARE * min(map(len, files)))

    def rows_are_alike(naming: Naming, pairs: np.ndarray) -> bool:
        if pairs.shape[1] < fewest_pairs:
            return False
        if has_many_names(naming) and _labels_follow(classes, naming, pairs):
            return True
        return gases is not None and _distance_share(gases, classes, naming, pairs) <= SAME_GASES

    def looks_like_ids(naming: Naming, pairs: np.ndarray) -> bool:
        """In a table without gases, words are more often a feature."""
        if gases is None or not naming.is_words or _are_named(keys, pairs).mean() > 0.5:
            return False
        commonest = np.bincount(naming.names[naming.names >= 0]).max() / len(classes)
        return ID in naming.headers or (has_many_names(naming) and commonest <= COMMONEST_SHARE)

    def has_many_names(naming: Naming) -> bool:
        return not naming.is_pair and naming.names.max() + 1 >= fewest_names

    # The finest come first. A maker's rows are alike too, but only within each transformer.
    candidates = sorted(_candidates(files), key=lambda each: (each.is_pair, -each.names.max()))
    for test in rows_are_alike, looks_like_ids:
        for naming in candidates:
            pairs = _pairs(naming.names, groups)
            if pairs.size and test(naming, pairs):
                found.append(naming)
                keys.append(naming.key)
                groups = joined_groups(groups, naming.key)
    return found


def _candidates(files: Sequence[pd.DataFrame]) -> Iterator[Naming]:
    """Each column, joined to the column of every other file that has most of the same values."""
    spelt = [{header: _spelt(cells) for header, cells in file.items()} for file in files]
    values = [{header: set(cells) - {None} for header, cells in file.items()} for file in spelt]
    joined = {
        tuple(_counterpart(header, own, other) for other in values): own
        for columns in values
        for header, own in columns.items()
    }
    parts = []
    for headers, own in joined.items():
        cells = [
            columns.get(header, np.full(len(file), None))
            for header, columns, file in zip(headers, spelt, files, strict=True)
        ]
        names = pd.factorize(np.concatenate(cells), sort=True)[0]
        is_words = any(isinstance(name, str) for name in own)
        naming = Naming([*dict.fromkeys(filter(None, headers))], names, is_words)
        yield naming
        if is_words and 0 < names.max() < len(names) / 2:
            parts.append(naming)
    for a, b in combinations(parts[:MOST_PARTS], 2):
        both = pd.factorize(a.key * len(b.names) + b.key)[0]
        yield Naming([*a.headers, *b.headers], both, is_pair=True)


def _counterpart(header: str, wanted: set[object], columns: dict[str, set[object]]) -> str | None:
    if not wanted.isdisjoint(columns.get(header, ())):
        return header
    shares = {other: len(wanted & own) / (len(wanted | own) or 1) for other, own in columns.items()}
    best = max(shares, key=lambda other: (shares[other], other == header), default=None)
    return best if best == header or (best and shares[best]) else None


def _spelt(cells: pd.Series) -> np.ndarray:
    """In one spelling: `TR-01` as `tr 1`, and the text `007` as the number 7."""
    codes, distinct = pd.factorize(cells)
    plain = distinct.tolist() if cells.dtype.kind in "fiu" else map(_plain, distinct)
    return np.array([*plain, None], object)[codes]


def _plain(name: object) -> str | int | None:
    parts = re.findall(r"\d{1,30}|[^\W\d_]", unicodedata.normalize("NFKD", str(name)).casefold())
    if len(parts) == 1 and parts[0].isdecimal():
        return int(parts[0])
    return " ".join(str(int(part)) if part.isdecimal() else part for part in parts) or None


def _pairs(names: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """An array (2, pair) of random rows that share a name but no group."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(names >= 0))
    rows = rows[np.sort(np.unique(names[rows] * len(groups) + groups[rows], return_index=True)[1])]
    rows = rows[names[rows].argsort(kind="stable")]
    pairs = np.array([rows[:-1], rows[1:]])
    return pairs[:, names[pairs[0]] == names[pairs[1]]]


def _labels_follow(classes: np.ndarray, naming: Naming, pairs: np.ndarray) -> bool:
    """A transformer's label may change. But a measurement's next value is as alike as its own."""
    own = _agreement(classes[pairs])
    neighbours = _pairs(naming.names // 2, naming.names + 1)
    lead = own - max(0, _agreement(classes[neighbours]))
    return own >= SAME_LABEL or lead >= max(LEAD, 4 / np.sqrt(pairs.shape[1]))


def _agreement(classes: np.ndarray) -> float:
    chance = np.sum((np.bincount(classes.ravel()) / classes.size) ** 2)
    return (np.mean(classes[0] == classes[1]) - chance) / (1 - chance or 1)


def _distance_share(
    gases: pd.DataFrame, classes: np.ndarray, naming: Naming, pairs: np.ndarray
) -> float:
    """Against rows of one class and two names, so a description of the fault gets about 1."""
    logs, others = np.log1p(gases.fillna(0).to_numpy()), _pairs(classes, np.arange(len(classes)))
    others = others[:, naming.names[others[0]] != naming.names[others[1]]]
    if others.shape[1] < FEWEST_PAIRS:
        return 1.0
    within, between = (
        np.median(np.linalg.norm(logs[first] - logs[second], axis=1))
        for first, second in (pairs, others)
    )
    return within / between if between else 1.0


def _are_named(keys: Sequence[np.ndarray], pairs: np.ndarray) -> np.ndarray:
    """Whether both rows have a transformer already. A key that never repeats counts rows."""
    named = np.zeros(pairs.shape, bool)
    for key in keys:
        if pd.Series(key).dropna().duplicated().any():
            named |= ~np.isnan(key[pairs])
    return named[0] & named[1]
