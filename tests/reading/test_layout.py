import io
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dgadiag.errors import InputError
from dgadiag.reading import TableOptions, limits, read_file, read_samples, read_table

GASES = ["h2", "ch4", "c2h6", "c2h4", "c2h2"]
HEADER, A, B = "id,h2,ch4,c2h6,c2h4,c2h2", "A,1,2,3,4,5", "B,6,7,8,9,10"


@pytest.mark.parametrize(
    ("lines", "places"),
    [
        (["sep=,", "", "DGA report, 2024", HEADER, "", A, " ", ",,, ,,", B], [6, 9]),
        ([HEADER, ",ppm,ppm,(ppm),µL/L,ppm", A, B], [3, 4]),
        (["id,Hydrogen,Methane,Ethane,Ethylene,Acetylene", ",H2,CH4,C2H6,C2H4,C2H2", A, B], [3, 4]),
        (["id,Gases (ppm),,,,", ",H2,CH4,C2H6,C2H4,C2H2", A, B], [3, 4]),
        ([HEADER, A, "\ufeff" + HEADER, B], [2, 4]),
        ([HEADER, A, B, "Total,7,9,11,13,15", "Mean,3.500,4.5,5.5,6.5,7.5"], [2, 3]),
        ([HEADER, ",-,-,-,-,-", A, "===,===,===,===,===,===", B], [3, 5]),
        ([HEADER, "A\0\0" + A[1:], B], [2, 3]),
        ([HEADER, A, "# retested, twice", B, "", "Signed,,,,,", "Printed: today,,,,,"], [2, 4]),
        ([HEADER, A, B, "Page 1 of 1", "\x1a"], [2, 3]),
        ([HEADER + ",", A, B + ","], [2, 3]),
        ([HEADER, A + ",", B], [2, 3]),
        (['id, "h2", ch4, c2h6, c2h4, c2h2', '"A", "1", 2, 3, 4, 5', B], [2, 3]),
        ([line.replace(",", "   ") for line in (HEADER, A, B)], [2, 3]),
    ],
)
def test_only_samples_are_read_and_each_keeps_its_row_number(read, lines, places):
    reading = read("\n".join(lines))
    assert reading.table.to_numpy().tolist() == [["A", 1, 2, 3, 4, 5], ["B", 6, 7, 8, 9, 10]]
    assert reading.places.tolist() == places
    assert reading.problems.empty


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, A, "T7,,,,,"],
        [HEADER, A, "T7,lost,,,,"],
        [HEADER, A, "T7,ND,ND,ND,ND,ND"],
        [HEADER + ",date", A + ",2024-01-01", "Max,1,2,3,4,5,2024-01-01"],
        ["grade" + HEADER[2:], A, "Average" + A[1:], B, "Average" + B[1:]],
        [HEADER[3:], A[2:], A[2:]],
        [
            HEADER[3:],
            "1,1,1,1,1",
            "2,2,2,2,2",
            "3,3,3,3,3",
        ],
        [HEADER[3:], A[2:], "-,-,-,-,-"],
    ],
)
def test_samples_that_resemble_other_rows_are_kept(read, lines):
    assert len(read("\n".join(lines)).table) == len(lines) - 1


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, A, "B,6,5,7,8,9,10", A],
        [HEADER + ",remark", A + ",", "B,6,5,7,8,9,10,", A + ","],
        ["id h2 ch4 c2h6 c2h4 c2h2 co", "A 1 2 3 4 5 6", "B 2 3 4 5 6", "A 1 2 3 4 5 6"],
    ],
)
def test_a_row_whose_cells_have_shifted_gives_no_gases(read, lines):
    reading = read("\n".join(lines))
    assert reading.table[GASES].isna().sum(axis="columns").tolist() == [0, 5, 0]
    with pytest.raises(InputError, match=r"row 3 has \d cells and the header has"):
        reading.require_readable(["c2h2"])


def test_a_total_without_a_name_is_no_sample(read):
    reading = read("\n".join([HEADER, A, B, A, ",8,11,14,17,20"]))
    assert reading.places.tolist() == [2, 3, 4]
    assert reading.notes == ["Skipped as a total or statistic of other rows: row 5."]


