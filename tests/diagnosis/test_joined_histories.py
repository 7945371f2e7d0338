"""Each sample goes to its own transformer, however the rows are spread over files and sheets."""

import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from dgadiag.cli import app
from dgadiag.diagnosis import diagnose
from dgadiag.diagnosis.fleet import rank_fleet, summary
from dgadiag.errors import InputError
from dgadiag.reading import ReadOptions, read_files, transformer_numbers

GASES = "H2,CH4,C2H6,C2H4,C2H2"
CLEAN, STILL, ARCING = "10,5,5,3,0", "11,5,5,3,0", "40,12,5,12,25"
OLD, OLDER, SWITCHED = "30,150,200,201,0", "30,150,200,200,0", "900,200,50,400,2000"
PLAIN = "Transformer,Date"
FIRST = [PLAIN, f"T1,2024-06-01,{CLEAN}", f"T1,2025-06-01,{ARCING}"]
SECOND = [PLAIN, "T1,2024-06-10,20,9,5,3,0", "T1,2025-06-10,22,9,5,3,0"]


@pytest.fixture
def read(tmp_path):
    """Reads files. Each is its headers before the gases and its rows, or a dict of such sheets."""

    def read(*files, ids=None, **columns):
        paths = [tmp_path / f"file{number}" for number in range(len(files))]
        for path, content in zip(paths, files, strict=True):
            if isinstance(content, list):
                path.write_text("\n".join([f"{content[0]},{GASES}", *content[1:]]))
                continue
            with xlsxwriter.Workbook(path) as book:
                for name, (header, *rows) in content.items():
                    sheet = book.add_worksheet(name)
                    for number, row in enumerate([f"{header},{GASES}", *rows]):
                        sheet.write_row(number, 0, row.split(","))
        return read_files(paths, ReadOptions(columns, ids=ids))

    return read


def priorities(reading):
    diagnosis = diagnose(reading)
    lines = summary(diagnosis, rank_fleet(diagnosis))
    return dict(zip(lines["unit"], lines["priority"], strict=True))


def numbers(reading):
    return transformer_numbers(reading).tolist()


def aside(reading):
    return sorted(reading.reasons().dropna().index)


def by_name(names, tables=(FIRST, SECOND)):
    return dict(zip(names, tables, strict=True))


@pytest.mark.parametrize(
    "names", [("North substation", "South substation"), ("Plant 1", "Plant 2")]
)
def test_sheets_that_name_a_substation_are_sites(read, names):
    found = priorities(read(by_name(names)))
    assert found == {f"T1, {names[0]}": "act", f"T1, {names[1]}": "routine"}
    assert numbers(read(by_name(names), ids="shared")) == [0] * 4
    assert numbers(read(by_name(names), site="")) == [0] * 4


@pytest.mark.parametrize(
    "names",
    [
        ("North", "South"),
        ("Sheet1", "Sheet2"),
        ("Lab A", "Lab B"),
        ("On site", "Off site"),
        ("East 2024", "West 2025"),
    ],
)
def test_an_id_in_two_sheets_at_one_time_is_asked_about(read, names):
    with pytest.raises(InputError, match=r"'T1' stands in .* same period.*--ids shared.*separate"):
        read(by_name(names))
    assert numbers(read(by_name(names), ids="shared")) == [0] * 4
    assert list(priorities(read(by_name(names), ids="separate")).values()) == ["act", "routine"]


@pytest.mark.parametrize("later", [f"T1,2025-06-11,{CLEAN}", f"T1,2025-12-01,{CLEAN}"])
def test_clean_oil_under_another_name_does_not_hide_an_arc(read, later):
    with pytest.raises(InputError, match="far less gas"):
        read(by_name(["Quay", "Hill"], [FIRST, [PLAIN, later]]))
    assert numbers(read(by_name(["May 2025", "June 2025"], [FIRST, [PLAIN, later]]))) == [0] * 3


def test_equal_samples_do_not_prove_two_sheets_one_transformer(read):
    with pytest.raises(InputError, match="same period"):
        read(by_name(["Quay", "Hill"], [FIRST, [*FIRST[:2], f"T1,2025-06-01,{STILL}"]]))


