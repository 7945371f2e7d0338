from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from dgadiag.errors import InputError
from dgadiag.reading import Problem, read_samples

GASES = ["h2", "ch4", "c2h6", "c2h4", "c2h2"]


def with_h2(*cells, separator=";"):
    rows = [GASES, *([cell, "1", "2", "3", "4"] for cell in cells)]
    return "\n".join(map(separator.join, rows))


def with_column(header, *cells):
    return "\n".join([";".join([*GASES, header]), *(f"5;1;2;3;4;{cell}" for cell in cells)])


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        ('12,5|12.5|+12.5| 12.5 |12,50|1.25e1|1,25E+01|12.5 ppm|\'12.5|="12.5"|１２.５', 12.5),
        ("1,234.5|1.234,5|1 234,5|1\u00a0234.5|1'234.5|1234,500", 1234.5),
        ("1,000,000|1.000.000|1 000 000|10,00,000", 1000000),
        ("0,125|0.125|.125|,125", 0.125),
        ("0|-0|ND|nd|n.d.|N/D|BDL|<1|< 0,5|≤2|<LOD|ND,<10|ND (<0.1)|not detected|未检出", 0),
        ("0.01|0.001|0.0001|1e-4|<1,000", 0),
        ("0.011", 0.011),
        ("|-|—|NA|n/a|NaN|#N/A|?|null", np.nan),
    ],
)
def test_spellings_of_a_gas_value(read, cells, value):
    for cell in cells.split("|"):
        reading = read(with_h2(cell))
        np.testing.assert_equal(reading.table["h2"][0], value, err_msg=cell)
        assert reading.problems.empty


def test_unreadable_cells_are_reported_by_row_and_column(read):
    cells = ["-3", "−3", "abc", "12-15", "1,2,3", "12 5", "inf", "1e999", "5%", "10²", "#DIV/0!"]
    cells += ["1000001", "1e300"]
    reading = read(with_h2("7", *cells))
    assert reading.table["h2"].isna().tolist() == [False] + [True] * len(cells)
    assert reading.table["ch4"].eq(1).all()
    assert reading.problems["row"].tolist() == list(range(1, len(cells) + 1))
    for row, (cell, message) in enumerate(
        zip(cells, reading.messages(reading.problems), strict=True), 3
    ):
        assert message.startswith(f"row {row}, column 'h2': {cell!r} is ")
    with pytest.raises(InputError, match=r"(?s)row 3.*negative.*and 8 more"):
        reading.require_readable(["h2"])
    reading.require_readable(["ch4"])


def test_read_samples_refuses_an_unreadable_gas_but_not_a_blank(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(with_h2(""))
    assert read_samples(path)["h2"].isna().all()
    path.write_text(with_h2("inf"))
    with pytest.raises(InputError, match="row 2, column 'h2'"):
        read_samples(path)


def test_a_value_above_the_range_is_its_bound_and_flagged(read):
    reading = read(with_h2("1", ">5000", "≥ 12,5"))
    assert reading.table["h2"].tolist() == [1, 5000, 12.5]
    assert reading.problems_of([Problem.LOWER_BOUND])[["row", "column"]].to_numpy().tolist() == [
        [1, "h2"],
        [2, "h2"],
    ]


def test_a_dash_means_undetected_on_request_and_a_blank_never(read):
    np.testing.assert_equal(
        read(with_h2("-", ""), dash="undetected").table["h2"].values, [0, np.nan]
    )


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (with_h2("1,234", "2,5"), 1.234),
        (with_h2("1,234", "2.5"), 1234),
        (with_h2("1.234", "2,5"), 1234),
        (with_h2("1.234", "2.0"), 1.234),
        (with_h2("1.234", "1.000.000"), 1234),
        (with_h2("1.234", separator=","), 1.234),
        (with_h2("1.234", '"2,5"', separator=","), 1234),
        ("h2;ch4;c2h6;c2h4;c2h2\n1,234;0,5;1;1;1", 1.234),
        ("h2;ch4;c2h6;c2h4;c2h2;water\n1.234;1;1;1;1;3,5", 1234),
    ],
)
def test_the_file_decides_a_number_that_reads_two_ways(read, text, value):
    assert read(text).table["h2"][0] == value


