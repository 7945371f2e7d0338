"""Why a sample has its status, in words."""

import numpy as np
import pandas as pd

from dgadiag.classical.screening import Screen, exceeds

# By IEEE's tables, gravest first.
FINDINGS = {2: "very high", 4: "rising fast", 1: "high", 3: "up since the last sample"}
WITHIN_LIMITS = "all gases within limits"


def reasons(screen: Screen) -> pd.Categorical:
    """Such as "very high: H2, C2H2; high: CO". Each distinct set of findings is worded once."""
    names, bits = [], np.zeros(len(screen.age), np.int64)
    for bit, check in enumerate(screen.checks()):
        names.append((check.table, check.gas))
        bits |= exceeds(check.load).astype(np.int64) << bit
    codes, patterns = pd.factorize(bits)
    found = ([name for bit, name in enumerate(names) if p >> bit & 1] for p in patterns.tolist())
    return pd.Categorical([_worded(findings) for findings in found])[codes]


def tells_more(table: int, gas: str, findings: list[tuple[int, str]]) -> bool:
    """A gas that is very high is high as well."""
    return table != 1 or (2, gas) not in findings


def _worded(findings: list[tuple[int, str]]) -> str:
    told = [finding for finding in findings if tells_more(*finding, findings)]
    gases = {table: [gas.upper() for t, gas in told if t == table] for table in FINDINGS}
    parts = [f"{FINDINGS[table]}: {', '.join(names)}" for table, names in gases.items() if names]
    return "; ".join(parts) or WITHIN_LIMITS
