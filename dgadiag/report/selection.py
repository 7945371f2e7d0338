"""The tables of the selection stage."""

import pandas as pd

from dgadiag.experiments.results import Results

METHOD = ["dataset", "method"]
SCORES = ["fitness", "error", "test_error"]


def scores_of(results: Results) -> list[str]:
    """With any that the units hold under `scores`."""
    more = (name for unit in results.of("select") for name in unit.result.get("scores", ()))
    return list(dict.fromkeys([*SCORES, *more]))


def runs(results: Results) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "dataset": unit.key.dataset,
            "method": unit.key.label,
            "run": unit.key.run,
            **{name: unit.result[name] for name in SCORES},
            "n_selected": len(unit.result["features"]),
            "features": ";".join(unit.result["features"]),
            **{name: unit.result[name] for name in ("evaluations", "requests", "failures")},
            **unit.result.get("scores", {}),
        }
        for unit in results.of("select")
    )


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
        **{name: (name, "mean") for name in scores_of(results) if name not in SCORES},
    )
    return found.reset_index()


def frequency(results: Results) -> pd.DataFrame:
    """The share of a method's runs that chose each feature."""
    parts = []
    for (dataset, method), units in results.by_method("select").items():
        features = results.datasets[dataset]["features"]
        chosen = pd.Series([name for unit in units for name in unit.result["features"]])
        shares = chosen.value_counts().reindex(features, fill_value=0).to_numpy() / len(units)
        about = {"dataset": dataset, "method": method, "n": len(units)}
        parts.append(pd.DataFrame({**about, "feature": features, "frequency": shares}))
    return pd.concat(parts, ignore_index=True)
