"""The self-contained HTML report: a page for a manager, a sheet for each urgent transformer,
and the whole fleet.
"""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import Environment

from dgadiag.classical import METHODS
from dgadiag.classical.pentagons import Pentagon
from dgadiag.classical.scoring import ZONES
from dgadiag.classical.screening import SCREENED
from dgadiag.classical.triangles import Triangle
from dgadiag.diagnosis import Diagnosis
from dgadiag.diagnosis.explanation import figure, records
from dgadiag.diagnosis.fleet import CHANGES, last_day, overview, rank_fleet, sections
from dgadiag.diagnosis.notes import notes
from dgadiag.diagnosis.outputs import plots
from dgadiag.diagnosis.outputs.cards import build_cards
from dgadiag.diagnosis.priority import INVESTIGATE, PRIORITIES
from dgadiag.diagnosis.verdicts import CLASSICAL
from dgadiag.diagnosis.words import iso_dates
from dgadiag.files import write_text
from dgadiag.report.html import templates_of

# The page stays at a size that a browser and an e-mail can take; it says what it leaves out.
LINES, CARDS, PROBLEMS, TRAIL = 2000, 300, 200, 60
FRONT_LINES = 10  # as many as a sheet of paper holds
FEW = 5  # So few transformers each get a sheet, urgent or not.


def write_page(path: Path, diagnosis: Diagnosis, since: date | None = None) -> None:
    lists = sections(rank_fleet(diagnosis, since))
    fleet = next(iter(lists.values()))
    # The lists apart come after the fleet, and must not be crowded out by it.
    listed = {title: ranked.head(LINES) for title, ranked in lists.items()}
    everyone = pd.concat(listed.values())
    positions = everyone.index.to_numpy()
    lines = dict(
        zip(
            positions,
            records(overview(diagnosis, everyone).assign(position=positions)),
            strict=True,
        )
    )
    urgent = fleet[fleet["priority"] >= INVESTIGATE]
    sheets = (fleet if len(fleet) <= FEW else urgent).index[: min(CARDS, LINES)]
    problems = diagnosis.problems.head(PROBLEMS)
    places = diagnosis.reading.place_names(problems.index.to_numpy())

    template = _templates(diagnosis).get_template("page.html")
    page = template.render(
        title=", ".join(dict.fromkeys(Path(each.file).name for each in diagnosis.reading.sources)),
        samples=len(diagnosis.table),
        today=iso_dates(np.array([last_day(diagnosis)])).fillna("")[0],
        since=since,
        notes=notes(diagnosis),
        noun="transformer" if "Transformers" in lists else "sample",
        total=len(fleet),
        counts={title: _count_priorities(ranked) for title, ranked in lists.items()},
        changes=fleet["change"].value_counts().to_dict(),
        front=[lines[position] for position in urgent.index[: min(FRONT_LINES, LINES)]],
        also_urgent=[lines[position] for position in urgent.index[FRONT_LINES:LINES]],
        overdue=_count_priorities(fleet[fleet["overdue"]]),
        retired=set(everyone.index[everyone["retired"].notna()]),
        sheets={position: lines[position] for position in sheets},
        sections=[
            (title, len(lists[title]), [lines[position] for position in ranked.index])
            for title, ranked in listed.items()
        ],
        cards=build_cards(diagnosis, positions[:CARDS]),
        problems=records(problems.assign(row=places)),
        problem_count=len(diagnosis.problems),
    )
    write_text(path, page)


def _count_priorities(ranked: pd.DataFrame) -> dict[str, int]:
    return {name: int((ranked["priority"] == rank).sum()) for rank, name in enumerate(PRIORITIES)}


def _templates(diagnosis: Diagnosis) -> Environment:
    diagrams = {
        key: plots.Diagram(method)
        for key, method in METHODS.items()
        if isinstance(method, Triangle | Pentagon)
    }

    def places(key: str, rows: list[int], typed: bool = True) -> list[list[float]]:
        """Where the gas that was typed, or all the gas, of some samples lies in a diagram."""
        gases = diagnosis.typed if typed else diagnosis.screen.gases
        points = diagrams[key].points({gas: ppm[np.array(rows, int)] for gas, ppm in gases.items()})
        return points[~np.isnan(points[:, 0])].tolist()

    templates = templates_of(__package__)
    templates.filters |= {"figure": figure, "path": plots.path}
    templates.globals |= {
        "diagrams": diagrams,
        "places": places,
        "plots": plots,
        "zones": ZONES,
        "methods": CLASSICAL,
        "gases": [gas for gas in SCREENED if gas in diagnosis.table],
        "change_words": CHANGES,
        "place_word": diagnosis.reading.place_word,
        "trail": TRAIL,
    }
    return templates
