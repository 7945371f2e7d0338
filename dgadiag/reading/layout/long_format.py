"""Tables with one result in each row, as laboratory databases export them."""

from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dgadiag.dga.names import DATE, KEY_GASES
from dgadiag.errors import InputError
from dgadiag.reading.grid import Grid, distinct, filled, matches, quoted, texts
from dgadiag.reading.limits import check_shape
from dgadiag.reading.options import RESULT, ReadOptions, option_hint
from dgadiag.reading.spelling.dates import looks_like_date
from dgadiag.reading.spelling.gases import gas_header, measure_within
from dgadiag.reading.spelling.headers import names_results, names_rows, role_of
from dgadiag.reading.spelling.numbers import BLANK, TEXT, cell_kinds
from dgadiag.reading.spelling.thresholds import may_name_limits
from dgadiag.reading.words import find, folded, is_one_of

_MOST_TESTS = 2000  # distinct names in the column that says what was measured


def gas_column(grid: Grid, options: ReadOptions) -> int | None:
    """The column in which the key gases recur, or stand once each beside their date."""
    found = []
    for column, cells in enumerate(grid.columns):
        words, codes = distinct(cells)
        if len(words) <= _MOST_TESTS:
            gases = np.array([gas_named(word, options) for word in words.to_pylist()], object)
            rows = np.flatnonzero(np.isin(gases, KEY_GASES)[codes])
            count = len(set(gases) & set(KEY_GASES))
            is_one_sample = count == len(KEY_GASES) and _are_dated(grid, rows[:9])
            if is_one_sample or len(rows) >= 9:  # A certificate may list three of the five twice.
                found.append((-count, -len(words), column))
    return min(found)[-1] if found else None


def widen(grid: Grid, names: int, options: ReadOptions, notes: list[str]) -> Grid:
    """The grid with a row for each sample, which has the place of that sample's first gas."""
    words, codes = distinct(grid.columns[names])
    gas_of = [gas_named(word, options) for word in words.to_pylist()]
    is_gas = np.array([gas is not None for gas in gas_of])[codes]
    top = _header_row(grid, names, int(is_gas.argmax()))
    headers = grid.rows([top])[0]
    rows = _result_rows(grid, names, top, is_gas)
    body, is_gas = grid.take(rows), is_gas[rows]
    spellings = [gas or word for gas, word in zip(gas_of, words.to_pylist(), strict=True)]
    tests = pd.factorize(pd.factorize(pd.Series(spellings))[0][codes[rows]])[0]

    gases = body.take(np.flatnonzero(is_gas))
    others = [column for column in range(len(headers)) if column != names]
    value = _value_column(gases, headers, others, tests[is_gas], options.columns.get(RESULT))
    unit = next((c for c in others if c != value and _holds_units(gases.columns[c])), None)
    others = [column for column in others if column not in (value, unit)]
    results = body.columns[value]
    if signs := [column for column in others if _holds_signs(gases.columns[column])]:
        marks = pc.replace_substring(body.columns[signs[0]], "=", "")
        results = pc.binary_join_element_wise(marks, results, "")
    others = [column for column in others if column not in signs]
    keys, constant = _key_columns(gases, headers, others, tests[is_gas], options)
    samples = _sample_numbers(body, keys, tests, is_gas)

    # For each sample and test, the row that has its result, or -1.
    results_at = pd.Series(np.arange(len(body))).groupby([samples, tests]).first()
    firsts = pd.Series(np.flatnonzero(is_gas), samples[is_gas])
    firsts = firsts[~firsts.index.duplicated()]
    check_shape(samples.max() + 1, len(constant) + tests.max() + 1)
    sources = [(headers[column], column, firsts.to_numpy()) for column in constant]
    for _, at in results_at.unstack(fill_value=-1).loc[firsts.index].items():
        if len(found := at[at >= 0].to_numpy()):
            header = _test_header(body, found, names, unit, headers[value])
            sources.append((header, value, at.to_numpy()))

    columns, typed = [], np.zeros((len(firsts) + 1, len(sources)), bool)
    for number, (header, column, source) in enumerate(sources):
        cells = results if column == value else body.columns[column]
        taken = cells.take(pa.array(source, mask=source < 0))
        columns.append(texts(pa.concat_arrays([texts([header]), taken])))
        typed[1:, number] = body.typed_in(column)[source]
    left = [quoted(headers[c]) for c in others if c not in constant and headers[c]]
    notes.append(
        f"Each row holds one result, in {quoted(headers[value])}, so {len(body):,} rows are read "
        f"as {len(firsts):,} samples."
        + (f" Left out, as they differ within a sample: {', '.join(left)}." if left else "")
    )
    places = np.r_[grid.places[top], body.places[firsts]]
    return Grid(columns, places, typed, separator=grid.separator, sheet=grid.sheet)