def test_a_short_row_ends_in_blanks(read):
    reading = read("\n".join([HEADER + ",co", A, B + ",11"]))
    np.testing.assert_equal(reading.table["co"].values, [np.nan, 11])
    assert "row 2" in reading.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no samples"),
        (f"{HEADER}\n,,,,,\n", "no samples"),
        ("1,2,3,4,5\n6,7,8,9,10", "no column for h2, ch4"),
        (f"{HEADER}\n{A}\nid,ch4,h2,c2h6,c2h4,c2h2\n{B}", "row 3 starts a second table"),
        (f"{HEADER}\n{A}\n,ppb,ppb,ppb,ppb,ppb\n{B}", "row 3 starts a second table"),
        (f'{HEADER},note\n{A},"open\n{B},\n{A},x"\n', "row 2 opens a quote"),
        (f'{HEADER}\n{A}\n"{B}\n{A}\n', "quote"),
        ("h2,1,5,2\nch4,1,2\nc2h6,1,2\nc2h4,1,2\nc2h2,1,2", "row 1 has more cells than row 2"),
        ("<html><table>", "HTML"),
        (b"%PDF-1.4\n\x00\x01\xff\xfe", "no table"),
        (b"PK\x03\x04 torn", "damaged"),
        (b"\xd0\xcf\x11\xe0 torn", "damaged"),
        (b"PAR1 torn", "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_gets_one_message(read, content, message):
    with pytest.raises(InputError, match=rf"samples\.csv: .*{message}"):
        read(content)


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'dgalab-386'"):
        read_file("dgalab386")
    with pytest.raises(InputError, match="cannot be opened"):
        read_file(tmp_path)


def test_gases_in_rows(read):
    lines = ["Report", ";2024-01-05;2024-02-05", *(f"{g};{n};x" for n, g in enumerate(GASES, 1))]
    reading = read("\n".join(lines))
    assert list(reading.table) == ["date", *GASES]
    assert reading.table[GASES].iloc[0].tolist() == [1, 2, 3, 4, 5]
    assert reading.messages(reading.problems)[0] == "column C, row 'h2': 'x' is not a number"
    assert reading.place(1) == "column C"


def test_the_first_sheet_with_gases_is_read_unless_another_is_chosen(read, workbook):
    book = workbook(Cover=[["H2", "report"]], Jan=[GASES, [1] * 5], Feb=[GASES, [2] * 5])
    assert "'Jan'" in read(book).notes[0]
    assert [read(book, sheet=s).table["h2"][0] for s in (None, "feb", 3, "3")] == [1, 2, 2, 2]
    with pytest.raises(InputError, match="Choose from: Cover, Jan, Feb"):
        read(book, sheet="Mar")


def test_a_merged_name_belongs_to_all_its_rows(read, workbook):
    rows = [["id", *GASES], ["", *[1] * 5], ["", *[2] * 5], ["", *[3] * 5]]
    book = workbook(lambda sheet: sheet.merge_range("A2:A3", "T1"), a=rows)
    assert read(book).table["id"].fillna("").tolist() == ["T1", "T1", ""]


@pytest.mark.parametrize(
    ("encoding", "header", "name"),
    [
        ("cp1252", "id,Hidrógeno", "Peña"),
        ("cp1252", "id,H2", "São João"),
        ("cp1252", "id,H2 (µL/L)", "T1"),
        ("gbk", "变压器,氢气", "1号主变"),
        ("cp1251", "Трансформатор,Водород", "АТ-2"),
        ("cp1251", "id,Н2", "Т-1"),
        ("utf-16", "id,H₂", "主变"),
        ("utf-16-le", "id,H2", "Peña"),
        ("utf-32", "id,H₂", "主变"),
        ("utf-8", "id,H2", "é"),
        ("utf-8", "id,H₂ (µL/L)", "°"),
        ("utf-8-sig", "id,H₂", "Т-1"),
    ],
)
def test_a_file_of_two_lines_shows_its_encoding(read, encoding, header, name):
    table = read(f"{header},ch4,c2h6,c2h4,c2h2\r\n{name},1,2,3,4,5\r\n", encoding).table
    assert (table["id"][0], table["h2"][0]) == (name, 1)


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16-be", "utf-8-sig"])
def test_a_named_encoding_is_used(tmp_path, encoding):
    path = tmp_path / "short.csv"
    path.write_text(f"{HEADER}\nŁódź{A[1:]}", encoding)
    assert read_samples(path, encoding=encoding)["id"].tolist() == ["Łódź"]
    assert read_table(str(path), TableOptions(encoding=encoding)).groups.tolist() == ["Łódź"]


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("utf-8", "is not utf-8 text"), ("latin-99", "Unknown encoding"), ("hex", "Unknown encoding")],
)
def test_a_wrong_encoding_is_refused(tmp_path, encoding, message):
    path = tmp_path / "short.csv"
    path.write_text(f"{HEADER}\nPeña{A[1:]}", "cp1252")
    with pytest.raises(InputError, match=message):
        read_samples(path, encoding=encoding)


def test_an_accent_far_down_a_file(read):
    assert (
        read("\n".join([HEADER, *[A] * 20_000, "Peña" + A[1:]]), "cp1252").table["id"][20_000]
        == "Peña"
    )


def test_accents_only_at_the_top_of_a_long_file(read):
    table = read("\n".join([HEADER, "Peña" + A[1:], *[A] * 20_000]), "cp1252").table
    assert table["id"].value_counts().to_dict() == {"A": 20_000, "Peña": 1}


def test_a_huge_file_is_refused_unread(tmp_path):
    path = tmp_path / "huge.csv"
    with path.open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    tracemalloc.start()
    with pytest.raises(InputError, match="limit of 500 MB"):
        read_file(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6


def test_a_small_file_that_would_unpack_to_too_much_is_refused(read, workbook, monkeypatch):
    far = workbook(lambda sheet: sheet.write("XFD1048576", "x"), a=[GASES, [1] * 5])
    with pytest.raises(InputError, match="1,048,576 rows by 16,384 columns"):
        read(far)
    with pytest.raises(InputError, match="16,384 columns"):
        read(f"{HEADER}\n{A}\n{A}" + "," * 20_000)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", " " * 3_000_000)
    monkeypatch.setattr(limits, "MAX_BYTES", 2_000_000)
    with pytest.raises(InputError, match="limit of 2 MB"):
        read(packed.getvalue())


def test_an_ods_cell_that_repeats_too_often_is_refused(read):
    cell = '<table:table-cell office:value-type="float" table:number-columns-repeated="90"/>'
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("content.xml", f"<table:table>{row}</table:table>")
    with pytest.raises(InputError, match="1,000,000 rows by 90 columns"):
        read(packed.getvalue())


PIECES = [*',,,;\t"\n\n\r .-<0159é', "ND", "ppm", "h2", "Total", "1/2/24", "1.234", A, HEADER]


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["", ",date", ",act", ",x"]))
def test_any_text_gives_a_clean_table_or_one_message(read, pieces, last):
    try:
        reading = read(f"{HEADER}{last}\n{''.join(pieces)}")
    except InputError as error:
        assert "samples.csv" in str(error)
    else:
        gases = reading.table[GASES].to_numpy()
        assert len(gases) == len(reading.places) > 0
        assert not (gases < 0).any() and not np.isinf(gases).any()
