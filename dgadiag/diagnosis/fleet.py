"""Transformers ranked by how soon they need attention, and what has changed."""

from datetime import date

import numpy as np
import pandas as pd

from dgadiag.classical.screening import SCREENED
from dgadiag.dga.names import ID
from dgadiag.diagnosis.advice import WAITS
from dgadiag.diagnosis.history.events import CLOSING, RETIRED, unit_names
from dgadiag.diagnosis.history.timeline import MONTH, YEAR
from dgadiag.diagnosis.history.trends import robust_rate
from dgadiag.diagnosis.opinion import model_summary
from dgadiag.diagnosis.priority import INVESTIGATE, PRIORITIES, UNRATED, WATCH
from dgadiag.diagnosis.problems import lower_bounds
from dgadiag.diagnosis.verdicts import Diagnosis
from dgadiag.diagnosis.words import iso_dates
from dgadiag.reading import NO_TRANSFORMER

STATUS_MEANINGS = {3: "probably gassing", 2: "possibly gassing", 1: "probably normal"}
CHANGES = {"new": "newly urgent", "worse": "worse", "better": "better"}
RETIRED_LIST = "Retired"
CHECK_AFTER = 30  # days from the closing of an alarm to the next sample


def rank_fleet(diagnosis: Diagnosis, since: date | None = None) -> pd.DataFrame:
    """One row per transformer, and per sample that belongs to none; most urgent first.

    A transformer stands for its latest sample that has a priority or, without dates, its worst.
    The index is that sample's position.
    """
    named = diagnosis.transformers != NO_TRANSFORMER
    lone = -1 - np.arange(len(named))  # A group of its own for each sample.
    rows = pd.DataFrame(
        {
            "named": named,
            "group": np.where(named, diagnosis.transformers, lone),
            "priority": diagnosis.urgency.priority,
            "danger": diagnosis.urgency.danger,
            "time": diagnosis.times,
        }
    )[diagnosis.reading.reasons().isna()]
    by_group = rows.groupby("group", sort=False)
    rows["samples"] = by_group["time"].transform("size")
    latest = rows["time"].where(rows["priority"] != UNRATED).groupby(rows["group"]).transform("max")
    rows["outdated"] = by_group["time"].transform("max") > latest
    # An undated sample may be the latest, so it is never passed over.
    current = rows[~(rows["time"] < latest)]
    ranked = _after_events(diagnosis, _by_urgency(current).drop_duplicates("group"))
    ranked = _by_urgency(ranked)

    if since is None:
        # A monitor's previous reading is hours old, so it is compared with a month ago.
        monitored = diagnosis.history.by_row(diagnosis.history.monitored, False)
        cutoffs = ranked["time"] - MONTH * monitored[ranked.index]
    else:
        cutoffs = pd.Series((since - date(1970, 1, 1)).days, ranked.index)
    ranked["previous"] = _previous_priorities(rows, ranked["group"], cutoffs)
    ranked["change"] = _changes(ranked)
    ranked["overdue"] = ranked["named"] & (ranked["due"] < np.floor(last_day(diagnosis)))
    return ranked.drop(columns=["group", "time"])


