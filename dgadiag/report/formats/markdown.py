"""Tables as Markdown. Every name stays text."""

import re
from collections.abc import Iterable

from dgadiag.report.table import Column, Table, one_line


def markdown(tables: Iterable[Table], source: str) -> str:
    parts = []
    for table in tables:
        lines = [
            _line(_escaped(column.heading) for column in table.columns),
            _line(":--" if column.kind == "text" else "--:" for column in table.columns),
            *map(_line, zip(*map(_cells, table.columns), strict=True)),
        ]
        parts += [f"### {_escaped(table.title)}", "\n".join(lines)]
        parts.append(_escaped(f"{table.note} {source}"))
    return "\n\n".join(parts) + "\n"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cells(column: Column) -> list[str]:
    return [
        (f"**{_escaped(cell)}**" if is_best else _escaped(cell)) + _escaped(mark)
        for cell, is_best, mark in zip(column.cells, column.is_best, column.marks, strict=True)
    ]


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", one_line(text))
