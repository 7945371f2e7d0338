import pytest

from dgadiag.errors import InputError
from dgadiag.reading import ReadOptions
from dgadiag.reading.spelling.gases import gas_header

GASES = ["h2", "ch4", "c2h6", "c2h4", "c2h2", "co", "co2", "o2", "n2"]
KEY = "h2;ch4;c2h6;c2h4;c2h2"


@pytest.mark.parametrize(
    "headers",
    [
        "H₂|CH₄|C₂H₆|C₂H₄|C₂H₂|CO|CO₂|O₂|N₂",
        "Hydrogen (H2)|CH4 - Methane|Ethane\n(ppm)|c2h4_ppm|C2H2ppm|CO [µL/L]|C02|Oxigen|N_2",
        "HIDRÓGENO|Metano|Etano|Etileno|Acetileno|Monoxido de carbono|Dióxido de Carbono|"
        "Oxígeno|Nitrógeno",
        "Hidrogênio|Metano|Etano|Etileno|Acetileno|Monóxido de carbono|Gás carbônico|"
        "Oxigênio|Nitrogênio",
        "Hydrogène|Méthane|Éthane|Éthylène|Acétylène|Monoxyde de carbone|Dioxyde de carbone|"
        "Oxygène|Azote",
        "Wasserstoff|Methan|Ethan|Ethen|Ethin|Kohlenmonoxid|Kohlendioxid|Sauerstoff|Stickstoff",
        "Водород|Метан|Этан|Этилен|Ацетилен|Оксид углерода|Диоксид углерода|Кислород|Азот",
        "Н2|СН4|С2Н6|С2Н4|С2Н2|СО|СО2|О2|N2, мкл/л",
        "氢气|甲烷CH4|乙烷含量|乙烯（μL/L）|乙炔|一氧化碳|二氧化碳|氧气|氮气",
    ],
)
def test_names_of_the_gases(headers):
    assert [gas_header(header).gas for header in headers.split("|")] == GASES


@pytest.mark.parametrize(
    "header",
    [
        "H22",
        "CO28",
        "H2 rate",
        "CH4_H2",
        "H2O",
        "C2H2/C2H4",
        "CO2/CO",
        "H2 (ppm/day)",
        "ΔH2",
        "∆H2",
        "H2 limit",
        "log H2",
        "code",
        "Methanol",
        "Ethanol",
        "C3H6",
        "Hydrogen (CH4)",
        "H2S",
        "总烃",
    ],
)
def test_lookalikes_are_no_gas(header):
    assert gas_header(header).gas is None


def test_columns_are_matched_by_name_and_not_by_position(read):
    table = read("C2H2,H2O,C2H4,C2H6,CH4,H2\n1,2,3,4,5,6").table
    assert table.iloc[0].to_dict() == dict(h2=6, ch4=5, c2h6=4, c2h4=3, c2h2=1, H2O=2)  # noqa: C408


def test_two_claims_on_a_gas_are_named_and_can_be_settled(read):
    text = f"{KEY};Hydrogen\n1;2;3;4;5;6"
    with pytest.raises(InputError, match=r"'h2' \(column A\) and 'Hydrogen' \(column F\)"):
        read(text)
    table = read(text, columns={"h2": "hydrogen"}).table
    assert (table["h2"][0], table["h2 (column A)"][0]) == (6, 1)


def test_equal_headers_are_settled_by_position(read):
    text = f"{KEY};h2\n1;2;3;4;5;6"
    with pytest.raises(InputError, match="--column h2='#1'"):
        read(text, columns={"h2": "h2"})
    assert read(text, columns={"h2": "#6"}).table["h2"][0] == 6


def test_a_missing_gas_names_the_cure(read):
    text = "Report\nH2 tank;ch4;c2h6;c2h4;c2h2\n1;2;3;4;5"
    with pytest.raises(InputError, match=r"no column for h2.*--column h2='H2 tank'.*data\.columns"):
        read(text)
    assert read(text, columns={"h2": "H2 tank"}).table["h2"][0] == 1
    with pytest.raises(InputError, match="Did you mean 'H2 tank'"):
        read(text, columns={"h2": "H2 tnak"})


