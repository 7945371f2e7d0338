import re

import numpy as np
import pandas as pd
import pytest

from dgadiag.dga.names import CLASSES, GASES, KEY_GASES
from dgadiag.reading import read_file, read_samples

ROWS = {
    "dgalab/diagnosis_only.xlsx": 42,
    "other-fleets/china-2321.xlsx": 2321,
    "other-fleets/ncepr-cases.csv": 352,
    "other-fleets/iec-tc10.csv": 117,
    "lab-files/monitor-spanish.csv": 3884,
    "lab-files/fleet-costa-rica.csv": 1866,
    "lab-files/health-index.csv": 470,
}


@pytest.fixture
def samples(real_data):
    def samples(name):
        if not (real_data / name).exists():
            pytest.skip(f"needs {name}")
        return read_samples(real_data / name)

    return samples


@pytest.mark.parametrize("name", ROWS)
def test_row_counts(samples, name):
    assert len(samples(name)) == ROWS[name]


def test_dgalab_files_have_the_rows_that_their_names_say(real_data):
    paths = list(real_data.glob("dgalab/dataset*.xlsx"))
    assert paths
    for path in paths:
        table = read_samples(path)
        assert len(table) == int(re.search(r"\((\d+)\)", path.name)[1])
        assert set(table["fault"]) <= set(CLASSES[1:])


def test_the_monitor_agrees_with_pandas_told_its_format(samples, real_data):
    table = samples("lab-files/monitor-spanish.csv")
    theirs = pd.read_csv(real_data / "lab-files/monitor-spanish.csv", sep=";", decimal=",")
    in_file_order = ["h2", "ch4", "c2h2", "c2h4", "c2h6", "co", "co2", "o2"]
    assert (table[in_file_order].to_numpy() == theirs.iloc[:, 1:9].to_numpy()).all()
    assert table["date"].equals(pd.to_datetime(theirs["Timestamp"], format="%d/%m/%Y %H:%M:%S"))


def test_exports_agree_with_pandas_told_their_columns(samples, real_data):
    fleet = read_file(real_data / "lab-files/fleet-thailand.parquet").table
    theirs = pd.read_parquet(real_data / "lab-files/fleet-thailand.parquet")
    assert fleet["id"].tolist() == theirs["CODETX"].tolist()
    assert fleet["date"].tolist() == theirs["Sample Day"].tolist()
    gases = theirs[[gas.upper() for gas in GASES]]
    np.testing.assert_equal(fleet[list(GASES)].values, gases.where(gases <= 1e6).values)

    monitor = samples("lab-files/monitor-prefixed.csv")
    theirs = pd.read_csv(real_data / "lab-files/monitor-prefixed.csv", sep=";", decimal=",")
    in_file_order = ["h2", "ch4", "c2h2", "c2h4", "c2h6", "co", "co2"]
    np.testing.assert_equal(monitor[in_file_order].values, theirs.iloc[:, 1:].values)
    assert monitor["date"].tolist() == pd.to_datetime(theirs["date"]).tolist()


def test_known_facts(samples):
    fleet = samples("lab-files/fleet-costa-rica.csv")
    assert fleet["id"].nunique() == 105
    assert (fleet[list(KEY_GASES)] == 0).all(axis="columns").sum() == 96
    assert "Power Factor at 25 °C" in fleet
    assert set(GASES) <= set(samples("lab-files/health-index.csv"))
    china = samples("other-fleets/china-2321.xlsx")["fault"]
    assert set(china) == set(CLASSES) and (china == "N").sum() == 740
    assert samples("other-fleets/ncepr-cases.csv")["id"].nunique() == 107
    assert "id" not in samples("other-fleets/iec-tc10.csv")