def test_a_site_is_followed_through_sheets_and_columns(read):
    sheets = {
        f"{site} {year}": [PLAIN, rows[n]]
        for site, rows in [("North", FIRST), ("South", SECOND)]
        for n, year in [(1, 2024), (2, 2025)]
    }
    assert numbers(read(sheets, ids="separate")) == [0, 0, 1, 1]
    history = [f"Site,{PLAIN}", f"North,{FIRST[1]}", f"South,{SECOND[1]}"]
    june = {"North": [PLAIN, FIRST[2]], "South": [PLAIN, SECOND[2]]}
    assert numbers(read(history, june)) == [0, 1, 0, 1]


@pytest.mark.parametrize(
    "names", [("2024", "2025"), ("May 24", "DGA June 24"), ("Week 22", "Week 23"), ("Q1", "Q2")]
)
def test_sheets_named_for_periods_are_one_history_even_with_a_late_sample(read, names):
    late = [PLAIN, f"T1,2024-05-01,{STILL}", f"T1,2025-06-10,{ARCING}"]
    assert numbers(read(by_name(names, [[*FIRST[:2], f"T1,2025-01-01,{CLEAN}"], late]))) == [0] * 4


def test_sheets_that_follow_or_copy_each_other_are_one_history(read):
    assert priorities(read({"Annual": FIRST[:2], "Urgent": [PLAIN, FIRST[2]]})) == {"T1": "act"}
    assert numbers(read({"Watched": [PLAIN, FIRST[1]], "Grid": FIRST})) == [0, 0]


def test_a_substations_annual_and_urgent_samples_are_one_history(read):
    book = {"Quay substation annual": FIRST[:2], "Quay substation urgent": [PLAIN, FIRST[2]]}
    assert priorities(read(book)) == {"T1": "act"}


def test_an_asset_or_serial_number_says_that_it_is_one_transformer(read):
    assets = [[row.replace("T1", "10442871") for row in rows] for rows in (FIRST, SECOND)]
    assert numbers(read(*assets)) == [0] * 4
    serials = [
        [f"Serial,{rows[0]}", *(f"K771,{row}" for row in rows[1:])] for rows in (FIRST, SECOND)
    ]
    assert numbers(read(*serials)) == [0] * 4


def test_a_file_without_sites_does_not_pick_one(read):
    history = [f"Site,{PLAIN}", f"North,{FIRST[1]}", f"South,{SECOND[1]}"]
    with pytest.raises(InputError, match="gives no site for 'T1'"):
        read(history, FIRST)
    assert priorities(read(history, FIRST, ids="separate"))["T1, file1"] == "act"
    assert numbers(read(history, [f"Site,{PLAIN}", f"North,{FIRST[2]}"])) == [0, 1, 0]
    assert numbers(read(history[:2], FIRST)) == [0, 0]


@pytest.mark.parametrize("name", ["OLTC", "Tap changers 2025", "HV bushings", "Natural ester"])
def test_a_sheet_of_other_equipment_or_fluid_is_set_aside(read, name):
    main = [PLAIN, FIRST[1], f"T1,2025-06-01,{STILL}"]
    reading = read({"Main tank": main, name: [PLAIN, f"T1,2025-06-01,{SWITCHED}"]})
    assert aside(reading) == [2] and name in reading.reasons().dropna()[2]
    assert list(priorities(reading).values()) == ["routine"]
    assert aside(read({name: main})) == [0, 1]
    assert aside(read({name: main}, compartment="", fluid="")) == []


@pytest.mark.parametrize("name", ["Cable Street", "Silicon Valley", "Transformers and OLTC"])
def test_a_sheet_that_only_has_such_a_word_is_not(read, name):
    assert aside(read({name: FIRST})) == []


def test_a_fluid_column_outranks_the_sheets_name(read):
    rows = [f"Fluid,{PLAIN}", f"FR3,{FIRST[1]}", f"Mineral,T2,2024-06-01,{CLEAN}"]
    assert aside(read({"Mineral oil": rows})) == aside(read({"Ester": rows})) == [0]


def two_tanks(header, first, second):
    days, tanks = ("2024-06-01", "2024-12-01"), [(first, CLEAN), (second, OLDER)]
    return [f"{header},{PLAIN}", *(f"{t},T1,{day},{gas}" for day in days for t, gas in tanks)]


@pytest.mark.parametrize(
    ("header", "tanks", "later"),
    [("Phase", "AB", "Phase"), ("Phase", "12", "Fase"), ("Winding", ("Red", "Blue"), "WINDING")],
)
def test_a_month_with_one_tank_continues_its_history(read, header, tanks, later):
    history = two_tanks(header, *tanks)
    june = [f"{later},{PLAIN}", f"{tanks[1]},T1,2025-06-01,{OLD}"]
    reading = read(history, june)
    assert numbers(reading) == [0, 1, 0, 1, 1]
    assert priorities(reading) == priorities(read([*history, june[1]]))
    assert numbers(read(history, history, june)) == [0, 1, 0, 1, 1]
    assert numbers(read(history, [PLAIN, f"T2,2025-06-01,{CLEAN}"])) == [0, 1, 0, 1, 2]


