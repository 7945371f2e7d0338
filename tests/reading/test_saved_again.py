"""A clean table, saved in any of the ways that users save one, reads back as itself."""

import csv
import io
import zipfile
from datetime import date, datetime
from xml.sax.saxutils import escape

import pandas as pd
import pytest
import xlsxwriter
import xlwt
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dgadiag.reading import read_samples

CLEAN = ["id", "date", "h2", "ch4", "c2h6", "c2h4", "c2h2", "fault"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16"]
LANGUAGES = [
    ("|".join(CLEAN), "ascii"),
    ("Unit ID|DATE|Hydrogen (H2)|CH₄|Ethane\n(ppm)|C2H4, ppm|Acethylene|Fault type", "utf-8"),
    ("Transformador|Fecha|Hidrógeno|Metano|Etano|Etileno|Acetileno|Falla", "cp1252"),
    ("Transformador|Data|Hidrogênio|Metano|Etano|Etileno|Acetileno|Falha", "latin-1"),
    ("Transformateur|Date|Hydrogène|Méthane|Éthane|Éthylène|Acétylène|Défaut", "cp1252"),
    ("Trafo|Datum|Wasserstoff|Methan|Äthan|Ethylen|Acetylen|Fehlerart", "cp1252"),
    ("Трансформатор|Дата|Водород|Метан|Этан|Этилен|Ацетилен|Дефект", "cp1251"),
    ("变压器|日期|氢气|甲烷|乙烷|乙烯|乙炔|故障类型", "gbk"),
]
LABELS = {"N": "Normal", "PD": "partial discharge", "D2": "Arcing", "T3": "t3", "DT": "DT"}
DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%m/%d/%Y %I:%M %p"]

ppm = st.one_of(st.none(), st.just(0.0), st.integers(11, 99_999_999).map(lambda n: n / 1000))
sample = st.tuples(
    st.sampled_from(["007", "T 1", 'TX,"2"', "12", "a;b"]),
    st.dates(date(1990, 1, 1), date(2025, 1, 1)).map(lambda d: datetime(d.year, d.month, d.day)),
    *[ppm] * 5,
    st.sampled_from(list(LABELS)),
)
# Its 25th and its 12.5 show how the file writes dates and decimals.
TELLING = ("T0", datetime(2024, 3, 25), 12.5, 1.0, 2.0, 3.0, 4.0, "N")
tables = st.lists(sample, max_size=5).flatmap(lambda rows: st.permutations([*rows, TELLING]))
examples = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)


def expected(rows):
    kinds = dict.fromkeys(CLEAN, float) | {"id": "str", "fault": "str", "date": "datetime64[us]"}
    return pd.DataFrame(rows, columns=CLEAN).astype(kinds)


def as_text(draw, rows):
    decimal, thousands = draw(st.sampled_from([".,", ",.", ", ", (".", ""), (",", "")]))
    day = draw(st.sampled_from(DATE_FORMATS))

    def spelt(cell):
        if cell is None:
            return draw(st.sampled_from(["", "-", " ", "N/A"]))
        if cell == 0:
            return draw(st.sampled_from(["0", "ND", "<1", f"0{decimal}001"]))
        if isinstance(cell, float):
            digits = f"{cell:,}".removesuffix(".0")
            return digits.translate({ord("."): decimal, ord(","): thousands})
        return cell.strftime(day) if isinstance(cell, datetime) else LABELS.get(cell, cell)

    return [[spelt(cell) for cell in row] for row in rows]


def laid_out(draw, headers, rows):
    order = draw(st.permutations(range(len(CLEAN))))
    grid = [[row[column] for column in order] for row in [headers.split("|"), *rows]]
    if draw(st.booleans()):
        grid = [list(line) for line in zip(*grid, strict=True)]
    for _ in range(draw(st.integers(0, 2))):
        blank = draw(st.sampled_from([[], [" "], [""] * len(grid[0])]))
        grid.insert(draw(st.integers(0, len(grid))), blank)
    titles = draw(st.sampled_from([[], [["Oil laboratory"], []], [["DGA results"], ["Page 1"]]]))
    margin = [""] * draw(st.integers(0, 2))
    return [margin + row for row in titles + grid]


def xlsx(grid):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "m/d/yy", "in_memory": True}) as book:
        book.add_worksheet("Cover").write("A1", "Results follow")
        sheet = book.add_worksheet("Results")
        for number, row in enumerate(grid):
            sheet.write_row(number, 0, row)
    return stream.getvalue()


def ods(grid):
    def cell(value):
        if isinstance(value, float):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        if isinstance(value, datetime):
            return f'<table:table-cell office:value-type="date" office:date-value="{value:%F}"/>'
        text = f"<text:p>{escape(value or '')}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in grid)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    return stream.getvalue()


def xls(grid):
    stream = io.BytesIO()
    book = xlwt.Workbook()
    sheet = book.add_sheet("Results")
    day = xlwt.easyxf(num_format_str="D-MMM-YY")
    for number, row in enumerate(grid):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell, *([day] if isinstance(cell, datetime) else []))
    book.save(stream)
    return stream.getvalue()


@settings(examples, max_examples=80)
@given(tables, st.data())
def test_as_text(read, rows, data):
    draw = data.draw
    headers, legacy = draw(st.sampled_from(LANGUAGES))
    stream = io.StringIO()
    line_end = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    # Python's writer leaves a header's line break unquoted unless it is part of the line end.
    quote_all = line_end == "\r" or draw(st.booleans())
    csv.writer(
        stream,
        delimiter=draw(st.sampled_from(",;\t|")),
        lineterminator=line_end,
        quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL,
    ).writerows(laid_out(draw, headers, as_text(draw, rows)))
    reading = read(stream.getvalue(), draw(st.sampled_from([*UNICODE, legacy])))
    pd.testing.assert_frame_equal(reading.table, expected(rows), check_exact=True)
    assert reading.problems.empty


@pytest.mark.parametrize("save", [xlsx, ods, xls])
@examples
@given(tables, st.data())
def test_as_a_workbook(read, save, rows, data):
    draw = data.draw
    cells = as_text(draw, rows) if draw(st.booleans()) else rows
    reading = read(save(laid_out(draw, draw(st.sampled_from(LANGUAGES))[0], cells)))
    pd.testing.assert_frame_equal(reading.table, expected(rows), check_exact=True)


@examples
@given(tables)
def test_as_parquet(read, rows):
    table = expected(rows)
    shuffled_index = table.set_axis([7 * n % 11 for n in range(len(table))])
    pd.testing.assert_frame_equal(read(shuffled_index.to_parquet()).table, table, check_exact=True)


@pytest.mark.parametrize(
    "save", [lambda t: t.to_csv(index=False).encode(), pd.DataFrame.to_parquet]
)
def test_through_standard_input(monkeypatch, save):
    table = expected([TELLING])
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(save(table))))
    pd.testing.assert_frame_equal(read_samples("-"), table)
