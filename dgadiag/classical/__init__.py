"""The classical methods of dissolved gas analysis, by the names of their output columns."""

from dgadiag.classical import keygas, npr, pentagons, ratios, triangles, verdict
from dgadiag.classical.method import ClassicalMethod

__all__ = ["METHODS", "ClassicalMethod"]

METHODS: dict[str, ClassicalMethod] = {
    "duval1": triangles.DUVAL1,
    "duval4": triangles.DUVAL4,
    "duval5": triangles.DUVAL5,
    "pentagon1": pentagons.PENTAGON1,
    "pentagon2": pentagons.PENTAGON2,
    "iec60599": ratios.IEC60599,
    "iec599": ratios.IEC599,
    "rogers3": ratios.ROGERS3,
    "rogers4": ratios.ROGERS4,
    "doernenburg": ratios.DOERNENBURG,
    "keygas": keygas.KEYGAS,
    "iec_refined": ratios.IEC_REFINED,
    "rogers_refined": ratios.ROGERS_REFINED,
    "npr": npr.NPR,
    "verdict": verdict.VERDICT,
}
