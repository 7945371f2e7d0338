"""The templates of every page. They escape all that they are given, and show None as a blank."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from dgadiag.text import counted


def templates_of(package: str) -> Environment:
    templates = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: "" if value is None else value,
    )
    templates.filters["counted"] = counted
    return templates