def gas_named(name: str, options: ReadOptions) -> str | None:
    named = options.named_gases and options.named_gases.get(folded(name))
    return named or gas_header(name).gas


def _are_dated(grid: Grid, rows: np.ndarray) -> bool:
    return any(all(map(looks_like_date, cells.take(rows).to_pylist())) for cells in grid.columns)


def _header_row(grid: Grid, names: int, first_gas: int) -> int:
    """The first of the fullest rows above the gases that have no number among their cells."""
    rows = grid.head()[:first_gas]
    is_worded = [row[names] and not any(cell[:1].isdigit() for cell in row) for row in rows]
    worded = list(compress(range(len(rows)), is_worded))
    if not worded:
        raise InputError("lists each gas on many rows, under no header. Add a header row.")
    return max(worded, key=lambda row: sum(map(bool, rows[row])))


def _result_rows(grid: Grid, names: int, top: int, is_gas: np.ndarray) -> np.ndarray:
    """The rows below the header, without its repeats and without remarks."""
    if grid.fields is not None and (odd := is_gas & (grid.fields > grid.fields[top])).any():
        raise InputError(
            f"{grid.row_name(int(odd.argmax()))} has more cells than the header: look for a "
            f"stray {grid.separator!r}."
        )
    below = np.arange(len(grid)) > top
    named = filled(grid.columns[names])
    unnamed = np.flatnonzero(below & ~named)
    digits = [matches(cells.take(unnamed), r".*\d.*") for cells in grid.columns]
    if len(stray := unnamed[np.sum(digits, axis=0) > 1]):  # No remark has numbers in two cells.
        raise InputError(
            f"lists one gas in each row, but {grid.row_name(stray[0])} names none. Name its gas."
        )
    repeats = pc.equal(grid.columns[names], grid.columns[names][top]).to_numpy(False)
    return np.flatnonzero(below & named & ~repeats)


def _holds_units(cells: pa.Array) -> bool:
    headers = [gas_header(word) for word in cells.unique()[:50].to_pylist()]
    return any(header.measure and not header.gas for header in headers)


def _holds_signs(cells: pa.Array) -> bool:
    return bool(filled(cells).any() and matches(cells.unique(), "[<>=]?").all())


def _value_column(
    gases: Grid, headers: tuple[str, ...], columns: list[int], tests: np.ndarray, named: str | None
) -> int:
    """The column of numbers that is no limit, and numbers neither the samples nor the rows."""
    if named and (found := [c for c in columns if folded(headers[c]) == folded(named)]):
        return found[0]
    top, by_gas = gases.first(5000), pd.Series(tests[:5000])
    found = [c for c in columns if _may_hold_results(headers[c], top.columns[c])]
    for is_likelier in (
        # A sample's temperature is the same beside all its gases, and a limit in all the samples.
        lambda c: top.text(c).groupby(by_gas).agg(frozenset).nunique() > 1,
        lambda c: not find(headers[c], "word.number"),
        lambda c: names_results(headers[c]),
        lambda c: find(headers[c], "word.reported"),
        lambda c: top.text(c).groupby(by_gas).nunique().max() > 1,
    ):
        found = list(filter(is_likelier, found)) or found
    if found and all(gases.columns[c].equals(gases.columns[found[0]]) for c in found):
        return found[0]
    choices = ", ".join(quoted(headers[column]) for column in found or columns)
    raise InputError(
        f"lists one result in each row, and any of these may hold it: {choices}. "
        f"Name that column with {option_hint('column', f'{RESULT}=HEADER')}."
    )


