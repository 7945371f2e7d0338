"""The tables of the selection stage."""

import pandas as pd

from dgadiag.report.scope import MOST_FEATURES, Scope
from dgadiag.report.studies import ByRow
from dgadiag.results.results import Results
from dgadiag.stages.select.records import SELECTED, TestedSubset

METHOD = ["dataset", "method"]
SCORES = "fitness", "error", "test_error"


def frames(results: Results) -> dict[str, pd.DataFrame]:
    named = results.with_sources(runs(results))
    return {"runs": named, "summary": summary(results), "frequency": frequency(results)}


def asked_scores(results: Results) -> list[str]:
    """Those that a config's `scores` adds."""
    return list(dict.fromkeys(name for unit in results.of(SELECTED) for name in unit.record.scores))


def runs(results: Results) -> pd.DataFrame:
    return pd.DataFrame(
        {
            **unit.names,
            "fitness": unit.record.fitness,
            "error": unit.record.error,
            "test_error": unit.record.test_error,
            "n_selected": len(unit.record.features),
            "features": ";".join(unit.record.features),
            **unit.record.counts,
            **unit.record.scores,
        }
        for unit in results.of(SELECTED)
    )


def terms_by_row(results: Results, dataset: str, score: str) -> ByRow:
    """For the test error: 1 for each row that was missed, of methods whose units all say."""
    if score != "test_error":
        return {}
    return {
        method: {unit.key.run: _missed(unit.record) for unit in units}
        for (name, method), units in results.by_method(SELECTED).items()
        if name == dataset and all(unit.record.tested_rows for unit in units)
    }


def _missed(subset: TestedSubset) -> pd.Series:
    rows = pd.Index(subset.tested_rows)
    return pd.Series(rows.isin(subset.missed_rows), rows, dtype=float)


def summary(results: Results) -> pd.DataFrame:
    """The paper's Table 5, with the error on test rows, and the gap where the optimum is known."""
    table = runs(results)
    candidates = {name: len(about["features"]) for name, about in results.datasets.items()}
    optimum = table["fitness"].where(table["method"] == "exhaustive")
    table = table.assign(
        size=table["n_selected"] / table["dataset"].map(candidates),
        gap=table["fitness"] - optimum.groupby([table["dataset"], table["run"]]).transform("max"),
    )
    found = table.groupby(METHOD, sort=False).agg(
        n=("run", "size"),
        error=("error", "mean"),
        select_size=("size", "mean"),
        mean_fitness=("fitness", "mean"),
        best_fitness=("fitness", "min"),
        worst_fitness=("fitness", "max"),
        std_fitness=("fitness", "std"),
        test_error=("test_error", "mean"),
        std_test_error=("test_error", "std"),
        n_selected=("n_selected", "mean"),
        evaluations=("evaluations", "mean"),
        requests=("requests", "mean"),
        gap_to_optimum=("gap", "mean"),
        **{name: (name, "mean") for name in asked_scores(results)},
    )
    return found.reset_index()


def frequency(results: Results) -> pd.DataFrame:
    """The share of a method's runs that chose each feature."""
    parts = []
    for (dataset, method), units in results.by_method(SELECTED).items():
        features = results.datasets[dataset]["features"]
        chosen = pd.Series([name for unit in units for name in unit.record.features])
        shares = chosen.value_counts().reindex(features, fill_value=0).to_numpy() / len(units)
        about = {"dataset": dataset, "method": method, "n": len(units)}
        parts.append(pd.DataFrame({**about, "feature": features, "frequency": shares}))
    return pd.concat(parts, ignore_index=True)


def most_chosen(scope: Scope) -> tuple[pd.DataFrame, str]:
    """Features by methods, the most often chosen first, and a note on those left out."""
    table = scope.table("frequency")
    shares = table.pivot(index="feature", columns="method", values="frequency")
    shares = shares.loc[table["feature"].unique(), table["method"].unique()]
    order = shares.sum(axis="columns").round(9).sort_values(ascending=False, kind="stable")
    note = f" The {MOST_FEATURES} most often chosen of {len(shares):,} features."
    return shares.loc[order.index[:MOST_FEATURES]], note if len(shares) > MOST_FEATURES else ""
