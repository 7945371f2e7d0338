"""The one reader that every command uses. Other packages import from here only."""

from dgadiag.reading.dated_rows import read_dated_rows
from dgadiag.reading.equipment.identity import (
    NO_TRANSFORMER,
    name_keys,
    possible_transformers,
    qualifiers,
    transformer_numbers,
)
from dgadiag.reading.formats.sources import names_data_set, refuse_overwrite
from dgadiag.reading.options import AGE, ROLES, SITE, ReadOptions
from dgadiag.reading.pipeline import read_cells, read_file, read_files, read_samples
from dgadiag.reading.plain import PlainTable, TableOptions, read_table
from dgadiag.reading.problems import UNREADABLE, Problem
from dgadiag.reading.result import FILE, Reading, stacked
from dgadiag.reading.spelling.labels import class_of