def _may_hold_results(header: str, cells: pa.Array) -> bool:
    is_other = may_name_limits(header) or (header and names_rows(header))
    return not is_other and np.isin(cell_kinds(cells), (BLANK, TEXT)).mean() < 0.5


def _key_columns(
    gases: Grid,
    headers: tuple[str, ...],
    columns: list[int],
    tests: np.ndarray,
    options: ReadOptions,
) -> tuple[list[int], list[int]]:
    """The columns that tell the samples apart, and all those that are the same within each."""
    named = set(map(folded, options.columns.values()))

    def describes(column: int) -> bool:
        """Not so the date of a result, which may differ within a sample."""
        header = headers[column]
        if role_of(header) == DATE:
            return not is_one_of(header, "header.test_date")
        is_known = names_rows(header) or is_one_of(header, "header.site", "header.point")
        return bool(header) and (is_known or folded(header) in named)

    def count(groups: np.ndarray) -> tuple[int, int]:
        """The samples that these groups make, and the results that share a group and a gas."""
        counts = pd.Series(tests).groupby([groups, tests]).size()
        return int(counts.groupby(level=0).max().sum()), int((counts - 1).sum())

    keys, constant, groups = [], [], np.zeros(len(gases), int)
    samples, repeats = count(groups)
    for column in sorted(columns, key=lambda column: not describes(column)):
        finer = _refined(groups, gases.columns[column])
        if finer.max() > groups.max():
            more, fewer = count(finer)
            # Samples that lack a gas make a true key add a few.
            needed = describes(column) or 2 * fewer < repeats
            if more > (1.5 * samples if needed else samples):
                continue
            keys.append(column)
            groups, samples, repeats = finer, more, fewer
        constant.append(column)
    return keys, sorted(constant)


def _refined(groups: np.ndarray, cells: pa.Array) -> np.ndarray:
    words, codes = distinct(cells)
    return pd.factorize(groups * len(words) + codes)[0]


def _sample_numbers(
    body: Grid, keys: list[int], tests: np.ndarray, is_gas: np.ndarray
) -> np.ndarray:
    """Rows with the same keys are one sample. A gas that comes again starts another."""
    groups = np.zeros(len(body), int)
    for column in keys:
        groups = _refined(groups, body.columns[column])
    rows = pd.DataFrame({"group": groups, "test": tests})
    counts = rows[is_gas].groupby(["group", "test"]).size().groupby("group")
    # One gas may have been measured again. If most were, nothing shows which sample has the gap.
    uneven = (counts.nunique() > 1) & (counts.median() > 1)
    if uneven.any():
        row = int(np.argmax(groups == uneven.idxmax()))
        raise InputError(
            f"lists each gas on many rows, and the sample at {body.row_name(row)} has "
            "some gases more often than others. Add a column that numbers the samples."
        )
    return rows.groupby(["group", rows.groupby(["group", "test"]).cumcount()]).ngroup().to_numpy()


def _test_header(body: Grid, rows: np.ndarray, names: int, unit: int | None, above: str) -> str:
    """A test's name with its unit, which the unit column or the results' header may give."""
    written = body.columns[names].take(rows).unique().to_pylist()
    name = written[0]
    units = [] if unit is None else body.columns[unit].take(rows).unique().to_pylist()
    units = [text for text in units if not is_one_of(text, "cell.no_unit")]
    if not gas_header(name).gas:
        return f"{name} ({units[0]})" if len(units) == 1 else name
    stated = {measure_within(text) or text: text for text in units}
    if len(stated) > 1 or len({measure_within(text) for text in written} - {None}) > 1:
        raise InputError(
            f"gives {quoted(name)} in several units: {', '.join(map(quoted, units or written))}. "
            "Convert them to one."
        )
    measure = next(iter(stated), measure_within(above))
    if measure and not measure_within(name):
        return f"{name} ({stated.get(measure, measure)})"
    return name