def test_a_file_without_the_column_continues_a_units_only_tank(read):
    history = [*two_tanks("Phase", "A", "B"), f"ABC,T2,2024-06-01,{CLEAN}"]
    assert numbers(read(history, [PLAIN, f"T2,2025-06-01,{STILL}"]))[-2:] == [2, 2]


def test_a_tap_changer_alone_in_its_month_is_still_one(read):
    history = [*FIRST[:2], f"T1 OLTC,2024-06-01,{SWITCHED}"]
    assert aside(read(history, [PLAIN, f"T1 OLTC,2025-06-01,{SWITCHED}"])) == [1, 2]


def test_a_fluid_stays_until_another_is_named(read):
    history = [f"Fluid,{PLAIN}", f"FR3,T1,2024-06-01,{OLDER}", f"Mineral,T2,2024-06-01,{CLEAN}"]
    june = [f"T1,2025-06-01,{OLD}", f"T2,2025-06-01,{STILL}"]
    assert aside(read(history, [PLAIN, *june])) == [0, 2]
    assert aside(read(history, [f"Oil type,{PLAIN}", f"Mineral,{june[0]}"])) == [0]


@pytest.mark.parametrize(("header", "cell"), [("Fluid", "FR3"), ("Compartment", "OLTC")])
def test_a_copy_of_a_row_out_of_scope_is_that_row(read, header, cell):
    reading = read(FIRST[:2], [f"{header},{PLAIN}", f"{cell},{FIRST[1]}"])
    assert len(reading.table) == 1 and aside(reading) == [0]


def test_numbered_phases_are_tanks_but_a_count_of_phases_is_not(read):
    rows = ["T1,1,100,30,10,40,30", "T1,2,60,20,8,20,0", "T1,3,50,18,8,15,0"]
    found = priorities(read(["Transformer,Phase", *rows]))
    assert found == {"T1, 1": "act", "T1, 2": "investigate", "T1, 3": "investigate"}
    counts = read(["Transformer,Phase", f"T1,3,{CLEAN}", f"T2,1,{CLEAN}"])
    assert set(priorities(counts)) == {"T1", "T2"}


def test_a_serial_number_is_at_one_site_at_a_time(read):
    header = f"Substation,Serial number,{PLAIN}"
    north = [f"North,1001,{row}" for row in FIRST[1:]]
    south = [f"South,1001,{row}" for row in SECOND[1:]]
    assert priorities(read([header, *north, *south])) == {
        "T1, North": "act",
        "T1, South": "routine",
    }
    assert numbers(read([header, *north, south[1]])) == [0, 0, 0]


def test_a_serial_number_may_be_another_files_id(read):
    history = [f"Serial number,{PLAIN}", f"AB1234,{FIRST[1]}", f"2,T2,2024-06-01,{CLEAN}"]
    june = [PLAIN, f"AB1234,2025-06-01,{ARCING}", f"2,2025-06-01,{STILL}"]
    assert numbers(read(history, june)) == [0, 1, 0, 2]


FLEETS = {
    "Transformer,Phase": ["T1,A", "T1,B", "T1,C", "T2,A"],
    "Transformer,Tank": ["T1,1", "T1,2", "T2,1"],
    "Transformer,Winding": ["T1,Red", "T1,Blue", "T2,Red", "T2,Blue"],
    "Transformer,Point": ["T1,Main tank", "T1,OLTC", "T2,Main tank"],
    "Transformer,Fluid": ["T1,FR3", "T1,", "T2,Mineral", "T2,", "T3,"],
    "Transformer,Serial": ["T1,AB1234", "AB1234,", "T2,AB9999"],
    "Transformer,Site": ["T1,North", "T1,South", "T1 OLTC,North"],
}