@pytest.mark.parametrize(
    "text",
    [
        with_h2("1,234"),
        with_h2("1.234", "5000"),
        with_h2("1.234", separator="\t"),
        with_h2('"1,234"', separator=","),
        with_h2("1,234", "2,5", "3.5"),
        "id;h2;ch4;c2h6;c2h4;c2h2\n1.5;1,234;1;1;1;1",
    ],
)
def test_where_nothing_decides_the_user_is_asked(read, text):
    with pytest.raises(InputError, match=r"row 2, column 'h2'.*1\.234 or 1234.*--decimal"):
        read(text)
    assert {read(text, decimal=mark).table["h2"][0] for mark in ".,"} == {1.234, 1234}


def test_a_stored_number_is_never_in_doubt_and_settles_no_text(read, workbook):
    assert read(workbook(a=[GASES, [1.234, "2,5", 1, 1, 1]])).table["h2"][0] == 1.234
    with pytest.raises(InputError, match="could be"):
        read(workbook(a=[GASES, ["1,234", 2.5, 1, 1, 1]]))


def test_a_gas_that_a_spreadsheet_spoilt_is_a_problem(read, workbook):
    def add_error(sheet):
        sheet.write_formula("C2", "=1/0", None, "#DIV/0!")

    reading = read(workbook(add_error, a=[GASES, [datetime(2024, 5, 12), True, 0, 1, 1]]))
    assert reading.problems["column"].tolist() == ["h2", "ch4", "c2h6"]


def test_other_columns_keep_their_values(read):
    reading = read(with_column("Temp", "-5", "0,001", "oops", "", "7"))
    np.testing.assert_equal(reading.table["Temp"].values, [-5, 0.001, np.nan, np.nan, 7])
    assert reading.problems[["row", "column"]].to_numpy().tolist() == [[2, "Temp"]]
    for header, cells in {"Site": ["A", "B", "3"], "Code": ["007", "12"], "No.": ["1"]}.items():
        assert read(with_column(header, *cells)).table[header].tolist() == cells


def test_ids_stay_text(read, workbook):
    ids = ["007", "1e3", "NA", "12.50"]
    assert read(with_column("Transformer", *ids)).table["id"].tolist() == ids
    rows = [["id", *GASES], [12, 1, 1, 1, 1, 1], [123456789012345, 1, 1, 1, 1, 1]]
    assert read(workbook(a=rows)).table["id"].tolist() == ["12", "123456789012345"]


def test_age_is_in_years_and_never_negative(read):
    reading = read(with_column("Age (years)", "12,5", "-1"))
    np.testing.assert_equal(reading.table["age"].values, [12.5, np.nan])
    assert "age" not in read(with_column("Age (months)", "12")).table


@pytest.mark.parametrize(
    ("written", "fault"),
    [
        ("正常|Normal|no fault|n", "N"),
        ("局部放电|pd|Partial Discharge|corona", "PD"),
        ("低能放电|Low-energy discharge|D1 - sparking", "D1"),
        ("高能放电|arcing|Discharges of high energy (D2)", "D2"),
        ("低温过热|Thermal fault < 300 °C| t1 ", "T1"),
        ("中温过热|Thermal fault 300-700°C|Thermal fault, >300 °C - <700 °C (T2)", "T2"),
        ("高温过热|thermal fault T > 700 ºC", "T3"),
    ],
)
def test_usual_names_of_a_class(read, written, fault):
    assert set(read(with_column("Fault type", *written.split("|"))).table["fault"]) == {fault}


