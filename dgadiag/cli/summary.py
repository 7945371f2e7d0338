"""Writes a folder's outputs, and shows its main tables."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pandas as pd

from dgadiag.classical import METHODS
from dgadiag.cli.console import say, show, show_table
from dgadiag.execution.units import Key
from dgadiag.experiments.results import Results
from dgadiag.report import comparison
from dgadiag.report.outputs import is_current, write_outputs
from dgadiag.report.tables import csv_tables
from dgadiag.text import counted

NAMED = 10  # Failed or missing units that a message names.
SELECT_HEADINGS = {
    "n": "n",
    "error": "error",
    "select_size": "size",
    "mean_fitness": "fitness",
    "best_fitness": "best",
    "worst_fitness": "worst",
    "std_fitness": "std",
    "test_error": "test error",
}
TRAIN_HEADINGS = {
    "n": "n",
    "accuracy": "accuracy",
    "std_accuracy": "std",
    "balanced_accuracy": "balanced",
    "macro_f1": "macro F1",
    "auc": "AUC",
    "mse": "MSE",
}
FOOTNOTES = {
    "*": "In-sample: developed on DGALab's rows, so this score flatters it.",
    "†": "Developed on DGALab's rows: in-sample if these data hold any of them.",
    "‡": "Tells only PD, discharge and thermal apart: judge it by the family column.",
}


def present(
    results: Results, folder: Path, stages: Collection[str], quiet: bool, rebuild: bool = False
) -> None:
    tables = csv_tables(results)
    if rebuild or not is_current(results, folder):
        write_outputs(results, tables, folder)
    for dataset, about in results.datasets.items():
        synthetic = " (synthetic data)" if "synthetic" in about["catalogue"] else ""
        place = f"{dataset}{synthetic}, {about['protocol']}"
        own = {path: table[table["dataset"] == dataset] for path, table in tables.items()}
        if "select" in stages and len(table := own.get("select/summary.csv", ())):
            view = _view(table, SELECT_HEADINGS)
            show_table(f"Feature selection: {place}", view, {"error", "size", "test error"})
        if "train" in stages and len(table := own.get("train/summary.csv", ())):
            percent = {"accuracy", "std", "balanced", "macro F1"}
            show_table(f"Models on test rows: {place}", _view(table, TRAIN_HEADINGS), percent)
        if "classical" in stages and len(table := own.get("classical/accuracy.csv", ())):
            _show_comparison(table, place)
            _say_left_out(results, dataset, table)
    for library, versions in results.mixed_versions.items():
        say(f"The units were made with different versions of {library}: {', '.join(versions)}.")
    if not quiet:
        say(f"The results are in {folder}.")


def say_failures(failures: Mapping[Key, str]) -> None:
    _say_units("Failed", [f"{key}: {why}" for key, why in failures.items()])


def say_gaps(results: Results) -> None:
    missing, failures = results.missing, results.failures
    say_failures({key: failures[key] for key in missing if key in failures})
    _say_units("Missing", [str(key) for key in missing if key not in failures])


def _say_units(state: str, lines: Sequence[str]) -> None:
    for line in lines[:NAMED]:
        say(f"{state}: {line}", "yellow")
    if len(lines) > NAMED:
        more = counted(len(lines) - NAMED, "more unit")
        say(f"{state}: {more}. `dgadiag status --json` lists them all.", "yellow")


def _view(table: pd.DataFrame, headings: dict[str, str]) -> pd.DataFrame:
    return table[["method", *headings]].rename(columns=headings)


def _show_comparison(table: pd.DataFrame, place: str) -> None:
    classes = table.drop(columns=comparison.LEADING + comparison.TRAILING).dropna(axis=1, how="all")
    marks = table["in_sample"].map({True: "*", False: ""})
    marks = marks.mask((table["fitted_on"] != "") & ~table["in_sample"], "†")
    coarse = [name for name, method in METHODS.items() if method.resolution == "family"]
    marks = marks.mask(table["method"].isin(coarse), "‡")
    view = pd.DataFrame(
        {
            "method": table["method"] + marks,
            **{name: _percent(classes[name], 0) for name in classes},
            "overall": _percent(table["accuracy"], 1),
            "95% CI": _percent(table["accuracy_low"], 0)
            + "-"
            + _percent(table["accuracy_high"], 0),
            "balanced": _percent(table["balanced_accuracy"], 1),
            "family": _percent(table["family_accuracy"], 0),
            "coverage": _percent(table["coverage"], 0),
        }
    )
    show_table(f"% correct of the same {table['n'].iloc[0]:,} rows: {place}", view)
    for mark, meaning in FOOTNOTES.items():
        if (marks == mark).any():
            show(f"{mark} {meaning}")


def _say_left_out(results: Results, dataset: str, table: pd.DataFrame) -> None:
    stages = "classical", "train"
    methods = {key.label for key in results.units if key.stage in stages and key.dataset == dataset}
    if left_out := sorted(methods - set(table["method"])):
        say(f"Not compared, since their runs do not cover these rows: {', '.join(left_out)}.")


def _percent(shares: pd.Series, decimals: int) -> pd.Series:
    return shares.map(lambda share: "" if pd.isna(share) else f"{100 * share:.{decimals}f}")
