"""No visible sheet with numbers is passed over in silence."""

import io
import zipfile

import pandas as pd
import pytest

from dgadiag.reading import Problem, transformer_numbers

GASES = ["h2", "ch4", "c2h6", "c2h4", "c2h2"]
CALM, ARCING = [21, 9, 4, 3, 0], [612, 188, 17, 243, 301]
FIRST = [["Oil report"], ["Unit", "Date", *GASES], ["K1", "2021-03-15", *CALM]]
NEXT = ["K1", "2022-03-15", *ARCING]


def gases(reading):
    return reading.table[GASES].to_numpy().tolist()


@pytest.mark.parametrize("page", [[NEXT], [["Page 2", "of 3"], [], NEXT], [[*NEXT, "resampled"]]])
def test_a_sheet_without_a_header_continues_the_last(read, history, workbook, page):
    book = workbook(One=FIRST, Blank=[], Two=page, Three=[["K1", "2021-09-15", *CALM]])
    for reading in read(book), history({"book.xlsx": book}):
        assert gases(reading) == [CALM, ARCING, CALM]
        assert reading.place(1).endswith(f"[Two] row {len(page)}")
        assert len(set(transformer_numbers(reading))) == 1


def test_it_keeps_the_units_and_the_compartment(history, workbook):
    top = [["id", "date", *GASES], ["", "", *["ppb"] * 5], FIRST[2]]
    reading = history({"book.xlsx": workbook(OLTC=top, Sheet2=[NEXT])})
    assert reading.table["h2"].tolist() == [0.021, 0.612] and reading.reasons().notna().all()


def test_one_result_in_each_row_goes_on_too(history, workbook):
    rows = [
        ["K1", day, gas, ppm]
        for day, sample in [("2021-03-15", CALM), ("2022-03-15", ARCING)]
        for gas, ppm in zip(GASES, sample, strict=True)
    ]
    book = workbook(Sheet1=[["Unit", "Date", "Test", "Result"], *rows[:5]], Sheet2=rows[5:])
    assert gases(history({"book.xlsx": book})) == [CALM, ARCING]


@pytest.mark.parametrize(
    ("page", "places"),
    [
        ([["Laite", "Päivä", "Vety", "Metaani", "Etaani", "Eteeni", "Etyyni"], NEXT], [2]),
        ([NEXT[1:], NEXT[1:]], [1, 2]),
        ([NEXT[:-1]], [1]),
        ([[";".join(map(str, NEXT))]], [1]),
        ([["Unit", "Date", "H2", "CH4", "C2H2"], NEXT[:5]], [2]),
        ([["Vety", 612], ["Metaani", 188], ["Etyyni", "<1"]], [1, 2, 3]),
        ([["Report", 12], ["Year", 2022]], []),
    ],
)
def test_the_rows_of_any_other_sheet_with_numbers_are_reported(
    read, history, workbook, page, places
):
    book = workbook(One=FIRST, Two=page)
    reading = history({"book.xlsx": book})
    assert reading.places[reading.problems_of([Problem.UNREAD_SHEET])["row"]].tolist() == places
    assert reading.reasons().count() == len(places) == len(reading.table) - 1
    assert read(book).unread_sheets == (["Two"] if places else [])


def test_the_advice_on_such_a_sheet_works(tmp_path, dgadiag, workbook, history):
    foreign = [["Unit", "Date", *"abcde"], NEXT]
    workbook(Two=foreign, One=FIRST)
    done = dgadiag("diagnose", "book.xlsx", "--out", "out.csv", code=3)
    assert "[Two] row 2" in done.stderr and "hide the sheet" in done.stderr
    assert pd.read_csv(tmp_path / "out.csv")["problem"].notna().tolist() == [False, True]
    assert "'Two'" in dgadiag("data", "check", "book.xlsx", code=3).stderr

    def hide(sheet):
        sheet.hide()
        sheet.worksheet_meta.activesheet = 1  # The active sheet cannot be hidden.

    assert gases(history({"a.xlsx": workbook(hide, Two=foreign, One=FIRST)})) == [CALM]
    assert gases(history({"a.xlsx": workbook(One=FIRST, Two=[FIRST[1], NEXT])})) == [CALM, ARCING]


def test_a_gas_that_one_sheet_lacks_is_missing(history, workbook):
    page = [["Unit", "Date", *GASES[1:]], [*NEXT[:2], *ARCING[1:]]]
    table = history({"book.xlsx": workbook(One=FIRST, Two=page)}).table
    assert table["c2h2"].tolist() == [0, 301] and table["h2"].isna().tolist() == [False, True]


def test_an_ods_file_whose_members_come_in_another_order(read):
    def row(kind, cells):
        each = (f'<table:table-cell office:value-type="{kind}" {cell}/>' for cell in cells)
        return f"<table:table-row>{''.join(each)}</table:table-row>"

    rows = row("string", (f'office:string-value="{gas}"' for gas in GASES))
    rows += row("float", (f'office:value="{ppm}"' for ppm in CALM))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    assert gases(read(packed.getvalue())) == [CALM]
