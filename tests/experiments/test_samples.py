"""Results by sample and by class, and scores that are fair to what a method can name."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import classification_report

from dgadiag.classical import METHODS
from dgadiag.classical.merging import right_zones
from dgadiag.dga.names import KEY_GASES

QUICK = "runs=5", "train={models: [knn, tree], features: all, save: false}"


def table(name):
    return pd.read_csv(Path("out", name))


@pytest.mark.parametrize("kind", ["gases", "table"])
def test_predictions_join_back_to_the_file_although_rows_were_dropped(run, samples, kind):
    samples.insert(0, "id", [f"TX{k}" for k in samples.index])
    samples.loc[[0, 7, 8, 150], "fault"] = None
    lines = samples.to_csv(index=False).splitlines()
    lines.insert(20, "")
    Path("samples.csv").write_text("\n".join(lines))
    run("train", *QUICK, f"data.kind={kind}")
    found = table("train/predictions.csv")
    assert ",".join(list(found)[:8]) == "dataset,method,run,file,row,id,truth,predicted"
    assert len(found) == 2 * 296 and set(found["file"]) == {"samples.csv"}
    for line in found.itertuples():
        assert lines[line.row - 1].split(",")[::6] == [line.id, line.truth]
    shares = found.filter(like="p_")
    assert np.allclose(shares.sum(axis=1), 1, atol=1e-5)
    chosen = [shares.at[k, f"p_{name}"] for k, name in found["predicted"].items()]
    assert chosen == shares.max(axis=1).tolist()


def test_row_numbers_follow_a_file_that_gains_a_title(invocation, run):
    run("train", *QUICK)
    before = table("train/predictions.csv")["row"]
    Path("samples.csv").write_text("Oil lab\n\n" + Path("samples.csv").read_text())
    assert invocation("train", *QUICK).tasks == [] and run("train", *QUICK) == 0
    assert table("train/predictions.csv")["row"].equals(before + 2)


def test_scores_by_class_and_a_planted_wrong_label(run, samples):
    planted = samples.query("fault == 'PD'").eval("h2 / (ch4 + c2h4 + c2h2)").idxmax()
    samples.loc[planted, "fault"] = "T3"
    samples.to_csv("samples.csv", index=False)
    run("train", *QUICK)
    knn = table("train/predictions.csv").query("method == 'knn'")
    oracle = classification_report(knn["truth"], knn["predicted"], output_dict=True)
    for _, line in table("train/classes.csv").query("method == 'knn'").iterrows():
        found = line[["precision", "recall", "f1", "tests"]].tolist()
        assert found == pytest.approx(list(oracle[line["class"]].values()))
    missed = table("train/missed.csv").set_index("row")
    assert missed.loc[planted + 2, ["truth", "predicted", "missed"]].tolist() == ["T3", "PD", 1]
    wrong = table("train/predictions.csv").query("truth != predicted").groupby("row").size()
    assert set(missed.index) == set(wrong.index[wrong == 2])


def test_rows_without_gas_are_dropped_and_counted(plan, samples):
    samples.loc[[3, 4], list(KEY_GASES)] = 0
    [dropped] = plan(table=samples).datasets[0].about["dropped"]
    assert (dropped["reason"], dropped["first"]) == ("no gas detected", ["row 5", "row 6"])


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("T1", "T1 O", "T2 T T1/T2 ND"),
        *(
            (name, "T1 T2 O T1/T2", "T3 T C")
            for name in ("T1/T2", "t1-t2", "T1 or T2", "T12", "T1T2")
        ),
        *((name, "T1 T3-H T C S T-oil", "DT D2 ND") for name in ("T", "Thermal fault")),
        *((name, "D1 D2 D D1/D2", "PD DT") for name in ("D", "D1_D2", "discharge")),
        ("D2+T3", "", "D2 T3"),
        ("DT", "DT", "D2 T3"),
        ("T1?", "", "T1"),
    ],
)
def test_an_answer_is_right_if_it_lies_inside_the_class(name, right, wrong):
    accepted = right_zones(name, {})
    assert accepted >= set(right.split()) and accepted.isdisjoint(wrong.split())


@pytest.mark.parametrize("in_file", [False, True])
def test_rules_are_merged_as_the_labels_are(run, samples, in_file):
    merging = {"T1": "T1/T2", "T2": "T1/T2", "D1": "D", "D2": "D"}
    if not in_file:
        merging = {"T2": "T1", "D1": "electrical", "D2": "electrical"}
    answers = pd.Series(METHODS["duval1"].classify(samples)).astype(str).replace(merging)
    expected = (answers == samples["fault"].replace(merging)).mean()
    written = merging if in_file else {"D2": "arcing"}
    samples.replace(written).to_csv("samples.csv", index=False)
    run("classical", "runs=5", f"data.labels={ {} if in_file else merging }")
    assert table("classical/accuracy.csv")["accuracy"][0] == pytest.approx(expected)
    assert not Path("out/classical/known.csv").exists()


def test_a_class_that_training_lacks_is_named_with_the_score_on_the_others(run, samples):
    samples[:200].to_csv("samples.csv", index=False)
    samples.loc[200:239, "fault"] = "N"
    samples[200:].to_csv("test.csv", index=False)
    run(None, *QUICK, "select=null", "data.test=test.csv")
    rows = table("train/predictions.csv").query("method == 'knn' and truth != 'N'")
    known = (rows["truth"] == rows["predicted"]).mean()
    for stage in "train", "classical":
        line = table(f"{stage}/known.csv").set_index("method").loc["knn"]
        assert line[["unknown_classes", "n", "known_n"]].tolist() == ["N", 100, 60]
        assert line[["known_accuracy", "accuracy"]].tolist() == pytest.approx([known, 0.6 * known])
    said = table("tables/findings.csv").query("kind == 'warning'").iloc[0]
    assert (
        "name N (40 of the 100" in said["verdict"]
        and f"{known:.1%}" in said["verdict"] + said["detail"]
    )


def test_by_source_names_its_sources_and_bears_a_tiny_class(run, samples):
    samples["source"] = np.repeat(["north", "south", "west"], [150, 140, 10])
    samples.loc[299, "fault"] = "DT"
    samples.to_csv("samples.csv", index=False)
    assert run(None, *QUICK, "split.kind=by_source") == 0
    for stage in "select", "train", "classical":
        assert table(f"{stage}/runs.csv")["source"][:3].tolist() == ["north", "south", "west"]
    sources = table("train/sources.csv").query("method == 'knn'")
    assert sources[["source", "rows"]].values.tolist() == [
        ["north", 150],
        ["south", 140],
        ["west", 10],
    ]
