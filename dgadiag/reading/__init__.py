"""The one reader that every command uses. Other packages import from here only."""

from dgadiag.reading.dated_rows import read_dated_rows
from dgadiag.reading.identity import (
    NO_TRANSFORMER,
    name_keys,
    possible_transformers,
    qualifiers,
    site_keys,
    transformer_numbers,
)
from dgadiag.reading.labels import class_of
from dgadiag.reading.options import AGE, ROLES, SERIAL, SITE, ReadOptions
from dgadiag.reading.plain import PlainTable, TableOptions, read_table
from dgadiag.reading.result import FILE, Reading
from dgadiag.reading.several import read_files
from dgadiag.reading.sources import (
    names_data_set,
    read_companion,
    read_file,
    read_samples,
    refuse_overwrite,
)

__all__ = [
    "AGE",
    "FILE",
    "NO_TRANSFORMER",
    "ROLES",
    "SERIAL",
    "SITE",
    "PlainTable",
    "ReadOptions",
    "Reading",
    "TableOptions",
    "class_of",
    "name_keys",
    "names_data_set",
    "possible_transformers",
    "qualifiers",
    "read_companion",
    "read_dated_rows",
    "read_file",
    "read_files",
    "read_samples",
    "read_table",
    "refuse_overwrite",
    "site_keys",
    "transformer_numbers",
]
