"""Recognises a standard's limits, which laboratories print beside their samples."""

from collections.abc import Iterable

from dgadiag.reading.words import find, without

_TELLING = "limit.word", "limit.standard"
# H2, CH4, C2H6 and C2H4 of IEEE C57.104: conditions 1 to 3 of 2008, and Tables 1 and 2 of 2019.
_PUBLISHED = {
    (100, 120, 65, 50),
    (700, 400, 100, 100),
    (1800, 1000, 150, 200),
    (80, 90, 90, 50),
    (40, 20, 15, 50),
    (200, 150, 175, 100),
    (90, 50, 40, 100),
}


def names_limits(text: str) -> bool:
    """Whether a name says "limits" and nothing else, as "IEEE Condition 4" does."""
    is_level = find(text, "limit.alarm") and find(text, "limit.level")
    rest = without(text, "limit", "beside_limit")
    return bool(find(text, *_TELLING) or is_level) and all(word[0].isdigit() for word in rest)


def may_name_limits(text: str) -> bool:
    """As "Our limits" does, and "City Limits T2" does not."""
    words = [word for word in without(text, "beside_limit") if not word.isdigit()]
    return names_limits(text) or any(find(word, *_TELLING) for word in words[:1] + words[-1:])


def are_published(gases: Iterable[float]) -> bool:
    return tuple(gases)[:4] in _PUBLISHED


def are_round(gases: Iterable[float]) -> bool:
    """Limits are chosen numbers, and measurements are not."""
    large = [ppm for ppm in gases if ppm >= 10]
    return len(large) >= 3 and all(ppm % 5 == 0 for ppm in large)
