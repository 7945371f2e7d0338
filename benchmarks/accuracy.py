"""Repeats the figures of docs/best-model.md from the files in $DGADIAG_DATA.

python benchmarks/accuracy.py [home] [elsewhere] [learning] [own_cases]
"""

import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml

from dgadiag import read_samples
from dgadiag.catalogue import data_folder
from dgadiag.classical import METHODS
from dgadiag.config.method import Method
from dgadiag.datasets.gases import load_gases
from dgadiag.datasets.runs import outer_runs
from dgadiag.dga.copies import copies_in, copy_groups
from dgadiag.dga.names import KEY_GASES
from dgadiag.diagnosis.adaptation import adapt
from dgadiag.experiment.config import Experiment
from dgadiag.models.ensemble import EnsembleClassifier
from dgadiag.models.model_file.freezing import freeze
from dgadiag.models.model_file.saved import Model
from dgadiag.models.pipeline import fit_pipeline, new_pipeline
from dgadiag.models.preparation import Preparation
from dgadiag.reading import read_file
from dgadiag.stages.methods import classifier_of
from dgadiag.stages.settings import preparation_of
from dgadiag.stages.train.fleet import fleet_of

BEST = yaml.safe_load((Path(__file__).parents[1] / "configs/best.yaml").read_text())
GASES = list(KEY_GASES)
NCEPR = data_folder() / "other-fleets/ncepr-cases.csv"
SEEDS, DRAWS = 5, 10
# The folds serve the calibration alone, and do not change the answer.
VARIANTS = {
    "ensemble": ("ensemble", {}),
    "for its own fleet": ("ensemble", {"fleet": "own"}),
    "forests alone": (
        "ensemble",
        {"networks": 0, "rule_share": 0, "invented_weight": 0, "folds": 2},
    ),
    "no invented rows": ("ensemble", {"invented_weight": 0, "folds": 2}),
    "rf": ("rf", {}),
}
ELSEWHERE = "ensemble", "for its own fleet", "no invented rows", "rf"


def models(data, variant, runs):
    """Each run and its model, as `dgadiag train best` makes them."""
    config = Experiment.model_validate(BEST | {"data": data})
    config = config.for_data(config.data[0])
    [dataset] = load_gases(config.data[0], config.features)
    name, changes = VARIANTS[variant]
    for run in outer_runs(dataset, config, runs):
        seed, fleet = run.seed("fit", name), fleet_of(run)
        classifier = classifier_of(config, Method(name), seed, fleet, **changes)
        features = dataset.features
        pipeline = new_pipeline(classifier, features, features, preparation_of(config))
        fit_pipeline(pipeline, run.train.table, run.train.labels, groups=run.train.groups)
        yield run, as_model(freeze(pipeline, run.train.table))


def as_model(predictor):
    return Model(predictor, {"columns": GASES, "classes": predictor.classes})


@cache
def models_of(source, variant="ensemble", seeds=SEEDS):
    data = {"source": source, "test": str(NCEPR)}  # With a test set, all of the source trains.
    return [model for _, model in models(data, variant, seeds)]


@cache
def fleets():
    """The faults of two other fleets, each with the `id` of its case."""
    china = read_samples("china-clean").query("fault != 'N'")
    china = china[~copies_in(china, read_samples("dgalab-589"))]  # Jittered ones remain in it.
    ncepr = read_samples(NCEPR, columns={"id": "case_id"})
    return {"china-clean": china.assign(id=copy_groups(china)), "NCEPR": ncepr}


def tested(name):
    """Of NCEPR's series, the last sample."""
    rows = fleets()[name]
    return rows.drop_duplicates("id", keep="last") if name == "NCEPR" else rows


def outcomes(model, table, truth):
    """One line for each test row."""
    truth = np.asarray(truth, str)
    found = {"truth": truth, "accuracy": model.predict(table) == truth}
    if model.calibration:
        sets = model.predict_sets(table)
        found["coverage"] = (sets & (truth[:, None] == model.classes)).any(axis=1)
        found["confidence"] = model.predict_proba(table).max(axis=1)
        found |= {"unusual": model.unusual(table), "size": sets.sum(axis=1)}
    return pd.DataFrame(found)


def verdict(table, truth):
    truth = np.asarray(truth, str)
    right = np.asarray(METHODS["verdict"].classify(table)) == truth
    return pd.DataFrame({"truth": truth, "accuracy": right})


