"""The self-contained page: findings first, and what is needed to repeat the run last."""

import shlex
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from dgadiag.experiments.config import STAGES
from dgadiag.experiments.results import Results, distinct_configs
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
        configs=[_as_yaml(config) for config in distinct_configs(results.manifest)],
        commands=_commands(results),
        **more,
    )
    return text.encode()


def _as_yaml(config: dict[str, Any]) -> str:
    given = {key: value for key, value in config.items() if value is not None}
    return yaml.safe_dump(given, sort_keys=False, default_flow_style=None, allow_unicode=True)


def _commands(results: Results) -> list[str]:
    configured = [stage for stage in STAGES if results.manifest["config"].get(stage)]
    stages = [stage for stage in configured if stage in results.manifest["stages"]]
    file = shlex.quote(f"./{results.manifest['name']}.yaml")
    if stages == configured:
        return [f"dgadiag run {file}"]
    return [f"dgadiag {COMMANDS.get(stage, stage)} {file}" for stage in stages]
