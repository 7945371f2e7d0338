"""Tells which samples are of one transformer, and which are not of a main tank at all.

It looks at all the files together, because one month's file shows too little to decide by.
"""

from dgadiag.errors import InputError
from dgadiag.reading.equipment import sites
from dgadiag.reading.equipment.columns import text_columns
from dgadiag.reading.equipment.compartments import with_compartments
from dgadiag.reading.equipment.copies import without_copies
from dgadiag.reading.equipment.fluids import with_fluids
from dgadiag.reading.options import COMPARTMENT, FLUID, SITE, ReadOptions
from dgadiag.reading.result import NAME, Reading


def tell_apart(reading: Reading, options: ReadOptions) -> Reading:
    ids = options.ids or ("shared" if options.columns.get(SITE) == "" else None)
    shares_names = len(reading.sources) > 1 and NAME in reading.identity
    if shares_names and ids != "shared":
        reading = sites.with_sheet_sites(reading)
    columns = text_columns(reading)
    for role, set_apart in {COMPARTMENT: with_compartments, FLUID: with_fluids}.items():
        if (named := options.columns.get(role)) != "":
            reading = set_apart(reading, columns, named)
    if len(reading.sources) == 1:
        return reading

    reading = sites.with_named_logs(reading, ids)
    if shares_names and ids == "separate":
        reading = sites.with_separate_ids(reading)
    elif shares_names:
        sites.refuse_unknown_sites(reading)
        if not ids:
            sites.refuse_shortened_sites(reading)
        if not ids and (clash := sites.find_clash(reading, reading)):
            raise InputError(
                f"{clash}, and nothing says whether it is one transformer. If it is, add --ids "
                "shared. If each file or sheet has transformers of its own, add --ids separate. "
                "If it has several sites, give it a column Site."
            )
    return without_copies(reading)
