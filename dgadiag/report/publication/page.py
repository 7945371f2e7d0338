"""The self-contained page: findings first, and what is needed to repeat the run last."""

import shlex
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from dgadiag.experiments.config import STAGES
from dgadiag.experiments.results import Results
from dgadiag.report.figures.canvas import Picture
from dgadiag.report.html import templates_of
from dgadiag.report.provenance import is_synthetic
from dgadiag.report.publication.table import Table
from dgadiag.report.scope import Scope

NAMED = 200  # Failed or missing units.
COMMANDS = {"classical": "compare-classical"}  # Those that are not called as their stage.


@dataclass(frozen=True)
class Section:
    scope: Scope
    title: str
    tables: list[Table]  # The first is the main one.
    pictures: list[Picture]


def page(template: str, results: Results, sections: Sequence[Section], **more: Any) -> bytes:
    templates = templates_of(__package__)
    templates.filters |= {"base64": lambda data: b64encode(data).decode()}
    templates.tests["synthetic"] = is_synthetic
    missing, failures = results.missing, results.failures
    text = templates.get_template(template).render(
        results=results,
        sections=sections,
        gaps=[(str(key), failures.get(key)) for key in missing[:NAMED]],
        gap_count=len(missing),
        config=yaml.safe_dump(
            _config(results), sort_keys=False, default_flow_style=None, allow_unicode=True
        ),
        commands=_commands(results),
        **more,
    )
    return text.encode()


def _config(results: Results) -> dict[str, Any]:
    # A stage's bare name would switch it on.
    return {key: value for key, value in results.manifest["config"].items() if value is not None}


def _commands(results: Results) -> list[str]:
    stages, config = results.manifest["stages"], _config(results)
    file = shlex.quote(f"./{results.manifest['name']}.yaml")
    if set(stages) == set(STAGES).intersection(config):
        return [f"dgadiag run {file}"]
    return [f"dgadiag {COMMANDS.get(stage, stage)} {file}" for stage in stages]
