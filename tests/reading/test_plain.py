"""Tables without gases."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

from dgadiag import InputError, read_samples
from dgadiag.features.cleaning import Cleaner
from dgadiag.reading import TableOptions, read_table

TABLE = pd.DataFrame(
    {
        "h2": [-1.5, 0.001, np.nan, 7.25],
        "colour": ["red", None, "none", "red"],
        "kind": ["a", "b", "a", "b"],
    }
)


@pytest.fixture
def read(tmp_path):
    def reading(content=None, **options):
        if content is not None:
            reading.path.write_text(content)
        return read_table(str(reading.path), TableOptions(**options))

    reading.path = tmp_path / "table"
    return reading


@pytest.mark.parametrize(
    "save",
    [
        lambda path: TABLE.to_csv(path, index=False),
        lambda path: TABLE.to_csv(path),
        lambda path: TABLE.to_csv(path, index=False, header=False, na_rep="?"),
        lambda path: TABLE.to_csv(path, index=False, sep=";", decimal=",", encoding="utf-8-sig"),
        lambda path: TABLE.to_csv(path, index=False, sep="\t", encoding="utf-16", na_rep="NA"),
        lambda path: path.write_text("-1.5, red, a,\n\n.001, ?, b,\n?, none, a,\n7.25, red, b,\n"),
        lambda path: TABLE.to_excel(path, index=False, engine="xlsxwriter"),
        lambda path: TABLE.to_parquet(path),
    ],
)
def test_every_way_to_save_a_table_reads_alike(read, save):
    save(read.path)
    table = read()
    assert table.features.set_axis(["h2", "colour"], axis=1).equals(TABLE[["h2", "colour"]])
    assert table.labels.tolist() == list("abab") and table.groups.isna().all()


@pytest.mark.parametrize(
    ("content", "options", "features", "labels"),
    [
        ("0,1,2,3\n5,5,5,1\n9,7,3,2\n", {}, ["0", "1", "2"], "12"),
        ("0,1,2,3\n5,5,5,1\n9,7,3,2.0\n", {"header": False}, ["x1", "x2", "x3"], "312"),
        ("400,410,y\n5,5,a\n9,7,a\n", {}, ["400", "410"], "aa"),
        ("u,v\nx,a\ny,a\n", {}, ["u"], "aa"),
        ("x,a\ny,a\nx,b\n", {}, ["x1"], "aab"),
        ("Class,u,v\na,1,7\nb,5,9\n", {}, ["u", "v"], "ab"),
        ("a,1,7\nb,5,9\na,2,2\n", {"label": "#1", "ignore": ["x3"]}, ["x2"], "aba"),
        ("id,u,y\n7,1,1\n7,5,2\n", {"labels": {"1.0": "z"}}, ["u"], "z2"),
    ],
)
def test_header_and_roles(read, content, options, features, labels):
    table = read(content, **options)
    assert (list(table.features), "".join(table.labels)) == (features, labels)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("u,y\n", {}, "at least two rows"),
        ("1\n2\n", {}, "two columns"),
        ("u,y\n1,a\n2,b,3\n4,a\n", {}, "row 3 has 3 cells"),
        ("u,u,y\n1,2,a\n", {}, "2 columns are called 'u'"),
        ("u,y\n" + "1,a\n" * 9 + "<5,b\n", {}, "row 11, column 'u' holds '<5'"),
        ("u,y\n" + "1,a\n" * 9 + "inf,b\n", {}, "holds 'inf'"),
        ("u,y\n1,a\n#DIV/0!,b\n7,a\n", {}, "row 3, column 'u' holds"),
        ("u;y\n1,234;a\n5,678;b\n", {}, "data.decimal"),
        ("size,y\n1,a\n7,a\n", {"label": "sise"}, "Did you mean 'size'"),
        ("MATLAB 5.0 and no more", {}, "cannot be read as a MAT file"),
    ],
)
def test_bad_tables_are_refused(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


@pytest.mark.parametrize("length", [2, 4, 30])
@pytest.mark.parametrize(
    "top",
    [
        "Bearing trial,,\nload,wear,state",
        "Bearing trial\n\nRig,7,\nload,wear,state",
        "Bearing trial, rig 7, spring, all runs\nload,wear,state",
        "load,wear,state\nkN,mm,",
        "load,wear,state\n[kN],[mm],[-]",
        "load,wear,state\n-,-,-",
        "Inputs,,Output\nload,wear,state",
        "Inputs,,state\nload,wear,",
        "Trial,,\nload,wear,state\nkN,,",
    ],
)
def test_titles_and_headers_of_several_rows(read, top, length):
    rows = [[n * n + 0.5, 7 - n % 3, "ab"[n % 2]] for n in range(length)]
    table = read("\n".join([top, *(",".join(map(str, row)) for row in rows)]))
    assert list(table.features) == ["load", "wear"]
    assert table.features.assign(y=table.labels).to_numpy().tolist() == rows


@pytest.mark.parametrize("length", [2, 3, 30])
@pytest.mark.parametrize("top", ["", "Survey,,\n", "Survey\n", "Looks,,Verdict\n"])
def test_a_table_of_words_alone(read, top, length):
    rows = (["red,big,yes", "blue,big,no", "red,small,yes"] * 10)[:length]
    table = read(top + "\n".join(["colour,size,ripe", *rows]))
    assert list(table.features) == ["colour", "size"] and len(table.labels) == length
    assert len(read("\n".join(reversed(rows))).labels) == length


def test_an_upper_row_tells_apart_equal_names_and_unlabelled_rows_stay(read):
    table = read("left,,right,,\nmean,sd,mean,sd,y\n1,5,3,9,\n8,2,7,4,a\n3,3,3,3,b")
    assert list(table.features) == ["left mean", "left sd", "right mean", "right sd"]
    assert len(table.labels) == 3
    assert len(read("Title,,\n1,5,\n8,2,a\n3,3,a").labels) == 3


@pytest.mark.parametrize("counter", [[1, 2, 3, 4, 5], [0, 1, 2, 7, 8], [9, 8, 6, 5, 4]])
def test_a_row_number_is_no_feature(read, counter):
    table = pd.DataFrame({"n": counter, "sorted": [1, 2, 4, 8, 9], "u": [1, 2, 3, 4, 0]})
    assert list(read(table.assign(y=list("aabbb")).to_csv(index=False)).features) == ["sorted", "u"]
    savemat(read.path, {"X": table.to_numpy(), "Y": [1, 1, 2, 2, 2]}, appendmat=False)
    assert list(read().features) == ["x2", "x3"]


def test_codes_are_one_category_as_text_integers_or_floats():
    cleaner = Cleaner(["u"]).fit(pd.DataFrame({"u": ["1", "2", None]}))
    for codes in ["2", "1", None], [2, 1, 7], [2, 1, np.nan]:
        found = cleaner.transform(pd.DataFrame({"u": codes}))
        assert found.to_dict("list") == {"u=1": [0, 1, 0], "u=2": [1, 0, 0]}


def test_codes_can_be_categories(read):
    table = read("u,y\n1,a\n5.0,b\n,a\n", categorical=["u"])
    assert table.features["u"].fillna("gap").tolist() == ["1", "5", "gap"]


@pytest.mark.parametrize("form", [np.array, csc_array])
@pytest.mark.parametrize("labels", [[1.0, 2.0], np.array(["1", "2"], dtype=object)])
def test_mat_files(read, form, labels):
    savemat(read.path, {"X": form([[0, -2.5], [3, 4]]), "y": labels}, appendmat=False)
    assert read().features.to_dict("list") == {"x1": [0, 3], "x2": [-2.5, 4]}
    assert read().labels.tolist() == ["1", "2"]
    with pytest.raises(InputError, match=r"no variable gnd.*It has: X, y"):
        read(label="gnd")
    savemat(read.path, {"X": np.eye(3), "Y": labels}, appendmat=False)
    with pytest.raises(InputError, match="one row for each of the 2 labels"):
        read()


def test_a_table_of_the_catalogue_is_no_file_of_samples():
    with pytest.raises(InputError, match="wine has no gases"):
        read_samples("wine")


def test_gaps_and_categories_are_filled_from_the_training_rows():
    train = pd.DataFrame({"colour": ["red", "blue", None], "u": [1, 3, np.nan]})
    cleaner = Cleaner(["colour", "u"]).fit(train)
    test = pd.DataFrame({"u": [np.nan, 90, 0], "colour": ["green", "red", None]})
    expected = {"u": [2, 90, 0], "colour=blue": [0, 0, 0], "colour=red": [0, 1, 0]}
    assert cleaner.transform(test).to_dict("list") == expected
    assert cleaner.owners_.tolist() == [1, 0, 0]


def test_the_preprocessing_of_the_gga_dca_paper():
    train = pd.DataFrame(
        {"half gone": [1, 2, 3, 4, 5] + [np.nan] * 5, "same": 3.0, "word": "a", "u": [0] * 9 + [10]}
    ).assign(v=[1, 2, 3] * 2 + [np.nan] * 4)
    cleaner = Cleaner(list(train), most_missing=0.4, drop_constant=True, outlier_z=2.5).fit(train)
    # u has mean 1 and standard deviation 3.
    found = cleaner.transform(pd.DataFrame({"u": [8.4, 8.6, -6.6], "v": np.nan}))
    assert found.to_dict("list") == {"u": [8.4, 1, 1], "v": [2, 2, 2]}
    with pytest.raises(InputError, match="constant or mostly missing"):
        Cleaner(["same"], drop_constant=True).fit(train)
