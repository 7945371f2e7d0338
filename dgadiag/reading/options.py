"""What a user can say about a file when the file itself cannot."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal

from dgadiag.dga.names import DATE, GASES, ID, LABEL
from dgadiag.errors import InputError, unknown
from dgadiag.reading.words import folded

AGE = "age"
ROLES = (*GASES, ID, DATE, LABEL, AGE)
# Columns that describe the equipment. They keep their own headers in the clean table.
SITE, SERIAL, COMPARTMENT, FLUID, BUILT = "site", "serial", "compartment", "fluid", "built"
RESULT = "result"  # the column of numbers, where each row holds one result
POSITION = re.compile(r"#[1-9]\d{0,4}")  # names a column by its number
DETAILS = SITE, SERIAL, COMPARTMENT, FLUID
_NAMEABLE = *ROLES, *DETAILS, BUILT, RESULT
_OTHER_SPELLINGS = {"label": LABEL, "group": ID}


@dataclass(frozen=True)
class ReadOptions:
    columns: dict[str, str] = field(default_factory=dict)  # role -> header
    sheet: str | int | None = None  # a name, or a position from 1
    labels: dict[str, str] = field(default_factory=dict)  # as written -> class
    dash: Literal["missing", "undetected"] = "missing"
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    encoding: str | None = None  # of a text file
    ids: Literal["shared", "separate"] | None = None  # between files and sheets

    # YAML reads the keys of `labels: {1: PD}` as numbers.
    __pydantic_config__: ClassVar = {"extra": "forbid", "coerce_numbers_to_str": True}

    def __post_init__(self) -> None:
        columns = {_role(role): str(header) for role, header in self.columns.items()}
        object.__setattr__(self, "columns", columns)
        object.__setattr__(self, "labels", {str(k): str(v) for k, v in self.labels.items()})
        for kind, value, known in (
            ("meaning of a dash", self.dash, ("missing", "undetected")),
            ("decimal mark", self.decimal, (".", ",")),
            ("date order", self.dates, ("day-first", "month-first")),
            ("choice for ids", self.ids, ("shared", "separate")),
        ):
            if value is not None and value not in known:
                raise unknown(kind, value, map(repr, known) if "." in known else known)
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"Unknown encoding {self.encoding!r}. Give one like utf-8, cp1252, cp1251 or gbk."
            ) from None

    @property
    def named_columns(self) -> dict[str, str]:
        """The headers that the user gives for columns of the samples."""
        return {role: h for role, h in self.columns.items() if h and role != RESULT}

    @cached_property
    def named_gases(self) -> dict[str, str]:
        """The gas of each folded header that the user gives for one."""
        headers = {role: h for role, h in self.columns.items() if not POSITION.fullmatch(h)}
        return {folded(h): role for role, h in headers.items() if role in GASES and folded(h)}


def _role(name: str) -> str:
    role = name.strip().lower()
    role = _OTHER_SPELLINGS.get(role, role)
    if role not in _NAMEABLE:
        raise unknown("column role", name, _NAMEABLE)
    return role


def option_hint(option: str, value: str) -> str:
    """How to set an option, on the command line and in a config."""
    key = "columns" if option == "column" else option
    return f"--{option} {value} (data.{key} in a config)"
