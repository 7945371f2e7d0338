"""Ordered rules, written as the standards print them: the first that matches wins."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dgadiag.classical.method import NO_DIAGNOSIS, ClassicalMethod

# 0.21 / 1.05 evaluates just below 0.2, so a value this close to a limit counts as on it.
EDGE = 1e-9


class Limit(NamedTuple):
    quantity: str
    sign: str
    value: float

    def holds(self, values: np.ndarray) -> np.ndarray:
        """Never true of NaN, so a missing gas or 0/0 fails every test."""
        low, high = self.value * (1 - EDGE), self.value * (1 + EDGE)
        if self.sign.startswith("<"):
            return values < low if self.sign == "<" else values <= high
        return values > high if self.sign == ">" else values >= low


class Rule(NamedTuple):
    zone: str
    limits: tuple[Limit, ...]


def parse_limits(text: str) -> tuple[Limit, ...]:
    """Reads tests such as `r2<0.1 1<=r5<=3`, all of which must hold."""
    found = []
    for test in text.split():
        *lower, quantity, sign, value = re.split("([<>]=?)", test)
        if lower:
            found.append(Limit(quantity, lower[1].replace("<", ">"), float(lower[0])))
        found.append(Limit(quantity, sign, float(value)))
    return tuple(found)


def parse_rules(table: str) -> tuple[Rule, ...]:
    """Reads one rule a line: the zone, then its tests. A zone alone matches anything."""
    lines = (line.strip().partition(" ") for line in table.strip().splitlines())
    return tuple(Rule(zone, parse_limits(tests)) for zone, _, tests in lines)


def zone_names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([NO_DIAGNOSIS, *names]))


@dataclass(frozen=True, kw_only=True)
class RuleMethod(ClassicalMethod):
    rules: tuple[Rule, ...]

    @cached_property
    def zones(self) -> tuple[str, ...]:
        return zone_names(rule.zone for rule in self.rules)

    def first_match(self, quantities: Mapping[str, np.ndarray], known: np.ndarray) -> np.ndarray:
        """The zone code of the first rule that holds; ND if none does, or if not `known`."""
        distinct = {limit for rule in self.rules for limit in rule.limits}
        holds = {limit: limit.holds(quantities[limit.quantity]) for limit in distinct}
        codes = np.zeros(len(known), np.int8)
        waiting = known.copy()
        for rule in self.rules:
            match = waiting.copy()
            for limit in rule.limits:
                match &= holds[limit]
            # Arithmetic on whole arrays is several times faster than assigning through a mask.
            codes += match * np.int8(self.zones.index(rule.zone))
            waiting ^= match
        return codes
