import json
import re
import zipfile
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from dgadiag.diagnosis import diagnose
from dgadiag.diagnosis.outputs import SHEET_ROWS, check_output, page, plots, workbook, write
from dgadiag.errors import InputError
from dgadiag.reading import read_file

IDS = ["=1+1", "<script>alert(1)</script>", "007", "{=A1}", "mailto:a", "变压器 [b]"]


@pytest.fixture
def written(diagnosed, tmp_path):
    rows = [f"{id},31/01/2024,860,1670,30,2050,40,<b>x" for id in IDS]
    diagnosis = diagnosed(
        "id,date,h2,ch4,c2h6,c2h4,c2h2,=2+2", *rows, "007,29/02/2024,<img src=x>,2,1,1,0,"
    )

    def run(name):
        write(tmp_path / name, diagnosis)
        return tmp_path / name

    return run


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def test_csv_keeps_ids_and_dates_and_defuses_formulas(written):
    table = pd.read_csv(written("out.csv"), dtype="str")
    assert list(table["id"]) == ["'=1+1", *IDS[1:], "007"]
    assert (table["date"][0], table["status"][0], table.columns[-1]) == ("31/01/2024", "3", "'=2+2")


def test_json(written):
    rows = json.loads(written("out.json").read_text(encoding="utf-8"))
    assert [row["id"] for row in rows] == [*IDS, "007"]
    assert [(row["status"], row["verdict"]) for row in rows[-2:]] == [(3, "T3"), (None, None)]
    assert isinstance(rows[0]["status"], int)


def test_xlsx_is_filterable_coloured_and_holds_no_formula(written):
    path = written("out.XLSX")
    sheets = pd.read_excel(path, sheet_name=None, engine="calamine", dtype=object)
    assert list(sheets["Samples"]["id"]) == [*IDS, "007"]
    assert sheets["Samples"].loc[0, ["status", "h2", "verdict"]].tolist() == [3, 860, "T3"]
    assert list(sheets["Worst first"]["unit"]) == IDS
    with zipfile.ZipFile(path) as book:
        assert b"F6C3BE" in book.read("xl/styles.xml")
        for number in (1, 2):
            sheet = book.read(f"xl/worksheets/sheet{number}.xml").decode()
            assert ("<autoFilter" in sheet, "<f>" in sheet, "<hyperlink" in sheet) == (1, 0, 0)


def test_xlsx_opens_on_the_ranking_and_has_real_dates(diagnosed, tmp_path):
    rows = "A,13/01/2024,9,4,3,2,0", "A,13/06/2024,90,20,4,25,30", "B,spring,9,4,3,2,0"
    write(tmp_path / "out.xlsx", diagnosed("id,date,h2,ch4,c2h6,c2h4,c2h2", *rows))
    ranked, samples = pd.read_excel(tmp_path / "out.xlsx", None, engine="calamine").values()
    june = pd.Timestamp("2024-06-13")
    first = ranked.loc[0, ["unit", "date", "resample_by", "c2h2", "rise_h2"]].tolist()
    assert first == ["A", june, june + pd.Timedelta(days=3), 30, 81]
    assert list(samples["date"][1:]) == [june, "spring"]


@pytest.mark.parametrize("streamed", [False, True])
def test_xlsx_says_what_it_cuts(diagnosed, tmp_path, monkeypatch, streamed):
    monkeypatch.setattr(workbook, "STREAMED_CELLS", 0 if streamed else 10**6)
    remarks = "x" * 32_767, "x" * 32_768, "🔥" * 20_000
    found = diagnosed("h2,ch4,c2h6,c2h4,c2h2,Remark", *(f"9,4,3,2,0,{text}" for text in remarks))
    notes = " ".join(write(tmp_path / "out.xlsx", found))
    assert "2 cells of 'Samples' had to be cut" in notes and ("colours" in notes) == streamed
    cells = pd.read_excel(tmp_path / "out.xlsx", "Samples", engine="calamine")["Remark"]
    assert cells[0] == remarks[0]
    assert list(cells.str.endswith(workbook.CUT)) == [False, True, True]