@pytest.mark.parametrize("header", FLEETS)
def test_the_same_rows_read_alike_in_one_file_or_several(read, header):
    rng = np.random.default_rng(0)
    visits = [f"{unit},{year}-06-01" for unit in FLEETS[header] for year in range(2020, 2024)]
    rows = [f"{visit},{21 + n},7,4,3,0" for n, visit in enumerate(rng.permutation(visits))]
    cuts = np.sort(rng.choice(np.arange(1, len(rows)), 4, replace=False))
    files = [[f"{header},Date", *part] for part in np.split(np.array(rows), cuts)]
    whole, several = read([f"{header},Date", *rows]), read(*files, files[0], ids="shared")
    assert numbers(several) == numbers(whole)
    pd.testing.assert_series_equal(several.reasons(), whole.reasons(), check_names=False)


TITLES = ["Sheet1", "Sheet2", "Annual", "Urgent", "Lab B", "Quay", "Hill", "Results"]
# Each way to head a sheet: its headers, and the cells that it keeps.
HEADINGS = {
    "usual": (f"{PLAIN},{GASES}", range(7)),
    "none": (None, range(7)),
    "foreign": ("Muuntaja,Päivä,Vety,Metaani,Etaani,Eteeni,Asetyleeni", range(7)),
    "without ethane": (f"{PLAIN},H2,CH4,C2H4,C2H2", [0, 1, 2, 3, 5, 6]),
}


def cut_fleet(draw):
    """Tables of a fleet in which one T1 has just begun to arc. A second site may have a T1 too."""
    visits = [
        (unit, f"202{year}-06-0{day}") for year in range(4) for day, unit in ((1, "T1"), (2, "T2"))
    ]
    rows = [
        f"{unit},{day},{ARCING if (unit, day) == visits[-2] else CLEAN}" for unit, day in visits
    ]
    rows = draw(st.sampled_from([rows, sorted(rows), draw(st.permutations(rows))]))
    cuts = sorted(draw(st.sets(st.integers(1, len(rows) - 1), max_size=3)))
    tables = [part.tolist() for part in np.split(np.array(rows), cuts)]
    days = draw(st.lists(st.sampled_from(["2021-01-01", "2023-06-01", "2023-09-01"]), unique=True))
    # Samples that only follow the arc look like the next month's, unless their sheet has a name.
    other_site = [[f"T1,{day},{STILL}" for day in ["2020-01-01", *days]]] if days else []
    return draw(st.permutations(tables + other_site)), other_site


def save_cut(draw, folder, tables, other_site):
    books = {}
    for title, rows in zip(draw(st.permutations(TITLES)), tables, strict=False):
        sheets = books.setdefault(draw(st.integers(0, 2)), {})
        heading = "usual" if rows in other_site else draw(st.sampled_from(["usual", *HEADINGS]))
        header, kept = HEADINGS[heading]
        cells = [[row.split(",")[column] for column in kept] for row in rows]
        sheets[title] = [header.split(","), *cells] if header else cells
    for number, sheets in books.items():
        with xlsxwriter.Workbook(folder / f"export{number}.xlsx") as book:
            for title, lines in sheets.items():
                sheet = book.add_worksheet(title)
                for row, line in enumerate(lines):
                    sheet.write_row(row, 0, line)
    return [folder / f"export{number}.xlsx" for number in books]


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_however_a_fleet_is_cut_an_arc_is_act_or_the_command_fails(tmp_path, data):
    paths = save_cut(data.draw, tmp_path, *cut_fleet(data.draw))
    arguments = ["diagnose", *map(str, paths), "--summary", "-"]
    done = CliRunner().invoke(app, arguments)
    assert isinstance(done.exception, InputError | SystemExit | None), done.exception
    if done.exit_code == 0:
        lines = pd.read_csv(io.StringIO(done.stdout))
        assert lines["priority"][lines["id"] == "T1"].tolist()[0] == "act"


def at_site(site, year, gases):
    return ["Substation,Transformer,Date", f"{site},T1,{year}-06-01,{gases}"]


@pytest.mark.parametrize(("first", "second"), [("Hill Road", "Hill Rd"), ("Mt Eden", "Mount Eden")])
def test_a_site_that_may_be_short_for_another_is_asked_about(read, first, second):
    files = at_site(first, 2024, ARCING), at_site(second, 2025, CLEAN)
    with pytest.raises(InputError, match="spell them alike"):
        read(*files)
    assert numbers(read(*files, ids="separate")) == [0, 1]


@pytest.mark.parametrize(
    ("second", "count"), [("Hill Road S/S", 1), ("High Ridge", 2), ("Hill Road 2", 2)]
)
def test_other_spellings_and_other_sites_need_no_option(read, second, count):
    files = at_site("Hill Road substation", 2024, CLEAN), at_site(second, 2025, STILL)
    assert len(set(numbers(read(*files)))) == count
