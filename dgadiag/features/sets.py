"""The features that have names. Each depends on its own row alone."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

import pandas as pd

from dgadiag.classical import METHODS
from dgadiag.dga.names import CLASSES, KEY_GASES
from dgadiag.features.formulas import Formulas, columns_of, substitute

LOG_FLOOR = 0.1  # ppm, about a detection limit: keeps the logarithm of "not detected" near.
FAULTS = CLASSES[1:]
# Not `npr`, the refined rules or `verdict`: they were fitted on rows that models are scored on.
VOTERS = "duval1", "pentagon1", "iec60599", "iec599", "rogers3", "rogers4"
SHARED_ZONES = {"DT": ("D1", "D2", "T3"), "D1/D2": ("D1", "D2"), "S": ("PD", "T1")}


def log_of(ppm: str) -> str:
    return f"log({ppm} + {LOG_FLOOR})"


def _shares(prefix: str, gases: Sequence[str]) -> dict[str, str]:
    formulas = {}
    for gas in gases:
        others = " + ".join(other for other in gases if other != gas)
        formulas[f"{prefix}_{gas}"] = f"{gas} / ({gas} + {others})"
    return formulas


def votes_for(fault: str, voters: Iterable[str]) -> str:
    """How many of the `voters` name the fault. A zone that spans faults divides its vote."""
    votes = []
    for voter in voters:
        for zone in METHODS[voter].zones:
            named = SHARED_ZONES.get(zone, (zone,))
            if fault in named:
                share = f" / {len(named)}" if len(named) > 1 else ""
                votes.append(f"{voter}({zone!r}){share}")
    return " + ".join(votes)


DERIVED = {
    **_shares("share", KEY_GASES),
    **{
        f"log_{above}_{below}": f"-{log_of(below)} + {log_of(above)}"
        for below, above in combinations(KEY_GASES, 2)
    },
    **_shares("duval", ("ch4", "c2h4", "c2h2")),
    **_shares("hydrocarbon", KEY_GASES[1:]),
    "log_total": log_of(" + ".join(KEY_GASES)),
}
VOTES = {f"votes_{fault.lower()}": votes_for(fault, VOTERS) for fault in FAULTS}
NAMED = DERIVED | VOTES
SETS = {"gases": list(KEY_GASES), "derived": list(DERIVED), "rules": list(VOTES)}


def formula_of(feature: str, columns: Collection[str]) -> str:
    """A feature has a name, is one of the `columns`, or is a formula over those and the names."""
    if feature in NAMED:
        return NAMED[feature]
    if feature in columns:
        return repr(feature)
    return substitute(feature, {name: repr(name) for name in columns} | NAMED)


def formulas_of(features: Iterable[str], columns: Collection[str]) -> Formulas:
    return Formulas.of((name, formula_of(name, columns)) for name in features)


def source_columns(features: Iterable[str], columns: Collection[str]) -> list[str]:
    """Those of a clean table's `columns` that `features` are computed from."""
    return columns_of(formulas_of(features, columns).formulas)


def feature_table(samples: pd.DataFrame, features: Iterable[str]) -> pd.DataFrame:
    """A column for each of the features: sets, names or formulas, as in a config.

    >>> gases = pd.DataFrame({"h2": [30.0], "ch4": [10.0]})
    >>> feature_table(gases, ["h2", "h2 / ch4"]).to_dict("list")
    {'h2': [30.0], 'h2 / ch4': [3.0]}
    """
    names = [name for entry in features for name in SETS.get(entry, [entry])]
    return formulas_of(dict.fromkeys(names), samples.columns).transform(samples)
