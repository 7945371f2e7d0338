import numpy as np
import pandas as pd
import pytest

from dgadiag.classical import METHODS
from dgadiag.datasets.audit.sections import audit, checks
from dgadiag.dga.keys import shared_rows
from dgadiag.dga.names import KEY_GASES
from dgadiag.reading import ReadOptions, read_file, read_samples

LAB_FILE = """Oil laboratory
Trafo;Fecha;Hidrógeno;Metano;Etano;Etileno;Acetileno;Falla;Nota
007;25/01/2024;12,5;2;3;4;ND;arcing;=1+1
008;01/02/2024;12,5;2;3;4;<1;T1;
009;soon;>5000;;3;4;5;other;
"""
CLEAN = """id,date,h2,ch4,c2h6,c2h4,c2h2,fault,Nota
007,2024-01-25,12.5,2.0,3.0,4.0,0.0,D2,'=1+1
008,2024-02-01,12.5,2.0,3.0,4.0,0.0,T1,
009,,>5000,,3.0,4.0,5.0,other,
"""


def words(*readings):
    return "\n".join(line for section in audit(*readings) for line in section.lines)


@pytest.fixture
def gases():
    return pd.DataFrame(np.random.default_rng(0).lognormal(4, 1.5, (300, 5)), columns=KEY_GASES)


@pytest.fixture
def saved(tmp_path):
    def saved(table):
        table.to_csv(tmp_path / "table.csv", index=False)
        return read_file(tmp_path / "table.csv")

    return saved


def test_check_reports_and_writes_a_table_that_reads_the_same(tmp_path, dgadiag):
    done = dgadiag("data", "check", "-", "--out", "clean.csv", input=LAB_FILE)
    assert (tmp_path / "clean.csv").read_text() == CLEAN
    for finding in ("3 samples", "row 3, row 4: D2, T1", "'>5000'", "'soon'", "written: 'other'"):
        assert finding in done.stdout
    (tmp_path / "lab.csv").write_text(LAB_FILE)
    tables = [read_samples(tmp_path / n).drop(columns="Nota") for n in ("lab.csv", "clean.csv")]
    pd.testing.assert_frame_equal(*tables)


def test_counts_of_missing_undetected_and_unreadable_cells(saved):
    table = pd.DataFrame(dict.fromkeys(KEY_GASES, 1) | {"h2": ["", "", "", "ND", "0", "x", "7"]})
    columns = next(section for section in audit(saved(table)) if section.title == "Columns")
    assert columns.table.iloc[0].tolist() == ["h2", "h2", "ppm", 3, 2, 1]


@pytest.mark.parametrize("header", ["SN", "Serial No.", "Fabr.-Nr.", "Plate"])
def test_serial_numbers_are_no_faulty_numbers(saved, header):
    table = pd.DataFrame({"Transformer": "T1", header: ["48211", "77310", "A-5521", "90412"]})
    reading = saved(table.assign(**dict.fromkeys(KEY_GASES, 1), Water=["7", "9", "x", "8"]))
    assert words(reading).count("not a number") == 1 and reading.table[header][2] == "A-5521"


def test_an_unreadable_gas_is_exit_code_3_and_costs_only_its_cell(tmp_path, dgadiag):
    (tmp_path / "lab.csv").write_text(LAB_FILE.replace(">5000", "-3\x1b[2J"))
    done = dgadiag("data", "check", "lab.csv", "--out", "clean.csv", "--against", "lab.csv", code=3)
    assert "row 5, column 'Hidrógeno'" in done.stdout and "\x1b" not in done.stdout
    assert "3 of 3 samples also occur" in done.stdout
    assert (tmp_path / "clean.csv").read_text() == CLEAN.replace(">5000", "")


def test_options_for_the_first_file_do_not_misread_the_second(tmp_path, dgadiag):
    (tmp_path / "lab.csv").write_text("A;ch4;c2h6;c2h4;c2h2\n1,234;2;3;4;5\n")
    (tmp_path / "other.csv").write_text("h2,ch4,c2h6,c2h4,c2h2\n1.234,2,3,4,5\n")
    check = "data", "check", "lab.csv", "--column", "h2=A", "--decimal", ",", "--against"
    assert "1 of 1 sample also" in dgadiag(*check, "other.csv").stdout
    assert "first file only" in dgadiag(*check, "lab.csv", code=2).stderr


def test_the_input_is_never_overwritten(tmp_path, dgadiag):
    (tmp_path / "lab.csv").write_text(LAB_FILE)
    (tmp_path / "link.csv").symlink_to("lab.csv")
    assert "input" in dgadiag("data", "check", "link.csv", "--out", "lab.csv", code=2).stderr
    with (tmp_path / "lab.csv").open() as stdin:
        dgadiag("data", "check", "-", "--out", "lab.csv", code=2, stdin=stdin)
    assert (tmp_path / "lab.csv").read_text() == LAB_FILE


@pytest.mark.parametrize("method", ["duval1", "pentagon1", "iec599"])
def test_labels_made_by_a_rule_are_found(gases, saved, method):
    labels = pd.Series(METHODS[method].classify(gases)).astype(str)
    labels[:4] = "PD"
    assert f"probably made by a rule: {method} " in words(saved(gases.assign(fault=labels)))
    shuffled = labels.sample(frac=1, random_state=0).to_numpy()
    assert "probably" not in words(saved(gases.assign(fault=shuffled)))


def test_one_class_that_a_rule_gets_right_is_no_sign(gases):
    hot = gases[METHODS["duval1"].classify(gases) == "T3"].assign(fault="T3")
    assert len(hot) > checks.FEWEST_PAIRS and checks.closest_rule(hot) is None


def test_correlated_features_and_a_disguised_label(gases, saved):
    fault = np.resize(["T1", "T2", "D1"], len(gases))
    table = gases.assign(twin=-(gases["h2"] ** 3), fault=fault, hot=(fault != "D1") * 1)
    pairs = checks.strong_correlations(table.drop(columns="fault"))
    assert pairs[["feature", "with", "spearman"]].to_numpy().tolist() == [["h2", "twin", -1]]
    assert "'hot' is the label in disguise" in words(saved(table))


def test_a_file_with_nothing_to_measure(saved):
    table = pd.DataFrame(dict.fromkeys([*KEY_GASES, "fault", "date"]) | {"id": ["A", "B"]})
    assert "No label in 2 samples" in words(saved(table))


def test_known_findings_in_the_public_sets(real_data):
    full = read_file("dgalab-589")
    found = words(full)
    assert "582 distinct" in found and "labels in 5 groups" in found and "probably" not in found
    if (china := real_data / "other-fleets/china-2321.xlsx").exists():
        assert "1,972 distinct" in words(read_file(china))
        assert shared_rows(read_samples(china), full.table).sum() == 276
    if (fleet := real_data / "lab-files/fleet-costa-rica.csv").exists():
        by_duval = ReadOptions(columns={"fault": "Diagnosis by Duval"})
        assert "probably made by a rule: duval1" in words(read_file(fleet, by_duval))


def test_near_copies_are_listed_and_counted_in_an_overlap(saved):
    rows = [[212.9, 418, 96.4, 733.5, 21.7], [9, 8, 7, 6, 5], [213, 418, 96, 734, 22]]
    table = pd.DataFrame(rows, columns=KEY_GASES)
    assert "1 pair with four equal gases, or all five within rounding:\n  row 2, row 4" in words(
        saved(table)
    )
    assert "1 more with a near-copy there: row 2." in words(saved(table[:2]), saved(table[2:]))