@pytest.mark.parametrize("names", ["abcde", ["#1", "#2", "#3", "#4", "#5"]])
def test_every_header_may_be_the_users_own(read, names):
    table = read(
        "Title\na;b;c;d;e\n1;2;3;4;5,5", columns=dict(zip(GASES, names, strict=False))
    ).table
    assert table.to_numpy().tolist() == [[1, 2, 3, 4, 5.5]]


def test_positions_do_not_turn_a_sample_into_the_header(read):
    text, columns = "1;2;3;4;5\n6;7;8;9;10", {g: f"#{n}" for n, g in enumerate(GASES[:5], 1)}
    assert read(text, columns=columns).table["h2"].tolist() == [1, 6]
    with pytest.raises(InputError, match="give all five by position"):
        read(text, columns={"h2": "#1"})


def test_the_best_header_gets_a_role_and_the_user_can_overrule(read):
    text = f"id;Transformer;Test date;Sample date;{KEY}\n1;T9;2024-02-02;2024-01-01;1;2;3;4;5"
    reading = read(text)
    assert (reading.headers["id"], reading.headers["date"]) == ("Transformer", "Sample date")
    assert len(reading.notes) == 2
    assert read(text, columns={"group": "id"}).table["id"][0] == "1"
    assert "date" not in read(text, columns={"date": ""}).table


def test_equipment_is_an_id_only_where_it_holds_names(read):
    assert "id" in read(f"Equipment;{KEY}\nTR-1;1;2;3;4;5").table
    assert "id" not in read(f"Equipment;{KEY}\nReactor;1;2;3;4;5").table


@pytest.mark.parametrize(
    ("text", "ppm"),
    [
        ("H2 (ppb);ch4;c2h6;c2h4;c2h2\n2500;2;3;4;5", 2.5),
        ("Н2, % об.;ch4;c2h6;c2h4;c2h2\n0,0003;2;3;4;5", 3),
        ("H2 mL/L;ch4;c2h6;c2h4;c2h2\n0,5;2;3;4;5", 500),
        (f"{KEY}\nppb;ppm;ppm;ppm;ppm\n2500;2;3;4;5", 2.5),
        (f"Concentrations in vol %\n{KEY}\n0,01;2;3;4;5", 100),
        (f"Humidity 45 %\n{KEY}\n7;2;3;4;5", 7),
        (f"Unit;{KEY}\nppb;2500;2;3;4;5", 2.5),
        (f"H2 %;{KEY}\n6,7;1;2;3;4;5", 1),
        ("Gas;Unit;A\nH2;ppb;2500\nCH4;ppm;2\nC2H6;ppm;3\nC2H4;ppm;4\nC2H2;ppm;5", 2.5),
    ],
)
def test_gases_are_brought_to_ppm(read, text, ppm):
    assert read(text).table["h2"].tolist() == [ppm]


@pytest.mark.parametrize(("header", "named"), [("H2 (%)", 20_000), ("H2 mg/kg", 2)])
def test_a_unit_that_does_not_convert_needs_the_users_word(read, header, named):
    text = f"{header};ch4;c2h6;c2h4;c2h2\n2;2;3;4;5"
    with pytest.raises(InputError, match="not in ppm by volume"):
        read(text)
    assert read(text, columns={"h2": header}).table["h2"][0] == named


def test_an_optional_gas_in_per_cent_is_left_aside(read):
    reading = read(f"{KEY};O2 (%)\n1;2;3;4;5;2")
    assert "o2" not in reading.table and "Not read as o2" in reading.notes[0]


@pytest.mark.parametrize(
    "options", [{"columns": {"h3": "x"}}, {"dash": "zero"}, {"decimal": ";"}, {"dates": "dmy"}]
)
def test_unknown_options_are_refused(options):
    with pytest.raises(InputError, match="Unknown"):
        ReadOptions(**options)
