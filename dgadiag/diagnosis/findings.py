"""The kind of each fault, as finely as the methods agree on it."""

from enum import IntEnum, auto

import numpy as np
import pandas as pd

from dgadiag.classical import METHODS
from dgadiag.classical.method import Gases
from dgadiag.classical.scoring import family_of
from dgadiag.classical.screening import Screen
from dgadiag.classical.verdict import ZONES, faults_named, has_acetylene
from dgadiag.dga.names import KEY_GASES
from dgadiag.diagnosis.history.gassing import C2H2, C2H4, H2, LEAK_RATIO, STABLE, Gassing
from dgadiag.diagnosis.history.timeline import NONE
from dgadiag.diagnosis.priority import Urgency

CLASS_METHODS = [m for key, m in METHODS.items() if m.resolution == "class" and key != "verdict"]


class FindingKind(IntEnum):
    UNKNOWN = 0
    N = auto()
    NOISE = auto()
    EARLY = auto()
    OXIDES = auto()
    PAPER = auto()
    LEAK = auto()
    PD = auto()
    D1 = auto()
    D2 = auto()
    T1 = auto()
    T2 = auto()
    T3 = auto()
    STRAY = auto()
    STRAY_OR_PD = auto()
    CARBON = auto()
    MIXED = auto()
    DISCHARGE = auto()
    THERMAL = auto()
    UNCLEAR = auto()


def count_opinions(gases: Gases, verdict: np.ndarray) -> np.ndarray:
    """Three rows: how many methods name the verdict, a fault of its family, and any fault."""
    family = pd.factorize(pd.Series([family_of(zone) for zone in ZONES]))[0]
    named = np.array([faults_named(method)[method.codes(gases)] for method in CLASS_METHODS])
    return np.sum([named == verdict, family[named] == family[verdict], named > 0], axis=1)


def fault_kinds(gases: Gases, verdict: np.ndarray, opinions: np.ndarray) -> np.ndarray:
    """The Kind of each fault. Duval's finer zones say what the six classes cannot."""

    def says(key: str, *zones: str) -> np.ndarray:
        codes = METHODS[key].codes(gases)
        return np.isin(METHODS[key].zones, zones)[codes] & (codes >= 0)

    def named(*zones: str) -> np.ndarray:
        return np.isin(ZONES, zones)[verdict]

    agreeing, in_family, answering = opinions
    thermal = named("T1", "T2", "T3")
    stray = says("duval4", "S") & says("pentagon2", "S")
    # Acetylene in a thermal mix is never passed over in silence.
    mixed = says("duval1", "DT") & ~named("PD") | says("duval1", "D1", "D2") & thermal
    rules = {
        FindingKind.MIXED: mixed & has_acetylene(gases["c2h2"]),
        FindingKind.STRAY_OR_PD: stray & named("PD"),
        FindingKind.STRAY: stray & named("T1"),
        FindingKind.CARBON: named("T2", "T3") & says("duval5", "C"),
        FindingKind.UNCLEAR: 2 * in_family <= answering,
        FindingKind.THERMAL: (2 * agreeing <= answering) & thermal,
        FindingKind.DISCHARGE: (2 * agreeing <= answering) & named("D1", "D2"),
    }
    plain = np.array([FindingKind.__members__.get(zone, FindingKind.UNKNOWN) for zone in ZONES])[
        verdict
    ]
    return np.select(list(rules.values()), list(rules), plain)


def final_kinds(
    kind: np.ndarray, faulty: np.ndarray, gassing: Gassing, screen: Screen, urgency: Urgency
) -> np.ndarray:
    """Adds what the history and the carbon oxides say, and words for samples without a fault."""
    failed = np.bitwise_or.reduce(list(screen.failures.values()))
    h2, c2h4, c2h2 = gassing.level[[H2, C2H4, C2H2]]
    # The carbon oxides follow the key gases in SCREENED.
    key_gas = (failed % 2 ** len(KEY_GASES) > 0) | has_acetylene(c2h2)
    oxides = np.any([oxide.grade > STABLE for oxide in gassing.oxides.values()], axis=0)
    rules = {
        FindingKind.UNKNOWN: kind == FindingKind.UNKNOWN,
        FindingKind.PAPER: urgency.paper & ~gassing.rose & (urgency.alarm == NONE),
        FindingKind.LEAK: faulty & (c2h2 > np.maximum(LEAK_RATIO * h2, c2h4)) & (c2h2 > 3),
    }
    quiet = {
        FindingKind.EARLY: gassing.grade > STABLE,
        FindingKind.NOISE: key_gas,
        FindingKind.OXIDES: oxides | (failed > 0),
        FindingKind.N: ~faulty,
    }
    rules |= {each: holds & ~faulty for each, holds in quiet.items()}
    return np.select(list(rules.values()), list(rules), kind)