def report(title, runs):
    """Over the test rows of all runs; `sd` is that of the runs' accuracies."""
    rows = pd.concat(runs)
    figures = 100 * rows.drop(columns="truth").mean()
    figures["balanced"] = 100 * rows.groupby("truth")["accuracy"].mean().mean()
    figures["sd"] = 100 * np.std([run["accuracy"].mean() for run in runs])
    if "size" in rows:
        figures["size"] /= 100
        figures["accuracy if unusual"] = 100 * rows.loc[rows["unusual"], "accuracy"].mean()
    cells = ", ".join(f"{name} {x:.{2 if name == 'size' else 1}f}" for name, x in figures.items())
    print(f"{title} ({len(runs)} runs, {len(rows)} rows): {cells}", flush=True)


def score(title, data, variants, runs, errors=()):
    for variant in variants:
        found, verdicts = [], []
        for run, model in models(data, variant, runs):
            table, truth = run.test.table[GASES], run.test.labels
            noise = np.random.default_rng(run.seed("noise")).uniform(-1, 1, table.shape)
            noisy = {
                f"at {error:.0%} noise": model.predict(table * (1 + error * noise)) == truth
                for error in errors
            }
            found.append(outcomes(model, table, truth).assign(**noisy))
            verdicts.append(verdict(table, truth))
        report(f"{title}, {variant}", found)
    report(f"{title}, verdict", verdicts)


def home():
    for name in "dgalab-386", "dgalab-589":
        variants = "ensemble", "forests alone", "rf"
        score(name, {"source": name}, variants, BEST["runs"], errors=(0.05, 0.1, 0.2))


def elsewhere():
    score("386 by file", {"source": "dgalab-386", "split": {"kind": "by_source"}}, ELSEWHERE, 7)
    score("386 to extra", {"source": "dgalab-386", "test": "dgalab-extra"}, ELSEWHERE, SEEDS)
    for name in fleets():
        rows = tested(name)
        for variant in ELSEWHERE:
            runs = [
                outcomes(model, rows, rows["fault"]) for model in models_of("dgalab-589", variant)
            ]
            report(f"589 to {name}, {variant}", runs)
        report(f"589 to {name}, verdict", [verdict(rows, rows["fault"])])


def learning():
    for name, counts in {"china-clean": (20, 30, 50, 100), "NCEPR": (20, 50)}.items():
        for count in counts:
            runs = defaultdict(list)
            for draw, (known, rest) in enumerate(draws(name, count)):
                old = models_of("dgalab-589")[draw % SEEDS]
                compared = {"old": old, "alone": alone(known), "calibrated": calibrated(old, known)}
                for key, model in compared.items():
                    runs[key].append(outcomes(model, rest, rest["fault"]))
            for key, found in runs.items():
                report(f"{name}, {count} cases, {key}", found)


def own_cases():
    """With no real data but the fleet's own."""
    start = models_of("synthetic", seeds=1)[0]
    for count in 30, 50, 100:
        runs = [
            outcomes(calibrated(start, known), rest, rest["fault"])
            for known, rest in draws("china-clean", count)
        ]
        report(f"china-clean, {count} cases, synthetic and calibrated", runs)


def draws(name, count):
    """The rows of `count` random cases, and the test rows of all the others."""
    rows, test = fleets()[name], tested(name)
    for draw in range(DRAWS):
        ids = np.random.default_rng(draw).permutation(rows["id"].unique())[:count]
        yield rows[rows["id"].isin(ids)], test[~test["id"].isin(ids)]


def alone(cases):
    """Knows only the faults that the cases have, as one from `dgadiag train` would."""
    pipeline = new_pipeline(EnsembleClassifier(random_state=0), GASES, GASES, Preparation(True))
    fit_pipeline(pipeline, cases[GASES], cases["fault"], cases["id"])
    return as_model(freeze(pipeline, cases[GASES]))


def calibrated(model, cases):
    with TemporaryDirectory() as folder:
        cases[["id", *GASES, "fault"]].to_csv(path := f"{folder}/cases.csv", index=False)
        return adapt(model, read_file(path)).model


if __name__ == "__main__":
    parts = {part.__name__: part for part in (home, elsewhere, learning, own_cases)}
    for name in sys.argv[1:] or parts:
        parts[name]()
