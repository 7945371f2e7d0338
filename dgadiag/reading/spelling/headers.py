"""The headers of the columns that describe a sample."""

import re

import pyarrow as pa

from dgadiag.dga.names import DATE, ID, LABEL
from dgadiag.reading.options import AGE
from dgadiag.reading.spelling.gases import gas_header
from dgadiag.reading.spelling.thresholds import may_name_limits
from dgadiag.reading.words import find, folded, is_one_of, known

# Where several columns could have a role, the one whose kind of header comes first gets it.
_KINDS = {
    "header.transformer": ID,
    "header.serial": ID,
    "header.any_id": ID,
    "header.equipment": ID,
    "header.sample_date": DATE,
    "header.date": DATE,
    "header.test_date": DATE,
    "header.fault": LABEL,
    "header.diagnosis": LABEL,
    "header.age": AGE,
}
_DATE_FORMAT = re.compile(r"\b(?:([^\W\d])\1{1,3}\W){2}([^\W\d])\2{1,3}\b|\butc\b", re.IGNORECASE)


def ranked_role(header: str) -> tuple[str, tuple[int, int]] | None:
    """The role that a header usually has, and its rank among that role's headers."""
    header = _DATE_FORMAT.sub("", header[:200])
    if found := _look_up(header):
        return found
    # Two languages at once, as in "Fecha / Date".
    parts = [_look_up(part) for part in re.split(r"[(/\n]", header) if folded(part)]
    ranked = [part for part in parts if part]
    if len(ranked) == len(parts) and len({role for role, _ in ranked}) == 1:
        return min(ranked)
    return None


def role_of(header: str) -> str | None:
    found = ranked_role(header)
    return found[0] if found else None


def names_rows(header: str) -> bool:
    """As a number such a column would become a feature, and betray a sorted file."""
    return is_one_of(header, "header.numbering", "header.sample") or bool(role_of(header))


def names_results(header: str) -> bool:
    return bool(find(header, "word.result")) and not names_no_result(header)


def names_no_result(header: str) -> bool:
    return may_name_limits(header) or bool(find(header, "word.no_result"))


def holds_measures(header: str, cells: pa.Array) -> bool:
    """Whether a column gives each row's measure."""
    return is_one_of(header, "header.measure") and any(
        gas_header(cell).measure for cell in cells[:500].unique().to_pylist()
    )


def _look_up(header: str) -> tuple[str, tuple[int, int]] | None:
    name = folded(header)
    for rank, (kind, role) in enumerate(_KINDS.items()):
        if name in known(kind):
            return role, (rank, known(kind)[name])
    return None
