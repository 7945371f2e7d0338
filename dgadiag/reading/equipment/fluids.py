"""Sets aside the samples of other fluids than mineral oil."""

from functools import reduce

import numpy as np
import pandas as pd

from dgadiag.dga.names import DATE
from dgadiag.reading.equipment import identity
from dgadiag.reading.equipment.columns import titled, where, with_part
from dgadiag.reading.equipment.copies import filled_from_copies
from dgadiag.reading.options import FLUID
from dgadiag.reading.result import Reading
from dgadiag.reading.spelling.equipment import MOST_KINDS, says_only
from dgadiag.reading.spelling.headers import names_rows
from dgadiag.reading.words import find


def with_fluids(reading: Reading, columns: list[pd.Series], named: str | None) -> Reading:
    """`named` is the header that the user gives for the fluid."""
    found = sorted(filter(_lists_fluids, columns), key=lambda c: not _are_other(c).any())
    sources = [reading.detail(FLUID).rename(named), *found] if named else found
    for sheets in titled(reading, FLUID):
        # A workbook that keeps its esters on one sheet has none on the others.
        files = reading.by_source([source.file for source in reading.sources])
        is_beside = sheets.isna() & files.isin(files[sheets.notna()])
        sources.append(sheets.mask(is_beside, "mineral oil"))
    telling = [cells for cells in sources if _are_other(cells).any()]
    if not telling:
        return reading
    fluids, table = reduce(pd.Series.fillna, (c.astype("str") for c in sources)), reading.table
    if fluids.hasnans:  # Oil stays in its tank, whether or not each report names it.
        tanks = identity.transformer_numbers(reading)
        codes, words = pd.factorize(filled_from_copies(fluids, table, tanks))
        codes = identity.filled_within(tanks, codes, table.get(DATE))
        fluids = pd.Series(words.array.take(codes, allow_fill=True))
    other = _are_other(fluids)
    return with_part(reading, FLUID, fluids.where(other).rename(telling[0].name), other)


def _lists_fluids(cells: pd.Series) -> bool:
    header = str(cells.name)
    is_comment = find(header, "word.finding", "word.remark")
    if is_comment or names_rows(header) or cells.nunique() > MOST_KINDS:
        return False
    mineral, other = where(cells, lambda text: find(text, "fluid.mineral")), _are_other(cells)
    mostly_known = (mineral | other).sum() >= 0.8 * cells.count() and (mineral & ~other).any()
    if find(header, "word.fluid"):
        return bool(other.any() or mostly_known)
    only_fluids = where(cells, lambda text: says_only(text, "fluid")).sum() == cells.count()
    return bool(other.any() and (mostly_known or only_fluids))


def _are_other(cells: pd.Series) -> np.ndarray:
    return where(cells, lambda text: find(text, "fluid.other"))