def _by_urgency(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values(["priority", "named", "danger"], ascending=False, kind="stable")


def _after_events(diagnosis: Diagnosis, latest: pd.DataFrame) -> pd.DataFrame:
    """Applies a retirement, or the closing of an alarm, that came after the `latest` sample."""
    days, transformers = diagnosis.days[latest.index], latest["group"].to_numpy()
    any_day = np.full(len(latest), diagnosis.events.day.max(initial=0) + 1)
    retired, closed = (
        pd.Series(diagnosis.events.last(names, transformers, any_day), latest.index)
        for names in ((RETIRED,), CLOSING)
    )
    retired = retired.where(retired >= days)
    closed = closed.where((closed >= days) & (latest["priority"] >= INVESTIGATE))
    due = (closed + CHECK_AFTER).fillna(pd.Series(diagnosis.due[latest.index], latest.index))
    return latest.assign(
        priority=latest["priority"].mask(closed.notna(), WATCH).mask(retired.notna(), UNRATED),
        due=np.floor(due.mask(retired.notna())),
        retired=retired,
        closed=closed.mask(retired.notna()),
    )


def _previous_priorities(rows: pd.DataFrame, groups: pd.Series, cutoffs: pd.Series) -> pd.Series:
    """The priority of each group's last sample before its cutoff."""
    before = rows["time"] < rows["group"].map(cutoffs.set_axis(groups))
    earlier = rows[before & (rows["priority"] != UNRATED)].sort_values(["time", "priority"])
    return groups.map(earlier.groupby("group")["priority"].last()).fillna(UNRATED).astype(int)


def _changes(ranked: pd.DataFrame) -> pd.Series:
    now, before = ranked["priority"], ranked["previous"]
    known = ranked["named"] & ranked["time"].notna() & (now != UNRATED)
    cases = [
        (~known, None),
        ((now >= INVESTIGATE) & (before < INVESTIGATE), "new"),
        (before == UNRATED, None),
        (now > before, "worse"),
        (now < before, "better"),
    ]
    return pd.Series("same", ranked.index, dtype="str").case_when(cases)


def last_day(diagnosis: Diagnosis) -> float:
    """The date of the file's newest sample, which stands for today; NaN without dates."""
    return pd.Series(diagnosis.days).max()


def sections(ranked: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The ranking in the lists that people read. The first is the one to lead with."""
    named, retired = ranked["named"], ranked["retired"].notna()
    if not named.any():
        return {"Samples": ranked}
    lists = {
        "Transformers": ranked[named & ~retired],
        "Samples without an id": ranked[~named],
        RETIRED_LIST: ranked[retired],
    }
    return {title: rows for title, rows in lists.items() if len(rows) or title == "Transformers"}


def overview(diagnosis: Diagnosis, ranked: pd.DataFrame) -> pd.DataFrame:
    """Rows of the ranking as people read them."""
    positions = ranked.index.to_numpy()
    rows = diagnosis.table.iloc[positions]
    places = diagnosis.reading.place_names(positions)
    retired, closed, due = (
        iso_dates(ranked[day].to_numpy()).set_axis(positions)
        for day in ("retired", "closed", "due")
    )
    finding = rows["finding"].fillna("No result: " + rows["problem"])
    news = ("Retired on " + retired).fillna("Alarm closed on " + closed)
    news = news.mask(news.isna() & ranked["outdated"], "A newer sample has no result")
    action = rows["action"].fillna("Correct the row, or take another sample")
    action = action.mask(closed.notna(), WAITS[CHECK_AFTER])
    answers = diagnosis.answers.iloc[positions]
    columns = {
        "unit": places.mask(ranked["named"], unit_names(diagnosis.reading, positions)),
        "date": iso_dates(diagnosis.days[positions]).set_axis(positions),
        "priority": pd.Categorical.from_codes(ranked["priority"], PRIORITIES),
        "finding": (news + ". Before it: " + finding).fillna(finding),
        "action": action.mask(retired.notna(), "No more samples"),
        "resample_by": due,
        "change": ranked["change"],
        "previous_priority": pd.Categorical.from_codes(ranked["previous"], PRIORITIES),
        "overdue": ranked["overdue"],
        "status": rows["status"],
        "verdict": rows["verdict"],
        "model": model_summary(answers) if "model_fault" in answers else None,
        "reason": rows["reason"],
        "samples": ranked["samples"],
    }
    return pd.DataFrame({name: cells for name, cells in columns.items() if cells is not None})


def summary(diagnosis: Diagnosis, ranked: pd.DataFrame) -> pd.DataFrame:
    """The overview with each transformer's gases, rises and rates, for a file."""
    lines = overview(diagnosis, ranked)
    rows = diagnosis.table.loc[ranked.index]
    lines.insert(0, ID, rows.get(ID))
    gases = [gas for gas in SCREENED if gas in rows]
    places = rows[[*diagnosis.reading.origins, "row"]]
    return pd.concat([lines, rows[gases], changes_in_gas(diagnosis, ranked.index), places], axis=1)


def changes_in_gas(diagnosis: Diagnosis, positions: pd.Index) -> pd.DataFrame:
    """`rise_GAS` and `rate_GAS`: IEEE's, or a monitor's over the last week and the last month."""
    history = diagnosis.history
    monitored = np.flatnonzero(history.by_row(history.monitored, False)[positions])
    rises, rates = {}, {}
    for gas, trend in diagnosis.screen.trends.items():
        rise, rate = trend.rise[positions], trend.rate[positions]
        series = diagnosis.gassing.series[gas]
        for line, point in zip(monitored, history.point_of[positions[monitored]], strict=True):
            rise[line] = 7 * robust_rate(series, point, 7)
            rate[line] = YEAR * robust_rate(series, point, MONTH)
        # A lower bound can show a rise, but not that there was none.
        bounded = lower_bounds(diagnosis.reading, gas)[positions]
        rise[bounded & (rise <= 0)] = rate[bounded & (rate <= 0)] = np.nan
        rises[f"rise_{gas}"], rates[f"rate_{gas}"] = rise, rate
    return pd.DataFrame(rises | rates, positions).round(2) + 0.0  # which turns -0.0 into 0.0