def test_other_labels_are_kept_as_written(read):
    labels = ["T1/T2", "DT", "1", "0", "thermal", "T1?", "not T1", "T1 or T2 (T2)", "Leak"]
    assert read(with_column("label", *labels)).table["fault"].tolist() == labels


def test_integers_are_classes_only_under_act_or_by_the_users_map(read):
    assert read(with_column("ACT", 0, "1.0", 6)).table["fault"].tolist() == ["N", "PD", "T3"]
    assert read(with_column("act", 1, 6, 7)).table["fault"].tolist() == ["1", "6", "7"]
    table = read(with_column("act", 1, "hot", 2), labels={1: "d2", "Hot": "thermal"}).table
    assert table["fault"].tolist() == ["D2", "thermal", "D1"]
    assert "act" not in table


def test_spellings_of_a_date_may_be_mixed(read):
    cells = [
        *("2024-03-15", "2024/3/15", "20240315", "15/03/2024", "15.3.24", "15-Mar-24", "45366"),
        *("March 15th, 2024", "15 de marzo de 2024", "15. März 2024", "15 марта 2024 г."),
        *("2024年3月15日", "Fri, 15 Mar 2024"),
    ]
    reading = read(with_column("Date", *cells))
    assert set(reading.table["date"]) == {pd.Timestamp(2024, 3, 15)}
    assert reading.date_text.tolist() == cells


def test_times_of_day(read):
    cells = ["3/15/2024 2:30 PM", "2024-03-15T14:30:00Z", "3/15/24 14:30", "2024-03-15 14:30+02:00"]
    assert set(read(with_column("Date", *cells)).table["date"]) == {datetime(2024, 3, 15, 14, 30)}
    assert read(with_column("Date", "3/15/2024 12:05 am")).table["date"][0].hour == 0


@pytest.mark.parametrize(
    ("text", "options", "month"),
    [
        (with_column("Date", "01/02/2024", "13/02/2024"), {}, 2),
        (with_column("Date", "01/02/2024", "02/13/2024"), {}, 1),
        (with_column("Date (dd/mm/yyyy)", "01/02/2024"), {}, 2),
        (with_column("Date MM/DD/YY", "01/02/24"), {}, 1),
        (with_column("Date", "01/02/2024"), {"dates": "day-first"}, 2),
        (with_column("Date", "01/02/2024"), {"dates": "month-first"}, 1),
        (with_column("Date", "03/03/2024"), {}, 3),
    ],
)
def test_the_column_or_the_user_gives_the_order_of_dates(read, text, options, month):
    assert read(text, **options).table["date"][0].month == month


@pytest.mark.parametrize(
    "cells",
    [
        ["01/02/2024"],
        ["01.02.2024", "2024-02-13"],
        ["01/02/2024", "13/01/2024", "01/13/2024"],
        ["24-03-15", "23-11-02"],
    ],
)
def test_dates_in_doubt_are_never_guessed(read, cells):
    with pytest.raises(InputError, match=r"row 2.*--dates day-first"):
        read(with_column("Date", *cells))
    reading = read(with_column("Date", *cells), need_dates=False)
    assert pd.isna(reading.table["date"][0])
    assert reading.date_text.tolist() == cells


def test_an_unreadable_date_leaves_the_gases(read):
    cells = ["2024-01-05", "31/02/2024", "2019", "March 2024", "soon", "1899-12-30", "", "n/a"]
    reading = read(with_column("Date", *cells))
    assert reading.table["date"].notna().sum() == 1
    assert reading.problems["row"].tolist() == [1, 2, 3, 4, 5]
    assert reading.table["h2"].eq(5).all()


def test_dates_that_a_spreadsheet_may_have_swapped_are_pointed_out(read, workbook):
    def notes(*days):
        dates = [*(datetime(2024, 1, day) for day in days), "25/03/2024"]
        return read(workbook(a=[[*GASES, "date"], *([1] * 5 + [date] for date in dates)])).notes

    assert "swapped" in notes(2, 3, 4)[0]
    assert not notes(2, 3, 14)
