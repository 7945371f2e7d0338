"""The statistical tables of a study (the paper's Tables 7, 8, 12 and 13)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from dgadiag.execution.units import Json
from dgadiag.report.scores import RIGHT_OR_WRONG, is_rate, sign_of
from dgadiag.report.statistics import ALPHA, FEWEST, differences, groups, pairs
from dgadiag.report.statistics.rows import mcnemar
from dgadiag.report.studies import Study

BETTER, WORSE, UNDETECTED, UNTESTED = "better", "worse", "no detectable difference", "not tested"
REFERENCE, ALL_PAIRS = "reference", "all pairs"
ON_ROWS, ON_RUNS = "rows", "runs"


def tables_of(studies: Iterable[Study]) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[Json]] = {name: [] for name in BUILDERS}
    for study in studies:
        builders = BUILDERS if study.values.shape[1] > 1 else {"description": description}
        named = {"dataset": study.dataset, "score": study.score}
        for name, build in builders.items():
            rows[name] += [named | row for row in build(study)]
    return {name: pd.DataFrame(found) for name, found in rows.items()}


def description(study: Study) -> Iterator[Json]:
    for method, values in study.values.items():
        low, high = bounded(study.score, study.interval(str(method)), 0)
        described = groups.describe(values.dropna().to_numpy())
        yield {"method": method, **described, "low": low, "high": high}


def anova(study: Study) -> Iterator[Json]:
    columns = [values.dropna().to_numpy() for _, values in study.values.items()]
    sizes = {"methods": len(columns), "n": sum(map(len, columns))}
    yield sizes | groups.one_way_anova(columns)._asdict()


def friedman(study: Study) -> Iterator[Json]:
    ranked = _ranked(study)
    n, methods = ranked.shape
    yield {"methods": methods, "n": n, **groups.friedman(ranked)._asdict()}


def ranks(study: Study) -> Iterator[Json]:
    ranked = _ranked(study)
    if n := len(ranked):
        for method, rank in zip(study.values, ranked.mean(axis=0), strict=True):
            yield {"method": method, "n": n, "mean_rank": rank}


def tests(study: Study) -> list[Json]:
    """Every pair of methods, on the runs that both have."""
    methods, ranked = list(study.values), _ranked(study)
    rows: list[Json] = []
    mean_ranks = ranked.mean(axis=0) if len(ranked) >= FEWEST else np.full(len(methods), np.nan)
    reference = study.reference
    rank_gaps = np.array([first - second for first, second in combinations(mean_ranks, 2)])
    nemenyi = groups.nemenyi(rank_gaps, len(ranked) or 1, len(methods))
    for (i, j), nemenyi_p in zip(combinations(range(len(methods)), 2), nemenyi, strict=True):
        _, first, second = study.shared(methods[i], methods[j])
        gaps = differences(first, second)
        signed, summed = pairs.signed_rank(gaps), pairs.rank_sum(first, second)
        corrected = pairs.t_test(gaps, study.design.overlap)
        rows.append(
            _compared(study, methods[i], methods[j])
            | _named("wilcoxon", signed, "rank_biserial")
            | _named("rank_sum", summed, "cliffs_delta")
            | {"nemenyi_p": float(nemenyi_p)}
            | {"family": REFERENCE if reference in (methods[i], methods[j]) else ALL_PAIRS}
            | {"test": ON_ROWS if study.has_rows(methods[i], methods[j]) else ON_RUNS}
            | {"corrected_t": corrected.t, "corrected_p": corrected.p, "corrected_p_holm": None}
            | _mcnemar(study, methods[i], methods[j], len(gaps))
        )
    with_reference = [row["family"] == REFERENCE for row in rows]
    for column in "p", "corrected_p", "mcnemar_p":
        adjusted = families([row[column] for row in rows], with_reference)
        for row, p in zip(rows, adjusted, strict=True):
            row[f"{column}_holm"] = p
    for column in "wilcoxon_p", "rank_sum_p":
        correct(rows, column)
    _word(rows, sign_of(study.score), (BETTER, WORSE))
    return rows


def contrasts(study: Study, wanted: Iterable[tuple[str, str]]) -> list[Json]:
    """Pairs that were named before any score was seen, with Holm's correction for them alone."""
    rows = [_compared(study, *pair) for pair in wanted]
    conclude(rows, sign_of(study.score))
    return rows