def test_page_opens_for_a_manager_and_gives_each_urgent_transformer_a_sheet(diagnosed, tmp_path):
    rows = [f"T{n},{year}-01-15,9,4,3,2,0" for n in range(8) for year in (2023, 2024)]
    rows += ["T3,2025-01-15,90,20,4,25,30", "T5,2025-01-15,40,60,20,55,0", "X,2015-01-15,9,4,3,2,0"]
    write(tmp_path / "out.html", diagnosed("id,date,h2,ch4,c2h6,c2h4,c2h2", *rows))
    front, *sheets = (tmp_path / "out.html").read_text().split('<section class="sheet"')
    assert "Of 9 transformers, 1 needs action now, and 1 should be investigated" in front
    assert "2025-01-18" in front and "2 newly urgent" in front and "Overdue" in front
    assert [re.search(r">(T\d)<", sheet)[1] for sheet in sheets] == ["T3", "T5"]
    assert all("Gas trends" in sheet for sheet in sheets)


def test_page_is_self_contained_and_keeps_text_as_text(written):
    html = Page(written("out.html"))
    assert not {"script", "img"} & set(html.tags)
    assert all(link.startswith("#") for link in html.links)
    for text in (
        *IDS,
        "<img src=x>",
        "H2 is 860 ppm, above the 95th percentile of 90",
        "Gas trends",
    ):
        assert text in html.text


def test_page_says_what_it_leaves_out(diagnosed, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "LINES", 5)
    monkeypatch.setattr(page, "CARDS", 2)
    rows = (f"unit-{i},{100 + i},2,1,1,0" for i in range(9))
    write(tmp_path / "out.html", diagnosed("id,h2,ch4,c2h6,c2h4,c2h2", *rows))
    text = Page(tmp_path / "out.html").text
    assert "Of 9, this page lists the worst 5 and has details of the worst 2" in text
    assert [f"unit-{i}" in text for i in range(9)] == [False] * 4 + [True] * 5


def test_a_long_trend_is_thinned_but_keeps_its_peak():
    ppm = np.ones(50_000)
    ppm[12_345] = 900
    chart = plots.plot_trend("h2", np.linspace(0, 1, len(ppm)), ppm, {"high": 40})
    assert len(chart.points) <= plots.TREND_POINTS
    assert chart.points[:, 1].min() == pytest.approx(plots.HEIGHT * (1 - 900 / chart.top), abs=0.1)


@pytest.mark.parametrize(
    "row", [",,0,0,0,0,0", "A,,x,,,,", "A,never,5,2,1,1,0", ",2024-01-01,9,0,0,0,0"]
)
@pytest.mark.parametrize("suffix", [".html", ".xlsx"])
def test_files_with_nothing_to_plot(diagnosed, tmp_path, row, suffix):
    diagnosis = diagnosed("id,date,h2,ch4,c2h6,c2h4,c2h2", row, row)
    write(tmp_path / f"out{suffix}", diagnosis)
    if suffix == ".html":
        assert "2 samples" in Page(tmp_path / "out.html").text
        assert not re.search(r"\bnan\b", (tmp_path / "out.html").read_text(encoding="utf-8"))
    else:
        assert len(pd.read_excel(tmp_path / "out.xlsx", "Samples", engine="calamine")) == 2


def test_too_many_rows_for_a_worksheet(tmp_path):
    with pytest.raises(InputError, match="Write CSV instead"):
        check_output(tmp_path / "out.xlsx", [], SHEET_ROWS + 1)


@pytest.mark.parametrize(
    ("name", "rows", "empty", "shown"),
    [
        ("monitor-spanish", 3884, 0, "CO is 1,089.9 ppm"),
        ("fleet-costa-rica", 1866, 0, "T105"),
        ("health-index", 470, 0, "row 19"),
    ],
)
def test_laboratory_files(real_data, tmp_path, name, rows, empty, shown):
    diagnosis = diagnose(read_file(real_data / f"lab-files/{name}.csv"))
    assert len(diagnosis.table) == rows
    assert list(diagnosis.problems["problem"]) == ["insufficient gas"] * empty
    write(tmp_path / "out.html", diagnosis)
    assert shown in (tmp_path / "out.html").read_text(encoding="utf-8")
    assert (tmp_path / "out.html").stat().st_size < 3e6


def test_the_page_names_files_from_several_folders(dgadiag, tmp_path):
    files = {"2024/may.csv": "2024-05-15", "2025/june.csv": "2025-06-15"}
    for name, date in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(f"id,date,h2,ch4,c2h6,c2h4,c2h2\nT1,{date},10,5,5,3,0")
    dgadiag("diagnose", *files, "--out", "page.html")
    assert "may.csv, june.csv ·" in (tmp_path / "page.html").read_text()
