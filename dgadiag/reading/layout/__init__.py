"""Finds the tables in a file's grids, the role of each column, and the rows that are samples."""

from dgadiag.dga.names import ID
from dgadiag.errors import InputError
from dgadiag.reading.layout.ids import assign_ids
from dgadiag.reading.layout.roles import assign_roles, require_named_columns
from dgadiag.reading.layout.rows import select_samples
from dgadiag.reading.options import ReadOptions
from dgadiag.reading.table import SampleTable, naming


def lay_out(tables: list[SampleTable], options: ReadOptions) -> list[SampleTable]:
    """The tables that have samples, each with its roles and with no other rows."""
    require_named_columns(tables, options)
    for table in tables:
        with naming(table.origin):
            assign_roles(table, options)
    if options.columns.get(ID) != "":
        assign_ids(tables)
    for table in tables:
        with naming(table.origin):
            select_samples(table)
    found = [table for table in tables if len(table.body)]
    empty = [table.origin for table in tables if not len(table.body)]
    notes = [f"{origin}: has a header but no samples below it." for origin in empty]
    if not found:
        raise InputError(notes[0])
    found[0].notes += notes
    return found