def families(p_values: Sequence[float | None], with_reference: Sequence[bool]) -> np.ndarray:
    """Holm's correction among the reference's pairs for those, and among all pairs for the rest."""
    p, chosen = np.array(p_values, dtype=float), np.array(with_reference)
    adjusted = pairs.holm(p)
    adjusted[chosen] = pairs.holm(p[chosen])
    return adjusted


def _compared(study: Study, first: str, second: str) -> Json:
    gaps, test = differences(*study.shared(first, second)[1:]), study.test(first, second)
    low, high = bounded(study.score, (test.low, test.high), -1)
    return {"method": first, "other": second, **t_columns(gaps, test), "low": low, "high": high}


def _mcnemar(study: Study, first: str, second: str, shared: int) -> Json:
    found: Json = dict.fromkeys(["only_method", "only_other", "mcnemar_p", "mcnemar_p_holm"])
    if shared and study.score in RIGHT_OR_WRONG and study.has_rows(first, second):
        counts = study.disagreements(first, second)[:: sign_of(study.score)]
        found |= {"only_method": counts[0], "only_other": counts[1], "mcnemar_p": mcnemar(*counts)}
    return found


def bounded(score: str, ends: Iterable[float | None], lowest: int) -> list[float | None]:
    """An interval, cut to the values that the score, or a difference in it, can take."""
    least, most = (lowest, 1) if is_rate(score) or score == "auc" else (-np.inf, np.inf)
    return [None if end is None else min(max(end, least if lowest else 0), most) for end in ends]


def t_columns(gaps: np.ndarray, test: pairs.TTest) -> Json:
    """What every table of t-tests holds. `conclude` fills the blanks."""
    scale = np.abs(gaps).max(initial=0)
    mean = float(gaps.mean()) if len(gaps) else None
    return {
        "n": len(gaps),
        "difference": 0.0 if mean and abs(mean) < 1e-9 * scale else mean,
        **{name: getattr(test, name) for name in ("low", "high", "t", "df", "p")},
        "p_holm": None,
        "conclusion": None,
        "note": test.note,
    }


def correct(rows: list[Json], column: str = "p") -> None:
    for row, adjusted in zip(rows, pairs.holm(row[column] for row in rows), strict=True):
        row[f"{column}_holm"] = adjusted


def conclude(rows: list[Json], sign: int, words: tuple[str, str] = (BETTER, WORSE)) -> None:
    """Holm's correction over `rows`, and for each the first of `words` if it is a gain."""
    correct(rows)
    _word(rows, sign, words)


def _word(rows: list[Json], sign: int, words: tuple[str, str]) -> None:
    for row in rows:
        row["conclusion"] = UNTESTED if row["p"] is None else UNDETECTED
        if row["p_holm"] < ALPHA:
            row["conclusion"] = words[0] if sign * row["difference"] > 0 else words[1]


def _named(name: str, test: pairs.RankTest, effect: str) -> Json:
    return {name: test.statistic, f"{name}_p": test.p, f"{name}_p_holm": None, effect: test.effect}


def _ranked(study: Study) -> np.ndarray:
    """Ranks, 1 for the best, in the runs that every method has."""
    return groups.ranks_within_rows(-sign_of(study.score) * study.values.dropna().to_numpy())


BUILDERS: dict[str, Callable[[Study], Iterable[Json]]] = {
    "description": description,
    "anova": anova,
    "tests": tests,
    "friedman": friedman,
    "ranks": ranks,
}
