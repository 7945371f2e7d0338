"""The conclusions in plain words. They restate the tables of tests, and favour no method."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from dgadiag.execution.units import Json
from dgadiag.experiments.results import Results
from dgadiag.report import comparison
from dgadiag.report.inference import BETTER, UNDETECTED, UNTESTED, WORSE
from dgadiag.report.scores import HEADLINE, ON_TRAINING_ROWS, name_of, sign_of, written
from dgadiag.report.sensitivity import MASK, objective_of
from dgadiag.report.statistics import ALPHA, snapped
from dgadiag.report.studies import Study
from dgadiag.text import counted

TOPICS = {"select": "Selection", "train": "Models", "classical": "Classical methods and models"}
SPOKEN = {"all": "keeping every feature"}  # "Better than all" would mean something else.
FEW_RUNS = 10
BIASES = {
    "centred": "with the optimum at the centre",
    "shifted": "with the optimum off the centre",
    "planted": "when the best mask keeps few features",
    "complement": "when the best mask keeps most features",
}


def findings(
    results: Results, studies: Iterable[Study], tables: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    """Each has a topic, a verdict of one sentence, and the detail behind it."""
    rows = []
    for study in studies:
        if study.score in HEADLINE[study.stage]:
            tests = tables.get(f"{study.stage}/tests.csv", pd.DataFrame())
            if len(tests):
                tests = tests[(tests["dataset"] == study.dataset) & (tests["score"] == study.score)]
            verdict, detail = judged(study, tests)
            detail += _caveats(study, tests, results.datasets[study.dataset])
            topic = f"{TOPICS[study.stage]}, {name_of(study.score)}"
            rows.append((study.dataset, study.stage, topic, verdict, " ".join(detail)))
    for (dataset, method), own in _parts(tables, "tests", ["dataset", "method"]):
        topic = f"Sensitivity of {method}, {objective_of(results, dataset)} objective"
        anova = own.merge(tables["sensitivity/anova.csv"], on=["dataset", "method", "parameter"])
        rows.append((dataset, "sensitivity", topic, *_sensitivity(own, anova["p_holm_y"])))
    for dataset, own in _parts(tables, "bias", "dataset"):
        rows.append((dataset, "sensitivity", "Bias", *_bias(own)))
    return pd.DataFrame(rows, columns=["dataset", "stage", "topic", "verdict", "detail"])


def judged(study: Study, tests: pd.DataFrame) -> tuple[str, list[str]]:
    """The verdict, and sentences that place every method."""
    study = replace(study, values=study.values.rename(columns=SPOKEN))
    tests = tests.replace({"method": SPOKEN, "other": SPOKEN})
    values, noun = study.values, study.design.noun
    counts, means = values.count(), values.mean()

    def scored(method: str) -> str:
        return f"{written(study.score, means[method])} over {counted(counts[method], noun)}"

    if len(means) == 1:
        only = means.index[0]
        return f"Only {only} was run, so nothing is compared.", [f"Its mean is {scored(only)}."]
    leader, *others = _best_first(study, tests)
    outcome = dict(
        zip(zip(tests["method"], tests["other"], strict=True), tests["conclusion"], strict=True)
    )
    mirror = {BETTER: WORSE, WORSE: BETTER}
    outcome |= {(b, a): mirror.get(word, word) for (a, b), word in outcome.items()}
    beaten, level, untested = (
        [method for method in others if outcome[leader, method] == word]
        for word in (BETTER, UNDETECTED, UNTESTED)
    )
    tied = sorted(means.index[snapped(means.to_numpy() - means[leader], means.abs().max()) == 0])
    detail = [f"{listed(tied)} {'share' if tied[1:] else 'has'} the best mean, {scored(leader)}."]
    if counts.nunique() > 1:
        detail = [
            f"{leader} leads on the {noun}s that each pair shares; its mean is {scored(leader)}."
        ]
    if set(outcome.values()) == {UNTESTED}:
        return f"No conclusion: {tests['note'].iloc[0]}.", detail
    if len(beaten) == len(others):
        rest = "every other method" if others[1:] else others[0]
        return f"{leader} is better than {rest}.", detail
    if set(outcome.values()) == {UNDETECTED}:
        last = [] if others[-1] in tied else [f"{others[-1]} comes last, {scored(others[-1])}."]
        return f"No detectable difference between the {len(means)} methods.", detail + last
    for methods, sentence in (
        (beaten, "{} is better than {}."),
        (level, "No detectable difference between {} and each of: {}."),
        (untested, "Too few shared runs to test {} against {}."),
    ):
        detail += [sentence.format(leader, listed(methods))] if methods else []
    for method in [leader, *level, *untested]:
        if betters := [m for m in [leader, *others] if outcome.get((m, method)) == BETTER]:
            detail.append(f"{method} is worse than {listed(betters)}.")
    return "No single method wins.", detail


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _best_first(study: Study, tests: pd.DataFrame) -> list[str]:
    """By mean. Counting pairs won makes that fair to a method that lacks some easy runs."""
    sign = sign_of(study.score)
    gain = sign * tests["difference"].astype(float)
    wins = pd.concat([tests["method"][gain > 0], tests["other"][gain < 0]]).value_counts()
    means = study.values.mean()
    merit = dict(zip(means.index, sign * snapped(means.to_numpy()), strict=True))
    return sorted(merit, key=lambda method: (-wins.get(method, 0), -merit[method], method))


def _caveats(study: Study, tests: pd.DataFrame, about: Json) -> Iterator[str]:
    is_resampled = study.design.fixed_rows is None
    is_open = len(tests) and (tests["conclusion"] == UNDETECTED).any()
    if is_resampled and is_open and len(study.values) < FEW_RUNS:
        few = counted(len(study.values), study.design.noun)
        yield f"With {few}, even a large difference can go undetected."
    if study.score in ON_TRAINING_ROWS:
        yield "Fitness is measured on training rows: it rates the search, not the diagnosis."
    flattered = [m for m in study.values if comparison.provenance(m, about)[1]]
    if study.stage == "classical" and flattered:
        yield f"Developed on these very rows, and so flattered: {listed(flattered)}."


def _parts(tables: Mapping[str, pd.DataFrame], name: str, by: str | list[str]) -> Iterable[Any]:
    table = tables.get(f"sensitivity/{name}.csv")
    return () if table is None else table.groupby(by, sort=False)


def _sensitivity(tests: pd.DataFrame, anova_p: pd.Series) -> tuple[str, str]:
    by_word = tests.groupby("conclusion")["parameter"].agg(listed).to_dict()
    untested, level = by_word.pop(UNTESTED, None), by_word.pop(UNDETECTED, None)
    verdict = " ".join(f"Fitness is {word} of {names}." for word, names in by_word.items())
    detail = [f"No detectable trend for {level}."] if level else []
    detail += [f"Too few runs to test {untested}."] if untested else []
    uneven = tests["parameter"][(tests["conclusion"] == UNDETECTED) & (anova_p.to_numpy() < ALPHA)]
    if len(uneven):
        detail.append(f"On these runs, ANOVA finds that the values of {listed(uneven)} differ.")
    return verdict or detail.pop(0), " ".join(detail)


def _bias(bias: pd.DataFrame) -> tuple[str, str]:
    detail, biased = [], set()
    for form, meaning in BIASES.items():
        found = bias[bias["conclusion"] == f"favours {form}"].groupby("method", sort=False)
        names = [
            method if set(own["problem"]) == {MASK} else f"{method} ({', '.join(own['problem'])})"
            for method, own in found
        ]
        detail += [f"Better {meaning}: {listed(names)}."] if names else []
        biased |= set(found.groups)
    verdict = (
        f"Where the optimum lies matters to {len(biased)} of {bias['method'].nunique()} optimisers."
    )
    if (bias["conclusion"] == UNTESTED).all():
        verdict = "No conclusion: too few runs."
    elif not biased:
        verdict = "No detectable bias towards the centre, or towards small or large masks."
    return verdict, " ".join(detail)
